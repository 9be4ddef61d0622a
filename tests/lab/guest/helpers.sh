# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario's guest(). No udev runs, so a driver is loaded only when it is asked for.
# shellcheck disable=SC2154

# wait_for COMMAND...: repeats it until it succeeds, for $WAIT seconds (default 120).
wait_for() {
	local deadline=$((SECONDS + ${WAIT:-120} * patience))

	until "$@"; do
		if ((SECONDS > deadline)); then
			echo "gave up waiting for: $*" >&2
			return 1
		fi
		sleep 0.1
	done
}

# must_fail COMMAND...: unlike "! COMMAND", ends the scenario if COMMAND succeeds.
must_fail() {
	"$@" || return 0
	echo "succeeded, but should have failed: $*" >&2
	return 1
}

# lacks WHAT: ends a scenario that this kernel cannot run. It is reported, and is no pass.
lacks() {
	echo "$1" >"$OUT/lacks"
	exit 1
}

modprobe() {
	local error

	error=$(command modprobe "$@" 2>&1) && return
	if [[ $error =~ Module\ ([^ ]+)\ not\ found\ in && ${BASH_REMATCH[1]} != cmdrec ]]; then
		lacks "the module ${BASH_REMATCH[1]}"
	fi
	echo "$error" >&2
	return 1
}

# need_as_modules NAME...: for a scenario that must see those drivers come or go.
need_as_modules() {
	local name

	for name; do
		[[ $(modinfo -n "$name") != '(builtin)' ]] || lacks "$name as a module"
	done
}

# load_drivers: those for the scenario's devices; returns when every disk has appeared.
load_drivers() {
	local device type serial disk
	local -A count=() modules=([scsi]='virtio_scsi sd_mod' [sata]='ahci sd_mod' [nvme]=nvme
		[uas]='xhci_pci uas sd_mod' [usb]='xhci_pci usb_storage sd_mod' [virtio]=virtio_blk
		[cdrom]='ahci sr_mod')

	for device in "${devices[@]}"; do
		type=${device%% *}
		serial=${type^^}$((count[$type]++))
		[[ ! $device =~ serial=([^ ]+) ]] || serial=${BASH_REMATCH[1]}
		# shellcheck disable=SC2086
		modprobe -a ${modules[$type]}
		if [[ $type == cdrom ]]; then
			wait_for test -b "/dev/sr$((count[$type] - 1))"
		else
			disk=$(disk_by_serial "$serial")
			echo "$serial $disk" >>"$OUT/disks"
		fi
	done
}

# disk_by_serial SERIAL: waits for that disk, and prints its name (sda, nvme0n1).
disk_by_serial() {
	wait_for find_disk "$1"
}

find_disk() {
	local match

	# The serial ends the file, but for padding. A usb-storage disk has only its USB device's.
	for match in $(grep -lsaE "$1[ [:cntrl:]]*\$" /sys/block/*/{serial,device/{serial,vpd_pg80}} \
		/sys/block/sd*/device/../../../../serial || true); do
		match=${match#/sys/block/}
		disk_ready "${match%%/*}" && return
	done
	return 1
}

# Prints the name once the disk opens, which it does not until its partitions have been read.
disk_ready() {
	[[ -b /dev/$1 ]] && { : <"/dev/$1"; } 2>/dev/null && echo "$1"
}

# load_scsi_debug [OPTION=VALUE]...: prints the name of its first disk.
load_scsi_debug() {
	modprobe sd_mod
	modprobe scsi_debug "$@"
	wait_for scsi_debug_disks | sed -n 1p
}

# scsi_debug_disks: prints the names of those that exist now, in order of address.
scsi_debug_disks() {
	local path

	for path in /sys/bus/pseudo/drivers/scsi_debug/adapter*/host*/target*/*/block/*; do
		disk_ready "${path##*/}" || return
	done
}

# load_scsi_debug_disks COUNT [OPTION=VALUE]...: prints the names of that many, on one line.
load_scsi_debug_disks() {
	load_scsi_debug "${@:2}" >/dev/null
	wait_for has_scsi_debug_disks "$1"
	scsi_debug_disks | paste -sd ' '
}

has_scsi_debug_disks() {
	(($(scsi_debug_disks | wc -l) == $1))
}

# scsi_debug_set OPTION=VALUE...: changes them while it is loaded.
scsi_debug_set() {
	local option

	for option; do
		echo "${option#*=}" >"/sys/bus/pseudo/drivers/scsi_debug/${option%%=*}"
	done
}

# cmdrec_set PARAMETER=VALUE
cmdrec_set() {
	echo "${1#*=}" >"/sys/module/cmdrec/parameters/${1%%=*}"
}

# read_sectors DISK SECTOR [COUNT]: one direct read of COUNT (default 8) 512-byte sectors.
read_sectors() {
	dd if="/dev/$1" of=/dev/null iflag=direct,skip_bytes skip=$(($2 * 512)) \
		bs=$((${3:-8} * 512)) count=1 status=none
}

