# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Of Debian's 6.12 kernels, the one for virtual machines, which has few drivers.

make_kernel() {
	debian_kernel 6.12-cloud-amd64
}
