/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Holds things until their time comes. Zeros are an empty queue, and free(.heap.data) ends it. */
#ifndef CMDREC_LIB_QUEUE_H
#define CMDREC_LIB_QUEUE_H

#include <stdbool.h>
#include <stdint.h>

#include "util/vector.h"

struct cmdrec_queue {
	struct cmdrec_vector heap;
	uint64_t added; /* so far; things of the same time leave in the order they came */
};

/* @thing is not NULL. False if out of memory. */
bool cmdrec_queue_add(struct cmdrec_queue *queue, uint64_t time_ns, void *thing);
/* Removes the earliest thing; NULL if there is none up to @time_ns. */
void *cmdrec_queue_take(struct cmdrec_queue *queue, uint64_t time_ns);

#endif
