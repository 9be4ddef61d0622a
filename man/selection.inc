; SPDX-License-Identifier: GPL-2.0-or-later

A command must meet all the options given. *-d*, *--op* and *--comm* may be
repeated, and it must then meet one of each.

*-d*, *--device* _DEVICE_
	A name (sda, /dev/sda, nvme0n1, nvme0c1n1), a SCSI address (2:0:0:0), a
	host, port or controller (host2, ata1, ata1.00, nvme0), a serial number
	or a WWID, also as a link in /dev/disk/by-id. Brackets and colons around
	a name, as in the kernel's log, are ignored. \* and ? are wildcards. An
	unknown device is an error that lists the known ones.

	A partition, an md or dm device, a name in /dev/mapper, _vg_/_lv_, a device
	number (8:0) or a mount point means the whole disks beneath it, and the
	stalls and errors of the devices on the way down. Mount points are known
	on the live machine and in the captures that *cmdrec-dump* saved from it;
	sg0, and links such as those in /dev/disk/by-uuid, only on the live machine.

	An NVMe namespace (nvme0n1, ng0n1) leaves out its controller's own
	commands, which nvme0 includes.

*--errors*
	Every outcome but ok, requeued and in flight, stalls, and the steps of
	error recovery.

*--bad*
	What counts towards an incident. Unlike *--errors*, this includes slow
	commands, and leaves out the refused commands and link resets of a healthy
	boot.

*--in-flight*
	What has not finished. Given more than one of this, *--errors* and *--bad*,
	a command need meet only one.

*--slower* _DURATION_
	What took longer than this: 500us, 50ms, 1.5s, 1h30m. That is from issue to
	completion, and leaves out any wait before.

*--waited* _DURATION_
	What had waited longer than this, from its request's submission to its own
	issue.

*--op* _NAME_|_CODE_
	One of read, write, flush, discard (or trim) and other; the name of a
	command or an event, such as inquiry, 'READ(10)' or lun-reset; or an opcode, as 0x28.

*--lba* _A_[-_B_]
	What overlaps these logical blocks of the device. _A_+_COUNT_ is read as
	the list writes it.

*--sector* _A_[-_B_]
	The same, in the 512-byte sectors that the kernel log speaks of. A flush
	that failed is at sector 0, as it is there.

*--tag* _N_
	The block layer's tag, or an NVMe command id.

*--pid* _PID_
	What this process submitted.

*--comm* _NAME_
	The same, by the process's name. \* and ? are wildcards.

*--since* _TIME_
	What had not ended by _TIME_: an age at the moment of the capture (10m),
	a wall time (03:12, '2026-03-01 03:12:07') or dmesg's seconds (8123.5).
	That includes a request that failed after _TIME_, however early its last
	attempt was.

	_TIME_ may also be as logs and people spell it: 'Mar 01 03:19:58',
	'2026-03-01 03:19:58 UTC', 2026-03-01T03:19:58,5+01:00, '2 hours ago',
	'yesterday 22:00' or @1772335198. Ten digits are seconds since 1970 even
	without the @. Like an age, yesterday and a missing year go by the capture
	and not by today. A year of two digits is refused. If the times lie wholly
	outside the recording, a warning says how they were read.

*--until* _TIME_
	What had been issued by _TIME_. A time of day is the first after *--since*,
	or else the last before the capture. If that was before the module was
	loaded and the next is nearer to the recording, it is the next.

*--incident* _ID_
	One incident, with up to 64 commands before it on its device. _ID_ is as
	*--triage* and JSON give it, such as 3-1.

*-n*, *--last* _N_
	Only the last _N_ matches.

*-B*, *--before* _N_
	Add the same device's _N_ commands before each match.

*-A*, *--after* _N_
	Add the same device's _N_ commands after each match.
