// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * In place of the drivers' probes. As they do, it only gathers facts, here from a struct
 * rig_request, and calls the module's verbs. Every decision is the module's own.
 */
#include "cmdrec_event.h"
#include "inside.h"
#include "proto/cmdrec_verdicts.h"

static __always_inline void describe_command(struct cmdrec_record *rec, void *source)
{
	const struct rig_request *rq = source;

	cmdrec_describe(rec, rq->kind, rq->queue, rq->tag, rq->bytes, rq->timeout_s * HZ);
	rec->retry = rq->retry;
	rec->cdb_len = rq->cdb_len;
	memcpy(rec->cdb, rq->cdb, sizeof(rec->cdb));
	if (unlikely(rq->flags))
		rec->flags |= rq->flags;
	cmdrec_describe_wait(rec, rq->submitted_ns, 0);
}

void rig_describe(struct cmdrec_record *rec, struct request *rq)
{
	describe_command(rec, rq);
}

void rig_submit(struct rig_request *rq)
{
	if (unlikely(!cmdrec_try_submitted(rq)))
		cmdrec_submitted(rq, 0, true);
}

void rig_issue(struct rig_request *rq)
{
	struct cmdrec_descriptor *dev = dev_of(rq->disk);

	rq->has_slot = likely(!rq->flags && cmdrec_try_issued(rq, dev, describe_command, rq)) ||
		       cmdrec_issued(rq, dev, describe_command, rq, 0);
	rq->time_ns = __this_cpu_read(cmdrec_last_stamp);
	rq->cpu = smp_processor_id();
}

void rig_time_out(struct rig_request *rq)
{
	union cmdrec_cell cause;

	if (cmdrec_table_peek(rq, &cause) && cmdrec_is_in_flight(&cause))
		cmdrec_timed_out(rq, dev_of(rq->disk), &cause.rec);
}

/* Of two closers that race for a slot, the loser must not take the issue for missed. */
static noinline bool complete(struct rig_request *rq, const void *result, bool good)
{
	struct cmdrec_completion completion = {
		.protocol = dev_of(rq->disk)->protocol,
		.result = result,
		.good = good,
		.only_if_issued = rq->has_slot,
	};

	return cmdrec_completed((struct request *)rq, &completion) || !completion.only_if_issued;
}

bool rig_complete(struct rig_request *rq)
{
	static const struct cmdrec_scsi_result good;

	return likely(cmdrec_try_completed(rq)) || complete(rq, &good, true);
}

bool rig_scsi_fail(struct rig_request *rq, uint8_t status, uint8_t host, bool in_recovery)
{
	return complete(rq,
			&(struct cmdrec_scsi_result){ status, host, in_recovery, rq->residue,
						      rq->sense },
			false);
}

bool rig_nvme_end(struct rig_request *rq, uint16_t status)
{
	return complete(rq, &(struct cmdrec_nvme_result){ .status = status }, !status);
}

bool rig_return(struct rig_request *rq, struct rig_return how)
{
	struct cmdrec_return facts = {
		.dev = dev_of(rq->disk),
		.error = how.error,
		.expected = how.error == EAGAIN,
		.cloned = how.cloned,
		.expired = how.expired,
		.started = !how.unsent,
		.passthrough = rq->flags & CMDREC_F_MANAGEMENT,
		.silent_recovery = rq->kind == CMDREC_KIND_SCSI,
		.driver_failed = how.driver_failed,
		.sense = rq->sense,
	};

	return (how.requeue ? cmdrec_requeued : cmdrec_request_ended)((struct request *)rq, &facts);
}

void rig_ata_issue(struct rig_request *rq, const uint8_t taskfile[12])
{
	cmdrec_ata_issued(rq, taskfile);
}

void rig_ata_fail(struct rig_request *rq, struct rig_ata_failure seen)
{
	struct cmdrec_ata_failure failure = {
		.err_mask = seen.err_mask,
		.autopsy = seen.autopsy,
		.queued = seen.queued,
		.alone = seen.alone,
		.under_libsas = seen.under_libsas,
	};

	memcpy(failure.registers, seen.registers, sizeof(failure.registers));
	cmdrec_ata_failed(rq, &failure);
}

void rig_step_begin(struct rig_disk *disk, enum cmdrec_event_type type,
		    const struct rig_request *cause)
{
	struct cmdrec_attempt step;
	union cmdrec_cell cell;

	cmdrec_event_prepare(&step, dev_of(disk), type, true);
	if (cause && cmdrec_table_peek(cause, &cell))
		cmdrec_event_set_cause(&step, &cell.rec);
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

void rig_tick(struct rig_disk *disk, struct rig_progress progress)
{
	struct cmdrec_progress facts = {
		.completed = progress.completed,
		.answered = progress.only_refusals ? 0 : progress.completed,
		.in_flight = progress.in_flight,
		.empty = progress.empty,
		.held = progress.held,
		.reason = progress.reason,
	};

	cmdrec_stall_survey();
	cmdrec_stall_update(dev_of(disk), &facts, 1000);
}
