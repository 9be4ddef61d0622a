# SPDX-License-Identifier: GPL-2.0-or-later
#
# A SATA read fails. SCSI sees timeouts, which they are not, and the registers after an NCQ error
# without its log are not the drive's reply.
kernels='6.1 6.12'
shared=yes
devices=('sata bad=4660' 'nvme bad=4660')

guest() {
	load_cmdrec
	load_drivers
	trace_start libata:ata_qc_complete_failed scsi:scsi_dispatch_cmd_timeout
	must_fail read_sectors "$(disk_by_serial SATA0)" 4660
	trace_stop io
	wait_for settled
	capture ring
}

check() {
	local attempts

	attempts=$(count 'cmd_timeout.*lba=4660 ' io.trace)
	assert_range 'SCSI saw timeouts' 2 any "$attempts"
	assert_query 'which are errors' "$attempts" ring \
		'commands | map(select(.outcome == "error" and (.timed_out | not))) | length' --lba 4660
	assert_query 'with no timeout event' 0 ring 'events | map(select(.kind == "timeout")) | length'
	assert_query 'queued attempts show no registers and no sense' '[[null,null,null]]' ring \
		'commands | map(select(.opcode == 96) | [.status, .ata_error, .sense_key]) | unique' --lba 4660
	assert_query 'the last shows the reply that libata logged, and the errno' \
		"$(sed -nE 's|.* res (41/[^ ]+) .*|\1|p' dmesg | tail -1) 65 4 5" ring \
		'commands | last | "\(.registers) \(.status) \(.ata_error) \(.errno)"' --lba 4660
	assert_query 'and the taskfile' "$(sed -nE 's|.* cmd ([^ ]+) tag.*|\1|p' dmesg | tail -1)" ring \
		'commands | last.taskfile' --lba 4660
	assert_chain ring --lba 4660
	assert_first_failure ring 'commands[0]' --lba 4660
	assert_settled ring
}
