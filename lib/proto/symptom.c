// SPDX-License-Identifier: GPL-2.0-or-later
/* From each protocol's codes (SPC-5, ACS-5, NVMe 2.1) and the kernel's own to symptoms. */
#include <errno.h>

#include "proto/symptom.h"
#include "proto/util.h"

#define IS(name) CMDREC_SYMPTOM_##name
#define ANY	 (-1)

/* The first row that fits decides. A warning comes under whichever key the drive was told to use. */
static const struct {
	int key, asc, first_ascq, last_ascq;
	enum cmdrec_symptom symptom;
} senses[] = {
	{ ANY, 0x5d, 0x00, 0xfe, IS(PREDICTED) }, /* 0xff is a test */
	{ ANY, 0x0b, 0x01, 0x01, IS(TEMPERATURE) },
	{ ANY, 0x0b, 0x02, 0x02, IS(ENCLOSURE) },
	{ ANY, 0x0b, 0x08, 0x08, IS(POWER_FAILING) },
	{ ANY, 0x0b, 0x0a, 0x0d, IS(TEMPERATURE) },
	{ ANY, 0x0b, 0x00, 0xff, IS(WARNING) },
	{ ANY, 0x29, 0x00, 0x01, IS(POWER_ON) },
	{ ANY, 0x29, 0x04, 0x04, IS(SELF_RESET) },
	{ ANY, 0x29, 0x05, 0x07, IS(UNREACHABLE) }, /* the transceiver changed, or the nexus went */
	{ ANY, 0x29, 0x00, 0xff, IS(WAS_RESET) },
	{ ANY, 0x2f, 0x01, 0x01, IS(POWER_FAILING) },
	{ ANY, 0x10, 0x01, 0x05, IS(CHECKSUM) },
	{ ANY, 0x08, 0x03, 0x03, IS(GARBLED) },
	{ ANY, 0x47, 0x00, 0x06, IS(GARBLED) },
	{ ANY, 0x48, 0x00, 0x00, IS(GARBLED) },
	{ ANY, 0x4b, 0x03, 0x04, IS(GARBLED) }, /* a SAS frame was not acknowledged */
	{ ANY, 0x27, 0x07, 0x07, IS(FULL) },
	{ ANY, 0x20, 0x01, 0x02, IS(PROTECTED) },
	{ 0x1, 0x0c, 0x00, 0xff, IS(WEAK_BLOCK) },
	{ 0x1, 0x16, 0x00, 0xff, IS(WEAK_BLOCK) },
	{ 0x1, 0x17, 0x06, 0x09, IS(WEAK_BLOCK) },
	{ 0x1, 0x18, 0x00, 0xff, IS(WEAK_BLOCK) },
	{ 0x2, 0x04, 0x0a, 0x0c, IS(UNREACHABLE) }, /* ALUA: this port cannot be used now */
	{ 0x2, 0x04, 0x14, 0x14, IS(FULL) },	    /* it is still looking for space */
	{ 0x2, 0x04, 0x00, 0xff, IS(BUSY) },
	{ 0x3, 0x03, 0x00, 0xff, IS(UNWRITABLE) },
	{ 0x3, 0x0c, 0x00, 0xff, IS(UNWRITABLE) },
	{ 0x3, ANY, 0x00, 0xff, IS(UNREADABLE) },
	{ 0x4, ANY, 0x00, 0xff, IS(HARDWARE) },
	{ 0x5, 0x20, 0x00, 0x00, IS(UNSUPPORTED) },
	{ 0x5, 0x24, 0x00, 0x00, IS(UNSUPPORTED) },
	{ 0x5, 0x26, 0x00, 0x02, IS(UNSUPPORTED) },
	{ 0x7, 0x55, 0x00, 0xff, IS(OTHER) }, /* too many zones are open */
	{ 0x7, ANY, 0x00, 0xff, IS(PROTECTED) },
	{ 0xd, ANY, 0x00, 0xff, IS(FULL) },
};

