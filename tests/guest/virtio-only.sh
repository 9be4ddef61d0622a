# SPDX-License-Identifier: GPL-2.0-or-later
#
# A guest whose only disk is virtio-blk. Every request is recorded, from the first. A media error
# and a hang on a partition are incidents, and outlive a flood.
# shellcheck disable=SC2016
devices=('virtio serial=CLOUD-1 bad=4660')

work() {
	dd if=/dev/zero of=/dev/vda2 bs=64k count=20 oflag=direct conv=fsync status=none
	dd if=/dev/vda2 of=/dev/null bs=4k count=100 iflag=direct status=none
	blkdiscard --force --offset 8M --length 1M /dev/vda2
}

guest() {
	load_cmdrec stall_ms=3000 depth=1024 device_depth=256
	load_drivers
	partition vda 16M 16M
	work
	cp /sys/block/vda/stat "$OUT/healthy.stat"
	cp /sys/block/vda/vda2/start "$OUT"
	capture healthy

	must_fail read_sectors vda 4656
	hold_drive virtio0 vda
	# The read that hangs is to be slow, as it is by default.
	cmdrec_set slow_ms=1000
	start_reader postgres vda2 800
	wait_for stalled vda
	wait_for waiting postgres
	capture hung
	release_drive virtio0
	wait $!
	wait_for settled
	cmdrec_set slow_ms=600000

	read_many vda 3000
	cp /sys/block/vda/stat "$OUT/flooded.stat"
	capture flooded
}

check_counts() {
	local stat others

	read -ra stat <healthy.stat
	assert_healthy 'at work' healthy
	assert_query 'its identity' 'vda CLOUD-1 virtio_blk 131072 512' healthy \
		'devices[0] | "\(.device) \(.serial) \(.driver) \(.blocks) \(.block_size)"' -d CLOUD-1
	assert_query 'the first read is of the partition table' 'block 0' healthy \
		'commands[0] | "\(.protocol) \(.lba)"' --op read
	assert_query 'reads and their sectors, as in stat' "${stat[0]} ${stat[2]}" healthy \
		'commands | "\(length) \(map(.blocks) | add)"' --op read
	# stat counts the empty write that asks for a flush as a write too.
	assert_query 'writes' "$((stat[4] - stat[15])) ${stat[6]}" healthy \
		'commands | "\(length) \(map(.blocks) | add)"' --op write
	assert_query 'discards' "${stat[11]} ${stat[13]}" healthy \
		'commands | "\(length) \(map(.blocks) | add)"' --op discard
	assert_query 'flushes' "${stat[15]}" healthy 'commands | length' --op flush
	assert_match 'it is named as healthy' '^HEALTHY +vda$' "$(dump healthy --triage)"

	read -ra stat <flooded.stat
	# stat leaves out the requests for the serial.
	others=$(query healthy 'commands | map(select(.op == "other")) | length')
	assert_query 'the count since load, after the flood' $((stat[0] + stat[4] + stat[11] + others)) \
		flooded 'devices[0].counts | add' -d vda
}

check() {
	local sector=$(($(<start) + 800))

	check_counts
	assert_query 'the hang is a stall of the disk' 'vda unanswered in-flight' hung \
		'stalls[] | "\(.device) \(.reason) \(.outcome)"'
	assert_query 'and the read is in flight, at its place on the disk' "postgres $sector" hung \
		'commands[] | "\(.comm) \(.lba)"' --in-flight
	assert_waiting 'who waits' hung postgres

	assert_query 'the flood has wrapped the rings' true flooded \
		'commands | length | . > 1000 and . < 6000'
	assert_query 'the media error outlives it' 'error 5 dd true' flooded \
		'commands[] | "\(.outcome) \(.errno) \(.comm) \(.bad)"' --sector 4660
	assert_first_failure flooded 'commands[0]' --sector 4660
	assert_query 'so does the stall, with the read that hung' "ok postgres $sector" flooded \
		'stalls[0] as $stall | commands[] | select(.id == $stall.cause)
		 | "\($stall.outcome) \(.comm) \(.lba)"'
	assert_settled flooded
}
