# SPDX-License-Identifier: GPL-2.0-or-later
#
# Under concurrent load on two CPUs, every command is there once: as many as fio made, and the
# same ones that ftrace saw.
kernels='6.1 6.12'
shared=yes
devices=(scsi sata nvme cdrom)

guest() {
	local serial disk jobs=()

	load_cmdrec depth=50000
	load_drivers
	while read -r serial disk; do
		echo 2 | tee "/sys/block/${disk/#nvme0/nvme0c0}/queue/nomerges" >/dev/null
		jobs+=(--name="$serial" --new_group --filename="/dev/$disk")
	done <"$OUT/disks"
	cmdrec_set clear=1

	trace_start scsi:scsi_dispatch_cmd_start nvme:nvme_setup_cmd
	fio --direct=1 --rw=randrw --bsrange=4k-32k --norandommap --io_size=8M --ioengine=libaio \
		--iodepth=16 --numjobs=2 --cpus_allowed=0-1 --cpus_allowed_policy=split \
		--group_reporting --output-format=json --output="$OUT/fio.json" \
		"${jobs[@]}"
	trace_stop io
	capture ring
}

# Prints "opcode lba blocks" for each read and write that ftrace saw.
traced() {
	sed -nE 's/.*cmnd=\(READ_10 lba=([0-9]+) txlen=([0-9]+).*/40 \1 \2/p
		 s/.*cmnd=\(WRITE_10 lba=([0-9]+) txlen=([0-9]+).*/42 \1 \2/p' io.trace
	sed -nE 's/.*nvme_cmd_read slba=([0-9]+), len=([0-9]+).*/2 \1 \2/p
		 s/.*nvme_cmd_write slba=([0-9]+), len=([0-9]+).*/1 \1 \2/p' io.trace |
		awk '{ print $1, $2, $3 + 1 }'
}

check() {
	local name

	for name in SCSI0 SATA0 NVME0; do
		assert_query "$name has the reads and writes that fio counted" \
			"$(jq -c ".jobs[] | select(.jobname == \"$name\")
				  | [.read, .write | .total_ios, .io_bytes]" fio.json)" \
			ring 'commands | map(select(.outcome == "ok" and .lba)) | group_by(.op)
			      | map(length, (map(.bytes) | add))' -d "$name"
	done

	traced | sort >expected
	query ring 'commands[] | select(.lba)
		    | "\({ "28": 40, "2a": 42 }[.raw[:2]] // .opcode) \(.lba) \(.blocks)"' | sort >recorded
	assert_same 'opcodes, LBAs and lengths are those that ftrace saw' expected recorded
	assert_query 'both CPUs issued commands' '[0,1]' ring 'commands | map(.cpu) | unique'
	assert_query 'no id is used twice' true ring \
		'commands | length > 0 and length == (unique_by(.id) | length)'
	assert_query 'the list is in time order' true ring \
		'commands | map(.issue_ns) | all(. > 0) and . == sort'
	assert_settled ring
}
