# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The machine of the benchmark's scenarios. One of its nanoseconds is one instruction, so long
# as it never idles. A device of QEMU's completes in the host's time, so most of its disks live
# inside it.
# shellcheck disable=SC2034

cpus=1
memory=1536
timeout=3600
qemu_args=(-icount 'shift=0,sleep=off')
# shellcheck disable=SC2016
cmdline='memmap=8M$0x10000000'
PERSIST=persist=8M@0x10000000

declare -gA disks=() events=(
	[scsi]='scsi:scsi_dispatch_cmd_start scsi:scsi_dispatch_cmd_done'
	[slow]='scsi:scsi_dispatch_cmd_start scsi:scsi_dispatch_cmd_done'
	[other]='block:block_rq_issue block:block_rq_complete'
	[nvme]='nvme:nvme_setup_cmd nvme:nvme_complete_rq'
)

# figure NAME VALUE: for report.awk.
figure() {
	echo "$1 $2" >>"$OUT/figures"
}

# add_disk KIND NAME
add_disk() {
	local scheduler

	wait_for disk_ready "$2"
	for scheduler in /sys/block/*/queue/scheduler; do
		[[ $(<"$scheduler") == none ]] || echo none >"$scheduler"
	done
	disks[$1]=$2
	echo "$1 $2" >>"$OUT/disks"
}

add_scsi() {
	add_disk scsi "$(load_scsi_debug delay=0 fake_rw=1 virtual_gb=4)"
	add_disk slow "${disks[scsi]}"
	echo 2 >"/sys/block/${disks[scsi]}/queue/nomerges"
}

add_null() {
	modprobe null_blk irqmode=0 nr_devices=2
	add_disk null nullb0
	add_disk other nullb0
}

add_sata() {
	load_drivers
	add_disk sata "$(disk_by_serial SATA0)"
}

add_dm() {
	add_disk dm "$(make_linear linear "${disks[scsi]}")"
}

# A loop target over the second null_blk. Multipath is on, as it is for most server drives.
add_nvme() {
	local target=/sys/kernel/config/nvmet

	modprobe nvme-loop
	mount -t configfs config /sys/kernel/config
	mkdir $target/subsystems/bench{,/namespaces/1} $target/ports/1
	echo 1 >$target/subsystems/bench/attr_allow_any_host
	echo -n /dev/nullb1 >$target/subsystems/bench/namespaces/1/device_path
	echo 1 >$target/subsystems/bench/namespaces/1/enable
	echo loop >$target/ports/1/addr_trtype
	ln -s $target/subsystems/bench $target/ports/1/subsystems/bench
	echo transport=loop,nqn=bench >/dev/nvme-fabrics
	add_disk nvme nvme0n1
}

# reads KIND FIRST COUNT [PAUSE_US]
reads() {
	case $1 in
	slow)
		scsi_debug_set ndelay=1100000
		bench-queued "/dev/${disks[$1]}" "$2" "$3" 160
		scsi_debug_set ndelay=0 delay=0
		;;
	sata) bench-queued "/dev/${disks[$1]}" "$2" "$3" 1 ;;
	*) bench-reads "/dev/${disks[$1]}" "${@:2}" ;;
	esac
}

# assert_recorded CAPTURE KIND FIRST COUNT: each of those reads is there, once and in order.
assert_recorded() {
	assert_same "$1 holds every $2 read that was timed" \
		<(seq $(($3 * 8)) 8 $((($3 + $4 - 1) * 8))) \
		<(dump "$1" --format json -d "$(disk "$2")" --lba $(($3 * 8))-$((($3 + $4) * 8 - 1)) |
			jq 'select(.type == "command" and .outcome == "ok" and .latency_ns > 0).lba')
}
