/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the whole module shares: the root, memory, time and the count of losses.
 *
 * Data flows one way. A probe (block, scsi, ata, nvme) keeps an attempt in the in-flight table
 * until its fate is known, and then commits it to its CPU's ring and its device's rings. Readers
 * (snapshot, stream, a vmcore) only copy. Probes never sleep, allocate, lock or wait; whatever
 * needs to is left to cmdrec_upkeep.c. I/O that only waits passes no probe, so cmdrec_watch.c
 * looks for it once a second.
 */
#ifndef CMDREC_H
#define CMDREC_H

#include <linux/atomic.h>
#include <linux/irqflags.h>
#include <linux/kernel.h>
#include <linux/ktime.h>
#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/printk.h>
#include <linux/smp.h>
#include <linux/string.h>

#include "cmdrec_compat.h"
#include "cmdrec_counter.h"
#include "cmdrec_memory.h"

#undef pr_fmt
#define pr_fmt(fmt) "cmdrec: " fmt

extern struct cmdrec_root cmdrec_root;
extern struct workqueue_struct *cmdrec_wq;

/* False while probes are being attached or detached, when a missing issue proves nothing. */
extern bool cmdrec_recording;

int cmdrec_set_enabled(bool on);
int cmdrec_clear(const char *name);

/* Parameters that are not in cmdrec_root.info. */
extern bool cmdrec_enabled;
extern bool cmdrec_use_kprobes;
extern bool cmdrec_panic_tail;
extern bool cmdrec_use_log;

int cmdrec_params_settle(void);
const char *cmdrec_block_mode_name(void);

enum cmdrec_pool {
	CMDREC_POOL_CPUS,
	CMDREC_POOL_TABLE,
	CMDREC_POOL_DESCRIPTORS,
	CMDREC_POOL_DEVICE_RINGS,
	CMDREC_POOL_OTHER,
	CMDREC_POOL_PREVIOUS,
	CMDREC_POOLS
};

void *cmdrec_alloc(enum cmdrec_pool pool, size_t size, int node);
void cmdrec_free(enum cmdrec_pool pool, void *memory, size_t size);
size_t cmdrec_pool_bytes(enum cmdrec_pool pool);

/* The shared formats have plain integers, since user space has no atomic64_t. */
static __always_inline atomic64_t *cmdrec_atomic(u64 *counter)
{
	return (atomic64_t *)counter;
}

static inline void cmdrec_lose(enum cmdrec_loss loss, u64 count)
{
	atomic64_add(count, cmdrec_atomic(&cmdrec_root.info.losses[loss]));
	WRITE_ONCE(cmdrec_root.info.last_loss_ns, cmdrec_now());
}

/* A read, write, flush or discard, as opposed to a management command or one of recovery's. */
static __always_inline bool cmdrec_is_io(const struct cmdrec_record *rec)
{
	return !(rec->flags & (CMDREC_F_MANAGEMENT | CMDREC_F_RECOVERY));
}

DECLARE_PER_CPU(u64, cmdrec_last_stamp);

struct cmdrec_stamp {
	u64 time_ns;
	u16 cpu;
};

/*
 * The time and CPU of a new record. Together they are its id, so no CPU may hand out one time
 * twice: if the clock has not moved since the last stamp, this adds a nanosecond.
 */
static __always_inline struct cmdrec_stamp cmdrec_stamp(void)
{
	u64 now = cmdrec_now(), last;
	struct cmdrec_stamp stamp;

	/* The loop repeats only if an interrupt took a stamp meanwhile. No instruction is locked. */
	preempt_disable();
	do {
		last = __this_cpu_read(cmdrec_last_stamp);
		stamp.time_ns = max(now, last + 1);
	} while (unlikely(this_cpu_cmpxchg(cmdrec_last_stamp, last, stamp.time_ns) != last));
	stamp.cpu = smp_processor_id();
	preempt_enable();
	return stamp;
}

/* How far the boot clock is ahead of the monotonic one, as of the last tick. */
extern u64 cmdrec_slept_ns;

u64 cmdrec_checked_wait(u64 submitted_ns, u64 wait_ns);

/*
 * How long before @time_ns a request was submitted. The block layer dates that by the monotonic
 * clock, or leaves it 0. One test catches a 0, a long wait, and a suspend since the last tick.
 */
static __always_inline u64 cmdrec_wait_ns(u64 time_ns, u64 submitted_ns)
{
	u64 wait_ns = time_ns - READ_ONCE(cmdrec_slept_ns) - submitted_ns;

	if (likely(wait_ns < 64 * NSEC_PER_MSEC))
		return wait_ns;
	return cmdrec_checked_wait(submitted_ns, wait_ns);
}

void cmdrec_clock_read(union cmdrec_cell *anchor);
void cmdrec_clock_sync(void);
void cmdrec_clock_tick(void);
int cmdrec_clock_init(void);
void cmdrec_clock_exit(void);

/* From when the machine prepares to sleep until its tasks run again, and when that last was. */
extern bool cmdrec_sleeping;
extern u64 cmdrec_woke_ns;

int cmdrec_sleep_init(void);
void cmdrec_sleep_exit(void);

void cmdrec_learn_boot_id(void);

int cmdrec_files_init(void);
void cmdrec_files_exit(void);
int cmdrec_mirror_init(void);
void cmdrec_mirror_exit(void);
void cmdrec_mirror_synchronize(void);
int cmdrec_panic_init(void);
void cmdrec_panic_exit(void);

#endif
