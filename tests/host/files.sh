# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# cmdrec-dump's input and output: files as people really have them, and writes that fail.

# refused NAME STATUS REGEX COMMAND...: one line on standard error says why.
refused() {
	assert_status "$1: status $2" "$2" "${@:4}"
	assert_match "$1: the message" "^cmdrec-dump: .*$3" "$stderr"
	assert_eq "$1: is one line" 1 "$(wc -l <<<"$stderr")"
}

synth-capture 3000 3 >good.bin
cmdrec-dump good.bin >good.txt
assert_eq 'every command is listed' 3000 "$(grep -c 'postgres\[4211\]' good.txt)"

gzip -k good.bin
assert_same 'standard input' good.txt <(cmdrec-dump <good.bin)
assert_same 'a pipe' good.txt <(dd if=good.bin bs=1001 status=none | cmdrec-dump -)
assert_same 'a FIFO' good.txt <(cmdrec-dump <(cat good.bin))
assert_same 'gzipped' good.txt <(cmdrec-dump good.bin.gz)
assert_same 'gzipped, in a pipe' good.txt <(gzip <good.bin | cmdrec-dump)
{ head -c 1001 good.bin | gzip && gzip </dev/null && tail -c +1002 good.bin | gzip; } >members.gz
assert_same 'gzipped in several members' good.txt <(cmdrec-dump members.gz)
assert_same 'the same by the byte' good.txt <(dd if=members.gz bs=1 status=none | cmdrec-dump)

# With no PATH, no outside program can do the unpacking.
for tool in gzip xz zstd bzip2 lz4; do
	$tool -c <good.bin >packed
	assert_same "packed by $tool" good.txt <(env PATH= "$(command -v cmdrec-dump)" packed)
	{ head -c 200000 good.bin | $tool && tail -c +200001 good.bin | $tool; } | head -c -500 >part
	refused "cut, by $tool" 3 'cut short' cmdrec-dump part
	refused "-f on $tool's" 1 'given to -f.*cat first' cmdrec-dump -f packed
done

: >empty
cmdrec-dump --format json -o good.json good.bin
cmdrec-dump --format pcapng -o good.pcapng good.bin
echo 'cmdrec 1.0.0: recording' >status.txt
sed 's/$/\r/' good.bin >crlf.bin
iconv -f latin1 -t utf16 good.bin >utf16.bin
iconv -f latin1 -t utf8 good.bin >utf8.bin
iconv -f latin1 -t utf8 good.bin.gz >utf8.gz
printf 'Welcome to web17, line %s\n' {1..40} >banner
head -c 100000 good.bin >cut.bin
head -c 20000 good.bin.gz >cut.gz
head -c 1000 /dev/zero >zeros

refused 'no such file' 1 'missing: No such file' cmdrec-dump missing
mkdir vacant
refused 'an empty directory' 1 'no capture or dump in vacant' cmdrec-dump vacant
refused 'an empty file' 1 'empty.*--live' cmdrec-dump empty
refused 'an empty pipe' 1 'standard input: empty.*--live' bash -c ': | cmdrec-dump'
refused 'its own text' 1 'own text, not a capture.*--format bin' cmdrec-dump good.txt
refused 'its own JSON' 1 'own JSON' cmdrec-dump good.json
refused 'the status file' 1 'status file' cmdrec-dump status.txt
refused 'a pcapng' 1 'Wireshark' cmdrec-dump good.pcapng
refused 'ssh -t' 1 'line ends.*ssh without -t' cmdrec-dump crlf.bin
refused 'PowerShell' 1 'UTF-16' cmdrec-dump utf16.bin
refused 'recoded' 1 'converted as text' cmdrec-dump utf8.bin
refused 'a recoded gzip' 1 'gzip file that was converted as text' cmdrec-dump utf8.gz
refused 'a login message' 1 'other bytes before it' cmdrec-dump <(cat banner good.bin)
refused 'the same before a gzip' 1 'text before it' cmdrec-dump <(cat banner good.bin.gz)
refused 'base64' 1 'base64 -d' cmdrec-dump <(base64 good.bin)
refused 'base64 of a gzip' 1 'base64 -d' cmdrec-dump <(base64 good.bin.gz)
assert_same 'a tar archive' good.txt <(cmdrec-dump <(tar c good.bin))
assert_same 'a gzipped one' good.txt <(tar cz good.bin | cmdrec-dump)
refused 'anything else' 1 'not a capture' cmdrec-dump zeros
{ gzip <cut.bin && tail -c +100001 good.bin | gzip | sed 's/$/\r/'; } >crlf.gz
refused 'a gzip through ssh -t' 3 'copy as text.*gzip data goes wrong' cmdrec-dump crlf.gz
refused 'a cut gzip' 3 'cut short: its gzip data ends at' cmdrec-dump cut.gz
refused 'a cut file' 3 'cut short at byte 100000' cmdrec-dump cut.bin
assert_match 'what could be read is printed' 'READ\(10\)' "$stdout"
cut_text=$stdout
refused 'a cut file, then a capture' 3 'another capture begins at byte 100000' \
	cmdrec-dump <(cat cut.bin && synth-capture 500 5)
