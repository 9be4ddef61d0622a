# SPDX-License-Identifier: GPL-2.0-or-later
#
# A healthy disk behind each family of storage adapter that QEMU emulates and Debian's kernel drives.
# One driver after another probes its disks, which are then read, written and flushed.
# 6.1 finds no disk behind QEMU's UFS, and the debug kernel is built without most of the drivers.
cannot='6.1 debug'
timeout=600
devices=(sata scsi nvme virtio uas usb)

# attach ADAPTER DISK [KIB]: each is a -device of QEMU's. The disk reads as zeros.
attach() {
	local node=null${#qemu_args[@]}

	qemu_args+=(-blockdev "null-co,node-name=$node,read-zeroes=on,size=$((${3:-65536} * 1024))"
		-device "$1" -device "$2,drive=$node")
}

for model in lsi53c810 lsi53c895a am53c974 dc390 megasas megasas-gen2 pvscsi; do
	attach "$model,id=$model" "scsi-hd,bus=$model.0,scsi-id=0"
done
# Linux ignores a SAS disk that has no address.
attach mptsas1068,id=sas scsi-hd,bus=sas.0,wwn=0x5000000000000001
attach piix4-ide,id=piix ide-hd,bus=piix.0
attach ufs,id=ufs ufs-lu,bus=ufs
attach sdhci-pci sd-card
attach isa-fdc floppy 1440
# The last of the places where pata_legacy looks has the interrupt of the PS/2 mouse.
attach isa-ide,id=isa-ide,iobase=0x160,iobase2=0x366,irq=12 ide-hd,bus=isa-ide.0
qemu_args+=(-machine i8042=off)

list_disks() {
	find /sys/block -mindepth 1 ! -name 'nvme*c*' -printf '%f\n' | sort
}

# found DRIVER COUNT: saves the disks that are new since its probe began. Succeeds once all are there.
found() {
	list_disks | comm -13 /run/known - >"$OUT/$1.disks"
	(($(wc -l <"$OUT/$1.disks") == $2))
}

# use DRIVER COUNT: loads it, and uses that many disks.
use() {
	local disk

	list_disks >/run/known
	modprobe "$1"
	WAIT=60 wait_for found "$1" "$2"
	while read -r disk; do
		wait_for disk_ready "$disk"
		read_sectors "$disk" 800
		write_sectors "$disk" 1600
		sync "/dev/$disk"
	done <"$OUT/$1.disks"
}

use_traced() {
	TRACE_KB=512 trace_start scsi:scsi_dispatch_cmd_done
	use "$@"
	trace_stop "$1"
}

# The BIOS leaves this chip with an interrupt pending. That floods the line that it shares, and
# crashes its own driver, which takes interrupts before it is ready. Reading the register clears it.
quieten_am53c974() {
	local slot

	for slot in $(lspci -Dnd 1022:2020 | cut -d ' ' -f 1); do
		dd if="/sys/bus/pci/devices/$slot/resource0" bs=1 skip=20 count=1 status=none | od -tx1
	done
}

guest() {
	local driver

	load_cmdrec
	modprobe -a sd_mod mmc_block
	quieten_am53c974
	echo 'options pata_legacy probe_all=1 probe_mask=0x20' >/etc/modprobe.d/lab.conf
	for driver in ahci ata_piix pata_legacy virtio_scsi virtio_blk nvme mptsas ufshcd_pci \
		sdhci_pci floppy; do
		provoke $driver use $driver 1
	done
	provoke vmw_pvscsi use_traced vmw_pvscsi 1
	provoke megaraid_sas use_traced megaraid_sas 2
	modprobe -a uas usb_storage
	for driver in xhci_pci sym53c8xx am53c974; do
		provoke $driver use $driver 2
	done
}

# assert_fails_probe DRIVER REGEX: the errors are those that ftrace saw with that result.
assert_fails_probe() {
	assert_query "$1: its probe's errors are kept, and no I/O failed" \
		"$(count "$2" "$1.trace") other" "$1" \
		'commands | map(select(.bad).op) | "\(length) \(unique | join(" "))"'
}

check() {
	local file driver

	# The table calls a driver's disks by its name.
	for file in *.disks; do
		echo "${file%.disks} $(paste -sd '|' "$file")"
	done >disks

	for file in *.disks; do
		driver=${file%.disks}
		assert_query "$driver: each disk's read is on record" "$(xargs <"$file")" "$driver" \
			'commands | map(select(.outcome == "ok").device) | unique | join(" ")' --sector 800 --op read
	done
	assert_fails_probe vmw_pvscsi 'host=DID_ERROR'
	assert_fails_probe megaraid_sas 'key=0x4 asc=0x44'
}
