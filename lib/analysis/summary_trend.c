// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Whether a drive's failures are growing: the days on which it was watched, from its first failure
 * on, are split into two halves. Days that no input covers are left out, and not taken for quiet.
 */
#include <stdlib.h>

#include "analysis/summary_steps.h"

#define MORE_AT_LEAST 2 /* failures, as well as half as many again */

static const struct {
	const char *name;
	uint64_t ns;
} units[] = {
	{ "day", 86400 * CMDREC_NS_PER_S },
	{ "hour", 3600 * CMDREC_NS_PER_S },
	{ "minute", 60 * CMDREC_NS_PER_S },
};

/* For periods, and for bouts, which begin with one. */
static int by_start(const void *a, const void *b)
{
	return cmdrec_order(((const struct cmdrec_period *)a)->since_ns,
			    ((const struct cmdrec_period *)b)->since_ns);
}

/*
 * Numbers the units of time in which the drive was watched. The first failure is in the middle of
 * unit 0, so that what comes each night at about the same hour falls into one unit each.
 */
struct calendar {
	const struct cmdrec_period *watch, *end;
	uint64_t origin_ns, unit_ns;
	uint64_t next, watched; /* the first unit not yet looked at, and how many before it count */
};

static uint64_t unit_of(const struct calendar *calendar, uint64_t wall_ns)
{
	return (wall_ns - MIN(wall_ns, calendar->origin_ns)) / calendar->unit_ns;
}

/* How many watched units come before @unit, which is never less than at the last call. */
static uint64_t watched_before(struct calendar *calendar, uint64_t unit)
{
	for (; calendar->watch < calendar->end; calendar->watch++) {
		uint64_t first = MAX(unit_of(calendar, calendar->watch->since_ns), calendar->next);
		uint64_t end = unit_of(calendar, calendar->watch->until_ns) + 1;

		if (calendar->watch->until_ns < MAX(calendar->origin_ns, calendar->watch->since_ns))
			continue;
		if (first < MIN(end, unit)) {
			calendar->next = MIN(end, unit);
			calendar->watched += calendar->next - first;
		}
		if (end > unit)
			break;
	}
	return calendar->watched;
}

static bool is_clearly_more(uint64_t more, uint64_t less)
{
	return more >= less + MORE_AT_LEAST && 2 * more >= 3 * less;
}

static void compare_halves(struct cmdrec_drive *drive, uint64_t unit_ns)
{
	const struct cmdrec_period *watches = drive->watches.data;
	const struct cmdrec_bout *bouts = drive->bouts.data;
	uint64_t first_ns = bouts[0].when.since_ns;
	struct calendar calendar = { watches, watches + drive->watches.count,
				     first_ns - MIN(first_ns, unit_ns / 2), .unit_ns = unit_ns };
	struct calendar whole = calendar;
	uint64_t count = watched_before(&whole, UINT64_MAX);
	struct cmdrec_trend *trend = &drive->trend;

	trend->periods = count / 2; /* the middle one of an odd number is in neither half */
	for (size_t i = 0; i < drive->bouts.count; i++) {
		uint64_t at = watched_before(&calendar, unit_of(&calendar, bouts[i].when.since_ns));

		if (at < trend->periods)
			trend->earlier += MAX(bouts[i].failures, 1);
		else if (at >= count - trend->periods)
			trend->later += MAX(bouts[i].failures, 1);
	}
	if (is_clearly_more(trend->later, trend->earlier))
		trend->name = "growing";
	else if (!trend->periods || unit_ns < units[0].ns) /* a quiet hour reassures nobody */
		trend->name = "unknown";
	else
		trend->name = is_clearly_more(trend->earlier, trend->later) ? "easing" : "steady";
}

/* The unit is the longest in which the incidents are not all in one. */
static void find_trend(struct cmdrec_drive *drive)
{
	struct cmdrec_bout *bouts = drive->bouts.data;
	size_t count = drive->bouts.count;

	if (!cmdrec_incidents_of(drive))
		return;
	drive->trend.name = cmdrec_incidents_of(drive) == 1 || !drive->unrecorded ? "once" :
										    "unknown";
	if (drive->unrecorded)
		return;
	qsort(bouts, count, sizeof(*bouts), by_start);
	qsort(drive->watches.data, drive->watches.count, sizeof(struct cmdrec_period), by_start);
	for (size_t i = 0; i < sizeof(units) / sizeof(*units) && !drive->trend.unit; i++) {
		if (bouts[count - 1].when.since_ns - bouts[0].when.since_ns < units[i].ns / 2)
			continue;
		drive->trend.unit = units[i].name;
		compare_halves(drive, units[i].ns);
	}
}

static int by_bout(const void *a, const void *b)
{
	return cmdrec_order(((const struct cmdrec_spot *)a)->bout_ns,
			    ((const struct cmdrec_spot *)b)->bout_ns);
}

static int by_block(const void *a, const void *b)
{
	const struct cmdrec_spot *x = a, *y = b;

	return cmdrec_order(x->namespace, y->namespace) ?: cmdrec_order(x->first, y->first);
}

/* When the later half of the incidents that name blocks begins; 0 if there is only one. */
static uint64_t later_half_ns(struct cmdrec_spot *spots, size_t count)
{
	size_t bouts = 1, passed = 0;

	qsort(spots, count, sizeof(*spots), by_bout);
	for (size_t i = 1; i < count; i++)
		bouts += spots[i].bout_ns != spots[i - 1].bout_ns;
	for (size_t i = 1; i < count; i++)
		if (spots[i].bout_ns != spots[i - 1].bout_ns && ++passed == bouts / 2)
			return spots[i].bout_ns;
	return 0;
}

/* They are spreading if some place failed for the first time in that later half. */
static void find_pattern(struct cmdrec_drive *drive)
{
	struct cmdrec_spot *spots = drive->spots.data;
	size_t count = drive->spots.count;
	uint64_t later_ns = later_half_ns(spots, count);
	bool spreading = false;

	qsort(spots, count, sizeof(*spots), by_block);
	for (size_t i = 0, next; i < count; i = next) {
		struct cmdrec_period failed = { spots[i].bout_ns, spots[i].bout_ns };
		uint64_t last = spots[i].last;

		for (next = i + 1; next < count && spots[next].namespace == spots[i].namespace &&
				   spots[next].first <= last;
		     next++) {
			last = MAX(last, spots[next].last);
			failed.since_ns = MIN(failed.since_ns, spots[next].bout_ns);
			failed.until_ns = MAX(failed.until_ns, spots[next].bout_ns);
		}
		drive->blocks.places++;
		drive->blocks.repeated += failed.since_ns != failed.until_ns;
		spreading |= failed.since_ns >= later_ns;
	}
	if (later_ns)
		drive->blocks.pattern = spreading ? "spreading" : "same";
}

void cmdrec_drive_judge(struct cmdrec_drive *drive)
{
	find_trend(drive);
	if (drive->spots.count)
		find_pattern(drive);
}
