# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# promtool runs the example alerts on what cmdrec-dump really writes: each fires on the machine that
# it is meant for, and none on a healthy one.

promtool=$("$LAB/fetch" promtool)/promtool
cp "$ROOT/packaging/prometheus/alerts.yml" .
assert 'the rules are valid' "$promtool" check rules alerts.yml

# series INSTANCE EARLIER LATER: two hours of one file of metrics, and then of the other. promtool's
# clock begins at 0, so timestamps are moved to make that of the later capture two hours.
series() {
	awk -v instance="$1" -v shift=$(($(<"$3.taken") - 7200)) '
		/^#/ { next }
		{ value = $NF; sub(/ [^ ]*$/, "") }
		/timestamp/ { value -= shift }
		FILENAME == ARGV[1] { earlier[$0] = value; next }
		{
			values = ($0 in earlier ? earlier[$0] "+0x119" : "_x120") " " value "+0x90"
			if (!sub(/\{/, "{instance=\"" instance "\","))
				$0 = $0 "{instance=\"" instance "\"}"
			printf "      - { series: \047%s\047, values: \047%s\047 }\n", $0, values
		}' "$2" "$3"
}

# fires NAME MINUTE ALERTS: with the series on standard input, those fire then and no others.
fires() {
	local alert

	{
		printf '%s\n' 'rule_files: [alerts.yml]' 'tests:' '  - interval: 1m' '    input_series:'
		cat
		printf '%s\n' '    promql_expr_test:' "      - eval_time: ${2}m" \
			'        expr: group by (alertname) (ALERTS{alertstate="firing"})' \
			'        exp_samples:'
		for alert in $3; do
			echo "          - { labels: '{alertname=\"Cmdrec$alert\"}', value: 1 }"
		done
	} >test.yml
	assert "$1" "$promtool" test rules test.yml
}

# metrics NAME CAPTURE [SED_SCRIPT]
metrics() {
	cmdrec-dump --format prometheus "$2" | sed -E "${3-}" >"$1"
	query "$2" '.[0].wall_ns / 1e9 | floor' >"$1.taken"
}

synth-fleet fleet 5 1
metrics healthy fleet/web4/0-3.cmdrec
metrics refusing fleet/web4/0-3.cmdrec '/outcome="error"/s/ 0$/ 40/'
metrics medium fleet/web1/0-0.cmdrec
metrics before-medium fleet/web1/0-0.cmdrec '/^cmdrec_errors_total/s/ 1$/ 0/; /timestamp/d'
metrics before-timeout fleet/web2/0-2.cmdrec
metrics timeout fleet/web2/0-3.cmdrec
: >nothing

fires 'a healthy machine has no alert' 120 '' < <(series a healthy healthy)
fires 'nor one whose probes were refused' 120 '' < <(series a healthy refusing)
fires 'a medium error' 120 'DriveFailing Incident' < <(series a before-medium medium)
fires 'the same on a disk that is new' 120 'DriveFailing Incident' < <(series a nothing medium)
fires 'is old news in time' 190 '' < <(series a before-medium medium)
fires 'a timeout is only an incident' 120 Incident < <(series a before-timeout timeout)

echo $(($(<timeout.taken) - 540)) >timeout.taken # a minute after it
fires 'two hosts at once may be chance' 120 Incident \
	< <(for host in a b; do series $host before-timeout timeout; done)
fires 'three are not' 120 'Incident IncidentsOnManyHosts' \
	< <(for host in a b c; do series $host before-timeout timeout; done)

# changed NAME MINUTE ALERTS SED_SCRIPT: the healthy machine, once its metrics have changed so.
changed() {
	metrics changed fleet/web4/0-3.cmdrec "$4"
	fires "$1" "$2" "$3" < <(series a healthy changed)
}

stall='/^cmdrec_stalled/{s/ 0$/ 1/p; s/stalled(.*)\} 1/stall_seconds\1,reason="busy"} '
stuck='/^cmdrec_stuck/s/ 0$/ 1/; /^cmdrec_oldest/s/ [0-9.]+$/ 45/'
changed 'a stall that has only begun' 120 '' "${stall}6/}"
changed 'one that lasts' 120 DiskStalled "${stall}45/}"
changed 'a command that hangs' 120 CommandStuck "$stuck"
changed 'and pages once if it is a stall too' 120 DiskStalled "$stuck; ${stall}45/}"
changed 'a tape that takes its time' 120 '' '/^cmdrec_oldest/s/ [0-9.]+$/ 600/'
changed 'recording that is off for a moment' 125 '' '/^cmdrec_recording/s/1$/0/'
changed 'or for good' 140 NotRecording '/^cmdrec_recording/s/1$/0/'
changed 'a CPU without a ring' 140 Crippled '/what="cpu_ring"/s/0$/1/'
changed 'a kernel without kprobes or stacks' 140 '' '/^cmdrec_missing_hooks|what="stacks"/s/0$/1/'
changed 'a disk that is not watched' 190 DisksUnwatched '/^cmdrec_unwatched/s/0$/1/'
changed 'a loss' 120 LosingRecords '/kind="slot"/s/0$/9/'

mtime="      - { series: 'node_textfile_mtime_seconds{file=\"/a/cmdrec.prom\"}', values: 0+60x9 540x9 }"
fires 'metrics that are written each minute' 9 '' <<<"$mtime"
fires 'and that no longer are' 16 MetricsStale <<<"$mtime"
