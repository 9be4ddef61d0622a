# SPDX-License-Identifier: GPL-2.0-or-later
#
# A panic after cmdrec was unloaded: its freed memory is not taken for a history.

kernels=6.1
memory=512
kdump='raw compressed'

guest() {
	modprobe cmdrec
	read_sectors "$(load_scsi_debug delay=0)" 0
	arm_kdump
	rmmod cmdrec
	panic_now
}

check() {
	local core=vmcore.compressed

	assert_status "a dump of all memory is refused" 1 dump ./vmcore.raw
	assert_match "as unloaded" 'had been unloaded' "$stderr"
	assert_status "so is one without free pages" 1 dump ./vmcore.compressed
	assert_match "as unloaded, or as never there" 'no cmdrec in this dump|had been unloaded' "$stderr"
	assert "asking for a free page does not spoil later reads" \
		"$BUILD/tests/lab/reread" vmcore.compressed
	# crash may not start on a filtered dump of 6.12.
	[[ $KERNEL == 6.1 ]] || core=vmcore.raw
	assert_match "crash says the same" 'no cmdrec in this dump' \
		"$(run_crash $core 'extend cmdrec.so' cmdrec 2>&1)"
}
