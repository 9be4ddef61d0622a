# SPDX-License-Identifier: GPL-2.0-or-later
#
# Turns lines of "NAME VALUE" into Markdown tables, for those parts that were measured. Names each
# figure that is past its limit on standard error, and then exits 1.

BEGIN {
	SCSI_SHARE_MAX = 0.30	# of the instructions that ftrace adds
	NVME_SHARE_MAX = 0.24
	SLOW_SHARE_MAX = 0.33
	OTHER_SHARE_MAX = 0.33
	IDLE_MAX = 1e6		# in a second, with 8 disks: a thousandth of this CPU
	BYTES_MAX = 112		# per command, in a capture: its record, its tail and a share of the rest
	STALL_MAX = 2		# the longest read beside snapshots, over that beside any reader
	SPEEDUP_MIN = 40	# of printing, over trace-cmd's
	GROWTH_MAX = 12		# of the time, with ten times the input
	LISTED_MAX = 1024	# bytes of memory for each further capture, whatever its size
	MEMORY_MAX = 1.5	# over the size of the capture
}

{ figure[$1] = $2 }

function miss(what, value, side, limit) {
	printf "%s is %.3f, %s its limit of %.3g\n", what, value, side, limit >"/dev/stderr"
	missed++
}

# Both return the value.
function at_most(limit, what, value) {
	if (value > limit)
		miss(what, value, "above", limit)
	return value
}

function at_least(limit, what, value) {
	if (value < limit)
		miss(what, value, "below", limit)
	return value
}

# Both take their cells as one string, with "|" between them. Rows are printed aligned, by flush().
function table(title, heading) {
	flush()
	pending_title = title
	row(heading)
}

function row(cells,    count, cell, i) {
	rows++
	count = split(cells, cell, "|")
	if (rows == 1)
		columns = count
	for (i = 1; i <= columns; i++) {
		text[rows, i] = cell[i]
		if (rows == 1 || length(cell[i]) > width[i])
			width[i] = length(cell[i])
	}
}

function print_row(r,    i, cell) {
	for (i = 1; i <= columns; i++) {
		cell = sprintf("%-" width[i] "s", r ? text[r, i] : "")
		if (!r)
			gsub(/ /, "-", cell)
		printf "| %s ", cell
	}
	print "|"
}

function flush(    r) {
	if (rows > 1) {
		printf "\n### %s\n\n", pending_title
		print_row(1)
		print_row(0)
		for (r = 2; r <= rows; r++)
			print_row(r)
	}
	rows = 0
}

function measured(name) {
	return ("instructions." name) in figure
}

function added(rig, tracer) {
	return figure["instructions." rig "." tracer] - figure["instructions." rig ".none"]
}

function plus(rig, tracer,    count) {
	if (!measured(rig "." tracer))
		return ""
	count = added(rig, tracer)
	return sprintf("%+d", count < 0 ? count - 0.5 : count + 0.5)
}

function command_row(label, rig, share,    cells, ratio) {
	if (!measured(rig ".none"))
		return
	cells = sprintf("%s|%.0f|%s|%s|%s|%s", label, figure["instructions." rig ".none"],
			plus(rig, "floor"), plus(rig, "cmdrec"), plus(rig, "ftrace"),
			plus(rig, "bpftrace"))
	if (measured(rig ".ftrace")) {
		ratio = added(rig, "cmdrec") / added(rig, "ftrace")
		cells = sprintf("%s|%.3f", cells, at_most(share, label ": cmdrec / ftrace", ratio))
	}
	row(cells)
}

function unrecorded_row(label, rig, tracer) {
	if (measured(rig ".none"))
		row(sprintf("%s|%.0f|%s", label, figure["instructions." rig ".none"],
			    plus(rig, tracer)))
}

function bytes_row(label, rig,    ours, theirs) {
	if (!(("bytes." rig ".ftrace") in figure))
		return
	ours = figure["bytes." rig ".cmdrec"] + 0
	theirs = figure["bytes." rig ".ftrace"] + 0
	row(sprintf("%s|%.1f|%.1f|%.2f", label, at_most(BYTES_MAX, label ": bytes per command", ours),
		    theirs, ours / theirs))
}

function stall_row(    ours, theirs) {
	if (!("stall.ring" in figure))
		return
	ours = figure["stall.ring"]
	theirs = figure["stall.zero"]
	row(sprintf("%d|%.0f|%.0f|%.2f", figure["stall.ring.passes"], ours, theirs,
		    at_most(STALL_MAX, "The longest read's ratio", ours / theirs)))
}

function mirror_row(label, name) {
	name = "mirror." name
	if ((name ".second") in figure)
		row(sprintf("%s|%d KiB|%d|%d", label, figure[name ".kib"], figure[name ".second"],
			    figure[name ".longest"]))
}

function second_row(label, name, most) {
	name = "idle." name
	if ((name ".plain") in figure)
		row(sprintf("%s|%d|%d", label, figure[name ".plain"],
			    at_most(most, "An idle second, " label, figure[name ".mirror"])))
}

