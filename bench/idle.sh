# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034
#
# The instructions that the module adds to a second in which no I/O is done.
. "$ROOT/bench/rig.sh"

SPAN_S=20
FEW=8
MANY=2000
THREADS=10000

# The nanoseconds for which the CPU has not been idle, interrupts included.
busy_ns() {
	awk '/^now at/ && !now { now = $3 } /\.(idle|iowait)_sleeptime/ { idle += $3 }
	     END { printf "%.0f\n", now - idle }' /proc/timer_list
}

busy_second() {
	local before

	sleep 10
	before=$(busy_ns)
	sleep $SPAN_S
	echo $((($(busy_ns) - before) / SPAN_S))
}

# with_cmdrec NAME BASE PARAMETER...: each disk has had a read, and so has rings.
with_cmdrec() {
	modprobe cmdrec block=all "${@:3}"
	perl -e 'for (@ARGV) { open my $disk, "<", $_ or die; sysread $disk, $_, 1 }' /dev/nullb[0-9]*
	figure "idle.$1" $(($(busy_second) - $2))
	cp /proc/cmdrec/status "$OUT/$1.status"
	rmmod cmdrec
}

measure() {
	local base

	base=$(busy_second)
	with_cmdrec "$1.plain" "$base"
	with_cmdrec "$1.mirror" "$base" $PERSIST
}

load_disks() {
	modprobe null_blk irqmode=0 hw_queue_depth=4 nr_devices="$1"
}

tasks() {
	cut -d ' ' -f 4 /proc/loadavg | cut -d / -f 2
}

guest() {
	local before

	load_disks $FEW
	measure few

	before=$(tasks)
	echo 100000 >/proc/sys/kernel/threads-max
	ulimit -u unlimited
	bench-sleepers $THREADS >"$OUT/sleepers" &
	wait_for test -s "$OUT/sleepers"
	figure idle.threads.growth $(($(tasks) / before))
	measure threads
	kill $!

	rmmod null_blk
	load_disks $MANY
	measure many
}

check() {
	assert_eq 'the threads were there' $THREADS "$(<sleepers)"
	assert_eq 'the few disks were watched' $FEW "$(count '^  nullb' few.mirror.status)"
	assert_eq 'and the many' $MANY "$(count '^  nullb' many.mirror.status)"
}
