// SPDX-License-Identifier: GPL-2.0-or-later
/* How a SCSI command ended, and which errors are harmless. docs/outcomes.md says it in words. */
#include <linux/cdrom.h>
#include <linux/libata.h>
#include <scsi/scsi_proto.h>
#include <scsi/scsi_status.h>

#include "cmdrec_verdict.h"
#include "proto/cmdrec_verdicts.h"

#define SENSE_COMPLETED 0xf

#define ASC_NOT_READY	   0x04
#define ASC_NO_MEDIUM	   0x3a
#define ASCQ_ATA_INFO	   0x1d
#define ASCQ_IN_TRANSITION 0x0a
#define ASCQ_UNAVAILABLE   0x0c

/* Copies what the device sent and no more. */
static void take_sense(struct cmdrec_record *rec, struct cmdrec_detail *detail, const u8 *sense)
{
	bool descriptors = sense[0] & 0x02;

	if ((sense[0] & 0x7c) != 0x70)
		return;
	detail->sense_len = min_t(size_t, 8 + sense[7], sizeof(detail->sense));
	memcpy(detail->sense, sense, detail->sense_len);

	rec->flags |= CMDREC_F_SENSE;
	rec->scsi.key = detail->sense[descriptors ? 1 : 2] & 0x0f;
	rec->scsi.asc = detail->sense[descriptors ? 2 : 12];
	rec->scsi.ascq = detail->sense[descriptors ? 3 : 13];
}

static bool is_ata_passthrough(const struct cmdrec_record *rec)
{
	return rec->cdb[0] == ATA_12 || rec->cdb[0] == ATA_16;
}

static bool sense_is_success(const struct cmdrec_record *rec)
{
	if (!(rec->flags & CMDREC_F_SENSE))
		return false;
	/* Many USB bridges answer a pass-through that went well with sense data that says nothing. */
	if (rec->scsi.key == NO_SENSE && !rec->scsi.asc)
		return rec->scsi.ascq == ASCQ_ATA_INFO ||
		       (!rec->scsi.ascq && is_ata_passthrough(rec));
	return rec->scsi.key == RECOVERED_ERROR || rec->scsi.key == SENSE_COMPLETED;
}

/* An array answers so on a path that is in standby, is unavailable or is changing its state. */
static bool says_passive_path(const struct cmdrec_record *rec)
{
	return rec->flags & CMDREC_F_SENSE && rec->scsi.key == NOT_READY &&
	       rec->scsi.asc == ASC_NOT_READY && rec->scsi.ascq >= ASCQ_IN_TRANSITION &&
	       rec->scsi.ascq <= ASCQ_UNAVAILABLE;
}

static enum cmdrec_outcome status_outcome(const struct cmdrec_record *rec)
{
	switch (rec->scsi.status) {
	case SAM_STAT_GOOD:
	case SAM_STAT_CONDITION_MET:
		return CMDREC_OK;
	case SAM_STAT_CHECK_CONDITION:
		return sense_is_success(rec) ? CMDREC_OK : CMDREC_ERROR;
	case SAM_STAT_BUSY:
	case SAM_STAT_TASK_SET_FULL:
		return CMDREC_REQUEUED;
	case SAM_STAT_TASK_ABORTED:
		return cmdrec_cut_short(rec);
	default:
		return CMDREC_ERROR;
	}
}

static enum cmdrec_outcome outcome_of(const struct cmdrec_record *rec, bool in_recovery)
{
	switch (rec->scsi.host) {
	case DID_OK:
		return status_outcome(rec);
	case DID_TIME_OUT:
		return CMDREC_TIMEOUT;
	case DID_RESET:
		return cmdrec_cut_short(rec);
	case DID_ABORT:
		/* Outside recovery, it is how some drivers refuse a command. */
		return in_recovery || rec->flags & CMDREC_F_TIMED_OUT ? cmdrec_cut_short(rec) :
									CMDREC_ERROR;
	case DID_BUS_BUSY:
	case DID_IMM_RETRY:
	case DID_REQUEUE:
		return CMDREC_REQUEUED;
	default:
		return CMDREC_ERROR;
	}
}

void cmdrec_scsi_take_result(struct cmdrec_attempt *a, const void *source)
{
	const struct cmdrec_scsi_result *result = source;
	struct cmdrec_record *rec = &a->rec;

	rec->scsi.status = result->status;
	rec->scsi.host = result->host;
	if (result->status == SAM_STAT_CHECK_CONDITION)
		take_sense(rec, &a->detail, result->sense);
	rec->outcome = outcome_of(rec, result->in_recovery);
	/* This is how some kernels' libata hands back a command that was still awaiting its turn. */
	if (result->host == DID_SOFT_ERROR && READ_ONCE(a->dev->owner) &&
	    !(a->hold.state & CMDREC_SLOT_TASKFILE))
		rec->outcome = CMDREC_REQUEUED;
	/* For a management command, less data than there was room for is the rule. */
	if (!result->host &&
	    (rec->outcome == CMDREC_ERROR ||
	     (rec->outcome == CMDREC_OK && result->residue && cmdrec_is_io(rec)))) {
		a->detail.has_result = true;
		a->detail.result = result->residue;
	}
}

/*
 * Sense data can come after the completion. Error handling fetches it if the driver does not, and
 * libata makes it from the drive's registers. libata does so even if they are stale, so its sense
 * data is taken only if the registers were.
 */
