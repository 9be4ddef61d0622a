# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034
#
# The instructions that the mirror's timer takes in a second.
. "$ROOT/bench/rig.sh"

SPAN_S=10
MANY=32

# measure NAME COMMAND...: times each run of the timer while the command runs.
measure() {
	trace_start timer:timer_expire_{entry,exit}
	"${@:2}" >/dev/null
	trace_stop "$1"
	awk -v name="mirror.$1" '
		{ match($0, /[0-9]+\.[0-9]+: /); now = substr($0, RSTART, RLENGTH - 2) * 1e9 }
		!first { first = now }
		/timer_expire_entry/ { began = /function=mirror_tick/ ? now : 0 }
		/timer_expire_exit/ && began {
			sum += now - began
			longest = now - began > longest ? now - began : longest
		}
		END { printf "%s.second %.0f\n%s.longest %.0f\n", name, sum * 1e9 / (now - first), name, longest }
	' "$OUT/$1.trace" >>"$OUT/figures"
	figure "mirror.$1.kib" "$(awk '/captures written/ { print $7 }' /proc/cmdrec/status)"
}

# The mirror's work does not depend on how fast the reads come, so long as some do.
keep_busy() {
	reads scsi 0 $((SPAN_S * 1000)) 1000
}

guest() {
	local disk

	add_scsi
	modprobe cmdrec $PERSIST
	reads scsi 0 3000 >/dev/null
	sleep 2
	measure idle sleep $SPAN_S
	measure one keep_busy

	scsi_debug_set add_host=$((MANY - 1))
	wait_for has_scsi_debug_disks $MANY
	for disk in $(scsi_debug_disks); do
		bench-reads "/dev/$disk" 0 300 >/dev/null
	done
	measure many keep_busy
}

check() {
	local name

	for name in idle one many; do
		assert_range "$name: the timer ran" 15 any "$(count function=mirror_tick $name.trace)"
	done
}
