/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The life of an attempt in the in-flight table, whatever its protocol.
 *
 *   IDLE --submit--> QUEUED --issue--> ISSUED --success--> committed, IDLE
 *                                        |
 *                                        v  anything else
 *                                      ENDED --request ends--> committed with its errno, IDLE
 *                                        |
 *                                        v  requeue
 *                                     RETRYING --issue--> committed with a link, ISSUED
 *
 * An attempt that fails waits in its slot, where readers see it, until its fate is known. That
 * way one record tells its result, its errno and what repeated it, and nothing is paired later.
 *
 * The functions named try_ are the fast path: a read or write that already has a slot, and that
 * succeeds within a millisecond. They are inline and call only the clock, so that a probe saves
 * few registers. When one declines, the probe goes on to the function of the same name without
 * try_, which copes with anything. docs/cost.md says how to count their instructions.
 */
#ifndef CMDREC_ATTEMPT_H
#define CMDREC_ATTEMPT_H

#include <linux/jiffies.h>
#include <linux/sched.h>

#include "cmdrec_commit.h"
#include "cmdrec_table.h"

/* Slots in the ENDED phase. While there are none, the end of a request is of no interest. */
extern atomic_t cmdrec_ended;

/* A private copy of an attempt that has ended, or of an event, to be completed by its probe. */
struct cmdrec_attempt {
	struct cmdrec_hold hold; /* its slot, if it has one */
	struct cmdrec_descriptor *dev;
	u64 cause_ns; /* see cmdrec_commit() */
	union {
		struct cmdrec_record rec;
		union cmdrec_cell cell;
	};
	union {
		struct cmdrec_detail detail;
		union cmdrec_cell detail_cell;
	};
};

/* This overwrites .cdb_len, which is the name's sixteenth byte. */
static __always_inline void cmdrec_set_task(union cmdrec_cell *cell)
{
	cell->rec.pid = current->pid;
	memcpy(&cell->word[CMDREC_WORD_COMM], current->comm, 2 * sizeof(u64));
}

static __always_inline u16 cmdrec_pack_timeout(unsigned int timeout)
{
	if (likely(timeout < CMDREC_TIMEOUT_SECONDS))
		return timeout;
	return CMDREC_TIMEOUT_SECONDS | min(timeout / HZ, CMDREC_TIMEOUT_SECONDS - 1U);
}

static __always_inline void cmdrec_set_submitter(struct cmdrec_slot *slot, u16 flags)
{
	cmdrec_set_task(&slot->cell);
	slot->cell.rec.flags = flags;
}

/* For a slot that was taken in @state. If no submitter was seen, the dispatcher has to do. */
static __always_inline void cmdrec_set_origin(struct cmdrec_slot *slot, u32 state,
					      struct cmdrec_descriptor *dev)
{
	if (cmdrec_phase(state) == CMDREC_SLOT_IDLE)
		cmdrec_set_submitter(slot, CMDREC_F_TASK_INFERRED);
	slot->dev = dev;
	slot->cell.rec.device = dev->info.id;
}

static __always_inline void cmdrec_set_stamp(struct cmdrec_record *rec, struct cmdrec_stamp stamp)
{
	rec->time_ns = stamp.time_ns;
	rec->cpu = stamp.cpu;
}

void cmdrec_attempt_drop(struct cmdrec_hold hold);
void cmdrec_submit(const void *key, u16 flags, bool is_new);
struct cmdrec_hold cmdrec_issue(const void *key, struct cmdrec_descriptor *dev);
bool cmdrec_succeed(struct cmdrec_hold hold);

static __always_inline bool cmdrec_try_submit(const void *key)
{
	struct cmdrec_slot *slot;

	if (!cmdrec_table_try(key, CMDREC_SLOT_BUSY, 0, &slot))
		return false;
	cmdrec_set_submitter(slot, 0);
	cmdrec_slot_release(slot, cmdrec_held(slot).state, CMDREC_SLOT_QUEUED);
	return true;
}

/* If it takes @slot, the caller calls cmdrec_describe() and then cmdrec_issued_now(). */
static __always_inline bool cmdrec_try_issue(const void *key, struct cmdrec_descriptor *dev,
					     struct cmdrec_slot **slot)
{
	if (!cmdrec_table_try(key, CMDREC_SLOT_BUSY, 0, slot))
		return false;
	cmdrec_set_origin(*slot, cmdrec_held(*slot).state, dev);
	return true;
}

