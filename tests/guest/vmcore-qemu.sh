# SPDX-License-Identifier: GPL-2.0-or-later
#
# QEMU dumps a guest as `virsh dump` has it do, with and without the note of a vmcoreinfo device.
# Each dump tells what a live read told. Page table isolation is on and the CPUs are in user mode,
# so their own page tables do not map the kernel.
# shellcheck disable=SC2154

cannot=debug # which is built without page table isolation
devices=('nvme bad=4660')
memory=256
cmdline="mitigations=auto pti=on HOST_OUT=$OUT"
qemu_args=(-device vmcoreinfo)
formats='elf kdump-zlib kdump-raw-zlib'
# QEMU takes long to list the mappings, so only `make check-all` asks for them. Such a dump has only
# what some CPU maps, so it is made while the CPUs are idle in the kernel.
paging=''
[[ ${KERNEL-} == 6.12 ]] || paging=paging

# dump_guest NAME FORMAT...: QEMU knows $OUT by the host's path.
dump_guest() {
	local format how there

	there=$(grep -oP 'HOST_OUT=\K\S+' /proc/cmdline)
	for format in "${@:2}"; do
		how="\"paging\": false, \"format\": \"$format\""
		[[ $format != paging ]] || how='"paging": true'
		qmp dump-guest-memory "{\"protocol\": \"file:$there/$1.$format\", $how}"
	done
}

# shellcheck disable=SC2086
guest() {
	local cpu spinners=()

	grep -qw pti /proc/cpuinfo
	load_cmdrec
	load_drivers
	must_fail read_sectors nvme0n1 4656
	wait_for settled
	capture live
	dump_guest plain $paging
	for cpu in 0 1; do
		taskset -c $cpu nice awk 'BEGIN { for (;;); }' &
		spinners+=($!)
	done
	dump_guest plain $formats
	modprobe qemu_fw_cfg
	dump_guest noted $formats
	kill "${spinners[@]}"
	must_fail wait "${spinners[@]}"
	dump_guest noted $paging
}

commands_of() {
	query "$1" 'commands[] | del(.wall_ns, .dmesg_ns)'
}

# note_size DUMP: of the VMCOREINFO note in an ELF dump, or nothing.
note_size() {
	readelf -nW "$1" | awk '$1 == "VMCOREINFO" { print $2 }'
}

check() {
	local name format

	assert_silent "without the device's driver, a dump has no note" note_size plain.elf
	assert_match "with it, it has" '^0x' "$(note_size noted.elf)"
	assert_query "the live read has the failure" 4656 live '.[0].first_failure.lba' --triage
	commands_of live >live.commands
	for name in plain noted; do
		for format in $formats $paging; do
			assert "the $name $format dump reads" \
				dump "./$name.$format" --format bin -o got.bin
			assert_same "and holds the same commands" live.commands <(commands_of got)
		done
	done

	zstd -qf -1 plain.elf -o plain.zst
	assert_same "so does a compressed one" live.commands <(commands_of ./plain.zst)
	head -c 100000 plain.elf >short
	assert_status "one that is cut before its page tables is refused" 1 dump ./short
	assert_match "as cut" 'is cut' "$stderr"
	head -c -5000 plain.kdump-zlib >short
	assert_status "one that is cut near its end is damaged" 3 dump ./short
}
