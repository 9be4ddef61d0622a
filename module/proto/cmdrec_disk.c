// SPDX-License-Identifier: GPL-2.0-or-later
/* Other drivers' requests, and the errors of disks whose requests are not recorded. */
#include <trace/events/block.h>

#include "cmdrec_event.h"
#include "cmdrec_verdict.h"
#include "proto/cmdrec_disk.h"

atomic_t cmdrec_recorded_disks __read_mostly, cmdrec_bio_disks;

static __always_inline void describe_head(struct cmdrec_record *rec, struct request *rq)
{
	cmdrec_describe(rec, CMDREC_KIND_REQUEST, rq->mq_hctx->queue_num, rq->tag, blk_rq_bytes(rq),
			rq->timeout ?: rq->q->rq_timeout);
	rec->flags |= CMDREC_F_ISSUED | CMDREC_F_EXTENT;
	rec->retry = 0;
	rec->cdb_len = 0;
}

static __always_inline void describe_read_write(struct cmdrec_record *rec, void *source)
{
	struct request *rq = source;
	unsigned int block_bits = __ffs(queue_logical_block_size(rq->q));

	describe_head(rec, rq);
	rec->extent = (struct cmdrec_range){
		.lba = blk_rq_pos(rq) >> (block_bits - SECTOR_SHIFT),
		.blocks = blk_rq_bytes(rq) >> block_bits,
		.op = req_op(rq) == REQ_OP_READ ? CMDREC_OP_READ : CMDREC_OP_WRITE,
	};
	cmdrec_set_wait(rec, rq);
}

static void describe_any(struct cmdrec_record *rec, void *source)
{
	struct request *rq = source;

	describe_head(rec, rq);
	rec->extent = (struct cmdrec_range){};
	cmdrec_set_extent(rec, rq);
	if (rec->extent.op == CMDREC_OP_OTHER)
		rec->flags |= CMDREC_F_MANAGEMENT;
	cmdrec_set_wait(rec, rq);
}

static noinline notrace void issue(struct request *rq, struct cmdrec_descriptor *dev)
{
	if (unlikely(!cmdrec_is_read_write(rq) ||
		     !cmdrec_try_issued(rq, dev, describe_read_write, rq)))
		cmdrec_issued(rq, dev, describe_any, rq, 0);
}

/* SCSI's and NVMe's requests pass here too, so they are turned away before any register is saved. */
static notrace void on_issue(void *data, struct request *rq)
{
	struct cmdrec_descriptor *dev = cmdrec_recorded_disk(rq->q);

	if (dev)
		issue(rq, dev);
}

/* A driver may end a request in pieces. Its attempt then waits in its slot for the last. */
notrace void cmdrec_disk_completed(struct request *rq, blk_status_t error, unsigned int bytes)
{
	bool good = !error && bytes >= blk_rq_bytes(rq);

	if (likely(good && cmdrec_try_completed(rq)))
		return;
	if (blk_mq_request_started(rq) && !cmdrec_is_flush_echo(rq))
		cmdrec_completed(rq,
				 &(struct cmdrec_completion){ .protocol = &cmdrec_block_protocol,
							      .result = &error,
							      .good = good });
}

static void take_result(struct cmdrec_attempt *a, const void *result)
{
	blk_status_t error = *(const blk_status_t *)result;

	if (error && (error == BLK_STS_TIMEOUT || cmdrec_is_overdue(&a->rec, a->rec.latency_ns))) {
		a->rec.outcome = CMDREC_TIMEOUT;
		a->rec.flags |= CMDREC_F_TIMED_OUT;
	} else {
		a->rec.outcome = error ? CMDREC_ERROR : CMDREC_OK;
	}
}

/* All that there is to judge by is the errno, which comes at the request's end. */
static bool is_harmless_error(const struct cmdrec_record *rec, const struct cmdrec_detail *detail,
			      bool final)
{
	return !final || !cmdrec_is_io(rec);
}

/* Whether the error is part of normal work. A disk with no medium, table or connection has no size. */
bool cmdrec_disk_expects(struct gendisk *disk, blk_status_t error)
{
	return error == BLK_STS_NOTSUPP || error == BLK_STS_DM_REQUEUE ||
	       (error && disk && !get_capacity(disk) && !test_bit(GD_DEAD, &disk->state));
}

