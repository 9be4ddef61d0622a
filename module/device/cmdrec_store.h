/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A device's own rings, which decide what outlives the traffic. All of them are shared rings. */
#ifndef CMDREC_STORE_H
#define CMDREC_STORE_H

#include "cmdrec_ring.h"

/* The commands kept before an incident, and so the least that a history holds. */
#define CMDREC_LEAD_UP 64

/* Call with preemption off. */
static __always_inline struct cmdrec_shard *cmdrec_this_shard(const struct cmdrec_store *store)
{
	return &store->shards[smp_processor_id() & store->shard_mask];
}

size_t cmdrec_store_bytes(u32 shards, u32 depth);
struct cmdrec_store *cmdrec_store_create(u32 shards, u32 depth);
void cmdrec_store_destroy(struct cmdrec_store *store);

void cmdrec_store_keep(struct cmdrec_store *store, const union cmdrec_cell *cell,
		       const union cmdrec_cell *detail);
void cmdrec_store_clear(struct cmdrec_store *store);
void cmdrec_store_add_counts(const struct cmdrec_store *store, struct cmdrec_counts *sum);

#endif
