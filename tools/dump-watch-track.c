// SPDX-License-Identifier: GPL-2.0-or-later
/* Learns from one look at the brief file after another when trouble begins, and when it settles. */
#include <search.h>
#include <stdlib.h>

#include "analysis/triage.h"
#include "watch.h"

/* One look. */
struct look {
	struct cmdrec_tracker *tracker;
	const struct cmdrec_capture *cap;
	/* At the first look at a module, when an earlier capture was made; else 0. */
	uint64_t saved_ns;
};

static int by_id(const void *a, const void *b)
{
	const struct cmdrec_track *x = a, *y = b;

	return (x->id > y->id) - (x->id < y->id);
}

struct cmdrec_track *cmdrec_track_of(const struct cmdrec_tracker *tracker,
				     const struct cmdrec_device *device)
{
	struct cmdrec_track **found;

	if (!device)
		return NULL;
	found = tfind(&(struct cmdrec_track){ .id = device->info.id }, &tracker->tracks, by_id);
	return found ? *found : NULL;
}

static int outage_kind(const struct cmdrec_record *rec)
{
	if (rec->kind != CMDREC_KIND_EVENT)
		return -1;
	if (rec->event.type == CMDREC_EV_STALL)
		return 0;
	return rec->event.type == CMDREC_EV_CONNECTION_LOST ? 1 : -1;
}

struct cmdrec_outages *cmdrec_outages_of(struct cmdrec_track *track,
					 const struct cmdrec_record *rec)
{
	int kind = outage_kind(rec);

	return track && kind >= 0 ? &track->outages[kind] : NULL;
}

/*
 * The device's track, which is made if need be. A new one takes as already seen any trouble that
 * an earlier watcher saved, or that the user cleared.
 */
static struct cmdrec_track *get_track(const struct look *look, const struct cmdrec_device *device)
{
	uint64_t cleared_ns = MAX(look->cap->info.cleared_ns, device->info.cleared_ns);
	uint64_t known_ns = MAX(look->saved_ns, cleared_ns), end_ns = cmdrec_last_bad_ns(device);
	struct cmdrec_track *track = cmdrec_track_of(look->tracker, device);

	if (track)
		return track;
	track = calloc(1, sizeof(*track));
	if (!track)
		return NULL;
	track->id = device->info.id;
	for (size_t i = 0; i < CMDREC_OUTAGE_KINDS; i++)
		track->outages[i].told_end_ns = known_ns;
	if (end_ns <= known_ns) {
		track->seen = device->info.incident;
		track->logged = track->seen.number;
		track->open = end_ns > cleared_ns &&
			      end_ns + CMDREC_INCIDENT_GAP_NS > look->saved_ns &&
			      !look->tracker->names->settled;
	}
	if (tsearch(track, &look->tracker->tracks, by_id))
		return track;
	free(track);
	return NULL;
}

static void note_new_trouble(struct cmdrec_tracker *tracker, struct cmdrec_track *track)
{
	track->open = track->announce = tracker->begun = true;
	track->settled = false;
}

static bool was_stuck(const struct look *look, const struct cmdrec_track *track)
{
	return track->stuck_ns &&
	       look->cap->info.time_ns <= track->stuck_ns + CMDREC_INCIDENT_GAP_NS;
}

/* When a command or a step that is in flight became trouble. */
static uint64_t stuck_since_ns(const struct cmdrec_capture *cap, const struct cmdrec_item *item)
{
	bool on_disk = item->device->info.flags & CMDREC_DEV_DISK;

	if (item->is_event && item->rec->event.type == CMDREC_EV_STALL)
		return item->time_ns + cap->info.stall_ms * CMDREC_NS_PER_MS;
	if (item->is_event)
		return item->time_ns;
	return item->time_ns +
	       (cmdrec_slow_ns(item->rec, on_disk, cap->info.slow_ms, cap->info.hz) ?:
			item->timeout_ns);
}

