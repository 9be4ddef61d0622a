# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Assertions, for a scenario's check() and for tests/host/*.sh. Each takes a name first, prints
# one TAP line, and lets the test go on when it fails.
#
# None passes on nothing. A $(...) that goes wrong gives empty text, and jq gives null for a key
# that is not there, so neither counts as evidence. To expect nothing, use assert_silent.

pass() {
	echo "ok - $1"
}

# fail NAME [DETAIL]...
fail() {
	echo "not ok - $1"
	(($# == 1)) || printf '%s\n' "${@:2}" | sed -n '1,60s/^/#   /p'
}

# assert NAME COMMAND...: it succeeds.
assert() {
	local output

	if output=$("${@:2}" 2>&1); then
		pass "$1"
	else
		fail "$1" "expected success: ${*:2}" "actual:   status $?" "$output"
	fi
}

# assert_status NAME STATUS COMMAND...: leaves what it printed in $stdout and $stderr.
assert_status() {
	local status=0 errors

	errors=$(mktemp)
	# shellcheck disable=SC2034
	stdout=$("${@:3}" 2>"$errors") || status=$?
	stderr=$(<"$errors")
	rm "$errors"
	if ((status == $2)); then
		pass "$1"
	else
		fail "$1" "command:  ${*:3}" "expected: status $2" "actual:   status $status" "$stderr"
	fi
}

# assert_silent NAME COMMAND...: it succeeds, and prints nothing.
assert_silent() {
	local output status=0

	output=$("${@:2}" 2>&1) || status=$?
	if ((status == 0)) && [[ -z $output ]]; then
		pass "$1"
	else
		fail "$1" "expected silence: ${*:2}" "actual:   status $status" "$output"
	fi
}

is_blank() {
	[[ $1 != *[![:space:]]* ]]
}

# assert_eq NAME EXPECTED ACTUAL
assert_eq() {
	if is_blank "$2" || [[ $2 == null ]]; then
		fail "$1" "nothing to compare with: expected '$2'" "actual:   $3"
	elif [[ $2 == "$3" ]]; then
		pass "$1"
	elif [[ $2$3 == *$'\n'* ]]; then
		fail "$1" "$(diff -u --label expected --label actual <(echo "$2") <(echo "$3") || :)"
	else
		fail "$1" "expected: $2" "actual:   $3"
	fi
}

# assert_range NAME LOW HIGH ACTUAL: an integer, limits included. One limit may be "any".
assert_range() {
	local low=${2/#any/$4} high=${3/#any/$4} integer='-?[0-9]+'

	if [[ $2$3 != anyany && "$low $high $4" =~ ^$integer\ $integer\ $integer$ ]] &&
		(($4 >= low && $4 <= high)); then
		pass "$1"
	else
		fail "$1" "expected: '$2' to '$3'" "actual:   $4"
	fi
}

# assert_match NAME REGEX TEXT: some line matches the extended regular expression.
assert_match() {
	if grep -qE -- "$2" <<<''; then
		fail "$1" "the pattern matches empty text: $2"
	elif grep -qaE -- "$2" <<<"$3"; then
		pass "$1"
	else
		fail "$1" "expected: a line matching $2" "actual:   $3"
	fi
}

# assert_grep_finds_none NAME TEXT GREP_ARGUMENT...
assert_grep_finds_none() {
	local lines status=0

	lines=$(grep -a "${@:3}" <<<"$2") || status=$?
	if is_blank "$2"; then
		fail "$1" "there is no text to search"
	elif ((status == 1)); then
		pass "$1"
	else
		fail "$1" "expected: no line from grep ${*:3}" "actual:   $lines"
	fi
}

# assert_no_match NAME REGEX TEXT: there is text, and no line of it matches.
assert_no_match() {
	assert_grep_finds_none "$1" "$3" -E -- "$2"
}

# assert_all_match NAME REGEX TEXT: there is text, and every line of it matches.
assert_all_match() {
	assert_grep_finds_none "$1" "$3" -vE -- "$2"
}

# assert_same NAME EXPECTED_FILE ACTUAL_FILE
assert_same() {
	assert_eq "$1" "$(<"$2")" "$(<"$3")"
}

# assert_subset NAME WHOLE_FILE PART_FILE: the part has lines, none more often than the whole has.
assert_subset() {
	local part

	part=$(sort "$3")
	if is_blank "$part"; then
		fail "$1" "nothing to look for: $3 is empty"
	else
		assert_silent "$1" comm -13 <(sort "$2") - <<<"$part"
	fi
}
