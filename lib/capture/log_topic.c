// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Says from its words alone whether a line of the kernel's log is about storage. The lists
 * say what is, and not what is not, so that nothing else gets into a capture as kernels change.
 */
#include <fnmatch.h>
#include <string.h>

#include "capture/log.h"

#define DUMP_WORDS 4 /* this many hexadecimal words in a row are registers or data */

/* clang-format off */
/* Each list holds patterns as the shell has them, for the start of a line. */
static const char *const storage[] = {
	/* The block layer, and cmdrec itself. */
	"cmdrec: *", "blk_update_request: *", "print_req_error: *", "*error, dev *, sector *",
	"Buffer I/O error*", "block *: *", "blk-mq: *", "Dev *: unable to read*", "GPT:*",
	"*: detected capacity change*", "*: rw=*, sector=*", "attempt to access beyond*",
	"*: attempt to access beyond*", "*: writeback error on inode*", "Read-error on swap*",
	"Write-error on swap*", "*: p[0-9]* size * extends beyond*", "*: ref tag error*",
	"*: guard tag error*", "VFS: *mount*", "loop: *", "loop[0-9]*: *", "nbd*: *", "zram*: *",
	/* SCSI and its transports. */
	"sd [0-9]*", "sr [0-9]*", "st [0-9]*", "ch [0-9]*", "ses [0-9]*", "scsi *", "scsi[0-9_:]*",
	"sd[a-z]*: *", "sas: *", "rport-[0-9]*", "connection[0-9]*", "session[0-9]*", "iscsi*",
	"iser*", "ib_srp*", "fcoe*", "libfc*", "host[0-9]*: *", "alua: *",
	/* ATA and NVMe. */
	"ata[0-9]*", "ahci *", "ata_*", "sata_*", "pata_*", "res ?\?/?\?:*", "nvme*",
	/* Adapters. */
	"mpt[23]sas*", "mptsas*", "mptscsih*", "mptbase*", "mptspi*", "mpi3mr*", "megaraid*",
	"megasas*", "aacraid*", "hpsa *", "smartpqi *", "arcmsr*", "3w-*", "mvsas *", "isci *",
	"pm80xx*", "hisi_sas*", "ipr*: *", "qla[24]xxx*", "qed[fi]*", "lpfc *", "bfa *", "fnic*",
	"bnx2[fi]*", "be2iscsi*", "csiostor*", "zfcp*", "dasd*", "ibmvscsi*", "ibmvfc*",
	"sym[0-9]*: *", "sym53c8xx*", "aic7[9x]xx*", "am53c974*", "esp: *", "vmw_pvscsi*",
	"hv_storvsc*", "virtio_scsi*", "virtio_blk*", "blkfront: *", "vbd *", "ufshcd*",
	"mmc[0-9]*: *", "mmcblk[0-9]*", "sdhci*", "rbd: *", "libceph: *", "scsi_debug*",
	/* USB. */
	"usb [0-9]*", "usb usb[0-9]*", "usb-storage *", "uas *", "hub [0-9]*", "xhci?hcd*",
	"ehci?pci *",
	/* What is stacked on disks. */
	"md: *", "md/*", "md[0-9]*: *", "raid[15]*: *", "device-mapper: *", "dm-[0-9]*: *",
	"bcache*", "drbd*",
	/* File systems. */
	"EXT[234]-fs*", "JBD2: *", "Aborting journal on device*", "XFS (*", "XFS: *", "BTRFS*",
	"F2FS-fs*", "FAT-fs*", "exFAT-fs*", "ntfs*: *", "gfs2: *", "OCFS2: *", "SQUASHFS error*",
	"erofs*", "UDF-fs*", "ISOFS: *", "zio pool=*", "WARNING: Pool *", "Quota error*",
	/* PCI Express. An error of another kind of device may have the same cause. */
	"*: AER: *", "*: PCIe Bus Error*",
	NULL
};

/* A capture does not say which PCIe port leads to which adapter. */
static const char *const machine[] = {
	"pcieport *", "EEH: *",
	"INFO: task * blocked *", "Kernel panic - *", "PM: suspend e*", "PM: hibernation: hib*",
	"watchdog: BUG: soft lockup*", "DMAR: \\[DMA *", "*AMD-Vi: Event logged*",
	"{*}\\[Hardware Error\\]: *PCIe*",
	NULL
};

