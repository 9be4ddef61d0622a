# SPDX-License-Identifier: GPL-2.0-or-later
#
# 10,000 errors on one disk evict neither its own first failure nor another disk's incident.
kernels='6.1 6.12'
shared=yes
timeout=900

guest() {
	local stormy other printk

	load_cmdrec depth=1024
	read -r stormy other < <(load_scsi_debug_disks 2 max_luns=2 delay=0 opts=2 \
		medium_error_count=10001)
	printf '%s %s\n' STORMY "$stormy" OTHER "$other" >"$OUT/disks"

	read_sectors "$other" 100
	must_fail read_sectors "$other" 4660
	read_sectors "$stormy" 200
	must_fail read_sectors "$stormy" 4656

	printk=$(</proc/sys/kernel/printk)
	echo 1 >/proc/sys/kernel/printk
	cp /bin/dd /tmp/storm
	/tmp/storm if="/dev/$stormy" of=/dev/null iflag=direct conv=noerror,sync skip=4661 \
		count=10000 2>/dev/null
	echo "$printk" >/proc/sys/kernel/printk
	capture ring
}

check() {
	local stormy reads='commands | map(select(.comm == "dd") | "\(.lba) \(.outcome)") | unique | join(", ")'

	stormy=$(disk STORMY)
	assert_query 'there were 10,000 errors, most of them overwritten' true ring \
		'devices[0].counts.error > 10000 and (commands | length) < 2000' -d "$stormy"
	assert_query 'the first failure and the read before it' '200 ok, 4656 error' ring "$reads" -d "$stormy"
	assert_query "the other disk's incident" '100 ok, 4660 error' ring "$reads" -d "$(disk OTHER)"
	assert_first_failure ring 'commands[0]' -d "$(disk OTHER)" --lba 4660
	assert_settled ring
}
