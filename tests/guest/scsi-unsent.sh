# SPDX-License-Identifier: GPL-2.0-or-later
#
# A pass-through to an offline disk fails before the midlayer has filled in its request, which has
# never been used. It is recorded with the CDB that its sender gave.
kernels='6.1 6.12'
shared=yes

guest() {
	local disk address

	disk=$(load_scsi_debug)
	address=$(basename "$(readlink "/sys/block/$disk/device")")
	load_cmdrec
	echo offline >"/sys/block/$disk/device/state"
	# A new scheduler has new requests.
	echo none >"/sys/block/$disk/queue/scheduler"
	echo mq-deadline >"/sys/block/$disk/queue/scheduler"
	# Unlike sg, bsg does not look at the disk's state first.
	must_fail sg_raw -r 512 "/dev/bsg/$address" 28 00 00 00 12 34 00 00 01 00
	capture ring
}

check() {
	assert_query 'it was abandoned' 'abandoned 4660 28 00 00 00 12 34 00 00 01 00' ring \
		'commands[] | "\(.outcome) \(.lba) \(.raw)"' --lba 4660
	assert_settled ring
}
