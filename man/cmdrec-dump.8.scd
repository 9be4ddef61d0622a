cmdrec-dump(8) "cmdrec @VERSION@"

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

cmdrec-dump - show the storage commands that cmdrec recorded

# SYNOPSIS

*cmdrec-dump* [_OPTION_]... [_FILE_]...

# DESCRIPTION

*cmdrec-dump* decodes the SCSI, ATA and NVMe commands, other disks' requests and
the stalls that the *cmdrec*(4) module recorded, and by default lists them in order of time.

_FILE_ is a capture, plain or compressed with gzip, xz, zstd, bzip2 or lz4; or a
vmcore from kdump or *virsh dump --memory-only*, in any format and compressed
likewise, or its directory in _/var/crash_.
A vmcore needs no debuginfo, and *-* is standard input. Without _FILE_, standard
input is read if it is a pipe or a file, and otherwise the running kernel is,
which needs root. From cron or ssh, give *--live*.

In *crash*(8), *extend cmdrec.so* adds the command *cmdrec*, which takes the
same options but for the live ones.

# SEVERAL INPUTS

There may be any number of files, directories, and tar or zip archives,
compressed or not. Directories and archives are searched to any depth, and
what is plainly no capture or dump is passed over. A file that should be one
and cannot be read is named and skipped, and the exit status is then 3.

Captures of one boot and one load of the module are merged, with nothing counted
twice. A redacted capture has no boot id, and merges only with those that it
shares a record with. The history is complete back to the last gap between two
captures, and *--stats* covers only that. A command that one capture has in
flight, and no later one has at all, gets the outcome unknown.

Other boots and hosts follow in order of time, each under its own heading, and
*-n* counts for each. Those that lack the devices of *-d*, or lie outside
*--since* and *--until*, are left out. An age, or a time with no date, goes by
the latest capture of all. The formats bin, pcapng, html, fio and prometheus,
and *--incident*, need those options to leave only one boot. Only one boot is in
memory at a time.

An archive's captures are copied to one temporary file, and its members' names
are never used as paths. It is refused if it has over 100,000 members, is nested
over 4 deep, or unpacks to over 512 MiB plus 100 times its size. The log beside
a dump is not read from an archive.

# SELECTING

@SELECTION@

# VIEWS

A view takes the place of the list, and is written as text or json; the summary
also as csv.

*--triage*
	One screen on the latest trouble: what failed first, where to look, what
	was affected and who waits. It names what is not watched. With *-v*, nothing
	is shortened, and every incident is listed with its id.

*--stats*
	Counts, sizes, latencies and waits, by device and opcode.

*--interval* _DURATION_
	With *--stats*, give them for each such period. With *-f* too, print a line
	for each device and op as each period ends; the default is then 1s.

*--devices*
	The devices, with their targets, partitions and what is stacked on them.
	With *-v*, also the addresses that a scan found empty, and unused devices.

*--summary*
	A line for each drive, by serial or WWID, across all the inputs, worst
	first: its failures by kind, the first and the last, whether they are
	growing, and whether they keep to the same blocks. Then the totals by model
	and firmware, and the moments when several hosts had trouble at once. The
	csv has only the drives.

*--check*
	With the list or any view, exit with 4 if the selection holds an incident,
	or a slow command that is in flight.

*--strict*
	With *--check*, exit with 5 if no trouble was found but some could be
	hidden: when the triage would say CANNOT TELL.

# LIVE OPTIONS

*--live*
	Read the running kernel, whatever standard input is.

*--previous*
	Read what the last boot left in reserved RAM, and say how that boot ended.
	See OUTLIVING A RESET in *cmdrec*(4). If there is nothing, the status is 1.

*-f*, *--follow*
	Print commands as they end, until interrupted, as text, hex, json, csv
	or pcapng. This reads the running kernel unless a _FILE_ is given, which must
	not be compressed. A *-d* device is waited for; if _FILE_ ends without it,
	the status is 2.

*--watch* _DIR_
	Save a capture in _DIR_ when an incident begins or a command is stuck,
	and again when it has settled. Print one line for each incident, before
	saving. A disk that hangs does not stop it: captures wait in memory.

*--max-files* _N_
	With *--watch*, keep at most _N_ captures. The default is 32.

*--max-bytes* _SIZE_
	With *--watch*, keep at most _SIZE_ in all: 64M, 4G. The default is 1G.

