// SPDX-License-Identifier: GPL-2.0-or-later
/* Short names that tell devices apart. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/label.h"

static int by_name(const void *a, const void *b)
{
	const struct cmdrec_device *const *x = a, *const *y = b;

	return strcmp((*x)->name, (*y)->name);
}

static char *label_of(const struct cmdrec_device *device, bool shared)
{
	char *label;
	int length;

	if (shared && device->info.removed_ns)
		length = asprintf(&label, "%s#%u", device->name, device->info.id);
	else if (shared && *device->path_name)
		length = asprintf(&label, "%s via %s", device->name, device->path);
	else
		return strdup(device->name);
	return length < 0 ? NULL : label;
}

char **cmdrec_labels_create(const struct cmdrec_capture *cap)
{
	size_t count = cap->device_count;
	const struct cmdrec_device **sorted = calloc(count + 1, sizeof(void *));
	char **labels = calloc(count + 1, sizeof(*labels));
	bool ok = sorted && labels;

	for (size_t i = 0; ok && i < count; i++)
		sorted[i] = cap->devices[i];
	if (ok)
		qsort(sorted, count, sizeof(void *), by_name);
	for (size_t i = 0; ok && i < count; i++) {
		const struct cmdrec_device *device = cap->devices[i];
		const struct cmdrec_device **at = bsearch(&device, sorted, count, sizeof(void *),
							  by_name);
		bool shared = (at > sorted && !by_name(at - 1, at)) ||
			      (at + 1 < sorted + count && !by_name(at, at + 1));

		labels[i] = label_of(device, shared);
		ok = labels[i];
	}
	free(sorted);
	if (ok)
		return labels;
	cmdrec_labels_destroy(labels);
	return NULL;
}

void cmdrec_labels_destroy(char **labels)
{
	for (char **label = labels; label && *label; label++)
		free(*label);
	free(labels);
}
