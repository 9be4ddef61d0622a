cmdrec(4) "cmdrec @VERSION@"

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

cmdrec - flight recorder for SCSI, ATA and NVMe commands

# SYNOPSIS

*modprobe cmdrec* [_parameter_=_value_]...

# DESCRIPTION

The cmdrec module records every SCSI, ATA and NVMe command in memory: its bytes,
times and result, and the process that submitted it. It never records data.
Of other drivers, such as virtio-blk, it records each request. On every block
device it looks for I/O that waits without progress, and records that as a stall.
Commands in flight, each device's latest commands, and failures with the
commands before them are kept however much traffic follows. *cmdrec-dump*(8)
reads all this from the running kernel or from a vmcore.

It depends on no other module. Loaded before the storage drivers, as its
initramfs hooks arrange, it records their first commands. In a kdump kernel it
records nothing and allocates nothing.

# PARAMETERS

A value out of range is refused, and so are sizes that add up to over a quarter
of RAM. The kernel log then has the reason.

## Set when it is loaded

*depth*=_records_
	Kept for each CPU: 1024 to 1048576, default 10000. A record is 104 bytes.
	A command takes one, and a failed command may take two.

*device_depth*=_commands_
	Kept for each device, whatever the others do: 0 to 1048576, default 256.

*device_mb*=_MiB_
	The limit on all devices' rings together: 1 to 1048576. The default is what
	the other sizes leave of a quarter of RAM. Only what is needed is
	allocated.

*max_devices*=_count_
	Devices known at once, including those that were removed: 16 to 65536.
	The default is 32 for each CPU, within 4096 and 16384.

*slots*=_count_
	The size of the table of commands in flight: 16 to 1048576, rounded up to
	a power of two. The default is 1024 for each CPU, within 8192 and 262144.

*block*=*auto*|*all*|*none*
	Which other drivers' requests are recorded. The default, *auto*, is all but
	those of loop, null_blk and dm. Stalls and errors are recorded regardless.

*kprobes*=_0_|_1_
	Whether to use kprobes for the aborts and resets that have no tracepoint.
	The default is 1.

*persist*=_size_@_address_
	RAM that was reserved with *memmap=*, as in 8M@0x10000000; see OUTLIVING A
	RESET. If it is refused, the module records all the same.

## Also writable, in /sys/module/cmdrec/parameters

*slow_ms*=_milliseconds_
	A disk's read, write, flush or discard that takes longer is kept like a
	failure: up to 86400000, default 1000; 0 turns this off. Any other command
	is slow after half of its own timeout.

*stall_ms*=_milliseconds_
	A device that has I/O waiting and completes none for this long is stalled,
	and so is one that has repeated a request for this long: up to 86400000,
	default 5000; 0 turns this off. It is checked once a second.

*log*=_0_|_1_
	Whether to write a line to the kernel log when a stall begins or a command
	is stuck, and when that ends. The default is 1.

*enabled*=_0_|_1_
	0 freezes the history. The default is 1.

*clear*=_1_|_device_
	Forgets the history and incidents of all devices, or of the one named,
	but not what is in flight. It can only be written.

*panic_tail*=_0_|_1_
	Whether a panic prints the commands in flight, stalls, waiting tasks and
	each device's latest failure to the kernel log. The default is 1.

# CHANGING A PARAMETER

Once the initramfs has loaded the module, *modprobe cmdrec depth=*_N_ succeeds
and changes nothing.

To change *depth* now, reload the module. That loses the history, so save it
first:

```
cmdrec-dump --live --format bin -o before.cmdrec
rmmod cmdrec && modprobe cmdrec depth=100000
```

To change it from the next boot on, put it where the initramfs will find it:

```
echo 'options cmdrec depth=100000' > /etc/modprobe.d/cmdrec.conf
update-initramfs -u -k all  # or dracut --force --regenerate-all
```

On the kernel command line, *cmdrec.depth=*_N_ overrides that file, and
*modprobe.blacklist=cmdrec* boots without the module. A module that is missing
or fails to load does not stop the boot.

# FILES

These are in both _/proc/cmdrec_ and _/sys/kernel/debug/cmdrec_, and only root
can read them. The module cannot be unloaded while one is open.

_ring_
	A capture of everything recorded. Reading it consumes nothing.

_brief_
	A capture of the devices, their counts and what is in flight.

_stream_
	A capture that never ends, of commands as they finish. It blocks and can
	be polled. A slow reader is told how many it missed.

_previous_
	The capture that the last boot left in reserved RAM. Opening it fails with
	ENXIO if none is reserved, EADDRNOTAVAIL if that was refused, ENODATA if it
	held no capture, and EBADMSG if that has decayed.

_status_
	Text, whose layout may change: the settings, each driver that was loaded
	before cmdrec, the hooks, memory, losses and devices.

# OUTLIVING A RESET

Given reserved RAM, the module keeps a capture there that is under a second old,
and *cmdrec-dump --previous* reads it in the next boot. Add one of these to the
kernel's command line. The first is for x86, and the second for Linux 6.11 on.

```
memmap=8M$0x10000000 cmdrec.persist=8M@0x10000000
reserve_mem=8M:2M:cmdrec
```

In _/etc/default/grub_, put three backslashes before the *$*, or the machine will
not boot. A reserved-memory node named cmdrec in the device tree serves too. The
size is from 64K to 16M. _status_ shows the region, or why it was refused.

Some firmware clears RAM at every reset. To find out, reset the machine and see
whether *--previous* shows anything. _/usr/share/doc/cmdrec-tools/reset.md_ has
the details.

# SECURE BOOT

The module must be signed with an enrolled key. DKMS signs it with a key of its
own. To enrol that, run *mokutil --import /var/lib/dkms/mok.pub*, reboot, and
choose "Enroll MOK" at the console.

# SEE ALSO

*cmdrec-dump*(8), *cmdrec-replay*(8), *modprobe.d*(5), *dkms*(8)
