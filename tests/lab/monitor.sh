# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# What the host does to a running guest when it asks. guest/host.sh is the other side.
# shellcheck disable=SC2154

# Adds QEMU's monitor to $qemu, on a pair of pipes.
add_monitor() {
	mkfifo "$JOB"/monitor.{in,out}
	exec {monitor_in}<>"$JOB/monitor.in" {monitor_out}<>"$JOB/monitor.out"
	qemu+=(-chardev "pipe,id=monitor,path=$JOB/monitor" -mon "monitor,mode=control")
	monitor_ready=no
}

# qmp COMMAND [JSON]: prints QEMU's reply, and fails if that is an error.
qmp() {
	local line

	echo "{\"execute\": \"$1\"${2:+, \"arguments\": $2}}" >&"$monitor_in"
	while read -r -t "$GRACE" -u "$monitor_out" line; do
		case $line in
		'{"return"'*) echo "$line" && return 0 ;;
		'{"error"'*) echo "$line" && return 1 ;;
		esac
	done
	return 1
}

carry_out() {
	local verb argument json

	read -r verb argument json <<<"$1"
	case $verb in
	qmp) qmp "$argument" "$json" ;;
	pause) qmp stop && sleep "$argument" && qmp cont ;;
	starve) kill -STOP "$qemu_pid" && sleep "$argument" && kill -CONT "$qemu_pid" ;;
	*) echo "unknown request '$verb'" && false ;;
	esac
}

# serve_request REQUEST: the answer appears whole, as $JOB/done or $JOB/failed.
serve_request() {
	local result=failed

	[[ $monitor_ready == yes ]] || qmp qmp_capabilities >/dev/null
	monitor_ready=yes
	! carry_out "$1" >"$JOB/answer" 2>&1 || result='done'
	mv "$JOB/answer" "$JOB/$result"
}
