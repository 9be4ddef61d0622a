# SPDX-License-Identifier: GPL-2.0-or-later
#
# After a SMART command, a dozen queued writes time out together, and libata resets the link.
# shellcheck disable=SC2016
kernels='6.1 6.12'
shared=yes
devices=(scsi sata nvme cdrom)

guest() {
	local disk

	load_cmdrec
	load_drivers
	disk=$(disk_by_serial SATA0)
	echo none >"/sys/block/$disk/queue/scheduler"
	smartctl --health "/dev/$disk" >/dev/null
	set_timeout "$disk" 6

	# The adapter's interrupts are lost while the writes are out.
	setpci -d ::0106 CAP_MSI+2.w=0:1
	fio --name=writes --filename="/dev/$disk" --direct=1 --rw=write:512 --bs=512 --offset=1M \
		--io_size=6k --ioengine=libaio --iodepth=12 --output=/dev/null &
	wait_for in_flight "$disk" 12
	capture hanging
	sleep 0.5
	setpci -d ::0106 CAP_MSI+2.w=1:1
	wait $!
	wait_for settled
	capture ring
}

check() {
	local first='(commands | map(select(.outcome == "timeout"))[0].incident) as $i'

	assert_query 'all twelve are listed, oldest first' "$(seq -s' ' 2048 2 2070)" hanging \
		'commands | map(.lba)[:12] | join(" ")' --comm fio
	sed -nE 's|.* cmd (61/[^ ]+) tag.*|\1|p' dmesg | sed -n 1,12p | sort >logged
	query ring 'commands | map(select(.outcome == "timeout"))[:12][].taskfile' | sort >recorded
	assert_same 'the timeouts that libata logged' logged recorded
	assert_query 'with no registers, which would be stale' '[[null,null,null,null]]' ring \
		'commands | map(select(.outcome == "timeout") | [.status, .ata_error, .registers, .sense_key])
		 | unique'
	assert_query 'then a freeze and a reset, in the same incident' 'freeze ok, hard-reset ok' ring \
		"$first"' | events | map(select(.incident == $i and .kind != "timeout") | "\(.kind) \(.outcome)")
		 | .[:2] | join(", ")'
	assert_query 'what the monitor sent just before' 'SMART RETURN STATUS smartctl 60000000000' ring \
		'commands | map(select(.comm == "smartctl")) | last | "\(.name) \(.comm) \(.timeout_ns)"' \
		-d SATA0 --bad -B 3
	assert_query 'the last success, then the twelve that timed out, oldest first' \
		"ok $(seq -s' ' 2048 2 2070)" ring \
		'commands | [.[0].outcome, .[1:13][].lba] | join(" ")' -d SATA0 --bad -B 1
	assert_first_failure ring 'commands[0]' --lba 2048
	assert_settled ring
}
