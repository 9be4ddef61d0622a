# SPDX-License-Identifier: GPL-2.0-or-later
#
# cmdrec-dump finds the live ring however it is run, and says why when it cannot.
shared=yes
devices=(scsi sata nvme)

# try NAME COMMAND...: saves what it prints, and its status.
try() {
	local status=0

	"${@:2}" >"$OUT/$1.out" 2>"$OUT/$1.err" || status=$?
	echo $status >"$OUT/$1.status"
}

guest() {
	local debugfs=/sys/kernel/debug

	try unloaded cmdrec-dump </dev/null
	modprobe cmdrec
	load_drivers
	read_sectors nvme0n1 4242
	cmdrec_set enabled=0

	try cron cmdrec-dump </dev/null
	try closed cmdrec-dump <&-
	try debugfs bash -c "cat $debugfs/cmdrec/ring | cmdrec-dump"
	try procfs cmdrec-dump /proc/cmdrec/ring
	try redirected cmdrec-dump </proc/cmdrec/ring
	try ssh bash -c ': | cmdrec-dump'
	try forced bash -c ': | cmdrec-dump --live'
	try no-debugfs unshare -m bash -c "mount -t tmpfs none $debugfs && cmdrec-dump --live"
	try status cmdrec-dump /proc/cmdrec/status
	# The checkout may be closed to that user, so the shell opens the program.
	try nobody setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/3 --live \
		3<"$(command -v cmdrec-dump)"
	try disk cmdrec-dump /dev/nvme0n1
	try overwrite cmdrec-dump --live -o /dev/nvme0n1
	capture ring
}

# refused NAME STATUS REGEX
refused() {
	assert_eq "$1: the status" "$2" "$(<"$1.status")"
	assert_match "$1: the message" "$3" "$(<"$1.err")"
}

# Each reading has its own idea of the wall clock, to within microseconds.
without_times() {
	grep -v '^#' "$1" | cut -c 18-
}

check() {
	local way

	assert_match 'the read is listed' ' nvme0n1 +Read +4242\+' "$(<cron.out)"
	assert_match 'the heading says that recording is off' '^# recording is off' "$(<cron.out)"
	assert_no_match 'a healthy boot fits a terminal of 120 columns' '.{121}' \
		"$(NO_COLOR=1 script -qec 'stty cols 120; cmdrec-dump ring.bin' /dev/null | tr -d '\r')"
	for way in closed debugfs procfs redirected forced no-debugfs; do
		assert_eq "$way: the status" 0 "$(<"$way.status")"
		assert_same "$way: the same list" <(without_times cron.out) \
			<(without_times "$way.out")
	done
	refused unloaded 1 "not loaded; run 'modprobe cmdrec'"
	refused nobody 1 'no permission.*root'
	refused ssh 1 'empty.*--live'
	refused status 1 'status file'
	refused disk 2 'use -d /dev/nvme0n1'
	refused overwrite 2 'would overwrite'
	dump ring --format bin -o saved.bin
	assert_same 'a saved capture decodes as its source' <(dump ring --format json) \
		<(dump saved --format json)
}
