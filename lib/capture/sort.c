// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A merge sort for rings laid end to end. A ring is in order of completion, which is nearly the
 * order of issue, so most halves are found to be in order already. qsort() gains nothing from that.
 */
#include <stdlib.h>
#include <string.h>

#include "capture/store.h"

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of @count */
static void sort(struct cmdrec_entry *entries, size_t count, struct cmdrec_entry *spare)
{
	size_t half = count / 2, left = 0, right = half;

	if (count < 2)
		return;
	sort(entries, half, spare);
	sort(entries + half, count - half, spare);
	if (entries[half - 1].time_ns <= entries[half].time_ns)
		return;
	memcpy(spare, entries, half * sizeof(*spare));
	for (size_t to = 0; left < half; to++) {
		if (right < count && entries[right].time_ns < spare[left].time_ns)
			entries[to] = entries[right++];
		else
			entries[to] = spare[left++];
	}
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
