# SPDX-License-Identifier: GPL-2.0-or-later
#
# Suspend to RAM and resume. The resets that come with it are no incident, and nor are reads
# that were under way on a slow device when it began.
# shellcheck disable=SC2016
kernels='6.1 6.12'
cannot=arm64
devices=(sata nvme)
panics=yes

guest() {
	grep -qw 9p /proc/mounts || lacks '9p, and virtiofs forbids a suspend'
	load_cmdrec stall_ms=$((3000 * patience))
	load_drivers
	start_slow_reads
	dmesg >"$OUT/dmesg"
	echo "0 $SECONDS panic" >"$OUT/status"

	# The host's files do not survive a suspend, so the capture leaves by the console.
	cd /run || return
	exec ./busybox sh -ec '
		echo +$0 >/sys/class/rtc/rtc0/wakealarm
		echo deep >/sys/power/mem_sleep
		echo mem >/sys/power/state
		for disk in sda nvme0n1; do
			./busybox dd if=/dev/$disk of=/dev/null iflag=direct skip=1000 count=1
		done
		./busybox sleep 2
		echo "<4>lab: resumed" >/dev/kmsg
		./busybox dd if=/dev/sda of=/dev/null iflag=direct skip=2000 count=1
		./busybox gzip </proc/cmdrec/ring | ./busybox base64 | ./busybox sed "s/^/ring:/" >/dev/ttyS0
		./busybox sleep 1
		echo c >/proc/sysrq-trigger' $((6 * patience)) </dev/null >/dev/ttyS0 2>&1
}

check() {
	local logged

	sed -n 's/^ring://p' console | tr -d '\r' | base64 -d >ring.bin
	assert_query 'both disks work afterwards' 'nvme0n1 sda' ring \
		'commands | map(select(.outcome == "ok").device) | sort | join(" ")' --lba 1000
	assert_query 'the link was reset at the probe and at the resume' 2 ring \
		'events | map(select(.kind == "hard-reset" and (.device | IN("ata1", "sda")))) | length'
	assert_query 'nothing is bad or in flight' '[]' ring 'map(select(.bad or .outcome == "in-flight"))'
	logged=$(sed -nE 's/^\[ *([0-9]+)\.([0-9]{6})\] lab: resumed.*/\1\2/p' console)
	assert_query "times still match the kernel log's, which stood still" true ring \
		"commands[0] | .dmesg_ns - $logged * 1000 | . > -1e7 and . < 3e9" --lba 2000
}