static enum cmdrec_symptom sense_symptom(const struct cmdrec_record *rec)
{
	for (size_t i = 0; i < TABLE_SIZE(senses); i++)
		if ((senses[i].key == ANY || senses[i].key == rec->scsi.key) &&
		    (senses[i].asc == ANY || senses[i].asc == rec->scsi.asc) &&
		    rec->scsi.ascq >= senses[i].first_ascq && rec->scsi.ascq <= senses[i].last_ascq)
			return senses[i].symptom;
	return IS(OTHER);
}

static const enum cmdrec_symptom host_bytes[256] = {
	[0x01] = IS(UNREACHABLE),   /* DID_NO_CONNECT */
	[0x03] = IS(SILENT),	    /* DID_TIME_OUT */
	[0x04] = IS(UNREACHABLE),   /* DID_BAD_TARGET */
	[0x06] = IS(GARBLED),	    /* DID_PARITY */
	[0x07] = IS(ADAPTER_ERROR), /* DID_ERROR */
	[0x08] = IS(ADAPTER_RESET), /* DID_RESET */
	[0x0b] = IS(CUT_SHORT),	  /* DID_SOFT_ERROR, as mpt3sas ends those queued beside an error */
	[0x0e] = IS(UNREACHABLE), /* DID_TRANSPORT_DISRUPTED */
	[0x0f] = IS(UNREACHABLE), /* DID_TRANSPORT_FAILFAST */
	[0x14] = IS(UNREACHABLE), /* DID_TRANSPORT_MARGINAL */
};

static const enum cmdrec_symptom scsi_statuses[256] = {
	[0x08] = IS(BUSY), [0x18] = IS(RESERVED), [0x28] = IS(BUSY), /* TASK SET FULL */
};

static enum cmdrec_symptom scsi_symptom(const struct cmdrec_record *rec)
{
	enum cmdrec_symptom symptom = rec->flags & CMDREC_F_SENSE ? sense_symptom(rec) : IS(OTHER);

	if (symptom || !cmdrec_has_status(rec))
		return symptom;
	return rec->scsi.host ? host_bytes[rec->scsi.host] : scsi_statuses[rec->scsi.status];
}

enum {
	ATA_SMART = 0xb0,
	ATA_SMART_RETURN_STATUS = 0xda,
	ATA_STATUS_DF = 0x20,
	ATA_ERROR_MEDIA = 0x41, /* UNC or AMNF */
	ATA_ERROR_ICRC = 0x80,
	LIBATA_ATA_BUS = 0x10,
	LIBATA_HOST_BUS = 0x20,
	/* All but the recovered errors, the adapter's own, and waking from power saving. */
	SERROR_LINK = 0x07fb0700,
};

/*
 * SMART RETURN STATUS succeeds either way, and answers with two magic numbers. Where the registers
 * were not kept, the module's verdict shows what they were.
 */
static bool exceeds_threshold(const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	struct cmdrec_sense sense;
	struct cmdrec_taskfile tf;

	if (item->outcome != CMDREC_OK ||
	    !cmdrec_scsi_ata_passthrough(rec->cdb, rec->cdb_len, item->device_info->type, &tf) ||
	    tf.command != ATA_SMART || tf.feature != ATA_SMART_RETURN_STATUS)
		return false;
	if (item->bad && !item->slow && !(rec->flags & CMDREC_F_TIMED_OUT))
		return true;
	return item->detail &&
	       cmdrec_sense_parse(item->detail->sense, item->detail->sense_len, true, &sense) &&
	       sense.has_ata && sense.ata.lbam == 0xf4 && sense.ata.lbah == 0x2c;
}

/* libata makes its sense data up from the registers, and guesses where they say little. */
static enum cmdrec_symptom ata_symptom(const struct cmdrec_item *item)
{
	const struct cmdrec_ata_command *ata = &item->rec->ata;
	unsigned int mask = item->detail ? item->detail->ata_err_mask : 0;
	uint8_t error = ata->replied ? ata->error : 0;

