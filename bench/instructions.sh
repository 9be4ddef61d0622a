# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2034
#
# The instructions of a read under each of $TRACERS, and the bytes that it is recorded in.
. "$ROOT/bench/rig.sh"
cmdline+=" TRACERS=$TRACERS KINDS=$KINDS"
devices=(sata)

WARM_UP=2000
SOUGHT=9000 # the last reads, within the default depth, each of which is looked for

# Enough to take over a second, so that periodic work counts.
declare -gA COUNTS=([scsi]=190000 [slow]=170000 [dm]=170000 [nvme]=70000 [null]=250000
	[other]=250000 [sata]=$SOUGHT)

# kinds KIND...: those of them that were asked for.
kinds() {
	local kind

	for kind; do
		[[ ,$KINDS, != *,$kind,* ]] || echo "$kind"
	done
}

# measure TRACER KIND
measure() {
	local each

	# The guest skips idle time. Meanwhile, deferred work gives a device its rings.
	reads "$2" 0 5 >/dev/null
	sleep 2
	reads "$2" 0 $WARM_UP >/dev/null
	each=$(reads "$2" $WARM_UP "${COUNTS[$2]}")
	figure "instructions.$KERNEL.$2.$1" "$each"
}

# measure_each TRACER KIND...
measure_each() {
	local kind

	for kind in $(kinds "${@:2}"); do
		measure "$1" "$kind"
	done
}

under_none() {
	measure_each none "${!COUNTS[@]}"
}

under_floor() {
	insmod "$BUILD/modules/$KERNEL/module/floor.ko"
	measure_each floor scsi nvme
	rmmod floor
}

under_cmdrec() {
	local kind block

	for kind in $(kinds "${!COUNTS[@]}"); do
		[[ $kind == other ]] && block=all || block=auto
		modprobe cmdrec $PERSIST block=$block
		measure cmdrec "$kind"
		capture "$kind"
		rmmod cmdrec
	done
}

under_off() {
	modprobe cmdrec enabled=0
	measure_each off scsi nvme
	rmmod cmdrec
}

under_ftrace() {
	local kind stats=/sys/kernel/tracing/instances/lab/per_cpu/cpu0/stats

	for kind in $(kinds "${!events[@]}"); do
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
	measure_each bpftrace scsi nvme
	kill -TERM $!
	wait $!
}

guest() {
	local kind tracer

	add_scsi
	add_null
	for kind in $(kinds nvme sata dm); do
		"add_$kind"
	done
	for tracer in ${TRACERS//,/ }; do
		"under_$tracer"
	done
}

check_cmdrec() {
	local commands

	assert_recorded "$1" "${1/dm/scsi}" $((WARM_UP + COUNTS[$1] - SOUGHT)) $SOUGHT
	assert_query "cmdrec counted every $1 read" true "$1" \
		"devices[0].counts.ok >= $((WARM_UP + COUNTS[$1]))" -d "$(disk "${1/dm/scsi}")"
	[[ $1 != slow ]] || assert_query 'the slow reads took over a millisecond' true slow \
		'commands | all(.latency_ns > 1e6)' -n $SOUGHT --op read
	commands=$(dump "$1" --format json | grep -c '"type": *"command"')
	figure "bytes.$KERNEL.$1.cmdrec" $(($(stat -c %s "$1.bin") * 100 / commands))e-2
}

check_ftrace() {
	local entries overrun bytes

	entries=$(sed -n 's/^entries: //p' "$1.ftrace")
	bytes=$(sed -n 's/^bytes: //p' "$1.ftrace")
	overrun=$(sed -n 's/^overrun: //p' "$1.ftrace")
	assert "ftrace saw every $1 read" test $((entries + overrun)) -ge $((2 * (WARM_UP + COUNTS[$1])))
	figure "bytes.$KERNEL.$1.ftrace" $((bytes * 200 / entries))e-2
}

check_bpftrace() {
	local seen

	seen=$(sed -n "/^@$1_ns:/,/^\$/p" bpftrace | awk -F '[])|]' '{ n += $2 } END { print n }')
	assert "bpftrace saw every $1 read" test "$seen" -ge $((WARM_UP + COUNTS[$1]))
}

check() {
	local kind tracer each

	while IFS='. ' read -r _ _ _ kind tracer each _; do
		[[ $kind == sata ]] || assert_range "$kind under $tracer: it took over a second" \
			1000000000 any $((each * COUNTS[$kind]))
		[[ $kind == null || $tracer != @(cmdrec|ftrace|bpftrace) ]] || "check_$tracer" "$kind"
	done < <(grep ^instructions figures)
}
