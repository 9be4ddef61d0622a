/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A device's own rings, which decide what outlives the traffic. All of them are shared rings. */
#ifndef CMDREC_RETENTION_H
#define CMDREC_RETENTION_H

#include "cmdrec_ring.h"

/* The commands kept before an incident, and so the least that a history holds. */
#define CMDREC_LEAD_UP 64

/* Call with preemption off. */
static __always_inline struct cmdrec_shard *cmdrec_this_shard(
	const struct cmdrec_device_rings *rings)
{
	return &rings->shards[smp_processor_id() & rings->shard_mask];
}

size_t cmdrec_device_rings_bytes(u32 shards, u32 depth);
struct cmdrec_device_rings *cmdrec_device_rings_create(u32 shards, u32 depth);
void cmdrec_device_rings_destroy(struct cmdrec_device_rings *rings);

void cmdrec_device_rings_keep(struct cmdrec_device_rings *rings, const union cmdrec_cell *cell,
			      const union cmdrec_cell *detail);
void cmdrec_device_rings_keep_lead_up(struct cmdrec_device_rings *rings, u32 number);
bool cmdrec_device_rings_show_io(const struct cmdrec_device_rings *rings, u64 since_ns);
void cmdrec_device_rings_clear(struct cmdrec_device_rings *rings);
void cmdrec_device_rings_add_counts(const struct cmdrec_device_rings *rings,
				    struct cmdrec_counts *sum);

#endif
