// SPDX-License-Identifier: GPL-2.0-or-later
/* Packets in order of time, as a binary heap. */
#include <stdlib.h>
#include <string.h>

#include "format/pcapng.h"

static bool earlier(const struct cmdrec_packet *a, const struct cmdrec_packet *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->order < b->order;
}

bool cmdrec_queue_add(struct cmdrec_queue *queue, const struct cmdrec_packet *packet)
{
	size_t size = sizeof(*packet) + strlen(packet->comment) + 1, at;
	struct cmdrec_packet **heap, *copy;

	copy = cmdrec_vector_room(&queue->heap, 1, sizeof(void *)) ? malloc(size) : NULL;
	if (!copy)
		return false;
	memcpy(copy, packet, size);
	copy->order = queue->added++;
	heap = queue->heap.data;
	for (at = queue->heap.count++; at && earlier(copy, heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = copy;
	return true;
}

struct cmdrec_packet *cmdrec_queue_take(struct cmdrec_queue *queue, uint64_t time_ns)
{
	struct cmdrec_packet **heap = queue->heap.data, *first, *last;
	size_t at = 0;

	if (!queue->heap.count || heap[0]->time_ns > time_ns)
		return NULL;
	first = heap[0];
	last = heap[--queue->heap.count];
	for (size_t child = 1; child < queue->heap.count; at = child, child = 2 * at + 1) {
		child += child + 1 < queue->heap.count && earlier(heap[child + 1], heap[child]);
		if (!earlier(heap[child], last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return first;
}
