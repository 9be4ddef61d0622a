# SPDX-License-Identifier: GPL-2.0-or-later
#
# A USB disk stops answering, and its port is reset. Then it is pulled out under a read. Pulling
# out an idle one is no incident, though the kernel then fails to flush its cache.
kernels=6.1
devices=(usb usb)

port_was_reset() {
	dmesg | grep 'reset .* USB device' >/dev/null
}

has_been_removed() {
	cmdrec-dump --live --format json -d "$1" | grep '"kind":"removed"' >/dev/null
}

# read_slowly DISK COUNT: starts that many reads, of which all but the first take 4 s.
read_slowly() {
	throttle_drive usb0 1024
	dd if="/dev/$1" of=/dev/null iflag=direct bs=4k skip=100 count="$2" status=none &
}

guest() {
	local busy idle

	load_cmdrec
	load_drivers
	busy=$(disk_by_serial USB0)
	idle=$(disk_by_serial USB1)
	basename "$(realpath "/sys/block/$busy/device/../../../..")" >"$OUT/port"
	unplug usb1
	wait_for has_been_removed "$idle"
	capture idle

	set_timeout "$busy" 1
	read_slowly "$busy" 3
	wait_for port_was_reset
	release_drive usb0
	wait $!
	wait_for settled
	capture reset
	dmesg >"$OUT/reset.log"

	cmdrec_set clear=1
	set_timeout "$busy" 600
	read_slowly "$busy" 100
	wait_for in_flight "$busy"
	unplug usb0
	must_fail wait $!
	wait_for has_been_removed "$busy"
	capture pulled
}

check() {
	local busy

	busy=$(disk USB0)
	assert_query 'the transport' usb idle 'devices[0].transport' -d "$busy"
	assert_match '--devices has the port' "\b$(<port)\b" "$(dump idle --devices -d "$busy")"
	assert_query 'the idle disk was disconnected' "$(disk USB1) usb" idle \
		'events[] | select(.kind == "removed") | "\(.device) \(.reason)"'
	assert_healthy 'which is no incident' idle

	assert_query 'the port resets that the kernel logged' \
		"$(count 'reset .* USB device' reset.log) $busy usb ok" reset \
		'events | map(select(.kind == "transport-reset") | "\(.device) \(.reason) \(.outcome)")
		 | "\(length) \(unique | join(", "))"'
	assert_first_failure reset 'commands | map(select(.timed_out))[0]'

	assert_query 'a disconnect under I/O is a lost connection' "$busy usb true" pulled \
		'events[] | select(.kind == "connection-lost") | "\(.device) \(.reason) \(.bad)"'
	assert_query 'the read failed' true pulled 'commands | last.errno > 0' --op read
	assert_triage 'the link is suspected' link pulled .suspect.part
	assert_settled pulled
}
