# SPDX-License-Identifier: GPL-2.0-or-later
#
# --stats and the prometheus format agree with fio, and show which disk of a pair has bursts.

devices=(nvme)

# run_fio NAME DISK [OPTION]...
run_fio() {
	fio --name="$1" --filename="/dev/$2" --direct=1 --ioengine=libaio --rw=randread --bs=4k \
		--norandommap --lat_percentiles=1 --output-format=json --output="$OUT/$1.json" "${@:3}"
}

# read_both SLOW STEADY DELAY COUNT: the first disk alone takes DELAY jiffies over each read.
read_both() {
	scsi_debug_set delay="$3"
	dd if="/dev/$1" of=/dev/null iflag=direct bs=4k count="$4" status=none
	dd if="/dev/$2" of=/dev/null iflag=direct bs=4k count="$4" status=none
}

guest() {
	local disk round

	modprobe cmdrec slow_ms=0
	load_drivers
	disk=$(load_scsi_debug dev_size_mb=16 delay=5)
	echo 2 | tee "/sys/block/$disk/queue/nomerges" >/sys/block/nvme0n1/queue/nomerges
	echo "$disk" >"$OUT/disk"

	cmdrec_set clear=1
	cmdrec-dump --live --format prometheus >"$OUT/before.prom"
	run_fio mixed nvme0n1 --rw=randrw --bssplit=4k/70:64k/30 --iodepth=4 --number_ios=1000 \
		--io_size=1g
	run_fio deep "$disk" --iodepth=8 --iodepth_batch_submit=8 --iodepth_batch_complete_min=8 \
		--number_ios=200
	capture fio
	cmdrec-dump --live --format prometheus >"$OUT/after.prom"

	cmdrec_set clear=1
	for round in 1 2 3 4 5 6 7 8; do
		if ((round % 4 == 3)); then
			read_both "$disk" nvme0n1 100 1
		else
			read_both "$disk" nvme0n1 0 10
		fi
		sleep 0.25
	done
	capture bursts
}

# ours DISK FILTER: over the statistics of fio's commands.
ours() {
	dump fio --stats --format json -d "$1" --comm fio | jq -cr "select(.device == \"$1\") | $2"
}

theirs() {
	jq -cr ".jobs[0] | $2" "$OUT/$1.json"
}

# A command lies within fio's submission and completion, so rank by rank ours are no longer.
check_op() {
	local disk=$1 job=$2 op=$3 row=".commands[] | select(.op == \"$3\")" key limit

	assert_eq "$job: ${op}s and their bytes" "$(theirs "$job" "[.$op | .total_ios, .io_bytes]")" \
		"$(ours "$disk" "[$row | .count, .bytes]")"
	for key in min mean max; do
		assert_range "$job: the $key $op is within fio's" 1 \
			"$(theirs "$job" ".$op.lat_ns.$key | ceil")" "$(ours "$disk" "$row.latency_ns.$key")"
	done
	# fio's buckets are a 64th wide.
	for key in 50 90 99; do
		limit=$(theirs "$job" ".$op.lat_ns.percentile.\"$key.000000\" * 65 / 64 | ceil")
		assert_range "$job: $op p$key is within fio's" 1 "$limit" \
			"$(ours "$disk" "$row.latency_ns.p$key")"
	done
}

metric() {
	awk -v series="$2" '$1 ~ series { print $2 }' "$OUT/$1.prom"
}

check() {
	local disk series slowest='.[0].intervals | sort_by(.latency_ns.max)[-2:]'

	disk=$(<"$OUT/disk")
	check_op nvme0n1 mixed read
	check_op nvme0n1 mixed write
	check_op "$disk" deep read
	assert_eq "both sizes" '[4096,65536]' "$(ours nvme0n1 '[.sizes[].up_to]')"
	assert_eq "the queue is as deep as fio's" 8 "$(ours "$disk" .queue_depth.max)"
	assert_range "the median shows the disk's delay" 8000000 any "$(ours "$disk" .latency_ns.p50)"
	assert_eq "the top process" fio "$(ours "$disk" '.processes[0].comm')"

	assert "promtool accepts the metrics" \
		"$("$LAB/fetch" promtool)/promtool" check metrics <"$OUT/after.prom"
	series='^cmdrec_commands_total.device="nvme0n1".*"ok"'
	assert_eq "the counter grew by fio's count" \
		"$(theirs mixed '.read.total_ios + .write.total_ios')" \
		$(($(metric after "$series") - $(metric before "$series")))

	assert_query "both bursts are marked" '[true,true]' bursts "$slowest | map(.burst)" \
		--stats --interval 250ms -d "$disk"
	assert_match "the disks stand side by side" "^read +nvme0n1 +$disk" \
		"$(dump bursts --stats --interval 250ms)"
	assert_match "the text names the bursty disk" "^  $disk: read, in" \
		"$(dump bursts --stats --interval 250ms)"
}
