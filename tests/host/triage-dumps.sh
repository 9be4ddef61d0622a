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
assert_silent "links are left alone" find elsewhere -name 'cmdrec*'
assert_match "an unfinished dump says so" 'had not finished' "$(<crash/incomplete/cmdrec-triage.txt)"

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

# As Red Hat's kdump leaves them: saved locally, sent over SSH, cut short, and with only the log.
whole=redhat/127.0.0.1-2026-01-02-03:04:05
flat=redhat/fd00::7-2026-01-03-03:04:05
partial=redhat/127.0.0.1-2026-01-04-03:04:05
no_dump=redhat/127.0.0.1-2026-01-05-03:04:05
mkdir -p $whole $flat $partial $no_dump
tar -xOf "$ROOT/tests/data/1.0.0.tar.xz" vmcore >$whole/vmcore
echo 'an attempt that failed' >$whole/vmcore-incomplete
cp capture $flat/vmcore.flat
head -c -1000 capture >$partial/vmcore-incomplete
echo '[    1.000000] sd 0:0:0:0: [sda] Attached SCSI disk' |
	tee {$whole,$partial,$no_dump}/vmcore-dmesg.txt >$no_dump/kexec-dmesg.log

"$triage_dumps" redhat >&2
assert_same "Red Hat's vmcore is triaged, and not a leftover beside it" \
	<(cmdrec-dump --triage $whole/vmcore) $whole/cmdrec-triage.txt
assert_same "so is its vmcore.flat" <(cmdrec-dump --triage capture) $flat/cmdrec-triage.txt
assert_match "its vmcore-incomplete says so" 'had not finished' "$(<$partial/cmdrec-triage.txt)"
assert "and gives what it holds" test -s $partial/cmdrec.bin
assert_silent "a log is not taken for a dump" find $no_dump -name 'cmdrec*'
assert_silent "none is read twice" "$triage_dumps" redhat
rm $partial/vmcore-incomplete
cp capture $partial/vmcore
"$triage_dumps" redhat >&2
assert_same "a dump that was still arriving is triaged again once it is whole" \
	<(cmdrec-dump --triage capture) $partial/cmdrec-triage.txt

# triaged_with LINE...: where the service goes, given that kdump.conf.
triaged_with() {
	printf '%s\n' "$@" >kdump.conf
	rm -f {'my dumps',disk/cores}/new/cmdrec*
	KDUMP_CONFIG_FILE=kdump.conf PATH=$PWD/bin:$PATH "$triage_dumps" | sed "s|^saved $PWD/||; s|/new/.*||"
}

mkdir -p {'my dumps',disk/cores}/new
tee {'my dumps',disk/cores}/new/vmcore <capture >/dev/null
# shellcheck disable=SC2016
printf '#!/bin/sh\ncase "$*" in *xfs*) echo "$PWD/other"; echo "$PWD/disk" ;; esac\n' |
	install /dev/stdin bin/findmnt
assert_eq "kdump.conf's path is followed" 'my dumps' \
	"$(triaged_with '#ssh user@server' '#xfs /dev/vg/kdump' "path $PWD/my dumps" '#path /cores')"
assert_eq "the last one, without its quotes and comment" 'my dumps' \
	"$(triaged_with "path $PWD/disk/cores" $' path\t'"\"$PWD/my dumps\" # roomy"$'\r')"
assert_eq "within the file system that it names" disk/cores \
	"$(triaged_with 'path /cores' 'xfs LABEL=dumps')"
assert_silent "but not if it is a path on another machine" \
	triaged_with 'ssh user@server' "path $PWD/my dumps"
