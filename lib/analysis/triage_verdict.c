// SPDX-License-Identifier: GPL-2.0-or-later
/* The state that each device is in, the verdict, and the reasons to doubt a good one. */
#include <stdlib.h>

#include "analysis/triage_steps.h"
#include "capture/label.h"
#include "capture/stack.h"
#include "util/map.h"

/* Twice the usual timeout: a shorter watch may have missed a command that hung before it. */
#define SHORT_WATCH_NS 60000000000ULL

static void note_state(struct cmdrec_device_state *state, const struct cmdrec_item *item)
{
	if (item->outcome == CMDREC_OK && cmdrec_is_traffic(item))
		state->offline_ns = state->blocked_ns = 0;
	if (!item->is_event)
		return;
	switch (item->rec->event.type) {
	case CMDREC_EV_OFFLINE:
		state->offline_ns = item->time_ns;
		state->blocked_ns = 0;
		break;
	case CMDREC_EV_ONLINE:
		state->offline_ns = state->blocked_ns = 0;
		break;
	case CMDREC_EV_BLOCKED:
		state->blocked_ns = item->time_ns;
		break;
	case CMDREC_EV_UNBLOCKED:
		state->blocked_ns = 0;
		break;
	default:
		break;
	}
}

/*
 * Notes whether failures in the selected times may have been overwritten. Incident @number is known
 * to have been under way at @time_ns. Records are missing before that if a number was skipped, or
 * if one incident has a gap in it that would have ended it.
 */
static void note_evicted(const struct cmdrec_view *view, struct cmdrec_device_state *state,
			 const struct cmdrec_device *device, uint32_t number, uint64_t time_ns)
{
	uint64_t cleared_ns = MAX(view->cap->info.cleared_ns, device->info.cleared_ns);
	uint64_t from_ns = MAX(state->known_ns, cleared_ns);
	uint64_t to_ns = MIN(time_ns, device->complete_ns);
	bool missing = number == state->known_number ? time_ns > from_ns + CMDREC_INCIDENT_GAP_NS :
						       number > state->known_number + 1;

	if (missing && from_ns < to_ns && view->since_ns < to_ns && view->until_ns > from_ns)
		state->evicted = true;
}

void cmdrec_triage_note_history(struct cmdrec_triage *triage, const struct cmdrec_item *item)
{
	struct cmdrec_device_state *state = &triage->devices[item->device->index];
	const struct cmdrec_view *view = triage->view;

	if (item->time_ns <= view->until_ns)
		note_state(state, item);
	if (!item->bad || !item->incident)
		return;
	note_evicted(view, state, item->device, item->incident, item->time_ns);
	state->known_number = item->incident;
	state->known_ns = MAX(state->known_ns, cmdrec_last_ns(view->cap, item->rec));
}

/* Whether the module's own count shows an incident in the view. That holds without any record. */
static bool has_counted_incident(const struct cmdrec_view *view, const struct cmdrec_device *device)
{
	uint64_t end_ns = cmdrec_last_bad_ns(device);

	return view->device_selected[device->index] && !view->filtered &&
	       device->info.incident.number && end_ns >= view->since_ns &&
	       end_ns <= view->until_ns &&
	       end_ns > MAX(view->cap->info.cleared_ns, device->info.cleared_ns);
}

static int by_urgency(const void *a, const void *b)
{
	const struct cmdrec_device_state *x = *(const struct cmdrec_device_state *const *)a;
	const struct cmdrec_device_state *y = *(const struct cmdrec_device_state *const *)b;
	bool x_stuck = x->stuck || x->step >= 0, y_stuck = y->stuck || y->step >= 0;
	ssize_t x_at = x->in_flight ? x->oldest : x->step,
		y_at = y->in_flight ? y->oldest : y->step;

	if (x_stuck != y_stuck)
		return y_stuck - x_stuck;
	return cmdrec_order(x_at, y_at);
}

static unsigned int find_doubts(const struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	const struct cmdrec_info *info = &cap->info;
	bool from_boot = !(info->late_drivers & ~(1U << CMDREC_DRIVER_BLOCK)) &&
			 triage->watched_ns <= info->loaded_ns + 1000000000 && !info->cleared_ns;
	bool brief_watch = !from_boot && cap->until_ns < triage->watched_ns + SHORT_WATCH_NS;

	return (triage->view->filtered ? CMDREC_DOUBT_FILTERED : 0) |
	       (cap->damaged || info->flags & CMDREC_INFO_DAMAGED ? CMDREC_DOUBT_DAMAGED : 0) |
	       (info->stopped_ns || !info->started_ns ? CMDREC_DOUBT_STOPPED : 0) |
	       (brief_watch && info->started_ns ? CMDREC_DOUBT_SHORT : 0) |
	       (!cap->count && !(info->flags & CMDREC_INFO_BRIEF) ? CMDREC_DOUBT_EMPTY : 0) |
	       (info->flags & CMDREC_INFO_STREAM ? CMDREC_DOUBT_STREAM : 0) |
	       (cmdrec_lacks_required_hook(cap) ? CMDREC_DOUBT_HOOKS : 0) |
	       cmdrec_blind_doubts(triage);
}

