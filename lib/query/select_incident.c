// SPDX-License-Identifier: GPL-2.0-or-later
/* What --incident means: its device, from the start of its lead-up to its end. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "query/select.h"

#define LEAD_UP 64 /* as many commands as the module keeps for an incident */

static const char *scan_number(const char *text, uint32_t *number)
{
	size_t digits = strspn(text, "0123456789");

	*number = strtoul(text, NULL, 10);
	return digits && digits <= 9 && *number ? text + digits : NULL;
}

bool cmdrec_parse_incident(const char *text, struct cmdrec_incident_id *id)
{
	text = scan_number(text, &id->device);
	text = text && *text == '-' ? scan_number(text + 1, &id->number) : NULL;
	return text && !*text;
}

/* The index of its first entry, or -1. */
static ssize_t find_span(const struct cmdrec_capture *cap, struct cmdrec_incident_id id,
			 uint64_t *end_ns)
{
	struct cmdrec_item item;
	ssize_t first = -1;

	for (size_t i = 0; i < cap->count; i++) {
		if (cap->entries[i].rec->device != id.device)
			continue;
		cmdrec_decode(cap, i, &item);
		if (item.incident != id.number)
			continue;
		if (first < 0)
			first = (ssize_t)i;
		*end_ns = MAX(*end_ns, cmdrec_end_ns(item.rec));
	}
	return first;
}

/* The lead-up goes back no further than the end of the incident before. */
static uint64_t find_lead_up(const struct cmdrec_capture *cap, uint32_t device, ssize_t index)
{
	uint64_t begin_ns = cap->entries[index].time_ns, since_ns = begin_ns;
	struct cmdrec_item item;

	for (size_t count = 0; --index >= 0 && count < LEAD_UP;) {
		if (cap->entries[index].rec->device != device)
			continue;
		cmdrec_decode(cap, index, &item);
		if (item.bad)
			return MIN(begin_ns, MAX(since_ns, cmdrec_end_ns(item.rec) + 1));
		since_ns = item.time_ns;
		count += !item.is_event;
	}
	return since_ns;
}

enum cmdrec_status cmdrec_select_incident(struct cmdrec_view *view, struct cmdrec_incident_id id,
					  struct cmdrec_error *err)
{
	const struct cmdrec_capture *cap = view->cap;
	const struct cmdrec_device *device = cmdrec_device_by_id(cap, id.device);
	uint64_t end_ns = 0;
	ssize_t first = device ? find_span(cap, id, &end_ns) : -1;

	if (first < 0)
		return cmdrec_fail(err, CMDREC_USAGE,
				   "no record of incident %u-%u is here; --triage -v lists the "
				   "incidents",
				   id.device, id.number);
	if (view->some_devices && !view->device_selected[device->index])
		return cmdrec_fail(err, CMDREC_USAGE,
				   "incident %u-%u is on %s, which -d leaves out", id.device,
				   id.number, device->label);
	memset(view->device_selected, 0, cap->device_count * sizeof(*view->device_selected));
	view->device_selected[device->index] = true;
	view->some_devices = true;
	view->since_ns = MAX(view->since_ns, find_lead_up(cap, id.device, first));
	view->until_ns = MIN(view->until_ns, end_ns);
	return CMDREC_DONE;
}
