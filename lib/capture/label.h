/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Short names that tell devices apart: paths to one namespace, or disks that had one name. */
#ifndef CMDREC_LIB_LABEL_H
#define CMDREC_LIB_LABEL_H

#include "capture/capture.h"
#include "proto/ops.h"

/* By cmdrec_device.index: "sda", "nvme0n1 via nvme1", "sdb#7". NULL if out of memory. */
char **cmdrec_labels_create(const struct cmdrec_capture *cap);
void cmdrec_labels_destroy(char **labels);

/*
 * A disk whose commands are recorded. Not a controller's admin queue, an ATA port, a stacked device,
 * an unused one, or an address with nothing behind it.
 */
static inline bool cmdrec_is_drive(const struct cmdrec_device *device)
{
	return cmdrec_class_of(&device->info)->is_drive && !device->unlisted &&
	       !(device->info.flags & (CMDREC_DEV_PHANTOM | CMDREC_DEV_UNRECORDED));
}

/* md, dm or an NVMe multipath head. */
static inline bool cmdrec_is_stacked(const struct cmdrec_device *device)
{
	return cmdrec_class_of(&device->info)->is_stacked;
}

#endif
