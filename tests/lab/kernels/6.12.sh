# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The newer long-term kernel that Debian 12 offers.

make_kernel() {
	debian_kernel 6.12-amd64
}
