# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
#
# A vmcore as people keep it: compressed, or in its directory in /var/crash.

tar -xf "$ROOT/tests/data/1.0.0.tar.xz" vmcore
dump ./vmcore --format bin -o plain.bin
mkdir tmp

# The assertions have temporary files of their own.
cmdrec-dump() {
	TMPDIR=tmp command cmdrec-dump "$@"
}

reads_whole() {
	cmdrec-dump --format bin -o got.bin "$1" && cmp plain.bin got.bin
}

# refused NAME REGEX FILE
refused() {
	assert_status "$1 is refused" 1 cmdrec-dump "$3"
	assert_match "with its reason" "$2" "$stderr"
}

finished='commands[] | select(.outcome == "ok") | [.id, .raw, .latency_ns, .pid, .comm]'
query ./vmcore "$finished" | sort >whole
perl -0777 -ne 'print pack "a16 Q> Q> x4064 Q> Q>/a* q> q>", "makedumpfile", 1, 1, 0, $_, -1, -1' \
	vmcore >flat
head -c 300000 /dev/urandom >noise

for tool in gzip xz zstd bzip2 lz4; do
	$tool <vmcore >packed
	assert "$tool: a vmcore reads the same" reads_whole packed
	$tool <flat >packed
	assert "$tool: and so does a flattened one" reads_whole packed
	{ head -c 70000 vmcore | $tool && tail -c +70001 vmcore | $tool; } >packed
	assert "$tool: and one that was compressed in pieces" reads_whole packed

	{ $tool <vmcore && $tool <noise; } | head -c -1000 >packed
	assert_status "$tool: a cut file is damaged" 3 cmdrec-dump --format bin -o cut.bin packed
	assert_match "and says so" 'is cut' "$stderr"
	query cut "$finished" 2>/dev/null | sort >part || true
	assert_subset "it invents nothing" whole part

	{ $tool <vmcore && $tool <noise; } >packed
	printf 'wrong' | dd of=packed bs=1 seek=$(($(stat -c %s packed) - 100000)) conv=notrunc status=none
	refused "$tool: a file with wrong bytes" 'damaged' packed
done

{ cat vmcore && head -c 200M /dev/zero; } | zstd >sparse.zst
assert "a dump that is mostly zeros reads" reads_whole sparse.zst
{ head -c 9000 vmcore && head -c 1G /dev/zero; } | zstd >bomb.zst
refused "a file that unpacks to 30,000 times its size" 'over 10000 times its size' bomb.zst
assert_status "a copy that cannot be written fails" 1 \
	bash -c 'ulimit -f 16; TMPDIR=tmp cmdrec-dump sparse.zst'
assert_match "and names the place" 'temporary copy, in tmp: File too large; set TMPDIR' "$stderr"
assert "an empty TMPDIR counts as none" env TMPDIR= cmdrec-dump -o /dev/null flat
assert "no copy is ever left" rmdir tmp
refused "a compressed dump with nowhere to go" 'compressed dump needs .* set TMPDIR' sparse.zst
mkdir tmp

# in_directory DUMP [OTHER]...: the others hold text.
in_directory() {
	local other

	rm -rf crash
	mkdir crash
	if [[ $1 == *.xz ]]; then xz <vmcore; else cat vmcore; fi >"crash/$1"
	for other in "${@:2}"; do
		echo 'Kernel panic' >"crash/$other"
	done
	# A dump takes in the kernel's log that lies beside it, however it is named.
	cmdrec-dump --format bin -o plain.bin "crash/$1"
	assert "$1 is found beside ${*:2}" reads_whole crash
}

in_directory dump.202603010314 dmesg.202603010314 cmdrec-triage.txt
in_directory dump.202603010314.xz dmesg.202603010314 dump-incomplete
in_directory vmcore.202603010314 vmcore.202603010314.gz
in_directory vmcore vmcore-dmesg.txt kexec-dmesg.log
in_directory vmcore-incomplete vmcore-dmesg-incomplete.txt

printf 'LibvirtQemudSave\2\0\0\0' >saved
refused "libvirt's save image" 'save image.*virsh dump --memory-only' saved
printf 'PAGEDU64\17\0\0\0' >windows
refused "a win-dmp" 'Windows crash dump' windows
