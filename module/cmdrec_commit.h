/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Committing a finished record: to this CPU's ring, to its device's store, and to the counts. */
#ifndef CMDREC_COMMIT_H
#define CMDREC_COMMIT_H

#include <linux/log2.h>
#include <linux/time64.h>

#include "device/cmdrec_retention.h"

struct request_queue;

/* Descriptors stay where they are until the module goes; cmdrec_device.h has their life. */
struct cmdrec_descriptor {
	/* As in struct cmdrec_descriptor_head. */
	struct cmdrec_device_rings *rings;
	struct cmdrec_device_info info;

	struct cmdrec_descriptor **home; /* where probes find it */
	struct request_queue *queue;	 /* pinned until its removal; NULL for an ATA port */
	void *owner;			 /* its struct ata_device or struct nvme_ctrl, once seen */
	struct cmdrec_descriptor *disk;	 /* of an ATA port that has just one */
	u64 early_position; /* the first in the early ring that may be its own and is not filed */
	u64 changed;	    /* cmdrec_devices_changed, when its identity last did */
	u8 state;	    /* enum cmdrec_device_state */
	bool scanning;	    /* nothing shows yet that a SCSI device is there */
	bool stale;	    /* its identity may have changed */
	bool recheck;	    /* read it again at the next tick */
	bool filing;	    /* the early ring needs its last pass */
	bool gone;	    /* removed, though no queue shows it */
	bool watched;	    /* its driver's recovery handlers have their kprobes */
	bool activating;    /* an NVMe controller has just announced new firmware */
} __aligned(64);

/* Fields that are written with their neighbours, in one store. The record's layout is frozen. */
enum {
	CMDREC_WORD_LATENCY = 3, /* with .queue above it */
	CMDREC_WORD_TAG = 5,	 /* with .error and the status */
	CMDREC_WORD_COMM = 6,
};

static __always_inline void cmdrec_count(struct cmdrec_counts *counts, enum cmdrec_outcome outcome,
					 u64 latency_ns)
{
	atomic64_inc(cmdrec_atomic(&counts->outcome[outcome]));
	if (unlikely(latency_ns >= NSEC_PER_MSEC)) {
		unsigned int bucket = ilog2(latency_ns / NSEC_PER_MSEC);

		atomic64_inc(cmdrec_atomic(&counts->tail[min(bucket, CMDREC_TAIL_BUCKETS - 1U)]));
	}
}

/* Interrupts are off, which is an RCU read side; pairs with the release in attach_rings(). */
static __always_inline struct cmdrec_device_rings *cmdrec_device_rings_of(
	const struct cmdrec_descriptor *dev)
{
	return READ_ONCE(dev->rings);
}

/* For a read or write that simply succeeded. Returns false if it takes cmdrec_commit(). */
static __always_inline bool cmdrec_commit_fast(struct cmdrec_descriptor *dev,
					       union cmdrec_cell *cell, u64 latency_ns)
{
	struct cmdrec_device_rings *rings;
	struct cmdrec_shard *shard;
	struct cmdrec_ring *ring;
	unsigned long flags;

	local_irq_save(flags);
	ring = __this_cpu_read(cmdrec_cpu_ring);
	rings = cmdrec_device_rings_of(dev);
	if (unlikely(!ring || !rings)) {
		local_irq_restore(flags);
		return false;
	}
	cell->word[CMDREC_WORD_LATENCY] |= latency_ns; /* 0 since its issue */
	shard = cmdrec_this_shard(rings);
	cmdrec_count(&shard->counts, CMDREC_OK, latency_ns);
	cmdrec_ring_push_both(ring, &shard->history, cell);
	local_irq_restore(flags);
	return true;
}

bool cmdrec_in_incident(const struct cmdrec_descriptor *dev, u64 time_ns);
u32 cmdrec_join_incident(struct cmdrec_descriptor *dev, u64 begin_ns, u64 end_ns);
void cmdrec_commit(struct cmdrec_descriptor *dev, union cmdrec_cell *cell,
		   union cmdrec_cell *detail, u64 cause_ns);
void cmdrec_file_early(struct cmdrec_descriptor *dev, struct cmdrec_device_rings *rings,
		       bool last_pass);
void cmdrec_forget_incidents(struct cmdrec_descriptor *dev);

#endif
