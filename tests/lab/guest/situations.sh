# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# For a scenario's guest(): many situations in one boot, each with its row in tests/truth.txt.

# provoke NAME [COMMAND...]: runs COMMAND, or else the function NAME, on a cleared record. Saves the
# capture NAME, and what the kernel logged as $OUT/dmesg.NAME. If COMMAND fails, so does the
# scenario, but only after the other situations have had their turn.
provoke() {
	local name=$1

	(($# == 1)) || shift
	cmdrec_set clear=1
	# In the background, because a command that is tested with || no longer stops at an error.
	{
		"$@"
		wait_for settled
		capture "$name"
	} &
	wait $! || echo "$name" >>"$OUT/unprovoked"
	dmesg -c >"$OUT/dmesg.$name"
}

# label LABEL DISK: lets check() and the table call the disk by that name.
label() {
	echo "$1 $2" >>"$OUT/disks"
}
