// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the moments at which incidents began on several hosts: a sign of something that they share. */
#include <stdlib.h>

#include "analysis/summary_steps.h"

/* Hosts notice at different times, by their timeouts, and their clocks differ a little. */
#define SLACK_NS (60 * CMDREC_NS_PER_S)
/* An incident that goes on for hours would otherwise coincide with every other. */
#define REACH_NS (600 * CMDREC_NS_PER_S)

static int by_start(const void *a, const void *b)
{
	const struct cmdrec_bout *x = a, *y = b;

	return cmdrec_order(x->when.since_ns, y->when.since_ns) ?: strverscmp(x->host, y->host);
}

static int by_host(const void *a, const void *b)
{
	const struct cmdrec_bout *x = a, *y = b;

	return strverscmp(x->host, y->host) ?: strverscmp(x->name, y->name) ?: by_start(a, b);
}

static bool gather(struct cmdrec_summary *summary)
{
	for (size_t i = 0; i < summary->drives.count; i++) {
		const struct cmdrec_vector *own = &cmdrec_drive_at(summary, i)->bouts;
		void *room;

		if (!own->count)
			continue;
		room = cmdrec_vector_room(&summary->bouts, own->count, sizeof(struct cmdrec_bout));
		if (!room)
			return false;
		memcpy(room, own->data, own->count * sizeof(struct cmdrec_bout));
		summary->bouts.count += own->count;
	}
	return true;
}

static void add_coincidence(struct cmdrec_summary *summary, struct cmdrec_bout *bouts, size_t count)
{
	struct cmdrec_coincidence *moment = cmdrec_summary_push(summary, &summary->coincidences,
								sizeof(*moment));

	if (!moment)
		return;
	*moment = (struct cmdrec_coincidence){ bouts->when, bouts, count, 0 };
	qsort(bouts, count, sizeof(*bouts), by_host);
	for (size_t i = 0; i < count; i++) {
		moment->hosts += !i || bouts[i].host != bouts[i - 1].host;
		moment->when.until_ns = MAX(moment->when.until_ns, bouts[i].when.until_ns);
	}
}

void cmdrec_find_coincidences(struct cmdrec_summary *summary)
{
	struct cmdrec_bout *bouts;
	size_t count, other = 0; /* the first after bouts[i] that is of another host */

	summary->out_of_memory |= !gather(summary);
	bouts = summary->bouts.data;
	count = summary->bouts.count;
	if (count)
		qsort(bouts, count, sizeof(*bouts), by_start);
	for (size_t i = 0, end; i < count; i = end) {
		uint64_t reach_ns = MIN(bouts[i].when.until_ns, bouts[i].when.since_ns + REACH_NS) +
				    SLACK_NS;

		for (other = MAX(other, i); other < count && bouts[other].host == bouts[i].host;)
			other++;
		end = i + 1;
		if (other == count || bouts[other].when.since_ns > reach_ns)
			continue;
		for (end = other; end < count && bouts[end].when.since_ns <= reach_ns;)
			end++;
		add_coincidence(summary, bouts + i, end - i);
	}
}
