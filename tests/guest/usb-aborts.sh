# SPDX-License-Identifier: GPL-2.0-or-later
#
# Writes to a USB disk stall, and recovery aborts and resets: one incident, and each write's fate.
kernels='6.1 6.12'
devices=('uas throttle=2048')

guest() {
	local disk sector pids=()

	load_cmdrec
	load_drivers
	disk=$(disk_by_serial UAS0)
	set_timeout "$disk" 3
	write_sectors "$disk" 0 128
	for sector in 1000 2000 3000; do
		{ write_sectors "$disk" $sector 1 && echo $sector >>"$OUT/written"; } &
		pids+=($!)
	done
	wait "${pids[@]}" || :
	sync "/dev/$disk"
	wait_for settled
	capture ring
}

check() {
	assert_query 'the aborts that the driver logged, all failed' \
		"$(count uas_eh_abort_handler dmesg) error" ring \
		'events | map(select(.kind == "abort").outcome) | "\(length) \(unique | join(" "))"'
	assert_range 'the driver reset the disk' 1 any "$(count 'uas_eh_.*_reset_handler success' dmesg)"
	assert_query 'and its resets, of whichever kind this uas has' \
		"$(sed -nE 's/.*uas_eh_(.*)_reset_handler success/\1-reset/p' dmesg | sed s/device/lun/ | xargs)" \
		ring 'events | map(select(.outcome == "ok").kind | select(test("(lun|host)-reset"))) | join(" ")'
	assert_query 'each by a reset of the USB port' "$(count 'uas_eh_.*_reset_handler success' dmesg)" \
		ring 'events | map(select(.kind == "transport-reset" and .outcome == "ok")) | length'
	assert_query 'one incident' 1 ring 'map(select(.bad).incident | strings) | unique | length'
	sort written >expected
	query ring 'commands[] | select(.outcome == "ok" and .lba > 0).lba' --op write --op flush |
		sort >recorded
	assert_same 'the writes that completed' expected recorded
	assert_first_failure ring 'commands | map(select(.outcome == "timeout"))[0]'
	assert_settled ring
}
