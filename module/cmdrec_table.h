/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The in-flight table: a slot for each request, found by its address.
 *
 * A key lives within CMDREC_WINDOW places of its hash. blk-mq reuses its requests, so a key stays
 * when its command ends, and the array of keys is rarely written. When a window is full, a slot
 * that holds no command is taken over. The kernel never works on one request from two places at
 * once, so a key is never inserted twice.
 *
 * A slot's state has its phase, the OWNED bit and a generation. Whoever sets OWNED by cmpxchg may
 * write the slot and its key. Nobody waits for it: of two that race for a slot, one gets it and the
 * other finds nothing. Each release starts a new generation, so a cmpxchg from a state read before
 * the key was checked fails if the slot has changed hands since.
 *
 * A command must stay visible until its record is in a ring, even to a vmcore. So readers ignore
 * OWNED: they copy the slot, and keep the copy if its state was the same before and after. To make
 * that safe, an owner changes nothing in the ENDED and RETRYING phases, and in the ISSUED phase
 * only the fields that describe the end, which readers do not trust in that phase.
 *
 * Barriers:
 *   G  the owner's stores before its release; pairs with H and with the cmpxchg that takes it
 *   H  a look at the state before the key, or the contents, are read
 *   I  a change of phase before the stores that it allows; pairs with J. The cmpxchg is one too.
 *   J  the reader's copy before its second look
 */
#ifndef CMDREC_TABLE_H
#define CMDREC_TABLE_H

#include <linux/cache.h>
#include <linux/hash.h>

#include "cmdrec.h"

#define CMDREC_WINDOW 16

struct cmdrec_slot {
	u32 state;
	/* These three and .first_ns mean something only with CMDREC_SLOT_REPEAT. */
	u16 first_cpu;
	u8 repeats;    /* at most 255 */
	bool harmless; /* the attempt before this one was not bad */
	union cmdrec_cell cell;
	struct cmdrec_descriptor *dev;
	u64 first_ns; /* with .first_cpu, its request's first attempt */
} __aligned(64);

struct cmdrec_table {
	const void **keys;
	struct cmdrec_slot *slots;
	unsigned int shift;
};

extern struct cmdrec_table cmdrec_table;

#define cmdrec_for_each_slot(slot)                                                              \
	for ((slot) = cmdrec_table.slots; (slot) < cmdrec_table.slots + cmdrec_root.slot_count; \
	     (slot)++)

/* Every phase that holds a command has one of these bits. */
#define CMDREC_SLOT_BUSY (CMDREC_SLOT_PHASE & ~CMDREC_SLOT_QUEUED)

static __always_inline u32 cmdrec_phase(u32 state)
{
	return state & CMDREC_SLOT_PHASE;
}

static __always_inline bool cmdrec_holds_command(u32 state)
{
	return state & CMDREC_SLOT_BUSY;
}

static inline union cmdrec_cell *cmdrec_slot_detail(const struct cmdrec_slot *slot)
{
	return &cmdrec_root.slot_details[slot - cmdrec_table.slots];
}

static __always_inline u32 cmdrec_slot_state(const struct cmdrec_slot *slot)
{
	return smp_load_acquire(&slot->state); /* H, pairs with G */
}

/* Takes a slot that was seen in @state, unless it has changed or has an owner. */
static __always_inline bool cmdrec_slot_own(struct cmdrec_slot *slot, u32 state)
{
	state &= ~CMDREC_SLOT_OWNED;
	return try_cmpxchg(&slot->state, &state, state | CMDREC_SLOT_OWNED);
}

/* Leaves the slot, which was taken in @state, in the phase and with the marks of @bits. */
static __always_inline void cmdrec_slot_release(struct cmdrec_slot *slot, u32 state, u32 bits)
{
	u32 next = (state | (CMDREC_SLOT_GENERATION - 1)) + 1;

	smp_store_release(&slot->state, next + bits); /* G, pairs with H */
}

/* Leaves the slot as it was found. */
static inline void cmdrec_slot_return(struct cmdrec_slot *slot, u32 state)
{
	cmdrec_slot_release(slot, state, state % CMDREC_SLOT_GENERATION);
}

static __always_inline size_t cmdrec_home(const void *key)
{
	return (u32)(unsigned long)key * GOLDEN_RATIO_32 >> cmdrec_table.shift;
}

static __always_inline size_t cmdrec_next_place(size_t place)
{
	return (place + 1) & (cmdrec_root.slot_count - 1);
}

/* An owned slot, or NULL, with the state in which it was taken. Returned in registers. */
struct cmdrec_hold {
	struct cmdrec_slot *slot;
	u32 state;
};

struct cmdrec_hold cmdrec_table_search(const void *key, bool insert);

static __always_inline bool cmdrec_key_differs(const void *const *place, const void *key)
{
	/* READ_ONCE() would cost an instruction, and cmdrec_table_try() copes with a torn read. */
	return data_race(*place) != key;
}

/*
 * Takes the slot of @key, if it has one and (state & @mask) == @bits.
 *
 * The key is read twice, and either read may race with a takeover. The first only finds the place,
 * without touching the cache lines of other requests' slots. The second follows the read of the
 * state, so if the slot changes hands around it, the cmpxchg fails.
 */
static __always_inline bool cmdrec_table_try(const void *key, u32 mask, u32 bits,
					     struct cmdrec_slot **taken)
{
	const void **keys = cmdrec_table.keys;
	size_t place = cmdrec_home(key);
	struct cmdrec_slot *slot;
	u32 state;

	if (unlikely(cmdrec_key_differs(&keys[place], key))) {
		int left = CMDREC_WINDOW;

		do {
			if (!--left)
				return false;
			place = cmdrec_next_place(place);
		} while (cmdrec_key_differs(&keys[place], key));
	}
	slot = &cmdrec_table.slots[place];
	state = cmdrec_slot_state(slot);
	if (unlikely(cmdrec_key_differs(&keys[place], key) ||
		     (state & (mask | CMDREC_SLOT_OWNED)) != bits ||
		     !try_cmpxchg(&slot->state, &state, state + CMDREC_SLOT_OWNED)))
		return false;
	*taken = slot;
	return true;
}

/* For a slot that cmdrec_table_try() has taken. Reading the state again spares a register. */
static __always_inline struct cmdrec_hold cmdrec_held(struct cmdrec_slot *slot)
{
	return (struct cmdrec_hold){ slot, READ_ONCE(slot->state) & ~CMDREC_SLOT_OWNED };
}

/* Takes the slot of @key. With @insert, it makes one if there is none and there is room. */
static __always_inline struct cmdrec_hold cmdrec_table_take(const void *key, bool insert)
{
	struct cmdrec_slot *slot;

	if (cmdrec_table_try(key, 0, 0, &slot))
		return cmdrec_held(slot);
	return cmdrec_table_search(key, insert);
}

void cmdrec_slot_set_phase(struct cmdrec_slot *slot, u32 state, u32 phase);
void cmdrec_table_mark(const void *key, u64 time_ns, u32 mark);

/* These take nothing. A copy has the slot's state in .slot_state, and @detail may be NULL. */
bool cmdrec_slot_read(const struct cmdrec_slot *slot, union cmdrec_cell *cell,
		      union cmdrec_cell *detail);
bool cmdrec_table_peek(const void *key, union cmdrec_cell *cell);

static inline bool cmdrec_is_in_flight(const union cmdrec_cell *copy)
{
	return cmdrec_phase(copy->rec.slot_state) == CMDREC_SLOT_ISSUED;
}

size_t cmdrec_table_bytes(void);
int cmdrec_table_init(void);
void cmdrec_table_exit(void);

#endif
