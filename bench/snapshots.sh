# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034
#
# The longest that a read takes while its only CPU is kept busy by a reader of cmdrec's files.
# The reads have priority and arrive at any point of a snapshot, so they would wait for whatever
# it locked, and for as long as it kept interrupts or preemption off.
. "$ROOT/bench/rig.sh"
cmdline+=' preempt=full'

COUNT=2000
PAUSE_US=97

# beside NAME FILE
beside() {
	local longest

	while dd if="$2" of=/dev/null bs=64K count=256 status=none; do
		echo >>"$1"
	done &
	wait_for test -s "$1"
	longest=$(chrt -f 1 bench-reads "/dev/${disks[scsi]}" "$3" $COUNT $PAUSE_US)
	kill $!
	wait $! || true
	figure "stall.$1" "$longest"
	figure "stall.$1.passes" "$(wc -l <"$1")"
}

guest() {
	add_scsi
	modprobe cmdrec
	reads scsi 0 10000
	beside zero /dev/zero 0
	beside ring /proc/cmdrec/ring 10000
	capture ring
}

check() {
	assert_recorded ring scsi 10000 $COUNT
}
