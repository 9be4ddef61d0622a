// SPDX-License-Identifier: GPL-2.0-or-later
/* What libata adds to a command that came from SCSI: its taskfile, and how it failed. */
#include <linux/libata.h>

#include "proto/cmdrec_verdicts.h"

/*
 * libata has sent the command. @taskfile is NULL if it says nothing, as for ATAPI. Returns the
 * command's device, or NULL if the command is not in the table.
 */
struct cmdrec_descriptor *cmdrec_ata_issued(const void *key, const u8 *taskfile)
{
	struct cmdrec_hold hold = cmdrec_table_take(key, false);
	struct cmdrec_descriptor *dev = NULL;

	if (unlikely(!hold.slot))
		return NULL;
	if (likely(cmdrec_phase(hold.state) == CMDREC_SLOT_ISSUED)) {
		struct cmdrec_record *rec = &hold.slot->cell.rec;

		/* The taskfile takes the place of a long CDB's second half, or of a range. */
		if (likely(taskfile && rec->cdb_len <= sizeof(rec->ata.cdb) &&
			   !(rec->flags & CMDREC_F_EXTENT))) {
			memcpy(rec->ata.taskfile, taskfile, sizeof(rec->ata.taskfile));
			rec->kind = CMDREC_KIND_ATA;
		}
		hold.state |= CMDREC_SLOT_TASKFILE;
		dev = hold.slot->dev;
	}
	cmdrec_slot_return(hold.slot, hold.state);
	return dev;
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

/* libsas reports any trouble on its own side with the registers of a drive that refuses a command. */
static bool may_be_made_up(const struct cmdrec_ata_failure *failure)
{
	return failure->under_libsas && !(failure->err_mask & AC_ERR_NCQ) &&
	       failure->registers[0] == (ATA_DRDY | ATA_ERR) &&
	       failure->registers[1] == ATA_ABORTED;
}

void cmdrec_ata_take_failure(struct cmdrec_attempt *a, const struct cmdrec_ata_failure *failure)
{
	struct cmdrec_detail *detail = &a->detail;
	struct cmdrec_record *rec = &a->rec;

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
	if (may_be_made_up(failure)) {
		rec->flags |= CMDREC_F_INFERRED;
		return;
	}
	detail->has_registers = true;
	memcpy(detail->registers, failure->registers, sizeof(detail->registers));
	if (rec->kind == CMDREC_KIND_ATA) {
		rec->ata.replied = true;
		rec->ata.status = failure->registers[0];
		rec->ata.error = failure->registers[1];
	}
}

/* SCSI sees no completion of a command that fails under libata, so this ends it. */
void cmdrec_ata_failed(const void *key, const struct cmdrec_ata_failure *failure)
{
	struct cmdrec_attempt a;

	if (!cmdrec_attempt_take(&a, key))
		return;
	if (!failure->err_mask && failure->asleep) {
		/* It was not sent: libata first wakes the drive with a reset. */
		a.rec.outcome = CMDREC_REQUEUED;
		a.rec.flags |= CMDREC_F_NO_STATUS;
	} else {
		cmdrec_ata_take_failure(&a, failure);
	}
	a.hold.state |= CMDREC_SLOT_TASKFILE;
	cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
}
