// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sense data with which a drive tells of trouble, though the command succeeds or is simply sent
 * again. docs/outcomes.md says it in words.
 */
#include <linux/libata.h>
#include <scsi/scsi_proto.h>

#include "proto/cmdrec_verdicts.h"

#define ASC_RESET 0x29

#define ATA_RETURN_DESCRIPTOR 0x09
#define SMART_RETURN_STATUS   0xda
#define SMART_EXCEEDED	      0x2cf4 /* in LBA high and mid */

static bool predicts_failure(u8 asc, u8 ascq)
{
	switch (asc << 8 | ascq) {
	case 0x5d00 ... 0x5dfe: /* a threshold is exceeded; 5D/FF is only a drill */
	case 0x0b00 ... 0x0b08: /* temperature, background scans, the cache's battery, power */
	case 0x0b0a ... 0x0bff: /* 0B/09 only announces statistics */
	case 0x1602:		/* the data was recovered, but its block should be rewritten... */
	case 0x1708:
	case 0x1806:
	case 0x0c03: /* ...or reassigned */
	case 0x1604:
	case 0x1707:
	case 0x1805:
		return true;
	default:
		return false;
	}
}

/* The answer to smartctl -H, whose registers come back as sense data. */
static bool exceeds_smart_threshold(const struct cmdrec_record *rec, const u8 *sense)
{
	const u8 *cdb = rec->cdb;

	if (!(cdb[0] == ATA_16 && cdb[14] == ATA_CMD_SMART && cdb[4] == SMART_RETURN_STATUS) &&
	    !(cdb[0] == ATA_12 && cdb[9] == ATA_CMD_SMART && cdb[3] == SMART_RETURN_STATUS))
		return false;
	if (sense[0] & 0x02)
		return sense[8] == ATA_RETURN_DESCRIPTOR &&
		       (sense[19] << 8 | sense[17]) == SMART_EXCEEDED;
	return (sense[11] << 8 | sense[10]) == SMART_EXCEEDED;
}

/* Recovery has reset something behind this device's host, and any drive there may announce it. */
void cmdrec_scsi_expect_resets(const struct cmdrec_descriptor *on_host_of)
{
	struct cmdrec_descriptor *dev;
	u64 now = cmdrec_now();

	cmdrec_for_each_device(dev) {
		if (dev->protocol == on_host_of->protocol &&
		    dev->info.host == on_host_of->info.host)
			WRITE_ONCE(dev->reset_ns, now);
	}
}

/*
 * A drive announces a reset before it does any more I/O. So if it has done I/O since the scan, the
 * recovery, the login or the resume that could explain one, it is announcing another.
 */
static bool is_unexplained_reset(const struct cmdrec_descriptor *dev)
{
	u64 explained_ns = max(READ_ONCE(dev->reset_ns), READ_ONCE(cmdrec_woke_ns));
	const struct cmdrec_device_rings *rings;
	unsigned long flags;
	bool in_use;

	if (!(READ_ONCE(dev->info.flags) & CMDREC_DEV_DISK) || READ_ONCE(cmdrec_sleeping))
		return false;
	local_irq_save(flags);
	rings = cmdrec_device_rings_of(dev);
	in_use = rings && cmdrec_device_rings_show_io(rings, explained_ns);
	local_irq_restore(flags);
	return in_use;
}

bool cmdrec_scsi_is_warning(const struct cmdrec_attempt *a)
{
	const struct cmdrec_record *rec = &a->rec;

	if (!(rec->flags & CMDREC_F_SENSE))
		return false;
	if (rec->scsi.key == UNIT_ATTENTION && rec->scsi.asc == ASC_RESET)
		return is_unexplained_reset(a->dev);
	return predicts_failure(rec->scsi.asc, rec->scsi.ascq) ||
	       exceeds_smart_threshold(rec, a->detail.sense);
}
