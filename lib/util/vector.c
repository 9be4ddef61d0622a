// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <string.h>

#include "util/compare.h"
#include "util/vector.h"

void *cmdrec_vector_room(struct cmdrec_vector *vector, size_t more, size_t size)
{
	if (!vector->data || vector->room - vector->count < more) {
		size_t room = MAX(vector->count + more, 2 * vector->room + 16);
		void *data = reallocarray(vector->data, room, size);

		if (!data)
			return NULL;
		vector->data = data;
		vector->room = room;
	}
	return (char *)vector->data + vector->count * size;
}

void *cmdrec_vector_push(struct cmdrec_vector *vector, size_t size)
{
	void *element = cmdrec_vector_room(vector, 1, size);

	if (!element)
		return NULL;
	vector->count++;
	return memset(element, 0, size);
}
