# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034
#
# The scenario behind `make samples`: all three protocols, a failure on each, a timeout and a hung
# read, saved as a capture and as a vmcore. A released version's samples are never made again.

devices=(scsi 'sata bad=4660' 'nvme bad=4660')
memory=512
kdump=raw

guest() {
	local disk

	hostname sample
	modprobe cmdrec depth=1024
	load_drivers
	for disk in "$(disk_by_serial SCSI0)" "$(disk_by_serial SATA0)" nvme0n1; do
		write_sectors "$disk" 64
		read_sectors "$disk" 64
	done
	must_fail read_sectors "$(disk_by_serial SATA0)" 4660
	must_fail read_sectors nvme0n1 4660

	disk=$(load_scsi_debug delay=0 opts=2)
	must_fail read_sectors "$disk" 4660
	hang "$disk" 1 1000
	wait $!
	arm_kdump
	hang "$disk" 3600 2000
	capture live
	panic_now
}

# hang DISK TIMEOUT SECTOR
hang() {
	echo "$2" >"/sys/block/$1/device/timeout"
	scsi_debug_set opts=4 every_nth=1
	read_sectors "$1" "$3" &
	wait_for in_flight "$1"
	scsi_debug_set every_nth=0
}

check() {
	local version layout file

	version=$(cmdrec-dump --version)
	layout=$(awk '$2 == "CMDREC_MEMORY_VERSION" { print $3 }' "$ROOT/include/cmdrec_memory.h")
	cp live.bin capture
	"$BUILD/tests/data/shrink" vmcore.raw >vmcore
	assert "the small vmcore holds all" cmp <(dump ./vmcore.raw --format bin) \
		<(dump ./vmcore --format bin)
	for file in capture vmcore; do
		dump ./$file --format json >$file.json
	done
	tar -cJf "$ROOT/tests/data/${version##* }-layout$layout.tar.xz" --owner 0 --group 0 \
		{capture,vmcore}{,.json}
}
