# SPDX-License-Identifier: GPL-2.0-or-later
#
# A disk that never answers goes through every step of recovery, and then offline. A read is
# then abandoned.
# shellcheck disable=SC2016
kernels='6.1 6.12'
shared=yes
timeout=600

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug)
	set_timeout "$disk" 1
	# An offline disk cannot be opened.
	exec 3<"/dev/$disk"
	scsi_debug_set opts=0x2004 every_nth=1
	must_fail read_sectors "$disk" 1000
	must_fail dd of=/dev/null iflag=direct,skip_bytes skip=$((2000 * 512)) bs=4k count=1 <&3
	exec 3<&-
	wait_for settled
	capture ring
	scsi_debug_set every_nth=0 opts=0
}

check() {
	local kind

	for kind in abort:abort lun-reset:device_reset target-reset:target_reset \
		bus-reset:bus_reset host-reset:host_reset; do
		assert_query "as many of ${kind%:*} as the driver logged" \
			"$(count "scsi_debug_${kind#*:}(\$|: command)" dmesg)" ring \
			"events | map(select(.kind == \"${kind%:*}\" and .outcome == \"ok\" and .latency_ns)) | length"
	done
	assert_query 'in the order of escalation' \
		'lun-reset target-reset bus-reset host-reset offline' ring \
		'events | map(.kind | select(test("reset|offline"))) | join(" ")' --bad
	assert_query 'after each reset, a TEST UNIT READY times out and is aborted' '[4,true]' ring \
		'(commands | map(select(.name == "TEST UNIT READY" and .outcome == "timeout").id)) as $ids
		 | [($ids | length), $ids == (events | map(select(.kind == "abort").cause)[1:])]' --bad
	assert_match 'the kernel gave up' 'Device offlined|rejecting I/O to offline' "$(<dmesg)"

	assert_query 'only the last attempt has the errno' '[["timeout",null],["timeout",5]]' ring \
		'commands | map([.outcome, .errno])' --lba 1000
	assert_chain ring --lba 1000
	assert_query 'the next read is abandoned' '["abandoned","read",8,5]' ring \
		'commands[] | [.outcome, .op, .blocks, .errno]' --lba 2000
	assert_query 'it is all one incident' 1 ring 'map(select(.bad).incident) | unique | length'
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}
