# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# Several inputs: files, directories and archives, of one boot or of many.

export TZ=UTC TMPDIR=$OUT/tmp
mkdir tmp
synth-fleet fleet 2 3
boot=(fleet/web0/2-{0,1,2,3}.cmdrec)

# values FILTER ARGUMENT...: on one line.
values() {
	cmdrec-dump --format json "${@:2}" | jq -r "$1" | xargs
}

ids='select(.type == "command").id'
boots='select(.type == "capture") | "\(.host)/\(.boot_id[-1:])"'
since='select(.type == "capture").complete_since_ns'

assert_eq 'one boot has each command of its captures once' \
	"$(for file in "${boot[@]}"; do values "$ids" "$file"; done | xargs -n1 | sort -un | xargs)" \
	"$(values "$ids" "${boot[@]}")"
assert_eq 'and each failure' 6 "$(values "$ids" --bad "${boot[@]}" | wc -w)"
assert_same 'in whatever order they come' <(cmdrec-dump "${boot[@]}") \
	<(cmdrec-dump "${boot[3]}" "${boot[@]:1:2}" - <"${boot[0]}")
assert_eq 'it is complete from where the first is' "$(values "$since" "${boot[0]}")" \
	"$(values "$since" "${boot[@]}")"
assert_eq 'but not across a missing capture' "$(values "$since" "${boot[3]}")" \
	"$(values "$since" "${boot[@]:0:2}" "${boot[3]}")"
cmdrec-dump --format bin -o joined.bin "${boot[@]}"
assert_same 'it can be saved as one' <(cmdrec-dump --format json "${boot[@]}") \
	<(cmdrec-dump --format json joined.bin)

tar -xf "$ROOT/tests/data/1.0.0.tar.xz" capture vmcore
synth-night night
for file in capture vmcore night; do
	assert_same "a $file given twice is itself" <(cmdrec-dump --format json $file) \
		<(cmdrec-dump --format json $file $file)
done
assert_eq 'a dump merges with a capture of its boot' \
	"$({ values "$ids" capture && values "$ids" vmcore; } | xargs -n1 | sort -u | wc -l)" \
	"$(values "$ids" capture vmcore | wc -w)"

for i in 0 1 3; do
	cmdrec-dump --redact --format bin -o redacted$i "${boot[i]}"
done
cmdrec-dump --redact --format bin -o healthy0 fleet/web1/0-0.cmdrec --until 02:10
cmdrec-dump --redact --format bin -o healthy3 fleet/web1/0-3.cmdrec
captures='select(.type == "capture").redacted'
assert_eq 'redacted captures that share records merge' true "$(values "$captures" redacted?)"
assert_eq 'those that share none do not' 'true true' "$(values "$captures" healthy?)"
assert_same 'a redacted copy adds nothing to its original' <(cmdrec-dump "${boot[1]}") \
	<(cmdrec-dump redacted1 "${boot[1]}")

assert_eq 'boots and hosts follow in order of time' 'web0/0 web1/0 web0/1 web1/1 web0/2 web1/2' \
	"$(values "$boots" fleet)"
for view in --stats --devices; do
	assert_eq "$view says whose each is" 6 "$(cmdrec-dump $view fleet | grep -c '^# cmdrec.*web')"
	assert_eq 'in JSON too' 6 "$(values "$boots" $view fleet | wc -w)"
done
assert_eq 'each has its triage' 'web0 web1 web0 web1 web0 web1' "$(values .host --triage fleet)"
assert_eq '-d leaves out the boots without it' 'web1/0 web1/1 web1/2' \
	"$(values "$boots" -d ZA00001 fleet)"
assert_eq 'an age goes by the latest capture' 'web0/2 web1/2' "$(values "$boots" --since 5h fleet)"
assert_status 'a device that none has' 2 cmdrec-dump -d sda -d sdq fleet
assert_match 'is named' "unknown device 'sdq'" "$stderr"
assert_status '--check finds trouble in any boot' 4 cmdrec-dump --check fleet
assert_status 'and only in the times asked for' 0 cmdrec-dump --check --strict --since 20m fleet
assert_status 'times that miss every boot' 0 cmdrec-dump --check --until 2020-01-01 fleet
assert_eq 'get one warning' 1 "$(grep -c 'was read as' <<<"$stderr")"
for option in --format={bin,pcapng,html,fio,prometheus} --incident=1-1; do
	assert_status "$option of several boots" 2 cmdrec-dump "$option" -o out fleet
	assert_match 'is refused' 'several boots.*choose one with' "$stderr"
done
assert 'and nothing is written' test ! -e out
cmdrec-dump --format bin -o out -d ZA00000 --since 5h fleet
assert_eq 'a selection can choose one' web0/2 "$(values "$boots" out)"
assert_status '-o on one of the inputs' 2 cmdrec-dump -o "${boot[2]}" fleet
assert_status '-f on several' 2 cmdrec-dump -f "${boot[@]}"

