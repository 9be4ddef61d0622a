# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# --format pcapng, as tshark reads it.
# shellcheck disable=SC2016
. "$LAB/wireshark.sh"

synth-night night.bin
assert_wireshark night

assert_eq 'only these have no response' \
	'["abandoned",888000] ["aborted",21000] ["error",777000] ["in-flight",22222] ["timeout",777000]' \
	"$(packets night 'notes | $by_id[id] // empty | [.outcome, .lba]' | paste -sd ' ')"
notes=$(packets night 'notes | ."syslog.msg"')
assert_match 'a reset is visible' '^sdc: LUN reset: failed after 5' "$notes"
assert_match 'so is what is in flight' '^sdb: WRITE .* 22222\+8, no reply seen: in flight' "$notes"

comments=$(packets night '.[]."frame.comment" // empty')
assert_eq 'the packets that stand for no command say so' '3 3' \
	"$(grep -vc '; id ' <<<"$comments") $(grep -c '^synthetic: all of it' <<<"$comments")"
assert_match 'so does a wrapped taskfile' 'IDENTIFY DEVICE.*synthetic: the CDB' "$comments"
assert_match 'and rebuilt sense' 'TEST UNIT READY.*synthetic: the sense data' "$comments"
assert_match 'and cut sense' 'MODE SENSE.*synthetic: the length' "$comments"
assert_match 'and an unknown time of issue' ' 64\+8 .*synthetic: the time' "$comments"
assert_match "a SATA drive's reply is in the comment" 'registers 41/40.*synthetic' "$comments"

summary=$(dump night --format pcapng -d st0 -d nvme0 -d sdc | tshark -n -r - 2>/dev/null)
assert_match 'a tape has its own commands' 'SCSI: Space' "$summary"
assert_match 'and so has an admin queue' 'Identify' "$summary"
assert_match 'a long CDB is whole' 'Variable Length CDB' "$summary"
assert_match 'it names processes' postgres "$(dump night --format pcapng | strings)"
assert_no_match '--redact reaches it' 'postgres|SERIAL|script' \
	"$(dump night --format pcapng --redact | strings)"
