/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The classes in which the module counts a device's failures. Monitoring needs counters that only
 * grow, and the records cannot give those, since they are overwritten.
 */
#ifndef CMDREC_ERRORS_H
#define CMDREC_ERRORS_H

#include "cmdrec_record.h"

enum cmdrec_error_class {
	CMDREC_ERROR_OTHER,
	CMDREC_ERROR_MEDIUM,
	CMDREC_ERROR_HARDWARE,
	CMDREC_ERROR_TRANSPORT, /* a SCSI host byte, an ATA CRC error or an NVMe path status */
	CMDREC_ERROR_TIMEOUT,
	CMDREC_ERROR_ABORTED, /* or never sent */
	CMDREC_ERROR_CLASSES
};

/* A bad attempt that did not succeed, or an error that a stacked device returned. */
static inline int cmdrec_is_counted_error(const struct cmdrec_record *rec)
{
	if (!(rec->flags & CMDREC_F_BAD))
		return 0;
	if (rec->kind == CMDREC_KIND_EVENT)
		return rec->event.type == CMDREC_EV_IO_ERROR;
	return rec->outcome == CMDREC_ERROR || rec->outcome == CMDREC_TIMEOUT ||
	       rec->outcome == CMDREC_ABORTED || rec->outcome == CMDREC_ABANDONED;
}

static inline enum cmdrec_error_class cmdrec_nvme_error_class(__u16 status)
{
	switch (status & 0x7ff) {
	case 0x006: /* Internal Error */
		return CMDREC_ERROR_HARDWARE;
	case 0x280: /* Write Fault */
	case 0x281: /* Unrecovered Read Error */
		return CMDREC_ERROR_MEDIUM;
	case 0x300 ... 0x3ff:
		return CMDREC_ERROR_TRANSPORT;
	default:
		return CMDREC_ERROR_OTHER;
	}
}

static inline enum cmdrec_error_class cmdrec_error_class(const struct cmdrec_record *rec)
{
	__u8 key = rec->flags & CMDREC_F_SENSE ? rec->scsi.key : 0;
	__u8 ata_error = rec->kind == CMDREC_KIND_ATA && rec->ata.replied ? rec->ata.error : 0;

	if (rec->outcome != CMDREC_ERROR)
		return rec->outcome == CMDREC_TIMEOUT ? CMDREC_ERROR_TIMEOUT : CMDREC_ERROR_ABORTED;
	if (cmdrec_is_nvme(rec))
		return cmdrec_nvme_error_class(cmdrec_nvme_status(rec));
	if (rec->kind != CMDREC_KIND_SCSI && rec->kind != CMDREC_KIND_ATA)
		return CMDREC_ERROR_OTHER;
	if (ata_error & 0x80) /* ICRC */
		return CMDREC_ERROR_TRANSPORT;
	if (key == 0x3 || ata_error & 0x40) /* UNC */
		return CMDREC_ERROR_MEDIUM;
	if (key == 0x4)
		return CMDREC_ERROR_HARDWARE;
	return rec->scsi.host ? CMDREC_ERROR_TRANSPORT : CMDREC_ERROR_OTHER;
}

#endif
