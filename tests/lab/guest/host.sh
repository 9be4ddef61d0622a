# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario's guest(): what only the host can do to it. ../monitor.sh is the other side.

# ask_host WORD...: returns when the host has done it. One process may ask at a time.
ask_host() {
	local job=/results/$LAB_JOB

	rm -f "$job"/{done,failed}
	echo "host $*" >/dev/ttyS1
	WAIT=600 wait_for test -e "$job/done" -o -e "$job/failed"
	[[ -e $job/done ]] || { cat "$job/failed" >&2 && false; }
}

# qmp COMMAND [JSON]: any command of QEMU's monitor, with its arguments on one line.
qmp() {
	ask_host qmp "$@"
}

# pause_guest SECONDS: as `virsh suspend` does. The guest's clocks stand still.
pause_guest() {
	ask_host pause "$1"
}

# starve_guest SECONDS: as a host does that gives it no CPU. The guest's clocks jump.
starve_guest() {
	ask_host starve "$1"
}

# unplug DEVICE: pulls out a USB device, such as usb0.
unplug() {
	qmp device_del "{\"id\": \"$1\"}"
}

# throttle_drive DRIVE BYTES: how many it reads and writes a second; 0 is no limit.
throttle_drive() {
	ask_host qmp block_set_io_throttle "{\"device\": \"$1\", \"bps\": $2," \
		'"bps_rd": 0, "bps_wr": 0, "iops": 0, "iops_rd": 0, "iops_wr": 0}'
}

# hold_drive DRIVE DISK: QEMU answers none of its I/O until release_drive. The one read made here
# spends the allowance of the next hour. QEMU itself hangs if the guest aborts a request meanwhile.
hold_drive() {
	throttle_drive "$1" 1
	read_sectors "$2" 0
}

release_drive() {
	throttle_drive "$1" 0
}