function printing_row(    ours, theirs) {
	if (!("printing.cmdrec.seconds" in figure))
		return
	ours = figure["printing.cmdrec.seconds"]
	theirs = figure["printing.ftrace.seconds"]
	row(sprintf("%.3f s|%.3f s|%.1f", ours, theirs,
		    at_least(SPEEDUP_MIN, "Printing: times as fast", theirs / ours)))
}

function scaling_row(label, name, base,    seconds, size, peak, cells, growth) {
	if (!(("scaling." name ".size") in figure))
		return
	seconds = figure["scaling." name ".seconds"]
	size = figure["scaling." name ".size"]
	peak = figure["scaling." name ".peak"]
	if (base) {
		growth = seconds / figure["scaling." base ".seconds"]
		cells = sprintf("%.1f", at_most(GROWTH_MAX, label ": growth", growth))
	}
	row(sprintf("%s|%.0f MB|%.3f s|%s|%.2f", label, size / 1e6, seconds, cells,
		    at_most(MEMORY_MAX, label ": memory / capture", peak / size)))
}

function fleet_row(label, count, base,    seconds, peak, cells) {
	if (!(("fleet." count ".seconds") in figure))
		return
	seconds = figure["fleet." count ".seconds"]
	peak = figure["fleet." count ".peak"]
	if (base)
		cells = sprintf("%.1f|%.0f",
				at_most(GROWTH_MAX, label " captures: growth",
					seconds / figure["fleet." base ".seconds"]),
				at_most(LISTED_MAX, label " captures: bytes for each",
					(peak - figure["fleet." base ".peak"]) / (count - base)))
	row(sprintf("%s|%.3f s|%.1f MB|%s", label, seconds, peak / 1e6, cells))
}

END {
	table("Instructions added to a command",
	      "Command|Untraced|Floor|cmdrec|ftrace|bpftrace|cmdrec / ftrace")
	command_row("SCSI, 6.1", "6.1.scsi", SCSI_SHARE_MAX)
	command_row("SCSI, 6.12", "6.12.scsi", SCSI_SHARE_MAX)
	command_row("NVMe, 6.12", "6.12.nvme", NVME_SHARE_MAX)
	command_row("SCSI, over a millisecond, 6.12", "6.12.slow", SLOW_SHARE_MAX)
	command_row("null_blk with block=all, 6.12", "6.12.other", OTHER_SHARE_MAX)
	command_row("SATA, 6.12", "6.12.sata")
	command_row("SCSI under dm-linear, 6.12", "6.12.dm")

	table("Instructions added to a request that is not recorded", "Request|Untraced|cmdrec")
	unrecorded_row("null_blk, 6.1", "6.1.null", "cmdrec")
	unrecorded_row("null_blk, 6.12", "6.12.null", "cmdrec")
	unrecorded_row("SCSI with enabled=0, 6.1", "6.1.scsi", "off")
	unrecorded_row("SCSI with enabled=0, 6.12", "6.12.scsi", "off")
	unrecorded_row("NVMe with enabled=0, 6.12", "6.12.nvme", "off")

	table("Instructions added to an idle second", "Machine|cmdrec|With the mirror")
	second_row("8 disks", "few", IDLE_MAX)
	second_row("8 disks, 10,000 threads", "threads", figure["idle.few.mirror"] * figure["idle.threads.growth"])
	second_row("2,000 disks", "many", figure["idle.few.mirror"] * 2000 / 8)

	table("Bytes per command", "Command|cmdrec's capture|ftrace's buffer|Ratio")
	bytes_row("SCSI, 6.1", "6.1.scsi")
	bytes_row("SCSI, 6.12", "6.12.scsi")
	bytes_row("NVMe, 6.12", "6.12.nvme")

	table("The longest read while snapshots are taken, in instructions",
	      "Snapshots|Beside snapshots|Beside a reader of /dev/zero|Ratio")
	stall_row()

	table("The mirror in reserved RAM, in instructions",
	      "Disks|Capture|In a second|Longest run")
	mirror_row("1, idle", "idle")
	mirror_row("1, busy", "one")
	mirror_row("32, with full histories", "many")

	table("CPU time to print 200,000 commands",
	      "cmdrec-dump|trace-cmd report|Times as fast")
	printing_row()

	table("Scaling",
	      "Commands, devices|Capture|CPU time|Growth|Memory / capture")
	scaling_row("1,000,000, 8", "commands.1")
	scaling_row("10,000,000, 8", "commands.10", "commands.1")
	scaling_row("1,000,000, 200", "devices.1")
	scaling_row("10,000,000, 2,000", "devices.10", "devices.1")

	table("--summary of many small captures",
	      "Captures|CPU time|Memory|Growth|Bytes for each further capture")
	fleet_row("1,000", 1000)
	fleet_row("10,000", 10000, 1000)
	flush()
	exit missed > 0
}
