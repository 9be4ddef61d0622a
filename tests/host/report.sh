# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# --format html, in Chromium. report.js works the page, and holds it against the other formats.
export TZ=UTC

# A duration in cmdrec-dump's words.
spelt() {
	dump night --triage --slower "$1" | sed -n 's/^Selection:.* over //p'
}

synth-night night.bin
synth-stalls stalls.bin
synth-capture 102000 2040 >many.bin
tar xf "$ROOT/tests/data/1.0.0.tar.xz" --transform 's/$/.bin/' capture
dump capture --format html -o capture.html
dump capture >capture.txt
dump night >night.txt
dump stalls --log >stalls.txt
for name in night stalls; do
	dump $name --format json >$name.json
	dump $name --triage -v >$name.triage
	dump $name --format html -o $name.html
done
dump stalls --triage -v --since 03:15:50 --until 03:16:50 >blocked.triage
dump stalls --lba 777003 -v >lba.txt
for name in /dev/sda '[sdb]' sda1 4:0:0:0: host5 ata2 ata2.00: md0 /dev/mapper/vg-data vg/data \
	/srv/data/ 'sd?' 'v*' 254:128 ng0n1 nvme0 SERIAL4 /dev/disk/by-id/wwn-0x5000c50000000005 \
	/dev/disk/by-id/ata-Synthetic_SERIAL2-part1 virtio-SERIAL8; do
	dump stalls -d "$name" --until 03:12:01 --format json | jq -cs --arg name "$name" \
		'{$name, devices: map(select(.type == "command").device) | unique}'
done >names.json
for us in 0 1 287 1000 1009 9999 12345 999999 1930000 59999999 599999999 600000000 3599999999; do
	echo "${us}000 $(spelt "${us}us")"
done >durations.txt
for s in 3600 3660 172799 180000; do
	echo "${s}000000000 $(spelt "${s}s")"
done >>durations.txt
head -c "$(($(wc -c <stalls.html) / 2))" stalls.html >cut.html
dump night --format html --clock dmesg -d sdb --errors -o dmesg.html
dump night --triage -v --clock dmesg -d sdb --errors >dmesg.triage
dump stalls --format html --redact --since 03:19:30 -d vda --pid 1 -o empty.html
dump many --format html -o many.html
dump many --triage -v >many.triage
dump many --format json -n 1 >many.json

assert_no_match 'a device that was not selected is not in the file' 'SERIAL[14]' "$(<dmesg.html)"
assert_no_match '--redact reaches it' 'postgres|SERIAL' "$(dump night --format html --redact)"
assert_no_match 'and the stack, the targets and the log' 'srv/data|vg.data|iqn\.|192\.0\.2|raid1' \
	"$(dump stalls --format html --redact)"
node "$ROOT/tests/host/report.js"
