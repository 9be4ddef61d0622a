// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The block layer's probes. They tell who submitted a request and what became of it, and they end
 * the attempts that error recovery finishes, on which the drivers' tracepoints are silent.
 */
#include <scsi/scsi_cmnd.h>
#include <trace/events/block.h>

#include "proto/cmdrec_block.h"
#include "cmdrec_hooks.h"
#include "cmdrec_verdict.h"

static noinline void note_submitter(struct request *rq)
{
	/* dm-multipath's clones are submitted by whoever dispatches the original. */
	bool is_clone = rq->end_io && !blk_rq_is_passthrough(rq) && !(rq->rq_flags & RQF_FLUSH_SEQ);

	cmdrec_submit(rq, is_clone ? CMDREC_F_TASK_INFERRED : 0, CMDREC_SEES_EVERY_SUBMIT);
}

static notrace void on_submit(void *data, struct request *rq)
{
	if (cmdrec_is_recorded(rq->q) && unlikely(rq->end_io || !cmdrec_try_submit(rq)))
		note_submitter(rq);
}

/* dm-multipath frees a clone that the driver refused, so this one is not that one's retry. */
static void on_remap(void *data, struct request *rq, dev_t from_device, sector_t from_sector)
{
	if (!CMDREC_SEES_EVERY_SUBMIT && cmdrec_is_recorded(rq->q))
		cmdrec_submit(rq, CMDREC_F_TASK_INFERRED, true);
}

/* The request is freed without being issued, so its submitter must not pass to its next use. */
static void on_merge(void *data, struct request *rq)
{
	struct cmdrec_hold hold;

	if (!cmdrec_descriptor_of(rq->q))
		return;
	hold = cmdrec_table_take(rq, false);
	if (!hold.slot)
		return;
	if (cmdrec_holds_command(hold.state))
		cmdrec_attempt_drop(hold);
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_IDLE);
}

static enum cmdrec_op op_of(const struct request *rq)
{
	switch (req_op(rq)) {
	case REQ_OP_READ:
		return CMDREC_OP_READ;
	case REQ_OP_WRITE:
	case REQ_OP_WRITE_ZEROES:
	case REQ_OP_ZONE_APPEND:
		return CMDREC_OP_WRITE;
	case REQ_OP_FLUSH:
		return CMDREC_OP_FLUSH;
	case REQ_OP_DISCARD:
		return CMDREC_OP_DISCARD;
	default:
		return CMDREC_OP_OTHER;
	}
}

/* Takes the range from the request, for a command that has it in its payload or was not built. */
void cmdrec_set_extent(struct cmdrec_record *rec, struct request *rq)
{
	unsigned int block_size = queue_logical_block_size(rq->q);
	struct cmdrec_range *range = &rec->extent;
	unsigned int bytes = blk_rq_bytes(rq);

	rec->flags |= CMDREC_F_EXTENT;
	range->op = op_of(rq);
	range->reason = CMDREC_REASON_UNKNOWN;
	range->ranges = 0;
	if (range->op == CMDREC_OP_DISCARD) {
		range->ranges = blk_rq_nr_discard_segments(rq);
		if (range->ranges > 1 && rq->bio)
			bytes = rq->bio->bi_iter.bi_size;
	}
	range->blocks = blk_rq_is_passthrough(rq) ? 0 : bytes / block_size;
	range->lba = range->blocks ? blk_rq_pos(rq) / (block_size / SECTOR_SIZE) : 0;
}

static void describe_request(struct cmdrec_record *rec, struct request *rq)
{
	cmdrec_describe(rec, CMDREC_KIND_REQUEST, 0, CMDREC_NO_TAG, blk_rq_bytes(rq), 0);
	cmdrec_set_extent(rec, rq);
	if (rec->extent.op == CMDREC_OP_OTHER)
		rec->flags |= CMDREC_F_MANAGEMENT;
}

/*
 * Begins the record of a request that fails without being issued. Only a pass-through comes with
 * a command: what the driver's part of any other request holds is left over from an earlier one.
 */
