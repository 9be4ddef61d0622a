// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps a copy of the timekeeper's factors, as KVM does for its guests' clocks. */
#include <linux/pvclock_gtod.h>
#include <linux/timekeeper_internal.h>

#include "cmdrec.h"

struct cmdrec_counter cmdrec_counter ____cacheline_aligned_in_smp;

/* A clock source that the vDSO may read this way is steady, and the same on all CPUs. */
static bool is_cpus_counter(const struct clocksource *source)
{
#if defined(CONFIG_X86)
	return source->vdso_clock_mode == VDSO_CLOCKMODE_TSC;
#elif defined(CONFIG_ARM64)
	return source->vdso_clock_mode == VDSO_CLOCKMODE_ARCHTIMER;
#else
	return false;
#endif
}

/* Runs under the timekeeper's lock: at each tick, on a resume and when the clock source changes. */
static int take_factors(struct notifier_block *block, unsigned long was_set, void *data)
{
	static u64 editions;
	const struct timekeeper *keeper = data;
	const struct tk_read_base *mono = &keeper->tkr_mono;
	struct cmdrec_counter *counter = &cmdrec_counter;
	unsigned int widen = 32 - mono->shift; /* no clock source has a shift above 32 */

	WRITE_ONCE(counter->edition, 0);
	if (!is_cpus_counter(mono->clock))
		return NOTIFY_OK;
	smp_wmb(); /* pairs with the smp_rmb() in cmdrec_now() */
	counter->base_cycles = mono->cycle_last;
	/* The fraction is worth up to a second, and takes its share of the bits. */
	counter->max_cycles = mono->clock->max_cycles >> (widen + 1);
	counter->base_ns = mono->base + keeper->offs_boot;
	counter->base_fraction = mono->xtime_nsec << widen;
	counter->scale = (u64)mono->mult << widen;
	/* Pairs with the acquire in cmdrec_now(). */
	smp_store_release(&counter->edition, ++editions);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = take_factors };

int cmdrec_counter_init(void)
{
	return pvclock_gtod_register_notifier(&notifier);
}

void cmdrec_counter_exit(void)
{
	pvclock_gtod_unregister_notifier(&notifier);
}
