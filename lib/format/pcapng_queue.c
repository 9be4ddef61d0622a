// SPDX-License-Identifier: GPL-2.0-or-later
/* Packets in order of time, as a binary heap. */
#include <stdlib.h>
#include <string.h>

#include "format/pcapng.h"

static bool earlier(const struct cmdrec_packet *a, const struct cmdrec_packet *b)
{
	return a->time_ns != b->time_ns ? a->time_ns < b->time_ns : a->order < b->order;
}

static bool make_room(struct cmdrec_queue *queue)
{
	size_t room = 2 * queue->room + 64;
	void *heap;

	if (queue->count < queue->room)
		return true;
	heap = reallocarray(queue->heap, room, sizeof(void *));
	if (!heap)
		return false;
	queue->heap = heap;
	queue->room = room;
	return true;
}

bool cmdrec_queue_add(struct cmdrec_queue *queue, const struct cmdrec_packet *packet)
{
	size_t size = sizeof(*packet) + strlen(packet->comment) + 1, at;
	struct cmdrec_packet *copy = make_room(queue) ? malloc(size) : NULL;

	if (!copy)
		return false;
	memcpy(copy, packet, size);
	copy->order = queue->added++;
	for (at = queue->count++; at && earlier(copy, queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
		queue->heap[at] = queue->heap[(at - 1) / 2];
	queue->heap[at] = copy;
	return true;
}

struct cmdrec_packet *cmdrec_queue_take(struct cmdrec_queue *queue, uint64_t time_ns)
{
	struct cmdrec_packet **heap = queue->heap, *first, *last;
	size_t at = 0;

	if (!queue->count || heap[0]->time_ns > time_ns)
		return NULL;
	first = heap[0];
	last = heap[--queue->count];
	for (size_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
		child += child + 1 < queue->count && earlier(heap[child + 1], heap[child]);
		if (!earlier(heap[child], last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return first;
}
