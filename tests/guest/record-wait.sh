# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each command tells how long its request had waited, as ftrace saw it, and has the request's flags.
# shellcheck disable=SC2016
shared=yes

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug delay=5)
	echo 1 >"/sys/block/$disk/device/queue_depth"
	set_attributes "/sys/block/$disk/queue/" scheduler=mq-deadline nr_requests=128 nomerges=2
	trace_start block:block_bio_queue block:block_rq_insert scsi:scsi_dispatch_cmd_done
	echo boot >/sys/kernel/tracing/instances/lab/trace_clock
	fio --name=deep --filename="/dev/$disk" --direct=1 --rw=randread --ioengine=libaio \
		--iodepth=64 --offset=1M --size=400k --output=/dev/null
	trace_stop io

	dd if="/dev/$disk" of=/dev/null bs=4k count=8 status=none
	write_sectors "$disk" 8000
	capture ring
}

# traced EVENT: an object that gives, for each sector, when that event first had it.
traced() {
	sed -nE "s/.* ([0-9]+)\.([0-9]{6}): $1: .* ([0-9]+) \+ 8 .*/{\"\3\": \1\2000}/p" io.trace |
		jq -sc 'reverse | add'
}

traced_ends() {
	sed -nE 's/.* ([0-9]+)\.([0-9]{6}): scsi_dispatch_cmd_done: .* lba=([0-9]+) .*/{"\3": \1\2000}/p' io.trace |
		jq -sc add
}

check() {
	local range=2048-2847 long

	# A request is made after its bio is queued, and before it is given to the scheduler.
	assert_query 'each wait began between the two events that ftrace saw' '100 []' ring \
		"$(traced block_bio_queue) as \$queued | $(traced block_rq_insert) as \$inserted"' | commands
		 | "\(length) \(map((.issue_ns - .wait_ns) as $began | (.lba | tostring) as $at
		 | select($began < $queued[$at] - 1e5 or $began > $inserted[$at] + 1e5).lba))"' --lba $range
	# The host may stop the guest between the two probes, so a few can differ.
	assert_range 'latencies end when ftrace saw the completions' 90 100 "$(query ring \
		"$(traced_ends) as \$ended"' | commands | map(select(.end_ns - $ended[.lba | tostring]
		 | fabs < 2e5)) | length' --lba $range)"
	long=$(query ring 'commands | map(select(.wait_ns > 5e8)) | length' --lba $range)
	assert_range 'many waited long' 40 99 "$long"
	assert_query '--waited selects those' "$long" ring 'commands | length' --lba $range --waited 500ms
	assert_query 'each request ended with its only attempt' true ring \
		'commands | all(.request_end_ns == .end_ns)' --lba $range
	assert_query 'a buffered read is readahead' true ring 'commands | last.flags | index("readahead") != null' --lba 8
	assert_query 'a direct write is sync' '["sync"]' ring 'commands[0].flags' --lba 8000
	assert_healthy 'waiting' ring
}
