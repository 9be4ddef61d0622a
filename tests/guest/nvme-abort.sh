# SPDX-License-Identifier: GPL-2.0-or-later
#
# A write outlives its timeout. The drive does not abort it at once, but later ends it as aborted.
kernels='6.1 6.12'
devices=('nvme throttle=4096')

guest() {
	load_cmdrec
	load_drivers
	echo 6000 >/sys/block/nvme0c0n1/queue/io_timeout
	trace_start nvme:nvme_complete_rq
	# The first write holds the second up for ten seconds: past one timeout, and short of two.
	dd if=/dev/zero of=/dev/nvme0n1 oflag=direct bs=40k count=41472 iflag=count_bytes status=none
	trace_stop io
	wait_for settled
	capture ring
}

check() {
	local victim

	victim=$(query ring 'commands[0].id // error("no such write")' --op write --lba 80)
	assert_match 'the kernel sent an Abort' 'timeout, aborting' "$(<dmesg)"
	assert_query 'it names the write, and has the result that ftrace saw' \
		"ok $(sed -nE 's/.*qid=0,.*res=0x([01]),.*/\1/p' io.trace) $victim" ring \
		'commands[0] | "\(.outcome) \(.result) \(.cause)"' --op Abort
	assert_match 'in words' 'Abort.*aborted the command later' "$(dump ring -d nvme0n1)"
	assert_query 'the write timed out, was not polled, and then succeeded' \
		'[["timeout",7,true,false],["ok",0,false,false]]' ring \
		'commands | map([.outcome, .status, .timed_out, .polled])' --op write --lba 80
	assert_chain ring --op write --lba 80
	assert_first_failure ring 'commands[0]' --op write --lba 80
	assert_settled ring
}
