/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Device descriptors: what cmdrec knows of each device. A probe claims one at a device's first
 * command, or cmdrec_disks.c does when a disk is added, and upkeep does the rest:
 *
 *   FREE --probe--> LIVE --its queue has drained--> LEAVING --grace period--> REMOVED --> FREE
 *
 * A live descriptor holds a reference to its request queue, so that the queue's id cannot pass to
 * another device. It holds none to the disk, which would keep its name from being used again. A
 * removed one keeps its history until its room is needed. All are in one array, which stays until
 * the module goes, so a stale pointer to one is never a wild pointer.
 */
#ifndef CMDREC_DEVICE_H
#define CMDREC_DEVICE_H

#include <linux/blkdev.h>
#include <linux/mutex.h>

#include "device/cmdrec_retention.h"
#include "device/cmdrec_stall.h"
#include "proto/cmdrec_protocol.h"

enum cmdrec_device_state {
	CMDREC_DEVICE_FREE,
	CMDREC_DEVICE_LIVE,
	CMDREC_DEVICE_LEAVING,
	CMDREC_DEVICE_UNREACHABLE, /* leaving, and the grace period has begun */
	CMDREC_DEVICE_REMOVED,
};

struct cmdrec_descriptor {
	/* As in struct cmdrec_descriptor_head. */
	struct cmdrec_device_rings *rings;
	struct cmdrec_device_info info;

	const struct cmdrec_protocol *protocol;
	struct cmdrec_descriptor **home; /* where probes find it */
	struct request_queue *queue;	 /* NULL for an ATA port, and once it is removed */
	void *owner;			 /* its ata_device, nvme_ctrl or list of held bios */
	struct cmdrec_descriptor *disk;	 /* of an ATA port that has just one */
	u64 early_position;  /* how far the early ring has been searched for its records */
	u64 changed;	     /* cmdrec_devices_changed, when its identity last did */
	u64 reset_ns;	     /* when a SCSI device last had cause to announce a reset */
	struct device *usb;  /* the USB interface that it is behind, or NULL */
	u32 stack_hash;	     /* of its partitions and what it is stacked on, as last read */
	u16 reconnects;	     /* times that an NVMe transport has asked whether to try again */
	u8 state;	     /* enum cmdrec_device_state */
	u8 link;	     /* whether a SCSI device was last seen running, blocked or offline */
	u8 removal;	     /* the enum cmdrec_reason for which it is going */
	bool wants_rings;    /* it has records, unlike most md, dm and loop devices */
	bool wants_serial;   /* sysfs may have one, and has not been asked */
	bool takes_bios;     /* and not requests */
	bool has_media;	     /* it takes I/O, unlike a port or a controller */
	bool queue_is_disks; /* its queue comes and goes with its disk, unlike a SCSI device's */
	bool scanning;	     /* nothing shows yet that a SCSI device is there */
	bool stale;	     /* its identity may have changed */
	bool recheck;	     /* read its identity again at the next tick */
	bool copying_early;  /* the early ring needs its last pass */
	bool gone;	     /* removed, though no queue shows it */
	bool has_kprobes;    /* on its driver's recovery handlers */
	bool activating;     /* an NVMe controller has just announced new firmware */
	bool changing_firmware; /* and its driver is waiting for that */
	struct cmdrec_watch watch;
} __aligned(64);

struct cmdrec_devices {
	struct cmdrec_descriptor **by_queue;
	unsigned int queue_ids;
	/* By queue too, but apart, so that probes pass them by. */
	struct cmdrec_descriptor **unrecorded;
	struct cmdrec_descriptor *all;
	unsigned long *used;
};

extern struct cmdrec_devices cmdrec_devices;

/*
 * For each protocol, a stand-in with the id 0. It takes the records of devices that could not be
 * given a descriptor. The block layer's also takes events that are about no device.
 */
extern struct cmdrec_descriptor cmdrec_nobody[CMDREC_DRIVERS];

/* Held to change a descriptor's identity, state or rings, and to read them outside a probe. */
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

/* A cheaper test, for a probe that every driver's requests pass. It is only a hint. */
static __always_inline bool cmdrec_is_recorded(const struct request_queue *q)
{
	unsigned int id = q->id;

	/* The pointer is not followed, so it need not be whole. */
	return likely(id < cmdrec_devices.queue_ids) && data_race(cmdrec_devices.by_queue[id]);
}

/* Like cmdrec_descriptor_of(), but also for a disk whose requests are not recorded. */
static inline struct cmdrec_descriptor *cmdrec_any_descriptor_of(const struct request_queue *q)
{
	unsigned int id = q->id;

	if (id >= cmdrec_devices.queue_ids)
		return NULL;
	return cmdrec_descriptor_of(q) ?: READ_ONCE(cmdrec_devices.unrecorded[id]);
}

/* Until rcu_read_unlock(), a live descriptor keeps its queue, and this its disk if it has one. */
static inline struct gendisk *cmdrec_disk_of(const struct cmdrec_descriptor *dev)
{
	if (READ_ONCE(dev->state) != CMDREC_DEVICE_LIVE || !dev->queue)
		return NULL;
	return READ_ONCE(dev->queue->disk);
}

struct cmdrec_descriptor *cmdrec_device_claim(struct cmdrec_descriptor **home,
					      struct request_queue *q,
					      const struct cmdrec_protocol *protocol, void *source);
struct cmdrec_descriptor *cmdrec_queue_claim(struct request_queue *q,
					     const struct cmdrec_protocol *protocol, void *source);
struct cmdrec_descriptor *cmdrec_unrecorded_claim(struct request_queue *q,
						  const struct cmdrec_protocol *protocol,
						  void *source);
void cmdrec_device_ask_for_rings(struct cmdrec_descriptor *dev);
void cmdrec_device_mark_stale(struct cmdrec_descriptor *dev);
void cmdrec_device_free(struct cmdrec_descriptor *dev);
void cmdrec_device_report(const struct cmdrec_descriptor *dev, struct cmdrec_device_info *info);

const char *cmdrec_device_label(const struct cmdrec_descriptor *dev, char buf[CMDREC_LABEL_MAX]);

size_t cmdrec_descriptor_bytes(void);
int cmdrec_devices_init(void);
void cmdrec_devices_exit(void);

/* cmdrec_disks.c */
int cmdrec_disks_init(void);
void cmdrec_disks_exit(void);

/* cmdrec_early.c */
void cmdrec_early_skip(struct cmdrec_descriptor *dev);
void cmdrec_early_copy(struct cmdrec_descriptor *dev, struct cmdrec_device_rings *rings,
		       bool last_pass);

/* cmdrec_upkeep.c */
void cmdrec_upkeep_kick(void);
void cmdrec_upkeep_identities(void);
void cmdrec_upkeep_for_reader(void);
void cmdrec_upkeep_start(void);
void cmdrec_upkeep_stop(void);

#endif
