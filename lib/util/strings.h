/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers each distinct string, from 0, in the order that they come. Zeros are an empty table. */
#ifndef CMDREC_LIB_STRINGS_H
#define CMDREC_LIB_STRINGS_H

#include <sys/types.h>

#include "util/vector.h"

struct cmdrec_strings {
	struct cmdrec_vector texts; /* pointers to the table's own copies, by number */
	void *tree;
};

/* The number of @text; -1 if it is not there. */
ssize_t cmdrec_strings_find(const struct cmdrec_strings *strings, const char *text);
/* The same, but adds it if it is new; -1 if out of memory. */
ssize_t cmdrec_strings_add(struct cmdrec_strings *strings, const char *text);
void cmdrec_strings_free(struct cmdrec_strings *strings);

static inline const char *cmdrec_strings_at(const struct cmdrec_strings *strings, size_t number)
{
	return ((const char **)strings->texts.data)[number];
}

#endif
