# SPDX-License-Identifier: GPL-2.0-or-later
#
# A read past slow_ms is an incident, unless that is 0. The histogram counts it either way.
# shellcheck disable=SC2016
shared=yes

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug)
	scsi_debug_set ndelay=300000000
	cmdrec_set slow_ms=0
	read_sectors "$disk" 500
	cmdrec_set slow_ms=100
	read_sectors "$disk" 600
	capture ring
}

check() {
	assert_query 'only the second is slow, and both are ok' '[[false,"ok"],[true,"ok"]]' ring \
		'commands | map([.bad and .slow, .outcome])' --lba 500-699
	assert_query 'the histogram agrees with the records' true ring \
		'(devices[0].tail[8:] | add) as $counted
		 | commands | map(select(.latency_ns >= 256e6)) | length | . >= 2 and . == $counted'
	assert_first_failure ring 'commands[0]' --lba 600
}
