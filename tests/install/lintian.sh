# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The packages follow Debian's policy.

assert "lintian has no error or warning" \
	lintian --allow-root --fail-on error,warning "$BUILD"/deb/*.changes
