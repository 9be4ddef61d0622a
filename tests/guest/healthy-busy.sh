# SPDX-License-Identifier: GPL-2.0-or-later
#
# Machines that are only busy or idle, side by side, with the default stall_ms: a deep queue on a
# slow disk, a cgroup at its limit, a resync, a frozen file system, brief suspends under readahead,
# an idle suspended device, and nbd before it is connected. None is an incident.
# shellcheck disable=SC2016
devices=(virtio virtio virtio virtio virtio)

start_deep_queue() {
	load_scsi_debug delay=10 fake_rw=1
	echo 1 >/sys/block/sda/device/queue_depth
	set_attributes /sys/block/sda/queue/ scheduler=mq-deadline nr_requests=512 nomerges=2
	fio --name=deep --filename=/dev/sda --direct=1 --rw=randread --ioengine=libaio --iodepth=300 \
		--size=1200k --output=/dev/null &
	deep=$!
}

start_throttled_reader() {
	limit_io slow vda rbps=16
	in_cgroup slow start_reader throttled vda 800
}

start_resync() {
	make_array md0 raid1 vdb vdc
	set_attributes /sys/block/md0/md/ sync_speed_min=100 sync_speed_max=100
}

start_frozen_writer() {
	make_ext4 vdd /run/frozen
	fsfreeze --freeze /run/frozen
	touch /run/frozen/file &
	writer=$!
}

# dm fails readahead while it is suspended, and the reader then asks again.
suspend_under_readahead() {
	local reader

	for _ in 1 2 3; do
		dm suspend --nolockfs brief
		dd if=/dev/dm-0 of=/dev/null bs=64k count=16 status=none &
		reader=$!
		wait_for grep -q '^State:.D' "/proc/$reader/status"
		dm resume brief
		wait $reader
	done
}

guest() {
	load_cmdrec stall_ms=5000
	load_drivers
	make_linear brief vde
	make_dm idle '0 2048 zero'
	dm suspend idle
	start_frozen_writer
	start_resync
	start_throttled_reader
	start_deep_queue

	trace_start block:block_bio_complete
	suspend_under_readahead
	trace_stop io
	modprobe nbd
	dd if=/dev/nbd1 of=/dev/null count=1 status=none
	connect_nbd nbd0
	read_sectors nbd0 800

	wait_for waiting throttled
	wait $deep
	outlast_stall_ms
	cp /proc/mdstat "/proc/$writer/wchan" "$OUT"
	capture busy

	start_reader control dm-1 0
	wait_for stalled dm-1
	capture control
}

check() {
	assert_query 'requests waited 10 s for the slow disk' true busy 'commands | length > 0' -d sda --waited 10s
	assert_waiting "the cgroup's reader is shown as waiting" busy throttled
	assert_match 'the array was in resync' 'resync =' "$(<mdstat)"
	assert_match 'the writer was frozen' 'percpu_rwsem_wait' "$(<wchan)"
	assert_match 'dm declined readahead' ' RA .*\[-5\]' "$(<io.trace)"
	assert_query 'nbd works once it is connected' ok busy 'commands[].outcome' -d nbd0 --lba 800
	assert_healthy 'all of that' busy
	assert_no_match "the kernel's log has no stall but the last" 'cmdrec: (sd|vd|md|nbd|dm-0)' "$(<dmesg)"
	assert_query 'a real stall is noticed among them' 'dm-1 suspended' control \
		'stalls[] | "\(.device) \(.reason)"'
}
