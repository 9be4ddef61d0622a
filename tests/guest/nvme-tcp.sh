# SPDX-License-Identifier: GPL-2.0-or-later
#
# An NVMe/TCP target goes away and returns, while a read waits at the multipath head. Then it goes
# for good, and a read fails there.
# shellcheck disable=SC2016

has_failed_to_reconnect() {
	dmesg | grep "Failed reconnect attempt $1" >/dev/null
}

target_goes_and_returns() {
	nvme_target down
	wait_for nvme_state nvme0 connecting
	start_reader postgres nvme0n1 800
	wait_for stalled nvme0n1
	wait_for waiting postgres
	wait_for has_failed_to_reconnect 2
	capture waiting
	nvme_target up
	wait $!
	wait_for settled
	capture returned
	dmesg >"$OUT/returned.log"
}

target_goes_for_good() {
	echo 5 >/sys/class/nvme/nvme0/ctrl_loss_tmo
	nvme_target down
	wait_for nvme_state nvme0 connecting
	must_fail read_sectors nvme0n1 1600
	wait_for test ! -e /sys/class/nvme/nvme0
	wait_for settled
	capture gone
}

guest() {
	load_cmdrec stall_ms=2000
	serve_nvme_tcp
	connect_nvme_tcp reconnect_delay=1
	echo "$NQN" >"$OUT/nqn"
	capture connected
	target_goes_and_returns
	cmdrec_set clear=1
	target_goes_for_good
}

check_outage() {
	assert_healthy 'connecting' connected
	assert_query 'one controller is one device' 'nvme0 tcp' returned \
		'devices[] | select(.kind == "nvme-controller") | "\(.device) \(.transport)"' --devices
	assert_eq "its disk's path and head are told apart" 'namespace multipath head' \
		"$(dump returned --devices | sed -nE 's/^nvme0n1: NVMe (namespace|multipath head).*/\1/p' | xargs)"
	assert_match '--devices has the portal' '127\.0\.0\.1:4420' "$(dump returned --devices)"
	assert_match 'and the NQN' "$(<nqn)" "$(dump returned --devices)"

	assert_triage 'the lost connection is the failure' 'nvme0 connection-lost in-flight' waiting \
		'.current_failure | "\(.device) \(.kind) \(.outcome)"'
	assert_triage 'the fabric is suspected' fabric waiting .suspect.part
	assert_query 'the head stalls' 'nvme0n1 no-path in-flight' waiting \
		'stalls[] | "\(.device) \(.reason) \(.outcome)"'
	assert_waiting 'who waits' waiting postgres

	assert_query 'the connection was regained, and that is no reset' 'connection-lost ok' returned \
		'events[] | select(.kind | test("connection|reset")) | "\(.kind) \(.outcome)"'
	assert_query 'the attempts that the kernel logged as failed' \
		"$(sed -nE 's/.*Failed reconnect attempt ([0-9]+).*/\1/p' returned.log | xargs)" returned \
		'events | map(select(.kind == "reconnect").args[0]) | join(" ")'
	assert_query "the read names its reader, or says that it may not" 'ok true' returned \
		'commands[] | "\(.outcome) \(.comm == "postgres" or (.inferred | index("pid") != null))"' --sector 800
	assert_settled returned
}

check_loss() {
	assert_match 'the kernel gave up' 'Removing controller' "$(<dmesg)"
	assert_triage 'the lost connection came first, not the read that failed' 'connection-lost error' \
		gone '.first_failure | "\(.kind) \(.outcome)"'
	assert_query 'the read failed at the head' 'nvme0n1 5 true' gone \
		'map(select(.errno))[] | "\(.device) \(.errno) \(.bad)"' --sector 1600
	assert_settled gone
}

check() {
	check_outage
	check_loss
}
