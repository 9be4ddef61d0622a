# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Of Debian's 6.12 kernels, the fully preemptible one, where spinlocks sleep and interrupts are threads.

make_kernel() {
	debian_kernel 6.12-rt-amd64
}
