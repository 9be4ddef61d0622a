# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# A capture and a vmcore from each release still read as they did. Keys may be added, and prose
# reworded.

# The lines of $1 that the same line of $2 does not include.
changed() {
	jq -cn --slurpfile old "$1" --slurpfile new "$2" '[$old, $new] | transpose[] |
		map(del(.result_text)) |
		select(.[0] == null or .[1] != .[1] + .[0])'
}

for archive in "$ROOT"/tests/data/*.tar.xz; do
	tar -xf "$archive"
	for file in capture vmcore; do
		assert "the $file of ${archive##*/} reads" dump ./$file --format json -o now.json
		assert_silent "as it did" changed $file.json now.json
	done
done

# refused NAME REGEX COMMAND
refused() {
	assert_status "$1 is refused" 1 bash -c "$3"
	assert_match "by name" "$2" "$stderr"
}

assert "a vmcore reads from standard input if that is a file" cmdrec-dump <vmcore
refused "a vmcore on a pipe" 'a file of its own, given .* by name' 'cat vmcore | cmdrec-dump'
refused "a program" 'ELF program .* not a vmcore' 'cmdrec-dump /bin/sh'
refused "half a header" 'cut within its headers' 'head -c 40 vmcore >bad && cmdrec-dump bad'

cp vmcore bad
printf '\0\377' | dd of=bad bs=1 seek=40 conv=notrunc status=none # e_shoff
refused "a header that libkdumpfile trips on" 'damaged' 'cmdrec-dump bad'

# flatten FILE: in two pieces, the second first.
flatten() {
	perl -0777 -ne 'print pack "a16 Q> Q> x4064", "makedumpfile", 1, 1;
		print pack "Q> Q>/a*", 9000, substr $_, 9000;
		print pack "Q> Q>/a*", 0, substr $_, 0, 9000;
		print pack "q> q>", -1, -1' "$1"
}

flatten vmcore >flat
mkdir tmp
assert "a flattened dump reads the same" cmp <(dump ./vmcore) <(TMPDIR=tmp dump ./flat)
assert "and leaves no file" rmdir tmp
refused "one with nowhere to go" 'set TMPDIR' 'TMPDIR=tmp cmdrec-dump flat'

# peak_mib COMMAND...
peak_mib() {
	perl -e 'require "syscall.ph"; system @ARGV; $usage = "\0" x 256;
		syscall SYS_getrusage(), -1, $usage; print unpack("x32 q", $usage) >> 10' "$@" 2>/dev/null
}

cp vmcore bad
printf '\177' | dd of=bad bs=1 seek=99 conv=notrunc status=none # the notes' p_filesz
refused "a dump that claims 2 GiB of notes" 'damaged' 'cmdrec-dump bad'
assert_range "before it has taken much memory" 1 256 "$(peak_mib cmdrec-dump bad)"
{ flatten bad | head -c -16 && perl -e 'print pack "Q> Q>/a*", 1 << 30, "far"'; } >flat
assert_range "even with a piece far out" 1 256 "$(TMPDIR=. peak_mib cmdrec-dump flat)"

# At every cut the status tells, and each command that is still shown is as it was.
finished='commands[] | select(.outcome == "ok") | [.id, .raw, .latency_ns, .pid, .comm]'
query ./vmcore "$finished" | sort >whole
size=$(stat -c %s vmcore) statuses=''
for ((cut = 1; cut < size; cut = cut * 3 + 2000)); do
	head -c $((size - cut)) vmcore >bad
	dump ./bad -o /dev/null 2>/dev/null && status=0 || status=$?
	statuses+=$status
	query ./bad "$finished" 2>/dev/null || true
done >parts
assert_match "a cut vmcore exits with 3, or with 1" '^[13]+$' "$statuses"
assert_subset "and shows no command torn" whole <(sort -u parts)

# said NAME REGEX OPTION...: of the file "bad".
said() {
	assert_match "$1" "$2" "$(dump ./bad "${@:3}" 2>&1 | tr -s ' \n' ' ')"
}

# wipe TEXT: makes "bad" a copy of the vmcore with zeros for each page that holds TEXT.
wipe() {
	TEXT=$1 perl -0777 -pe 'for ($at = length() - 4096; $at > 0; $at -= 4096) {
		substr($_, $at, 4096) = "\0" x 4096 if index(substr($_, $at, 4096), $ENV{TEXT}) >= 0 }' \
		vmcore >bad
}

head -c -200000 vmcore >bad
said "the counts of a dump that lacks pages are lower bounds" 'commands at least' --devices
said "in the statistics too" 'counts are lower bounds' --stats
assert_no_match "those of a whole one are not" 'at least|lower bounds' \
	"$(dump ./vmcore --devices && dump ./vmcore --stats)"
said "a device may be unknown for that reason" "'sdz' in this damaged or cut" -d sdz
said "or be without its description" 'forgotten or lost' --devices
said "the triage does not know that records are missing" 'records may be missing' --triage
wipe $'\xc7cmdrec!'
said "a root that is not found may have been there" 'no cmdrec .* unless the dump is damaged'
