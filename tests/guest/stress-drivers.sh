# SPDX-License-Identifier: GPL-2.0-or-later
#
# Drivers come and go under cmdrec, with I/O and readers running. Nothing is left behind.
# shellcheck disable=SC2016
kernels='6.1 6.12'
shared=yes
devices=(scsi sata nvme cdrom)
timeout=900

remove_drivers() {
	modprobe -r nvme ahci virtio_scsi sd_mod sr_mod 2>/dev/null || :
	rmmod nvme_core libata scsi_mod 2>/dev/null || :
	[[ ! -d /sys/module/scsi_mod && ! -d /sys/module/nvme_core ]]
}

# Under lockdep, upkeep can be many seconds behind: it frees a queue for each address that the scan
# found empty, and each of those then takes a grace period.
disks_named() {
	(($(grep -cE '"(SCSI|SATA)0"$' /proc/cmdrec/status) == 2))
}

# Devices are listed, and none of them is present any more.
queues_released() {
	cmdrec-dump --live --format prometheus |
		awk '/^cmdrec_device_present/ { listed++; present += $NF } END { exit !listed || present }'
}

guest() {
	local _ reader

	need_as_modules nvme scsi_mod
	load_cmdrec
	cat /proc/cmdrec/stream >/dev/null &
	reader=$!
	for _ in 1 2; do
		load_drivers
		wait_for disks_named
		dd if=/dev/nvme0n1 of=/dev/null iflag=direct bs=512 2>/dev/null &
		wait_for in_flight nvme0c0n1
		echo 1 >/sys/class/nvme/nvme0/device/remove
		wait $! || :
		echo 1 >/sys/bus/pci/rescan
		wait_for remove_drivers
	done
	wait_for queues_released
	wait_for settled
	capture ring
	kill $reader
}

check() {
	assert_query 'each load of a driver was seen from its first command' '[2,2]' ring \
		'[("SCSI0", "SATA0") as $serial | (devices | map(select(.serial == $serial).device_id)) as $ids
		  | commands | map(select(.device_id | IN($ids[]))) | group_by(.device_id)
		  | map(select(.[0].name | test("INQUIRY|IDENTIFY"))) | length]'
	assert_query 'every device is known to be gone' true ring 'devices | length > 8 and all(.removed)'
	assert_match 'the hooks wait for the drivers again' 'nvme_setup_cmd .* waiting' "$(<ring.status)"
	assert_settled ring
}
