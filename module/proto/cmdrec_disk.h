/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The disks of every driver but SCSI and NVMe. Of virtio-blk, nbd and the like, each request is
 * recorded as a command would be. Of md, dm, loop and NVMe heads, whose I/O goes on to other disks,
 * only stalls and errors are.
 */
#ifndef CMDREC_DISK_H
#define CMDREC_DISK_H

#include "cmdrec_hooks.h"
#include "proto/cmdrec_block.h"

/* cmdrec_disk.c */
extern const struct cmdrec_protocol cmdrec_block_protocol;

/* How many disks need the probe for requests, and how many the one for bios. */
extern atomic_t cmdrec_recorded_disks, cmdrec_bio_disks;

static __always_inline struct cmdrec_descriptor *cmdrec_recorded_disk(const struct request_queue *q)
{
	struct cmdrec_descriptor *dev = cmdrec_descriptor_of(q);

	return dev && dev->info.kind == CMDREC_DEV_BLOCK ? dev : NULL;
}

void cmdrec_disk_completed(struct request *rq, blk_status_t error, unsigned int bytes);
void cmdrec_disk_request_failed(struct request *rq, blk_status_t error, unsigned int bytes);
bool cmdrec_disk_expects(struct gendisk *disk, blk_status_t error);

/* cmdrec_disk_device.c */
struct cmdrec_descriptor *cmdrec_disk_claim(struct gendisk *disk);
void cmdrec_disk_init_device(struct cmdrec_descriptor *dev, void *disk);
void cmdrec_disk_removed(struct cmdrec_descriptor *dev);
void cmdrec_disk_identify(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info);
void cmdrec_disk_print_address(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX]);

/* cmdrec_disk_held.c */
void cmdrec_disk_find_held(struct cmdrec_descriptor *dev, struct gendisk *disk);
void cmdrec_disk_examine_wait(struct cmdrec_descriptor *dev, struct gendisk *disk,
			      struct cmdrec_progress *facts);
bool cmdrec_disk_sees_waits(const struct cmdrec_descriptor *dev, struct gendisk *disk);

static inline bool cmdrec_is_dm(const struct cmdrec_descriptor *dev)
{
	return !strcmp(dev->info.driver, "dm");
}

#endif
