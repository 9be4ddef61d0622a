# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario's guest(): I/O that waits, and what cmdrec has noticed of it.

# start_reader NAME DISK SECTOR: one direct read, in the background, by a process called NAME. Its
# pid is $!, and is saved as $OUT/NAME.pid.
start_reader() {
	ln -sf /usr/bin/dd "/run/$1"
	"/run/$1" if="/dev/$2" of=/dev/null iflag=direct,skip_bytes skip=$(($3 * 512)) bs=4k \
		count=1 status=none &
	echo $! >"$OUT/$1.pid"
}

# start_slow_reads: from now on nullb0 always has reads in flight, each for half a second.
start_slow_reads() {
	modprobe null_blk irqmode=2 completion_nsec=500000000
	# Its own limit is 5 s, past which the kernel would really fail them in a starved guest.
	echo 600000 >/sys/block/nullb0/queue/io_timeout
	fio --name=slow --filename=/dev/nullb0 --direct=1 --ioengine=libaio --iodepth=2 --thread \
		--time_based --runtime=1h --output=/dev/null &
	wait_for in_flight nullb0 2
}

# stalled DISK...: whether each has a stall that has not ended.
stalled() {
	local disk

	for disk; do
		grep -q "^  $disk .*, STALLED" /proc/cmdrec/status || return
	done
}

# waiting NAME...: whether cmdrec lists a waiting process of each name.
waiting() {
	local listed name

	listed=$(cmdrec-dump --live --triage --format json | grep -o '"waiting":\[[^]]*') || return
	for name; do
		[[ $listed == *"\"comm\":\"$name\""* ]] || return
	done
}

# outlast_stall_ms: lets enough time pass for a stall to be noticed, where there must be none.
outlast_stall_ms() {
	sleep $(($(</sys/module/cmdrec/parameters/stall_ms) / 1000 + 3))
}

# mark NAME: saves the time as $OUT/NAME.ns, by the clock of the records, to the last 10 ms.
mark() {
	local seconds _

	read -r seconds _ </proc/uptime
	echo "${seconds/./}0000000" >"$OUT/$1.ns"
}
