// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds loops by following the links between attempts. It keeps no state, so any order will do. */
#include <inttypes.h>
#include <stdio.h>

#include "query/fold.h"

/* Fewer attempts than this are clearer line by line. */
#define LOOP_MIN 3

static bool is_harmless_repeat(const struct cmdrec_record *rec)
{
	return cmdrec_is_command(rec) && !rec->error && rec->outcome != CMDREC_IN_FLIGHT &&
	       !(rec->flags & (CMDREC_F_BAD | CMDREC_F_FAILOVER)) &&
	       (rec->flags & CMDREC_F_RETRIED || rec->outcome == CMDREC_REQUEUED);
}

static bool are_alike(const struct cmdrec_record *a, const struct cmdrec_record *b)
{
	return is_harmless_repeat(a) && is_harmless_repeat(b) && a->outcome == b->outcome &&
	       a->device == b->device && !memcmp(&a->scsi, &b->scsi, sizeof(a->scsi));
}

static bool is_selected(const struct cmdrec_view *view, const struct cmdrec_record *rec)
{
	struct cmdrec_id id = { rec->time_ns, rec->cpu };

	return cmdrec_view_row(view, cmdrec_find(view->cap, id)) >= 0;
}

/* @other, if it is in the same loop as @rec; else NULL. */
static const struct cmdrec_record *if_in_loop(const struct cmdrec_view *view,
					      const struct cmdrec_record *rec,
					      const struct cmdrec_record *other)
{
	return other && are_alike(rec, other) && is_selected(view, other) ? other : NULL;
}

/* Counts the loop from @rec on, but stops once it has @enough attempts. */
static void measure(const struct cmdrec_view *view, const struct cmdrec_record *rec,
		    uint64_t enough, struct cmdrec_loop *loop)
{
	const struct cmdrec_record *first = rec, *next;

	for (loop->attempts = 0; rec && loop->attempts < enough;
	     rec = if_in_loop(view, rec, next)) {
		next = cmdrec_next_attempt(view->cap, rec);
		loop->attempts += 1 + (next ? cmdrec_skipped_before(view->cap, next) : 0);
		loop->duration_ns = (next ? next->time_ns : cmdrec_end_ns(rec)) - first->time_ns;
		loop->last = (struct cmdrec_id){ rec->time_ns, rec->cpu };
	}
}

/* Whether @rec is in a loop that is long enough. It looks no further either way than it must. */
static bool is_folded(const struct cmdrec_view *view, const struct cmdrec_record *rec)
{
	struct cmdrec_loop loop;

	if (!rec || !is_harmless_repeat(rec) || !is_selected(view, rec))
		return false;
	for (int i = 1; i < LOOP_MIN; i++)
		rec = if_in_loop(view, rec, cmdrec_previous_attempt(view->cap, rec)) ?: rec;
	measure(view, rec, LOOP_MIN, &loop);
	return loop.attempts >= LOOP_MIN;
}

enum cmdrec_fold cmdrec_fold(const struct cmdrec_view *view, const struct cmdrec_item *item,
			     struct cmdrec_loop *loop)
{
	const struct cmdrec_record *rec, *previous;
	ssize_t index;

	if (!item->retry_of.time_ns && !is_harmless_repeat(item->rec))
		return CMDREC_FOLD_NONE;
	/* With -f, an item may be a copy that has outlived its batch. */
	index = cmdrec_find(view->cap, (struct cmdrec_id){ item->rec->time_ns, item->rec->cpu });
	if (index < 0)
		return CMDREC_FOLD_NONE;
	rec = view->cap->entries[index].rec;
	previous = cmdrec_previous_attempt(view->cap, rec);
	if (!is_folded(view, rec))
		return is_folded(view, previous) ? CMDREC_FOLD_AFTER : CMDREC_FOLD_NONE;
	if (if_in_loop(view, rec, previous))
		return CMDREC_FOLD_REST;
	measure(view, rec, UINT64_MAX, loop);
	return CMDREC_FOLD_FIRST;
}

char *cmdrec_loop_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_loop *loop)
{
	char duration[CMDREC_VALUE_MAX];

	snprintf(buf, CMDREC_VALUE_MAX, "%" PRIu64 " attempts in %.20s", loop->attempts,
		 cmdrec_duration_words(duration, loop->duration_ns));
	return buf;
}
