# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The assertions themselves: each passes on evidence, and fails on the contrary and on nothing.

# verdict EXPECTED ASSERTION ARGUMENT...
verdict() {
	local said

	said=$("$2" it "${@:3}" 2>&1)
	if grep -qx "$1 - it" <<<"$said"; then
		pass "$1: ${*:2}"
	else
		fail "$1: ${*:2}" "$said"
	fi
}

printf 'a\nb\n' >ab
echo a >a
: >empty
synth-capture 10 1 >some.bin
dump some --format bin -n 0 -o none.bin

verdict ok assert_eq a a
verdict 'not ok' assert_eq a b
verdict 'not ok' assert_eq '' ''
verdict 'not ok' assert_eq null null
verdict ok assert_silent cat empty
verdict 'not ok' assert_silent cat a
verdict 'not ok' assert_silent false
verdict ok assert_range 1 any 5
verdict 'not ok' assert_range any 4 5
verdict 'not ok' assert_range 1 '' 5
verdict 'not ok' assert_range any 4 ''
verdict 'not ok' assert_range any any 5
verdict ok assert_match a a
verdict 'not ok' assert_match a b
verdict 'not ok' assert_match '' a
verdict ok assert_no_match a b
verdict 'not ok' assert_no_match a a
verdict 'not ok' assert_no_match a ''
verdict 'not ok' assert_no_match '(' b
verdict ok assert_all_match a a
verdict 'not ok' assert_all_match a b
verdict 'not ok' assert_all_match a ''
verdict ok assert_same a a
verdict 'not ok' assert_same empty empty
verdict ok assert_subset ab a
verdict 'not ok' assert_subset a ab
verdict 'not ok' assert_subset ab empty
verdict ok assert_query '[]' some losses
verdict 'not ok' assert_query '[]' none losses
verdict ok assert_query true some 'commands | all(.id)'
verdict 'not ok' assert_query true some 'losses | all(.count)'
verdict ok assert_eq "$(count . ab)" 2
verdict 'not ok' assert_eq "$(count c ab 2>/dev/null)" 0
