# SPDX-License-Identifier: GPL-2.0-or-later
#
# After wrapping, each CPU holds its last `depth` commands, and the output says from when the
# history is complete.
# shellcheck disable=SC2016
kernels='6.1 6.12'
shared=yes

guest() {
	local disk cpu

	load_cmdrec depth=1024 device_depth=0
	disk=$(load_scsi_debug delay=0 fake_rw=1 virtual_gb=1)
	echo none >"/sys/block/$disk/queue/scheduler"
	# Sequential, so that an LBA tells a command's place in the order.
	for cpu in 0 1; do
		taskset -c $cpu dd if="/dev/$disk" of=/dev/null iflag=direct bs=512 \
			skip=$((100000 * (cpu + 1))) count=3000 status=none
	done
	capture ring
}

check() {
	local cpu last

	for cpu in 0 1; do
		last=$((100000 * (cpu + 1) + 2999))
		assert_query "CPU $cpu has its last 1024, and has dropped older ones" true ring \
			"commands | map(select(.cpu == $cpu and .lba >= 100000).lba)
			 | length <= 1025 and .[-1024:] == [range($last - 1023; $last + 1)]"
	done
	assert_query 'the history is complete from the oldest that the last CPU kept' true ring \
		'.[0].complete_since_ns as $since | commands | map(select(.lba >= 200000))
		 | .[0].issue_ns <= $since and $since <= .[1].end_ns'
	assert_match 'and the text says so' '^# history complete since [0-9:.]+' "$(dump ring)"
}
