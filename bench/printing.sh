# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Records the same commands with cmdrec and with ftrace, for the host to print.
. "$ROOT/bench/rig.sh"

COUNT=200000

guest() {
	add_scsi
	modprobe cmdrec depth=$COUNT
	# shellcheck disable=SC2086
	TRACE_KB=65536 trace_start ${events[scsi]}
	reads scsi 0 $COUNT
	trace-cmd stop -B lab
	capture ring
	trace-cmd extract -B lab --compression none -o trace.dat
	cp trace.dat "$OUT"
}

check() {
	assert_recorded ring scsi 0 $COUNT
	assert_eq 'cmdrec-dump prints every read' $COUNT "$(dump ring | grep -c 'READ(1')"
	assert_eq 'trace-cmd prints every read' $COUNT \
		"$(trace-cmd report trace.dat | grep -c 'scsi_dispatch_cmd_done.*READ_1')"
}
