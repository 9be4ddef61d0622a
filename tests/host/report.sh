# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# --format html, in Chromium. report.js works the page, and holds it against the JSON.
export TZ=UTC

synth-night night.bin
synth-capture 70000 2000 >many.bin
dump night --format json >night.json
dump night --triage >night.triage
dump night --format html -o night.html
dump night --format html --clock dmesg -d sdb --errors -o dmesg.html
dump night --format html --pid 1 -o empty.html
dump many --format html -o many.html
dump many --format json -n 1 >many.json

assert_no_match 'a device that was not selected is not in the file' 'SERIAL[14]' "$(<dmesg.html)"
assert_no_match '--redact reaches it' 'postgres|SERIAL' "$(dump night --format html --redact)"
node "$ROOT/tests/host/report.js"
