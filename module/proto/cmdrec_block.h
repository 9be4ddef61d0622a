/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the probes of the drivers ask of the block layer's. */
#ifndef CMDREC_BLOCK_H
#define CMDREC_BLOCK_H

#include <linux/blk-mq.h>

#include "cmdrec_request.h"

extern struct cmdrec_hook cmdrec_block_hooks[];

/* A file system's read or write, whose command needs no closer look. */
static __always_inline bool cmdrec_is_read_write(const struct request *rq)
{
	return req_op(rq) == REQ_OP_READ || req_op(rq) == REQ_OP_WRITE;
}

#define CMDREC_REQUEST_FLAGS (REQ_SYNC | REQ_META | REQ_FUA | REQ_RAHEAD)

static_assert(REQ_SYNC == (__force blk_opf_t)(CMDREC_RQ_SYNC << REQ_OP_BITS) &&
	      REQ_META == (__force blk_opf_t)(CMDREC_RQ_METADATA << REQ_OP_BITS) &&
	      REQ_FUA == (__force blk_opf_t)(CMDREC_RQ_FUA << REQ_OP_BITS) &&
	      REQ_RAHEAD == (__force blk_opf_t)(CMDREC_RQ_READAHEAD << REQ_OP_BITS));

/* The enum cmdrec_request_flag of a request or a bio. */
static __always_inline u16 cmdrec_request_flags(blk_opf_t flags)
{
	return (__force u32)(flags & CMDREC_REQUEST_FLAGS) >> REQ_OP_BITS;
}

/* Call it last: it may call a function, and whatever is needed after that costs a register. */
static __always_inline void cmdrec_set_wait(struct cmdrec_record *rec, const struct request *rq)
{
	cmdrec_describe_wait(rec, rq->start_time_ns, cmdrec_request_flags(rq->cmd_flags));
}

/*
 * The flush machinery ends a write once more, with no bytes left, for the flush or the data that
 * has already been recorded.
 */
static inline bool cmdrec_is_flush_echo(const struct request *rq)
{
	return !blk_rq_bytes(rq) && !(rq->rq_flags & RQF_FLUSH_SEQ) &&
	       (req_op(rq) == REQ_OP_WRITE || req_op(rq) == REQ_OP_FLUSH);
}

bool cmdrec_falls_back(struct request_queue *q, blk_opf_t flags, blk_status_t error);
enum cmdrec_op cmdrec_op_of(blk_opf_t flags);
void cmdrec_set_extent(struct cmdrec_record *rec, struct request *rq);
void cmdrec_describe_request(struct cmdrec_record *rec, struct request *rq,
			     enum cmdrec_reason reason);

#endif
