# SPDX-License-Identifier: GPL-2.0-or-later
#
# --watch saves when trouble begins and when it has settled, within its limits, whatever
# happens to the module and to its directory.

devices=('nvme bad=4660')
saved=/tmp/saved

start_watcher() {
	cmdrec-dump --watch $saved --max-files 3 >>/tmp/log 2>>/tmp/errors &
	watcher=$!
}

stop_watcher() {
	kill -TERM "$watcher"
	wait "$watcher"
}

logged() {
	(($(wc -l </tmp/log) >= $1))
}

have() {
	compgen -G "$saved/*Z-*-$1.cmdrec" >/dev/null
}

# keep NAME: what is in the directory now.
keep() {
	mkdir "$OUT/$1"
	cp $saved/*.cmdrec "$OUT/$1"
}

# One read hangs until its timeout, and its retry succeeds.
hang_and_release() {
	local reader

	echo 10 >"/sys/block/$1/device/timeout"
	scsi_debug_set opts=4 every_nth=1
	read_sectors "$1" 2048 &
	reader=$!
	wait_for in_flight "$1"
	scsi_debug_set every_nth=0 opts=0
	wait $reader
}

guest() {
	local disk

	mkdir $saved
	mount -t tmpfs -o size=8m,mode=700 tmpfs $saved
	echo mine >$saved/20200101T000000Z-notes.cmdrec
	load_drivers
	disk=$(load_scsi_debug dev_size_mb=16)

	start_watcher
	wait_for grep -q 'keep trying' /tmp/errors
	modprobe cmdrec slow_ms=2000
	hang_and_release "$disk"
	wait_for have settled
	keep hung
	stat -c %a $saved/*-first.cmdrec >"$OUT/mode"
	must_fail cmdrec-dump --watch $saved 2>"$OUT/second"
	stop_watcher

	# Each watcher looks once more before it ends, so this one has had its chance to save.
	start_watcher
	wait_for grep -q "FLOCK.* $watcher " /proc/locks
	stop_watcher
	keep restarted

	must_fail read_sectors nvme0n1 4656
	must_fail dd if=/dev/zero of=$saved/filler status=none
	start_watcher
	wait_for logged 2
	wait_for grep -q 'No space left' /tmp/errors
	rm $saved/filler
	wait_for have begin

	wait_for rmmod cmdrec
	modprobe cmdrec slow_ms=2000
	scsi_debug_set opts=2
	must_fail read_sectors "$disk" 4656
	wait_for logged 3
	stop_watcher
	keep end
	cp /tmp/log /tmp/errors "$OUT"
	echo "$disk" >"$OUT/disk"
}

kinds() {
	find "$OUT/$1" -name '*.cmdrec' | sort | sed 's/.*-//; s/\..*//' | xargs
}

check() {
	local disk log first last

	disk=$(<"$OUT/disk")
	mapfile -t log <"$OUT/log"
	first=${log[0]##*/} last=${log[2]##*/}

	assert_eq "one line for each incident" 3 ${#log[@]}
	assert_match "a stuck command is an incident" "^$disk: .*READ\(10\) 2048\+8 by dd.*in flight" \
		"${log[0]}"
	assert_eq "it is saved as it begins and once settled" 'notes first settled' "$(kinds hung)"
	assert_query "the line names the file that holds it" 2048 "$OUT/hung/$first" \
		'.[0].first_failure.lba' --triage
	assert_query "the settled capture has its end" 'timeout succeeded' "$OUT"/hung/*-settled.cmdrec \
		'.[0].first_failure | "\(.outcome) \(.request)"' --triage
	assert_eq "captures are private" 600 "$(<"$OUT/mode")"
	assert_match "a second watcher is refused" 'another cmdrec-dump' "$(<"$OUT/second")"
	assert_eq "a restart saves nothing again" "$(ls "$OUT/hung")" "$(ls "$OUT/restarted")"

	assert_match "a full disk does not stop the log" '^nvme0n1: .*4656\+8.*to be saved in' "${log[1]}"
	assert_match "and is reported" 'No space left' "$(<"$OUT/errors")"
	assert_match "the capture is written once there is room" ": saved in .*/${log[1]##*/}" \
		"$(<"$OUT/errors")"
	assert_query "a reloaded module is watched" "$disk 4660" "$OUT/end/$last" \
		'.[0].first_failure | "\(.device) \(.failing_lba)"' --triage
	assert_range "three of its own files are kept, and the other one" 4 4 "$(kinds end | wc -w)"
	assert "the first capture among them" test -f "$OUT/end/$first"
}
