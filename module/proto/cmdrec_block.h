/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the probes of the block layer and of the drivers under it ask of each other. */
#ifndef CMDREC_BLOCK_H
#define CMDREC_BLOCK_H

#include <linux/blk-mq.h>

#include "cmdrec_attempt.h"
#include "device/cmdrec_device.h"

struct scsi_cmnd;
struct scsi_device;

/* A file system's read or write, which needs no classifying. */
static __always_inline bool cmdrec_is_read_write(const struct request *rq)
{
	return req_op(rq) == REQ_OP_READ || req_op(rq) == REQ_OP_WRITE;
}

void cmdrec_set_extent(struct cmdrec_record *rec, struct request *rq);
void cmdrec_abandon(struct cmdrec_attempt *a, struct request *rq, struct cmdrec_descriptor *dev);

struct cmdrec_descriptor *cmdrec_scsi_device(struct scsi_device *sdev);
void cmdrec_scsi_describe(struct cmdrec_record *rec, struct scsi_cmnd *cmd);
void cmdrec_scsi_result(struct cmdrec_attempt *a, struct scsi_cmnd *cmd);
void cmdrec_scsi_late_sense(struct cmdrec_attempt *a, struct request *rq);
void cmdrec_scsi_given_back(struct scsi_cmnd *cmd);
bool cmdrec_scsi_is_overdue(struct scsi_cmnd *cmd);
enum cmdrec_reason cmdrec_scsi_reason(const struct scsi_device *sdev);

struct cmdrec_descriptor *cmdrec_nvme_device(struct request *rq);
bool cmdrec_nvme_describe(struct cmdrec_record *rec, struct request *rq);

#endif
