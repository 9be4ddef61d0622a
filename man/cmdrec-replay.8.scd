cmdrec-replay(8) "cmdrec @VERSION@"

; SPDX-License-Identifier: GPL-2.0-or-later

# NAME

cmdrec-replay - repeat recorded storage commands on another device

# SYNOPSIS

*cmdrec-replay* [_OPTION_]... _CAPTURE_ _TARGET_

# DESCRIPTION

*cmdrec-replay* repeats one device's reads from _CAPTURE_ on _TARGET_, a block
device or a file, and compares the latencies with the original's. *fio*(1) sends
them, direct, in their order and with their timing.

If the selection spans several devices, choose one with *-d*. Nothing is written
without *--write*. A target that is too small is refused before anything is
sent.

# OPTIONS

*--write*
	Repeat writes, flushes and discards too. *This destroys the data on*
	_TARGET_. A target that is mounted or in use is refused.

*--fast*
	Leave out the pauses between commands.

*--depth* _N_
	Keep at most _N_ commands outstanding, from 1 to 1024. The default is the
	original's median.

*--dry-run*
	Check _TARGET_ and say what would be sent, but send nothing.

*-v*, *--verbose*
	Show fio's own report, on standard error.

*-h*, *--help*
	Show a summary of the options.

*-V*, *--version*
	Show the version.

# SELECTING

@SELECTION@

# EXIT STATUS

*0*
	Done, even if some requests failed on _TARGET_.

*1*
	The capture is unreadable, the target was refused, or the replay failed.

*2*
	Wrong usage, or an unknown device.

*3*
	The capture is damaged or cut.

# EXAMPLES

Try last night's reads of sdc on a spare disk:

```
cmdrec-replay -d sdc night.cmdrec /dev/sdd
```

Repeat a drive's last ten seconds, writes included, on a scratch drive:

```
cmdrec-replay -d nvme0n1 --since 10s --write night.cmdrec /dev/nvme1n1
```

# SEE ALSO

*cmdrec*(4), *cmdrec-dump*(8), *fio*(1)
