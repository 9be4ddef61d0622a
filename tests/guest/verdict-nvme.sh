# SPDX-License-Identifier: GPL-2.0-or-later
#
# A bad sector on one member of a RAID1, under LVM, under ext4. Then what a healthy NVMe drive does
# that looks like trouble: it refuses commands, and is reset for hibernation.
# shellcheck disable=SC2016
devices=('nvme size=24M bad=30000' 'nvme size=24M')
# The debug kernel is built without RAID1 and hibernation. On 6.1, md tries for ever to mend a
# sector that QEMU never lets heal.
cannot='6.1 debug'
memory=512
panics=yes

knows_the_mount() {
	cmdrec-dump --live --devices | grep /run/data >/dev/null
}

build_stack() {
	partition "$bad" 22M
	make_array md0 raid1 "${bad}p1" "$good" --assume-clean --data-offset=1M
	echo writemostly >"/sys/block/md0/md/dev-$good/state"
	make_ext4 "$(make_volume vg data md0)" /run/data
	# The file fills the file system, so the bad sector is in it.
	must_fail dd if=/dev/zero of=/run/data/file bs=1M oflag=direct status=none
	wait_for knows_the_mount
}

raid() {
	local asked

	nvme smart-log "/dev/$bad" >/dev/null
	asked=$SECONDS
	build_stack
	capture built
	# The drive's last management command is shown, though it is over half a minute old.
	((SECONDS > asked + 31)) || sleep $((asked + 32 - SECONDS))
	dd if=/run/data/file of=/dev/null bs=64k iflag=direct status=none
	cmdrec-dump --live --format bin -o "$OUT/raid-live.bin"
	umount /run/data
	dm remove vg-data
	mdadm --stop /dev/md0
}

refusals() {
	must_fail nvme set-feature "/dev/$good" --feature-id=6 --value=1 --save
	must_fail nvme get-log "/dev/$good" --log-id=0x7f --log-len=512
	must_fail nvme admin-passthru "/dev/$good" --opcode=0xc7
}

# The timeout that some clouds recommend: 49.7 days.
patient() {
	echo 4294967295 | tee /sys/block/nvme*c*/queue/io_timeout
	read_sectors "$good" 800
}

# The host's files do not survive it, so the capture leaves by the console.
hibernate() {
	cmdrec_set clear=1
	cp "$KERNEL_DIR/../tools/bin/busybox" /run/busybox
	expect_panic
	cd /run || return
	exec ./busybox sh -ec '
		echo devices >/sys/power/pm_test
		echo disk >/sys/power/state
		./busybox dd if=/dev/$0 of=/dev/null iflag=direct skip=1000 count=1
		./busybox gzip </proc/cmdrec/ring | ./busybox base64 | ./busybox sed "s/^/ring:/" >/dev/ttyS0
		./busybox sleep 1
		echo c >/proc/sysrq-trigger' "$good" </dev/null >/dev/ttyS0 2>&1
}

guest() {
	local bad good

	load_cmdrec
	load_drivers
	bad=$(disk_by_serial NVME0) good=$(disk_by_serial NVME1)
	xargs <"/sys/block/$bad/device/firmware_rev" >"$OUT/firmware"
	provoke raid
	provoke refusals
	provoke patient
	hibernate
}

check_raid() {
	local text words

	text=$(dump raid-live --triage)
	assert_range 'the triage fits a screen' 1 24 "$(wc -l <<<"$text")"
	for words in "$(disk NVME0) .*serial NVME0" "firmware $(<firmware)" "above it md0" vg/data \
		'mounted at /run/data' 'no error reached the file system' \
		"$(grep -om 1 'md/raid1:md0: .*rescheduling sector [0-9]*' dmesg.raid)"; do
		assert_match "it says: $words" "$words" "$(xargs -d '\n' <<<"$text" | tr -s ' ')"
	done
	assert_triage 'where in the partition' "$(disk NVME0)p1 true" raid-live \
		'.partition | "\(.name) \(30000 - 2048 - .sector | . >= 0 and . < 128)"'
	assert_triage 'the last management command, however old' '2 true' raid-live \
		'.current_failure | "\(.management.opcode) \(.time_ns - .management.time_ns > 30e9)"'
}

check() {
	sed -n 's/^ring://p' console | tr -d '\r' | base64 -d >hibernated.bin
	check_raid
	assert_query 'the drive refused three commands' 3 refusals \
		'commands | map(select(.outcome == "error")) | length'
	assert_match 'a timeout too long to record' 'timeout [0-9hm]+ or more' "$(dump patient -v --sector 800)"
	assert_query 'both drives were set up anew after hibernation' 2 hibernated \
		'commands | map(select(.name // "" | test("Create I/O S")).device) | unique | length'
	assert_query 'and work' ok hibernated 'commands | last.outcome' --lba 1000
}
