# SPDX-License-Identifier: GPL-2.0-or-later
#
# Allocations fail for want of memory: a load is undone, a device gets a short history, a reader
# gets an error, and nothing is killed.
memory=1024

# Takes all the memory but 64 MiB, in a form that cannot be reclaimed.
hog() {
	mount -t tmpfs -o size=100% hog /mnt
	echo 1 >/proc/sys/vm/drop_caches
	fallocate -l $(($(awk '/MemFree/ { print $2 }' /proc/meminfo) - 65536))K /mnt/hog
}

release() {
	umount /mnt
}

guest() {
	local first second

	first=$(load_scsi_debug delay=0 fake_rw=1)
	hog
	must_fail modprobe cmdrec slots=524288 2>"$OUT/refused"
	grep -c cmdrec /proc/vmallocinfo >"$OUT/left" || :
	release

	load_cmdrec device_depth=1000000
	grep -q cmdrec /proc/vmallocinfo # so what was left would have shown there
	hog
	read_sectors "$first" 1000
	wait_for grep -q 'history shortened' /proc/cmdrec/status
	release
	scsi_debug_set add_host=1
	second=$(wait_for disk_ready sdb)
	read_sectors "$second" 2000
	hog
	must_fail cat /proc/cmdrec/ring >/dev/null 2>"$OUT/reader"
	release
	capture ring
}

check() {
	assert_match 'the load is refused' 'Cannot allocate memory' "$(<refused)"
	assert_eq 'and undone' 0 "$(<left)"
	assert_eq 'status names the one device that went short' 'sda' \
		"$(awk '/history shortened/ { print $1 }' ring.status)"
	assert_match 'the reader is told' 'Cannot allocate memory' "$(<reader)"
	assert_query 'both disks are recorded' '[1000,2000]' ring 'commands | map(.lba)' --comm dd
	assert_no_match 'nothing was killed' 'Out of memory|oom-kill' "$(<dmesg)"
	assert_settled ring
}
