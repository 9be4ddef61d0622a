// SPDX-License-Identifier: GPL-2.0-or-later
/* Short names that tell devices apart. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/label.h"
#include "util/strings.h"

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
	struct cmdrec_strings seen = { 0 }, shared = { 0 };
	char **labels = calloc(cap->device_count + 1, sizeof(*labels));
	bool ok = labels;

	for (size_t i = 0; ok && i < cap->device_count; i++) {
		const char *name = cap->devices[i]->name;

		/* A head is the same disk as its paths, to a user. */
		if (cmdrec_class_of(&cap->devices[i]->info)->is_head || cap->devices[i]->unlisted)
			continue;
		ok = cmdrec_strings_add(cmdrec_strings_find(&seen, name) < 0 ? &seen : &shared,
					name) >= 0;
	}
	for (size_t i = 0; ok && i < cap->device_count; i++) {
		labels[i] = label_of(cap->devices[i],
				     cmdrec_strings_find(&shared, cap->devices[i]->name) >= 0);
		ok = labels[i];
	}
	cmdrec_strings_free(&seen);
	cmdrec_strings_free(&shared);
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
