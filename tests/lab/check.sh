# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario's check() and for tests/host/*.sh: ways to read what a guest left behind.
# A CAPTURE is a path, or the NAME that guest() gave to capture.

. "$LAB/assert.sh"

# dump CAPTURE [OPTION]...: cmdrec-dump.
dump() {
	local file=$1

	[[ $file == */* ]] || file=$OUT/$file.bin
	cmdrec-dump "${@:2}" "$file"
}

# query CAPTURE FILTER [OPTION]...: runs jq over the array of all that cmdrec-dump prints as JSON.
# FILTER may begin with commands, events, stalls, devices or losses, for the array of only those.
# Unlike jq's own, all(CONDITION) is false for an empty array.
query() {
	dump "$1" --format json "${@:3}" | jq -scr '
		def all(condition): length > 0 and all(.[]; condition);
		def commands: map(select(.type == "command"));
		def events: map(select(.type == "event"));
		def stalls: events | map(select(.kind == "stall"));
		def devices: map(select(.type == "device"));
		def losses: map(select(.type == "loss"));'"$2"
}

# assert_query NAME EXPECTED CAPTURE FILTER [OPTION]...: also fails if cmdrec-dump or jq does.
# Finding nothing, which is 0 or [], counts only in a capture that holds commands.
assert_query() {
	local actual

	if [[ $2 == 0 || $2 == '[]' ]] && [[ $(query "$3" 'commands | length' -n 1000) != [1-9]* ]]; then
		fail "$1" "$3 holds no command"
	elif actual=$(query "${@:3}"); then
		assert_eq "$1" "$2" "$actual"
	else
		fail "$1" "the query failed with status $?: ${*:3}"
	fi
}

# disk SERIAL: the name that load_drivers found for it.
disk() {
	awk -v serial="$1" '$1 == serial { name = $2 } END { print name; exit !name }' "$OUT/disks"
}

# run_crash VMCORE COMMAND...: prints what crash answers. "extend cmdrec.so" finds this build's.
run_crash() {
	local crash=(crash) dir libs vmlinux

	if [[ $KERNEL != 6.1 ]]; then
		dir=$("$LAB/fetch" crash)
		libs=$dir/usr/lib/x86_64-linux-gnu
		crash=("$libs/ld-linux-x86-64.so.2" --library-path "$libs" "$dir/usr/bin/crash")
	fi
	[[ -z ${CRASH_OPTION-} ]] || crash+=("$CRASH_OPTION")
	[[ $KERNEL == own ]] && vmlinux=$KVMLINUX || vmlinux=$("$LAB/fetch" vmlinux "$KERNEL")/vmlinux
	printf '%s\n' "${@:2}" exit | CRASH_EXTENSIONS=$BUILD \
		timeout 600 "${crash[@]}" -s --no_crashrc --no_scroll "$vmlinux" "$1"
}

# assert_settled CAPTURE: nothing is left in flight or in the table, and nothing was lost.
assert_settled() {
	assert_query 'nothing is left in flight' 0 "$1" 'map(select(.outcome == "in-flight")) | length'
	assert_match 'the table is empty' '^in flight 0$' "$(<"$OUT/$1.status")"
	assert_query 'nothing was lost' '[]' "$1" losses
}

# assert_first_failure CAPTURE FILTER [OPTION]...: triage names the entry that FILTER picks.
assert_first_failure() {
	local expected

	expected=$(query "$1" "$2 | .id // error(\"no such entry\")" "${@:3}")
	assert_eq 'triage names the first failure' "$expected" \
		"$(dump "$1" --triage --format json | jq -r .first_failure.id)"
}

# assert_triage NAME EXPECTED CAPTURE FILTER [OPTION]...: the same as assert_query, on the triage.
assert_triage() {
	assert_query "$1" "$2" "$3" ".[0] | $4" --triage "${@:5}"
}

# assert_healthy NAME CAPTURE: nothing in it is bad, and both the verdict and --check say so.
assert_healthy() {
	assert_query "$1: nothing is bad" '[]' "$2" 'map(select(.bad or .kind == "stall"))'
	assert_triage "$1: the verdict" 'ok 0' "$2" '"\(.verdict) \(.incidents | length)"'
	assert_status "$1: --check" 0 dump "$2" --check --strict
}

# assert_waiting NAME CAPTURE PROCESS...: triage lists each, which start_reader started, as waiting.
assert_waiting() {
	local process

	for process in "${@:3}"; do
		assert_triage "$1" "$(<"$OUT/$process.pid")" "$2" \
			".waiting[] | select(.comm == \"$process\").pid"
	done
}

# assert_chain CAPTURE [OPTION]...: the selected commands are the attempts of one request.
assert_chain() {
	assert_query 'each retry links to the attempt before it' true "$1" \
		'commands | length > 1 and map(.retry_of) == [null] + map(.id)[:-1]
		 and map(.retried) == (.[1:] | map(true)) + [false]' "${@:2}"
}

# count REGEX FILE: how many of its lines match. If none does it fails and prints no number, so
# that a pattern which has gone stale cannot agree with a query that finds nothing.
count() {
	grep -aE -- "$1" "$2" | grep -c '' | grep -vx 0 || die "nothing in $2 matches $1"
}
