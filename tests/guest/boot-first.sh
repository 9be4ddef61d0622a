# SPDX-License-Identifier: GPL-2.0-or-later
#
# Loaded before the drivers, cmdrec has their first commands under the names that came later, and
# a healthy boot is no incident.
kernels='6.1 6.12'
shared=yes
devices=(scsi sata nvme cdrom)

guest() {
	local disk

	need_as_modules nvme ahci virtio_scsi
	load_cmdrec
	modinfo -F depends cmdrec >"$OUT/depends"
	capture waiting
	load_drivers
	while read -r _ disk; do
		smartctl -x "/dev/$disk" >/dev/null || (($? > 3))
		cat "/sys/block/$disk/"{wwid,device/wwid} 2>/dev/null | sed -n 1p >"$OUT/$disk.wwid" || :
	done <"$OUT/disks"
	must_fail read_sectors sr0 0
	capture ring
	# shellcheck disable=SC2002
	cat /sys/kernel/debug/cmdrec/ring | cmdrec-dump >"$OUT/debugfs.txt"
	cat /sys/kernel/debug/cmdrec/status >"$OUT/debugfs.status"
	cp /proc/sys/kernel/random/boot_id "$OUT"
}

check() {
	local scsi sata nvme name

	scsi=$(disk SCSI0) sata=$(disk SATA0) nvme=$(disk NVME0)
	assert_silent 'it depends on no module' sed '/^$/d' depends
	assert_match 'a hook waits for its driver' 'nvme_setup_cmd .* waiting' "$(<waiting.status)"
	assert_match 'and then attaches' 'nvme_setup_cmd .* attached' "$(<ring.status)"
	assert_no_match 'no hook is missing or late' 'MISSING|was there before' "$(<ring.status)"
	assert_eq 'only the hooks for other drivers and for fabrics still wait' \
		'block_rq_issue nvmf_should_reconnect' \
		"$(awk '/waiting/ { print $2 }' ring.status | paste -sd ' ')"

	assert_query 'the first SCSI command' "$scsi INQUIRY" ring \
		'commands[0] | "\(.device) \(.name)"'
	assert_query 'the first ATA command' "$sata IDENTIFY DEVICE ec" ring \
		'commands[0] | "\(.device) \(.name) \(.taskfile[:2])"' -d "$sata"
	assert_query 'the first NVMe command' 'nvme0 Identify' ring \
		'commands | map(select(.protocol == "nvme"))[0] | "\(.device) \(.name)"'
	assert_query 'a SATA read is one command, with CDB and taskfile' 'ata 28 60' ring \
		'commands[0] | "\(.protocol) \(.raw[:2]) \(.taskfile[:2])"' -d "$sata" --op read
	assert_match 'a pass-through shows its ATA command' "$sata +SMART READ DATA.*smartctl" \
		"$(<debugfs.txt)"

	for name in SCSI0 SATA0 NVME0; do
		assert_query "$name has its serial, model and block size" "$name true 512" ring \
			"devices | map(select(.device == \"$(disk $name)\"))[0]
			 | \"\(.serial) \(.model | test(\"QEMU\")) \(.block_size)\""
	done
	for name in "$sata" "$nvme"; do
		assert_query "$name has the WWID that sysfs gives" "$(sed 's/ *$//' "$name.wwid")" ring \
			"devices | map(select(.device == \"$name\"))[0].wwid"
	done
	assert_query 'a multipath namespace goes by the name of its head' 'nvme0n1 nvme0' ring \
		'commands | map("\(.device) \(.path)") | unique[]' -d nvme0c0n1 --op read
	assert_query 'the boot id' "$(<boot_id)" ring '.[0].boot_id'

	assert_query 'commands were refused' true ring \
		'commands | map(select(.outcome == "error").device) | unique | length >= 3'
	assert_query 'and nothing is bad' '[]' ring 'map(select(.bad or .incident))'
	assert_status '--check finds nothing' 0 dump ring --check
	assert_match 'status is in debugfs too' '^cmdrec .*: recording' "$(<debugfs.status)"
	assert_match '"none" is an answer too' '^# none' "$(dump ring --in-flight)"
	assert_settled ring
}
