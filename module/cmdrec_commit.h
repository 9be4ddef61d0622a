/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Committing a finished record: to this CPU's ring, to its device's rings, and to the counts. */
#ifndef CMDREC_COMMIT_H
#define CMDREC_COMMIT_H

#include <linux/log2.h>
#include <linux/time64.h>

#include "device/cmdrec_device.h"

/* Words of a cell in which the fast path sets several fields at once. The layout is frozen. */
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

/*
 * Call with interrupts off, which keeps the rings from being freed as rcu_read_lock() would. The
 * address dependency pairs with the release in attach_rings().
 */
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

void cmdrec_count_only(struct cmdrec_descriptor *dev, const struct cmdrec_record *rec);
void cmdrec_commit(struct cmdrec_descriptor *dev, union cmdrec_cell *cell,
		   union cmdrec_cell *detail, u64 cause_ns);

#endif
