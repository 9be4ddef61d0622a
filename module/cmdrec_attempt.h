/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * An attempt is one try at a request: one command sent to a device. This is its life in the
 * in-flight table, whatever its protocol. cmdrec_request.h has the verbs that move it along.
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
 * A busy device can send one request back thousands of times. After the first few, such attempts
 * are only counted, and the next one that is kept says how many there were.
 *
 * Readers may be copying the slot meanwhile, so it is not amended in place. A probe takes the slot
 * and a private copy of it, amends the copy, and then either parks that in the slot again or
 * finishes it.
 */
#ifndef CMDREC_ATTEMPT_H
#define CMDREC_ATTEMPT_H

#include <linux/jiffies.h>
#include <linux/sched.h>

#include "cmdrec_commit.h"
#include "cmdrec_table.h"

/* Slots in the ENDED phase. While there are none, the end of a request is of no interest. */
extern atomic_t cmdrec_ended;

/* A private copy of an attempt, or of an event. */
struct cmdrec_attempt {
	struct cmdrec_hold hold; /* its slot, if it has one */
	struct cmdrec_descriptor *dev;
	u64 cause_ns;  /* see cmdrec_commit() */
	bool expected; /* its request's error is part of normal work, whatever the device said */
	union {
		struct cmdrec_record rec;
		union cmdrec_cell cell;
	};
	union {
		struct cmdrec_detail detail;
		union cmdrec_cell detail_cell;
	};
};

/* Copying the name as two whole words overwrites .cdb_len, so set that afterwards. */
static __always_inline void cmdrec_set_task(union cmdrec_cell *cell)
{
	cell->rec.pid = current->pid;
	memcpy(&cell->word[CMDREC_WORD_COMM], current->comm, 2 * sizeof(u64));
}

static __always_inline void cmdrec_set_stamp(struct cmdrec_record *rec, struct cmdrec_stamp stamp)
{
	rec->time_ns = stamp.time_ns;
	rec->cpu = stamp.cpu;
}

/* Each of these begins a private copy. */
bool cmdrec_attempt_take(struct cmdrec_attempt *a, const void *key);
void cmdrec_attempt_adopt(struct cmdrec_attempt *a, const void *key, struct cmdrec_descriptor *dev);
void cmdrec_attempt_create(struct cmdrec_attempt *a, struct cmdrec_descriptor *dev);

/* And each of these ends one. */
void cmdrec_attempt_park(struct cmdrec_attempt *a, u32 phase);
void cmdrec_attempt_finish(struct cmdrec_attempt *a);

/* Whether nothing had ended it before it was taken, so that the caller must give it an outcome. */
static inline bool cmdrec_attempt_was_in_flight(const struct cmdrec_attempt *a)
{
	return cmdrec_phase(a->hold.state) == CMDREC_SLOT_ISSUED;
}

/* These commit the attempt in a held slot, to make way. The slot stays held. */
void cmdrec_attempt_evict(struct cmdrec_hold hold);
void cmdrec_attempt_supersede(struct cmdrec_hold hold, struct cmdrec_stamp next);

bool cmdrec_attempts_sweep(bool all);

#endif
