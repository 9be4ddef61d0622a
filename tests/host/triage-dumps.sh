# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# What the service does with each kind of thing in /var/crash. cmdrec-dump reads a capture as it
# does a dump, so captures stand in for dumps here; `make check-install` has a real one.

triage_dumps=$ROOT/packaging/triage-dumps

mkdir -p crash/{plain,xz,cut,junk,handled,incomplete} elsewhere tight/flat bin
synth-capture 12000 3 >capture
cp capture crash/plain/dump.202603010314
xz -0 <capture >crash/xz/dump.202603010314.xz
head -c -1000 capture >crash/cut/vmcore
echo 'no dump at all' >crash/junk/vmcore.202603010314
cp capture crash/handled/vmcore
echo earlier >crash/handled/cmdrec-triage.txt
cp capture crash/incomplete/dump-incomplete
cp capture elsewhere/vmcore
ln -s ../elsewhere crash/link

assert_status "it ends well" 0 "$triage_dumps" crash
for kind in plain xz; do
	assert_same "$kind: the triage is the dump's" <(cmdrec-dump --triage capture) \
		crash/$kind/cmdrec-triage.txt
	assert_same "$kind: so is the capture" <(cmdrec-dump --errors capture) \
		<(cmdrec-dump --errors crash/$kind/cmdrec.bin)
done
assert "the dump is unchanged" cmp capture crash/plain/dump.202603010314
assert_eq "the new files are private" $'600\n600' "$(stat -c %a crash/plain/cmdrec*)"
assert_eq "no copy is left" 3 "$(find crash/xz -type f | wc -l)"
assert_match "a cut dump says so" '\bcut\b' "$(<crash/cut/cmdrec-triage.txt)"
assert "and gives what it holds" test -s crash/cut/cmdrec.bin
assert_match "junk gets the reason" '^cmdrec-dump: ' "$(<crash/junk/cmdrec-triage.txt)"
assert_eq "a triage is not redone" earlier "$(<crash/handled/cmdrec-triage.txt)"
assert_silent "links and unfinished dumps are left alone" \
	find elsewhere crash/incomplete -name 'cmdrec*'

printf '#!/bin/sh\necho 1000\n' | install /dev/stdin bin/df
printf 'makedumpfile\0\0\0\0' >tight/flat/dump.202603010314
assert_match "a nearly full disk is not filled with a copy" 'room' \
	"$(PATH=$PWD/bin:$PATH "$triage_dumps" tight 2>&1)"
assert_eq "and the dump waits for the next boot" dump.202603010314 "$(ls -A tight/flat)"

mkdir -p packed/zst
tar -xOf "$ROOT/tests/data/1.0.0.tar.xz" vmcore | zstd >packed/zst/vmcore.202603010314.zst
assert_match "a compressed dump whose copy does not fit is reported" 'room' \
	"$(ulimit -f 16 && "$triage_dumps" packed 2>&1)"
assert_match "and tried again" '^saved ' "$("$triage_dumps" packed)"
assert "with success" test -s packed/zst/cmdrec.bin

mkdir -p full/plain
cp capture full/plain/vmcore
assert_match "a disk that takes no writes is reported" 'room' \
	"$(ulimit -f 0 && PATH=$PWD/bin:$PATH "$triage_dumps" full 2>&1)"
assert_eq "and nothing passes for a triage" vmcore "$(ls -A full/plain)"
assert_match "a tight one that does take them gets its triage" '^saved ' \
	"$(PATH=$PWD/bin:$PATH "$triage_dumps" full)"
