# SPDX-License-Identifier: GPL-2.0-or-later
#
# I/O hangs above healthy disks: on a multipath device with no path, below a volume; on a suspended
# device; and on another, where no task sleeps in I/O wait. One more disk hangs with iostats off.
# Each is a stall, for every reader of the record and in a panic's last lines.
# shellcheck disable=SC2016
panics=yes

build() {
	load_scsi_debug_disks 5 add_host=5 delay=1
	make_multipath mpatha sda sdb
	make_volume vg data dm-0
	make_linear held sdc
	make_linear async sdd
	echo none >/sys/block/sde/queue/scheduler
	echo 0 >/sys/block/sde/queue/iostats
}

hang_above_the_disks() {
	set_paths mpatha fail sda sdb
	dm suspend held
	dm suspend async
	start_reader postgres dm-1 800
	pids+=($!)
	start_reader backup dm-2 800
	pids+=($!)
	fio --name=async --filename=/dev/dm-3 --direct=1 --ioengine=libaio --iodepth=4 --size=16k \
		--invalidate=0 --output=/dev/null &
	pids+=($!)
	wait_for stalled dm-{0,1,2,3}
	wait_for waiting postgres backup
}

guest() {
	local watcher pids=()

	load_cmdrec stall_ms=2000
	build
	cmdrec-dump --watch /run/saved >"$OUT/watch.log" &
	watcher=$!
	hang_above_the_disks
	capture hung
	cmdrec-dump --live --triage --format json >"$OUT/live.json"
	cmdrec-dump --live --format prometheus >"$OUT/live.prom"
	wait_for grep -q 'no path' "$OUT/watch.log"

	set_paths mpatha reinstate sda
	dm resume held
	dm resume async
	wait "${pids[@]}"
	wait_for settled
	capture ended
	dmesg >"$OUT/ended.log"
	kill $watcher
	wait $watcher
	cp -r /run/saved "$OUT"

	cmdrec_set clear=1
	set_timeout sde 3600
	hang sde read_sectors sde 800
	dm suspend held
	start_reader last dm-2 800
	wait_for stalled dm-2
	outlast_stall_ms
	capture no-iostats
	panic_now
}

check_record() {
	assert_status 'trouble' 4 dump hung --check
	assert_query 'the stalls, with their reasons' 'dm-0 no-path, dm-2 suspended, dm-3 suspended' hung \
		'stalls | map(select(.outcome == "in-flight" and .device != "dm-1") | "\(.device) \(.reason)")
		 | sort | join(", ")'
	assert_triage 'the volume is only affected' true hung \
		'.first_failure.device != "dm-1" and .current_failure.device != "dm-1"'
	assert_waiting 'who waits' hung postgres backup
	assert_match 'the text has the name that users know, and the reason' 'mpatha.*no path|no path.*mpatha' \
		"$(dump hung --triage | xargs -d '\n')"
	assert_triage 'the live machine reads the same' "$(jq -r .first_failure.id live.json)" hung \
		.first_failure.id

	assert_query 'each stall is kept, once, when it has ended' \
		"$(query hung 'stalls | map("\(.id) ok") | join(" ")')" ended \
		'stalls | map(select(.latency_ns >= 2e9) | "\(.id) \(.outcome)") | join(" ")'
	assert_status 'and is still trouble' 4 dump ended --check
	assert_query 'no command was at fault' '[]' ended 'commands | map(select(.bad))'
	assert_settled ended
	assert_query 'a disk with iostats off stalls too' 'sde unanswered' no-iostats \
		'stalls[] | select(.device != "dm-2") | "\(.device) \(.reason)"'
}

check_other_readers() {
	local device

	for device in dm-0 dm-2 dm-3; do
		assert_eq "the kernel's log has $device's beginning and end" 2 "$(count "cmdrec: $device\b" ended.log)"
		assert_match "the watcher's log has it" "^$device\b.*stall" "$(<watch.log)"
		assert_match 'and Prometheus' "^cmdrec_[a-z_]*stalled\{device=\"$device\".* 1$" "$(<live.prom)"
	done
	assert_query "the watcher's first capture holds a stall" true saved/*-first.cmdrec 'stalls | length > 0'
	assert 'promtool accepts the metrics' "$("$LAB/fetch" promtool)/promtool" check metrics <live.prom
	assert_match 'the report has the stall' 'no path' "$(dump hung --format html)"
	assert_match "and a panic's last lines" 'cmdrec: dm-2:.*stalled \(suspended\)' \
		"$(sed -n '/Kernel panic/,$p' console)"
}

check() {
	check_record
	check_other_readers
}
