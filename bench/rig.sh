# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# The machine of the benchmark's scenarios. One of its nanoseconds is one instruction, and its
# disks live inside it: a device of QEMU's would complete in the host's time, and ruin the count.
# shellcheck disable=SC2034

cpus=1
memory=1536
timeout=3600
qemu_args=(-icount 'shift=0,sleep=off')

declare -gA disks=() events=(
	[scsi]='scsi:scsi_dispatch_cmd_start scsi:scsi_dispatch_cmd_done'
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
}

add_null() {
	modprobe null_blk irqmode=0 nr_devices=2
	add_disk null nullb0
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
	bench-reads "/dev/${disks[$1]}" "${@:2}"
}

# assert_recorded CAPTURE KIND FIRST COUNT: each of those reads is there, once and in order.
assert_recorded() {
	assert_same "$1 holds every $2 read that was timed" \
		<(seq $(($3 * 8)) 8 $((($3 + $4 - 1) * 8))) \
		<(dump "$1" --format json -d "$(disk "$2")" --comm bench-reads --lba $(($3 * 8))-99999999 |
			jq 'select(.type == "command" and .outcome == "ok" and .latency_ns > 0).lba')
}
