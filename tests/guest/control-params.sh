# SPDX-License-Identifier: GPL-2.0-or-later
#
# Sizes out of range, or too large for the machine, are refused with a message that says why.
shared=yes

guest() {
	must_fail modprobe cmdrec depth=1023
	must_fail modprobe cmdrec device_depth=1048577
	must_fail modprobe cmdrec depth=many
	must_fail modprobe cmdrec depth=1048576
	modprobe cmdrec depth=2000 enabled=0
	must_fail cmdrec_set slow_ms=-1
	grep -h . /sys/module/cmdrec/parameters/{depth,device_depth,slow_ms,enabled} >"$OUT/values"
	stat -c %a {/proc,/sys/kernel/debug}/cmdrec/* | sort -u >"$OUT/modes"
	capture off
}

check() {
	assert_eq 'depth' 2 "$(count 'cmdrec: depth must be a number from 1024 to 1048576' dmesg)"
	assert_match 'device_depth' 'device_depth must be a number from 0 to 1048576' "$(<dmesg)"
	assert_match 'slow_ms' 'slow_ms must be a number from 0' "$(<dmesg)"
	assert_match 'a quarter of RAM' 'would take [0-9]+ MiB, and a quarter of RAM is' "$(<dmesg)"
	assert_eq 'parameters read back' '2000 256 1000 0' "$(paste -sd' ' values)"
	assert_eq 'the files are for root to read' 400 "$(<modes)"
	assert_query 'loaded with enabled=0, it is off' false off '.[0].parameters.enabled'
}
