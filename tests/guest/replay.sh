# SPDX-License-Identifier: GPL-2.0-or-later
#
# cmdrec-replay, under cmdrec: the target gets the original's commands and no others, and one
# that is unfit gets none.
shared=yes
timeout=1200
devices=('scsi' 'nvme bad=4660')

# record NAME COMMAND...: saves what it prints, its status, and the commands that it causes.
record() {
	local status=0

	cmdrec_set clear=1
	"${@:2}" >"$OUT/$1.out" 2>&1 || status=$?
	echo $status >"$OUT/$1.exit"
	capture "$1"
}

# replay NAME TARGET [OPTION]...
replay() {
	record "$1" cmdrec-replay -d "$source" "${@:3}" "$OUT/original.bin" "$2"
}

# Runs of adjacent reads, which a queue would merge; then all kinds of command.
workload() {
	fio --thread --filename="/dev/$source" --direct=1 --ioengine=libaio --size=16m \
		--name=adjacent --rw=read --bs=4k --number_ios=40 --offset=4m \
		--name=mixed --stonewall --rw=randrw --bsrange=4k-64k --number_ios=60 --offset=4m \
		--name=discard --stonewall --rw=trim --bs=256k --number_ios=1 --offset=1m
	read_sectors "$source" 4659 2
	sleep 1
	dd if=/dev/zero of="/dev/$source" bs=4k seek=9 count=1 oflag=direct conv=fsync
}

refusals() {
	local disk

	disk=$(load_scsi_debug dev_size_mb=32 num_parts=1)
	modprobe -a ext4 crc32c_generic
	mke2fs -q -t ext2 "/dev/${disk}1"
	mkdir /run/mounted
	mount -t ext4 -o ro "/dev/${disk}1" /run/mounted
	replay mounted "/dev/${disk}1" --write
	replay partition "/dev/$disk" --write
	replay mounted-reads "/dev/$disk" --dry-run
	umount /run/mounted
	blockdev --setro "/dev/$disk"
	replay read-only "/dev/$disk" --write
	rmmod scsi_debug

	disk=$(load_scsi_debug dev_size_mb=8)
	replay small "/dev/$disk"
	rmmod scsi_debug
	disk=$(load_scsi_debug dev_size_mb=32 sector_size=4096)
	replay block-size "/dev/$disk"
	rmmod scsi_debug
}

# A disk that takes one command at a time, slowly: the rest wait where they could be merged.
slow_disk() {
	local disk first

	disk=$(load_scsi_debug dev_size_mb=32 max_queue=1 ndelay=5000000)
	echo 1 >"/sys/block/$disk/device/queue_depth"
	replay deep "/dev/$disk" --fast --depth 16

	scsi_debug_set ndelay=900000000
	cmdrec-replay -d "$source" --write --depth 2 "$OUT/original.bin" "/dev/$disk" >/dev/null &
	first=$!
	wait_for in_flight "$disk"
	kill -STOP $first
	record held cmdrec-replay -d "$source" --write "$OUT/original.bin" "/dev/$disk"
	cat "/sys/block/$disk/queue/nomerges" >"$OUT/nomerges"
	kill $first
	kill -CONT $first
	must_fail wait $first
	cat "/sys/block/$disk/queue/nomerges" >>"$OUT/nomerges"
}

guest() {
	export TMPDIR=/run
	modprobe cmdrec
	load_drivers
	source=$(disk_by_serial SCSI0)
	record original workload

	ln -s /dev/nvme0n1 '/run/odd name: a,b'
	replay reads '/run/odd name: a,b'
	replay writes /dev/nvme0n1 --write --fast
	refusals
	slow_disk
}

# sent CAPTURE [OPTION]...: the first attempts of I/O, in order.
sent() {
	query "$1" 'commands[] | select(.op != "other" and .retry == 0) | [.op, .lba, .blocks]' "${@:2}"
}

span_ms() {
	query "$1" 'commands | map(select(.op == "read").issue_ns) | (last - first) / 1e6 | floor'
}

# refused NAME MESSAGE
refused() {
	assert_eq "$1: fails" 1 "$(<"$1.exit")"
	assert_match "$1: says why" "$2" "$(<"$1.out")"
	[[ $1 == held ]] || assert_silent "$1: sends nothing" sent "$1"
}

check() {
	sent original >all
	grep read all >reads
	assert_eq 'the original has every kind of command' 'discard flush read write' \
		"$(cut -d '"' -f 2 all | sort -u | xargs)"
	assert_eq 'the replays succeed' '0 0 0 0' "$(cat {reads,writes,deep,mounted-reads}.exit | xargs)"

	assert_same 'without --write: the same reads in order, and nothing else' reads <(sent reads)
	assert_range 'they keep their pace' $(($(span_ms original) * 9 / 10)) any "$(span_ms reads)"
	assert_match 'the comparison counts them' \
		"^read +replay +$(wc -l <reads) +$(($(wc -l <reads) - 1)) " "$(<reads.out)"
	assert_match 'and the one that failed' 'original: 0\. .* replay: 1\.' "$(<reads.out)"
	assert_same 'with --write: the same commands in order' all <(sent writes)
	assert_same 'a deep queue merges none' <(sort reads) <(sent deep | sort)
	assert_eq 'merging is off during a replay, and on after one that was stopped' '2 0' \
		"$(xargs <nomerges)"

	refused mounted 'mounted or in use'
	refused partition 'mounted or in use'
	refused held 'mounted or in use'
	refused read-only 'is read-only'
	refused small 'too small: it has 8388608 bytes'
	refused block-size 'block size of 4096 does not fit a read of 1024 bytes'
}
