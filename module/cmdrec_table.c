// SPDX-License-Identifier: GPL-2.0-or-later
/* The in-flight table, off its fast path. cmdrec_table.h explains it. */
#include <linux/build_bug.h>
#include <linux/errno.h>
#include <linux/log2.h>
#include <linux/numa.h>

#include "cmdrec_table.h"

/* An attempt changes its slot at most this often between its issue and its commit. */
#define READ_TRIES 8

static_assert(offsetof(struct cmdrec_slot, cell) == offsetof(struct cmdrec_slot_head, cell));

struct cmdrec_table cmdrec_table __read_mostly;

/* Finds the slot of @key, and a state that it had under that key. */
static struct cmdrec_slot *find(const void *key, u32 *state)
{
	size_t place = cmdrec_home(key);

	for (int i = 0; i < CMDREC_WINDOW; i++, place = cmdrec_next_place(place)) {
		struct cmdrec_slot *slot = &cmdrec_table.slots[place];

		if (READ_ONCE(cmdrec_table.keys[place]) != key)
			continue;
		*state = cmdrec_slot_state(slot);
		/* Being taken over: this key is about to go, and may have a new slot further on. */
		if (*state & CMDREC_SLOT_OWNED && !cmdrec_holds_command(*state))
			continue;
		if (READ_ONCE(cmdrec_table.keys[place]) == key)
			return slot;
	}
	return NULL;
}

/* What may be taken over, best first. */
enum vacancy {
	NEVER_USED,
	IDLE,
	ONLY_QUEUED
};

static struct cmdrec_hold take_over(const void *key, enum vacancy vacancy)
{
	u32 last_phase = vacancy == ONLY_QUEUED ? CMDREC_SLOT_QUEUED : CMDREC_SLOT_IDLE;
	size_t place = cmdrec_home(key);

	for (int i = 0; i < CMDREC_WINDOW; i++, place = cmdrec_next_place(place)) {
		struct cmdrec_slot *slot = &cmdrec_table.slots[place];
		u32 state;

		if (vacancy == NEVER_USED && READ_ONCE(cmdrec_table.keys[place]))
			continue;
		state = cmdrec_slot_state(slot);
		if (cmdrec_phase(state) > last_phase || !cmdrec_slot_own(slot, state))
			continue;
		WRITE_ONCE(cmdrec_table.keys[place], key);
		/* The submitter that it may hold was another request's. */
		return (struct cmdrec_hold){ slot, state & ~CMDREC_SLOT_PHASE };
	}
	return (struct cmdrec_hold){};
}

struct cmdrec_hold cmdrec_table_search(const void *key, bool insert)
{
	struct cmdrec_hold hold = {};

	/* This repeats only after a mark or a takeover, each of which happens once. */
	while ((hold.slot = find(key, &hold.state))) {
		if (hold.state & CMDREC_SLOT_OWNED)
			return (struct cmdrec_hold){};
		if (cmdrec_slot_own(hold.slot, hold.state))
			return hold;
	}
	for (int vacancy = NEVER_USED; insert && !hold.slot && vacancy <= ONLY_QUEUED; vacancy++)
		hold = take_over(key, vacancy);
	return hold.slot ? hold : (struct cmdrec_hold){};
}

/* Moves an owned slot to a phase in which readers expect the stores that follow. */
void cmdrec_slot_set_phase(struct cmdrec_slot *slot, u32 state, u32 phase)
{
	state = (state & ~CMDREC_SLOT_PHASE) | phase | CMDREC_SLOT_OWNED;
	/* G, pairs with H: a reader that finds the command gone must find its record in a ring. */
	smp_store_release(&slot->state, state);
	smp_wmb(); /* I, pairs with J */
}

/*
 * Marks the attempt that was issued at @time_ns, if it is still out. This races with its
 * completion, which must not find the slot owned.
 */
void cmdrec_table_mark(const void *key, u64 time_ns, u32 mark)
{
	u32 state;
	struct cmdrec_slot *slot = find(key, &state);

	if (slot && !(state & CMDREC_SLOT_OWNED) && cmdrec_phase(state) == CMDREC_SLOT_ISSUED &&
	    READ_ONCE(slot->cell.rec.time_ns) == time_ns)
		cmpxchg(&slot->state, state, state | mark);
}

static void copy_cell(union cmdrec_cell *to, const union cmdrec_cell *from)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(to->word); i++)
		to->word[i] = READ_ONCE(from->word[i]);
}

static bool read_in_state(const struct cmdrec_slot *slot, u32 state, union cmdrec_cell *cell,
			  union cmdrec_cell *detail)
{
	copy_cell(cell, &slot->cell);
	if (detail && cmdrec_slot_has_detail(state)) {
		copy_cell(detail, cmdrec_slot_detail(slot));
		detail->rec.slot_state = state;
	}
	cell->rec.slot_state = state;
	smp_rmb(); /* J, pairs with I */
	return !((READ_ONCE(slot->state) ^ state) & ~(CMDREC_SLOT_OWNED | CMDREC_SLOT_TIMED_OUT));
}

/*
 * Copies the command in a slot, if it has one. A slot that changes under every try may be given up
 * on: the command that it held at the first try has reached a ring by then.
 */
bool cmdrec_slot_read(const struct cmdrec_slot *slot, union cmdrec_cell *cell,
		      union cmdrec_cell *detail)
{
	for (int tries = 0; tries < READ_TRIES; tries++) {
		u32 state = cmdrec_slot_state(slot);

		if (!cmdrec_holds_command(state))
			break;
		if (read_in_state(slot, state, cell, detail))
			return true;
	}
	return false;
}

bool cmdrec_table_peek(const void *key, union cmdrec_cell *cell)
{
	u32 state;
	const struct cmdrec_slot *slot = find(key, &state);

	return slot && cmdrec_holds_command(state) && read_in_state(slot, state, cell, NULL);
}

size_t cmdrec_table_bytes(void)
{
	return (size_t)cmdrec_root.info.slots *
	       (sizeof(struct cmdrec_slot) + sizeof(union cmdrec_cell) + sizeof(void *));
}

int cmdrec_table_init(void)
{
	u32 count = cmdrec_root.info.slots;

	cmdrec_table.slots = cmdrec_alloc(CMDREC_POOL_TABLE, cmdrec_table_bytes(), NUMA_NO_NODE);
	if (!cmdrec_table.slots)
		return -ENOMEM;

	cmdrec_root.slots = cmdrec_table.slots;
	cmdrec_root.slot_count = count;
	cmdrec_root.slot_stride = sizeof(struct cmdrec_slot);
	cmdrec_root.slot_details = (union cmdrec_cell *)(cmdrec_table.slots + count);
	cmdrec_table.keys = (const void **)(cmdrec_root.slot_details + count);
	cmdrec_table.shift = 32 - ilog2(count);
	return 0;
}

void cmdrec_table_exit(void)
{
	cmdrec_free(CMDREC_POOL_TABLE, cmdrec_table.slots, cmdrec_table_bytes());
}
