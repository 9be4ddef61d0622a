# SPDX-License-Identifier: GPL-2.0-or-later
#
# tshark reads real SCSI, SATA and NVMe traffic and faults, from a capture and from -f.
# shellcheck disable=SC2016
shared=yes
devices=('sata bad=4660' 'nvme bad=4660' cdrom)

# follow FORMAT: through a pipe. Two followers start apart, so they keep to what comes after.
follow() {
	{
		echo $BASHPID >>/run/followers
		exec cmdrec-dump -f --comm dd --format "$1"
	} | cat >"$OUT/follow.$1" &
	wait_for test -s "$OUT/follow.$1"
}

guest() {
	local disk disks name

	modprobe cmdrec
	load_drivers
	disk=$(load_scsi_debug opts=2)
	disks=("$disk" "$(disk_by_serial SATA0)" nvme0n1)
	follow json
	follow pcapng
	for name in "${disks[@]}"; do
		write_sectors "$name" 800 16
		must_fail read_sectors "$name" 4656
	done

	echo 1 >"/sys/block/$disk/device/timeout"
	scsi_debug_set opts=4 every_nth=1
	read_sectors "$disk" 1600 &
	wait_for in_flight "$disk"
	scsi_debug_set every_nth=0
	wait $!

	# The last response must come without a later command to push it out.
	read_sectors nvme0n1 2400
	wait_for grep -qa 'Read 2400+8: ok' "$OUT/follow.pcapng"
	wait_for grep -q '"lba":2400' "$OUT/follow.json"
	xargs kill </run/followers
	rm /run/followers
	wait
	capture ring
}

check() {
	# shellcheck source=tests/lab/wireshark.sh
	. "$LAB/wireshark.sh"
	assert_wireshark ring
	assert_eq 'a read failed in each protocol' 'ata nvme scsi' "$(packets ring '
		[replies | $by_id[id] | select(.lba == 4656 and .outcome == "error").protocol] |
		unique | join(" ")')"
	assert_eq 'the read that timed out has no response, and its retry has' 'ok' \
		"$(packets ring 'replies | $by_id[id] | select(.lba == 1600).outcome')"
	assert_match 'it has a note' '1600\+8, no reply seen' "$(packets ring 'notes | ."syslog.msg"')"

	dissect follow <follow.pcapng
	assert_dissected follow
}