static void note_stuck(const struct look *look, const struct cmdrec_item *item)
{
	struct cmdrec_track *track = get_track(look, item->device);
	struct cmdrec_outages *outages = cmdrec_outages_of(track, item->rec);
	bool saved = stuck_since_ns(look->cap, item) < look->saved_ns;

	if (!track)
		return;
	if (!track->open && !saved)
		note_new_trouble(look->tracker, track);
	track->open = true;
	if (outages) {
		outages->open_ns = item->time_ns;
		if (saved)
			outages->told_ns = item->time_ns;
		/* The incident's capture may be from before anything hung. */
		else if (!was_stuck(look, track))
			look->tracker->begun = true;
	}
	track->stuck_ns = look->cap->info.time_ns;
}

/*
 * Whether an entry of the in-flight table shows that trouble is not over. A busy disk always has
 * young commands there. But an attempt that has ended stays too, until its request is retried or
 * fails, and a blocked transport can make that take minutes.
 */
static bool still_waits(const struct look *look, const struct cmdrec_item *item)
{
	const struct cmdrec_track *track = cmdrec_track_of(look->tracker, item->device);

	if (item->bad || item->is_event)
		return true;
	if (!track || !track->open || item->rec->flags & CMDREC_F_MANAGEMENT)
		return false;
	return item->time_ns <= cmdrec_last_bad_ns(item->device) + item->wait_ns ||
	       item->time_ns + CMDREC_INCIDENT_GAP_NS < look->cap->info.time_ns;
}

static void note_table(const struct look *look, const struct cmdrec_view *view)
{
	struct cmdrec_item item;

	for (size_t i = 0; i < view->count; i++) {
		cmdrec_decode(look->cap, view->selected[i], &item);
		if (!item.device)
			continue;
		if (item.outcome == CMDREC_IN_FLIGHT && (item.bad || outage_kind(item.rec) >= 0))
			note_stuck(look, &item);
		if (still_waits(look, &item))
			look->tracker->waited_ns = look->cap->info.time_ns;
	}
}

static void note_outages(struct cmdrec_tracker *tracker, struct cmdrec_track *track)
{
	for (size_t i = 0; i < CMDREC_OUTAGE_KINDS; i++) {
		tracker->outage_news |= track->outages[i].open_ns != track->outages[i].told_ns;
		track->outages[i].open_ns = 0;
	}
}

static void note_device(const struct look *look, struct cmdrec_track *track,
			const struct cmdrec_device *device)
{
	struct cmdrec_tracker *tracker = look->tracker;
	union cmdrec_incident_state state = device->info.incident;
	/* A request that a disk has failed may now wait above it, at a multipath device. */
	uint64_t quiet_since_ns = MAX(cmdrec_last_bad_ns(device), tracker->waited_ns);

	note_outages(tracker, track);
	/* A stuck command gets its incident's number only when it ends, so that is no new trouble. */
	if (track->open ? state.number != track->seen.number && !was_stuck(look, track) :
			  state.word != track->seen.word)
		note_new_trouble(tracker, track);
	track->seen = state;
	if (track->announce)
		return;
	track->logged = state.number;
	if (track->open && look->cap->info.time_ns > quiet_since_ns + CMDREC_INCIDENT_GAP_NS) {
		track->open = false;
		track->settled = tracker->settled = true;
	}
}

void cmdrec_tracker_update(struct cmdrec_tracker *tracker, const struct cmdrec_view *view)
{
	const struct cmdrec_capture *cap = view->cap;
	struct look look = { tracker, cap, 0 };

	if (cap->info.loaded_ns != tracker->loaded_ns) {
		cmdrec_tracker_deinit(tracker);
		*tracker = (struct cmdrec_tracker){ .names = tracker->names,
						    .loaded_ns = cap->info.loaded_ns };
		look.saved_ns = tracker->names->saved_ns;
	}
	note_table(&look, view);
	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];
		struct cmdrec_track *track = cmdrec_track_of(tracker, device);

		if (!track && view->device_selected[i] && device->info.incident.number)
			track = get_track(&look, device);
		if (track)
			note_device(&look, track, device);
	}
}

void cmdrec_tracker_deinit(struct cmdrec_tracker *tracker)
{
	tdestroy(tracker->tracks, free);
}
