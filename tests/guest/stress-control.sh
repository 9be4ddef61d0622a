# SPDX-License-Identifier: GPL-2.0-or-later
#
# Loading, unloading, toggling, clearing, snapshots, streams and CPU hotplug, under full load.
kernels='6.1 6.12'
devices=(sata nvme)
timeout=900

snapshots() {
	while [[ ! -e /tmp/stop ]]; do
		cat /proc/cmdrec/status /sys/kernel/debug/cmdrec/{brief,ring} >/dev/null 2>&1 || :
		timeout 0.5 cat /proc/cmdrec/stream >/dev/null 2>&1 || :
		sleep 0.3
	done
}

unload() {
	rmmod cmdrec 2>/dev/null
}

guest() {
	local disk file round load readers

	load_drivers
	disk=$(load_scsi_debug delay=0 opts=2 submit_queues=2)
	echo 1 >/proc/sys/kernel/printk
	fio --direct=1 --rw=randrw --size=4M --ioengine=libaio --iodepth=8 --time_based \
		--runtime=1h --continue_on_error=all --ignore_error=61 --fsync=32 --output=/dev/null \
		--name=scsi --filename="/dev/$disk" --name=nvme --filename=/dev/nvme0n1 \
		--name=sata --filename="/dev/$(disk_by_serial SATA0)" 2>/dev/null &
	load=$!
	wait_for in_flight nvme0c0n1
	snapshots &
	readers=$!

	for round in 1 2 3; do
		((round == 1)) || wait_for unload
		# CPU 1 gets its ring only when it comes back.
		echo 0 >/sys/devices/system/cpu/cpu1/online
		load_cmdrec depth=1024
		echo 1 >/sys/devices/system/cpu/cpu1/online
		cmdrec_set clear=1
		cmdrec_set enabled=0
		cmdrec_set enabled=1
		wait_for cmdrec_set "clear=$disk"
		capture "round$round"
	done

	touch /tmp/stop
	kill $load
	wait $load || :
	wait $readers
	taskset -c 1 dd if="/dev/$disk" of=/dev/null iflag=direct skip=12345 count=1 status=none
	wait_for settled
	capture ring

	# A blocked reader keeps the module, until it goes.
	for file in {/proc,/sys/kernel/debug}/cmdrec/stream; do
		exec 3<"$file"
		cat <&3 >/dev/null &
		exec 3<&-
		must_fail unload
		kill $!
		wait $! || :
	done
	unload
}

check() {
	local round

	for round in 1 2 3; do
		assert_query "snapshot $round is whole, with no command twice" true "round$round" \
			'(.[0].damaged | not) and (commands | length > 0 and length == (unique_by(.id) | length))'
	done
	assert_query 'a CPU that came online later records' 1 ring \
		'commands | map(select(.comm == "dd")) | last.cpu' --lba 12345
	assert_query 'nothing is left in flight' 0 ring 'commands | length' --in-flight
	assert_query 'no record was lost' '[]' ring 'losses | map(select(.kind | IN("ring", "slot")))'
}
