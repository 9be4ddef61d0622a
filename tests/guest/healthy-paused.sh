# SPDX-License-Identifier: GPL-2.0-or-later
#
# A guest is paused for a minute, and then starved of CPU, with I/O in flight all the while. Time
# in which it did not run makes no stall.
kernels=6.1
devices=(virtio)

guest() {
	load_cmdrec stall_ms=5000
	load_drivers
	start_slow_reads
	while :; do
		read_sectors vda 0
		sleep 0.5
	done &

	pause_guest 60
	mark starving
	starve_guest 10
	mark fed
	outlast_stall_ms
	capture ring
}

check() {
	assert_range "the guest's clock jumped" 10000000000 any $(($(<fed.ns) - $(<starving.ns)))
	assert_query 'reads went on afterwards' true ring "commands | last.time_ns > $(<fed.ns)" --op read
	assert_healthy 'a paused guest' ring
}
