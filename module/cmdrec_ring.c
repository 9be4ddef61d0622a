// SPDX-License-Identifier: GPL-2.0-or-later
/* Setting up and reading rings. cmdrec_ring.h explains them, and has the writers. */
#include <linux/errno.h>
#include <linux/numa.h>

#include "cmdrec_ring.h"

/* Times that a reader starts over because writers overtook it while it was preempted. */
#define COPY_TRIES 3

void cmdrec_ring_init(struct cmdrec_ring *ring, union cmdrec_cell *cells, u32 capacity)
{
	ring->cells = cells;
	ring->capacity = capacity;
}

int cmdrec_ring_create(struct cmdrec_ring *ring, u32 capacity)
{
	union cmdrec_cell *cells;

	cells = cmdrec_alloc(CMDREC_POOL_OTHER, capacity * sizeof(*cells), NUMA_NO_NODE);
	if (!cells)
		return -ENOMEM;
	cmdrec_ring_init(ring, cells, capacity);
	return 0;
}

void cmdrec_ring_destroy(struct cmdrec_ring *ring)
{
	cmdrec_free(CMDREC_POOL_OTHER, ring->cells, ring->capacity * sizeof(*ring->cells));
}

void cmdrec_ring_skip(struct cmdrec_ring *ring)
{
	atomic64_inc(cmdrec_atomic(&ring->skipped));
	cmdrec_lose(CMDREC_LOSS_LAPPED, 1);
}

enum cmdrec_read cmdrec_ring_read(const struct cmdrec_ring *ring, u64 position,
				  union cmdrec_cell *to)
{
	const union cmdrec_cell *cell = &ring->cells[position % ring->capacity];
	u32 want = cmdrec_seq(position);
	u32 seq = smp_load_acquire(&cell->rec.seq); /* C, pairs with B */

	if (seq != want)
		return (s32)(seq - want) > 1 ? CMDREC_READ_GONE : CMDREC_READ_PENDING;

#pragma GCC unroll 13
	for (unsigned int i = 0; i < ARRAY_SIZE(to->word); i++)
		to->word[i] = READ_ONCE(cell->word[i]);
	smp_rmb(); /* D, pairs with A */
	return READ_ONCE(cell->rec.seq) == want ? CMDREC_READ_OK : CMDREC_READ_GONE;
}

/* Copies the positions from @from to just before @head, as far as it can. Returns how many. */
u32 cmdrec_ring_copy_range(const struct cmdrec_ring *ring, u64 from, u64 head,
			   union cmdrec_cell *to)
{
	u32 count = 0;

	for (u64 position = from; position < head; position++) {
		switch (cmdrec_ring_read(ring, position, &to[count])) {
		case CMDREC_READ_OK:
			count++;
			break;
		case CMDREC_READ_GONE:
			/* What came before a gap would pass for complete history. */
			count = 0;
			break;
		case CMDREC_READ_PENDING:
			break;
		}
	}
	return count;
}

/**
 * cmdrec_ring_copy() - copy what a ring holds, oldest first
 * @ring: the ring
 * @from: the first position wanted
 * @to: room for the ring's capacity
 * @head: set to the position after the last one looked at
 *
 * Return: the number of cells. They run up to @head, less only those that are pending.
 */
u32 cmdrec_ring_copy(const struct cmdrec_ring *ring, u64 from, union cmdrec_cell *to, u64 *head)
{
	u32 count;

	for (int tries = 1;; tries++) {
		*head = cmdrec_ring_head(ring);
		from = max(from, cmdrec_ring_tail(ring, *head));
		count = cmdrec_ring_copy_range(ring, from, *head, to);
		if (count >= (*head - from) / 2 || tries == COPY_TRIES)
			return count;
	}
}
