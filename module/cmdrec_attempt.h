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
	struct cmdrec_device *dev;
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
	memcpy(&cell->word[offsetof(struct cmdrec_record, comm) / sizeof(u64)], current->comm,
	       2 * sizeof(u64));
}

static __always_inline u16 cmdrec_pack_timeout(unsigned int timeout)
{
	if (likely(timeout < CMDREC_TIMEOUT_SECONDS))
		return timeout;
	return CMDREC_TIMEOUT_SECONDS | min(timeout / HZ, CMDREC_TIMEOUT_SECONDS - 1U);
}

void cmdrec_attempt_drop(struct cmdrec_hold hold);
void cmdrec_attempt_supersede(struct cmdrec_hold hold, u64 next_ns, u16 next_cpu);
bool cmdrec_attempt_is_prompt(const struct cmdrec_slot *slot, u64 latency_ns);

/**
 * cmdrec_submit() - note that the current task has submitted a request
 * @key: the request
 * @flags: CMDREC_F_TASK_INFERRED, or 0
 * @is_new: the request cannot be on its way to a retry
 */
static __always_inline void cmdrec_submit(const void *key, u16 flags, bool is_new)
{
	struct cmdrec_hold hold = cmdrec_table_take(key, true);

	if (unlikely(!hold.slot))
		return;
	if (unlikely(cmdrec_holds_command(hold.state))) {
		if (!is_new) {
			cmdrec_slot_return(hold.slot, hold.state);
			return;
		}
		cmdrec_attempt_drop(hold);
	}
	cmdrec_set_task(&hold.slot->cell);
	hold.slot->cell.rec.flags = flags;
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_QUEUED);
}

/*
 * Takes a slot for a command that is being issued, and fills in its device, time and task. If
 * there is one, the caller adds the command with cmdrec_describe(), and calls cmdrec_issued().
 */
static __always_inline struct cmdrec_hold cmdrec_issue(const void *key, struct cmdrec_device *dev)
{
	struct cmdrec_stamp stamp = cmdrec_stamp();
	struct cmdrec_hold hold = cmdrec_table_take(key, true);
	struct cmdrec_record *rec;

	if (unlikely(!hold.slot)) {
		cmdrec_lose(CMDREC_LOSS_SLOT, 1);
		return hold;
	}
	rec = &hold.slot->cell.rec;
	if (cmdrec_phase(hold.state) != CMDREC_SLOT_QUEUED) {
		if (unlikely(cmdrec_holds_command(hold.state))) {
			cmdrec_attempt_supersede(hold, stamp.time_ns, stamp.cpu);
		} else {
			cmdrec_set_task(&hold.slot->cell);
			rec->flags = CMDREC_F_TASK_INFERRED;
		}
	}
	hold.slot->dev = dev;
	rec->device = dev->info.id;
	rec->time_ns = stamp.time_ns;
	rec->cpu = stamp.cpu;
	return hold;
}

/* Sets what every command has, and clears what the slot's last command left of its end. */
static __always_inline void cmdrec_describe(struct cmdrec_record *rec, enum cmdrec_kind kind,
					    unsigned int queue, unsigned int tag,
					    unsigned int bytes, unsigned int timeout)
{
	rec->kind = kind;
	rec->outcome = CMDREC_OK;
	rec->timeout = cmdrec_pack_timeout(timeout);
	rec->latency_ns = 0;
	rec->queue = queue;
	rec->bytes = bytes;
	rec->tag = tag;
	rec->error = 0;
	memset(&rec->scsi, 0, sizeof(rec->scsi));
}

static __always_inline void cmdrec_issued(struct cmdrec_hold hold)
{
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_ISSUED);
}

/*
 * The fast path of a completion with good status. Returns false, still holding the slot, if there
 * is anything more to say about the command.
 */
static __always_inline bool cmdrec_succeed(struct cmdrec_hold hold)
{
	struct cmdrec_slot *slot = hold.slot;
	u64 latency_ns;

	if (unlikely((hold.state & (CMDREC_SLOT_PHASE | CMDREC_SLOT_TIMED_OUT)) !=
		     CMDREC_SLOT_ISSUED) ||
	    unlikely(slot->cell.rec.flags & (CMDREC_F_MANAGEMENT | CMDREC_F_RECOVERY)))
		return false;

	latency_ns = cmdrec_now() - slot->cell.rec.time_ns;
	if (unlikely(latency_ns >= NSEC_PER_MSEC) && !cmdrec_attempt_is_prompt(slot, latency_ns))
		return false;

	slot->cell.rec.latency_ns = latency_ns;
	if (unlikely(!cmdrec_commit_fast(slot->dev, &slot->cell, latency_ns)))
		return false;
	cmdrec_slot_release(slot, hold.state, CMDREC_SLOT_IDLE);
	return true;
}

/* Each of these three begins a private copy; park, finish or leave ends it. */
bool cmdrec_attempt_load(struct cmdrec_attempt *a, struct cmdrec_hold hold);
bool cmdrec_attempt_take(struct cmdrec_attempt *a, const void *key);
void cmdrec_attempt_adopt(struct cmdrec_attempt *a, const void *key, struct cmdrec_device *dev);

void cmdrec_attempt_park(struct cmdrec_attempt *a, u32 phase);
void cmdrec_attempt_finish(struct cmdrec_attempt *a);

static inline void cmdrec_attempt_leave(struct cmdrec_attempt *a)
{
	cmdrec_slot_return(a->hold.slot, a->hold.state);
}

/* Whether it was still out when it was loaded, so that its probe is the one that ends it. */
static inline bool cmdrec_attempt_was_out(const struct cmdrec_attempt *a)
{
	return cmdrec_phase(a->hold.state) == CMDREC_SLOT_ISSUED;
}

bool cmdrec_is_overdue(const struct cmdrec_record *rec, u64 age_ns);
void cmdrec_attempts_sweep(bool all);

/* An event is prepared, and then either finished at once or begun as a step. */
void cmdrec_event_prepare(struct cmdrec_attempt *a, struct cmdrec_device *dev,
			  enum cmdrec_event_type type, bool bad);
void cmdrec_event_disown(struct cmdrec_attempt *a);
void cmdrec_event_blame(struct cmdrec_attempt *a, const struct cmdrec_record *cause);
void cmdrec_step_begin(struct cmdrec_attempt *a, const void *key);
void cmdrec_timed_out(const void *key, struct cmdrec_device *dev,
		      const struct cmdrec_record *cause);

#endif
