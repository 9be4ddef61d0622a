# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Assertions, for a scenario's check() and for tests/host/*.sh. Each takes a name first, prints
# one TAP line, and lets the test go on when it fails.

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

# assert_eq NAME EXPECTED ACTUAL
assert_eq() {
	if [[ $2 == "$3" ]]; then
		pass "$1"
	elif [[ $2$3 == *$'\n'* ]]; then
		fail "$1" "$(diff -u --label expected --label actual <(echo "$2") <(echo "$3") || :)"
	else
		fail "$1" "expected: $2" "actual:   $3"
	fi
}

# assert_range NAME LOW HIGH ACTUAL: an integer, limits included. An empty limit is none.
assert_range() {
	if [[ $4 =~ ^-?[0-9]+$ ]] && (($4 >= ${2:-$4} && $4 <= ${3:-$4})); then
		pass "$1"
	else
		fail "$1" "expected: ${2:-any} to ${3:-any}" "actual:   $4"
	fi
}

# assert_match NAME REGEX TEXT: some line matches the extended regular expression.
assert_match() {
	if grep -qaE -- "$2" <<<"$3"; then
		pass "$1"
	else
		fail "$1" "expected: a line matching $2" "actual:   $3"
	fi
}

# assert_no_match NAME REGEX TEXT
assert_no_match() {
	local lines status=0

	lines=$(grep -aE -- "$2" <<<"$3") || status=$?
	if ((status == 1)); then
		pass "$1"
	else
		fail "$1" "expected: no line matching $2" "actual:   $lines"
	fi
}

# assert_same NAME EXPECTED_FILE ACTUAL_FILE: equal, and not merely both empty.
assert_same() {
	local expected actual

	expected=$(<"$2") actual=$(<"$3")
	if [[ $expected ]]; then
		assert_eq "$1" "$expected" "$actual"
	else
		fail "$1" "nothing to compare with: $2 is empty"
	fi
}
