// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds out, once a second, whether the counter can be used and how fast it runs. */
#include <linux/ktime.h>
#include <linux/math64.h>

#include "cmdrec_counter.h"

struct cmdrec_counter cmdrec_counter __read_mostly;

/* Returns whether the clock was read from the counter. */
static bool take_snapshot(struct system_time_snapshot *now)
{
	u64 before = get_cycles();

	cmdrec_get_snapshot(now);
	return before && now->cycles - before <= get_cycles() - before;
}

void cmdrec_counter_tick(void)
{
	static struct system_time_snapshot last;
	static bool last_was_counter;
	struct system_time_snapshot now;
	bool is_counter = take_snapshot(&now);
	s64 raw_ns = cmdrec_snapshot_raw(now) - cmdrec_snapshot_raw(last);
	s64 ns = cmdrec_snapshot_real(now) - cmdrec_snapshot_real(last);
	u64 cycles = now.cycles - last.cycles;

	/* NTP bends the clock by less than a thousandth. More is a step, or a suspend. */
	if (is_counter && last_was_counter && ns > 0 && abs(ns - raw_ns) < ns / 1024 && cycles) {
		WRITE_ONCE(cmdrec_counter.scale, mul_u64_u64_div_u64(ns, 1ULL << 32, cycles));
		/* Pairs with the acquire in cmdrec_elapsed_ns(), which must not find no scale. */
		smp_store_release(&cmdrec_counter.limit,
				  mul_u64_u64_div_u64(cycles, NSEC_PER_SEC / 2, ns));
	} else {
		WRITE_ONCE(cmdrec_counter.limit, 0);
	}
	last = now;
	last_was_counter = is_counter;
}
