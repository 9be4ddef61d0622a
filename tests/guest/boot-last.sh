# SPDX-License-Identifier: GPL-2.0-or-later
#
# Loaded after the drivers, cmdrec records too, and says that they were there first.
kernels='6.1 6.12'
shared=yes
devices=(scsi sata nvme cdrom)

guest() {
	local disk

	load_drivers
	# As systemd-nspawn does for its containers.
	cp /proc/sys/kernel/random/boot_id "$OUT"
	mount --bind /proc/sys/kernel/random/{uuid,boot_id}
	load_cmdrec
	while read -r _ disk; do
		read_sectors "$disk" 1000
		write_sectors "$disk" 2000 16
		sync "/dev/$disk"
		blkdiscard --force --offset 1M --length 2M "/dev/$disk" 2>/dev/null
	done <"$OUT/disks"
	capture ring
	umount /proc/sys/kernel/random/boot_id
}

check() {
	local name

	for name in SCSI0 SATA0 NVME0; do
		assert_query "$name has its commands" \
			'[["read",1000,8],["write",2000,16],["flush",null,null],["discard",2048,4096]]' \
			ring 'commands | map(select(.outcome == "ok") | [.op, .lba, .blocks])
			      | map(select(.[0] != "other" and (.[0] != "read" or .[1] == 1000)))[:4]' \
			-d "$name"
	done
	assert_eq 'status names the drivers that came first' 3 "$(count 'was there before' ring.status)"
	assert_query "the boot id is the machine's, whatever is mounted over it" "$(<boot_id)" ring '.[0].boot_id'
	assert_settled ring
}
