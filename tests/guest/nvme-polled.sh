# SPDX-License-Identifier: GPL-2.0-or-later
#
# An interrupt is lost, and the timeout handler finds the read complete.
kernels='6.1 6.12'
shared=yes
devices=(nvme)

guest() {
	local slot

	load_cmdrec
	load_drivers
	echo 2000 >/sys/block/nvme0c0n1/queue/io_timeout
	slot=$(</sys/class/nvme/nvme0/address)
	setpci -s "$slot" 43.b=40:40
	read_sectors nvme0n1 1000
	setpci -s "$slot" 43.b=00:40
	capture ring
}

check() {
	assert_query 'it keeps its real outcome, on the queue that the kernel logged' \
		"ok true true $(sed -nE 's/.*QID ([0-9]+) timeout, completion polled/\1/p' dmesg)" ring \
		'commands[] | "\(.outcome) \(.timed_out) \(.polled) \(.queue)"' --slower 1s --op read
	assert_match 'in words' '1000\+8 .*polled' "$(dump ring --slower 1s)"
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}
