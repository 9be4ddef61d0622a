# SPDX-License-Identifier: GPL-2.0-or-later
#
# An iSCSI target goes away. While the disk is idle that is no incident; once a read waits it is a
# stall, which ends when the target returns. Then the link drops under a write, for good.
# shellcheck disable=SC2016
kernels=6.1

target_goes_and_returns() {
	iscsi_target down
	wait_for scsi_state sda blocked
	outlast_stall_ms
	capture idle

	start_reader postgres sda 800
	wait_for stalled sda
	wait_for waiting postgres
	capture waiting
	mark stalled
	iscsi_target up
	wait $!
	wait_for settled
	capture returned
}

link_drops_under_a_write() {
	echo 6 >/sys/class/iscsi_session/session1/recovery_tmo
	ip link set lo down
	must_fail write_sectors sda 1600
	mark failed
	wait_for settled
	capture failed
}

guest() {
	load_cmdrec stall_ms=2000
	serve_iscsi
	connect_iscsi 'node.conn[0].timeo.noop_out_'{interval=1,timeout=5}
	echo "$IQN" >"$OUT/iqn"
	target_goes_and_returns
	cmdrec_set clear=1
	link_drops_under_a_write
}

check_outage() {
	assert_query 'the transport' iscsi idle 'devices[0].transport' -d sda
	assert_match '--devices has the portal' '127\.0\.0\.1:3260' "$(dump idle --devices)"
	assert_match 'and the IQN' "$(<iqn)" "$(dump idle --devices)"
	assert_query 'the idle disk is blocked' 'sda blocked' idle 'events[] | "\(.device) \(.kind)"'
	assert_healthy 'which is no incident' idle

	assert_status 'a read that waits is one' 4 dump waiting --check
	assert_triage 'a stall, with its reason' 'sda stall blocked in-flight' waiting \
		'.current_failure | "\(.device) \(.kind) \(.reason) \(.outcome)"'
	assert_waiting 'who waits' waiting postgres
	assert_triage 'the fabric is suspected' fabric waiting .suspect.part

	assert_query 'the stall ends with the outage' 'blocked ok, stall ok, unblocked ok' returned \
		'events | map("\(.kind) \(.outcome)") | join(", ")'
	assert_status 'and stays on record' 4 dump returned --check
	assert_query 'the read tells that it waited through the outage' 'postgres ok true true' returned \
		"commands[] | \"\(.comm) \(.outcome) \(.issue_ns - .wait_ns < $(<stalled.ns) - 2e9) \(
		 .issue_ns > $(<stalled.ns))\"" --waited 2s
}

check_failure() {
	local since

	assert_match 'the kernel gave up' 'session recovery timed out' "$(<dmesg)"
	assert_query 'the write is dated when it failed, long after its last attempt' '5 true true' failed \
		"commands | last | \"\(.errno) \(.request_end_ns - .time_ns > 6e9) \(
		 $(<failed.ns) - .request_end_ns | . > -2e7 and . < 3e9)\"" --lba 1600
	since=$(query failed '(.[0].time_ns - (commands | last.request_end_ns)) / 1e6 + 500 | floor' --lba 1600)
	assert_query '--since finds it by that time' 5 failed 'commands | last.errno' --since "${since}ms"
	assert_status 'and so does --check' 4 dump failed --check --since "${since}ms"
	assert_query 'the disk went offline' 'sda transport' failed \
		'events[] | select(.kind == "offline") | "\(.device) \(.reason)"'
	assert_match 'as triage says' '^OFFLINE +sda' "$(dump failed --triage)"
	assert_settled failed
}

check() {
	check_outage
	check_failure
}
