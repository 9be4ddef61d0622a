# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034
#
# The instructions of a read under each of $TRACERS, and the bytes that it is recorded in.
. "$ROOT/bench/rig.sh"
cmdline="TRACERS=$TRACERS"

WARM_UP=2000
COUNT=9000 # within the default depth, so that every one can be looked for

# measure TRACER KIND
measure() {
	local each

	# The guest skips idle time. Meanwhile, deferred work gives a device its rings.
	reads "$2" 0 5 >/dev/null
	sleep 2
	reads "$2" 0 $WARM_UP >/dev/null
	each=$(reads "$2" $WARM_UP $COUNT)
	figure "instructions.$KERNEL.$2.$1" "$each"
}

measure_all() {
	local kind

	for kind in "${!disks[@]}"; do
		measure "$1" "$kind"
	done
}

under_none() {
	measure_all none
}

under_floor() {
	insmod "$BUILD/modules/$KERNEL/module/floor.ko"
	measure_all floor
	rmmod floor
}

under_cmdrec() {
	local kind

	modprobe cmdrec
	for kind in "${!disks[@]}"; do
		measure cmdrec "$kind"
		capture "$kind"
	done
	cmdrec_set enabled=0
	measure_all off
	rmmod cmdrec
}

under_ftrace() {
	local kind stats=/sys/kernel/tracing/instances/lab/per_cpu/cpu0/stats

	for kind in "${!disks[@]}"; do
		[[ $kind != null ]] || continue
		# shellcheck disable=SC2086
		trace_start ${events[$kind]}
		measure ftrace "$kind"
		cat $stats >"$OUT/$kind.ftrace"
		rmdir /sys/kernel/tracing/instances/lab
	done
}

under_bpftrace() {
	local programs=("$ROOT"/bench/scsi.bt)

	[[ ! -v disks[nvme] ]] || programs+=("$ROOT"/bench/nvme.bt)
	touch "$OUT/bpftrace"
	bpftrace -B none -e "$(cat "${programs[@]}") interval:s:1 { if (!@up) { @up = 1; print(@up); } }" \
		>"$OUT/bpftrace" &
	WAIT=3000 wait_for grep -q @up "$OUT/bpftrace"
	measure_all bpftrace
	kill -TERM $!
	wait $!
}

guest() {
	local tracer

	add_scsi
	add_null
	[[ $KERNEL == 6.1 ]] || add_nvme
	for tracer in ${TRACERS//,/ }; do
		"under_$tracer"
	done
}

check_cmdrec() {
	local commands

	assert_recorded "$1" "$1" $WARM_UP $COUNT
	commands=$(dump "$1" --format json | grep -c '"type": *"command"')
	figure "bytes.$KERNEL.$1.cmdrec" $(($(stat -c %s "$1.bin") * 100 / commands))e-2
}

check_ftrace() {
	local entries bytes

	entries=$(sed -n 's/^entries: //p' "$1.ftrace")
	bytes=$(sed -n 's/^bytes: //p' "$1.ftrace")
	assert "ftrace saw every $1 read" test "$entries" -ge $((2 * (WARM_UP + COUNT)))
	figure "bytes.$KERNEL.$1.ftrace" $((bytes * 200 / entries))e-2
}

check_bpftrace() {
	local seen

	seen=$(sed -n "/^@$1_ns:/,/^\$/p" bpftrace | awk -F '[])|]' '{ n += $2 } END { print n }')
	assert "bpftrace saw every $1 read" test "$seen" -ge $((WARM_UP + COUNT))
}

check() {
	local kind tracer

	while read -r kind _; do
		for tracer in cmdrec ftrace bpftrace; do
			[[ $kind == null || ,$TRACERS, != *,$tracer,* ]] || "check_$tracer" "$kind"
		done
	done <disks
}
