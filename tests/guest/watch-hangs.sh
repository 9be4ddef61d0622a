# SPDX-License-Identifier: GPL-2.0-or-later
#
# A disk hangs, and holds a watcher's program, its libraries and its directory. Another watcher has
# a log that nobody reads, and a third starts too late. All go on, and lose nothing.
# shellcheck disable=SC2016,SC2154

devices=(scsi 'nvme bad=4660' 'scsi bad=4660')
root=/run/root

# Puts the program on the disk with the libraries that it calls, and one that it does not.
make_root() {
	local program library

	make_ext4 "$1" $root
	mkdir $root/lib $root/{own,exec,late}
	program=$(command -v cmdrec-dump)
	cp "$program" $root
	for library in $(ldd "$program" | grep -oE '/\S+/lib(c|m|z|archive|sgutils2|xml2)[.-]\S*'); do
		cp "$library" $root/lib
	done
	sync
}

# start NAME DIRECTORY [OPTION]...: its output goes to /run/logs/NAME.log and .errors.
start() {
	"${program:-cmdrec-dump}" --watch "${@:2}" 1<>"/run/logs/$1.log" 2<>"/run/logs/$1.errors" &
	watchers+=($!)
}

is_watching() {
	grep -q "FLOCK.* $1 " /proc/locks
}

start_watchers() {
	local pid

	program=$root/cmdrec-dump LD_LIBRARY_PATH=$root/lib start own $root/own

	mkfifo /run/logs/mute.{log,errors}
	exec 3<>/run/logs/mute.log 4<>/run/logs/mute.errors
	must_fail dd if=/dev/zero of=/run/logs/mute.log oflag=nonblock status=none
	must_fail dd if=/dev/zero of=/run/logs/mute.errors oflag=nonblock status=none
	start mute /run/logs/mute

	CMDREC_DEVICE=inherited start exec $root/exec -d nvme0n1 -d "$1" \
		--exec-timeout $((4 * patience))s --exec '
		cat "$CMDREC_FILE" >"$OUT/sent-$CMDREC_DEVICE.bin"
		printf "%s\n" "$CMDREC_FILE" "$CMDREC_MESSAGE" >"$OUT/env-$CMDREC_DEVICE"
		echo "a word from the command"
		[ "$CMDREC_DEVICE" = nvme0n1 ] || exit 7
		sleep 1000 & echo $! >/run/logs/sleeper; wait'
	for pid in "${watchers[@]}"; do
		wait_for is_watching "$pid"
	done
}

# Pushes out of memory every page of the disk's files that is not locked there.
evict() {
	perl -e 'my $pidfd = syscall 434, 0 + shift, 0;
		for (grep m{/run/root/}, <>) {
			my ($from, $to) = map hex, /^(\w+)-(\w+)/;
			syscall 440, $pidfd, pack("QQ", $from, $to - $from), 1, 21, 0;
		}' "$1" "/proc/$1/maps" # process_madvise(MADV_PAGEOUT)
	sync
	echo 3 >/proc/sys/vm/drop_caches
}

is_gone() {
	! grep -qs '^State:.*[RSD] (' "/proc/$1/status"
}

in_kernel_log() {
	dmesg | grep "cmdrec-dump: $1"
}

guest() {
	local hung other watchers=() pid

	export OUT
	mkdir /run/logs
	load_cmdrec stall_ms=0
	load_drivers
	hung=$(disk_by_serial SCSI0) other=$(disk_by_serial SCSI1)
	echo "$other" >"$OUT/other"
	set_timeout "$hung" 3600
	make_root "$hung"
	start_watchers "$other"
	evict "${watchers[0]}"
	grep -E 'Vm(RSS|Lck)' "/proc/${watchers[0]}/status"

	hold_drive scsi0 "$hung"
	start late $root/late
	cd /run/logs || return
	must_fail wait_for_reader '$(>injected)' nvme0n1 4656
	wait_for grep -q nvme0n1 own.log
	wait_for grep -q nvme0n1 late.log
	wait_for in_kernel_log nvme0n1 >"$OUT/kernel"
	wait_for compgen -G 'mute/*-first.cmdrec'
	wait_for grep -q killed exec.errors
	wait_for is_gone "$(<sleeper)"
	cp own.errors "$OUT/own-while-hung"
	in_flight "$hung"

	release_drive scsi0
	wait_for grep -q ': saved in' exec.errors
	must_fail read_sectors "$other" 4656
	wait_for grep -q 'status 7' exec.errors
	kill -TERM "${watchers[@]}"
	for pid in "${watchers[@]}"; do
		wait "$pid"
	done
	must_fail test -e injected -o -e "$OLDPWD/injected"
	cp -r {own,exec,late}.* $root/{own,exec,late} "$OUT"
	umount $root
}

wait_for_reader() {
	start_reader "$@"
	wait $!
}

check() {
	local name line other

	other=$(<other)
	for name in own exec late; do
		line=$(grep -m 1 ^nvme0n1 $name.log)
		assert_match "$name: the incident is logged while the disk hangs" \
			'incident at .* 4656\+8 by .*; to be saved in' "$line"
		assert_query "its capture is saved when the disk returns" 4656 "./$name/${line##*/}" \
			'.[0].first_failure.lba' --triage
		assert_match "and the log says so" ": saved in .*${line##*/}" "$(<$name.errors)"
	done
	assert_silent "but not before" sed -n '/: saved in\|cannot lock/p' own-while-hung
	assert_match "a directory that hangs from the start is reported" 'does not answer' \
		"$(<late.errors)"
	assert_match "a line that nobody reads goes to the kernel's log" \
		'nvme0n1: incident at .* 4656\+8 .* /run/logs/mute/' "$(<kernel)"

	assert_query "--exec gets the capture while the directory hangs" 4656 sent-nvme0n1 \
		'.[0].first_failure.lba' --triage
	assert "which is the one that is saved later" cmp sent-nvme0n1.bin exec/*-first.cmdrec
	assert_eq "and the line, as it is" "$(grep ^nvme0n1 exec.log)" "$(sed -n 2p env-nvme0n1)"
	assert_match "with a process's name as text" 'by \$\(>injected\)' "$(<env-nvme0n1)"
	assert_match "it is killed at its time limit" \
		"nvme0n1: --exec was killed after $((4 * patience))" "$(<exec.errors)"
	assert_match "a working directory gives it the saved file" "^$root/exec/.*\.cmdrec$" \
		"$(<"env-$other")"
	assert_match "its failure is reported" "$other: --exec failed with status 7" "$(<exec.errors)"
	assert_match "its output goes to standard error" 'a word from' "$(<exec.errors)"
	assert_eq "and standard output has one line for each incident" 2 "$(wc -l <exec.log)"
}