	if (error & ATA_ERROR_ICRC)
		return IS(GARBLED);
	if (error & ATA_ERROR_MEDIA)
		return IS(UNREADABLE);
	if (ata->replied && ata->status & ATA_STATUS_DF)
		return IS(HARDWARE);
	if (mask & LIBATA_ATA_BUS)
		return IS(GARBLED);
	if (mask & LIBATA_HOST_BUS)
		return IS(ADAPTER_ERROR);
	return item->outcome == CMDREC_ERROR && (mask || ata->replied) ? IS(OTHER) :
									 scsi_symptom(item->rec);
}

/* By type and code. */
static const uint8_t nvme_statuses[CMDREC_NVME_STATUS_CODE + 1] = {
	[0x001] = IS(UNSUPPORTED),
	[0x002] = IS(UNSUPPORTED),
	[0x005] = IS(POWER_FAILING),
	[0x006] = IS(HARDWARE),
	[0x015] = IS(PROTECTED),
	[0x019] = IS(UNREACHABLE),
	[0x01b] = IS(RESERVED),
	[0x01c] = IS(HARDWARE),
	[0x01d] = IS(BUSY),
	[0x020] = IS(PROTECTED),
	[0x021] = IS(BUSY),
	[0x022] = IS(GARBLED),
	[0x023] = IS(PROTECTED),
	[0x024] = IS(BUSY),
	[0x081] = IS(FULL),
	[0x082] = IS(BUSY),
	[0x083] = IS(RESERVED),
	[0x084] = IS(BUSY),
	[0x182] = IS(PROTECTED),
	[0x183] = IS(UNSUPPORTED),
	[0x280] = IS(UNWRITABLE),
	[0x281] = IS(UNREADABLE),
	[0x282 ... 0x284] = IS(CHECKSUM),
	[0x286] = IS(PROTECTED),
	[0x288] = IS(CHECKSUM),
	[0x300 ... 0x370] = IS(UNREACHABLE),
};

/* For what has no status, the errno is all there is. EIO says nothing. */
static const enum cmdrec_symptom errnos[256] = {
	[ENODATA] = IS(UNREADABLE),	[ENOSPC] = IS(FULL),
	[EBADE] = IS(RESERVED),		[EROFS] = IS(PROTECTED),
	[EOPNOTSUPP] = IS(UNSUPPORTED), [EILSEQ] = IS(CHECKSUM),
	[ENOLINK] = IS(UNREACHABLE),	[ETIMEDOUT] = IS(SILENT),
};

static enum cmdrec_symptom reply_symptom(const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	if (rec->kind == CMDREC_KIND_REQUEST)
		return errnos[rec->error];
	if (cmdrec_is_nvme(rec))
		return cmdrec_has_status(rec) ?
			       nvme_statuses[cmdrec_nvme_status(rec) & CMDREC_NVME_STATUS_CODE] :
			       IS(OTHER);
	if (exceeds_threshold(item))
		return IS(PREDICTED);
	return rec->kind == CMDREC_KIND_ATA ? ata_symptom(item) : scsi_symptom(rec);
}

static enum cmdrec_symptom command_symptom(const struct cmdrec_item *item)
{
	bool timed_out = item->outcome == CMDREC_TIMEOUT || item->rec->flags & CMDREC_F_TIMED_OUT;
	enum cmdrec_symptom symptom;

