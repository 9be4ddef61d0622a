# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154,SC2016
#
# Twenty resets at random moments under load each leave a capture that decodes, and whose windows
# are true. This is slow, so only `make check-all` runs it.
kernels=
cannot='6.12 debug newest'
cmdline='memmap=8M$0x10000000'

RESETS=20
DISKS=16

# Each disk is read from its start, one block after another, so that a gap would show.
start_load() {
	local disk

	for disk in $(load_scsi_debug_disks $DISKS num_tgts=$DISKS delay=0 fake_rw=1 virtual_gb=64); do
		dd if="/dev/$disk" of=/dev/null iflag=direct bs=4k &
	done
}

has_written() {
	(($(mirror_count) >= $1))
}

guest() {
	next_boot
	load_cmdrec persist=8M@0x10000000 kprobes=0
	((boot == 1)) || cat /proc/cmdrec/previous >"$OUT/after.$((boot - 1)).bin"
	((boot <= RESETS)) || return 0

	allow_reset
	start_load
	wait_for has_written $(($(mirror_count) + 2))
	sleep "0.$((RANDOM % 1000))"
	mark "reset.$boot"
	reset_by button
}

UNBROKEN='(devices | map({ (.device): .complete_since_ns }) | add) as $since | .[0].time_ns as $until
	| commands | map(select($since[.device] and .time_ns >= $since[.device] and .time_ns <= $until))
	| group_by(.device) | all((.[-1].lba - .[0].lba) / 8 + 1 == length)'

check() {
	local n

	for ((n = 1; n <= RESETS; n++)); do
		assert_query "reset $n: it decodes, and is of that boot" "$(<"boot_id.$n")" "after.$n" '.[0].boot_id'
		assert_query "reset $n: no read is missing from a disk's window" true "after.$n" "$UNBROKEN" --comm dd
	done
}