void cmdrec_scsi_take_late_sense(struct cmdrec_attempt *a, const struct cmdrec_return *facts)
{
	struct cmdrec_record *rec = &a->rec;

	/* Multipath takes the I/O to another path, and says so itself if it has none. */
	a->expected = facts->cloned && says_passive_path(rec);

	/* libata never says that a command was a bystander: it only leaves it out of the autopsy. */
	if (rec->outcome == CMDREC_UNKNOWN && a->hold.state & CMDREC_SLOT_TASKFILE)
		rec->outcome = CMDREC_ABORTED;

	if (rec->outcome != CMDREC_ERROR || rec->flags & CMDREC_F_SENSE ||
	    (rec->scsi.status != SAM_STAT_CHECK_CONDITION && !a->detail.has_registers))
		return;
	take_sense(rec, &a->detail, facts->sense);
	if (!(rec->flags & CMDREC_F_SENSE))
		return;

	rec->flags &= ~(CMDREC_F_NO_STATUS | CMDREC_F_BAD);
	rec->scsi.status = SAM_STAT_CHECK_CONDITION;
	if (rec->kind == CMDREC_KIND_SCSI)
		rec->outcome = outcome_of(rec, false);
}

/* The ordinary states of a drive that is being probed, or is busy with what it was told to do. */
static bool is_not_ready_yet(u8 ascq)
{
	switch (ascq) {
	case 0x01 ... 0x02: /* spinning up; stopped */
	case 0x04:	    /* formatting */
	case 0x07 ... 0x0c: /* some operation, a long write, a self-test; the states of a path */
	case 0x11:	    /* waiting for leave to spin up */
	case 0x1a ... 0x1c: /* starting or stopping; sanitizing; waiting for power */
		return true;
	default:
		return false;
	}
}

static bool scsi_was_refused(const struct cmdrec_record *rec)
{
	bool scan = rec->cdb[0] == INQUIRY || rec->cdb[0] == REPORT_LUNS;

	if (rec->scsi.host)
		return rec->scsi.host == DID_BAD_TARGET ||
		       (scan && rec->scsi.host == DID_NO_CONNECT);
	if (!(rec->flags & CMDREC_F_SENSE))
		return rec->scsi.status == SAM_STAT_RESERVATION_CONFLICT ||
		       (rec->scsi.status == SAM_STAT_CHECK_CONDITION && is_ata_passthrough(rec));

	switch (rec->scsi.key) {
	case ILLEGAL_REQUEST:
	case DATA_PROTECT:
		return true;
	case NOT_READY:
		return rec->scsi.asc == ASC_NO_MEDIUM ||
		       (rec->scsi.asc == ASC_NOT_READY && is_not_ready_yet(rec->scsi.ascq));
	case ABORTED_COMMAND:
		/* How a SAS adapter or a USB bridge passes on ATA's ABRT. */
		return is_ata_passthrough(rec) && !rec->scsi.asc;
	default:
		return false;
	}
}

/* Whether the device turned the command down, as opposed to failing at it. */
static bool was_refused(const struct cmdrec_record *rec, const struct cmdrec_detail *detail)
{
	u8 atapi_key = detail->registers[1] >> 4;

	/* libata probes both places on an IDE cable, and learns in this way that one is empty. */
	if (detail->ata_err_mask & AC_ERR_NODEV_HINT && rec->flags & CMDREC_F_MANAGEMENT)
		return true;
	/* It may have been ABRT: see may_be_made_up(). */
	if (detail->ata_err_mask == AC_ERR_DEV && rec->flags & CMDREC_F_INFERRED)
		return true;
	if (rec->kind == CMDREC_KIND_ATA && rec->ata.replied)
		return rec->ata.error == ATA_ABORTED && !(rec->ata.status & ATA_DF);
	/* An ATAPI device puts its sense key in the error register, for libata's own commands too. */
	if (!(rec->flags & CMDREC_F_SENSE) && detail->has_registers)
		return atapi_key == ILLEGAL_REQUEST || atapi_key == NOT_READY ||
		       atapi_key == UNIT_ATTENTION;
	return scsi_was_refused(rec);
}

/*
 * A unit attention, a tape's filemark or end of data, a lock that COMPARE AND WRITE found taken, or
 * a path that asks for the command again once it has changed its state.
 */
static bool is_notice(const struct cmdrec_record *rec)
{
	if (rec->kind != CMDREC_KIND_SCSI || !(rec->flags & CMDREC_F_SENSE) || rec->scsi.host)
		return false;
	return rec->scsi.key == UNIT_ATTENTION || rec->scsi.key == NO_SENSE ||
	       rec->scsi.key == BLANK_CHECK ||
	       (rec->scsi.key == MISCOMPARE && rec->cdb[0] == COMPARE_AND_WRITE) ||
	       (says_passive_path(rec) && rec->scsi.ascq == ASCQ_IN_TRANSITION);
}

static bool awaits_sense(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_SCSI && !(rec->flags & CMDREC_F_SENSE) &&
	       (rec->flags & CMDREC_F_NO_STATUS || rec->scsi.status == SAM_STAT_CHECK_CONDITION);
}

/* SATA commands are judged here too. Until the error is @final, its sense data may still come. */
bool cmdrec_scsi_is_harmless(const struct cmdrec_record *rec, const struct cmdrec_detail *detail,
			     bool final)
{
	if (is_notice(rec))
		return true;
	return !cmdrec_is_io(rec) && (was_refused(rec, detail) || (!final && awaits_sense(rec)));
}

bool cmdrec_scsi_is_polling(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_SCSI &&
	       (rec->cdb[0] == TEST_UNIT_READY ||
		rec->cdb[0] == GPCMD_GET_EVENT_STATUS_NOTIFICATION);
}
