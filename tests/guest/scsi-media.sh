# SPDX-License-Identifier: GPL-2.0-or-later
#
# A SCSI medium error: one record, with the failing LBA and the errno.
kernels='6.1 6.12'
shared=yes

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug opts=2)
	trace_start scsi:scsi_dispatch_cmd_done
	must_fail read_sectors "$disk" 4656 16
	trace_stop io
	capture ring
}

check() {
	local logged

	assert_query 'one attempt for each that ftrace saw fail' \
		"$(count 'lba=46.*SAM_STAT_CHECK_CONDITION' io.trace)" ring 'commands | length' --lba 4656-4671
	assert_query 'with its sense, and the errno' '["error",2,3,17,0,4660,61,false]' ring \
		'commands | last | [.outcome, .status, .sense_key, .asc, .ascq, .failing_lba, .errno, .retried]' \
		--lba 4660
	assert_match 'as the kernel logged' 'critical medium error, dev sda, sector 4656' "$(<dmesg)"
	assert_match 'in words' '^! .*4656\+16 .*Medium Error: Unrecovered read error at 4660 -> ENODATA' \
		"$(dump ring)"

	logged=$(sed -nE 's/^\[ *([0-9]+)\.([0-9]{6})\].*critical medium.*/\1\2/p' dmesg)
	assert_query "it ended before that line, by the log's own clock" true ring \
		"commands | last | $logged * 1000 - .dmesg_ns - .latency_ns | . > -5e6 and . < 5e9" --lba 4660
	assert_match 'Prometheus counts it by its class' '^cmdrec_errors_total.*class="medium"} 1$' \
		"$(dump ring --format prometheus)"
	assert_status '--check finds it' 4 dump ring --check
	assert_first_failure ring 'commands[0]' --lba 4660
	assert_settled ring
}