struct failed_io {
	struct request_queue *q;
	blk_status_t error;
	blk_opf_t flags;
	sector_t sector;
	unsigned int bytes;
};

static void record_error(struct failed_io io)
{
	struct cmdrec_descriptor *dev = cmdrec_any_descriptor_of(io.q);
	struct cmdrec_attempt event;
	bool expected;

	/* EAGAIN only tells a submitter to ask again, and can come as often as I/O does. */
	if (!dev || !(READ_ONCE(dev->info.flags) & CMDREC_DEV_UNRECORDED) ||
	    io.error == BLK_STS_AGAIN)
		return;
	/* A stacked device may decline a readahead. If a disk below failed it, that disk says so. */
	expected = cmdrec_disk_expects(io.q->disk, io.error) ||
		   cmdrec_falls_back(io.q, io.flags, io.error) ||
		   (io.flags & REQ_RAHEAD && !queue_is_mq(io.q));

	cmdrec_event_prepare(&event, dev, CMDREC_EV_IO_ERROR, !expected);
	event.rec.outcome = CMDREC_ERROR;
	event.rec.error = -blk_status_to_errno(io.error);
	event.rec.bytes = io.bytes;
	event.rec.event.io_error.sector = io.bytes ? io.sector : 0;
	event.rec.event.io_error.op = !io.bytes && io.flags & REQ_PREFLUSH ? CMDREC_OP_FLUSH :
									     cmdrec_op_of(io.flags);
	event.cell.tail.flags = cmdrec_request_flags(io.flags);
	cmdrec_attempt_finish(&event);
}

void cmdrec_disk_request_failed(struct request *rq, blk_status_t error, unsigned int bytes)
{
	record_error((struct failed_io){ rq->q, error, rq->cmd_flags, blk_rq_pos(rq), bytes });
}

static noinline void bio_failed(struct request_queue *q, struct bio *bio)
{
	record_error((struct failed_io){ q, bio->bi_status, bio->bi_opf, bio->bi_iter.bi_sector,
					 bio->bi_iter.bi_size });
}

static notrace void on_bio_complete(void *data, struct request_queue *q, struct bio *bio)
{
	if (unlikely(bio->bi_status))
		bio_failed(q, bio);
}

static struct cmdrec_hook hooks[] = {
	CMDREC_TRACEPOINT(block_bio_complete, on_bio_complete, WATCH, "errors of md, dm and heads",
			  .users = &cmdrec_bio_disks),
	CMDREC_TRACEPOINT(block_rq_issue, on_issue, ISSUE, "other drivers' requests",
			  .users = &cmdrec_recorded_disks),
	{}
};

static struct cmdrec_descriptor *device_of(struct request *rq)
{
	return cmdrec_descriptor_of(rq->q) ?: &cmdrec_nobody[CMDREC_DRIVER_BLOCK];
}

static void describe(struct cmdrec_record *rec, struct request *rq)
{
	describe_any(rec, rq);
}

static void describe_unsent(struct cmdrec_record *rec, struct request *rq)
{
	cmdrec_describe_request(rec, rq,
				blk_queue_dying(rq->q) ? CMDREC_REASON_REMOVED :
							 CMDREC_REASON_UNKNOWN);
}

const struct cmdrec_protocol cmdrec_block_protocol = {
	.driver = CMDREC_DRIVER_BLOCK,
	.module = "block",
	.hooks = { cmdrec_block_hooks, hooks },
	.device_of_disk = cmdrec_disk_claim,
	.removed = cmdrec_disk_removed,
	.examine_wait = cmdrec_disk_examine_wait,
	.sees_waits = cmdrec_disk_sees_waits,
	.device_of = device_of,
	.init_device = cmdrec_disk_init_device,
	.identify = cmdrec_disk_identify,
	.print_address = cmdrec_disk_print_address,
	.describe = describe,
	.describe_unsent = describe_unsent,
	.rebuilds_commands = true, /* as virtio-blk does when a batch finds its ring full */
	.take_result = take_result,
	.is_harmless_error = is_harmless_error,
};