*--exec* _COMMAND_
	With *--watch*, give _COMMAND_ to _/bin/sh_ at each incident, one at a
	time. Its environment has *CMDREC_DEVICE* (sda), *CMDREC_FILE* (the
	capture, which is a copy in memory if _DIR_ has not taken it) and
	*CMDREC_MESSAGE* (the incident's line). Quote them. The sandbox of
	*cmdrec-watch.service* hides disks and the network. To open it, give
	*systemctl edit cmdrec-watch* this drop-in:

```
[Service]
# For smartctl, nvme and sg3_utils:
PrivateDevices=no
DeviceAllow=
CapabilityBoundingSet=CAP_SYS_RAWIO CAP_SYS_ADMIN
# For the network, and root's ssh keys:
PrivateNetwork=no
RestrictAddressFamilies=
ProtectHome=read-only
```

*--exec-timeout* _TIME_
	Kill that command and its process group after this long. The default is
	60s.

# OUTPUT OPTIONS

*--format* _FORMAT_
	*text*: one line for each command. This is the default. It is for people,
	and its layout may change. Only on a terminal is it coloured, and are
	routine lines shortened to fit. A request that was sent back again and
	again takes one line, with the count of its attempts, unless *-v* is given.

	*hex*: the same, with the raw bytes.

	*json*: one object on each line, for programs.

	*csv*: one row for each command, for a spreadsheet. A string that would
	begin a formula gets an apostrophe before it.

	*bin*: a capture, which *cmdrec-dump* reads.

	*pcapng*: a trace for Wireshark.

	*html*: a report in one file, which fetches nothing.

	*fio*: an I/O log for *fio*(1).

	*prometheus*: the counts since the module was loaded, for node_exporter's
	textfile collector.

*-o*, *--output* _FILE_
	Write to _FILE_, which is replaced only once the new one is whole. With
	*-f* it is replaced once the input proves to be a capture. It cannot be
	the input, or a disk. Only its owner can read a new bin or pcapng file.
	The name does not choose the format: _x.html_ without *--format* gets a
	warning.

*-v*, *--verbose*
	Add ids, tags, queues, timeouts and raw bytes.

*--clock* _CLOCK_
	Show times as *wall* (the default), as in *dmesg*, or *relative* to the
	capture.

*--log*
	Add the kernel's lines about storage to the list, marked *|*. They come
	from _/dev/kmsg_, from the capture, or from the _dmesg.TIME_ or
	_vmcore-dmesg.txt_ beside a dump. The triage and the report show them
	without this option, *--format bin* saves them, and *--redact* drops them.

*--log-file* _FILE_
	Take those lines from _FILE_ instead: the saved output of *dmesg* or
	*journalctl -k*, or _/var/log/kern.log_, compressed or not, of up to 256
	MiB. Only the capture's own boot is taken. A date without a time zone is
	read in *TZ*. Implies *--log*.

*--redact*[=_WHAT_,...]
	Leave out of any format all that identifies the machine, or only these
	parts: *host* (its name and boot id), *serial* (and WWIDs), *process*,
	*vendor* (vendor-specific bytes), *log*, *volume* (dm's names and mount
	points) and *network* (targets' addresses and names). The last two imply
	*log*. The value comes only after *=*. Where the log or a volume's name is
	kept and mentions a part that is not, that word becomes xxxx; as free text
	can spell a name in any way, add *log* to be sure.

*--write*
	With *--format fio*, include the writes and not only the reads.

*-h*, *--help*
	Show a summary of the options.

*-V*, *--version*
	Show the version.

# EXIT STATUS

*0*
	Done.

*1*
	The input is unreadable or of a newer format, or a write failed. A closed
	pipe, as with *head*(1), gives this status and no message.

*2*
	Wrong usage, or an unknown device.

*3*
	The input is damaged or cut, or one of several was skipped. What could be
	read was printed.

*4*
	With *--check*, trouble was found. This takes precedence over 3.

*5*
	With *--check --strict*, the verdict is unknown. This too takes precedence
	over 3.

# ENVIRONMENT

*NO_COLOR*
	If it is set and not empty, a terminal gets no colour.

*TMPDIR*
	Where the temporary copy of a flattened dump, or of one in a compressed
	file, is made, and that of an archive's captures. The default is _/var/tmp_.

*TZ*
	The time zone of wall times.

# FILES

_/var/lib/cmdrec_
	The captures saved by *cmdrec-watch.service*, which runs *--watch*.
	*journalctl -t cmdrec* shows its line for each incident.

_/var/lib/cmdrec/\*-previous.cmdrec_, _/var/lib/cmdrec/\*-previous.txt_
	The last boot's capture and its triage, which *cmdrec-previous.service*
	saves if they hold trouble.

_/etc/default/cmdrec_
	More options for that service, as in WATCH_OPTIONS="--max-bytes 4G".

_/var/crash/\*/cmdrec-triage.txt_, _/var/crash/\*/cmdrec.bin_
	The triage and the capture that *cmdrec-kdump.service* saves beside each
	dump, in the boot after a panic.

_/usr/share/cmdrec/prometheus-alerts.yml_
	Example alert rules for *--format prometheus*.

# EXAMPLES

What failed first, here and in a dump:

```
cmdrec-dump --triage
cmdrec-dump --triage /var/crash/202603010314/dump.202603010314
```

Each failure of one disk, with the five commands before it:

```
cmdrec-dump -d sda --bad -B 5
```

The command that the kernel log complains of:

```
cmdrec-dump --sector 31210152 --clock dmesg
```

A trace to send to the drive's maker:

```
cmdrec-dump -d sda --redact --format pcapng -o sda.pcapng
```

Whether a drive is dying, and a capture to send back with it:

```
cmdrec-dump --summary /var/lib/cmdrec
cmdrec-dump -d sda --redact=host,process,volume,network --format bin -o sda.cmdrec
```

A check for monitoring:

```
cmdrec-dump --live --check --since 1h --triage
```

# SEE ALSO

*cmdrec*(4), *cmdrec-replay*(8), *crash*(8)
