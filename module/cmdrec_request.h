/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What can happen to a request, as verbs: it is submitted, issued, completed, requeued or ended.
 *
 * A probe only gathers facts from the kernel's structures and calls one of these, and every
 * decision is made behind them. They never look inside a struct request, so the tests can run
 * them in an ordinary program.
 *
 * The verbs named try_ are the fast path: a read or write that already has a slot, and that simply
 * succeeds. They are inline and call next to nothing, so that a probe saves few registers. When one
 * declines, the probe calls the verb of the same name without try_, which copes with anything.
 * docs/cost.md says how to count their instructions.
 */
#ifndef CMDREC_REQUEST_H
#define CMDREC_REQUEST_H

#include "cmdrec_attempt.h"

/* Fills in a command, which has its time already, from @source. It starts with cmdrec_describe(). */
typedef void cmdrec_describe_fn(struct cmdrec_record *rec, void *source);

/* What a driver says when it completes a request. */
struct cmdrec_completion {
	const struct cmdrec_protocol *protocol;
	const void *result;  /* for that protocol's .take_result() */
	bool good;	     /* nothing more will be heard of the request */
	bool from_host;	     /* the kernel made the result up, as it does for an unsent command */
	bool unsent;	     /* the transport was down, and no command was built */
	bool only_if_issued; /* record nothing unless its issue was seen */
};

/* What is known of a request that has come back to the block layer, to be requeued or ended. */
struct cmdrec_return {
	/* To record it under if the table has no attempt for it. If NULL, it is then ignored. */
	struct cmdrec_descriptor *dev;
	u8 error;	  /* the errno that it fails with */
	bool expired;	  /* the timeout handler ran, which a driver can also ask for early */
	bool started;	  /* the driver accepted it */
	bool unanswered;  /* and never completed it */
	bool passthrough; /* it is a ready-made command, whose result goes to its sender */
	bool partial;	  /* only some of its bytes have ended, and more will follow */
	bool emptied;	  /* it has no bios left */
	bool cloned;	  /* dm-multipath made it, and will try another path if it fails */
	bool expected;	  /* its error is part of normal work, as EAGAIN is */

	/* From the protocol's .examine_return(). */
	bool silent_recovery; /* its error handling ends commands without a completion */
	bool driver_failed;   /* error handling has left it a result other than success */
	bool overdue;	      /* by the driver's own account of its age */
	bool can_fail_over;   /* multipath may have taken its bios for another path */
	const u8 *sense;
};

/* Those that return a bool tell whether the attempt had a slot. */
void cmdrec_submitted(const void *key, u16 flags, bool is_new);
void cmdrec_vanished(const void *key);
bool cmdrec_issued(const void *key, struct cmdrec_descriptor *dev, cmdrec_describe_fn *describe,
		   void *source, u32 marks);
void cmdrec_timed_out(const void *key, struct cmdrec_descriptor *dev,
		      const struct cmdrec_record *cause);
void cmdrec_refused(const void *key);
bool cmdrec_completed(struct request *rq, const struct cmdrec_completion *completion);

/* cmdrec_return.c */
bool cmdrec_requeued(struct request *rq, struct cmdrec_return *facts);
bool cmdrec_request_ended(struct request *rq, struct cmdrec_return *facts);

static __always_inline u16 cmdrec_pack_timeout(unsigned int timeout)
{
	if (likely(timeout < CMDREC_TIMEOUT_SECONDS))
		return timeout;
	return CMDREC_TIMEOUT_SECONDS | min(timeout / HZ, CMDREC_TIMEOUT_SECONDS - 1U);
}

/* Sets what every command has, and clears the result that the slot's last command left. */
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
	cell->word[CMDREC_WORD_TAIL] = 0;
}

/* Adds the request's side: when it was submitted, and its enum cmdrec_request_flag. */
static __always_inline void cmdrec_describe_wait(struct cmdrec_record *rec, u64 submitted_ns,
						 u16 flags)
{
	union cmdrec_cell *cell = container_of(rec, union cmdrec_cell, rec);

	cell->word[CMDREC_WORD_TAIL] = cmdrec_wait_ns(rec->time_ns, submitted_ns) | (u64)flags
											    << 48;
}

