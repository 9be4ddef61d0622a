/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Device descriptors. A probe claims one at a device's first command, and upkeep does the rest:
 *
 *   FREE --probe--> LIVE --its queue has drained--> LEAVING --grace period--> REMOVED --> FREE
 *
 * A live descriptor pins its request queue, so the queue's id names it and nothing else. It
 * never pins the disk, which would keep its name from being used again. A removed one keeps its
 * history until its room is needed.
 */
#ifndef CMDREC_DEVICE_H
#define CMDREC_DEVICE_H

#include <linux/blkdev.h>
#include <linux/mutex.h>

#include "cmdrec_commit.h"

enum cmdrec_device_state {
	CMDREC_DEVICE_FREE,
	CMDREC_DEVICE_LIVE,
	CMDREC_DEVICE_LEAVING,
	CMDREC_DEVICE_UNREACHABLE, /* leaving, and the grace period has begun */
	CMDREC_DEVICE_REMOVED,
};

struct cmdrec_devices {
	struct cmdrec_descriptor **by_queue;
	unsigned int queue_ids;
	struct cmdrec_descriptor *all;
	unsigned long *used;
};

extern struct cmdrec_devices cmdrec_devices;

/* Takes the records that have no device. Its id is 0. */
extern struct cmdrec_descriptor cmdrec_nobody;

/* Held to change a descriptor's identity, state or store, and to read them outside a probe. */
extern struct mutex cmdrec_devices_lock;
extern u64 cmdrec_devices_changed;

struct cmdrec_descriptor *cmdrec_next_device(unsigned int index);

#define cmdrec_for_each_device(dev)                \
	for ((dev) = cmdrec_next_device(0); (dev); \
	     (dev) = cmdrec_next_device((dev)-cmdrec_devices.all + 1))

/* NULL if it has not been seen, or is not of a kind that is recorded. */
static __always_inline struct cmdrec_descriptor *cmdrec_descriptor_of(const struct request_queue *q)
{
	unsigned int id = q->id;

	if (unlikely(id >= cmdrec_devices.queue_ids))
		return NULL;
	/* The address dependency pairs with the cmpxchg in cmdrec_device_claim(). */
	return READ_ONCE(cmdrec_devices.by_queue[id]);
}

/* Only a hint, for a probe that every driver's requests pass. */
static __always_inline bool cmdrec_is_recorded(const struct request_queue *q)
{
	unsigned int id = q->id;

	/* The pointer is not followed, so it need not be whole. */
	return likely(id < cmdrec_devices.queue_ids) && data_race(cmdrec_devices.by_queue[id]);
}

/* Fills in what a probe can tell of a new device. */
typedef void cmdrec_introduce_fn(struct cmdrec_descriptor *dev, void *source);

struct cmdrec_descriptor *cmdrec_device_claim(struct cmdrec_descriptor **home,
					      struct request_queue *q,
					      cmdrec_introduce_fn *introduce, void *source);
struct cmdrec_descriptor *cmdrec_queue_claim(struct request_queue *q,
					     cmdrec_introduce_fn *introduce, void *source);
void cmdrec_device_touch(struct cmdrec_descriptor *dev);
void cmdrec_device_free(struct cmdrec_descriptor *dev);
void cmdrec_device_report(const struct cmdrec_descriptor *dev, struct cmdrec_device_info *info);

#define CMDREC_LABEL_MAX 48
const char *cmdrec_device_address(const struct cmdrec_descriptor *dev, char buf[CMDREC_LABEL_MAX]);
const char *cmdrec_device_label(const struct cmdrec_descriptor *dev, char buf[CMDREC_LABEL_MAX]);

size_t cmdrec_descriptor_bytes(void);
int cmdrec_devices_init(void);
void cmdrec_devices_exit(void);

/* cmdrec_identity.c. Call with cmdrec_devices_lock held. */
bool cmdrec_enter(struct cmdrec_descriptor *dev);
void cmdrec_leave(struct cmdrec_descriptor *dev);
bool cmdrec_identify(struct cmdrec_descriptor *dev);

/* cmdrec_upkeep.c */
void cmdrec_upkeep_kick(void);
void cmdrec_upkeep_now(void);
void cmdrec_upkeep_start(void);
void cmdrec_upkeep_stop(void);

#endif
