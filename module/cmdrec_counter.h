/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Latencies by the CPU's counter, which takes a fifth of the instructions that the clock does.
 *
 * It is used only while the kernel's own clock runs on it, which is the kernel's word that it is
 * steady and the same on all CPUs. It only measures: every record is dated by the clock, so a fault
 * here cannot disorder records or make two alike.
 */
#ifndef CMDREC_COUNTER_H
#define CMDREC_COUNTER_H

#include <linux/timex.h>

#include "cmdrec.h"

struct cmdrec_counter {
	u64 limit; /* cycles in half a second, or 0 while the counter is not to be used */
	u64 scale; /* nanoseconds in a cycle, times 2^32 */
};

extern struct cmdrec_counter cmdrec_counter;

/* The time since a moment at which the counter read @cycles and the clock @time_ns. */
static __always_inline u64 cmdrec_elapsed_ns(u64 cycles, const u64 *time_ns)
{
	/* Pairs with the release in cmdrec_counter_tick(). */
	u64 limit = smp_load_acquire(&cmdrec_counter.limit);

	if (likely(limit)) {
		cycles = get_cycles() - cycles;
		if (likely(cycles < limit))
			return cycles * READ_ONCE(cmdrec_counter.scale) >> 32;
	}
	return cmdrec_now() - *time_ns;
}

void cmdrec_counter_tick(void);

#endif
