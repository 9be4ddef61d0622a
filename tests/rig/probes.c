// SPDX-License-Identifier: GPL-2.0-or-later
/* The calls that the probes make, with a struct rig_request for the kernel's structures. */
#include "cmdrec_verdict.h"
#include "inside.h"

bool rig_is_io(const struct rig_request *rq)
{
	return cmdrec_scsi_op(rq->cdb, CMDREC_TYPE_DISK) != CMDREC_OP_OTHER;
}

void rig_submit(struct rig_request *rq)
{
	if (unlikely(!cmdrec_try_submit(rq)))
		cmdrec_submit(rq, 0, true);
}

static __always_inline void describe(struct cmdrec_record *rec, const struct rig_request *rq)
{
	cmdrec_describe(rec, rq->kind, rq->queue, rq->tag, rq->bytes, rq->timeout_s * HZ);
	rec->retry = rq->retry;
	rec->cdb_len = rq->cdb_len;
	memcpy(rec->cdb, rq->cdb, sizeof(rec->cdb));
	if (unlikely(rq->flags))
		rec->flags |= rq->flags;
}

static noinline void issue_slowly(struct rig_request *rq)
{
	struct cmdrec_hold hold = cmdrec_issue(rq, dev_of(rq->disk));

	rq->has_slot = hold.slot;
	if (unlikely(!hold.slot))
		return;
	describe(&hold.slot->cell.rec, rq);
	rq->time_ns = hold.slot->cell.rec.time_ns;
	rq->cpu = hold.slot->cell.rec.cpu;
	cmdrec_issued(hold);
}

void rig_issue(struct rig_request *rq)
{
	struct cmdrec_slot *slot;

	if (unlikely(rq->flags || !cmdrec_try_issue(rq, dev_of(rq->disk), &slot))) {
		issue_slowly(rq);
		return;
	}
	describe(&slot->cell.rec, rq);
	cmdrec_set_stamp(&slot->cell.rec, cmdrec_stamp());
	rq->has_slot = true;
	rq->time_ns = slot->cell.rec.time_ns;
	rq->cpu = slot->cell.rec.cpu;
	cmdrec_issued(cmdrec_held(slot));
}

void rig_time_out(struct rig_request *rq)
{
	union cmdrec_cell cause;

	if (cmdrec_table_peek(rq, &cause) && cmdrec_is_out(&cause))
		cmdrec_timed_out(rq, dev_of(rq->disk), &cause.rec);
}

/* Begins the end of an attempt, unless another closer has. */
static bool load(struct cmdrec_attempt *a, struct rig_request *rq, struct cmdrec_hold hold)
{
	if (cmdrec_attempt_load(a, hold)) {
		if (cmdrec_attempt_was_out(a))
			return true;
		cmdrec_slot_return(a->hold.slot, a->hold.state);
		return false;
	}
	if (rq->has_slot)
		return false;
	cmdrec_attempt_adopt(a, rq, dev_of(rq->disk));
	describe(&a->rec, rq);
	a->rec.flags |= CMDREC_F_NO_ISSUE;
	return true;
}

static noinline bool complete_slowly(struct rig_request *rq, struct cmdrec_slot *slot)
{
	struct cmdrec_hold hold = cmdrec_take_rest(rq, slot);
	struct cmdrec_attempt a;

	if (cmdrec_succeed(hold))
		return true;
	if (!load(&a, rq, hold))
		return false;
	cmdrec_attempt_finish(&a);
	return true;
}

void rig_abandon(struct rig_request *rq, int error)
{
	struct cmdrec_attempt a;

	cmdrec_attempt_adopt(&a, rq, dev_of(rq->disk));
	describe(&a.rec, rq);
	a.rec.outcome = CMDREC_ABANDONED;
	a.rec.flags |= CMDREC_F_NO_STATUS;
	a.rec.error = error;
	cmdrec_attempt_finish(&a);
}