cmdrec-dump fleet >whole
cp -r fleet packed
xz packed/web0/*
gzip packed/web1/*
tar -czf fleet.tgz fleet
tar -c packed | zstd -q >packed.tar.zst
zip -qr fleet.zip fleet
zip -q - packed.tar.zst | bzip2 >nested
for input in packed fleet.tgz packed.tar.zst fleet.zip nested; do
	assert_same "$input reads as the directory does" whole <(cmdrec-dump $input 2>&1)
done
assert_same 'so does a zip in a pipe' whole <(zip -qr - fleet | cmdrec-dump 2>&1)
assert_same 'and all of them at once' <(grep -v '^# merged' whole) \
	<(cmdrec-dump fleet fleet.zip nested | grep -v '^# merged')

mkdir -p crash/202603010314
xz <vmcore >crash/202603010314/dump.202603010314.xz
echo 'Kernel panic' >crash/202603010314/cmdrec-triage.txt
tar -cf crash.tar crash
for input in crash crash.tar; do
	assert_same "a dump is found in $input" <(cmdrec-dump vmcore) <(cmdrec-dump $input)
done
cp night crash/202603010314
assert_eq 'and so is a capture beside it' 2 "$(values "$boots" crash/2* | wc -w)"

cp -r fleet ticket
echo 'It died last night.' >ticket/README
echo 'Finder' >ticket/._0-0.cmdrec
cp /bin/true ticket
ln -s / ticket/root
assert_status 'other files do no harm' 0 cmdrec-dump ticket
assert_match 'but are mentioned' 'passed over 2 files .* such as ticket/README$' "$stderr"
echo 'Connection closed' >ticket/web0/9-0.cmdrec
tar -cf ticket.tar ticket
for input in ticket ticket.tar; do
	assert_status "an unreadable capture in $input" 3 cmdrec-dump $input
	assert_match 'is named' 'web0/9-0.cmdrec: text' "$stderr"
	assert_eq 'and the rest is read' "$(<whole)" "$stdout"
done
assert_status 'so is a file that was named' 3 cmdrec-dump missing ticket/README fleet
assert_eq 'each on a line' 2 "$(grep -cE 'missing: No such|README: text' <<<"$stderr")"
assert_status 'trouble comes before that' 4 cmdrec-dump --check missing fleet
assert_status 'and so does --strict' 5 cmdrec-dump --check --strict --since 20m missing fleet
assert_status 'with nothing readable, it is a failure' 1 cmdrec-dump missing ticket/README
tar -cf cut.tar fleet
truncate -s 60000 cut.tar
assert_status 'a cut archive' 3 cmdrec-dump cut.tar
assert_match 'says where' 'fleet/web.*cannot be unpacked to its end' "$stderr"
assert_match 'and gives what came before' 'READ' "$stdout"
zip -qr -P secret locked.zip fleet/web0/0-0.cmdrec
assert_status 'a zip with a password' 1 cmdrec-dump locked.zip
assert_match 'says so' 'needs a password' "$stderr"

mkdir -p inner/deep
tar -cPf escape.tar --transform "s|.*|../escaped\\x1b[2J.cmdrec|" ticket/README
tar -rPf escape.tar --transform "s|.*|$OUT/escaped|" night
assert_status 'names that lead outside' 3 env -C inner/deep cmdrec-dump ../../escape.tar
assert_match 'are only shown, harmlessly' '\.\./escaped\\x1b\[2J' "$stderr"
assert_silent 'and nothing is made there' find . -name 'escaped*'

# past_limit NAME REGEX FILE
past_limit() {
	assert_status "$1 is refused" 1 cmdrec-dump "$3"
	assert_match 'by its limit' "past a limit: .*$2" "$stderr"
}

truncate -s 2G zeros
tar -cSf sparse.tar night zeros
past_limit 'an archive that unpacks to too much' '512 MiB plus 100 times' sparse.tar
tar -cf deep0 night
for depth in 1 2 3 4; do
	tar -cf deep$depth deep$((depth - 1))
done
assert 'four archives deep is read' cmdrec-dump -o /dev/null deep3
past_limit 'five deep' 'over 4 deep' deep4
tar -c --no-recursion inner | perl -e 'read STDIN, $_, 512; print $_ x 100001' | lz4 -q >many
past_limit 'one with too many members' '100000 members' many

assert_silent 'no temporary file is left' find tmp -name 'cmdrec*'
assert_status 'with nowhere for one' 1 env TMPDIR=missing cmdrec-dump fleet.zip
assert_match 'the message says what to do' 'set TMPDIR' "$stderr"
assert 'a directory needs none' env TMPDIR=missing cmdrec-dump -o /dev/null fleet
rm zeros
