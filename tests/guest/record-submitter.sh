# SPDX-License-Identifier: GPL-2.0-or-later
#
# Under mq-deadline with a full queue, another task dispatches most reads. Each still names the
# process that made it.
kernels='6.1 6.12'
shared=yes

guest() {
	local disk i pids=()

	load_cmdrec
	disk=$(load_scsi_debug delay=1 max_queue=2 fake_rw=1 virtual_gb=1)
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	trace_start scsi:scsi_dispatch_cmd_start
	for i in 1 2 3 4 5 6; do
		dd if="/dev/$disk" of=/dev/null iflag=direct bs=512 skip=$((i * 100000)) count=60 \
			status=none &
		pids+=($!)
		echo "$i dd $! 60" >>"$OUT/readers"
	done
	wait "${pids[@]}"
	trace_stop io
	capture ring
}

check() {
	query ring 'commands | map(select(.lba >= 100000 and .outcome == "ok" and .inferred == [])
		    | "\(.lba / 100000 | floor) \(.comm) \(.pid)") | group_by(.)[] | "\(.[0]) \(length)"' \
		>recorded
	assert_same 'each read names its reader, as seen and not inferred' readers recorded
	assert_range 'while ftrace names another task for many' 30 any \
		"$(grep READ_10 io.trace | grep -cv '^ *dd-')"
}
