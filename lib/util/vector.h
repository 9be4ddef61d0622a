/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An array that grows. Zeros are an empty one, and free(.data) ends it. */
#ifndef CMDREC_LIB_VECTOR_H
#define CMDREC_LIB_VECTOR_H

#include <stddef.h>

struct cmdrec_vector {
	void *data;
	size_t count, room;
};

/* Room for @more elements after .count, which is the caller's to raise. NULL if out of memory. */
void *cmdrec_vector_room(struct cmdrec_vector *vector, size_t more, size_t size);
/* A new element of zeros, or NULL. */
void *cmdrec_vector_push(struct cmdrec_vector *vector, size_t size);

#endif
