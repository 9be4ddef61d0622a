// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Joins captures of one boot. The latest says how things stand, and the others add what it has
 * forgotten. The complete window reaches back only as far as the parts' own windows overlap.
 */
#include <stdlib.h>
#include <string.h>

#include "capture/join_steps.h"
#include "capture/sections.h"

/* These are true of the whole only if they are true of every part. */
#define COMMON_FLAGS (CMDREC_INFO_BRIEF | CMDREC_INFO_REDACTED)

#define KEEP(to, from, field) memcpy((to)->field, (from)->field, sizeof((to)->field))

struct joined_device {
	struct cmdrec_window window, latest_window;
	uint64_t described_ns; /* the time of the part that its descriptor is from */
	bool named;	       /* some part that was not redacted has described it */
};

struct cmdrec_joiner *cmdrec_joiner_create(void)
{
	struct cmdrec_joiner *joiner = calloc(1, sizeof(*joiner));

	if (!joiner)
		return NULL;
	joiner->cap = cmdrec_capture_create();
	joiner->common_flags = COMMON_FLAGS;
	if (joiner->cap)
		return joiner;
	free(joiner);
	return NULL;
}

static bool is_selection(const struct cmdrec_capture *cap)
{
	return cap->info.flags & CMDREC_INFO_SELECTED;
}

/* Across a gap, only the later window is kept. A selection shows nothing to be complete. */
static void extend(struct cmdrec_window *window, const struct cmdrec_capture *part,
		   uint64_t since_ns)
{
	if (since_ns > part->until_ns || is_selection(part))
		return;
	if (window->until_ns && since_ns <= window->until_ns && window->since_ns <= part->until_ns)
		*window = (struct cmdrec_window){ MIN(window->since_ns, since_ns),
						  MAX(window->until_ns, part->until_ns) };
	else if (part->until_ns > window->until_ns)
		*window = (struct cmdrec_window){ since_ns, part->until_ns };
}

/* What was cleared stays on record if a capture from before the clearing has it. */
static void describe_device(struct cmdrec_capture *cap, struct cmdrec_device *device,
			    struct joined_device *joined, const struct cmdrec_capture *part,
			    struct cmdrec_device_info info)
{
	bool redacted = part->info.flags & CMDREC_INFO_REDACTED;

	if (!info.kind || part->info.time_ns < joined->described_ns)
		return;
	if (device->info.kind)
		info.cleared_ns = MIN(info.cleared_ns, device->info.cleared_ns);
	if (redacted && joined->named) {
		KEEP(&info, &device->info, serial);
		KEEP(&info, &device->info, wwid);
		KEEP(&info, &device->info, portal);
		KEEP(&info, &device->info, remote);
	}
	joined->named |= !redacted;
	joined->described_ns = part->info.time_ns;
	cmdrec_device_update(cap, device, &info);
}

static void join_devices(struct cmdrec_joiner *joiner, const struct cmdrec_capture *part,
			 bool is_latest)
{
	struct cmdrec_capture *cap = joiner->cap;

	for (size_t i = 0; i < part->device_count; i++) {
		const struct cmdrec_device *theirs = part->devices[i];
		struct cmdrec_device *device = cmdrec_device_get(cap, theirs->info.id);
		struct joined_device *joined;

		if (!device)
			continue;
		if (device->index == joiner->devices.count) {
			joined = cmdrec_store_push(cap, &joiner->devices, sizeof(*joined));
			if (!joined)
				return;
			joined->window = joiner->window; /* until now, it had no commands */
		}
		joined = (struct joined_device *)joiner->devices.data + device->index;
		describe_device(cap, device, joined, part, theirs->info);
		extend(&joined->window, part, theirs->complete_ns);
		if (is_latest)
			joined->latest_window = (struct cmdrec_window){ theirs->complete_ns,
									part->until_ns };
	}
}

static void take_info(struct cmdrec_joiner *joiner, const struct cmdrec_capture *part)
{
	struct cmdrec_capture *cap = joiner->cap;
	struct cmdrec_info info = part->info;

	if (joiner->parts > 1)
		info.cleared_ns = MIN(info.cleared_ns, cap->info.cleared_ns);
	if (!info.boot_id[0])
		KEEP(&info, &cap->info, boot_id);
	if (!info.host[0])
		KEEP(&info, &cap->info, host);
	cap->info = info;
	cap->priv->origin_ns = part->priv->origin_ns;
	joiner->latest_window = (struct cmdrec_window){ part->since_ns, part->until_ns };
	cmdrec_take_hooks(cap, part->hooks ?: (void *)"", part->hook_count * sizeof(*part->hooks));

	free(cap->waiters);
	cap->waiters = calloc(part->waiter_count + 1, sizeof(*cap->waiters));
	cap->out_of_memory |= !cap->waiters;
	cap->waiter_count = cap->waiters ? part->waiter_count : 0;
	for (size_t i = 0; i < cap->waiter_count; i++)
		cap->waiters[i] = part->waiters[i];
}