/* Sets what every command has, and clears what the slot's last command left of its end. */
static __always_inline void cmdrec_describe(struct cmdrec_record *rec, enum cmdrec_kind kind,
					    unsigned int queue, unsigned int tag,
					    unsigned int bytes, unsigned int timeout)
{
	union cmdrec_cell *cell = container_of(rec, union cmdrec_cell, rec);

	rec->kind = kind;
	rec->outcome = CMDREC_OK;
	rec->timeout = cmdrec_pack_timeout(timeout);
	cell->word[CMDREC_WORD_LATENCY] = (u64)queue << 48;
	rec->bytes = bytes;
	cell->word[CMDREC_WORD_TAG] = (u16)tag;
}

static __always_inline void cmdrec_issued(struct cmdrec_hold hold)
{
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_ISSUED);
}

static __always_inline void cmdrec_issued_now(struct cmdrec_slot *slot)
{
	cmdrec_set_stamp(&slot->cell.rec, cmdrec_stamp());
	cmdrec_issued(cmdrec_held(slot));
}

/* What takes more than cmdrec_commit_fast(), even when it succeeds. */
#define CMDREC_NOTABLE_FLAGS (CMDREC_F_MANAGEMENT | CMDREC_F_RECOVERY)

static __always_inline bool cmdrec_succeed_after(struct cmdrec_slot *slot, u64 latency_ns)
{
	if (unlikely(!cmdrec_commit_fast(slot->dev, &slot->cell, latency_ns)))
		return false;
	cmdrec_slot_release(slot, cmdrec_held(slot).state, CMDREC_SLOT_IDLE);
	return true;
}

/* Sets @slot if it takes one. If it then declines, the caller holds that. */
static __always_inline bool cmdrec_try_succeed(const void *key, struct cmdrec_slot **slot)
{
	const u32 mask = CMDREC_SLOT_PHASE | CMDREC_SLOT_TIMED_OUT;
	u64 latency_ns;

	if (!cmdrec_table_try(key, mask, CMDREC_SLOT_ISSUED, slot) ||
	    unlikely((*slot)->cell.rec.flags & CMDREC_NOTABLE_FLAGS))
		return false;
	latency_ns = cmdrec_now() - (*slot)->cell.rec.time_ns;
	return likely(latency_ns < NSEC_PER_MSEC) && cmdrec_succeed_after(*slot, latency_ns);
}

/* The slot of @key after cmdrec_try_succeed(), which may have taken it already as @slot. */
static inline struct cmdrec_hold cmdrec_take_rest(const void *key, struct cmdrec_slot *slot)
{
	return slot ? cmdrec_held(slot) : cmdrec_table_search(key, false);
}

/* Each of these three begins a private copy; park or finish ends it. */
bool cmdrec_attempt_load(struct cmdrec_attempt *a, struct cmdrec_hold hold);
bool cmdrec_attempt_take(struct cmdrec_attempt *a, const void *key);
void cmdrec_attempt_adopt(struct cmdrec_attempt *a, const void *key, struct cmdrec_descriptor *dev);

void cmdrec_attempt_park(struct cmdrec_attempt *a, u32 phase);
void cmdrec_attempt_finish(struct cmdrec_attempt *a);

/* Whether it was still out when it was loaded, so that its probe is the one that ends it. */
static inline bool cmdrec_attempt_was_out(const struct cmdrec_attempt *a)
{
	return cmdrec_phase(a->hold.state) == CMDREC_SLOT_ISSUED;
}

bool cmdrec_is_overdue(const struct cmdrec_record *rec, u64 age_ns);
bool cmdrec_attempts_sweep(bool all);

/* An event is prepared, and then either finished at once or begun as a step. */
void cmdrec_event_prepare(struct cmdrec_attempt *a, struct cmdrec_descriptor *dev,
			  enum cmdrec_event_type type, bool bad);
void cmdrec_event_disown(struct cmdrec_attempt *a);
void cmdrec_event_blame(struct cmdrec_attempt *a, const struct cmdrec_record *cause);
void cmdrec_step_begin(struct cmdrec_attempt *a, const void *key);
void cmdrec_timed_out(const void *key, struct cmdrec_descriptor *dev,
		      const struct cmdrec_record *cause);

#endif