/* The attempt's time is that of its end, so it does not tell how long the request had waited. */
static inline void cmdrec_issue_unseen(struct cmdrec_attempt *a)
{
	a->rec.flags |= CMDREC_F_NO_ISSUE;
	a->cell.tail.wait_ns = 0;
}

static __always_inline void cmdrec_set_submitter(struct cmdrec_slot *slot, u16 flags)
{
	cmdrec_set_task(&slot->cell);
	slot->cell.rec.flags = flags;
}

/* Says whose command a held slot is to take. If no submitter was seen, the dispatcher has to do. */
static __always_inline void cmdrec_set_origin(struct cmdrec_hold hold,
					      struct cmdrec_descriptor *dev)
{
	if (cmdrec_phase(hold.state) == CMDREC_SLOT_IDLE)
		cmdrec_set_submitter(hold.slot, CMDREC_F_TASK_INFERRED);
	hold.slot->dev = dev;
	hold.slot->cell.rec.device = dev->info.id;
}

static __always_inline bool cmdrec_try_submitted(const void *key)
{
	struct cmdrec_slot *slot;

	if (!cmdrec_table_try(key, CMDREC_SLOT_BUSY, 0, &slot))
		return false;
	cmdrec_set_submitter(slot, 0);
	cmdrec_slot_release(slot, cmdrec_held(slot).state, CMDREC_SLOT_QUEUED);
	return true;
}

/* @describe is a constant, so that it is inlined too. */
static __always_inline bool cmdrec_try_issued(const void *key, struct cmdrec_descriptor *dev,
					      cmdrec_describe_fn *describe, void *source)
{
	struct cmdrec_slot *slot;

	if (!cmdrec_table_try(key, CMDREC_SLOT_BUSY, 0, &slot))
		return false;
	cmdrec_set_origin(cmdrec_held(slot), dev);
	cmdrec_set_stamp(&slot->cell.rec, cmdrec_stamp());
	describe(&slot->cell.rec, source);
	cmdrec_slot_release(slot, cmdrec_held(slot).state, CMDREC_SLOT_ISSUED);
	return true;
}

/*
 * Whether a read or write of this latency is neither slow nor overdue, by a test that is quick and
 * errs towards no. A slow_ms of 0 wraps round to no limit.
 */
static __always_inline bool cmdrec_is_plainly_in_time(const struct cmdrec_record *rec,
						      u64 latency_ns)
{
	if (likely(latency_ns < NSEC_PER_MSEC))
		return true;
	return latency_ns < NSEC_PER_SEC / 2 && rec->timeout >= HZ &&
	       latency_ns <= (u64)(READ_ONCE(cmdrec_root.info.slow_ms) - 1) * NSEC_PER_MSEC;
}

/* For a completion with good status. If it declines, it leaves the slot as it was found. */
static __always_inline bool cmdrec_try_completed(const void *key)
{
	const u32 mask = CMDREC_SLOT_PHASE | CMDREC_SLOT_TIMED_OUT | CMDREC_SLOT_REPEAT;
	struct cmdrec_slot *slot;
	u64 latency_ns;

	if (!cmdrec_table_try(key, mask, CMDREC_SLOT_ISSUED, &slot))
		return false;
	latency_ns = cmdrec_now() - slot->cell.rec.time_ns;
	if (unlikely(!cmdrec_is_io(&slot->cell.rec) ||
		     !cmdrec_is_plainly_in_time(&slot->cell.rec, latency_ns) ||
		     !cmdrec_commit_fast(slot->dev, &slot->cell, latency_ns))) {
		cmdrec_slot_return(slot, cmdrec_held(slot).state);
		return false;
	}
	cmdrec_slot_release(slot, cmdrec_held(slot).state, CMDREC_SLOT_IDLE);
	return true;
}

#endif
