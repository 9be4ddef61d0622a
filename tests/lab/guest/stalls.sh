# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario's guest(): I/O that waits, and what cmdrec has noticed of it.

# start_reader NAME DISK SECTOR: one direct read, in the background, by a process called NAME. Its
# pid is $!, and is saved as $OUT/NAME.pid.
start_reader() {
	ln -sf /usr/bin/dd "/run/$1"
	"/run/$1" if="/dev/$2" of=/dev/null iflag=direct,skip_bytes skip=$(($3 * 512)) bs=4k \
		count=1 status=none &
	echo $! >"$OUT/$1.pid"
}

# stalled DISK...: whether each has a stall that has not ended.
stalled() {
	local open disk

	open=$(cmdrec-dump --live --in-flight --format json | grep '"kind":"stall"') || return
	for disk; do
		[[ $open == *"\"device\":\"$disk\""* ]] || return
	done
}

# waiting NAME...: whether cmdrec lists a waiting process of each name.
waiting() {
	local listed name

	listed=$(cmdrec-dump --live --triage --format json | jq -r '.waiting[].comm')
	for name; do
		grep -qx "$name" <<<"$listed" || return
	done
}

# outlast_stall_ms: lets enough time pass for a stall to be noticed, where there must be none.
outlast_stall_ms() {
	sleep $(($(</sys/module/cmdrec/parameters/stall_ms) / 1000 + 3))
}

# mark NAME: saves the time as $OUT/NAME.ns, by the clock of the records, to the last 10 ms.
mark() {
	local seconds _

	read -r seconds _ </proc/uptime
	echo "${seconds/./}0000000" >"$OUT/$1.ns"
}