void cmdrec_abandon(struct cmdrec_attempt *a, struct request *rq, struct cmdrec_descriptor *dev)
{
	bool is_scsi = dev->info.kind == CMDREC_DEV_SCSI;

	cmdrec_attempt_adopt(a, rq, dev);
	if (blk_rq_is_passthrough(rq) && is_scsi)
		cmdrec_scsi_describe(&a->rec, blk_mq_rq_to_pdu(rq));
	else if (!blk_rq_is_passthrough(rq) || !dev->info.id || !cmdrec_nvme_describe(&a->rec, rq))
		describe_request(&a->rec, rq);

	a->rec.outcome = CMDREC_ABANDONED;
	a->rec.flags |= CMDREC_F_NO_STATUS;
	if (a->rec.kind != CMDREC_KIND_REQUEST)
		return;
	if (is_scsi)
		a->rec.extent.reason = cmdrec_scsi_reason(rq->q->queuedata);
	else if (blk_queue_dying(rq->q))
		a->rec.extent.reason = CMDREC_REASON_REMOVED;
}

/* A device that was offline before cmdrec came has issued nothing, and has no descriptor yet. */
static struct cmdrec_descriptor *device_of_request(struct request *rq)
{
	struct cmdrec_descriptor *dev = cmdrec_descriptor_of(rq->q);
	const struct device *parent;

	if (dev || blk_rq_is_passthrough(rq) || !rq->q->disk)
		return dev;
	parent = disk_to_dev(rq->q->disk)->parent;
	if (parent && parent->bus && !strcmp(parent->bus->name, "scsi"))
		return cmdrec_scsi_device(rq->q->queuedata);
	if (parent && parent->class && !strcmp(parent->class->name, "nvme"))
		return cmdrec_nvme_device(rq);
	return NULL;
}

/* Gives its outcome to an attempt that the block layer has got back without a completion. */
static void end_unanswered(struct cmdrec_attempt *a, struct request *rq, bool requeue,
			   blk_status_t error)
{
	struct cmdrec_record *rec = &a->rec;
	bool expired = rq->rq_flags & RQF_TIMED_OUT;

	rec->flags |= CMDREC_F_NO_STATUS;
	if (expired && cmdrec_is_overdue(rec, rec->latency_ns))
		rec->flags |= CMDREC_F_TIMED_OUT;

	if (rec->flags & CMDREC_F_TIMED_OUT)
		rec->outcome = CMDREC_TIMEOUT;
	else if (!expired && requeue)
		rec->outcome = CMDREC_REQUEUED;
	else if (!blk_mq_request_started(rq))
		rec->outcome = CMDREC_ABANDONED; /* NVMe built it, and could not map it */
	else if (!expired || cmdrec_is_nvme(rec))
		rec->outcome = CMDREC_UNKNOWN;
	else if (requeue || error || ((struct scsi_cmnd *)blk_mq_rq_to_pdu(rq))->result)
		rec->outcome = CMDREC_ABORTED; /* its driver cut the timeout short */
	else
		rec->outcome = CMDREC_OK; /* libata's detour for a command's duration limit */
}

/* Recovery has finished a SCSI command that has no slot. Nothing else will record it. */
static bool adopt_unanswered(struct cmdrec_attempt *a, struct request *rq,
			     struct cmdrec_descriptor *dev)
{
	struct scsi_cmnd *cmd = blk_mq_rq_to_pdu(rq);

	if (dev->info.kind != CMDREC_DEV_SCSI || !(rq->rq_flags & RQF_TIMED_OUT) ||
	    blk_mq_rq_state(rq) != MQ_RQ_IN_FLIGHT)
		return false;

	cmdrec_scsi_given_back(cmd);
	cmdrec_attempt_adopt(a, rq, dev);
	cmdrec_scsi_describe(&a->rec, cmd);
	a->rec.flags |= CMDREC_F_NO_ISSUE | CMDREC_F_NO_STATUS | CMDREC_F_INFERRED;
	a->rec.outcome = CMDREC_ERROR;
	if (cmdrec_scsi_is_overdue(cmd)) {
		a->rec.outcome = CMDREC_TIMEOUT;
		a->rec.flags |= CMDREC_F_TIMED_OUT;
	}
	return true;
}

/* Brings an attempt up to date with what recovery has learnt of it. */
static void catch_up(struct cmdrec_attempt *a, struct request *rq, bool requeue, blk_status_t error)
{
	bool is_scsi = a->rec.kind == CMDREC_KIND_SCSI || a->rec.kind == CMDREC_KIND_ATA;

	if (is_scsi)
		cmdrec_scsi_given_back(blk_mq_rq_to_pdu(rq));
	if (cmdrec_attempt_was_out(a))
		end_unanswered(a, rq, requeue, error);
	else if (cmdrec_phase(a->hold.state) == CMDREC_SLOT_ENDED && is_scsi)
		cmdrec_scsi_late_sense(a, rq);
}

