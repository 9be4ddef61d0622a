// SPDX-License-Identifier: GPL-2.0-or-later
/* Merges the rings, which overlap, into one list, and finds from when that list is complete. */
#include <stdlib.h>

#include "capture/store.h"

#define MARKED_FLAGS                                                               \
	(CMDREC_F_BAD | CMDREC_F_TIMED_OUT | CMDREC_F_FAILOVER | CMDREC_F_DETAIL | \
	 CMDREC_F_RECOVERY)

static int by_cpu(const void *a, const void *b)
{
	return cmdrec_order(((const struct cmdrec_entry *)a)->rec->cpu,
			    ((const struct cmdrec_entry *)b)->rec->cpu);
}

/* Moves the best copy of each of @count records that share a time to @to. Returns the new end. */
static struct cmdrec_entry *keep_best(struct cmdrec_entry *to, struct cmdrec_entry *group,
				      size_t count)
{
	if (count > 1)
		qsort(group, count, sizeof(*group), by_cpu);
	*to = group[0];
	for (size_t i = 1; i < count; i++) {
		if (group[i].rec->cpu != to->rec->cpu)
			*++to = group[i];
		else if (group[i].rec->copy_rank > to->rec->copy_rank)
			*to = group[i];
	}
	return to + 1;
}

static void sort_unique(struct cmdrec_capture *cap, struct cmdrec_vector *vector)
{
	struct cmdrec_entry *entries = vector->data, *to = entries;
	size_t count = vector->count;

	if (!count)
		return;
	cap->out_of_memory |= !cmdrec_sort(entries, count);
	for (size_t i = 0, same; i < count; i += same) {
		for (same = 1; i + same < count; same++)
			if (entries[i + same].time_ns != entries[i].time_ns)
				break;
		to = keep_best(to, entries + i, same);
	}
	vector->count = to - entries;
}

/* Makes a stand-in where the descriptor is gone. NULL for an event that has no device. */
static const struct cmdrec_device *device_for(struct cmdrec_capture *cap, struct cmdrec_record *rec)
{
	const struct cmdrec_device *device;

	if (!rec->device && !cmdrec_is_command(rec))
		return NULL;
	device = cmdrec_device_get(cap, rec->device);
	if (device)
		return device;
	rec->device = 0;
	return cmdrec_is_command(rec) ? cmdrec_device_get(cap, 0) : NULL;
}

static bool was_cleared(const struct cmdrec_capture *cap, const struct cmdrec_record *rec,
			const struct cmdrec_device *device)
{
	uint64_t end_ns = cmdrec_end_ns(rec);

	return end_ns < cap->info.cleared_ns || (device && end_ns < device->info.cleared_ns);
}

static bool needs_linking(const struct cmdrec_record *rec, const struct cmdrec_device *device)
{
	return rec->flags & MARKED_FLAGS || rec->outcome != CMDREC_OK || !device ||
	       cmdrec_is_abort(rec) || rec->kind == CMDREC_KIND_EVENT ||
	       cmdrec_class_of(&device->info)->is_port;
}

/* Makes the entries from what was not cleared, and lists the few that need linking in @marked. */
static void make_entries(struct cmdrec_capture *cap, struct cmdrec_vector *marked)
{
	struct cmdrec_entry *entries = cap->priv->entries.data;
	size_t count = cap->priv->entries.count, kept = 0;

	for (size_t i = 0; i < count && !cap->out_of_memory; i++) {
		struct cmdrec_record *rec = cmdrec_writable(entries[i].rec);
		const struct cmdrec_device *device = device_for(cap, rec);

		if (i + CMDREC_PREFETCH_AHEAD < count)
			cmdrec_prefetch(entries[i + CMDREC_PREFETCH_AHEAD].rec);
		rec->note_number = 0;
		if (rec->outcome == CMDREC_IN_FLIGHT) /* its latency is its age */
			rec->latency_ns = MIN(MAX(cap->until_ns, rec->time_ns) - rec->time_ns,
					      CMDREC_LATENCY_MAX);
		else if (was_cleared(cap, rec, device))
			continue;
		if (device)
			cmdrec_stored(device)->has_records = true;
		if (needs_linking(rec, device)) {
			uint32_t *index = cmdrec_store_push(cap, marked, sizeof(*index));

			if (index)
				*index = kept;
		}
		entries[kept++] = entries[i];
	}
	cap->entries = entries;
	cap->count = kept;
}

