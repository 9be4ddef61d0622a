// SPDX-License-Identifier: GPL-2.0-or-later
/* The block layer's probes, which tell who submitted a request and what became of it. */
#include <trace/events/block.h>

#include "cmdrec_hooks.h"
#include "proto/cmdrec_disk.h"

static bool is_clone(struct request *rq)
{
	return rq->end_io && !blk_rq_is_passthrough(rq) && !(rq->rq_flags & RQF_FLUSH_SEQ);
}

/*
 * A worker submits what md, dm, a cgroup or an NVMe head has held back for some process. Only
 * writeback, which is neither a direct write nor for a path of a head, is the worker's own.
 */
static bool is_for_another(struct request *rq)
{
	/* dm-multipath's clones are submitted by whoever dispatches the original. */
	if (rq->end_io)
		return is_clone(rq);
	return current->flags & PF_WQ_WORKER &&
	       (req_op(rq) != REQ_OP_WRITE || rq->cmd_flags & (REQ_IDLE | REQ_DRV));
}

static noinline void note_submitter(struct request *rq)
{
	bool inferred = !blk_rq_is_passthrough(rq) && is_for_another(rq);

	cmdrec_submitted(rq, inferred ? CMDREC_F_TASK_INFERRED : 0, CMDREC_SEES_EVERY_SUBMIT);
}

static notrace void on_submit(void *data, struct request *rq)
{
	if (cmdrec_is_recorded(rq->q) &&
	    unlikely(rq->end_io || current->flags & PF_WQ_WORKER || !cmdrec_try_submitted(rq)))
		note_submitter(rq);
}

/* dm-multipath frees a clone that the driver refused, so this one is not that one's retry. */
static void on_remap(void *data, struct request *rq, dev_t from_device, sector_t from_sector)
{
	if (!CMDREC_SEES_EVERY_SUBMIT && cmdrec_is_recorded(rq->q))
		cmdrec_submitted(rq, CMDREC_F_TASK_INFERRED, true);
}

static void on_merge(void *data, struct request *rq)
{
	if (cmdrec_descriptor_of(rq->q))
		cmdrec_vanished(rq);
}

enum cmdrec_op cmdrec_op_of(blk_opf_t flags)
{
	switch (flags & REQ_OP_MASK) {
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
	range->op = cmdrec_op_of(rq->cmd_flags);
	range->reason = CMDREC_REASON_UNKNOWN;
	range->ranges = 0;
	if (range->op == CMDREC_OP_DISCARD) {
		range->ranges = blk_rq_nr_discard_segments(rq);
		if (range->ranges > 1 && rq->bio)
			bytes = rq->bio->bi_iter.bi_size;
	}
	range->blocks = blk_rq_is_passthrough(rq) ? 0 : bytes / block_size;
	range->lba = 0;
	if (range->blocks || op_is_zone_mgmt(req_op(rq)))
		range->lba = blk_rq_pos(rq) / (block_size / SECTOR_SIZE);
}

/*
 * Describes a request that fails without being issued, for @reason. Its command cannot be used:
 * what the driver's part of the request holds is left over from an earlier one.
 */
void cmdrec_describe_request(struct cmdrec_record *rec, struct request *rq,
			     enum cmdrec_reason reason)
{
	cmdrec_describe(rec, CMDREC_KIND_REQUEST, 0, CMDREC_NO_TAG, blk_rq_bytes(rq), 0);
	cmdrec_set_extent(rec, rq);
	rec->extent.reason = reason;
	if (rec->extent.op == CMDREC_OP_OTHER)
		rec->flags |= CMDREC_F_MANAGEMENT;
	cmdrec_set_wait(rec, rq);
}

/*
 * The kernel learns whether a drive can write zeros by trying. If that is refused, the driver turns
 * it off, and the caller writes pages of zeros. A discard that is not supported is simply dropped.
 */
bool cmdrec_falls_back(struct request_queue *q, blk_opf_t flags, blk_status_t error)
{
	enum req_op op = flags & REQ_OP_MASK;

	if (error == BLK_STS_NOTSUPP)
		return op == REQ_OP_WRITE_ZEROES || op == REQ_OP_DISCARD;
	return error == BLK_STS_TARGET && op == REQ_OP_WRITE_ZEROES &&
	       !READ_ONCE(q->limits.max_write_zeroes_sectors);
}

static struct cmdrec_return facts_of(struct request *rq, blk_status_t error)
{
	struct cmdrec_return facts = {
		.error = -blk_status_to_errno(error),
		.expired = rq->rq_flags & RQF_TIMED_OUT,
		.started = blk_mq_request_started(rq),
		.unanswered = blk_mq_rq_state(rq) == MQ_RQ_IN_FLIGHT,
		.passthrough = blk_rq_is_passthrough(rq),
		.emptied = !rq->bio,
		.cloned = is_clone(rq),
		/* EAGAIN is the answer that a submitter asks for when it does not want to wait. */
		.expected = error == BLK_STS_AGAIN ||
			    cmdrec_falls_back(rq->q, rq->cmd_flags, error),
	};