static unsigned int find_time_doubts(struct cmdrec_triage *triage)
{
	const struct cmdrec_view *view = triage->view;
	unsigned int doubts = 0;

	if (!view->since_ns && view->until_ns == UINT64_MAX)
		return 0;
	if (view->until_ns < triage->watched_ns || view->since_ns > view->cap->until_ns)
		return CMDREC_DOUBT_OUTSIDE;
	for (size_t i = 0; i < view->cap->device_count; i++) {
		struct cmdrec_device_state *state = &triage->devices[i];
		uint32_t latest = state->device->info.incident.number;

		if (!view->device_selected[i])
			continue;
		/* If the latest incident left no record at all, count its number as skipped. */
		if (latest)
			note_evicted(view, state, state->device,
				     latest + (latest > state->known_number),
				     cmdrec_last_bad_ns(state->device));
		if (state->evicted)
			doubts |= CMDREC_DOUBT_EVICTED;
	}
	return doubts;
}

/* A namespace is not healthy while its controller is being reset, even if it was idle. */
static bool mark_failed_controllers(struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	struct cmdrec_map failed = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < cap->device_count; i++) {
		const struct cmdrec_device_info *info = &cap->devices[i]->info;

		if (cmdrec_class_of(info)->is_controller && triage->devices[i].incidents)
			ok = cmdrec_map_get(&failed, info->host) ||
			     cmdrec_map_add(&failed, info->host, 1);
	}
	for (size_t i = 0; i < cap->device_count; i++)
		if (cmdrec_class_of(&cap->devices[i]->info)->has_controller)
			triage->devices[i].controller_failed =
				cmdrec_map_get(&failed, cap->devices[i]->info.host);
	free(failed.slots);
	return ok;
}

bool cmdrec_triage_conclude(struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	bool trouble = triage->incident_count;

	if (!mark_failed_controllers(triage))
		return false;
	for (size_t i = 0; i < cap->device_count; i++) {
		struct cmdrec_device_state *state = &triage->devices[i];

		state->unseen = !state->incidents &&
				has_counted_incident(triage->view, state->device);
		trouble |= state->unseen;
		triage->stalled += state->stall >= 0;
		if (state->in_flight || state->step >= 0)
			triage->busy[triage->busy_count++] = state;
	}
	qsort(triage->busy, triage->busy_count, sizeof(void *), by_urgency);

	triage->watched_ns = MAX(cap->info.started_ns, cap->info.cleared_ns);
	triage->doubts = find_doubts(triage) | find_time_doubts(triage);
	if (trouble)
		triage->verdict = CMDREC_VERDICT_TROUBLE;
	else
		triage->verdict = triage->doubts ? CMDREC_VERDICT_UNKNOWN : CMDREC_VERDICT_OK;
	return true;
}

bool cmdrec_triage_unseen(const struct cmdrec_triage *triage, const struct cmdrec_device *device,
			  uint64_t *time_ns)
{
	*time_ns = cmdrec_last_bad_ns(device);
	return triage->devices[device->index].unseen;
}

bool cmdrec_triage_offline(const struct cmdrec_triage *triage, const struct cmdrec_device *device,
			   uint64_t *time_ns)
{
	*time_ns = triage->devices[device->index].offline_ns;
	return *time_ns && !device->info.removed_ns;
}

bool cmdrec_triage_blocked(const struct cmdrec_triage *triage, const struct cmdrec_device *device,
			   uint64_t *time_ns)
{
	*time_ns = triage->devices[device->index].blocked_ns;
	return *time_ns && !device->info.removed_ns;
}

bool cmdrec_triage_removed(const struct cmdrec_triage *triage, const struct cmdrec_device *device,
			   uint64_t *time_ns)
{
	const struct cmdrec_view *view = triage->view;

	*time_ns = device->info.removed_ns;
	return view->device_selected[device->index] && cmdrec_is_drive(device) &&
	       *time_ns > view->cap->info.cleared_ns && *time_ns >= view->since_ns &&
	       *time_ns <= view->until_ns;
}

bool cmdrec_triage_cleared(const struct cmdrec_triage *triage, const struct cmdrec_device *device,
			   uint64_t *time_ns)
{
	*time_ns = device->info.cleared_ns;
	return triage->view->device_selected[device->index] &&
	       *time_ns > MAX(triage->watched_ns, triage->view->since_ns);
}

bool cmdrec_triage_healthy(const struct cmdrec_triage *triage, const struct cmdrec_device *device,
			   uint64_t *time_ns)
{
	const struct cmdrec_device_state *state = &triage->devices[device->index];
	const struct cmdrec_device_state *disk = &triage->devices[cmdrec_disk_of(device)->index];
	/* A capture of release 1.0 keeps the list that it always had. */
	unsigned int barring = CMDREC_DOUBT_FILTERED | CMDREC_DOUBT_DAMAGED |
			       (triage->view->cap->info.block ? CMDREC_DOUBT_LOSSES : 0);

	*time_ns = 0;
	return triage->view->device_selected[device->index] && cmdrec_is_drive(device) &&
	       device->watched && !(triage->doubts & barring) && !state->incidents &&
	       !state->unseen && !disk->incidents && !disk->unseen && !state->controller_failed &&
	       !state->offline_ns && !state->blocked_ns && !device->info.removed_ns;
}

bool cmdrec_has_trouble(const struct cmdrec_view *view)
{
	struct cmdrec_item item;

	for (size_t i = 0; i < view->cap->device_count; i++)
		if (has_counted_incident(view, view->cap->devices[i]))
			return true;
	for (size_t i = 0; i < view->count; i++) {
		cmdrec_decode(view->cap, view->selected[i], &item);
		if (item.bad && item.device)
			return true;
	}
	return false;
}
