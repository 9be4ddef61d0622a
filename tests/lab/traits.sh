# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# How the harness must treat each kernel. Used on the host and in the guest.
# shellcheck disable=SC2034

# load_traits KERNEL
load_traits() {
	arch=x86_64
	patience=1	# multiplies time limits
	complete=no	# yes: it has all that its scenarios need, so to lack something is to fail
	symbols=no	# yes: crash can have its vmlinux
	filters=yes	# no: Debian 12's makedumpfile does not know it, so its dumps stay raw

	case $1 in
	6.1 | 6.12) complete=yes symbols=yes ;;
	# The checkers slow every allocation and lock, and emulation multiplies that.
	debug) complete=yes patience=3 ;;
	cfi | bare) complete=yes ;;
	newest) filters=no ;;
	arm64) arch=aarch64 filters=no ;;
	own) [[ -z ${KVMLINUX-} ]] || symbols=yes ;;
	esac
}