	/* Nothing else could deserve a record of its own. */
	if ((facts.error || facts.expired) && READ_ONCE(cmdrec_recording))
		facts.dev = cmdrec_descriptor_of(rq->q);
	if (facts.dev && facts.dev->protocol == &cmdrec_block_protocol)
		facts.expected |= cmdrec_disk_expects(rq->q->disk, error);
	return facts;
}

static void on_requeue(void *data, struct request *rq)
{
	struct cmdrec_return facts = facts_of(rq, BLK_STS_OK);

	cmdrec_requeued(rq, &facts);
}

static noinline void end_request(struct request *rq, blk_status_t error, unsigned int bytes)
{
	struct cmdrec_return facts = facts_of(rq, error);

	/* SCSI first completes the good part of a failed request, even if that is empty. */
	facts.partial = !error && bytes < blk_rq_bytes(rq) && rq->bio;
	if (cmdrec_is_flush_echo(rq))
		facts.dev = NULL;
	else if (error && !facts.dev && !facts.passthrough)
		cmdrec_disk_request_failed(rq, error, bytes);
	cmdrec_request_ended(rq, &facts);
}

/* Not 0 if there is anything to it. The terms are joined by | so that they take one branch. */
static __always_inline u32 unusual_end(const struct request *rq, blk_status_t error)
{
	return (__force u32)error | (__force u32)(rq->rq_flags & RQF_TIMED_OUT) |
	       atomic_read(&cmdrec_ended);
}

static noinline notrace void complete_and_end(struct request *rq, blk_status_t error,
					      unsigned int bytes)
{
	if (cmdrec_recorded_disk(rq->q))
		cmdrec_disk_completed(rq, error, bytes);
	if (unlikely(unusual_end(rq, error)))
		end_request(rq, error, bytes);
}

/* This runs for every request of every driver. For those but SCSI and NVMe, it is the completion. */
static notrace void on_complete(void *data, struct request *rq, blk_status_t error,
				unsigned int bytes)
{
	if (unlikely(atomic_read(&cmdrec_recorded_disks) | unusual_end(rq, error)))
		complete_and_end(rq, error, bytes);
}

struct cmdrec_hook cmdrec_block_hooks[] = {
	CMDREC_TRACEPOINT(block_rq_complete, on_complete, CLOSE, "the ends of requests"),
	CMDREC_TRACEPOINT(block_rq_requeue, on_requeue, CLOSE, "requeues"),
	CMDREC_TRACEPOINT(block_rq_merge, on_merge, CLOSE, "merges"),
	CMDREC_TRACEPOINT(block_rq_remap, on_remap, SUBMIT, "dm-multipath's clones"),
	CMDREC_TRACEPOINT(CMDREC_SUBMIT_TRACEPOINT, on_submit, SUBMIT, "submitters"),
	{}
};