# write_sectors DISK SECTOR [COUNT]: one direct write, of zeros.
write_sectors() {
	dd if=/dev/zero of="/dev/$1" oflag=direct,seek_bytes seek=$(($2 * 512)) \
		bs=$((${3:-8} * 512)) count=1 conv=nocreat status=none
}

# in_flight DISK [COUNT]: whether the driver holds at least COUNT (default 1) of its requests.
in_flight() {
	local reads writes

	read -r reads writes <"/sys/block/$1/inflight"
	((reads + writes >= ${2:-1}))
}

# capture NAME: saves the ring as $OUT/NAME.bin and the status as $OUT/NAME.status.
capture() {
	cat /proc/cmdrec/ring >"$OUT/$1.bin"
	cat /proc/cmdrec/status >"$OUT/$1.status"
}

# trace_start EVENT...: starts ftrace on events such as scsi or nvme:nvme_setup_cmd, whose driver
# must be loaded. $TRACE_KB is the buffer for each CPU.
trace_start() {
	trace-cmd start -B lab -b "${TRACE_KB:-8192}" "${@/#/-e}"
}

# trace_stop NAME: saves the events as $OUT/NAME.trace, one to a line. Fails if any was lost.
trace_stop() {
	local instance=/sys/kernel/tracing/instances/lab

	echo 0 >$instance/tracing_on
	must_fail grep -E 'overrun: [1-9]|dropped events: [1-9]' $instance/per_cpu/*/stats
	grep -v '^#' $instance/trace >"$OUT/$1.trace" || (($? == 1))
	rmdir $instance
}

# arm_kdump: loads the capture kernel. panic_now does, unless the scenario already has.
arm_kdump() {
	local way=(--kexec-syscall --no-checks)

	[[ -e /proc/kcore ]] || way=(--kexec-file-syscall)
	kexec --load-panic "${way[@]}" "$KERNEL_DIR/vmlinuz" --initrd="$INITRAMFS" \
		--append="$BASE_CMDLINE LAB_JOB=$LAB_JOB nr_cpus=1 reset_devices $cmdline"
}

# expect_panic: for a scenario that goes on to make the kernel panic by itself.
expect_panic() {
	[[ -z $kdump || $(</sys/kernel/kexec_crash_loaded) == 1 ]] || arm_kdump
	dmesg >"$OUT/dmesg"
	echo "0 $SECONDS panic" >"$OUT/status"
}

# panic_now: does not return.
panic_now() {
	expect_panic
	echo c >/proc/sysrq-trigger
}

# load_cmdrec [PARAMETER=VALUE]...: an overloaded host must not make commands slow or stall a disk.
load_cmdrec() {
	modprobe cmdrec slow_ms=600000 stall_ms=600000 "$@"
}

# set_timeout DISK SECONDS: for a SCSI disk's commands, and for those that recovery sends it.
set_timeout() {
	echo "$2" | tee "/sys/block/$1/device/"{timeout,eh_timeout} >/dev/null
}

# hang DISK COMMAND...: starts a program whose first command scsi_debug never answers. Sets $hung.
hang() {
	scsi_debug_set opts=4 every_nth=1
	"${@:2}" &
	# shellcheck disable=SC2034
	hung=$!
	wait_for has_outstanding "$1"
	# From here on, the driver logs its aborts and resets.
	scsi_debug_set every_nth=0 opts=0x2000
}

# Unlike in_flight, this counts SCSI pass-through commands, and gives the driver time to take them.
has_outstanding() {
	{ in_flight "$1" || grep -qs '^[1-9]' "/sys/block/$1/device/device_busy"; } && sleep 0.2
}

# inject DISK RULE...: scsi_debug's error injection, from Linux 6.7.
inject() {
	local device rule

	device=$(readlink "/sys/block/$1/device")
	for rule in "${@:2}"; do
		echo "$rule" >"/sys/kernel/debug/scsi_debug/${device##*/}/error"
	done
}

# read_many DISK COUNT [FIO_OPTION]...: that many direct 4 KiB reads on every CPU.
read_many() {
	echo 2 >"/sys/block/$1/queue/nomerges"
	fio --name=reads --filename="/dev/$1" --direct=1 --rw=randread --norandommap --size=1M \
		--io_size=$(($2 * 4))k --numjobs="$(nproc)" --cpus_allowed="0-$(($(nproc) - 1))" \
		--cpus_allowed_policy=split --output=/dev/null "${@:3}"
}

# read_deeply DISK COUNT: reads that many blocks of scsi_debug from 1 MiB on, 64 at a time. Each
# takes so long that even a slow guest has dozens of them out.
read_deeply() {
	echo 2 >"/sys/block/$1/queue/nomerges"
	scsi_debug_set delay=50
	fio --name=deep --filename="/dev/$1" --direct=1 --rw=randread --ioengine=libaio \
		--iodepth=64 --offset=1M --io_size=$(($2 * 4))k --output=/dev/null
}

# settled: whether cmdrec holds no attempt, and no step of recovery.
settled() {
	grep -q '^in flight 0$' /proc/cmdrec/status
}