	if (item->outcome == CMDREC_ABANDONED)
		return IS(UNSENT);
	if (item->outcome == CMDREC_IN_FLIGHT)
		return timed_out ? IS(SILENT) : IS(SLOW);
	symptom = reply_symptom(item);
	if (symptom == IS(UNREADABLE) && item->op != CMDREC_OP_READ && item->op != CMDREC_OP_OTHER)
		return IS(UNWRITABLE);
	if (item->rec->flags & CMDREC_F_POLLED && !cmdrec_symptom_is_answer(symptom))
		return IS(POLLED);
	/* How recovery ended a command that had timed out says nothing of why it had. */
	if (timed_out && (item->outcome != CMDREC_ERROR || symptom < IS(UNREACHABLE)))
		return IS(SILENT);
	if (symptom)
		return symptom;
	if (item->outcome == CMDREC_ABORTED)
		return IS(CUT_SHORT);
	return item->slow && item->outcome != CMDREC_ERROR ? IS(SLOW) : IS(OTHER);
}

static const enum cmdrec_symptom stall_reasons[CMDREC_REASONS] = {
	[CMDREC_REASON_OFFLINE] = IS(OFFLINE),
	[CMDREC_REASON_TRANSPORT] = IS(BLOCKED),
	[CMDREC_REASON_BLOCKED] = IS(BLOCKED),
	[CMDREC_REASON_NO_PATH] = IS(NO_PATH),
	[CMDREC_REASON_SUSPENDED] = IS(SUSPENDED),
	[CMDREC_REASON_FROZEN] = IS(FROZEN),
	[CMDREC_REASON_BUSY] = IS(REQUEUED),
	[CMDREC_REASON_RECONNECTING] = IS(CONNECTION_LOST),
	[CMDREC_REASON_RECOVERY] = IS(RECOVERY),
	[CMDREC_REASON_UNANSWERED] = IS(SILENT),
};

/* Dword 0 of an NVMe asynchronous event has its type, and above that what it is about. */
static enum cmdrec_symptom async_symptom(uint32_t dword0)
{
	unsigned int type = dword0 & 7, info = dword0 >> 8 & 0xff;

	if (type == 0) /* below 2, it is the driver that erred */
		return info >= 2 ? IS(HARDWARE) : IS(OTHER);
	if (type == 1)
		return info == 1 ? IS(TEMPERATURE) : IS(PREDICTED);
	return IS(OTHER);
}

uint32_t cmdrec_serror_of(const struct cmdrec_item *item)
{
	const struct cmdrec_event *event = &item->rec->event;

	if (!item->is_event || event->type < CMDREC_EV_FREEZE || event->type > CMDREC_EV_SOFT_RESET)
		return 0;
	return event->arg[2];
}

static enum cmdrec_symptom event_symptom(const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	switch (rec->event.type) {
	case CMDREC_EV_STALL:
		return item->reason < CMDREC_REASONS ? stall_reasons[item->reason] : IS(OTHER);
	case CMDREC_EV_CONNECTION_LOST:
	case CMDREC_EV_RECONNECT:
		return item->reason == CMDREC_REASON_USB ? IS(USB_DISCONNECT) : IS(CONNECTION_LOST);
	case CMDREC_EV_IO_ERROR:
		return item->reason == CMDREC_REASON_NO_PATH ? IS(NO_PATH) : errnos[rec->error];
	case CMDREC_EV_OFFLINE:
		return item->reason == CMDREC_REASON_TRANSPORT ? IS(CONNECTION_LOST) : IS(OFFLINE);
	case CMDREC_EV_ASYNC:
		return async_symptom(rec->event.arg[0]);
	case CMDREC_EV_TIMEOUT:
		return IS(SILENT);
	case CMDREC_EV_CONTROLLER_RESET:
		return item->outcome == CMDREC_ERROR ? IS(RESET_FAILED) : IS(RECOVERY);
	case CMDREC_EV_TRANSPORT_RESET:
		return IS(LINK_RESET);
	default:
		return cmdrec_serror_of(item) & SERROR_LINK ? IS(GARBLED) : IS(RECOVERY);
	}
}

enum cmdrec_symptom cmdrec_symptom_of(const struct cmdrec_item *item)
{
	return item->is_event ? event_symptom(item) : command_symptom(item);
}
