# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016,SC2034
#
# One round of `make soak-panic`: a panic at a random moment, whose NMI stops the other CPU
# wherever it is. Reader N reads its disk from the start, N sectors at a time, so that a record
# that is torn, repeated or missing breaks a sequence.

memory=512
kdump='raw compressed'

guest() {
	local disks reader

	modprobe cmdrec depth=1024 slow_ms=0
	load_scsi_debug delay=0 num_tgts=2 virtual_gb=64 >/dev/null
	wait_for test -b /dev/sdb
	mapfile -t disks < <(scsi_debug_disks)
	arm_kdump
	scsi_debug_set opts=8 every_nth=100 # recovered errors, which take two records

	for reader in 1 2 3 4; do
		ln -s "$(command -v dd)" reader$reader
		./reader$reader if="/dev/${disks[reader % 2]}" of=/dev/null iflag=direct \
			bs=$((reader * 512)) &
	done
	wait_for busy "${disks[0]}"
	wait_for busy "${disks[1]}"
	sleep "0.$RANDOM"
	panic_now
}

busy() {
	(($(<"/sys/block/$1/device/iodone_cnt") > 3000))
}

check() {
	assert "the dump decodes" dump ./vmcore.raw --format bin -o saved.bin
	assert_query "nothing was lost" '[]' saved 'losses'
	assert_query "no command is there twice" true saved \
		'commands | map(.id) | length > 1900 and length == (unique | length)'

	query saved '.[0].complete_since_ns as $since | commands |
		map(select(.comm // "" | startswith("reader"))) | group_by(.comm)[] |
		{ since: $since, size: (.[0].comm[6:] | tonumber), reads: . }' >readers
	assert_eq "every reader is there" 4 "$(wc -l <readers)"
	each_reader "no record is torn" '.size as $size | .reads |
		(map([.pid, .device]) | unique | length == 1) and
		all(.op == "read" and .blocks == $size and .bytes == $size * 512 and
		    .lba % $size == 0 and .latency_ns < 100e9)'
	each_reader "none is repeated or out of order" '.reads | map(.lba) | . == unique'
	each_reader "none is missing from the complete window" '.since as $since | .size as $size |
		.reads | map(select(.issue_ns >= $since).lba / $size) |
		$since > 0 and (length == 0 or .[-1] - .[0] == length - 1)'
	each_reader "only a reader's last is unfinished" \
		'.reads[:-1] | map(.outcome) | unique == ["ok"]'
	echo "# in flight: $(query saved 'commands | length' --in-flight)"
	check_half
}

# What a disk that filled up would leave of the dump. That may lack anything, even the root.
check_half() {
	local status=0 facts='commands[] | [.id, .device_id, .raw, .comm]'

	head -c $(($(stat -c %s vmcore.compressed) / 2)) vmcore.compressed >half
	dump ./half --format bin -o half.bin 2>half.err || status=$?
	assert_match "half of the dump is known to be cut" '^[13] .*is cut' "$status $(<half.err)"
	: >half.facts
	((status == 1)) || query half "$facts" 2>/dev/null >half.facts || (($? == 3))
	[[ ! -s half.facts ]] || assert_subset "and invents nothing" <(query saved "$facts") half.facts
	echo "# in half of the dump: $(wc -l <half.facts) of $(query saved 'commands | length')"
}

# each_reader NAME FILTER
each_reader() {
	assert_eq "$1" 'true true true true' "$(jq "$2" readers | xargs)"
}
