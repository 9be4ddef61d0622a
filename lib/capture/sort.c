// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A merge sort for rings laid end to end. A ring is in order of completion, so it is nearly in
 * order of issue: each merge leaves alone the ends that do not overlap, and within one ring that
 * is nearly everything.
 */
#include <stdlib.h>
#include <string.h>

#include "capture/store.h"

#define SHORT_RUN 32

static void insertion_sort(struct cmdrec_entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct cmdrec_entry entry = entries[i];
		size_t at = i;

		for (; at && entries[at - 1].time_ns > entry.time_ns; at--)
			entries[at] = entries[at - 1];
		entries[at] = entry;
	}
}

static size_t count_until(const struct cmdrec_entry *entries, size_t count, uint64_t time_ns)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = (low + count) / 2;

		if (entries[middle].time_ns <= time_ns)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

static void merge(struct cmdrec_entry *entries, size_t half, size_t count,
		  struct cmdrec_entry *spare)
{
	size_t settled = count_until(entries, half, entries[half].time_ns);
	const struct cmdrec_entry *left = spare, *left_end = spare + half - settled;
	const struct cmdrec_entry *right = entries + half, *right_end = entries + count;
	struct cmdrec_entry *to = entries + settled;

	memcpy(spare, to, (half - settled) * sizeof(*to));
	/* No branch on the comparison: two CPUs take turns in a way that none could predict. */
	while (left < left_end && right < right_end) {
		bool from_right = right->time_ns < left->time_ns;

		*to++ = *(from_right ? right : left);
		right += from_right;
		left += !from_right;
	}
	memcpy(to, left, (left_end - left) * sizeof(*to));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of @count */
static void sort(struct cmdrec_entry *entries, size_t count, struct cmdrec_entry *spare)
{
	size_t half = count / 2;

	if (count <= SHORT_RUN) {
		insertion_sort(entries, count);
		return;
	}
	sort(entries, half, spare);
	sort(entries + half, count - half, spare);
	if (entries[half - 1].time_ns > entries[half].time_ns)
		merge(entries, half, count, spare);
}

bool cmdrec_sort(struct cmdrec_entry *entries, size_t count)
{
	struct cmdrec_entry *spare = malloc((count / 2 + 1) * sizeof(*spare));

	if (!spare)
		return false;
	sort(entries, count, spare);
	free(spare);
	return true;
}