/* The earliest time at which any complete window can start, whatever the rings hold. */
static uint64_t earliest_ns(const struct cmdrec_capture *cap)
{
	const struct cmdrec_info *info = &cap->info;
	uint64_t ns = MAX(info->started_ns, info->cleared_ns);

	if (cap->priv->has_gaps || info->flags & CMDREC_INFO_BRIEF ||
	    info->losses[CMDREC_LOSS_DUMP] || (!info->started_ns && !cap->count))
		return CMDREC_NEVER;
	if (info->flags & CMDREC_INFO_STREAM)
		ns = MAX(ns, cap->priv->origin_ns);
	return ns;
}

static bool has_own_history(const struct cmdrec_capture *cap, const struct cmdrec_device *device)
{
	if (!device->info.kind || !cap->info.device_depth || cap->info.flags & CMDREC_INFO_STREAM ||
	    device->info.flags & CMDREC_DEV_NO_RINGS)
		return false;
	return cmdrec_stored(device)->has_shards || !(device->info.flags & CMDREC_DEV_LATE_RINGS);
}

static void find_windows(struct cmdrec_capture *cap)
{
	const struct cmdrec_info *info = &cap->info;
	uint64_t floor_ns = earliest_ns(cap);

	cap->since_ns = MAX(floor_ns, cap->priv->rings_ns);
	if (info->losses[CMDREC_LOSS_RING] || info->losses[CMDREC_LOSS_STREAM])
		cap->since_ns = MAX(cap->since_ns, info->last_loss_ns);

	for (size_t i = 0; i < cap->device_count; i++) {
		struct cmdrec_device *device = cap->devices[i];
		uint64_t ns = cap->since_ns;

		if (device->info.complete_ns)
			ns = device->info.complete_ns;
		else if (has_own_history(cap, device))
			ns = MIN(ns, cmdrec_stored(device)->shards_ns);
		device->complete_ns = MAX(MAX(ns, floor_ns), device->info.cleared_ns);
	}
}

void cmdrec_merge(struct cmdrec_capture *cap)
{
	struct cmdrec_capture_private *priv = cap->priv;
	struct cmdrec_vector marked = { 0 };

	cap->until_ns = cap->info.stopped_ns ? cap->info.stopped_ns : cap->info.time_ns;
	cmdrec_capture_describe(cap);
	cmdrec_anchors_arrange(cap);
	sort_unique(cap, &priv->entries);
	sort_unique(cap, &priv->details);
	sort_unique(cap, &priv->unknown);
	cmdrec_count_skipped(cap, priv->unknown.count);
	make_entries(cap, &marked);
	if (!cap->out_of_memory) {
		cmdrec_devices_arrange(cap);
		find_windows(cap);
		cmdrec_log_link(cap);
		cmdrec_link(cap, marked.data, marked.count);
		cmdrec_number_incidents(cap, marked.data, marked.count);
	}
	free(marked.data);
}

static int by_id(const void *key, const void *element)
{
	const struct cmdrec_entry *entry = element;
	const struct cmdrec_id *id = key;

	return cmdrec_order(id->time_ns, entry->time_ns) ?: cmdrec_order(id->cpu, entry->rec->cpu);
}

ssize_t cmdrec_find(const struct cmdrec_capture *cap, struct cmdrec_id id)
{
	const struct cmdrec_entry *entry =
		cap->count ? bsearch(&id, cap->entries, cap->count, sizeof(*entry), by_id) : NULL;

	return entry ? entry - cap->entries : -1;
}
