// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Why I/O waits on a stacked device.
 *
 * A suspended dm device and an NVMe head with no path put each new bio on a list, and no statistic
 * counts it. To count bios at a tracepoint would tax all I/O, so the tick looks at that list. It is
 * in a structure whose header is not shipped, beside the work item that empties it:
 *
 *	struct mapped_device	... work, deferred_lock, deferred ...
 *	struct nvme_ns_head	... requeue_list, requeue_lock, requeue_work ...
 *
 * The work item is found by the name of its function, and the list is believed only if it begins
 * with a bio for this very disk. No read here can fault, and nothing is written.
 */
#include <linux/kallsyms.h>
#include <linux/uaccess.h>

#include "device/cmdrec_identity.h"
#include "proto/cmdrec_disk.h"

/* The work item comes after a few locks, however large debugging makes them. */
#define WORK_OFFSET_MAX 4096

struct dm_deferred {
	struct work_struct work;
	spinlock_t lock; /* never taken here */
	struct bio_list bios;
};

struct head_requeued {
	struct bio_list bios;
	spinlock_t lock; /* nor is this */
	struct work_struct work;
};

static struct holding_driver {
	const char *function;
	int work_to_list;
	int work_offset; /* where it was last found */
} dm = { "dm_wq_work", offsetof(struct dm_deferred, bios) },
  head = { "nvme_requeue_work", -(int)offsetof(struct head_requeued, work) };

static void *peek(const void *place)
{
	void *value;

	return copy_from_kernel_nofault(&value, place, sizeof(value)) ? NULL : value;
}

/* The class's lock is held, so one buffer will do. */
static bool is_work_of(const struct work_struct *work, const char *function)
{
	static char name[KSYM_SYMBOL_LEN];
	void *address = peek(&work->func);

	if (!address)
		return false;
	sprint_symbol_no_offset(name, (unsigned long)address);
	name[strcspn(name, " .")] = '\0';
	return !strcmp(name, function);
}

static struct holding_driver *driver_of(const struct cmdrec_descriptor *dev)
{
	if (dev->info.kind == CMDREC_DEV_NVME_HEAD)
		return &head;
	return dev->takes_bios && cmdrec_is_dm(dev) ? &dm : NULL;
}

/* Sets @dev->owner to the list of held bios, if its driver has one and it can be found. */
void cmdrec_disk_find_held(struct cmdrec_descriptor *dev, struct gendisk *disk)
{
	struct holding_driver *driver = driver_of(dev);
	void *private = disk->private_data;

	if (!driver || !private)
		return;
	if (!is_work_of(private + driver->work_offset, driver->function)) {
		for (driver->work_offset = 0;
		     !is_work_of(private + driver->work_offset, driver->function);
		     driver->work_offset += sizeof(long))
			if (driver->work_offset == WORK_OFFSET_MAX)
				return;
	}
	dev->owner = private + driver->work_offset + driver->work_to_list;
}

static bool holds_bio(const struct bio_list *list, const struct gendisk *disk)
{
	const struct bio *bio = peek(&list->head);
	const struct block_device *part = bio ? peek(&bio->bi_bdev) : NULL;

	return part && peek(&part->bd_disk) == disk;
}

/* dm-multipath leaves a request in its queue until a path can take it. */
static enum cmdrec_reason multipath_reason(struct request_queue *q)
{
	if (blk_queue_quiesced(q))
		return CMDREC_REASON_SUSPENDED;
	return blk_mq_queue_inflight(q) ? CMDREC_REASON_UNKNOWN : CMDREC_REASON_NO_PATH;
}

void cmdrec_disk_examine_wait(struct cmdrec_descriptor *dev, struct gendisk *disk,
			      struct cmdrec_progress *facts)
{
	/* Its paths are watched, and it never counts down for a request that one fails to send. */
	if (dev->info.kind == CMDREC_DEV_NVME_HEAD)
		facts->in_flight = 0;
	/* The driver frees its structure once the disk is dead. */
	if (test_bit(GD_DEAD, &disk->state))
		return;
	if (dev->owner && holds_bio(dev->owner, disk)) {
		facts->held = true;
		facts->reason = driver_of(dev) == &head ? CMDREC_REASON_NO_PATH :
							  CMDREC_REASON_SUSPENDED;
	} else if (!dev->takes_bios && cmdrec_is_dm(dev) && cmdrec_queue_enter(dev)) {
		facts->reason = multipath_reason(disk->queue);
		cmdrec_queue_leave(dev);
	}
}

bool cmdrec_disk_sees_waits(const struct cmdrec_descriptor *dev, struct gendisk *disk)
{
	/* These copy memory, and have done so by the time that the submitter goes on. */
	static const char *const never_wait[] = { "brd", "ram", "zram", "nd_pmem", "pmem" };

	if (driver_of(dev) && !dev->owner)
		return false;
	/* What a head has passed on is watched on its paths. */
	if (driver_of(dev) == &head || (driver_of(dev) == &dm && CMDREC_DM_IGNORES_IOSTATS))
		return true;
	return blk_queue_io_stat(disk->queue) ||
	       match_string(never_wait, ARRAY_SIZE(never_wait), dev->info.driver) >= 0;
}
