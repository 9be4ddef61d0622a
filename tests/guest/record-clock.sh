# SPDX-License-Identifier: GPL-2.0-or-later
#
# Records have the kernel's own boot clock, to the nanosecond: while NTP bends it as far as it can,
# and when the clock source changes.
# shellcheck disable=SC2016
kernels='6.1 6.12'

SOURCES=/sys/devices/system/clocksource/clocksource0
READS=100

# read_after FIRST_BLOCK COMMAND...: on both CPUs, and at once, while stale factors would show.
read_after() {
	local cpu

	"${@:2}"
	for cpu in 0 1; do
		taskset -c $cpu dd if=/dev/sda of=/dev/null iflag=direct bs=4k status=none \
			skip=$(($1 + cpu * READS / 2)) count=$((READS / 2))
	done
}

use_source() {
	echo "$1" >$SOURCES/current_clocksource
	[[ $(<$SOURCES/current_clocksource) == "$1" ]]
}

guest() {
	local usual other

	# A small kernel gets here while it still has tsc-early, to which there is no way back.
	wait_for grep -qv tsc-early $SOURCES/current_clocksource
	usual=$(<$SOURCES/current_clocksource)
	other=$(awk '{ print $NF }' $SOURCES/available_clocksource)
	load_cmdrec
	load_scsi_debug delay=0 >/dev/null
	trace-cmd start -C boot -e block:block_bio_queue -e block:block_rq_complete
	read_after 100 :
	read_after 200 /run/busybox adjtimex -q -t 11000
	read_after 300 /run/busybox adjtimex -q -t 9000
	read_after 400 use_source "$other"
	read_after 500 use_source "$usual"
	trace-cmd extract -o "$OUT/io.dat" >/dev/null
	capture ring
}

check() {
	trace-cmd report io.dat |
		sed -nE 's/.* ([0-9]+): (block_[a-z_]+): .* ([0-9]+) \+ 8 .*/{"\2 \3": \1}/p' |
		jq -sc add >traced.json
	assert_query 'each read lies between the events that ftrace saw before and after it' \
		"$((5 * READS)) []" ring "$(<traced.json) as \$at"' | commands | "\(length) \(map(
		 select(.issue_ns <= $at["block_bio_queue \(.lba)"] or
			.end_ns >= $at["block_rq_complete \(.lba)"]).lba))"' --lba 800-4799
}
