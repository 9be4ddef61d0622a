// SPDX-License-Identifier: GPL-2.0-or-later
/* A queue in order of time, as a binary heap. */
#include "util/queue.h"

struct node {
	uint64_t time_ns, order;
	void *thing;
};

static bool earlier(const struct node *a, const struct node *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->order < b->order;
}

bool cmdrec_queue_add(struct cmdrec_queue *queue, uint64_t time_ns, void *thing)
{
	struct node new = { time_ns, queue->added++, thing }, *heap;
	size_t at = queue->heap.count;

	if (!cmdrec_vector_push(&queue->heap, sizeof(new)))
		return false;
	for (heap = queue->heap.data; at && earlier(&new, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = new;
	return true;
}

void *cmdrec_queue_take(struct cmdrec_queue *queue, uint64_t time_ns)
{
	struct node *heap = queue->heap.data, first, last;
	size_t at = 0;

	if (!queue->heap.count || heap[0].time_ns > time_ns)
		return NULL;
	first = heap[0];
	last = heap[--queue->heap.count];
	for (size_t child = 1; child < queue->heap.count; at = child, child = 2 * at + 1) {
		child += child + 1 < queue->heap.count && earlier(&heap[child + 1], &heap[child]);
		if (!earlier(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return first.thing;
}
