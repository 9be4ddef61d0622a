# SPDX-License-Identifier: GPL-2.0-or-later
#
# Allocations fail for want of memory: a load is undone, a device gets a short history, a reader
# still gets everything, and nothing is killed.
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

# with_readers COUNT COMMAND...: runs it while that many have the ring open, and are part way in.
with_readers() (
	for _ in $(seq "$1"); do
		exec {fd}</proc/cmdrec/ring
		read -r -n 1 -u "$fd" _
	done
	"${@:2}"
)

guest() {
	local first second

	first=$(load_scsi_debug delay=0 fake_rw=1)
	hog
	must_fail modprobe cmdrec slots=524288 2>"$OUT/refused"
	grep -c cmdrec /proc/vmallocinfo >"$OUT/left" || :
	release

	hog
	load_cmdrec device_depth=1000000
	grep -q cmdrec /proc/vmallocinfo # so what was left would have shown there
	read_sectors "$first" 1000
	wait_for grep -q 'history shortened' /proc/cmdrec/status
	release
	scsi_debug_set add_host=1
	second=$(wait_for disk_ready sdb)
	read_sectors "$second" 2000
	hog
	capture short
	with_readers 40 cp /proc/cmdrec/status "$OUT/readers.status"
	release
	capture ring
}

check() {
	local buffers

	assert_match 'the load is refused' 'Cannot allocate memory' "$(<refused)"
	assert_eq 'and undone' 0 "$(<left)"
	assert_eq 'status names the one device that went short' 'sda' \
		"$(awk '/history shortened/ { print $1 }' ring.status)"
	assert_query 'a reader needs less memory than a ring has' '[1000,2000]' short \
		'commands | map(.lba)' --comm dd
	buffers=$(awk '/buffers/ { print $3 }' readers.status)
	assert_range '40 readers share 16 MiB, and then get 76 KiB each' 16384 21504 "$buffers"
	assert_eq "which status counts" "$(awk '/^memory/ { print $2 }' readers.status)" \
		$(($(awk '/^memory/ { print $2 }' ring.status) + buffers))
	assert_query 'both disks are recorded' '[1000,2000]' ring 'commands | map(.lba)' --comm dd
	assert_no_match 'nothing was killed' 'Out of memory|oom-kill' "$(<dmesg)"
	assert_settled ring
}
