# SPDX-License-Identifier: GPL-2.0-or-later
#
# --watch tells when stalls and lost connections begin and end. An iSCSI link drops under a write,
# which fails long after its last attempt, and nothing is said to have settled before that.

said() {
	grep -q "$1" /tmp/log
}

# The waits overlap, to save time.
guest() {
	local disk watcher writer

	load_cmdrec stall_ms=2000
	serve_iscsi
	connect_iscsi 'node.conn[0].timeo.noop_out_'{interval=1,timeout=5}
	serve_nvme_tcp
	connect_nvme_tcp reconnect_delay=1
	disk=$(make_linear frozen sda)
	cmdrec-dump --watch /tmp/saved &>/tmp/log &
	watcher=$!
	wait_for grep -q "FLOCK.* $watcher " /proc/locks

	nvme_target down
	dm suspend frozen
	start_reader postgres "$disk" 800
	wait_for said 'nvme0: connection lost.* since'
	wait_for said "$disk: stall.* since"
	nvme_target up
	dm resume frozen
	wait $!
	wait_for said 'nvme0: connection regained'
	wait_for said "$disk: stall.* ended"

	echo 14 >/sys/class/iscsi_session/session1/recovery_tmo
	iscsi_target down
	wait_for scsi_state sda blocked
	write_sectors sda 1600 &
	writer=$!
	wait_for said 'sda: stall.* since'
	must_fail wait $writer
	wait_for said 'sda: settled'
	kill -TERM $watcher
	wait $watcher
	cp -r /tmp/log /tmp/saved "$OUT"
}

# story DEVICE: its lines, without times and files.
story() {
	sed -nE "s/^(cmdrec-dump: )?$1: //p" log | sed -E 's/ (at|since) 20.*|; to be saved.*//' |
		paste -sd '|'
}

check() {
	local last

	assert_eq "a suspended device" 'incident|stall (suspended)|stall (suspended) ended|settled' \
		"$(story dm-0)"
	assert_match "a connection that comes back" \
		'^incident\|connection lost[^|]*\|connection regained\|settled$' "$(story nvme0)"
	assert_eq "a write that waits, and then fails" \
		'incident|stall (blocked)|stall (blocked) ended|settled, but is offline' "$(story sda)"
	assert_silent "nothing settles while it waits" \
		sed -n '/sda: stall.* since/,/sda: stall.* ended/{/settled/p}' log
	last=$(grep 'sda: settled' log)
	assert_query "the last capture has the failure" 5 "./saved/${last##*/}" \
		'commands | last.errno' --lba 1600
}
