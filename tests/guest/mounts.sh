# SPDX-License-Identifier: GPL-2.0-or-later
#
# The live machine's mount points reach its captures, and -d takes them and every other name.

devices=('scsi size=160M' 'scsi size=160M' 'virtio size=160M' 'virtio size=160M' 'nvme bad=4660')

# beneath NAME: saves the names of the devices that -d NAME selects, on a line of their own.
beneath() {
	cmdrec-dump --live --devices --format json -d "$1" | grep -o '"device":"[^"]*"' |
		cut -d '"' -f 4 | sort | xargs echo "$1:" >>"$OUT/beneath"
}

# knows TEXT: the module has described it, and cmdrec-dump says it.
knows() {
	cmdrec-dump --live --devices | grep -qF "$1"
}

saved() {
	compgen -G '/tmp/saved/*.cmdrec' >/dev/null
}

guest() {
	local one two name watcher follower

	load_cmdrec
	load_drivers
	modprobe -a sg btrfs
	one=$(disk_by_serial SCSI0) two=$(disk_by_serial SCSI1)
	partition "$one" 16M 100M
	partition nvme0n1 1M 16M
	make_array md0 raid1 "${one}2" "$two" --assume-clean --size=64M
	make_ext4 "$(make_volume vg data md0)" '/tmp/my data'
	mkfs.btrfs -q -K /dev/vda /dev/vdb
	mkdir /tmp/pool /tmp/root
	mount -o device=/dev/vda /dev/vdb /tmp/pool
	make_ext4 nvme0n1p2 /tmp/nvme
	mount --bind /tmp/nvme/lost+found /tmp/root
	wait_for knows '(vg-data), /tmp/my data'
	wait_for knows 'used by /tmp/nvme'

	for name in '/tmp/my data' vg/data /dev/mapper/vg-data /tmp/pool /tmp/nvme ng0n1 \
		"$(</sys/class/block/nvme0n1p2/dev)" 'vd?'; do
		beneath "$name"
	done
	beneath "$(basename "/sys/block/$two/device/scsi_generic/"sg*)"
	findmnt -rno MAJ:MIN /tmp/nvme >"$OUT/devt"
	cmdrec-dump --live --format bin -o "$OUT/live.bin"
	cmdrec-dump --live --format bin --redact -o "$OUT/redacted.bin"

	mkdir /tmp/saved
	cmdrec-dump --watch /tmp/saved -d /tmp/nvme >/dev/null &
	watcher=$!
	cmdrec-dump -f -d /tmp/nvme >"$OUT/followed" &
	follower=$!
	wait_for test -s "$OUT/followed"
	read_sectors vda 800
	must_fail read_sectors nvme0n1 4660
	wait_for saved
	kill -TERM $watcher $follower
	wait $watcher $follower
	cp "$(compgen -G '/tmp/saved/*.cmdrec' | head -n 1)" "$OUT/watched.bin"
}

check() {
	local one two stack

	one=$(disk SCSI0) two=$(disk SCSI1)
	stack="dm-0 md0 $(printf '%s\n' "$one" "$two" | sort | xargs)"
	assert_eq 'each name selects what is beneath it' "/tmp/my data: $stack
vg/data: $stack
/dev/mapper/vg-data: $stack
/tmp/pool: vda vdb
/tmp/nvme: nvme0n1
ng0n1: nvme0n1
$(<devt): nvme0n1
vd?: vda vdb" "$(head -n -1 beneath)"
	assert_match 'and an sg number its disk' "^sg[0-9]: $two\$" "$(tail -n 1 beneath)"

	assert_query 'a saved capture has the mount point, above its own partition' \
		'[[],["/tmp/my data"]]' live 'devices[0].partitions | map(.mounts)' --devices -d "$one"
	assert_query 'and not a bind mount' '["/tmp/nvme"]' live 'devices[0].mounts' --devices -d nvme0n1
	assert_query "so has the watcher's" '["/tmp/pool"]' watched 'devices[0].mounts' --devices -d vda
	assert_no_match '--redact leaves out names and mount points' 'my.*data|/tmp/' \
		"$(dump redacted --devices)"
	assert_match '-f follows the disk beneath a mount point' 'nvme0n1 .* 4660\+' "$(<followed)"
	assert_no_match 'and no other' ' vda ' "$(<followed)"
}
