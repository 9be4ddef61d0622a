# SPDX-License-Identifier: GPL-2.0-or-later
#
# A full in-flight table, no free descriptor and no room for rings: every command is still there
# once, and every loss is counted.
# shellcheck disable=SC2016
kernels='6.1 6.12'
shared=yes

guest() {
	local disk

	load_cmdrec slots=16
	disk=$(load_scsi_debug delay=0 fake_rw=1)
	read_deeply "$disk" 1024
	capture table
	rmmod scsi_debug cmdrec

	load_cmdrec max_devices=24 device_mb=1
	modprobe scsi_debug delay=0 no_uld=1 max_luns=30
	wait_for grep -q 'no rings for lack of memory' /proc/cmdrec/status
	capture devices
}

check() {
	assert_query "all of fio's reads are there" '[1024,1024]' table \
		'commands | [length, (unique_by(.lba) | length)]' --lba 2048-99999 --op read
	assert_query 'those without an issue time are the ones counted' true table \
		'losses[0] as $loss | commands | map(select(.issue_ns == null)) | length
		 | . > 0 and . == $loss.count and $loss.kind == "slot"'
	assert_match 'and the table ends empty' '^in flight 0$' "$(<table.status)"

	assert_query 'commands without a device are the ones counted' true devices \
		'(losses | map(select(.kind == "device"))[0].count) as $lost
		 | commands | map(select(.device_id == 0 or .device_id == null)) | length | . > 0 and . == $lost'
	assert_range 'device rings stay within their limit' 500 1024 \
		"$(awk '/^  device rings/ { print $3 }' devices.status)"
}
