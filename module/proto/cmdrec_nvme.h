/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The little that cmdrec needs of the NVMe driver's private structures. */
#ifndef CMDREC_NVME_H
#define CMDREC_NVME_H

#include <linux/blk-mq.h>
#include <linux/nvme.h>

#include "cmdrec.h"

/* How struct nvme_request begins. It is at the start of every transport's part of a request. */
struct cmdrec_nvme_request {
	struct nvme_command *cmd;
	union nvme_result result;
	u8 generation;
	u8 retries;
	u8 flags;
	u16 status;
	void *rest[2]; /* one of these is the controller */
};

/* In .flags: the driver has given up on it. */
#define CMDREC_NVME_GIVEN_UP 0x01

/* The values of enum nvme_ctrl_state that begin and end a reset. */
enum {
	CMDREC_NVME_LIVE = 1,
	CMDREC_NVME_RESETTING,
	CMDREC_NVME_CONNECTING
};

/* The structure above has been seen to fit the driver that is loaded. */
extern bool cmdrec_nvme_layout_known;

bool cmdrec_nvme_learn_layout(struct request *rq, const struct nvme_command *just_built);

/* NULL while the layout is not known. */
static __always_inline const struct cmdrec_nvme_request *cmdrec_nvme_request(struct request *rq)
{
	if (likely(READ_ONCE(cmdrec_nvme_layout_known)) || cmdrec_nvme_learn_layout(rq, NULL))
		return blk_mq_rq_to_pdu(rq);
	return NULL;
}

void *cmdrec_nvme_ctrl(struct request *rq);
struct device *cmdrec_nvme_ctrl_device(void *ctrl);
void cmdrec_nvme_name(struct cmdrec_device_info *info, const struct gendisk *disk);

#endif
