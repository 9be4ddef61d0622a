/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the probes of the drivers ask of the block layer's. */
#ifndef CMDREC_BLOCK_H
#define CMDREC_BLOCK_H

#include <linux/blk-mq.h>

#include "cmdrec_request.h"

extern const struct cmdrec_protocol cmdrec_block_protocol;

/* A file system's read or write, whose command needs no closer look. */
static __always_inline bool cmdrec_is_read_write(const struct request *rq)
{
	return req_op(rq) == REQ_OP_READ || req_op(rq) == REQ_OP_WRITE;
}

void cmdrec_set_extent(struct cmdrec_record *rec, struct request *rq);
void cmdrec_describe_request(struct cmdrec_record *rec, struct request *rq,
			     enum cmdrec_reason reason);

#endif
