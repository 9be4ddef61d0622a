# SPDX-License-Identifier: GPL-2.0-or-later
#
# Without kprobes the outcomes stay right, and the output says which steps cannot be seen.
kernels='6.1 6.12'
shared=yes

guest() {
	local disk

	disk=$(load_scsi_debug)
	set_timeout "$disk" 3
	load_cmdrec kprobes=0
	hang "$disk" read_sectors "$disk" 1000
	wait "$hung"
	capture ring
}

check() {
	assert_query 'timed out, then succeeded' '["timeout","ok"]' ring \
		'commands | map(.outcome)' --lba 1000
	assert_chain ring --lba 1000
	assert_query 'the timeout is seen, and the abort is not' '["timeout"]' ring \
		'events | map(.kind) - ["error-handler"]'
	assert_match 'as status says' 'MISSING, cannot see SCSI aborts' "$(<ring.status)"
	assert_match 'and the list' '^#.*SCSI aborts' "$(dump ring)"
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}
