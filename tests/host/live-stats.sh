# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2016,SC2154
#
# -f --stats gives, for each interval, what jq works out from the list.

synth-capture 30000 3 >busy.bin
cmdrec-dump -f --stats --interval 100ms --format json busy.bin >live.json
assert_same 'each interval has the count, errors, bytes and latencies of what ended in it' \
	<(query busy '(.[0] | .time_ns % 1e8) as $phase | commands |
		group_by([(.end_ns - $phase + 1e8) / 1e8 | floor], .device_id, .op)[] |
		(map(.latency_ns) | sort) as $took |
		[.[0].device, .[0].op, length, (map(select(.outcome != "ok")) | length),
		 (map(select(.outcome == "ok").bytes) | add), ($took | add / length | floor),
		 $took[(length * 99 / 100 | ceil) - 1], $took[-1]]' | sort) \
	<(jq -c 'select(.type == "interval") | [.device, .op, .count, .errors, .bytes, .latency_ns[]]' \
		live.json | sort)
assert 'in order of time' sort -cn <(jq 'select(.type == "interval").time_ns' live.json)

assert_status 'the interval may be left out' 0 cmdrec-dump -f --stats -d sda --op write busy.bin
assert_all_match 'and a selection applies' '^[0-9:]{8}\.000 +sda +write ' \
	"$(grep -v '^#\|^FROM' <<<"$stdout")"

synth-capture 300000 1 >busier.bin
exact=$(dump busier --stats --op read --format json | jq -c '[.count, .latency_ns.max, .latency_ns.p99]')
assert_eq 'past the samples that it keeps, the counts stay exact and the p99 near' true \
	"$(dump busier -f --stats --interval 1d --op read --format json | jq "select(.count) |
		$exact as \$exact | [.count, .latency_ns.max] == \$exact[:2] and
		(.latency_ns.p99 / \$exact[2] - 1 | fabs) < 0.05")"
assert_status 'the other views do not follow' 2 dump busy -f --summary
rm busier.bin
