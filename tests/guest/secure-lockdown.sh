# SPDX-License-Identifier: GPL-2.0-or-later
#
# With debugfs off and under integrity lockdown, recording, reading and the controls work. Only
# root can read, and a capture holds no payload and no address.
kernels='6.1 6.12'
devices=(scsi sata nvme)
cmdline=debugfs=off

guest() {
	local disk file

	load_cmdrec
	load_drivers
	echo integrity >/sys/kernel/security/lockdown
	cmdrec_set enabled=0
	cmdrec_set enabled=1

	yes PAYLOAD | head -c 65536 >/tmp/pattern || :
	while read -r _ disk; do
		dd if=/tmp/pattern of="/dev/$disk" oflag=direct bs=4k seek=100 status=none
		dd if="/dev/$disk" of=/tmp/copy iflag=direct bs=4k skip=100 count=16 status=none
		cmp /tmp/pattern /tmp/copy
	done <"$OUT/disks"
	# Set Features, Host Memory Buffer, whose dwords 13 and 14 are a DMA address. Linux 6.12
	# keeps it from the drive.
	must_fail nvme admin-passthru /dev/nvme0 --opcode=9 --cdw10=0x0d --cdw12=0x11223344 \
		--cdw13=0x5a5a5a5a --cdw14=0x5a5a5a5a &>"$OUT/reply"

	for file in /proc/cmdrec/*; do
		must_fail setpriv --reuid=65534 --regid=65534 --clear-groups head -c 1 "$file" \
			2>>"$OUT/denied"
	done
	cmdrec-dump --live --format bin -o "$OUT/live.bin"
	capture ring
}

check() {
	assert_query 'the writes are recorded, and cmdrec-dump finds procfs' 48 live \
		'commands | length' --op write
	assert_match 'the hooks are listed' ' attached$' "$(<ring.status)"
	assert_no_match 'every hook attached again under lockdown' 'MISSING' "$(<ring.status)"
	assert_eq 'nobody else can read any file' 5 "$(count 'Permission denied' denied)"
	assert_no_match 'no payload' PAYLOAD "$(strings ring.bin)"
	assert_no_match 'no host memory buffer' ZZZZ "$(strings ring.bin)"
	assert_query 'though its command is there, if the drive answered it' \
		"$(grep -c 'NVMe status' reply || :)" ring \
		'commands | map(select(.raw // "" | test("44 33 22 11"))) | length'
	od -An -v -tx8 -w8 ring.bin >words
	assert_all_match 'the capture reads as words' '^ [0-9a-f]{16}$' "$(<words)"
	assert_no_match 'no kernel address' '^ ffff([89a-e]|ffff[89a-c])' "$(<words)"
	assert_no_match 'nor in status' 'ffff[89a-f]' "$(<ring.status)"
}
