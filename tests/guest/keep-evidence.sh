# SPDX-License-Identifier: GPL-2.0-or-later
#
# A quiet disk's last command, a hung command, a medium error and the commands before it all
# outlive 40,000 reads on every CPU. A disk's management commands outlive its own traffic.
# shellcheck disable=SC2016
kernels='6.1 6.12'
timeout=900

guest() {
	local quiet stuck failing busy

	load_cmdrec
	read -r quiet stuck failing busy < <(load_scsi_debug_disks 4 max_luns=4 delay=0)
	printf '%s %s\n' QUIET "$quiet" STUCK "$stuck" FAILING "$failing" BUSY "$busy" >"$OUT/disks"

	cp /bin/dd /tmp/waker
	/tmp/waker if="/dev/$quiet" of=/dev/null iflag=direct skip=777 count=1 status=none
	set_timeout "$stuck" 3600
	hang "$stuck" read_sectors "$stuck" 888
	dd if="/dev/$failing" of=/dev/null iflag=direct skip=3000 count=100 status=none
	scsi_debug_set opts=2
	must_fail read_sectors "$failing" 4660
	scsi_debug_set opts=0 fake_rw=1
	read_many "$failing" 500
	sg_logs --temperature "/dev/$busy" >/dev/null

	read_many "$busy" 40000
	cp "/sys/block/$busy/device/iorequest_cnt" "$OUT/sent"
	capture ring
}

check() {
	local failing

	failing=$(disk FAILING)
	assert_query 'the rings have wrapped' true ring \
		'commands | length > 20000 and length < 30000'
	assert_query 'who woke the quiet disk' 'waker 777' ring \
		'commands[0] | "\(.comm) \(.lba)"' -d "$(disk QUIET)" -n 1
	assert_query 'what hangs, and for how long' "$(disk STUCK) 888 true" ring \
		'.[0].complete_since_ns as $since | commands[]
		 | "\(.device) \(.lba) \(.issue_ns < $since and .latency_ns > 0)"' --in-flight
	assert_query 'the medium error' '4660 3 61' ring \
		'commands | last | "\(.failing_lba) \(.sense_key) \(.errno)"' -d "$failing" --lba 4660
	assert_query 'the 64 commands before it' true ring \
		'commands | map(.lba) == [range(3036; 3100)]' -d "$failing" --lba 3000-3099
	assert_query "the busy disk's management command" 'sg_logs' ring \
		'commands | last.comm' -d "$(disk BUSY)" --op 'LOG SENSE'
	assert_range 'the busy disk had its reads' 80000 any $(($(<sent)))
	assert_query "its count since load is the midlayer's" $(($(<sent))) ring \
		'devices[0].counts | add' -d "$(disk BUSY)"
	assert_first_failure ring 'commands[0]' -d "$failing" --lba 4660
}
