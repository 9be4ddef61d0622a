# SPDX-License-Identifier: GPL-2.0-or-later
#
# Allocations fail at random while cmdrec loads, is read and meets devices. This needs the
# kernel's fault injection.
kernels=
cannot='6.1 6.12'
allow_log='vmalloc error|page allocation failure|Call Trace'
timeout=900

# Lets fail-nth reach allocations of any kind.
allow_failures() {
	local dir

	for dir in /sys/kernel/debug/fail{slab,_page_alloc}; do
		echo N >"$dir/ignore-gfp-wait"
		echo 0 >"$dir/verbose"
	done
	echo N >/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem
	echo 0 >/sys/kernel/debug/fail_page_alloc/min-order
}

# nth N COMMAND...: runs it with its Nth allocation failing.
nth() {
	bash -c 'echo "$0" >/proc/self/fail-nth; exec "$@"' "$@"
}

guest() {
	local disk n

	disk=$(load_scsi_debug delay=0)
	cp /run/cmdrec.ko /tmp
	allow_failures
	echo 1 >/proc/sys/kernel/printk
	for ((n = 150; n < 2600; n += 90)); do
		if nth $n insmod /tmp/cmdrec.ko depth=4096 2>/dev/null; then
			read_sectors "$disk" 1000
			capture "loaded-$n"
			rmmod cmdrec
		else
			echo $n >>"$OUT/refused"
		fi
	done

	load_cmdrec
	for ((n = 20; n < 400; n += 12)); do
		nth $n cat /proc/cmdrec/ring >/dev/null 2>>"$OUT/errors" || :
	done
	read_sectors "$disk" 1000
	capture ring
}

check() {
	assert_range 'some loads failed, and cleanly' 3 '' "$(wc -l <refused)"
	assert_match 'some went on without the ring of a CPU' 'no memory for the ring of CPU' "$(<dmesg)"
	assert_query 'and it still records' 1 ring 'commands | length' --lba 1000
}
