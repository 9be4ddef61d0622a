# SPDX-License-Identifier: GPL-2.0-or-later
#
# panic_tail=0 turns the lines off.
panics=yes

guest() {
	load_cmdrec
	must_fail read_sectors "$(load_scsi_debug opts=2)" 4660
	cmdrec_set panic_tail=0
	panic_now
}

check() {
	assert_match 'it panicked' 'Kernel panic' "$(<console)"
	assert_no_match 'without a word from cmdrec' 'cmdrec: ' "$(sed -n '/Kernel panic/,$p' console)"
}
