# SPDX-License-Identifier: GPL-2.0-or-later
#
# cmdrec-watch.service under a real systemd and journal. Its sandbox keeps --exec from the disks and
# the network until the manual's drop-in opens it, and a journal that is stuck does not silence it.
# shellcheck disable=SC2016,SC2154

devices=('scsi bad=4660' 'nvme bad=100000')
units=/run/units

# inside COMMAND...: runs it where systemd is process 1.
inside() {
	nsenter -t "$init" -m -p "$@"
}

make_units() {
	mkdir -p $units /run/prefix/bin /etc/default
	cp "$(command -v cmdrec-dump)" /run/prefix/bin
	sed -e 's|@PREFIX@|/run/prefix|; s|@UNITDIR@|/run/units|' -e '/^\[Unit/a DefaultDependencies=no' \
		"$ROOT/packaging/systemd/cmdrec-watch.service.in" >$units/cmdrec-watch.service
	cp /lib/systemd/system/systemd-journald.{service,socket} $units
	printf '[Unit]\nDefaultDependencies=no\nWants=systemd-journald.service\n' >$units/lab.target
	echo 'WATCH_OPTIONS="--exec /run/on-incident"' >/etc/default/cmdrec
	install /dev/stdin /run/on-incident <<-'END'
		#!/bin/sh
		sg_inq /dev/sda >/dev/null 2>&1 && disk=yes
		perl -MSocket -e 'socket S, PF_INET, SOCK_STREAM, 0 or exit 1' && net=yes
		cp "$CMDREC_FILE" "/var/lib/cmdrec/copy-$CMDREC_DEVICE"
		echo "$CMDREC_DEVICE: disk ${disk-no}, sockets ${net-no}, in $(readlink /proc/self/ns/net)"
	END
}

start_systemd() {
	SYSTEMD_UNIT_PATH=$units container=lab unshare -fpm --mount-proc sh -c '
		mount -t cgroup2 none /sys/fs/cgroup
		mount -t tmpfs none /var/lib
		exec /lib/systemd/systemd --unit=lab.target --log-target=kmsg' &
	wait_for test -S /run/systemd/journal/stdout -a -S /run/systemd/private
	init=$(grep -ls "^PPid:.$!\$" /proc/[0-9]*/status | cut -d / -f 3) || [[ $init ]]
}

start_service() {
	inside systemctl daemon-reload
	inside systemctl restart cmdrec-watch
	wait_for grep -q FLOCK /proc/locks
}

journal() {
	inside journalctl -t cmdrec -o cat
}

in_journal() {
	grep -q "$1" <<<"$(journal)"
}

in_kernel_log() {
	dmesg | grep "cmdrec-dump: $1"
}

guest() {
	local init

	load_cmdrec
	load_drivers
	make_ext4 nvme0n1 /run/user # which the sandbox hides, as it does /home
	make_units
	start_systemd
	start_service
	must_fail read_sectors sda 4656
	wait_for in_journal 'sda: disk'

	mkdir $units/cmdrec-watch.service.d
	sed -n '/^\[Service\]/,/^```/{/^```/!p}' "$ROOT/docs/watch.md" \
		>$units/cmdrec-watch.service.d/override.conf
	start_service
	inside systemctl kill --signal=STOP systemd-journald
	must_fail read_sectors nvme0n1 100000
	wait_for in_kernel_log nvme0n1 >"$OUT/kernel"
	inside systemctl kill --signal=CONT systemd-journald
	wait_for in_journal 'nvme0n1: disk'

	inside systemctl stop cmdrec-watch
	inside systemctl show -P ExecMainStatus cmdrec-watch >"$OUT/stopped"
	journal >"$OUT/journal"
	inside cat /var/lib/cmdrec/copy-sda >"$OUT/copy.bin"
	readlink /proc/self/ns/net >"$OUT/network"
	kill -KILL "$init"
}

drop_in() {
	sed -n '/^\[Service\]/,/^```/p' "$ROOT/$1"
}

check() {
	assert_match "the journal has the incident" '^sda: incident at .* 4656\+8' "$(<journal)"
	assert_no_match "the service can lock its memory" 'cannot lock' "$(<journal)"
	assert_match "its sandbox hides disks and the network" '^sda: disk no, sockets no' "$(<journal)"
	assert_query "but not the capture" 4656 copy '.[0].first_failure.lba' --triage
	assert_match "nor the kernel's log" 'kernel: sd .*Attached SCSI disk' "$(dump copy --log)"
	assert_match "and the machine's mounts" /run/user "$(dump copy --devices)"
	assert_eq "the drop-in opens both" "nvme0n1: disk yes, sockets yes, in $(<network)" \
		"$(grep '^nvme0n1: disk' journal)"
	assert_same "the manual page has the same one" <(drop_in docs/watch.md) \
		<(drop_in man/cmdrec-dump.8.scd)
	assert_match "with the journal stuck, the kernel's log has the line" \
		'nvme0n1: incident at .* 100000\+8' "$(<kernel)"
	assert_match "and the journal has it afterwards" '^nvme0n1: incident at' "$(<journal)"
	assert_eq "it stops cleanly" 0 "$(<stopped)"
}
