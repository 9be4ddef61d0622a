# SPDX-License-Identifier: GPL-2.0-or-later
#
# A disk that never answers goes through every step of recovery, and then offline. A read is
# then abandoned.
# shellcheck disable=SC2016
kernels='6.1 6.12'
shared=yes
timeout=600

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug)
	set_timeout "$disk" 1
	# An offline disk cannot be opened.
	exec 3<"/dev/$disk"
	scsi_debug_set opts=0x2004 every_nth=1
	must_fail read_sectors "$disk" 1000
	must_fail dd of=/dev/null iflag=direct,skip_bytes skip=$((2000 * 512)) bs=4k count=1 <&3
	exec 3<&-
	wait_for settled
	capture ring
	scsi_debug_set every_nth=0 opts=0
}

# The driver's own account of its aborts and resets, in either wording.
logged_steps() {
	sed -nE 's/.*: command (not )?found$/abort/p
		s/.*(scsi_debug_|doing )(device|target|bus|host)[_ ]reset$/\2-reset/p' dmesg |
		sed s/device/lun/ | xargs
}

check() {
	local ladder='lun-reset target-reset bus-reset host-reset' aborts=ok probes=4 attempts=2

	# Linux 7's scsi_debug fails to abort, and answers after a target reset, until sd gives up.
	if grep -q 'failed to abort' dmesg; then
		ladder=$(printf 'lun-reset lun-reset target-reset %.0s' 1 2 3 | xargs)
		aborts=error probes=3 attempts=3
	fi

	assert_query 'the steps are those that the driver logged' "$(logged_steps)" ring \
		'events | map(select(.latency_ns).kind) | join(" ")'
	assert_query 'each with its result' "[[\"$aborts\"],[\"ok\"]]" ring \
		'events | map(select(.latency_ns)) | group_by(.kind != "abort") | map(map(.outcome) | unique)'
	assert_query 'in the order of escalation' "$ladder offline" ring \
		'events | map(.kind | select(test("reset|offline"))) | join(" ")' --bad
	assert_query 'after a reset, a TEST UNIT READY times out and is aborted' "[$probes,true]" ring \
		'(commands | map(select(.name == "TEST UNIT READY" and .outcome == "timeout").id)) as $ids
		 | [($ids | length), $ids == (events | map(select(.kind == "abort").cause)[1:])]' --bad
	assert_match 'the kernel gave up' 'Device offlined|rejecting I/O to offline' "$(<dmesg)"

	assert_query 'each attempt timed out, and only the last has the errno' \
		"[$attempts,[\"timeout\"],5,[null]]" ring \
		'commands | [length, (map(.outcome) | unique), last.errno, (.[:-1] | map(.errno) | unique)]' \
		--lba 1000
	assert_chain ring --lba 1000
	assert_query 'the next read is abandoned' '["abandoned","read",8,5]' ring \
		'commands[] | [.outcome, .op, .blocks, .errno]' --lba 2000
	assert_query 'it is all one incident' 1 ring 'map(select(.bad).incident | strings) | unique | length'
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}
