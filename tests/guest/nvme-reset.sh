# SPDX-License-Identifier: GPL-2.0-or-later
#
# The drive stops answering: timeout, Abort, controller reset, cancellation and a retry. A read
# that was only waiting is aborted, and has not timed out.
kernels='6.1 6.12'
devices=(nvme)
# The second read has a namespace of its own, since some kernels change a queue's timeout only once
# that is empty.
qemu_args=(-blockdev 'null-co,node-name=second,read-zeroes=on' -device 'nvme-ns,drive=second,nsid=2')

guest() {
	local culprit

	modprobe nvme_core admin_timeout=60
	load_cmdrec
	load_drivers
	wait_for disk_ready nvme0n1
	wait_for disk_ready nvme0n2
	echo 6000 >/sys/block/nvme0c0n1/queue/io_timeout
	echo 600000 >/sys/block/nvme0c0n2/queue/io_timeout
	trace_start nvme:nvme_complete_rq
	setpci -s "$(</sys/class/nvme/nvme0/address)" 4.b=00:04
	read_sectors nvme0n1 1000 &
	culprit=$!
	wait_for has_outstanding nvme0c0n1
	read_sectors nvme0n2 2000
	wait $culprit
	trace_stop io
	wait_for settled
	capture ring
}

check() {
	local attempts='commands | map([.outcome, .status, .timed_out])'

	assert_query 'the culprit' '[["timeout",881,true],["ok",0,false]]' ring "$attempts" --lba 1000
	assert_chain ring --lba 1000
	assert_query 'the bystander' '[["aborted",881,false],["ok",0,false]]' ring "$attempts" --lba 2000
	assert_query 'the cancellations that ftrace saw' "$(count 'status=0x371' io.trace)" ring \
		'commands | map(select(.status == 881)) | length'
	assert_match 'the kernel timed it out' 'QID [0-9]+ timeout|controller is down' "$(<dmesg)"
	assert_query 'the timeouts that the kernel logged' \
		"$(count 'QID [0-9]+ timeout|controller is down' dmesg)" ring \
		'events | map(select(.kind == "timeout")) | length'
	assert_query 'the reset, with its result and duration' 'ok true' ring \
		'events[] | select(.kind == "controller-reset") | "\(.outcome) \(.latency_ns > 0)"' -d nvme0n1
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}