bool rig_complete(struct rig_request *rq)
{
	struct cmdrec_slot *slot = NULL;

	return likely(cmdrec_try_succeed(rq, &slot)) || complete_slowly(rq, slot);
}

bool rig_scsi_fail(struct rig_request *rq, uint8_t status, uint8_t host, bool in_recovery)
{
	struct cmdrec_attempt a;

	if (!load(&a, rq, cmdrec_table_take(rq, false)))
		return false;
	a.rec.scsi.status = status;
	a.rec.scsi.host = host;
	cmdrec_scsi_take_sense(&a.rec, &a.detail, rq->sense);
	a.rec.outcome = cmdrec_scsi_outcome(&a.rec, in_recovery);
	cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
	return true;
}

bool rig_nvme_end(struct rig_request *rq, uint16_t status)
{
	struct cmdrec_attempt a;

	if (!load(&a, rq, cmdrec_table_take(rq, false)))
		return false;
	memcpy(a.rec.nvme_status, &status, sizeof(status));
	a.rec.outcome = cmdrec_nvme_outcome(&a.rec,
					    a.rec.latency_ns >= cmdrec_timeout_ns(&a.rec, HZ));
	cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
	return true;
}

static bool take_ended(struct cmdrec_attempt *a, struct rig_request *rq)
{
	if (!cmdrec_attempt_take(a, rq))
		return false;
	if (cmdrec_phase(a->hold.state) == CMDREC_SLOT_ENDED && !cmdrec_is_nvme(&a->rec))
		cmdrec_scsi_settle(&a->rec, &a->detail, rq->sense,
				   a->hold.state & CMDREC_SLOT_TASKFILE);
	return true;
}

bool rig_requeue(struct rig_request *rq)
{
	struct cmdrec_attempt a;

	if (!take_ended(&a, rq))
		return false;
	cmdrec_attempt_park(&a, CMDREC_SLOT_RETRYING);
	return true;
}

bool rig_end_request(struct rig_request *rq, int error)
{
	struct cmdrec_attempt a;

	if (!take_ended(&a, rq))
		return false;
	a.rec.error = error;
	cmdrec_attempt_finish(&a);
	return true;
}

void rig_ata_issue(struct rig_request *rq, const uint8_t taskfile[12])
{
	struct cmdrec_hold hold = cmdrec_table_take(rq, false);
	struct cmdrec_record *rec = &hold.slot->cell.rec;

	memcpy(rec->ata.taskfile, taskfile, sizeof(rec->ata.taskfile));
	rec->kind = CMDREC_KIND_ATA;
	cmdrec_slot_return(hold.slot, hold.state | CMDREC_SLOT_TASKFILE);
}

void rig_ata_fail(struct rig_request *rq, struct rig_ata_failure seen)
{
	struct cmdrec_ata_failure failure = {
		.err_mask = seen.err_mask,
		.autopsy = seen.autopsy,
		.queued = seen.queued,
		.alone = seen.alone,
	};
	struct cmdrec_attempt a;

	if (!cmdrec_attempt_take(&a, rq))
		return;
	memcpy(failure.registers, seen.registers, sizeof(failure.registers));
	cmdrec_ata_verdict(&a.rec, &a.detail, &failure);
	a.hold.state |= CMDREC_SLOT_TASKFILE;
	cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
}

void rig_step_begin(struct rig_disk *disk, enum cmdrec_event_type type,
		    const struct rig_request *cause)
{
	struct cmdrec_attempt step;
	union cmdrec_cell cell;

	cmdrec_event_prepare(&step, dev_of(disk), type, true);
	if (cause && cmdrec_table_peek(cause, &cell))
		cmdrec_event_blame(&step, &cell.rec);
	cmdrec_step_begin(&step, disk);
}

void rig_step_end(struct rig_disk *disk, enum cmdrec_outcome outcome)
{
	struct cmdrec_attempt step;

	if (!cmdrec_attempt_take(&step, disk))
		return;
	step.rec.outcome = outcome;
	cmdrec_attempt_finish(&step);
}
