// SPDX-License-Identifier: GPL-2.0-or-later
/* Between the records' clock, the wall's and the kernel log's. */
#include <stdlib.h>
#include <string.h>

#include "capture/store.h"

#define STREAM_ANCHORS 256 /* the latest are kept, since a stream never ends */
#define STEP_MIN_NS    (CMDREC_NS_PER_S / 2)

/* @value, moved by as much as from @from to @to, and kept in range. */
static uint64_t shift(uint64_t value, uint64_t from, uint64_t to)
{
	if (to < from)
		return value - MIN(value, from - to);
	return value + MIN(UINT64_MAX - value, to - from);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

static int by_time(const void *a, const void *b)
{
	const struct cmdrec_timed_anchor *x = a, *y = b;
	int order = cmdrec_order(x->time_ns, y->time_ns);

	return order ? order : cmdrec_order(x->clocks.dmesg_ns, y->clocks.dmesg_ns);
}

void cmdrec_anchors_arrange(struct cmdrec_capture *cap)
{
	struct cmdrec_vector *vector = &cap->anchors;
	struct cmdrec_timed_anchor *anchors = vector->data;
	size_t kept = 1;

	if (!vector->count)
		return;
	qsort(anchors, vector->count, sizeof(*anchors), by_time);
	for (size_t i = 1; i < vector->count; i++)
		if (anchors[i].time_ns != anchors[kept - 1].time_ns)
			anchors[kept++] = anchors[i];
	vector->count = cap->priv->following ? MIN(kept, STREAM_ANCHORS) : kept;
	memmove(anchors, anchors + kept - vector->count, vector->count * sizeof(*anchors));
}

static uint64_t reading(const struct cmdrec_timed_anchor *anchor, bool dmesg)
{
	return dmesg ? anchor->clocks.dmesg_ns : anchor->time_ns;
}

/* The log's clock drifts, and stops during suspend, so the nearest anchor is the best. */
static struct cmdrec_timed_anchor nearest(const struct cmdrec_capture *cap, uint64_t ns, bool dmesg)
{
	const struct cmdrec_timed_anchor *anchors = cap->anchors.data;
	struct cmdrec_timed_anchor best = { cap->info.time_ns, cap->info.clocks };
	size_t count = cap->anchors.count, low = 0, high = count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (reading(&anchors[middle], dmesg) < ns)
			low = middle + 1;
		else
			high = middle;
	}
	for (size_t i = low ? low - 1 : 0; i <= low && i < count; i++)
		if (distance(reading(&anchors[i], dmesg), ns) < distance(reading(&best, dmesg), ns))
			best = anchors[i];
	return best;
}

uint64_t cmdrec_dmesg_ns(const struct cmdrec_capture *cap, uint64_t time_ns)
{
	struct cmdrec_timed_anchor anchor = nearest(cap, time_ns, false);

	return shift(anchor.clocks.dmesg_ns, anchor.time_ns, time_ns);
}

uint64_t cmdrec_from_dmesg_ns(const struct cmdrec_capture *cap, uint64_t dmesg_ns)
{
	struct cmdrec_timed_anchor anchor = nearest(cap, dmesg_ns, true);

	return shift(anchor.time_ns, anchor.clocks.dmesg_ns, dmesg_ns);
}

/* One anchor for all, so that a clock that was set during boot does not disorder the list. */
uint64_t cmdrec_wall_ns(const struct cmdrec_capture *cap, uint64_t time_ns)
{
	return shift(cap->info.clocks.wall_ns, cap->info.time_ns, time_ns);
}

uint64_t cmdrec_from_wall_ns(const struct cmdrec_capture *cap, uint64_t wall_ns)
{
	return shift(cap->info.time_ns, cap->info.clocks.wall_ns, wall_ns);
}

/* The boot clock is slewed with the wall's and counts suspend, so only a step parts the two. */
size_t cmdrec_clock_steps(const struct cmdrec_capture *cap, struct cmdrec_clock_step *latest)
{
	const struct cmdrec_timed_anchor *anchors = cap->anchors.data;
	const struct cmdrec_timed_anchor last = { cap->info.time_ns, cap->info.clocks };
	size_t count = 0;

	for (size_t i = 0; cap->count && i < cap->anchors.count; i++) {
		const struct cmdrec_timed_anchor *from = &anchors[i];
		const struct cmdrec_timed_anchor *to = i + 1 < cap->anchors.count ? from + 1 :
										    &last;
		uint64_t expected_ns = shift(from->clocks.wall_ns, from->time_ns, to->time_ns);
		uint64_t size_ns = distance(expected_ns, to->clocks.wall_ns);

		if (size_ns < STEP_MIN_NS || to->time_ns < from->time_ns ||
		    to->time_ns <= cap->entries[0].time_ns || !from->clocks.wall_ns ||
		    !to->clocks.wall_ns)
			continue;
		*latest = (struct cmdrec_clock_step){ from->time_ns, to->time_ns, size_ns,
						      to->clocks.wall_ns > expected_ns };
		count++;
	}
	return count;
}

uint64_t cmdrec_origin_ns(const struct cmdrec_capture *cap)
{
	return cap->info.flags & CMDREC_INFO_STREAM ? cap->priv->origin_ns : cap->info.time_ns;
}
