# SPDX-License-Identifier: GPL-2.0-or-later
#
# An NVMe read fails and is retried, and the drive reports its temperature in an event.
kernels='6.1 6.12'
shared=yes
devices=('sata bad=4660' 'nvme bad=4660')

guest() {
	load_cmdrec
	load_drivers
	trace_start nvme:nvme_complete_rq nvme:nvme_async_event
	must_fail read_sectors nvme0n1 4660
	nvme set-feature /dev/nvme0 --feature-id=0x0b --value=0x2 >/dev/null
	nvme set-feature /dev/nvme0 --feature-id=0x04 --value=1 >/dev/null
	wait_for grep -q nvme_async_event /sys/kernel/tracing/instances/lab/trace
	trace_stop io
	capture ring
}

check() {
	assert_query 'the attempts, statuses and retry counts that ftrace saw' \
		"$(sed -nE 's/.*retries=([0-9]+),.*status=0x281/\1 error 641/p' io.trace)" ring \
		'commands[] | "\(.retry) \(.outcome) \(.status)"' --lba 4660
	assert_query 'only the last has the errno' '[null,61]' ring \
		'commands | [(.[:-1] | map(.errno) | unique[]), last.errno]' --lba 4660
	assert_chain ring --lba 4660
	assert_query 'the event that ftrace saw' \
		"nvme0 $(($(sed -nE 's/.*NVME_AEN=(0x[0-9a-f]+).*/\1/p' io.trace)))" ring \
		'events[] | select(.kind == "async-event") | "\(.device) \(.args[0])"'
	assert_first_failure ring 'commands[0]' --lba 4660
	assert_settled ring
}
