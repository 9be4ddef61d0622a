# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# --since and --until take a time as people spell it, and say so if it misses the recording.

export TZ=CET-1CEST,M3.5.0,M10.5.0/3
synth-night night.bin
taken=$(query night '.[0].wall_ns / 1e9 | floor')
assert_eq 'the capture was taken at 03:20 UTC' 1772335200 "$taken"
synth-capture 6000 3 >short.bin # of the last few seconds

# read_as TIME: as the warning tells it. Any time is either before the recording or after it.
read_as() {
	{ dump short -n 0 --since "$1" && dump short -n 0 --until "$1"; } 2>&1 >/dev/null |
		sed -n 's/.* was read as \([-0-9]* [0-9:]* [-+0-9]*\),.*/\1/p'
}

while IFS= read -r time; do
	assert_eq "'$time' is read as date(1) reads it" "$(date -d "$time" '+%F %T %z')" \
		"$(read_as "$time")"
done <<-'END'
	2026-02-27
	2026-02-27 03:19
	2026-07-01 03:19:58
	2026-02-27 03:19:58 UTC
	2026-02-27 03:19:58 CET
	2026-07-01 03:19:58 CEST
	2026-02-27T03:19:58Z
	2026-02-27T03:19:58,500000+00:00
	2026-02-27T03:19:58.5-0530
	2026/02/27 03:19:58
	Fri 2026-02-27 03:19:58 UTC
	Fri Feb 27 03:19:58 2026
	Fri Feb 27 03:19:58 PM UTC 2026
	Fri, 27 Feb 2026 03:19:58 +0200
	February 27, 2026 12:19 am
	27 feb 2026 3pm
	@1772000000
	@1772000000.25
END

while IFS='|' read -r time meaning; do
	assert_eq "'$time' is $meaning" "$meaning +0100" "$(read_as "$time")"
done <<-END
	Feb 27 03:19:58|2026-02-27 03:19:58
	Mar  2 03:19:58.123456|2026-03-02 03:19:58
	Dec 31 23:59:59|2025-12-31 23:59:59
	[Fri Feb 27 03:19:58 2026]|2026-02-27 03:19:58
	Feb 27, 2026 at 3:19$(printf '\342\200\257')PM|2026-02-27 15:19:00
	yesterday|2026-02-28 00:00:00
	Yesterday 22:00|2026-02-28 22:00:00
	10pm yesterday|2026-02-28 22:00:00
	today|2026-03-01 00:00:00
	2 hours ago|2026-03-01 02:20:00
	an hour ago|2026-03-01 03:20:00
	1 day 2h ago|2026-02-28 02:20:00
	1w|2026-02-22 04:20:00
	01:00 UTC|2026-03-01 02:00:00
	1772000000|2026-02-25 07:13:20
	1772000000000|2026-02-25 07:13:20
	1772000000000000000|2026-02-25 07:13:20
END

for time in 'Mar 01 04:19:30' '2026-03-01 03:19:30 UTC' 2026-03-01T03:19:30,000000+00:00 \
	@1772335170 1772335170 '30 seconds ago' 'today 04:19:30'; do
	assert_same "'$time' selects what 30s does" <(dump night --since 30s) \
		<(dump night --since "$time" 2>&1)
done
assert_status 'an epoch before a failure finds it' 4 dump short --check --since $((taken - 999))

while IFS='|' read -r time wanted; do
	assert_status "'$time' is refused" 2 dump short --check --until "$time"
	assert_match "for want of $wanted" "--until takes $wanted" "$stderr"
done <<-'END'
	26-03-02|a date that begins with a year of four digits
	01/03/2026|a date that begins with a year of four digits
	1.3.2026 03:00|a date that begins with a year of four digits
	2026-03-01 03:19 IST|a time zone
	Mar 01 26|an age
	Feb 30|an age
	Monday|an age
	13pm|an age
	1M|an age
	|an age
END

assert_status 'times after the recording keep their status' 0 dump short --check --since 3600
assert_match 'and are explained' \
	"3600 was read as dmesg's seconds.*after the recording ended at 2026-03-01 04:20:00.*a unit" \
	"$stderr"
assert_status 'so do times before it' 0 dump short --check --until 2025-03-02
assert_match 'likewise' 'before the recording began at 2026-03-01 04:19' "$stderr"
assert_silent 'times that overlap it need no word' dump short --since 1w --until now -o /dev/null
