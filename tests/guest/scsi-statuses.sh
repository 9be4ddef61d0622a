# SPDX-License-Identifier: GPL-2.0-or-later
#
# Chosen statuses: busy is a requeue and no incident, a recovered error is a success, and an abort
# and a LUN reset that fail are shown as failed.
cannot=6.1
shared=yes

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug)
	inject "$disk" '2 -1 0x28 0 0 0x08 0 0 0'
	read_sectors "$disk" 100
	inject "$disk" '2 -1 0x28 0 0 0x02 1 0x17 1'
	read_sectors "$disk" 200
	inject "$disk" '1 -1 0x28 0x1055'
	read_sectors "$disk" 300
	capture benign

	set_timeout "$disk" 2
	inject "$disk" '0 -1 0x28' '3 -1 0x28' '4 -1 0xff'
	read_sectors "$disk" 400
	wait_for settled
	capture ring
}

check() {
	local brief='commands | map([.outcome, .status, .sense_key])'

	assert_query 'a busy device' '[["requeued",8,null],["ok",0,null]]' ring "$brief" --lba 100
	assert_chain ring --lba 100
	assert_query 'a recovered error' '[["ok",2,1]]' ring "$brief" --lba 200
	assert_query 'a busy driver' '[["requeued",null,null],["ok",0,null]]' ring "$brief" --lba 300
	assert_status 'none of which is an incident' 0 dump benign --check

	assert_query 'the steps and their results' \
		'timeout ok, abort error, error-handler ok, lun-reset error, target-reset ok' ring \
		'events | map("\(.kind) \(.outcome)") | join(", ")'
	assert_query 'the disk then reports the reset to recovery' 'TEST UNIT READY 6' ring \
		'commands | map(select(.recovery))[0] | "\(.name) \(.sense_key)"'
	assert_query 'and the read' '["timeout","ok"]' ring \
		'commands | [first, last | .outcome]' --lba 400
	assert_first_failure ring 'commands[0]' --lba 400
	assert_settled ring
}
