/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The boot clock, in half of the instructions that the kernel's own call takes.
 *
 * It is no second clock. The timekeeper hands over its factors whenever it changes them, and this
 * does the same sum with the same counter, as the vDSO does. Where that cannot be done, the kernel
 * is asked after all.
 */
#ifndef CMDREC_COUNTER_H
#define CMDREC_COUNTER_H

#include <linux/compiler.h>
#include <linux/ktime.h>
#include <linux/timex.h>

struct cmdrec_counter {
	u64 edition; /* of the rest; 0 while that is being written, or is not to be used */
	u64 base_cycles;
	u64 max_cycles; /* past the base. More would overflow. */
	u64 base_ns;
	/* These two are nanoseconds times 2^32: one to add to the base, and those of a cycle. */
	u64 base_fraction;
	u64 scale;
};

extern struct cmdrec_counter cmdrec_counter;

/*
 * On x86 the counter is read without a fence, so a time can be early by the few hundred
 * instructions that a CPU has under way. Far more lie between any two records of a request.
 */
static __always_inline u64 cmdrec_now(void)
{
	const struct cmdrec_counter *counter = &cmdrec_counter;
	/* Pairs with the release in take_factors(). */
	u64 edition = smp_load_acquire(&counter->edition);

	if (likely(edition)) {
		/* The second look at the edition catches any factor that changes meanwhile. */
		u64 cycles = get_cycles() - counter->base_cycles;
		u64 scaled = cycles * counter->scale + counter->base_fraction;
		u64 ns = counter->base_ns + (scaled >> 32);

		if (likely(cycles < counter->max_cycles)) {
			smp_rmb(); /* pairs with the smp_wmb() in take_factors() */
			/* READ_ONCE() would cost an instruction, and the barrier forces the read. */
			if (likely(edition == data_race(counter->edition)))
				return ns;
		}
	}
	return ktime_get_boot_fast_ns();
}

int cmdrec_counter_init(void);
void cmdrec_counter_exit(void);

#endif
