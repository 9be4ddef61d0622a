# SPDX-License-Identifier: GPL-2.0-or-later
#
# -f delivers every command once, or says exactly how many it missed.

devices=(nvme)

# follow NAME [OPTION]...: returns once it is reading, with its pid in $follower.
follow() {
	cmdrec-dump -f "${@:2}" >"/tmp/$1.out" 2>"/tmp/$1.err" &
	follower=$!
	wait_for test -s "/tmp/$1.out"
}

stop() {
	kill -TERM "$1"
	wait "$1"
}

is_stopped() {
	grep -q '^State:.T' "/proc/$1/status"
}

# has_counted COMMANDS FILE
has_counted() {
	[[ $(jq -s 'map(.count // 0) | add' "$2") == "$1" ]]
}

# read_randomly NAME COUNT: on each CPU.
read_randomly() {
	fio --name="$1" --filename=/dev/nvme0n1 --direct=1 --ioengine=libaio --rw=randread --bs=4k \
		--iodepth=4 --numjobs=2 --cpus_allowed=0,1 --cpus_allowed_policy=split \
		--number_ios="$2" --group_reporting --output-format=json --output="$OUT/$1.json"
}

follow_late_disk() {
	local disk sector

	follow context --format json -d sda --errors --op read -B 2 -A 1
	disk=$(load_scsi_debug dev_size_mb=16)
	scsi_debug_set opts=2
	# The pauses put each read in a batch of its own.
	for sector in 800 808 816 4656 824 832; do
		read_sectors "$disk" $sector || ((sector == 4656))
		sleep 0.2
	done
	stop $follower
}

guest() {
	local all others=() pid

	modprobe cmdrec depth=2048 slow_ms=0
	load_drivers
	echo 2 >/sys/block/nvme0n1/queue/nomerges

	follow all --format json -d nvme0n1
	all=$follower
	follow text --comm fio
	others+=("$follower")
	follow wire --format pcapng --comm fio
	others+=("$follower")
	follow stats --stats --format json --comm fio
	others+=("$follower")
	read_randomly all 500
	# Its last interval must end by itself, though no further command does.
	wait_for has_counted "$(issued all)" /tmp/stats.out
	for pid in $all "${others[@]}"; do
		stop "$pid"
	done

	follow slow --format json
	kill -STOP $follower
	wait_for is_stopped $follower
	read_randomly slow 3000
	kill -CONT $follower
	stop $follower

	follow_late_disk

	# No command comes to make it write: it has to notice by itself that the reader has left.
	{ cmdrec-dump -f --format json 2>/tmp/pipe.err || echo $? >/tmp/pipe.out; } | head -n 1 >/dev/null
	rmmod cmdrec
	cp /tmp/*.out /tmp/*.err "$OUT"
}

issued() {
	jq '.jobs[0].read.total_ios' "$OUT/$1.json"
}

followed() {
	jq -scr "map(select(.type == \"$2\")) | $3" "$OUT/$1.out"
}

check() {
	local missed

	assert_range "fio has read" 1 any "$(issued all)"
	assert_eq "every read is delivered" "$(issued all)" "$(followed all command length)"
	assert_eq "and only once" "$(issued all)" "$(followed all command 'unique_by(.id) | length')"
	assert_eq "with no loss" 0 "$(followed all loss length)"
	assert_eq "as text too" "$(issued all)" "$(grep -c 'fio\[' "$OUT/text.out")"
	assert_eq "and as a request and a response in pcapng" $((2 * $(issued all))) \
		"$(tshark -r "$OUT/wire.out" -Y 'nvme.cmd.opc == 2 || nvme.cqe.cid' 2>/dev/null | wc -l)"

	missed=$(followed slow loss 'map(.count) | add')
	assert_range "a stopped reader misses some" 1 any "$missed"
	assert_eq "delivered and missed add up to what was issued" "$(issued slow)" \
		$(($(followed slow command length) + missed))
	assert_match "the total is on standard error" "missed $missed records" "$(<"$OUT/slow.err")"

	assert_eq "a closed pipe is a failed write" 1 "$(<"$OUT/pipe.out")"
	assert_match "an absent device is waited for" 'waiting for a device' "$(<"$OUT/context.err")"
	assert_eq "-B and -A reach across batches" '[808,816,4656,824]' \
		"$(followed context command 'map(.lba)')"
}
