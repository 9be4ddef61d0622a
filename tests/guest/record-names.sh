# SPDX-License-Identifier: GPL-2.0-or-later
#
# A name that is reused after hot removal, a 4 KiB disk, and NVMe without native multipath.
kernels='6.1 6.12'
devices=('nvme multipath=no')

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug sector_size=4096 dev_size_mb=32 opts=2)
	echo "$disk" >"$OUT/name"
	must_fail read_sectors "$disk" $((4660 * 8))
	echo 1 >"/sys/block/$disk/device/delete"
	scsi_debug_set add_host=1
	wait_for disk_ready "$disk"
	read_sectors "$disk" 800

	load_drivers
	read_sectors nvme0n1 1000
	capture ring
}

check() {
	local name sector path=null

	name=$(<name)
	assert_query 'two devices have had the name' '[[true,4096],[false,4096]]' ring \
		'devices | map([.removed, .block_size])' -d "$name"
	assert_query 'each keeps its own commands' '[[4660],[100]]' ring \
		'commands | map(select(.comm == "dd")) | group_by(.device_id) | map(map(.lba) | unique)' \
		-d "$name"
	assert_query 'and the old one its removal' 1 ring \
		'events | map(select(.kind == "removed")) | length' -d "$name"

	sector=$(sed -nE "s/.*error, dev $name, sector ([0-9]+).*/\1/p" dmesg | tail -1)
	assert_query "the log's sector finds the command on a 4 KiB disk" '4660+1 error' ring \
		'commands | map("\(.lba)+\(.blocks) \(.outcome)") | unique[]' --sector "$sector"
	# Enterprise Linux 10 has no way to turn it off.
	! grep -q "unknown parameter 'multipath'" dmesg || path='"nvme0c0n1"'
	assert_query 'a namespace without multipath' "[\"nvme0n1\",$path,\"NVME0\"]" ring \
		'devices[0] | [.device, .path_name, .serial]' -d nvme0n1
	assert_query 'has its read' 1 ring 'commands | length' -d nvme0n1 --lba 1000
	assert_first_failure ring 'commands[0]' --lba 4660
	assert_settled ring
}