assert_eq 'the two are not mixed' "$cut_text" "$stdout"
{ head -c 100000 good.bin && head -c 20M /dev/zero; } | gzip -1 >bomb.gz
refused 'a gzip bomb' 3 'no section found' cmdrec-dump bomb.gz
refused 'an unknown device' 2 'known ones are: sda sdb nvme0n1' cmdrec-dump -d sdq good.bin
refused 'an unknown option' 2 'see --help' cmdrec-dump --nonsense

# after_end NAME REGEX FILE: the fault is named, and costs nothing.
after_end() {
	refused "$1" 3 "$2" cmdrec-dump "$3"
	assert_eq "$1: all is printed" "$(<good.txt)" "$stdout"
}

end="after the capture's end at byte $(stat -c %s good.bin)"
echo 'Connection to web17 closed.' >logout
printf '\037' >byte
for file in good.bin good.bin.gz; do
	after_end "$file twice" "trailing data $end.*another capture" <(cat $file $file)
	after_end "$file and a capture" "trailing data $end.*another capture" <(cat $file good.bin)
	after_end "$file, padded" "trailing data $end.*padding" <(cat $file zeros)
	after_end "$file and text" "trailing data $end.*text" <(cat $file logout)
	after_end "$file and a byte" "trailing data $end; it was not read" <(cat $file byte)
done
after_end 'a capture and a gzip' "trailing data $end.*a gzip file" <(cat good.bin good.bin.gz)

# A capture has checksums of its own, so gzip's trailer adds nothing.
{ head -c -8 good.bin.gz && printf 'CRC!' && tail -c 4 good.bin.gz; } >crc.gz
for lost in 1 4 8; do
	head -c -$lost good.bin.gz >short$lost.gz
done
for file in crc.gz short{1,4,8}.gz; do
	assert_status "$file, with a bad trailer, is whole" 0 cmdrec-dump "$file"
	assert_eq "$file: all is printed" "$(<good.txt)" "$stdout"
done
for lost in 12 20 50 500; do
	refused "a gzip short of $lost" 3 'cut short' cmdrec-dump <(head -c -$lost good.bin.gz)
done

synth-capture 6000 3 | head -c -1 >failure.bin
assert_status '--check comes before damage' 4 cmdrec-dump --check failure.bin
assert_status '--check passes a healthy capture' 0 cmdrec-dump --check good.bin

refused 'a full disk' 1 'No space left' bash -c 'cmdrec-dump good.bin >/dev/full'
assert_status 'a closed pipe' 1 bash -o pipefail -c 'cmdrec-dump good.bin 2>errors | head -1'
assert_silent 'needs no message' cat errors
refused 'no such directory' 1 'cannot write no/file' cmdrec-dump -o no/file good.bin
refused '--help to a full disk' 1 'No space left' bash -c 'cmdrec-dump --help >/dev/full'
assert_status 'bin to a terminal' 2 script -qec 'cmdrec-dump --format bin good.bin' /dev/null
assert_match 'is refused' 'not for a terminal' "$stdout"

mkdir out
echo precious >out/file
refused 'a write that fails midway' 1 'File too large' \
	bash -c 'ulimit -f 8; cmdrec-dump -o out/file good.bin'
assert_status 'a mistake' 2 cmdrec-dump -d sdq -o out/file good.bin
assert_eq 'leave the old file, and no other' 'precious file' "$(cat out/file) $(ls -A out)"

umask 022
ln -s file out/link
cmdrec-dump --format bin -o out/link good.bin
assert 'a symbolic link stays one' test -L out/link
assert_eq 'a capture is private' 600 "$(stat -c %a out/file)"
refused '-o on the input' 2 'is the input' cmdrec-dump -o out/link out/file
refused '-o on standard input' 2 'is the input' bash -c 'cmdrec-dump -o out/file <out/file'
refused '-f -o on the input' 2 'is the input' cmdrec-dump -f -o out/file out/file
refused '-f on no capture' 1 'not a capture' cmdrec-dump -f -o out/file zeros
assert_same 'none of them harms the file' good.txt <(cmdrec-dump out/file)
assert_status '-f -o with a known device' 0 cmdrec-dump -f -d sda -o followed good.bin
assert 'writes its commands' grep -q postgres followed
assert_status '-f with a device that never appears' 2 cmdrec-dump -f -d sda -d sdq good.bin
assert_match 'names it' "'sdq': the input ended" "$stderr"
refused '-f on a gzip' 1 'given to -f.*zcat' cmdrec-dump -f good.bin.gz
cmdrec-dump -o out/text good.bin
assert_eq 'text follows the umask' 644 "$(stat -c %a out/text)"

echo first >log
cmdrec-dump -o /dev/stdout good.bin >>log
assert_same '-o /dev/stdout appends as the shell does' <(echo first; cat good.txt) log
mkfifo fifo
cmdrec-dump -o fifo good.bin &
assert_same '-o writes into a FIFO' good.txt fifo
wait

assert_status '--help' 0 cmdrec-dump --help
assert_match 'has examples' '^  cmdrec-dump --triage' "$stdout"
assert_no_match 'within 80 columns' '.{81}' "$stdout"
assert_match '--version' '^cmdrec-dump [0-9]+\.[0-9]+' "$(cmdrec-dump --version)"