static const char *const decisions[] = {
	"md/*Disk failure on *", "md/*unrecoverable I/O*", "md/*not correctable*",
	"device-mapper: multipath: *Failing path*", "*Remounting filesystem read-only*",
	"BTRFS *forced readonly", "XFS *Shutting down filesystem*", "XFS *has been shut down*",
	"WARNING: Pool *",
	NULL
};

/* Of the lines about storage, those that are not worth a place on a short page. */
static const char *const routine[] = {
	/* What a record holds too. */
	"cmdrec: *", "*error, dev *, sector *", "s[drt] *CDB: *", "s[drt] *Result: *",
	"s[drt] *Sense Key : *", "s[drt] *Add. Sense: *", "s[drt] *ASC=*", "ata*: cmd *",
	"res *", "ata*: failed command: *", "ata*: status: {*", "ata*: error: {*",
	"ata*: irq_stat *", "ata*: EH complete", "nvme*: *@ LBA *", "*callbacks suppressed",
	/* What is said of any disk that is found, or mounted. */
	"s[drt] *Attached *", "sd *logical blocks: *", "sd *physical blocks", "sd *Mode Sense: *",
	"sd *Write Protect is off", "sd *Write cache: *", "sd * size * bytes*", "scsi *ANSI: *",
	"scsi *Attached *", "sd[a-z]*: sd[a-z]*", "nvme*: p1*", "ata*: configured for *",
	"ata*: ?ATA max *", "ata*: ATA-[0-9]*", "ata*: ATAPI: *", "ata* sectors, multi *",
	"ata*: Features: *", "nvme *queues*", "nvme *pci function *", "usb *New USB device *",
	"usb *: Product: *", "usb *: Manufacturer: *", "usb *: SerialNumber: *",
	"*: detected capacity change from 0 *", "EXT4-fs *: mounted filesystem*",
	"XFS *Mounting V*", "XFS *Ending clean mount*", "md/*: active with *",
	"virtio_blk *logical blocks*", "virtio_blk *queues", "pcieport * with IRQ *",
	"pcieport *pciehp: Slot #*",
	NULL
};
/* clang-format on */

static bool is_listed(const char *const *patterns, const char *text)
{
	for (; *patterns; patterns++)
		if ((**patterns == *text || **patterns == '*') && !fnmatch(*patterns, text, 0))
			return true;
	return false;
}

/* Drivers put their own name before the registers, frames and blocks that they dump. */
static bool is_dump(const char *text)
{
	unsigned int run = 0;

	if (strstr(text, "CDB"))
		return false; /* a command, as the records hold it */
	while (*text && run < DUMP_WORDS) {
		const char *digits = text + (strncmp(text, "0x", 2) ? 0 : 2);
		size_t len = strspn(digits, "0123456789abcdefABCDEF");
		bool whole = !digits[len] || digits[len] == ' ';

		run = whole && len >= 2 && !(len & (len - 1)) ? run + 1 : 0;
		text += strcspn(text, " ");
		text += strspn(text, " ");
	}
	return run == DUMP_WORDS;
}

/* A frame of a stack is "function+0x1c/0x40", alone or before its module. */
static bool is_stack_frame(const char *text)
{
	const char *offset = strstr(text, "+0x");

	return offset && offset < text + strcspn(text, " ");
}

enum cmdrec_log_topic cmdrec_log_topic(const char *text)
{
	bool names_none = is_listed(machine, text);

	if (is_stack_frame(text) || is_dump(text))
		return CMDREC_TOPIC_DUMP;
	if (!names_none && !is_listed(storage, text))
		return CMDREC_TOPIC_OTHER;
	if (is_listed(decisions, text))
		return CMDREC_TOPIC_DECISION;
	if (is_listed(routine, text))
		return CMDREC_TOPIC_ROUTINE;
	return names_none ? CMDREC_TOPIC_MACHINE : CMDREC_TOPIC_STORAGE;
}
