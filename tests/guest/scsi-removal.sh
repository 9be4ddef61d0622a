# SPDX-License-Identifier: GPL-2.0-or-later
#
# A disk is deleted with commands outstanding. Each gets its end, and the history stays.
kernels='6.1 6.12'
shared=yes

guest() {
	local disk

	load_cmdrec
	disk=$(load_scsi_debug)
	set_timeout "$disk" 4
	read_sectors "$disk" 500
	trace_start scsi:scsi_dispatch_cmd_start
	hang "$disk" read_sectors "$disk" 1000
	echo 1 >"/sys/block/$disk/device/delete"
	wait "$hung" && echo 0 >"$OUT/failed" || echo 1 >"$OUT/failed"
	trace_stop io
	capture ring
}

check() {
	assert_query 'the attempts that ftrace saw' "$(count 'lba=1000 ' io.trace)" ring \
		'commands | length' -d sda --lba 1000
	assert_query 'the first timed out' timeout ring 'commands[0].outcome' --lba 1000
	assert_query 'the last has an errno if the reader got one' "$(<failed)" ring \
		'commands | if last.errno then 1 else 0 end' --lba 1000
	assert_query 'the disk is shown as removed, with its history' 'true removed 1' ring \
		'"\(devices[0].removed) \(events | last.kind) \(commands | map(select(.lba == 500)) | length)"' \
		-d sda
	assert_first_failure ring 'commands[0]' --lba 1000
	assert_settled ring
}
