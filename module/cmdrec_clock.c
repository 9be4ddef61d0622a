// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Anchors, which relate the boot clock of the records to wall time and to the kernel log's clock.
 * The first can be set, and the second drifts and stops in suspend, so their history is kept.
 */
#include <linux/sched/clock.h>

#include "cmdrec_ring.h"

#define CLOCK_CELLS  256
#define MAX_DRIFT_NS (2 * NSEC_PER_MSEC)

/* The previous tick's anchor, and the last one in the history. */
static union cmdrec_cell previous, kept;

u64 cmdrec_slept_ns __read_mostly;
u64 cmdrec_woke_ns;
bool cmdrec_sleeping;

/* It changes only when the wall clock is set, so every capture dates a record alike. */
static u64 wall_offset_ns;

/* This may wait for the timekeeper, so a probe and a panic use what it last found. */
void cmdrec_clock_sync(void)
{
	u64 slept_ns = ktime_mono_to_any(0, TK_OFFS_BOOT);

	WRITE_ONCE(cmdrec_slept_ns, slept_ns);
	WRITE_ONCE(wall_offset_ns, ktime_mono_to_any(0, TK_OFFS_REAL) - slept_ns);
}

/*
 * @wait_ns is too long after a suspend that no tick has seen yet. The wait until now is too long if
 * this CPU was held up after it took the record's time. So the shorter is the truer.
 */
u64 cmdrec_checked_wait(u64 submitted_ns, u64 wait_ns)
{
	s64 shorter_ns = min_t(s64, wait_ns, ktime_get_mono_fast_ns() - submitted_ns);

	return submitted_ns ? clamp_t(s64, shorter_ns, 1, CMDREC_LATENCY_MAX) : 0;
}

void cmdrec_clock_read(union cmdrec_cell *anchor)
{
	unsigned long flags;

	*anchor = (union cmdrec_cell){ .rec.kind = CMDREC_KIND_ANCHOR };
	local_irq_save(flags);
	anchor->rec.time_ns = cmdrec_now();
	anchor->rec.anchor.dmesg_ns = local_clock();
	anchor->rec.anchor.wall_ns = anchor->rec.time_ns + READ_ONCE(wall_offset_ns);
	local_irq_restore(flags);
}

static bool drifted(const struct cmdrec_record *from, const struct cmdrec_record *to)
{
	s64 drift = (to->anchor.dmesg_ns - from->anchor.dmesg_ns) - (to->time_ns - from->time_ns);
	s64 step = (to->anchor.wall_ns - from->anchor.wall_ns) - (to->time_ns - from->time_ns);

	return abs(drift) > MAX_DRIFT_NS || abs(step) > MAX_DRIFT_NS;
}

void cmdrec_clock_tick(void)
{
	union cmdrec_cell now;

	cmdrec_clock_sync();
	cmdrec_clock_read(&now);
	cmdrec_ring_push(&cmdrec_root.now, &now);

	if (!kept.rec.kind || drifted(&kept.rec, &now.rec)) {
		/* Readers take the nearest anchor, so a jump needs one on either side. */
		if (previous.rec.time_ns != kept.rec.time_ns && drifted(&previous.rec, &now.rec))
			cmdrec_ring_push(&cmdrec_root.clock, &previous);
		cmdrec_ring_push(&cmdrec_root.clock, &now);
		kept = now;
	}
	previous = now;
}

int cmdrec_clock_init(void)
{
	int err = cmdrec_ring_create(&cmdrec_root.clock, CLOCK_CELLS);

	if (err)
		return err;
	err = cmdrec_ring_create(&cmdrec_root.now, 2);
	if (err) {
		cmdrec_ring_destroy(&cmdrec_root.clock);
		return err;
	}
	cmdrec_clock_tick();
	return 0;
}

void cmdrec_clock_exit(void)
{
	cmdrec_ring_destroy(&cmdrec_root.now);
	cmdrec_ring_destroy(&cmdrec_root.clock);
}
