# SPDX-License-Identifier: GPL-2.0-or-later
#
# A scan of 2,000 LUNs, and of enough empty addresses to use up the descriptors, loses no real
# device. Memory stays bounded as they go.
# Under the checkers, descriptors are recycled more slowly than this scan takes them.
cannot=debug
memory=1536
timeout=1200

device_kib() {
	awk '/^  device rings/ { print $3 }' /proc/cmdrec/status
}

# An eighth of the descriptors is free again. A guest with a starved CPU can scan faster than that.
room_was_made() {
	awk '/addresses that a scan found empty/ { exit 2000 + $2 > 2600 * 7 / 8 }' /proc/cmdrec/status
}

only_256_are_kept() {
	(($(grep -c ', removed' /proc/cmdrec/status) == 256))
}

guest() {
	local host scan

	load_cmdrec max_devices=2600
	# Without sd, which would take minutes to probe them all under emulation.
	echo 1 >/proc/sys/kernel/printk
	modprobe scsi_debug delay=0 fake_rw=1 no_uld=1 num_tgts=8 max_luns=250
	host=$(echo /sys/class/scsi_host/host*)
	# Each of these tries a LUN that no target has.
	for scan in $(seq 100); do
		echo '0 - 250' >"$host/scan"
		((scan % 25)) || wait_for room_was_made
	done
	ls /sys/class/scsi_device >"$OUT/real"
	capture scanned
	device_kib >"$OUT/before"

	rmmod scsi_debug
	wait_for only_256_are_kept
	device_kib >"$OUT/after"
}

check() {
	assert_eq 'the kernel found 2,000' 2000 "$(wc -l <real)"
	sort real >expected
	query scanned 'devices[] | select(.removed | not) | select(.model).path' | sort >recorded
	assert_same 'and cmdrec knows each, with its model' expected recorded
	assert_query 'more ids have been given out than there are descriptors' true scanned \
		'devices | map(.device_id) | max > 2600' -v
	assert_query 'nothing was lost' '[]' scanned losses
	assert_range 'the memory of those that are forgotten is freed' 1 $(($(<before) / 7)) "$(<after)"
}
