# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Debian 12's own kernel.

make_kernel() {
	debian_kernel amd64
}
