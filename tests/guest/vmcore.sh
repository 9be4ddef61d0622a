# SPDX-License-Identifier: GPL-2.0-or-later
#
# A panic after heavy traffic, with a read hanging: the vmcore tells what a live read told, in
# every format, to cmdrec-dump and to crash.
# shellcheck disable=SC2154

kernels='6.1 6.12'
devices=(sata nvme)
memory=512
timeout=900
kdump=raw
[[ $filters == no ]] || kdump+=' elf compressed flattened'
# crash cannot open a dump of 6.12 that Debian 12's makedumpfile has filtered at -d 31.
[[ $symbols == no || $KERNEL == 6.1 ]] || kdump+=' full'
# Arm's capture kernel is larger.
[[ $arch == x86_64 ]] || memory=768

guest() {
	local quiet faulty hung busy cpu

	modprobe cmdrec
	load_drivers
	read -r quiet faulty hung busy < <(load_scsi_debug_disks 4 delay=0 num_tgts=4)
	echo "$quiet $faulty $hung $busy" >"$OUT/roles"
	arm_kdump

	read_sectors nvme0n1 0 # a driver that is built in sent its first commands too early
	read_sectors "$quiet" 7776
	scsi_debug_set opts=2
	dd if="/dev/$faulty" of=/dev/null iflag=direct bs=4k count=64 status=none
	must_fail read_sectors "$faulty" $((0x1230))

	echo 3600 >"/sys/block/$hung/device/timeout"
	scsi_debug_set opts=4 every_nth=1
	read_sectors "$hung" 8888 &
	wait_for in_flight "$hung"
	scsi_debug_set every_nth=0 opts=0 fake_rw=1 virtual_gb=1

	echo 1 >"/sys/block/$busy/device/rescan"
	for cpu in 0 1; do
		taskset -c $cpu dd if="/dev/$busy" of=/dev/null iflag=direct count=40000 status=none
	done
	# Or the stall could be noticed after the live read, and be in the dump alone.
	wait_for stalled "$hung"
	capture live
	panic_now
}

vmalloc_kb() {
	awk '$1 == "VmallocUsed:" { print $2 }' /proc/meminfo
}

in_kdump() {
	local before

	cmdrec-dump --format bin -o "$OUT/in-kdump.bin" /proc/vmcore
	before=$(vmalloc_kb)
	modprobe cmdrec depth=100000
	echo $(($(vmalloc_kb) - before)) >"$OUT/kdump-kb"
	find /proc /sys/kernel/debug -maxdepth 1 -name cmdrec >"$OUT/kdump-files"
}

# Everything but what moves with the moment of reading.
history() {
	query "$1" '.[] | select(.type == "command" or .type == "event") |
		del(.wall_ns, .dmesg_ns) | if .outcome == "in-flight" then del(.latency_ns) else . end'
}

clocks() {
	query "$1" 'commands[0] | [.wall_ns, .dmesg_ns]' -n 1
}

check_evidence() {
	local quiet faulty hung busy core=./vmcore.flattened

	read -r quiet faulty hung busy <roles
	[[ $filters == yes ]] || core=./vmcore.raw
	dump $core --format bin -o saved.bin
	assert_query "the traffic wrapped both CPUs' rings" true saved \
		'commands | group_by(.cpu) | map(length) | length == 2 and min >= 9990 and max < 11000' \
		-d "$busy"
	assert_query "a quiet disk's last command survives" 7776 saved 'commands[-1].lba' -d "$quiet"
	assert_query "the hung read alone is in flight" "[[\"$hung\",8888,\"dd\"]]" saved \
		'commands | map([.device, .lba, .comm])' --in-flight
	assert_query "and its disk is stalled" "[[\"$hung\",\"unanswered\"]]" saved \
		'stalls | map([.device, .reason])' --in-flight
	assert_query "the medium error survives" '[3,4660,61]' saved \
		'commands[-1] | [.sense_key, .failing_lba, .errno]' -d "$faulty"
	assert_query "and the 64 commands before it" true saved \
		'commands | map(select(.outcome == "ok") | .lba)[-64:] == [range(0; 512; 8)]' \
		-d "$faulty"
	assert_query "all three protocols are there" '["ata","nvme","scsi"]' saved \
		'commands | map(.protocol) | unique'
}

