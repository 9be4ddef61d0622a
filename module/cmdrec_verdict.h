/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Whether a command is bad. It is the only interpretation that the module does, because what is
 * kept depends on it. These are the rules of all protocols; each has its own in proto/.
 */
#ifndef CMDREC_VERDICT_H
#define CMDREC_VERDICT_H

#include "cmdrec_attempt.h"

/* The latency past which the command is slow, or 0 if it never is. */
static inline u64 cmdrec_slow_limit_ns(const struct cmdrec_descriptor *dev,
				       const struct cmdrec_record *rec)
{
	return cmdrec_slow_ns(rec, READ_ONCE(dev->info.flags) & CMDREC_DEV_DISK,
			      READ_ONCE(cmdrec_root.info.slow_ms), HZ);
}

/*
 * Whether a command of this age has had all its time. The block layer counts in jiffies, which
 * can lag the clock, so this allows it some slack.
 */
static inline bool cmdrec_is_overdue(const struct cmdrec_record *rec, u64 age_ns)
{
	u64 timeout_ns = cmdrec_timeout_ns(rec, HZ);

	return timeout_ns && age_ns + 2 * TICK_NSEC + timeout_ns / 8 >= timeout_ns;
}

/* The outcome of a command that recovery ended: for its own timeout, or for another's sake. */
static inline enum cmdrec_outcome cmdrec_cut_short(const struct cmdrec_record *rec)
{
	return rec->flags & CMDREC_F_TIMED_OUT ? CMDREC_TIMEOUT : CMDREC_ABORTED;
}

void cmdrec_judge(struct cmdrec_attempt *a, bool final);

#endif
