# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Process 1 of the guest: finishes the boot, runs the job's scenarios and powers off.

(($$ == 1)) || exit 1
export HOME=/root LC_ALL=C KVMLINUX KERNEL_DIR INITRAMFS BASE_CMDLINE
. "$LAB/scenario.sh"

set_up() {
	mount --bind /results "$RESULTS"
	mount --bind "$KERNEL_DIR/lib/modules" /lib/modules
	base_modules=$(loaded_modules)
}

loaded_modules() {
	local name _

	[[ -e /proc/modules ]] || return 0
	while read -r name _; do
		echo "$name"
	done </proc/modules
}

# announce SECONDS: tells the host what is running, and for how long it may.
announce() {
	echo "$1 $NAME" >/dev/ttyS1
}

# run_function NAME FILE: runs one of the scenario's functions in a process of its own.
run_function() {
	if [[ $LAB_TERMINAL == yes ]]; then
		setsid -cw "$LAB/guest/call" "$@" <>/dev/ttyS2 >&0 2>&0
	else
		timeout -k 10 "$timeout" "$LAB/guest/call" "$@" </dev/null >>"$OUT/guest.log" 2>&1
	fi
}

# Unloads the modules that the scenario loaded, newest first. Succeeds only if there were none.
unload_modules() {
	local name added=()

	for name in $(loaded_modules); do
		[[ $'\n'$base_modules$'\n' == *$'\n'$name$'\n'* ]] || added+=("$name")
	done
	((${#added[@]})) || return 0
	rmmod "${added[@]}"
	return 1
}

# Undoes what a scenario did. Fails if the guest is no longer as good as new.
reset_guest() {
	local _

	kill -KILL -1
	[[ ! -d /sys/module/dm_mod ]] || dmsetup remove_all
	rmdir /sys/kernel/tracing/instances/*/
	rm -f /etc/modprobe.d/*
	for _ in {1..10}; do
		unload_modules && return
	done
	return 1
}

# Once a boot, as it is slow. An object counts as leaked only once it has been unreferenced for 5 s
# and for two scans.
scan_for_leaks() {
	local kmemleak=/sys/kernel/debug/kmemleak

	# Lockdown forbids it.
	! grep -q '\[integrity\]' /sys/kernel/security/lockdown || return 0
	reset_guest 2>/dev/null
	[[ ! -d /sys/module/cmdrec ]] || rmmod cmdrec
	sleep 5
	{ echo scan >$kmemleak && echo scan >$kmemleak && cat $kmemleak ||
		echo 'BUG: the scan for leaks failed'; } >"$OUT/kmemleak"
}

# run_scenario FILE IS_LAST: fails if no other scenario should follow it in this boot.
run_scenario() {
	local status started=$SECONDS

	load_scenario "$1"
	mkdir -p "$OUT"
	announce "$timeout"
	echo "<4>lab: starting $NAME" >/dev/kmsg
	run_function guest "$1"
	status=$?
	echo "$status $((SECONDS - started))" >"$OUT/status"

	announce 0
	if ((status == 0 && !$2)); then
		reset_guest 2>/dev/null || status=1
	fi
	if [[ -e /sys/kernel/debug/kmemleak ]] && ((status || $2)); then
		scan_for_leaks
	fi
	dmesg -c >>"$OUT/dmesg"
	return $status
}

save_vmcore() {
	load_scenario "$1"
	announce "$timeout"
	dd if=/proc/vmcore of="$OUT/vmcore.raw" bs=4M status=none 2>>"$OUT/guest.log" ||
		rm "$OUT/vmcore.raw"
	! declare -F in_kdump >/dev/null || run_function in_kdump "$1"
	echo $? >"$OUT/status.kdump"
	dmesg >"$OUT/dmesg.kdump"
}

set_up
if [[ -e /proc/vmcore ]]; then
	save_vmcore "${SCENARIOS[0]}"
else
	for file in "${SCENARIOS[@]}"; do
		[[ $file == "${SCENARIOS[-1]}" ]] && last=1 || last=0
		run_scenario "$file" "$last" || break
	done
fi
# QEMU takes a reboot as the end. Unlike a power-off, this one waits for no device.
echo b >/proc/sysrq-trigger || /run/busybox reboot -f
