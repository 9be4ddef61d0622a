# SPDX-License-Identifier: GPL-2.0-or-later
#
# Errors of nbd, null_blk, loop, dm and md are on record under each value of `block`, which decides
# only whose requests are.
shared=yes

# Only nullb7 has bad sectors. All that is stacked on it inherits them.
make_bad_disk() {
	mount_configfs
	modprobe null_blk nr_devices=0
	mkdir "$CONFIGFS/nullb/nullb7"
	set_attributes "$CONFIGFS/nullb/nullb7/" size=16 memory_backed=1 badblocks=+8000-8007 power=1
}

# fail_reads MODE
fail_reads() {
	local disk

	load_cmdrec "block=$1"
	wait_for grep -q ' md0 ' /proc/cmdrec/status
	for disk in nbd0 nullb7 loop0 dm-0 md0; do
		read_sectors $disk 800
	done
	must_fail read_sectors nullb7 8000
	must_fail read_sectors loop0 8000
	must_fail read_sectors dm-0 8000
	must_fail read_sectors md0 $((8000 - $(</sys/block/md0/md/rd0/offset)))
	capture "$1"
	rmmod cmdrec
}

guest() {
	local mode

	make_bad_disk
	connect_nbd nbd0
	make_dm broken '0 8000 zero
		8000 8 error'
	make_loop /dev/nullb7 --read-only --direct-io=on
	make_array md0 raid0 nullb7 --force
	cp /sys/block/md0/md/rd0/offset "$OUT"
	for mode in auto all none; do
		fail_reads $mode
	done
	mdadm --stop /dev/md0
	losetup -d /dev/loop0
	nbd-client -d /dev/nbd0
	rmdir "$CONFIGFS/nullb/nullb7"
}

# recorded MODE: the disks whose good read is a command.
recorded() {
	query "$1" '"[\(commands | map(select(.protocol == "block").device) | unique | join(" "))]"' --lba 800
}

check() {
	local mode

	assert_eq 'auto leaves out loop, null_blk and dm' '[nbd0]' "$(recorded auto)"
	assert_eq 'all has every driver that takes requests' '[loop0 nbd0 nullb7]' "$(recorded all)"
	assert_eq 'none has none' '[]' "$(recorded none)"
	for mode in auto all none; do
		assert_query "$mode: each error, once for each device that returned it" \
			"dm-0 8000, loop0 8000, md0 $((8000 - $(<offset))), nullb7 8000, nullb7 8000, nullb7 8000" $mode \
			'map(select(.errno == 5 and .bad and .op == "read") | "\(.device) \(.lba)") | sort | join(", ")'
		assert_status "$mode: trouble" 4 dump $mode --check
		assert_no_match "$mode: unused devices are left out" '(nbd|loop)[1-9]' \
			"$(dump $mode --devices && dump $mode --triage)"
	done
}
