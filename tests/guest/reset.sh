# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154,SC2016
#
# One machine is reset by a watchdog, SysRq-b and a panic, each time with a read hanging, and each
# next boot tells of it. Its RAM is from reserve_mem= where the kernel has that, or else memmap=. 6.1
# also tries wrong addresses, a small region and an orderly reboot, which need no more than memmap=.
kernels='6.1 6.12'
qemu_args=(-device i6300esb)
if [[ ${KERNEL-} == 6.1 ]]; then
	cmdline='memmap=8M$0x10000000 memmap=64K$0x11000000 memmap=1M!0x12000000'
	ways=(watchdog sysrq panic reboot)
else
	cmdline='reserve_mem=8M:2M:cmdrec nokaslr memmap=8M$0x10000000'
	ways=(watchdog sysrq panic)
fi
SMALL=persist=64K@0x11000000

declare -gA REFUSED=(
	[8M@0x18000000]='the kernel is using that RAM'
	[16M@0x10000000]='the kernel is using that RAM'
	[64K@0xfec00000]="not all of it is RAM in the firmware's map"
	[128K@0x2ffe0000]="not all of it is RAM in the firmware's map"
	[1M@0x12000000]='set aside for a pmem disk'
	[4K@0x10000000]='too small'
	[1M@0x10000100]='multiples of the page size'
	[8M]='takes SIZE@ADDRESS'
)

# previous NAME: as capture does, and what cmdrec-dump makes of it.
previous() {
	cmdrec-dump --previous --triage --check >"$OUT/$1.txt" 2>&1 || echo "status $?" >>"$OUT/$1.txt"
	cat /proc/cmdrec/previous >"$OUT/$1.bin" || rm "$OUT/$1.bin"
	cat /proc/cmdrec/status >"$OUT/$1.status"
}

try_wrong_addresses() {
	local wrong

	for wrong in "${!REFUSED[@]}"; do
		load_cmdrec "persist=$wrong" kprobes=0
		read_sectors sda 777
		capture "$wrong"
		dmesg | grep 'cmdrec: reserved' | tail -n 1 >"$OUT/$wrong.log"
		[[ $wrong != 8M ]] || previous refused
		rmmod cmdrec
	done
	load_cmdrec kprobes=0
	previous none
	rmmod cmdrec
}

# The first disk fails, and is then so busy that only its incident has the lead-up.
fail_sda() {
	read_sectors sda $((100 + boot))
	must_fail read_sectors sda 4660
	read_many sda 600
	read_sectors sdc $((300 + boot))
	read_sectors sda $((200 + boot))
}

fill_small_region() {
	load_cmdrec $SMALL kprobes=0
	fail_sda
	rmmod cmdrec
}

hang_sdb() {
	set_timeout sdb 600
	hang sdb read_sectors sdb $((1000 + boot))
	wait_for mirrored
	mark "hanging.$boot"
}

after_first_reset() {
	rmmod cmdrec
	if [[ $KERNEL == 6.1 ]]; then
		load_cmdrec $SMALL kprobes=0
		previous small
		rmmod cmdrec
	fi
	load_cmdrec "$region" kprobes=0
	cat /sys/kernel/debug/cmdrec/previous >"$OUT/reloaded.bin"
	mkdir "$OUT/saved"
	for _ in 1 2; do
		"$ROOT/packaging/save-previous" "$OUT/saved" >>"$OUT/logged"
	done
	for _ in 1 2; do
		date -u '+[2] [00000] [~~  ] [reboot] [~] [6] [0.0.0.0] [%FT%T,000000+00:00]' -d 1min
	done | utmpdump -r >/var/log/wtmp
	previous earlier
}

guest() {
	local way region=persist=8M@0x10000000

	! grep -qw reserve_mem_find_by_name /proc/kallsyms || region=log=1
	next_boot
	way=${ways[boot - 1]-}
	[[ -z $way ]] || load_scsi_debug_disks 3 num_tgts=3 opts=2 delay=0 >/dev/null
	if [[ $boot == 1 && $KERNEL == 6.1 ]]; then
		try_wrong_addresses
		fill_small_region
	fi
	load_cmdrec "$region" kprobes=0
	previous "after.$((boot - 1))"
	((boot != 2)) || after_first_reset

	if [[ -z $way ]]; then
		mkdir "$OUT/last"
		"$ROOT/packaging/save-previous" "$OUT/last" >"$OUT/last/logged"
		return
	elif [[ $way != reboot ]]; then
		fail_sda
		hang_sdb
	fi
	allow_reset
	[[ $way != @(panic|reboot) ]] || read_sectors sdc 999
	reset_by "$way"
}

