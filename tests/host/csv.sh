# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# Another parser reads from the CSV what the JSON says, and finds no cell that is a formula.

export TZ=UTC

# as_json [DELIMITER]: each row of standard input, as an array of strings.
as_json() {
	python3 -c 'import csv, json, sys
for row in csv.reader(sys.stdin, delimiter=sys.argv[1]): print(json.dumps(row))' "${1:-,}"
}

tar -xf "$ROOT/tests/data/1.0.0.tar.xz" capture
synth-night night
keys='[.type, .id, .device, .path, .op, .lba, .blocks, .bytes, .latency_ns, .outcome, .errno, .bad,
	.incident, .pid, .protocol] | map(if . == null then "" else tostring | tonumber? // . end)'
for file in capture night; do
	cmdrec-dump --format csv $file | as_json >rows
	assert_eq "$file: every row has every column" 1 "$(jq length rows | sort -u | wc -l)"
	assert_same 'and the values of the JSON' \
		<(query ./$file "map(select(.id and .type != \"device\"))[] | $keys") \
		<(jq -sc ".[0] as \$keys | .[1:][] | [\$keys, .] | transpose | map({(.[0]): .[1]}) |
			add | select(.type != \"loss\") | $keys" rows)
done
synth-fleet fleet 2 2
assert_eq 'several boots share one heading' '1 400' \
	"$(cmdrec-dump --format csv fleet | cut -d, -f1 | uniq -c | awk '{ print $1 }' | xargs)"
assert_match 'a time is one that spreadsheets know' '^command,2026-03-01 02:00:00.000000,.*,web0,' \
	"$(cmdrec-dump --format csv fleet)"
assert_same '-f writes the same' <(cmdrec-dump --format csv fleet/web0/0-0.cmdrec) \
	<(cmdrec-dump -f --format csv fleet/web0/0-0.cmdrec)

# Kernel lines carry whatever a device or a process has chosen to be called.
for text in '=1+1' '+1' '-1' '@A1' ' =1' '"=1"' 'a;=1' 'a; "=1' 'a,=1' $'\t=1'; do
	echo "[  999.000000] sd 0:0:0:0: [sda] model;$text"
done >log
cmdrec-dump --format csv --log-file log fleet/web0/0-0.cmdrec >hostile
assert_eq 'every hostile line is there' 10 "$(count '^log,' hostile)"
for delimiter in ',' ';'; do
	assert_no_match "no cell is a formula, split at '$delimiter'" '^[ "]*[-=+@]' \
		"$(as_json $delimiter <hostile | jq -r '.[]')"
done
