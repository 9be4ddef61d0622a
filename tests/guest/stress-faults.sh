# SPDX-License-Identifier: GPL-2.0-or-later
#
# Each allocation that cmdrec causes is made to fail in turn: while it loads, while a file is read,
# and while a CPU comes online. The kernel's checkers watch for what is leaked or freed twice.
# shellcheck disable=SC2016
kernels=
cannot='6.1 6.12'
timeout=900
# vmalloc reports a failure with a backtrace. A warning or a bug has a heading besides.
allow_log='Call Trace:'

failslab=/sys/kernel/debug/failslab

# Only slab allocations with a module's function on the stack count. vmalloc makes several.
# kmemleak's note of each does not count: cmdrec never learns that it failed.
arm_faults() {
	local start end

	read -r start end < <(grep -m 1 -A 1 ' __alloc_object$' /proc/kallsyms | cut -c 1-16 | xargs)
	echo "0x$start" >$failslab/reject-start
	echo "0x$end" >$failslab/reject-end
	echo 99 >/sys/kernel/debug/fail_page_alloc/min-order
	echo N >$failslab/ignore-gfp-wait
	echo 0 >$failslab/verbose
	echo 0xffffffffc0000000 >$failslab/require-start
	echo 0xffffffffff000000 >$failslab/require-end
}

# with_fault N COMMAND...: fails its Nth allocation, and sets $result. False if it made fewer.
with_fault() {
	echo 1 >$failslab/times
	result=0
	(echo "$1" >/proc/self/fail-nth && exec "${@:2}") 2>>"$OUT/errors" || result=$?
	(($(<$failslab/times) == 0))
}

loads() {
	local n=0

	while with_fault $((++n)) insmod /run/cmdrec.ko depth=1024 slots=16 max_devices=16; do
		echo "$result" >>"$OUT/loads"
		((result)) || rmmod cmdrec
	done
	grep -q cmdrec /proc/vmallocinfo # so what is left would show there
	rmmod cmdrec
	grep -c cmdrec /proc/vmallocinfo >"$OUT/left" || :
}

reads() {
	local file n

	for file in ring brief status stream; do
		n=0
		while with_fault $((++n)) dd if=/proc/cmdrec/$file of=copy bs=1M count=9 status=none \
			iflag=nonblock; do
			echo "$file $result" >>"$OUT/reads"
		done
	done
}

read_on_cpu1() {
	taskset -c 1 dd if="/dev/$1" of=/dev/null iflag=direct skip="$2" count=10 status=none
}

guest() {
	local disk online=/sys/devices/system/cpu/cpu1/online

	disk=$(load_scsi_debug delay=0)
	arm_faults
	loads

	echo 0 >$online
	load_cmdrec
	read_sectors "$disk" 0
	wait_for grep -qE "^  $disk .* [1-9][0-9]* \"" /proc/cmdrec/status
	with_fault 1 tee $online <<<1
	capture lacking
	read_on_cpu1 "$disk" 1000
	echo 0 >$online
	echo 1 >$online
	read_on_cpu1 "$disk" 2000
	reads
	capture ring
}

check() {
	assert_eq 'a load is refused, or goes without something' '0 1' "$(sort -u loads | xargs)"
	assert_eq 'and leaves nothing behind' 0 "$(<left)"
	assert_eq 'each file can fail to be read' 'brief ring status stream' \
		"$(awk '$2 { print $1 }' reads | sort -u | xargs)"
	assert_all_match 'always for the true reason' \
		'Cannot allocate memory|temporarily unavailable' "$(<errors)"

	assert_match 'a CPU comes online without a ring' 'no memory for the ring of CPU 1' "$(<dmesg)"
	assert_match 'status says so at once' 'LACKING a ring' "$(<lacking.status)"
	assert_match 'so does the triage' "NOT WATCHED +some CPU's commands" "$(dump lacking --triage)"
	assert_match 'and Prometheus' 'what="cpu_ring"\} 1' "$(dump lacking --format prometheus)"
	assert_no_match 'none does once it has one' 'LACKING|NOT WATCHED +some CPU|"cpu_ring"\} 1' \
		"$(<ring.status)$(dump ring --triage)$(dump ring --format prometheus)"
	assert_query 'its records are counted as lost, until it comes again' '[["ring",10]]' ring \
		'losses | map([.kind, .count])'
	assert_query "the disk's own history has them all" 20 ring 'commands | length' --lba 1000-2999
	echo "# faults: $(wc -l <loads) in loading, $(wc -l <reads) in reading"
}