check_formats() {
	local format

	history live >live.history
	history ./vmcore.raw >raw.history
	assert_same "the vmcore holds the history of the live read" live.history raw.history
	assert_eq "and its devices, with their counts" "$(dump live --devices --format json |
		jq -c 'select(.type == "device")')" "$(dump ./vmcore.raw --devices --format json |
		jq -c 'select(.type == "device")')"

	assert_eq "on the same clocks, to the second" true "$(jq -n '[inputs] | transpose |
		length > 0 and all(.[0] - .[1] | fabs < 1e9)' <(clocks live) <(clocks ./vmcore.raw))"

	dump ./vmcore.raw --format bin -o raw.bin
	assert "/proc/vmcore reads the same inside the kdump kernel" cmp raw.bin in-kdump.bin
	for format in ${kdump#raw}; do
		assert "the $format dump reads" dump "./vmcore.$format" --format bin -o "$format.bin"
		assert "and the same" cmp raw.bin "$format.bin"
	done
}

# Commands for crash: Ctrl-C in mid-output, six times, noting its size after the first and last.
# shellcheck disable=SC2016
interruptions() {
	local round

	echo 'read -r _; kill -INT "$(cat crash.pid)"; cat >/dev/null' >interrupt
	echo '!echo $PPID >crash.pid'
	for round in 1 2 3 4 5 6; do
		echo 'cmdrec --format json | sh interrupt'
		echo "!grep VmData /proc/\$PPID/status | tr -dc 0-9 >crash.kb$round"
	done
}

logged() {
	query "$1" '.[] | select(.type == "log") | "\(.time_ns) \(.text)"' --log
}

check_crash() {
	local core=vmcore.flattened hung view

	[[ $KERNEL == 6.1 ]] || core=vmcore.full
	read -r _ _ hung _ <roles
	run_crash $core 'extend cmdrec.so' "$(interruptions)" 'help cmdrec > crash.help' 'cmdrec -d nosuch' \
		'cmdrec --root 1000' 'cmdrec --format bin' "cmdrec -d $hung > crash.hung" \
		'cmdrec --format bin -o crash.bin' 'cmdrec --triage > crash.triage' \
		'cmdrec --stats > crash.stats' 'cmdrec --format pcapng -o crash.pcapng' \
		'cmdrec --format html -o crash.html' 'log -m -d > crash.dmesg' >crash.out 2>&1

	assert_eq "Ctrl-C ends a command in crash" 6 "$(grep -c 'cmdrec: interrupted' crash.out)"
	assert_range "and leaks no capture" any 1024 $(($(<crash.kb6) - $(<crash.kb1)))
	assert_match "crash has help" '--in-flight' "$(<crash.help)"
	assert_match "names an unknown device" "nosuch.*$hung" "$(<crash.out)"
	assert_match "and a wrong root" 'root, at 1000' "$(<crash.out)"
	assert_match "keeps binary off the screen" 'give -o FILE' "$(<crash.out)"
	assert_match "then shows the hung read" 'READ.* 8888\+8 .*in flight' "$(<crash.hung)"
	makedumpfile --dump-dmesg vmcore.raw vmcore-dmesg.txt >/dev/null
	assert_match "has the kernel's log" 'medium error, dev' "$(logged crash)"
	assert_same "as kdump saves it beside the dump" <(logged ./$core) <(logged crash)
	cp crash.dmesg vmcore-dmesg.txt
	dump ./$core --format bin -o logged.bin
	assert "extracts the capture that cmdrec-dump does" cmp logged.bin crash.bin
	for view in triage stats; do
		assert_same "gives the same $view" <(dump ./$core --$view) crash.$view
	done
	for view in pcapng html; do
		dump ./$core --format $view -o own.$view
		assert "gives the same $view" cmp own.$view crash.$view
	done
	rm vmcore-dmesg.txt
}

# The only mode in which crash opens 6.12 at -d 31. It knows no module's symbols.
check_minimal() {
	local root

	root=$(od -An -t x8 -j $((roots[0] + 8)) -N 8 vmcore.raw)
	CRASH_OPTION=--minimal run_crash vmcore.compressed 'extend cmdrec.so' \
		'cmdrec --format bin -o found.bin' "cmdrec --root $root --format bin -o told.bin" >&2
	assert "crash --minimal finds the root" cmp logged.bin found.bin
	assert "or takes its address" cmp logged.bin told.bin
}

# A cut dump may lack anything, but what it gives is true.
check_cut() {
	local format size

	for format in raw compressed flattened; do
		[[ $kdump == *$format* ]] || continue
		size=$(stat -c %s vmcore.$format)
		head -c $((size - 5000)) vmcore.$format >short
		assert_status "a cut $format dump is damaged" 3 dump ./short --format bin -o cut.bin
		assert_match "and says so" 'is cut' "$stderr"
		history cut >cut.history 2>/dev/null || true
		assert_subset "it invents nothing" raw.history cut.history
		assert_range "and gives what it holds" 1 any "$(wc -l <cut.history)"

		truncate -s 200000 short
		assert_status "its first 200 kB are refused" 1 dump ./short
		assert_match "as cut" 'is cut' "$stderr"
	done
	rm short
}

