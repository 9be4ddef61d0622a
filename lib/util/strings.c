// SPDX-License-Identifier: GPL-2.0-or-later
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "util/strings.h"

struct string {
	const char *text; /* the copy, which follows in the same allocation */
	ssize_t number;
};

static int by_text(const void *a, const void *b)
{
	return strcmp(((const struct string *)a)->text, ((const struct string *)b)->text);
}

ssize_t cmdrec_strings_find(const struct cmdrec_strings *strings, const char *text)
{
	struct string key = { .text = text }, **found = tfind(&key, &strings->tree, by_text);

	return found ? (*found)->number : -1;
}

ssize_t cmdrec_strings_add(struct cmdrec_strings *strings, const char *text)
{
	ssize_t number = cmdrec_strings_find(strings, text);
	struct string *new;
	const char **slot;

	if (number >= 0)
		return number;
	slot = cmdrec_vector_room(&strings->texts, 1, sizeof(*slot));
	new = slot ? malloc(sizeof(*new) + strlen(text) + 1) : NULL;
	if (!new)
		return -1;
	new->text = *slot = memcpy(new + 1, text, strlen(text) + 1);
	if (tsearch(new, &strings->tree, by_text))
		return new->number = (ssize_t)strings->texts.count++;
	free(new);
	return -1;
}

void cmdrec_strings_free(struct cmdrec_strings *strings)
{
	tdestroy(strings->tree, free);
	free(strings->texts.data);
}
