# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# --summary of the fleet that tests/synth/synth-fleet.c describes, and of a real capture.

export TZ=UTC
synth-fleet fleet 5 3

# summary TYPE FILTER ARGUMENT...: its results for each object of that type, on one line.
summary() {
	cmdrec-dump --summary --format json "${@:3}" |
		jq -r "select(.type == \"$1\") | [$2] | map(tostring) | join(\"/\")" | xargs
}

assert_eq 'each drive is there once, worst first, with each failure counted once' \
	'ZA00000/12 ZA00001/3 ZA00002/3 ZA00003/3 ZA00004/0' "$(summary drive .serial,.failures fleet)"
assert_eq 'which is all that --bad lists' "$(query fleet/web0 'commands | length' --bad)" \
	"$(summary drive .failures fleet/web0)"
assert_eq 'by kind' '12/0 3/0 0/3 0/3 0/0' \
	"$(summary drive .kinds.medium.count,.kinds.timeout.count fleet)"
assert_eq 'first and last' "$(date -d '2026-03-01 02:01' +%s)/$(date -d '2026-03-03 02:51' +%s)" \
	"$(summary drive '.first_wall_ns, .last_wall_ns | . / 1e9 | round' fleet/web0)"
assert_eq 'growing or not, and where' \
	'growing/spreading/12 steady/same/1 steady/null/0 steady/null/0 null/null/0' \
	"$(summary drive .trend,.pattern,.bad_places fleet)"
assert_eq 'a quiet hour after two failures is no recovery' unknown \
	"$(summary drive .trend fleet/web0/0-*)"
assert_eq 'totals by firmware' 'B2/2/2/6 A1/3/2/15' \
	"$(summary model .firmware,.drives,.troubled,.failures fleet)"
assert_eq 'hosts in trouble at once' 'web2/web3/03:30 web2/web3/03:30 web2/web3/03:30' \
	"$(summary coincidence '.hosts[], (.since_wall_ns / 1e9 | round | strftime("%H:%M"))' fleet)"
assert_eq 'a selection applies' '6/1' "$(summary drive .failures,.boots -d ZA00000 --since 5h fleet)"
assert_eq 'redaction comes after drives are told apart' \
	'null/redacted-1/redacted-1/12 null/redacted-2/redacted-2/3' \
	"$(summary drive .serial,.wwid,.host,.failures --redact fleet/web[01])"
assert_eq 'and may keep the serial' 'ZA00000/redacted-1' \
	"$(summary drive .serial,.host --redact=host fleet/web0)"

text=$(cmdrec-dump --summary fleet | tr -s ' ')
assert_match 'the text has the totals' '^# 5 drives, 4 with trouble on record, in 15 boots of 5 hosts' "$text"
assert_match 'a line for a drive' \
	'^ZA00000 .* A1 web0:sda 12 2026-03-01 02:01 2026-03-03 02:51 growing 12, spreading 12 medium$' \
	"$text"
assert_match 'for a model' ' B2 2 2 6 timeout$' "$text"
assert_match 'and for a moment' '^2026-03-02 03:30:00 20.0s 2 web2:sda web3:sda$' "$text"
assert_match 'hosts that fail at other times are no coincidence' '^No two hosts' \
	"$(cmdrec-dump --summary fleet/web[012])"
assert_eq 'the CSV has a row for each drive' \
	'serial,failures,medium,trend ZA00000,12,12,growing ZA00001,3,3,steady' \
	"$(cmdrec-dump --summary --format csv fleet/web[01] | cut -d, -f1,11,12,22 | xargs)"
assert_status '--check goes with it' 4 cmdrec-dump --summary --check fleet
assert_status 'and passes a healthy host' 0 cmdrec-dump --summary --check fleet/web4

tar -xf "$ROOT/tests/data/1.0.0.tar.xz" capture vmcore
assert_eq 'a real capture has the drives that --devices lists' \
	"$(query ./capture 'devices | map(.serial // empty) | unique | join(" ")' --devices)" \
	"$(summary drive '.serial // empty' capture | xargs -n1 | sort | xargs)"
assert_eq 'and a dump of the same boot adds no failure' "$(summary drive .serial,.failures vmcore)" \
	"$(summary drive .serial,.failures capture vmcore)"
