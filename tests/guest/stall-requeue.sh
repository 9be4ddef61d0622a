# SPDX-License-Identifier: GPL-2.0-or-later
#
# A read is sent back again and again. That is one stall, as old as the first attempt; the loop
# evicts nothing, and every attempt is counted.
# shellcheck disable=SC2016
shared=yes

# Before 6.7, scsi_debug cannot answer one opcode with BUSY, so its host refuses every command.
refuse() {
	if [[ ! -d /sys/kernel/debug/scsi_debug ]]; then
		scsi_debug_set opts=0x8000 every_nth=1
	else
		inject "$1" '2 1 0x28 0 0 8 0 0 0'
	fi
}

accept() {
	if [[ ! -d /sys/kernel/debug/scsi_debug ]]; then
		scsi_debug_set every_nth=0 opts=0
	else
		inject "$1" '- 2 0x28'
	fi
}

has_looped() {
	(($(grep -c 'lba=800 ' /sys/kernel/tracing/instances/lab/trace) > 600))
}

guest() {
	local disk

	load_cmdrec stall_ms=2000 depth=1024 device_depth=256
	disk=$(load_scsi_debug delay=0)
	dd if="/dev/$disk" of=/dev/null iflag=direct skip=3000 count=40 status=none
	trace_start scsi:scsi_dispatch_cmd_start
	refuse "$disk"
	start_reader postgres "$disk" 800
	wait_for stalled "$disk"
	wait_for has_looped
	capture looping
	accept "$disk"
	wait $!
	trace_stop io
	wait_for settled
	capture ring
}

check() {
	local attempts began

	attempts=$(count 'lba=800 ' io.trace)
	assert_status 'the loop is trouble while it lasts' 4 dump looping --check
	assert_triage 'a stall' 'sda stall busy in-flight' looping \
		'.current_failure | "\(.device) \(.kind) \(.reason) \(.outcome)"'
	assert_status 'and afterwards' 4 dump ring --check
	assert_query 'one stall, about the first attempt' "$(query ring 'commands[0].id' --lba 800)" ring \
		'stalls[].cause'
	began=$(dump ring --lba 800 | sed -nE '/requeued/s/^..([0-9:]{8}\.[0-9]{3}).*/\1/p')
	assert_match 'from which triage dates it' "^FIRST FAILURE +$began " "$(dump ring --triage)"
	assert_query 'the last attempt succeeded, and has waited since the first' 'ok true' ring \
		'commands | "\(last.outcome) \(last.wait_ns >= last.issue_ns - first.issue_ns)"' --lba 800
	assert_query 'what came before the loop is still there' true ring \
		'commands | map(.lba) == [range(3000; 3040)]' --lba 3000-3039
	assert_query 'the disk counts every attempt that ftrace saw' $((attempts - 1)) ring \
		'devices[0].counts.requeued' -d sda
	assert_range 'the text folds the loop' 1 2 "$(dump ring --lba 800 | count ' 800\+8' -)"
	assert_match 'and counts it' "\b($attempts|$((attempts - 1)))\b" "$(dump ring --lba 800 | tr -d ,)"
	assert_settled ring
}
