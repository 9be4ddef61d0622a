# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario that outlives resets. RAM is kept, and guest() runs afresh in each boot.

# next_boot: sets $boot to the number of this one, from 1. Until allow_reset, a reset ends the run.
next_boot() {
	qmp set-action '{"reboot": "shutdown"}'
	echo >>"$OUT/boots"
	boot=$(wc -l <"$OUT/boots")
	cp /proc/sys/kernel/random/boot_id "$OUT/boot_id.$boot"
}

allow_reset() {
	dmesg >"$OUT/dmesg.$boot"
	qmp set-action '{"reboot": "reset"}'
}

# reset_by watchdog|sysrq|panic|reboot|button: does not return. A watchdog needs QEMU's i6300esb.
reset_by() {
	case $1 in
	watchdog) modprobe i6300esb heartbeat=3 nowayout=1 && : >/dev/watchdog ;;
	sysrq) echo b >/proc/sysrq-trigger ;;
	panic) echo c >/proc/sysrq-trigger ;;
	reboot) systemctl reboot --force --force ;;
	button) qmp system_reset ;;
	esac
	sleep infinity
}

mirror_count() {
	awk '/captures written/ { print $1 }' /proc/cmdrec/status
}

# mirrored: whether the mirror has been idle for over a pass, and so has all that has happened.
mirrored() {
	local before

	before=$(mirror_count)
	sleep 1.2
	((before == $(mirror_count)))
}
