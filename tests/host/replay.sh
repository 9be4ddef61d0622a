# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# --format fio and cmdrec-replay, on regular files. tests/guest/replay.sh has the block devices.

# requests LOG: each as [op, lba, blocks].
requests() {
	awk 'NF == 5 { printf "[\"%s\",%d,%d]\n", $3, $4 / 512, $5 / 512 }' "$1" |
		sed 's/sync",0,0/flush",null,null/; s/trim/discard/'
}

# refuses NAME STATUS MESSAGE ARGUMENT...
refuses() {
	assert_status "$1 is refused" "$2" cmdrec-replay "${@:4}"
	assert_match "$1: the message" "$3" "$stderr"
}

synth-night night.bin
target='a target: b,c'
head -c 16M /dev/zero >"$target"
cp "$target" zeros
query night 'commands[] | [.op, .lba, .blocks]' -d sda >all
grep read all >reads

dump night -d sda --format fio >reads.log
assert_same 'the log holds the reads' reads <(requests reads.log)
dump night -d sda --format fio --write >all.log
assert_same 'and with --write, the rest' all <(requests all.log)
assert_eq 'times are in microseconds, and three days of missing history count for a second' \
	'1 5001 40001' "$(awk 'NR == 4 || NR == 5 || NR == 12 { print $1 }' reads.log | xargs)"
assert_range '... and no more' 1040001 1100000 "$(awk 'NR == 13 { print $1 }' reads.log)"
assert_eq 'a retry and a request that was never issued are left out' '["read",777000,8]' \
	"$(requests <(dump night -d sdc --lba 700000-900000 --format fio))"
fio --name=replay --readonly --direct=1 --read_iolog=reads.log --replay_redirect=zeros \
	--replay_no_stall=1 --output-format=json >fio.json
assert_eq 'fio takes the log' "$(wc -l <reads)" "$(jq '.jobs[0].read.total_ios' fio.json)"

assert_status 'a replay succeeds' 0 cmdrec-replay -d sda --fast night.bin "$target"
assert_match 'fio timed every read' "^read +replay +$(wc -l <reads) +$(wc -l <reads) " "$stdout"
assert_match "the original's median is the JSON's" "^read +original +[0-9]+ +[0-9]+ +$(query night \
	'commands | map(select(.outcome == "ok").latency_ns) | sort | .[(length + 1) / 2 - 1 | floor] / 1000' \
	-d sda --op read)us " "$stdout"
assert_status 'so does a dry run' 0 cmdrec-replay -d sda --write --dry-run night.bin "$target"

truncate -s 1M small
refuses 'a small target' 1 'too small' -d sda --write night.bin small
refuses 'a missing target' 1 'No such file' -d sda --write night.bin missing
refuses 'a directory' 1 'neither a block device nor' -d sda night.bin .
refuses 'the capture itself' 2 'the CAPTURE itself' -d sda --write night.bin ./night.bin
refuses 'a choice of devices' 2 'choose one with -d' night.bin "$target"
refuses 'a selection of writes' 2 'need --write' -d sda --op write night.bin "$target"
refuses 'a depth of 0' 2 'from 1 to 1024' --depth 0 night.bin "$target"
exec {held}<"$target"
refuses 'an open file' 1 'in use' -d sda --write night.bin "$target"
exec {held}<&-
assert_status 'without fio it fails' 1 \
	env PATH=. "$BUILD/cmdrec-replay" -d sda night.bin "$target"
assert_match '... and says so' 'install the fio package' "$stderr"
assert 'nothing has been written so far' cmp zeros "$target"

assert_status 'a replay of writes succeeds' 0 \
	cmdrec-replay -d sda --write --fast --depth 4 --lba 120-183 night.bin "$target"
assert_eq 'just their blocks have changed' \
	"$(query night 'commands[] | range(.lba; .lba + .blocks)' -d sda --op write --lba 120-183)" \
	"$(cmp -l zeros "$target" | awk '{ print int(($1 - 1) / 512) }' | uniq)"
