# SPDX-License-Identifier: GPL-2.0-or-later
#
# A file system goes read-only: of several failures, one attempt carries the errno.
cannot=6.1
shared=yes
allow_log='EXT4-fs error|Aborting journal'

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug)
	modprobe -a crc32c_generic ext4
	mkfs.ext4 -q -E lazy_itable_init=0,lazy_journal_init=0 "/dev/$disk"
	mkdir -p /tmp/fs
	mount -o errors=remount-ro "/dev/$disk" /tmp/fs

	inject "$disk" '2 -2 0x2a 0 0 0x02 0x0b 0x47 3'
	touch /tmp/fs/survives
	sync /tmp/fs
	inject "$disk" '2 -1 0x2a 0 0 0x02 0x03 0x11 0'
	touch /tmp/fs/fails
	must_fail sync /tmp/fs/fails
	must_fail touch /tmp/fs/read-only
	capture ring
	umount /tmp/fs
}

check() {
	local sector

	sector=$(sed -nE 's/.*error, dev sda, sector ([0-9]+) op 0x1.*/\1/p' dmesg)
	assert_query 'two failures were retried away, and one was not' \
		'[[11,true,null],[11,true,null],[3,false,61]]' ring \
		'commands | map([.sense_key, .retried, .errno])' --bad
	assert_query 'that one is the write that the kernel logged' "$sector" ring \
		'commands[] | select(.errno).lba' --bad
	assert_query 'and no record is invented for it' 0 ring \
		'commands | map(select(.outcome == "abandoned")) | length'
	assert_first_failure ring 'commands[0]' --bad
}
