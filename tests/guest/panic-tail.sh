# SPDX-License-Identifier: GPL-2.0-or-later
#
# With no kdump, a panic leaves the oldest commands in flight and each device's latest failure
# on the console, in a bounded number of lines.
kernels='6.1 6.12'
panics=yes

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug opts=2)
	must_fail read_sectors "$disk" 4660
	set_timeout "$disk" 600
	echo 2 >"/sys/block/$disk/queue/nomerges"
	hang "$disk" read_sectors "$disk" 1000
	scsi_debug_set opts=4 every_nth=1
	fio --name=more --filename="/dev/$disk" --direct=1 --rw=randread --ioengine=libaio \
		--iodepth=30 --output=/dev/null &
	wait_for in_flight "$disk" 31
	panic_now
}

check() {
	grep -a 'cmdrec: ' console | sed -n '/outstanding/,$p' >lines
	assert_match 'how many are out' 'cmdrec: 31 commands outstanding' "$(<lines)"
	assert_match 'the oldest first' 'sda: .* s ago CDB 28 00 00 00 03 e8 00 00 08 00 by dd\[.*: in flight' \
		"$(sed -n 2p lines)"
	assert_match 'the latest failure' 'CDB 28 00 00 00 12 34 .*: error, sense 03/11/00, errno 61' "$(<lines)"
	assert_eq 'a heading and 16, then a heading and one' 19 "$(wc -l <lines)"
}
