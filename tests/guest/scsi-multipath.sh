# SPDX-License-Identifier: GPL-2.0-or-later
#
# dm-multipath loses a path: the host byte blames the fabric, and the same read succeeds on the
# other path of that WWID.
cannot=6.1
shared=yes

guest() {
	local a b

	load_cmdrec
	read -r a b < <(load_scsi_debug_disks 2 add_host=2 vpd_use_hostno=0)
	printf '%s %s\n' A "$a" B "$b" >"$OUT/disks"
	cp "/sys/block/$a/device/wwid" "$OUT"
	modprobe -a dm-multipath dm-round-robin
	dmsetup create --noudevsync paths --table "0 16384 multipath 0 0 2 1 \
		round-robin 0 1 1 /dev/$a 1 round-robin 0 1 1 /dev/$b 1"

	inject "$a" '2 1 0x28 0x0f 0 0 0 0 0'
	read_sectors dm-0 1000
	capture ring
	dmsetup remove --noudevsync paths
}

check() {
	assert_match 'the kernel failed a path' 'Failing path' "$(<dmesg)"
	assert_query 'both paths, by their WWID' \
		"[[\"$(disk A)\",\"error\",15],[\"$(disk B)\",\"ok\",0]]" ring \
		'commands | map([.device, .outcome, .host_status])' -d "$(<wwid)" --lba 1000
	assert_query "a clone's process is marked as inferred" '[true,true]' ring \
		'commands | map(.inferred | index("pid") != null)' --lba 1000
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}
