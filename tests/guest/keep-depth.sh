# SPDX-License-Identifier: GPL-2.0-or-later
#
# device_depth gives a drive a history longer than the CPUs' own, within a limit on memory.
shared=yes

guest() {
	local a b

	load_cmdrec depth=1024 device_depth=100000 device_mb=14
	a=$(load_scsi_debug delay=0 fake_rw=1)
	dd if="/dev/$a" of=/dev/null iflag=direct skip=1000 count=4000 status=none
	scsi_debug_set add_host=1
	b=$(wait_for disk_ready sdb)
	dd if="/dev/$b" of=/dev/null iflag=direct count=3000 status=none
	echo 1 >"/sys/block/$a/device/delete"
	capture ring
}

check() {
	assert_query 'the first drive keeps it all, though it has been removed' true ring \
		'devices[0].removed and (commands | map(.lba) == [range(1000; 5000)])' \
		-d sda --comm dd
	assert_match 'status says that the second did not fit' 'sdb .*history shortened' "$(<ring.status)"
	assert_range 'the limit holds' 12000 $((14 * 1024)) \
		"$(awk '/^  device rings/ { print $3 }' ring.status)"
}
