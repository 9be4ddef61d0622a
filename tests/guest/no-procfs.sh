# SPDX-License-Identifier: GPL-2.0-or-later
#
# A kernel built without procfs and kprobes records, is read through debugfs, and says what it
# cannot see.
kernels=
cannot='6.1 6.12 debug'
devices=('nvme bad=4660')

guest() {
	local disk

	[[ ! -e /proc/self && ! -e /sys/kernel/debug/kprobes ]]
	load_cmdrec
	load_drivers
	disk=$(load_scsi_debug opts=2)
	must_fail read_sectors nvme0n1 4660
	must_fail read_sectors "$disk" 4660
	cmdrec-dump --live --format bin -o "$OUT/ring.bin"
	cp /sys/kernel/debug/cmdrec/status "$OUT/ring.status"
	rmmod cmdrec
}

check() {
	assert_query 'both reads failed' 'nvme0n1 sda' ring \
		'commands | map(select(.errno == 61).device) | join(" ")' --sector 4660
	assert_first_failure ring 'commands[0]' --sector 4660
	assert_match 'status names what is not seen' 'MISSING, cannot see SCSI aborts' "$(<ring.status)"
	assert_match "and so does the kernel's log" 'cmdrec: .*SCSI aborts' "$(<dmesg)"
	assert_settled ring
}
