# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# What a scenario may declare, and the defaults. Used on the host and in the guest.
# shellcheck disable=SC2034

. "$LAB/traits.sh"

# load_scenario FILE: also sets $NAME and $OUT.
load_scenario() {
	kernels=6.12	# where `make check` runs it: "6.1", "6.12" or "6.1 6.12"
	cannot=		# kernels that cannot provoke it or keep up with it, and never run it
	shared=no	# yes: it may share a boot with others that declare the same machine
	devices=()	# see devices.sh
	cmdline=	# added to the kernel's command line
	qemu_args=()	# added to QEMU's
	cpus=2
	memory=768	# MiB
	timeout=300	# seconds that guest() may take
	panics=no	# yes: guest() ends with panic_now
	kdump=		# the vmcore formats to save after that panic; see vmcore.sh
	allow_log=	# a regular expression for alarming kernel messages that are expected
	unset -f prepare guest in_kdump check
	load_traits "${KERNEL-}"

	NAME=${1##*/}
	NAME=${NAME%.sh}
	export OUT=$RESULTS/${KERNEL-}/$NAME
	# shellcheck source=/dev/null
	. "$1"
	[[ -z $kdump ]] || panics=yes
	timeout=$((timeout * patience))
}

# Makes any failing command end the script, saying which it was.
stop_on_error() {
	set -eEuo pipefail
	shopt -s inherit_errexit
	trap 'report_failure "failed with status $?"' ERR
}

report_failure() {
	local i

	echo "$1: $BASH_COMMAND" >&2
	for ((i = 1; i < ${#FUNCNAME[@]} - 1; i++)); do
		echo "  at ${BASH_SOURCE[i]#"$ROOT"/}:${BASH_LINENO[i - 1]}" >&2
	done
}
