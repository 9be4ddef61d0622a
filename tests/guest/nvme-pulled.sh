# SPDX-License-Identifier: GPL-2.0-or-later
#
# An NVMe drive is pulled while it is being read. Its multipath head fails the reads, though no
# command may have failed.
kernels=6.1
devices=('nvme addr=0x10 size=4G')

guest() {
	local pids=() pid

	load_cmdrec
	load_drivers
	trace_start block:block_bio_complete
	for _ in 1 2 3 4; do
		dd if=/dev/nvme0n1 of=/dev/null iflag=direct status=none 2>>"$OUT/errors" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait_for grep -qE '^pos:.[0-9]{6}' "/proc/$pid/fdinfo/0"
	done
	echo 1 >/sys/bus/pci/devices/0000:00:10.0/remove
	wait "${pids[@]}" || :
	trace_stop io
	wait_for settled
	capture ring
}

check() {
	assert_match 'readers got errors' 'Input/output error' "$(<errors)"
	sed -nE 's/.* R[A-Z]* ([0-9]+) \+ [0-9]+ \[-5\]$/nvme0n1 \1/p' io.trace | sort >traced
	query ring '.[] | select(.errno == 5 and .bad and .op == "read") | "\(.device) \(.lba)"' | sort >recorded
	assert_same 'each that ftrace saw is on record, once' traced recorded
	assert_status 'which is trouble' 4 dump ring --check
	assert_no_match 'nothing is said to have gone to another path' 'sent again|other path' \
		"$(dump ring --triage)"
	assert_settled ring
}
