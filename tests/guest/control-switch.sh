# SPDX-License-Identifier: GPL-2.0-or-later
#
# `enabled` and `clear`, with a command hanging through it all.
kernels='6.1 6.12'

guest() {
	local a b

	load_cmdrec
	read -r a b < <(load_scsi_debug_disks 2 max_luns=2 opts=2)
	printf '%s %s\n' A "$a" B "$b" >"$OUT/disks"
	must_fail read_sectors "$a" 4660
	must_fail read_sectors "$b" 4660
	set_timeout "$a" 600
	hang "$a" read_sectors "$a" 100

	cmdrec_set "clear=$a"
	must_fail cmdrec_set clear=nonesuch
	capture one
	cmdrec_set clear=1
	read_sectors "$b" 200
	capture all

	cmdrec_set enabled=0
	read_sectors "$b" 300
	capture off
	cmdrec_set enabled=1
	read_sectors "$b" 400
	capture on
}

check() {
	local a b reads='commands | map(select(.comm == "dd") | "\(.lba) \(.outcome)") | unique | join(", ")'

	a=$(disk A) b=$(disk B)
	assert_query 'clearing a device leaves what it has in flight' '100 in-flight' one "$reads" -d "$a"
	assert_query 'and leaves the other device alone' '4660 error' one "$reads" -d "$b"
	assert_first_failure one 'commands[0]' -d "$b" --lba 4660
	assert_query 'clearing all does the same' '100 in-flight, 200 ok' all "$reads"
	assert_query 'counts since load stay' '[true,true]' all 'devices | map(.counts.error > 0)' -d "$a" -d "$b"
	assert_match 'an unknown name is refused' 'cmdrec: clear takes 1, or the name' "$(<dmesg)"

	assert_query 'off, nothing is recorded or claimed to be in flight' '100 unknown, 200 ok' off "$reads"
	assert_match 'and the output says that it is off' '^#.*recording.*(off|stopped)' "$(dump off)"
	assert_query 'on again, the gap is recorded' '["stopped","started"]' on 'events | map(.kind)'
	assert_query 'and the history is complete only from then' true on \
		'.[0].complete_since_ns > events[0].time_ns'
	assert_query 'with what came after' '100 unknown, 200 ok, 400 ok' on "$reads"
}
