/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What is stacked on what: partitions, md and dm devices, NVMe multipath heads, and mount points.
 *
 * A head counts as stacked on each of its paths. The kernel gives partitions, holders and mounts to
 * the head alone, and these functions give them to its paths too.
 */
#ifndef CMDREC_LIB_STACK_H
#define CMDREC_LIB_STACK_H

#include "capture/capture.h"
#include "util/spell.h"

/* For any @time_ns below: at any time that the capture knows of. */
#define CMDREC_EVER 0

/* The latest time at which a device's stack stood: the capture's, or just before it was removed. */
uint64_t cmdrec_latest_ns(const struct cmdrec_capture *cap, const struct cmdrec_device *device);

/* A device that a walk up or down the stack has reached. */
struct cmdrec_layer {
	const struct cmdrec_device *device;
	const struct cmdrec_device *from; /* its neighbour, on the way back to the start */
	uint32_t partition; /* of the lower of the two, that the upper one uses; 0 for all of it */
	uint32_t distance;  /* from the start; 1 for a neighbour */
	bool is_last;	    /* nothing lies beyond it: it is at the top, or at the bottom */
};

/*
 * These replace what is in @layers with a struct cmdrec_layer for each device, once, nearest first.
 * The caller frees .data. They return false if out of memory.
 */

/* All that is stacked on @device. A @partition other than 0 leaves out what is on its others. */
bool cmdrec_stack_above(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			uint32_t partition, uint64_t time_ns, struct cmdrec_vector *layers);
/* All that @device is stacked on. Those with .is_last are the disks, or a head's paths. */
bool cmdrec_stack_below(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			uint64_t time_ns, struct cmdrec_vector *layers);
/* All that was ever above or below @device, however much, and the @steps that finding it took. */
bool cmdrec_stack_survey(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			 bool up, struct cmdrec_vector *layers, size_t *steps);

/* The device that has the partitions and the mounts: a path's head, or else @device itself. */
static inline const struct cmdrec_device *cmdrec_disk_of(const struct cmdrec_device *device)
{
	return device->head ? device->head : device;
}

/* What to call it in a list of layers, where a path must not pass for its head. */
static inline const char *cmdrec_layer_name(const struct cmdrec_device *device)
{
	return device->head ? device->path_name : device->name;
}

/* The partition after @last, in order of number; the first if that is NULL; NULL at the end. */
const struct cmdrec_part *cmdrec_next_partition(const struct cmdrec_capture *cap,
						const struct cmdrec_device *device,
						uint64_t time_ns, const struct cmdrec_part *last);
/* The partition that holds a sector of 512 bytes, or NULL. */
const struct cmdrec_part *cmdrec_partition_at(const struct cmdrec_capture *cap,
					      const struct cmdrec_device *device, uint64_t sector,
					      uint64_t time_ns);
/* The sector of 512 bytes at which one of @device's logical blocks begins. */
uint64_t cmdrec_sector_of(const struct cmdrec_device *device, uint64_t lba);

#define CMDREC_MINOR_BITS 20

static inline uint32_t cmdrec_part_major(const struct cmdrec_part *part)
{
	return part->devt >> CMDREC_MINOR_BITS;
}

static inline uint32_t cmdrec_part_minor(const struct cmdrec_part *part)
{
	return part->devt & ((1U << CMDREC_MINOR_BITS) - 1);
}

#define CMDREC_PARTITION_NAME_MAX (4 * 32 + 16)

/* "sda1", "nvme0n1p2"; the device's own name for partition 0. Returns @buf. */
char *cmdrec_partition_name(char buf[CMDREC_PARTITION_NAME_MAX], const struct cmdrec_device *device,
			    uint32_t number);

/*
 * Replaces what is in @mounts with a const struct cmdrec_mount * for each mount point that is on
 * @device or on anything above it, nearest first. The rest is as for cmdrec_stack_above().
 */
bool cmdrec_mounts_above(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			 uint32_t partition, uint64_t time_ns, struct cmdrec_vector *mounts);

/* stack_limit.c. A merged capture whose stack is past the limit loses it, and becomes damaged. */
bool cmdrec_drop_huge_stack(struct cmdrec_capture *cap);

#define CMDREC_HUGE_STACK \
	"past the limit on stacked devices, so partitions, holders and mount points are left out"

#endif
