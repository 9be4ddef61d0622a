/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The watch for I/O that waits: on which disks, and which tasks wait with it. */
#ifndef CMDREC_WATCH_H
#define CMDREC_WATCH_H

#include "device/cmdrec_device.h"

/* cmdrec_watch.c */
bool cmdrec_can_watch(const struct cmdrec_descriptor *dev);
void cmdrec_watch_start(void);
void cmdrec_watch_stop(void);
int cmdrec_watch_init(void);
void cmdrec_watch_exit(void);

/* cmdrec_waiters.c */
void cmdrec_waiters_tick(u32 elapsed_ms, bool some_disk_is_quiet);
void cmdrec_waiters_forget(void);
int cmdrec_waiters_init(void);
void cmdrec_waiters_exit(void);

/* Copies an entry, if it is in use. One that is rewritten meanwhile has another .since_ns. */
static inline bool cmdrec_waiter_read(unsigned int index, struct cmdrec_waiter *copy)
{
	const struct cmdrec_waiter *waiter = &cmdrec_root.waiters[index];
	u64 since_ns =
		smp_load_acquire(&waiter->since_ns); /* pairs with the release in publish() */

	*copy = data_race(*waiter); /* a torn copy fails the test below */
	smp_rmb();		    /* pairs with the smp_wmb() in publish() */
	return since_ns && READ_ONCE(waiter->since_ns) == since_ns;
}

#endif