/* A dump has no mount points, and a selection only some of these. */
static void take_stack(struct cmdrec_capture *cap, const struct cmdrec_capture *part)
{
	const struct cmdrec_mount *mounts = part->mounts.data;

	if (part->parts.count && (!is_selection(part) || !cap->parts.count)) {
		cap->parts.count = 0;
		cmdrec_take_parts(cap, part->parts.data,
				  part->parts.count * sizeof(struct cmdrec_part));
	}
	if (!part->mounts.count || (is_selection(part) && cap->mounts.count))
		return;
	cmdrec_forget_mounts(cap);
	for (size_t i = 0; i < part->mounts.count; i++) {
		struct cmdrec_mount *copy = cmdrec_store_push(cap, &cap->mounts, sizeof(*copy));

		if (!copy)
			return;
		*copy = mounts[i];
		copy->path = strdup(mounts[i].path);
		cap->out_of_memory |= !copy->path;
	}
}

/* Whether no earlier part has brought @key. */
static bool is_new(struct cmdrec_joiner *joiner, struct cmdrec_map *seen, uint64_t key)
{
	uint32_t part = cmdrec_map_get(seen, key);

	if (!part)
		joiner->cap->out_of_memory |= !cmdrec_map_add(seen, key, joiner->parts);
	return !part || part == joiner->parts;
}

static void join_anchors(struct cmdrec_joiner *joiner, const struct cmdrec_capture *part)
{
	const struct cmdrec_timed_anchor *anchors = part->anchors.data;
	struct cmdrec_capture *cap = joiner->cap;

	for (size_t i = 0; i < part->anchors.count; i++) {
		struct cmdrec_timed_anchor *copy = NULL;

		if (is_new(joiner, &joiner->anchors, anchors[i].time_ns))
			copy = cmdrec_store_push(cap, &cap->anchors, sizeof(*copy));
		if (copy)
			*copy = anchors[i];
	}
}

static void join_log(struct cmdrec_joiner *joiner, const struct cmdrec_log *theirs)
{
	struct cmdrec_log *log = &joiner->cap->log;

	log->info.flags |= theirs->info.flags;
	log->info.error = theirs->info.error ?: log->info.error;
	log->info.omitted = MAX(log->info.omitted, theirs->info.omitted);
	for (size_t i = 0; i < theirs->count; i++) {
		const struct cmdrec_log_line *line = &theirs->lines[i];

		if (is_new(joiner, &joiner->lines,
			   cmdrec_hash_text(line->text) + (line->dmesg_ns ?: line->time_ns)))
			joiner->cap->out_of_memory |= !cmdrec_log_add(log, line);
	}
}

void cmdrec_joiner_add(struct cmdrec_joiner *joiner, const struct cmdrec_capture *part)
{
	struct cmdrec_capture *cap = joiner->cap;
	bool is_latest = part->info.time_ns >= cap->info.time_ns;

	if (cap->out_of_memory)
		return;
	cap->joined += !joiner->parts++ || part->info.time_ns != cap->info.time_ns;
	cap->damaged |= part->damaged;
	joiner->common_flags &= part->info.flags;
	join_devices(joiner, part, is_latest);
	extend(&joiner->window, part, part->since_ns);
	if (is_latest) {
		take_info(joiner, part);
		take_stack(cap, part);
	}
	join_anchors(joiner, part);
	join_log(joiner, &part->log);
	cmdrec_join_records(joiner, part);
}

/* A window counts only if it reaches the end. A selection has its own, as it had alone. */
static uint64_t complete_since(const struct cmdrec_capture *cap, struct cmdrec_window joined,
			       struct cmdrec_window latest)
{
	struct cmdrec_window window = is_selection(cap) ? latest : joined;

	return window.until_ns >= (cap->info.stopped_ns ?: cap->info.time_ns) ? window.since_ns :
										CMDREC_NEVER;
}

static void close_windows(struct cmdrec_joiner *joiner)
{
	const struct joined_device *joined = joiner->devices.data;
	struct cmdrec_capture *cap = joiner->cap;
	bool lists_all = !is_selection(cap) && !cap->damaged;

	cap->priv->rings_ns = complete_since(cap, joiner->window, joiner->latest_window);
	for (size_t i = 0; i < joiner->devices.count; i++) {
		struct cmdrec_device_info *info = &cap->devices[i]->info;

		info->complete_ns = complete_since(cap, joined[i].window, joined[i].latest_window);
		/* The module forgets only devices that are gone. */
		if (lists_all && info->kind && !info->removed_ns &&
		    joined[i].described_ns < cap->info.time_ns)
			info->removed_ns = cap->info.time_ns;
	}
}

struct cmdrec_capture *cmdrec_joiner_finish(struct cmdrec_joiner *joiner)
{
	struct cmdrec_capture *cap = joiner->cap;

	free(joiner->entries.slots);
	free(joiner->details.slots);
	free(joiner->anchors.slots);
	free(joiner->lines.slots);
	cap->info.flags = (cap->info.flags & ~COMMON_FLAGS) | joiner->common_flags;
	if (cap->log.count)
		cap->log.info.flags &= ~CMDREC_LOG_REDACTED;
	if (!cap->out_of_memory) {
		close_windows(joiner);
		cmdrec_join_settle(joiner);
		cmdrec_merge(cap);
	}
	free(joiner->devices.data);
	free(joiner->sightings.data);
	free(joiner);
	if (!cap->out_of_memory)
		return cap;
	cmdrec_capture_free(cap);
	return NULL;
}
