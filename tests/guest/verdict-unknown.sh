# SPDX-License-Identifier: GPL-2.0-or-later
#
# A loss that could hide trouble makes the verdict unknown: a full table, in which a command could
# hang unseen, and disks for which there was no descriptor.
shared=yes

guest() {
	local disk

	load_cmdrec slots=16
	disk=$(load_scsi_debug delay=0 fake_rw=1)
	capture roomy
	read_deeply "$disk" 256
	capture table
	rmmod scsi_debug cmdrec

	load_cmdrec max_devices=16
	load_scsi_debug_disks 20 max_luns=20 delay=0
	capture descriptors
}

# assert_unknown CAPTURE REGEX: the text says what could be hidden.
assert_unknown() {
	local text

	text=$(dump "$1" --triage)
	assert_triage "$1: the verdict" unknown "$1" .verdict
	assert_no_match "$1: nothing is called healthy" 'NOTHING WRONG|HEALTHY' "$text"
	assert_match "$1: what could be hidden" "$2" "$text"
	assert_status "$1: --check keeps its status" 0 dump "$1" --check
	assert_status "$1: but for --strict" 5 dump "$1" --check --strict
}

check() {
	assert_healthy 'with nothing lost' roomy
	assert_unknown table 'could hide a slow or hung command'
	assert_unknown descriptors 'max_devices'
}
