/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of NVMe share, with the little that they need of the driver's own structures. */
#ifndef CMDREC_NVME_H
#define CMDREC_NVME_H

#include <linux/nvme.h>

#include "cmdrec_hooks.h"
#include "proto/cmdrec_block.h"
#include "proto/cmdrec_verdicts.h"

extern const struct cmdrec_protocol cmdrec_nvme_protocol;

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
void *cmdrec_nvme_ctrl_around(struct device *device);
bool cmdrec_nvme_is_fabric(const struct cmdrec_device_info *info);
struct device *cmdrec_nvme_ctrl_device(void *ctrl);
void cmdrec_nvme_unloaded(void);

/* cmdrec_nvme_device.c */
struct cmdrec_descriptor *cmdrec_nvme_device(struct request *rq);
struct cmdrec_descriptor *cmdrec_nvme_device_of_ctrl(const void *ctrl);
struct cmdrec_descriptor *cmdrec_nvme_device_of_disk(struct gendisk *disk);
void cmdrec_nvme_init_device(struct cmdrec_descriptor *dev, void *source);
void cmdrec_nvme_identify(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info);
void cmdrec_nvme_print_address(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX]);

/* cmdrec_nvme_ctrl.c */
extern struct cmdrec_hook cmdrec_nvme_ctrl_hooks[];

int cmdrec_nvme_find_handlers(struct cmdrec_descriptor *dev, struct cmdrec_target *targets);
void cmdrec_nvme_examine_wait(struct cmdrec_descriptor *dev, struct gendisk *disk,
			      struct cmdrec_progress *facts);

#endif
