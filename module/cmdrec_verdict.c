// SPDX-License-Identifier: GPL-2.0-or-later
/* Outcomes, and what is bad. docs/outcomes.md gives the same rules in words. */
#include <linux/cdrom.h>
#include <linux/errno.h>
#include <linux/libata.h>
#include <linux/nvme.h>
#include <scsi/scsi_proto.h>
#include <scsi/scsi_status.h>

#include "cmdrec_verdict.h"

#define NVME_STATUS_CODE 0x7ff /* without the retry delay, More and Do Not Retry */

#define SENSE_COMPLETED 0xf

#define ASC_NOT_READY 0x04
#define ASC_NO_MEDIUM 0x3a
#define ASCQ_ATA_INFO 0x1d

/* Copies what the device sent and no more. @sense is the midlayer's buffer, zeroed at issue. */
void cmdrec_scsi_take_sense(struct cmdrec_record *rec, struct cmdrec_detail *detail,
			    const u8 *sense)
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

static bool sense_is_success(const struct cmdrec_record *rec)
{
	if (!(rec->flags & CMDREC_F_SENSE))
		return false;
	return rec->scsi.key == RECOVERED_ERROR || rec->scsi.key == SENSE_COMPLETED ||
	       (rec->scsi.key == NO_SENSE && !rec->scsi.asc && rec->scsi.ascq == ASCQ_ATA_INFO);
}

static enum cmdrec_outcome ended_early(const struct cmdrec_record *rec)
{
	return rec->flags & CMDREC_F_TIMED_OUT ? CMDREC_TIMEOUT : CMDREC_ABORTED;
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
		return ended_early(rec);
	default:
		return CMDREC_ERROR;
	}
}

enum cmdrec_outcome cmdrec_scsi_outcome(const struct cmdrec_record *rec, bool in_recovery)
{
	switch (rec->scsi.host) {
	case DID_OK:
		return status_outcome(rec);
	case DID_TIME_OUT:
		return CMDREC_TIMEOUT;
	case DID_RESET:
		return ended_early(rec);
	case DID_ABORT:
		/* Outside recovery, it is how some drivers refuse a command. */
		return in_recovery || rec->flags & CMDREC_F_TIMED_OUT ? ended_early(rec) :
									CMDREC_ERROR;
	case DID_BUS_BUSY:
	case DID_IMM_RETRY:
	case DID_REQUEUE:
		return CMDREC_REQUEUED;
	default:
		return CMDREC_ERROR;
	}
}

/*
 * Error handling fetches sense for a driver that has no autosense, and libata makes it from the
 * drive's registers, whether or not they are stale.
 */
void cmdrec_scsi_settle(struct cmdrec_record *rec, struct cmdrec_detail *detail, const u8 *sense,
			bool under_libata)
{
	/* libata never says so of a bystander: it only leaves it out of the autopsy. */
	if (rec->outcome == CMDREC_UNKNOWN && under_libata)
		rec->outcome = CMDREC_ABORTED;

	if (rec->outcome != CMDREC_ERROR || rec->flags & CMDREC_F_SENSE ||
	    (rec->scsi.status != SAM_STAT_CHECK_CONDITION && !detail->has_registers))
		return;
	cmdrec_scsi_take_sense(rec, detail, sense);
	if (!(rec->flags & CMDREC_F_SENSE))
		return;

	rec->flags &= ~(CMDREC_F_NO_STATUS | CMDREC_F_BAD);
	rec->scsi.status = SAM_STAT_CHECK_CONDITION;
	if (rec->kind == CMDREC_KIND_SCSI)
		rec->outcome = cmdrec_scsi_outcome(rec, false);
}

enum cmdrec_outcome cmdrec_nvme_outcome(const struct cmdrec_record *rec, bool overdue)
{
	switch (cmdrec_nvme_status(rec) & NVME_STATUS_CODE) {
	case NVME_SC_SUCCESS:
		return CMDREC_OK;
	case NVME_SC_ABORT_REQ:
	case NVME_SC_ABORT_QUEUE:
	case CMDREC_NVME_CANCELLED:
		return overdue ? CMDREC_TIMEOUT : ended_early(rec);
	default:
		return CMDREC_ERROR;
	}
}

/*
 * The registers are the drive's reply to this command only if they came from the NCQ error log,
 * or if it was the one command out and the drive has just reported an error.
 */
static bool is_reply(const struct cmdrec_ata_failure *failure)
{
	if (failure->err_mask & AC_ERR_TIMEOUT || !(failure->registers[0] & (ATA_ERR | ATA_DF)))
		return false;
	if (failure->queued)
		return failure->err_mask & AC_ERR_NCQ;
	return !failure->autopsy && failure->err_mask & AC_ERR_DEV;
}

void cmdrec_ata_verdict(struct cmdrec_record *rec, struct cmdrec_detail *detail,
			const struct cmdrec_ata_failure *failure)
{
	detail->ata_err_mask |= failure->err_mask;
	rec->flags = (rec->flags | CMDREC_F_NO_STATUS) & ~CMDREC_F_BAD;

	if (failure->err_mask & AC_ERR_TIMEOUT) {
		rec->outcome = CMDREC_TIMEOUT;
		rec->flags |= CMDREC_F_TIMED_OUT;
	} else if (detail->ata_err_mask || failure->has_sense) {
		rec->outcome = CMDREC_ERROR;
	} else {
		/* Under NCQ the culprit looks like a bystander until the log has been read. */
		rec->outcome = failure->autopsy ? CMDREC_ABORTED : CMDREC_UNKNOWN;
		rec->flags |= CMDREC_F_BAD;
	}

	/* Without the log, libata blames everything that was queued. */
	if (failure->queued && !failure->alone &&
	    (failure->err_mask & (AC_ERR_DEV | AC_ERR_NCQ)) == AC_ERR_DEV)
		rec->flags |= CMDREC_F_INFERRED;

	if (!is_reply(failure))
		return;
	detail->has_registers = true;
	memcpy(detail->registers, failure->registers, sizeof(detail->registers));
	if (rec->kind == CMDREC_KIND_ATA) {
		rec->ata.replied = true;
		rec->ata.status = failure->registers[0];
		rec->ata.error = failure->registers[1];
	}
}

