# SPDX-License-Identifier: GPL-2.0-or-later
#
# A multipath device has no path, until the hung task detector panics. The vmcore names the device,
# the reason and the process. Every parameter has its default.
kernels=6.1
memory=512
kdump=compressed
allow_log='INFO: task postgres|Call Trace:|Kernel panic - not syncing: hung_task'

guest() {
	modprobe cmdrec
	load_scsi_debug_disks 2 add_host=2 vpd_use_hostno=0
	make_multipath mpatha sda sdb
	make_volume vg data dm-0
	arm_kdump
	set_paths mpatha fail sda sdb
	start_reader postgres dm-1 800
	wait_for stalled dm-0 dm-1
	wait_for waiting postgres
	capture live

	expect_panic
	echo 1 >/proc/sys/kernel/hung_task_panic
	echo 2 >/proc/sys/kernel/hung_task_timeout_secs
	wait
}

check() {
	local vmcore=./vmcore.compressed text

	assert_match 'the detector panicked' 'not syncing: hung_task' "$(<console)"
	assert_status 'trouble' 4 dump $vmcore --check
	assert_triage 'the device and the reason' 'dm-0 stall no-path in-flight' $vmcore \
		'.first_failure | "\(.device) \(.kind) \(.reason) \(.outcome)"'
	assert_first_failure $vmcore "stalls[] | select(.id == \"$(query live '.[0].first_failure.id' --triage)\")"
	assert_triage 'the volume above it is affected' dm-1 $vmcore '.affected[].device'
	assert_waiting 'the process' $vmcore postgres

	text=$(dump $vmcore --triage)
	assert_match 'the text names the device' mpatha "$text"
	assert_match 'the reason' 'no path' "$text"
	assert_match 'and the process' "postgres\[$(<postgres.pid)\]" "$text"

	[[ $KERNEL == 6.1 ]] || return 0
	run_crash vmcore.compressed 'extend cmdrec.so' 'cmdrec --triage' | sed '/object loaded/d' >crash
	assert_eq 'crash says the same' "$text" "$(sed '/^KERNEL LOG/,/^WAITING/{/^WAITING/!d}' crash)"
	assert_match "and quotes the kernel's log too" 'task postgres:[0-9]+ blocked' "$(<crash)"
}
