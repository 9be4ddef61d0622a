# SPDX-License-Identifier: GPL-2.0-or-later
#
# A SATA port that has no SCSI host, as behind ipr until Linux 6.4, is recorded.
kernels=6.1
cannot='6.12 debug'

prepare() {
	"$LAB/build-module" "$KERNEL" "$ROOT/tests/module/hostless"
}

guest() {
	load_cmdrec
	modprobe libata
	insmod "$BUILD/modules/$KERNEL/hostless/hostless_port.ko"
	capture ring
}

check() {
	assert_query 'its first command is there, whose end cannot be seen' 'ata77 IDENTIFY DEVICE unknown' ring \
		'commands[0] | "\(.device) \(.name) \(.outcome)"'
	assert_match 'and its address is not made up' '^  ata77 +\? ' "$(<ring.status)"
	assert_settled ring
}
