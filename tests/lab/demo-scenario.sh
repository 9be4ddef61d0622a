# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# What `make demo` runs: three disks at work, until a read meets a bad sector on one of them.
# Then a multipath device loses its only path, and a reader hangs on it.
# shellcheck disable=SC2034

devices=('scsi serial=DEMO-SCSI' 'sata serial=DEMO-SATA' 'nvme serial=DEMO-NVME bad=4660')

# work DISK: a few hundred commands, clear of the bad sector.
work() {
	dd if=/dev/zero of="/dev/$1" bs=64k seek=128 count=60 oflag=direct conv=fsync status=none
	dd if="/dev/$1" of=/dev/null bs=4k skip=2048 count=200 iflag=direct status=none
}

guest() {
	local serial sector scsi multipath

	hostname demo
	modprobe cmdrec
	load_drivers
	for serial in DEMO-SCSI DEMO-SATA DEMO-NVME; do
		work "$(disk_by_serial $serial)" &
	done
	wait

	for sector in 4632 4640 4648; do
		read_sectors nvme0n1 $sector
	done
	must_fail read_sectors nvme0n1 4656
	work "$(disk_by_serial DEMO-SATA)"

	scsi=$(disk_by_serial DEMO-SCSI)
	multipath=$(make_multipath mpatha "$scsi")
	set_paths mpatha fail "$scsi"
	start_reader postgres "$multipath" 800
	wait_for stalled "$multipath"
	wait_for waiting postgres
	capture ring
}

check() {
	:
}
