# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# Only a terminal gets colour and shortened lines, and the name of -o does not choose a format.

tar -xf "$ROOT/tests/data/1.0.0.tar.xz" capture
cmdrec-dump capture >piped
export TERM=xterm
unset NO_COLOR

# on_terminal COLUMNS [OPTION]...
on_terminal() {
	script -qec "stty cols $1; cmdrec-dump capture ${*:2}" /dev/null </dev/null | tr -d '\r'
}

assert_no_match 'a pipe gets no colour, and no line cut short' $'\e|\\.\\.\\.' "$(<piped)"
assert_match 'so a refused command is whole, however long' '^ .{120,} -> E[A-Z]+$' "$(<piped)"

on_terminal 500 >wide
assert_eq 'a terminal shows each bad line in red' "$(count '^!' piped)" \
	"$(count $'^\e\\[31m!.*\e\\[m$' wide)"
assert_same 'and colour is all that it adds' piped <(sed $'s/\e\\[[0-9]*m//g' wide)
assert_same 'NO_COLOR turns that off' piped <(NO_COLOR=1 on_terminal 500)
assert_same 'so does a dumb terminal' piped <(TERM=dumb on_terminal 500)
assert_same 'an empty NO_COLOR does not' wide <(NO_COLOR='' on_terminal 500)
assert_no_match 'JSON is never coloured' $'\e' "$(on_terminal 500 --format json)"
on_terminal 110 -o file
assert_same 'nor is the file of -o' piped file

NO_COLOR=1 on_terminal 110 >narrow
assert_no_match 'lines of success fit a narrow terminal' '.{111}' "$(grep ' ok$' narrow)"
assert_match 'some by being cut' '^ .{106}\.\.\.$' "$(<narrow)"
assert_same 'but no bad line is cut' <(grep '^!' piped) <(grep '^!' narrow)

for name in x.html:html x.cmdrec:bin X.JSON:json x.pcapng:pcapng; do
	assert_status "-o ${name%:*} is written" 0 cmdrec-dump capture -o "${name%:*}"
	assert_match 'with a warning' "plain text.*--format ${name#*:}$" "$stderr"
	assert_same 'as text' piped "${name%:*}"
done
assert_silent 'no warning if a format was chosen' cmdrec-dump capture --format text -o x.html
assert_silent 'nor for other names' cmdrec-dump capture -o x.txt
