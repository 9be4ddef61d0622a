# SPDX-License-Identifier: GPL-2.0-or-later
#
# Under integrity lockdown, the files in debugfs can still be read.
guest() {
	load_cmdrec
	read_sectors "$(load_scsi_debug)" 1000
	echo integrity >/sys/kernel/security/lockdown
	cat /sys/kernel/debug/cmdrec/ring >"$OUT/ring.bin"
	head -c 16 /sys/kernel/debug/cmdrec/stream >"$OUT/stream"
	cat /sys/kernel/debug/cmdrec/status >"$OUT/status.txt"
	cp /sys/kernel/security/lockdown "$OUT"
}

check() {
	assert_match 'the kernel is locked down' '\[integrity\]' "$(<lockdown)"
	assert_query 'ring' 1 ring 'commands | length' --lba 1000
	assert_match 'stream' CMDREC "$(tr -d '\0' <stream)"
	assert_match 'status' ': recording$' "$(<status.txt)"
}
