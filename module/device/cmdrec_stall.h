/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Deciding that a device is stalled: it has I/O waiting and completes none for stall_ms, or one
 * request has been repeated for that long. cmdrec_watch.c gathers the facts, once a second.
 *
 * A stall is a step, as a reset is. It stays in the in-flight table while it lasts, where every
 * reader finds it, and is committed when it ends.
 */
#ifndef CMDREC_STALL_H
#define CMDREC_STALL_H

#include "cmdrec.h"

struct cmdrec_descriptor;

/* The patience for routine work that has no timeout: half of the minute that a spin-up may take. */
#define CMDREC_ROUTINE_MS 30000U

/* Counts only ticks that ran, so that a suspend or a paused virtual machine adds nothing. */
struct cmdrec_timer {
	u64 since_ns; /* with .cpu, a stamp from when it began; 0 while it is stopped */
	u32 ms;
	u16 cpu;
};

/* What the in-flight table holds of one device. */
struct cmdrec_sighting {
	u64 oldest_ns; /* with .oldest_cpu, the first attempt of its oldest request; 0 if none */
	u32 oldest_slot;
	u32 patience_ms; /* for a management command or a routine reset that is under way */
	u16 oldest_cpu;
	u16 requests;
	u8 reason;     /* enum cmdrec_reason, if recovery is under way */
	bool repeated; /* the oldest request has been issued more than once */
	bool looping;  /* and is not simply out again, and unanswered */
	bool harmless; /* it last came back without a fault */
};

/* A descriptor's share of the watch. Only the tick writes it. */
struct cmdrec_watch {
	struct cmdrec_sighting seen;
	struct cmdrec_timer quiet;  /* runs while I/O waits and none completes */
	struct cmdrec_timer oldest; /* runs while the same request is the oldest */
	u64 oldest_ns;		    /* which that is */
	u32 completed, answered;    /* as of the last tick */
	u32 patience_ms;	    /* the most that this wait has been given */
	bool stalled;
	bool stuck; /* the oldest request has been logged */
};

/* What the block layer and the driver know of a disk. */
struct cmdrec_progress {
	u32 completed;	 /* by its I/O statistics; only a change matters */
	u32 answered;	 /* the same by cmdrec's own counts, which include pass-through commands */
	u32 in_flight;	 /* submitted and not completed, by its I/O statistics */
	u32 patience_ms; /* it may take this long, if that is more than stall_ms */
	bool held;	 /* I/O waits that its statistics do not count */
	bool empty;	 /* its queue has no request, whatever the table says */
	enum cmdrec_reason reason;
};

void cmdrec_stall_removed(struct cmdrec_descriptor *dev);

/* Call these under RCU. */
void cmdrec_stall_survey(void);
void cmdrec_stall_update(struct cmdrec_descriptor *dev, const struct cmdrec_progress *facts,
			 u32 elapsed_ms);

#endif
