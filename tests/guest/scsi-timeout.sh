# SPDX-License-Identifier: GPL-2.0-or-later
#
# A read times out, is aborted and succeeds when retried. A pass-through is not retried.
# shellcheck disable=SC2016
kernels='6.1 6.12'
shared=yes

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug)
	set_timeout "$disk" 5
	trace_start scsi:scsi_dispatch_cmd_{start,timeout}
	hang "$disk" read_sectors "$disk" 1000
	capture hanging
	wait "$hung"
	hang "$disk" sg_raw --timeout=7 --request=64 "/dev/$disk" 4d 00 4d 00 00 00 00 00 40 00
	must_fail wait "$hung"
	trace_stop io
	capture ring
}

check() {
	assert_query 'the attempts that ftrace saw' "$(count 'cmd_start.*lba=1000 ' io.trace)" ring \
		'commands | length' --lba 1000
	assert_query 'timed out, then succeeded' '[["timeout",true,0,null],["ok",false,1,null]]' ring \
		'commands | map([.outcome, .timed_out, .retry, .errno])' --lba 1000
	assert_chain ring --lba 1000
	assert_query 'it had the same id in the earlier capture' \
		"$(query hanging 'commands[0].id // "none"' --lba 1000)" ring 'commands[0].id' --lba 1000
	assert_query 'the pass-through' '["timeout",true,7000000000,false]' ring \
		'commands[] | [.outcome, .timed_out, .timeout_ns, .retried]' --op 0x4d

	assert_range 'both commands timed out' 2 any "$(count cmd_timeout io.trace)"
	assert_query 'the timeouts that ftrace saw' "$(count cmd_timeout io.trace)" ring \
		'events | map(select(.kind == "timeout")) | length'
	assert_query 'each brought an abort' "$(count cmd_timeout io.trace)" ring \
		'events | map(select(.kind == "abort")) | length'
	assert_query 'only the disk has anything bad' '["sda"]' ring 'map(select(.bad).device) | unique'
	assert_query 'the aborts that the driver logged, each with its result and its command' \
		"$({ grep scsi_debug_abort: dmesg || grep -o 'failed to abort.*' dmesg | uniq; } | wc -l)" ring \
		"\"$(grep -q 'failed to abort' dmesg && echo error || echo ok)\" as \$result"' |
		 (commands | map(select(.timed_out).id)) as $ids | events
		 | map(select(.kind == "abort" and .outcome == $result and (.cause | IN($ids[])))) | length'
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}
