# SPDX-License-Identifier: GPL-2.0-or-later
#
# The kernel's own lines stand beside the command that they are about: live, followed, watched,
# and from each form that dmesg writes.
kernels='6.1 6.12'
# It has a boot to itself, since /dev/kmsg still has the lines that dmesg was told to clear.

forms=(--notime --kernel --raw --decode --show-delta --color=always --time-format=iso --ctime)

is_watched() {
	local files=(/tmp/watched/*)

	cp "${files[-1]}" "$OUT/watched.bin" && cmdrec-dump --log "$OUT/watched.bin" |
		grep -q 'medium error, dev'
}

guest() {
	local disk follower watcher form

	load_cmdrec
	disk=$(load_scsi_debug)
	cmdrec-dump -f --log --errors --format json >/tmp/followed &
	follower=$!
	mkdir /tmp/watched
	cmdrec-dump --watch /tmp/watched >/dev/null &
	watcher=$!
	wait_for test -s /tmp/followed

	echo "<3>sd 0:0:0:0: [$disk] forged by a program" >/dev/kmsg
	scsi_debug_set opts=2
	must_fail read_sectors "$disk" 4656
	wait_for grep -q 'medium error, dev' /tmp/followed
	wait_for is_watched
	# No command comes with this line, and none may be needed for it to be followed.
	modprobe dm_mod
	wait_for grep -q 'device-mapper: ioctl' /tmp/followed
	kill $follower $watcher
	wait $follower $watcher

	cp /tmp/followed "$OUT/followed.json"
	cmdrec-dump --live --format bin -o "$OUT/saved.bin"
	capture ring
	for form in "${forms[@]}"; do
		dmesg "$form" >"$OUT/dmesg$form"
	done
	dmesg | cmdrec-dump --log-file - --errors >"$OUT/piped"
	echo 1 >/proc/sys/kernel/dmesg_restrict
	setpriv --bounding-set -all cmdrec-dump --live --log --errors >"$OUT/denied" 2>&1
}

# said CAPTURE [OPTION]...: the text of the lines about failed commands.
said() {
	query "$1" 'map(select(.type == "log" and .device == "sda").text | select(test("medium error|Sense")))[]' \
		--log "${@:2}"
}

# delay_ms CAPTURE [OPTION]...: from the end of the failed read to the block layer's line about it.
delay_ms() {
	query "$1" '(map(select(.text // "" | test("medium error, dev sda")))[-1].time_ns -
		commands[-1].end_ns) / 1e6 | round' --log --errors --op read "${@:2}"
}

check() {
	local form

	assert_query 'the line has the time that dmesg shows' \
		"$(sed -nE 's/^\[ *([0-9]+)\.([0-9]+)\] critical medium error.*/\1\2000/p' dmesg--kernel | tail -1)" \
		saved 'map(select(.text // "" | test("critical medium error")))[-1].dmesg_ns' --log
	assert_range 'which is just after its command' -3 1000 "$(delay_ms saved)"
	assert_query 'and its level and device' '[3,"sda"]' saved \
		'map(select(.text // "" | test("critical medium error")))[-1] | [.level, .device]' --log
	assert_no_match "a program cannot speak for the kernel" 'forged' "$(dump saved --log)"
	assert_no_match 'nothing but storage is saved' 'Linux version|Command line' "$(dump saved --log)"
	assert_query 'JSON has no line without --log' 0 saved 'map(select(.type == "log")) | length'
	assert_match '-f shows the line' '"type":"log".*critical medium error' "$(<followed.json)"
	assert_match "and the watcher's capture" 'kernel: critical medium error' "$(dump watched --log)"
	assert_match 'and dmesg in a pipe' 'kernel: critical medium error' "$(<piped)"
	assert_match 'a log that cannot be read gives a note' 'could not be read.*CAP_SYSLOG' "$(<denied)"
	assert_match 'and the commands' 'READ.*4656' "$(<denied)"

	for form in "${forms[@]:1}"; do
		assert_same "dmesg $form gives the same lines" <(said saved) \
			<(said ring --log-file "dmesg$form")
	done
	assert_eq 'at the same time' "$(delay_ms saved)" "$(delay_ms ring --log-file dmesg--raw)"
	assert_range 'also by its dates, unless it dropped a fraction of a second' -1000 20 \
		$(($(delay_ms ring --log-file dmesg--time-format=iso) - $(delay_ms saved)))
	assert_status 'a log without times is refused' 1 dump ring --log-file dmesg--notime
}