/* Spinning up, stopped or in standby: the ordinary states of a drive that is being probed. */
static bool is_not_ready_yet(u8 ascq)
{
	return ascq == 0x01 || ascq == 0x02 || ascq == 0x0b || ascq == 0x11;
}

static bool scsi_was_refused(const struct cmdrec_record *rec)
{
	bool scan = rec->cdb[0] == INQUIRY || rec->cdb[0] == REPORT_LUNS;

	if (rec->scsi.host)
		return rec->scsi.host == DID_BAD_TARGET ||
		       (scan && rec->scsi.host == DID_NO_CONNECT);
	if (!(rec->flags & CMDREC_F_SENSE))
		return rec->scsi.status == SAM_STAT_RESERVATION_CONFLICT;

	switch (rec->scsi.key) {
	case ILLEGAL_REQUEST:
		return true;
	case NOT_READY:
		return rec->scsi.asc == ASC_NO_MEDIUM ||
		       (rec->scsi.asc == ASC_NOT_READY && is_not_ready_yet(rec->scsi.ascq));
	case ABORTED_COMMAND:
		/* How a SAS adapter or a USB bridge passes on ATA's ABRT. */
		return (rec->cdb[0] == ATA_12 || rec->cdb[0] == ATA_16) && !rec->scsi.asc;
	default:
		return false;
	}
}

static bool nvme_was_refused(const struct cmdrec_record *rec)
{
	switch (cmdrec_nvme_status(rec) & NVME_STATUS_CODE) {
	case NVME_SC_INVALID_OPCODE:
	case NVME_SC_INVALID_FIELD:
	case NVME_SC_INVALID_NS:
	case NVME_SC_INVALID_LOG_PAGE:
		return true;
	default:
		return false;
	}
}

static bool was_refused(const struct cmdrec_record *rec, const struct cmdrec_detail *detail)
{
	if (cmdrec_is_nvme(rec))
		return nvme_was_refused(rec);
	if (rec->kind == CMDREC_KIND_ATA && rec->ata.replied)
		return rec->ata.error == ATA_ABORTED && !(rec->ata.status & ATA_DF);
	/* An ATAPI device puts its sense key in the error register, for libata's own commands too. */
	if (!(rec->flags & CMDREC_F_SENSE) && detail->has_registers)
		return detail->registers[1] >> 4 == ILLEGAL_REQUEST ||
		       detail->registers[1] >> 4 == NOT_READY ||
		       detail->registers[1] >> 4 == UNIT_ATTENTION;
	return scsi_was_refused(rec);
}

/* A unit attention, or a tape's filemark or end of data. */
static bool is_notice(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_SCSI && rec->flags & CMDREC_F_SENSE && !rec->scsi.host &&
	       (rec->scsi.key == UNIT_ATTENTION || rec->scsi.key == NO_SENSE ||
		rec->scsi.key == BLANK_CHECK);
}

static bool awaits_sense(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_SCSI && !(rec->flags & CMDREC_F_SENSE) &&
	       (rec->flags & CMDREC_F_NO_STATUS || rec->scsi.status == SAM_STAT_CHECK_CONDITION);
}

static bool error_is_bad(const struct cmdrec_record *rec, const struct cmdrec_detail *detail,
			 bool final)
{
	if (is_notice(rec))
		return false;
	if (!(rec->flags & (CMDREC_F_MANAGEMENT | CMDREC_F_RECOVERY)))
		return true;
	return !was_refused(rec, detail) && (final || !awaits_sense(rec));
}

static bool is_bad(const struct cmdrec_record *rec, const struct cmdrec_detail *detail, bool final)
{
	if (rec->flags & (CMDREC_F_SLOW | CMDREC_F_TIMED_OUT))
		return true;

	switch (rec->outcome) {
	case CMDREC_ERROR:
		return error_is_bad(rec, detail, final);
	case CMDREC_TIMEOUT:
	case CMDREC_ABORTED:
		return true;
	case CMDREC_ABANDONED:
		/* That one is the answer that a submitter who would not wait asked for. */
		return rec->error != EAGAIN;
	default:
		return false;
	}
}

static bool is_polling(const struct cmdrec_record *rec)
{
	if (rec->kind == CMDREC_KIND_NVME_ADMIN)
		return rec->nvme.opcode == nvme_admin_keep_alive;
	return rec->kind == CMDREC_KIND_SCSI &&
	       (rec->cdb[0] == TEST_UNIT_READY ||
		rec->cdb[0] == GPCMD_GET_EVENT_STATUS_NOTIFICATION);
}

/* Marks a command that has ended if it is bad. Until it is @final, its sense may still arrive. */
void cmdrec_judge(struct cmdrec_record *rec, const struct cmdrec_detail *detail, bool final)
{
	if (is_bad(rec, detail, final))
		rec->flags |= CMDREC_F_BAD;
	if (final && rec->outcome == CMDREC_OK && is_polling(rec))
		rec->flags &= ~CMDREC_F_MANAGEMENT;
}