# libkdumpfile refuses these, and then faults as it cleans up.
check_damaged() {
	local offset

	for offset in 430 435 442; do
		head -c 3000000 vmcore.compressed >short
		printf '\377' | dd of=short bs=1 seek=$offset conv=notrunc status=none
		assert_status "a dump with a wrong size at $offset is refused" 1 dump ./short
		assert_match "as damaged" 'damaged' "$stderr"
	done
	rm short
}

vmcoreinfo() {
	head -c 16384 vmcore.raw | sed -n "s/^$1=//p" | tr -d '\0'
}

# Wipes the top of the page tables in the file "short", as a cut before the kernel's image does.
behead() {
	local table offset address size

	table=$((0x$(vmcoreinfo 'SYMBOL(init_top_pgt)') - 0xffffffff80000000))
	table=$((table + $(vmcoreinfo 'NUMBER(phys_base)')))
	while read -r _ offset _ address size _; do
		((table < address || table >= address + size)) ||
			fallocate --punch-hole -o $((offset + table - address)) -l 4096 short
	done < <(readelf -lW vmcore.raw | grep LOAD)
}

check_salvage() {
	local offset crashed

	cp vmcore.raw short
	truncate -s -5000 short
	assert_status "a dump that is only cut" 3 dump ./short --format bin -o cut.bin
	behead
	assert_status "and one without the top of its page tables" 3 \
		dump ./short --format bin -o salvaged.bin
	assert "give the same" cmp cut.bin salvaged.bin

	offset=$(grep -obaF -m 1 CRASHTIME= short | cut -d : -f 1)
	crashed=$(vmcoreinfo CRASHTIME)
	printf CRASHTIME=%d $((crashed + 100)) | dd of=short bs=1 seek="$offset" conv=notrunc status=none
	assert_status "what an earlier boot left is not salvaged" 1 dump ./short
	assert_match "and the cause is named" 'is cut' "$stderr"
	rm short
}

# poke_root OFFSET VALUE: overwrites a 64-bit word of the root in the file "edited".
poke_root() {
	local root

	for root in "${roots[@]}"; do
		perl -e 'print pack "Q<", hex shift' "$(printf %x "$2")" |
			dd of=edited bs=1 seek=$((root + $1)) conv=notrunc status=none
	done
}

# direct_address OFFSET: where the kernel's map of all memory has that byte of the raw dump.
direct_address() {
	local offset address size

	while read -r _ offset address _ size _; do
		((offset > $1 || $1 >= offset + size)) || echo $((address + $1 - offset))
	done < <(readelf -lW vmcore.raw | grep LOAD)
}

# A root that is not in the modules' space, as on another architecture, takes the long search.
check_search() {
	cp vmcore.raw edited
	poke_root 8 "$(direct_address "${roots[-1]}")"
	assert "a search of every page finds the root" cmp raw.bin <(dump ./edited --format bin)
	assert_match "with progress on a terminal" 'searching for cmdrec: 1% of' \
		"$(script -qc 'cmdrec-dump -n 1 edited' /dev/null </dev/null)"

	poke_root 8 "$(direct_address $((roots[-1] - 4096)))"
	assert_status "a copy of a root is refused" 1 dump ./edited
	assert_match "as not running" 'no running cmdrec' "$stderr"

	poke_root 0 0x2e636572646d63c7
	assert_status "an unloaded root is refused" 1 dump ./edited
	assert_match "as unloaded" 'cmdrec had been unloaded' "$stderr"
	rm edited
}

check() {
	# Offsets in the raw dump. It has a page twice if the kernel's image once took that page.
	mapfile -t roots < <(LC_ALL=C grep -obUaF $'\xc7cmdrec!' vmcore.raw | cut -d : -f 1 |
		awk '$1 % 4096 == 0')
	check_evidence
	check_formats
	[[ $symbols == no ]] || check_crash
	[[ $KERNEL != 6.12 ]] || check_minimal
	check_cut
	[[ $filters == no ]] || check_damaged
	[[ $arch != x86_64 ]] || check_salvage
	check_search
	assert_range "in the kdump kernel, cmdrec takes no memory beyond its code" any 512 "$(<kdump-kb)"
	assert_silent "and makes no files" cat kdump-files
}
