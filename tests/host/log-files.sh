# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# A saved log as people keep it: packed, from Windows, or beside a dump.

tar -xf "$ROOT/tests/data/1.0.0.tar.xz" capture vmcore
stamp=$(query ./capture 'commands[0].dmesg_ns / 1e9 + 0.01' --bad)
line='md/raid1:md0: sdb: rescheduling sector 8, für'
printf '[%12.6f] %s\n' "$stamp" 'eth0: link up' "$stamp" "$line" >plain

# said CAPTURE [OPTION]...
said() {
	query "$1" '.[] | select(.type == "log").text' "${@:2}"
}

assert_eq "a saved log is read" "$line" "$(said ./capture --log-file plain)"
assert_silent "with nothing to remark" dump ./capture --log-file plain -o /dev/null
assert_eq "also from standard input" "$line" "$(said ./capture --log-file - <plain)"
for filter in gzip xz zstd bzip2 lz4 'sed s/$/\r/' 'tr \n \r' 'iconv -f UTF-8 -t UTF-16' \
	'sed 1s/^/\xef\xbb\xbf/' 'sed 2s/^/\x00\x00\x00/' 'sed s/\x20/\xc2\xa0/g'; do
	$filter <plain >variant
	assert_eq "and after $filter" "$line" "$(said ./capture --log-file variant)"
done

dump ./capture --log-file plain --format bin -o saved.bin
assert_eq "a capture keeps it" "$line" "$(said saved --log)"
dump ./capture --redact --format bin -o redacted.bin
assert_match "a redacted one does not claim that it is redacted too" 'is not redacted' \
	"$(dump redacted --log-file plain -n 1 2>/dev/null)"

echo "2001-01-01T00:00:00+0000 kernel: $line" >old
assert_status "another boot's log is no failure" 0 dump ./capture --log-file old --format json
assert_match "but is remarked on" 'no line from this boot' "$stderr"

# refused NAME REGEX FILE
refused() {
	assert_status "$1 is refused" 1 dump ./capture --log-file "$3"
	assert_match "with its reason" "$2" "$stderr"
}

gzip <plain | head -c -12 >cut.gz
head -c 257M /dev/zero | zstd >huge.zst
refused "a missing log" 'nosuch: No such file' nosuch
refused "a directory" 'Is a directory' .
refused "a device" 'a device, not a saved log' /dev/zero
refused "a capture" 'no line begins with a time' capture
refused "a cut file" 'damaged or cut' cut.gz
refused "one past the limit" 'limit of 256 MiB' huge.zst
cp plain kept
assert_status "-o does not overwrite the log" 2 dump ./capture --log-file kept -o kept
assert_status "standard input cannot be both" 2 cmdrec-dump --log-file - - <capture

mkdir debian redhat
ln vmcore debian/dump.202603010320
cp plain debian/dmesg.202603010320
ln vmcore redhat/vmcore
cp plain redhat/vmcore-dmesg.txt
assert_eq "a dump has the log that Debian saves beside it" "$line" \
	"$(said debian/dump.202603010320 --log)"
assert_eq "or Red Hat" "$line" "$(said redhat/vmcore --log)"
assert_eq "also by its directory" "$line" "$(said ./debian --log)"
assert_eq "or on standard input" "$line" \
	"$(cmdrec-dump --log --format json <redhat/vmcore | jq -r 'select(.type == "log").text')"
mkdir -p crash/packed
gzip <vmcore >crash/packed/dump.202603010320.gz
cp plain crash/packed/dmesg.202603010320
"$ROOT/packaging/triage-dumps" crash >&2
assert_eq "or as the service saves a compressed one" "$line" "$(said crash/packed/cmdrec.bin --log)"
echo 'no times' >redhat/vmcore-dmesg.txt
assert_status "a bad one does not keep the dump from being read" 0 dump redhat/vmcore --log
assert_match "and is remarked on" 'could not be read' "$stderr"
ln -sf ../plain redhat/vmcore-dmesg.txt
assert_match "a link is not followed" 'was not saved' "$(dump redhat/vmcore --log -n 1 2>&1)"
