/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Rings of fixed cells that overwrite their oldest, and never make a writer wait.
 *
 * Every write has a position, counted from 0 for ever, and each cell's .seq says which position
 * it holds. A writer makes .seq odd, fills the cell, and stores the even value last. A reader
 * copies the cell between two looks at .seq, and keeps the copy only if both show the position it
 * wants. The same test works on a vmcore, wherever the writer was stopped.
 *
 * A private ring has one writer at a time, and needs no atomic operation. Its head moves after
 * the cell is complete, so it has one cell to spare: the one being overwritten.
 *
 * A shared ring has a power of two of cells. Writers take positions by fetch-and-add and claim
 * the cell by cmpxchg. If one stalls for a whole lap, as a virtual CPU can, two meet in a cell:
 * the one that comes second gives up, and counts that.
 *
 * Barriers:
 *   A  odd .seq before the contents; pairs with D, so a reader that saw new contents sees it
 *   B  contents before the even .seq; pairs with C
 *   C  the reader's first look before its copy
 *   D  the reader's copy before its second look
 *   E  a private ring's cell before its head; pairs with F, in cmdrec_ring_head()
 */
#ifndef CMDREC_RING_H
#define CMDREC_RING_H

#include "cmdrec.h"

/* Everything but .seq. Spelled out, since memcpy() would be a call or a slow string instruction. */
static __always_inline void cmdrec_cells_fill(union cmdrec_cell *const to[], int count,
					      const union cmdrec_cell *from)
{
	u32 device = from->rec.device;

	for (int j = 0; j < count; j++)
		WRITE_ONCE(to[j]->rec.device, device);
#pragma GCC unroll 12
	for (unsigned int i = 1; i < ARRAY_SIZE(from->word); i++) {
		u64 word = from->word[i];

		for (int j = 0; j < count; j++)
			WRITE_ONCE(to[j]->word[i], word);
	}
}

static __always_inline void cmdrec_cell_fill(union cmdrec_cell *to, const union cmdrec_cell *from)
{
	cmdrec_cells_fill(&to, 1, from);
}

/* A cell that is being written, and the position that it will hold. */
struct cmdrec_write {
	union cmdrec_cell *cell;
	u64 position;
};

static __always_inline struct cmdrec_write cmdrec_ring_begin(struct cmdrec_ring *ring)
{
	struct cmdrec_write write = { &ring->cells[ring->cursor], ring->head };

	if (unlikely(++ring->cursor == ring->capacity))
		ring->cursor = 0;
	WRITE_ONCE(write.cell->rec.seq, cmdrec_seq(write.position) + 1);
	smp_wmb(); /* A, pairs with D */
	return write;
}

/* Fails if another writer has the cell, or has been there since. */
static __always_inline bool cmdrec_ring_begin_shared(struct cmdrec_ring *ring,
						     struct cmdrec_write *write)
{
	u32 old, seq;

	write->position = atomic64_fetch_inc_relaxed(cmdrec_atomic(&ring->head));
	write->cell = &ring->cells[write->position & (ring->capacity - 1)];
	old = READ_ONCE(write->cell->rec.seq);
	seq = cmdrec_seq(write->position);

	/* The cmpxchg is A, and also orders the stores to come after the previous writer's B. */
	return likely(!(old & 1) && (s32)(old - seq) < 0 &&
		      try_cmpxchg(&write->cell->rec.seq, &old, seq + 1));
}

static __always_inline void cmdrec_ring_end_shared(struct cmdrec_write write)
{
	smp_store_release(&write.cell->rec.seq, cmdrec_seq(write.position)); /* B, pairs with C */
}

static __always_inline void cmdrec_ring_end(struct cmdrec_ring *ring, struct cmdrec_write write)
{
	cmdrec_ring_end_shared(write);
	smp_store_release(&ring->head, write.position + 1); /* E, pairs with F */
}

static __always_inline void cmdrec_ring_push(struct cmdrec_ring *ring,
					     const union cmdrec_cell *from)
{
	struct cmdrec_write write = cmdrec_ring_begin(ring);

	cmdrec_cell_fill(write.cell, from);
	cmdrec_ring_end(ring, write);
}

void cmdrec_ring_skip(struct cmdrec_ring *ring);

static __always_inline void cmdrec_ring_push_shared(struct cmdrec_ring *ring,
						    const union cmdrec_cell *from)
{
	struct cmdrec_write write;

	if (!cmdrec_ring_begin_shared(ring, &write)) {
		cmdrec_ring_skip(ring);
		return;
	}
	cmdrec_cell_fill(write.cell, from);
	cmdrec_ring_end_shared(write);
}

/*
 * Both of the above, reading @from once. The locked instructions come first, so that they do not
 * wait for the stores, which miss the cache.
 */
static __always_inline void cmdrec_ring_push_both(struct cmdrec_ring *ring,
						  struct cmdrec_ring *shared,
						  const union cmdrec_cell *from)
{
	struct cmdrec_write write, copy;

	if (!cmdrec_ring_begin_shared(shared, &copy)) {
		cmdrec_ring_push(ring, from);
		cmdrec_ring_skip(shared);
		return;
	}
	write = cmdrec_ring_begin(ring);
	cmdrec_cells_fill((union cmdrec_cell *[]){ write.cell, copy.cell }, 2, from);
	cmdrec_ring_end(ring, write);
	cmdrec_ring_end_shared(copy);
}

static inline u64 cmdrec_ring_head(const struct cmdrec_ring *ring)
{
	return smp_load_acquire(&ring->head); /* F, pairs with E */
}

/* The oldest position that the ring can hold when its head is @head. */
static inline u64 cmdrec_ring_tail(const struct cmdrec_ring *ring, u64 head)
{
	return head > ring->capacity ? head - ring->capacity : 0;
}

enum cmdrec_read {
	CMDREC_READ_OK,
	CMDREC_READ_PENDING, /* not written yet, or skipped */
	CMDREC_READ_GONE,    /* overwritten */
};

enum cmdrec_read cmdrec_ring_read(const struct cmdrec_ring *ring, u64 position,
				  union cmdrec_cell *to);
u32 cmdrec_ring_copy_range(const struct cmdrec_ring *ring, u64 from, u64 head,
			   union cmdrec_cell *to);
u32 cmdrec_ring_copy(const struct cmdrec_ring *ring, u64 from, union cmdrec_cell *to, u64 *head);

void cmdrec_ring_init(struct cmdrec_ring *ring, union cmdrec_cell *cells, u32 capacity);
int cmdrec_ring_create(struct cmdrec_ring *ring, u32 capacity);
void cmdrec_ring_destroy(struct cmdrec_ring *ring);

/* The per-CPU rings, in cmdrec_cpu.c. They are private: write with interrupts off. */
DECLARE_PER_CPU(struct cmdrec_ring *, cmdrec_cpu_ring);

static inline struct cmdrec_ring *cmdrec_ring_of_cpu(unsigned int cpu)
{
	/* Pairs with the release in prepare_cpu(). */
	return smp_load_acquire(&cmdrec_root.cpu_rings[cpu]);
}

size_t cmdrec_cpu_ring_bytes(void);
int cmdrec_cpus_init(void);
void cmdrec_cpus_exit(void);

#endif