static void on_requeue(void *data, struct request *rq)
{
	struct cmdrec_descriptor *dev;
	struct cmdrec_attempt a;

	if (cmdrec_attempt_take(&a, rq)) {
		catch_up(&a, rq, true, BLK_STS_OK);
	} else {
		dev = READ_ONCE(cmdrec_recording) ? device_of_request(rq) : NULL;
		if (!dev || !adopt_unanswered(&a, rq, dev))
			return;
	}
	cmdrec_attempt_park(&a, CMDREC_SLOT_RETRYING);
}

/*
 * The flush machinery ends a write once more, with no bytes left, for the flush or the data that
 * has already been recorded with the error.
 */
static bool is_flush_echo(struct request *rq)
{
	return !blk_rq_bytes(rq) && !(rq->rq_flags & RQF_FLUSH_SEQ) &&
	       (req_op(rq) == REQ_OP_WRITE || req_op(rq) == REQ_OP_FLUSH);
}

/* Begins a record for a request that ends with no attempt in the table, if it deserves one. */
static bool adopt_request(struct cmdrec_attempt *a, struct request *rq, blk_status_t error)
{
	struct cmdrec_descriptor *dev;

	if (!READ_ONCE(cmdrec_recording) || (!error && !(rq->rq_flags & RQF_TIMED_OUT)))
		return false;
	dev = device_of_request(rq);
	if (!dev || is_flush_echo(rq))
		return false;
	if (adopt_unanswered(a, rq, dev))
		return true;
	if (error && !blk_mq_request_started(rq)) {
		cmdrec_abandon(a, rq, dev);
		return true;
	}
	if (error)
		cmdrec_lose(CMDREC_LOSS_ERRNO, 1);
	return false;
}

static void fail_request(struct cmdrec_attempt *a, struct request *rq, blk_status_t error)
{
	struct cmdrec_record *rec = &a->rec;

	rec->error = -blk_status_to_errno(error);
	/* It did not go back in the queue after all. */
	if (rec->outcome == CMDREC_REQUEUED)
		rec->outcome = rec->flags & CMDREC_F_NO_STATUS ? CMDREC_ABANDONED : CMDREC_ERROR;
	/* Whatever the status, a file system has now seen a failure. */
	if (!blk_rq_is_passthrough(rq) && error != BLK_STS_AGAIN)
		rec->flags |= CMDREC_F_BAD;
}

static noinline void end_request(struct request *rq, blk_status_t error, unsigned int bytes)
{
	/* SCSI first completes the good part of a failed request, even if that is empty. */
	bool final = error || bytes >= blk_rq_bytes(rq) || !rq->bio;
	struct cmdrec_attempt a;

	if (cmdrec_attempt_take(&a, rq))
		catch_up(&a, rq, false, error);
	else if (!final || !adopt_request(&a, rq, error))
		return;

	if (!final) {
		cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
		return;
	}
	if (error) {
		fail_request(&a, rq, error);
	} else if (!rq->bio && a.rec.outcome != CMDREC_OK && a.rec.outcome != CMDREC_UNKNOWN &&
		   a.dev->info.kind == CMDREC_DEV_NVME_NAMESPACE && !blk_rq_is_passthrough(rq)) {
		/* Multipath has taken its bios, and ends the empty request as a success. */
		a.rec.flags |= CMDREC_F_FAILOVER | CMDREC_F_RETRIED;
	}
	cmdrec_attempt_finish(&a);
}

/* This runs for every request of every driver. */
static notrace void on_complete(void *data, struct request *rq, blk_status_t error,
				unsigned int bytes)
{
	if (unlikely(error || rq->rq_flags & RQF_TIMED_OUT || atomic_read(&cmdrec_ended)))
		end_request(rq, error, bytes);
}

struct cmdrec_hook cmdrec_block_hooks[] = {
	CMDREC_TRACEPOINT(block_rq_complete, on_complete, CLOSE, "the ends of requests"),
	CMDREC_TRACEPOINT(block_rq_requeue, on_requeue, CLOSE, "requeues"),
	CMDREC_TRACEPOINT(block_rq_merge, on_merge, CLOSE, "merges"),
	CMDREC_TRACEPOINT(block_rq_remap, on_remap, SUBMIT, "dm-multipath's clones"),
	CMDREC_TRACEPOINT(CMDREC_SUBMIT_TRACEPOINT, on_submit, SUBMIT, "submitters"),
	{}
};