# check_night BOOT ENDING
check_night() {
	local it=after.$1 way=${ways[$1 - 1]}

	assert_query "$way: it is that boot's, whole, and says how it ended" \
		"$(<"boot_id.$1") previous $2 0" "$it" \
		'.[0] | "\(.boot_id) \(.source) \(.previous.ending) \(.previous.left_out | length)"'
	assert_query "$way: the read is in flight" "sdb $((1000 + $1))" "$it" \
		'commands[] | "\(.device) \(.lba)"' --in-flight
	assert_query "$way: the media error follows its lead-up" "[$((100 + $1)),4660]" "$it" \
		'commands | map(.lba)' --errors -B 1 --comm dd
	assert_query "$way: the busy disk's last command" $((200 + $1)) "$it" 'commands[].lba' -d sda -n 1
	assert_range "$way: and the 256 before it" 256 any "$(query "$it" 'commands | length' -d sda --comm fio)"
	assert_query "$way: the quiet disk's" $((300 + $1)) "$it" 'commands[0].lba' -d sdc --comm dd
	assert_match "$way: the triage names the failure, and finds trouble" \
		'FAILURE .* sda .*Unrecovered read error at 4660.*sdb: READ\(10\) 100.*status 4' \
		"$(tr -d '\n' <"$it.txt")"
}

check_wrong_addresses() {
	local wrong

	for wrong in "${!REFUSED[@]}"; do
		assert_match "$wrong: status has the reason" "REFUSED: .*${REFUSED[$wrong]}" "$(<"$wrong.status")"
		assert_match "$wrong: so has the log" "${REFUSED[$wrong]}" "$(<"$wrong.log")"
		assert_query "$wrong: and it records" 777 "$wrong" 'commands[].lba' --comm dd
	done
	assert_match '--previous points to the refusal' 'RAM was refused.*status 1' "$(xargs <refused.txt)"
	assert_match 'or says that there is no region' 'no RAM is reserved.*status 1' "$(xargs <none.txt)"
}

check_small_region() {
	assert_query 'a small region keeps the error and its lead-up' '[101,4660]' small \
		'commands | map(.lba)' --errors -B 1 --comm dd
	assert_query "and each disk's very last command" '[301,201]' small 'commands | map(.lba)' --comm dd -n 2
	assert_match 'and says what it left out' "Left out: some of the disks' last commands" \
		"$(tr -s '\n ' ' ' <small.txt)"
	assert_match 'and that the module was unloaded' 'cmdrec was unloaded then' "$(<small.txt)"
}

check_views() {
	local view

	for view in --stats --devices --format={text,hex,json,bin,pcapng,html,fio,prometheus}; do
		assert_status "$view reads it" 0 dump after.1 "$view" -d sda -o view
	done
	dump after.3 --format bin -o copy.bin
	assert_match 'a copy still says how the boot ended' 'in a kernel panic' "$(dump copy)"
}

check() {
	assert_match 'the first boot finds nothing' 'the reserved RAM held none.*status 1' "$(xargs <after.0.txt)"
	check_night 1 unknown
	check_night 2 unknown
	check_night 3 panic
	assert_range 'an idle machine is heard from until the watchdog fires' "$(<hanging.1.ns)" any \
		"$(query after.1 '.[0].time_ns')"
	assert_query 'a panic keeps the very last read' 999 after.3 'commands[].lba' -d sdc -n 1
	check_views
	assert 'reloading the module keeps it' cmp after.1.bin reloaded.bin
	assert_match 'wtmp shows when another boot came between' 'NOT THE LAST BOOT' "$(tr -s '\n ' ' ' <earlier.txt)"
	assert_no_match 'and only then' 'NOT THE' "$(cat after.*.txt)"

	assert_eq 'the service logs one line, though it runs twice' 1 "$(wc -l <logged)"
	assert_match 'which names the failure' 'sda .*Unrecovered read error' "$(<logged)"
	assert_same 'and saves the capture' <(query after.1 'commands[].id') \
		<(query saved/*-previous.cmdrec 'commands[].id')
	[[ $KERNEL == 6.1 ]] || return 0

	check_wrong_addresses
	check_small_region
	assert_query 'an orderly reboot keeps the very last read' 999 after.4 'commands[].lba' -d sdc --op read -n 1
	assert_match 'and shows no failure' 'orderly reboot.*No failure' "$(xargs -d '\n' <after.4.txt)"
	assert_eq 'and the service neither saves nor logs' 'last/logged 0' "$(find last -type f -printf '%p %s')"
}
