// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorts a selection into incidents and episodes, and picks the first failure of each. */
#include <stdlib.h>
#include <string.h>

#include "analysis/triage.h"
#include "capture/label.h"
#include "util/vector.h"

/* An incident keeps its earliest entry of each of four classes. Returns the class of @item. */
static ssize_t *earliest_of_class(struct cmdrec_incident *incident, const struct cmdrec_item *item)
{
	if (!cmdrec_is_traffic(item))
		return &incident->step;
	if (item->outcome == CMDREC_ABORTED)
		return &incident->bystander;
	if (item->rec->flags & CMDREC_F_TIMED_OUT)
		return item->outcome == CMDREC_REQUEUED ? &incident->slow : &incident->failed;
	if (item->outcome == CMDREC_OK || item->outcome == CMDREC_REQUEUED)
		return &incident->slow;
	return &incident->failed;
}

static void tally_event(struct cmdrec_tally *tally, unsigned int type, enum cmdrec_outcome outcome)
{
	if (type >= CMDREC_EVENT_TYPES)
		type = CMDREC_EV_NONE;
	tally->event[type]++;
	if (outcome == CMDREC_IN_FLIGHT || outcome == CMDREC_UNKNOWN)
		tally->event_open[type]++;
	else if (outcome != CMDREC_OK)
		tally->event_failed[type]++;
}

static void tally_item(struct cmdrec_tally *tally, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	if (item->is_event) {
		tally_event(tally, rec->event.type, item->outcome);
	} else if (cmdrec_is_traffic(item)) {
		tally->outcome[item->outcome]++;
		tally->failed_requests += rec->error != 0;
	} else if (item->is_abort) {
		tally_event(tally, CMDREC_EV_ABORT,
			    item->aborted_nothing ? CMDREC_ERROR : item->outcome);
	} else {
		tally->unanswered += item->outcome == CMDREC_TIMEOUT;
	}
}

/*
 * Whether @item belongs to @incident. The same number from the module settles it even across a
 * long gap, because the records in the middle of a storm may have been overwritten.
 */
static bool continues(const struct cmdrec_incident *incident, const struct cmdrec_item *item)
{
	return (item->incident && item->incident == incident->number) ||
	       item->time_ns <= incident->end_ns + CMDREC_INCIDENT_GAP_NS;
}

/*
 * Counts the incidents between @last and @item that left no record, by the gap in their numbers.
 * In a filtered view a gap proves nothing, since the filter may have made it.
 */
static uint32_t count_forgotten(const struct cmdrec_view *view, const struct cmdrec_incident *last,
				const struct cmdrec_item *item)
{
	if (view->filtered || !view->device_selected[item->device->index])
		return 0;
	return last->number && item->incident > last->number ? item->incident - last->number - 1 :
							       0;
}

/* The incident that @item continues, or else a new one in @incidents. NULL if out of memory. */
static struct cmdrec_incident *incident_for(struct cmdrec_triage *triage,
					    struct cmdrec_vector *incidents,
					    const struct cmdrec_item *item)
{
	struct cmdrec_device_state *state = &triage->devices[item->device->index];
	struct cmdrec_incident *incident = state->incidents ? &triage->incidents[state->latest] :
							      NULL;

	if (incident && continues(incident, item))
		return incident;
	if (incident)
		triage->forgotten += count_forgotten(triage->view, incident, item);
	incident = cmdrec_vector_push(incidents, sizeof(*incident));
	if (!incident)
		return NULL;
	triage->incidents = incidents->data;
	state->incidents++;
	state->latest = triage->incident_count++;
	*incident = (struct cmdrec_incident){
		.device = item->device,
		.begin_ns = item->time_ns,
		.partial = item->time_ns < item->device->complete_ns,
		.first_failed_request = -1,
		.failed = -1,
		.slow = -1,
		.step = -1,
		.bystander = -1,
	};
	return incident;
}

static void add_to_incident(struct cmdrec_incident *incident, const struct cmdrec_item *item,
			    size_t index)
{
	ssize_t *first = earliest_of_class(incident, item);

	if (*first < 0)
		*first = (ssize_t)index;
	if (incident->first_failed_request < 0 && cmdrec_is_traffic(item) && item->rec->error &&
	    !(item->rec->flags & CMDREC_F_MANAGEMENT))
		incident->first_failed_request = (ssize_t)index;
	incident->number = MAX(incident->number, item->incident);
	incident->end_ns = MAX(incident->end_ns, cmdrec_end_ns(item->rec));
	tally_item(&incident->tally, item);
}

static void note_in_flight(struct cmdrec_device_state *state, const struct cmdrec_item *item,
			   size_t index)
{
	if (item->is_event) {
		if (item->outcome == CMDREC_IN_FLIGHT)
			state->step = (ssize_t)index;
	} else if (item->outcome == CMDREC_IN_FLIGHT) {
		if (!state->in_flight || (item->bad && !state->stuck))
			state->oldest = (ssize_t)index;
		state->in_flight++;
		state->stuck += item->bad;
	}
}

static bool find_incidents(struct cmdrec_triage *triage)
{
	const struct cmdrec_view *view = triage->view;
	struct cmdrec_vector incidents = { 0 };
	struct cmdrec_incident *incident;
	struct cmdrec_item item;

	for (size_t i = 0, next = 0; i < view->cap->count; i++) {
		bool selected = next < view->count && view->selected[next] == i;

		next += selected;
		cmdrec_decode(view->cap, i, &item);
		if (!item.device)
			continue;
		if (view->device_selected[item.device->index])
			cmdrec_triage_note_history(triage, &item);
		if (!selected)
			continue;
		note_in_flight(&triage->devices[item.device->index], &item, i);
		if (!item.bad)
			continue;
		incident = incident_for(triage, &incidents, &item);
		if (!incident)
			return false;
		add_to_incident(incident, &item, i);
	}
	return true;
}

/*
 * Chooses which of a slow command and a failed one to blame. The slow one is blamed only if it
 * had ended before the other was issued, because a drive that is busy with a bad sector, or a
 * host in recovery, delays all that is queued.
 */
static ssize_t slow_or_failed(const struct cmdrec_capture *cap, ssize_t slow, ssize_t failed)
{
	if (slow < 0 || failed < 0)
		return MAX(slow, failed);
	return cap->entries[failed].time_ns <= cmdrec_end_ns(cap->entries[slow].rec) ? failed :
										       slow;
}

static void pick_first(const struct cmdrec_capture *cap, struct cmdrec_incident *incident)
{
	incident->first = slow_or_failed(cap, incident->slow, incident->failed);
	incident->own_failure = incident->first >= 0;
	if (incident->first < 0)
		incident->first = incident->step >= 0 ? incident->step : incident->bystander;
}

/* Lower is likelier the cause: a failed command, a recovery step, a command that a step aborted. */
static int blame_rank(const struct cmdrec_incident *incident)
{
	return incident->own_failure ? 0 : incident->step >= 0 ? 1 : 2;
}

/* Whether @a, rather than @b, holds the first failure of their episode. */
static bool is_more_to_blame(const struct cmdrec_capture *cap, const struct cmdrec_incident *a,
			     const struct cmdrec_incident *b)
{
	bool one_host = *a->device->host && !strcmp(a->device->host, b->device->host);

	if (blame_rank(a) != blame_rank(b))
		return blame_rank(a) < blame_rank(b);
	if (one_host && a->first == a->slow && b->first == b->failed)
		return slow_or_failed(cap, a->first, b->first) == a->first;
	if (one_host && a->first == a->failed && b->first == b->slow)
		return slow_or_failed(cap, b->first, a->first) == a->first;
	return a->first < b->first;
}

static void find_episodes(struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	struct cmdrec_episode *episode = NULL;

	for (size_t i = 0; i < triage->incident_count; i++) {
		struct cmdrec_incident *incident = &triage->incidents[i];

		pick_first(cap, incident);
		if (!episode || incident->begin_ns > episode->end_ns + CMDREC_INCIDENT_GAP_NS) {
			episode = &triage->episodes[triage->episode_count++];
			episode->incidents = episode->culprit = incident;
			episode->begin_ns = incident->begin_ns;
		} else if (is_more_to_blame(cap, incident, episode->culprit)) {
			episode->culprit = incident;
		}
		episode->count++;
		episode->end_ns = MAX(episode->end_ns, incident->end_ns);
	}
}

enum cmdrec_status cmdrec_triage_init(struct cmdrec_triage *triage, const struct cmdrec_view *view,
				      struct cmdrec_error *err)
{
	const struct cmdrec_capture *cap = view->cap;

	*triage = (struct cmdrec_triage){
		.view = view,
		.devices = calloc(cap->device_count + 1, sizeof(*triage->devices)),
		.busy = calloc(cap->device_count + 1, sizeof(void *)),
		.labels = cmdrec_labels_create(cap),
	};
	if (!triage->devices || !triage->busy || !triage->labels)
		goto fail;
	for (size_t i = 0; i < cap->device_count; i++) {
		triage->devices[i].device = cap->devices[i];
		triage->devices[i].oldest = triage->devices[i].step = -1;
	}
	if (!find_incidents(triage))
		goto fail;
	triage->episodes = calloc(triage->incident_count + 1, sizeof(*triage->episodes));
	if (!triage->episodes)
		goto fail;
	find_episodes(triage);
	if (!cmdrec_triage_conclude(triage))
		goto fail;
	return CMDREC_DONE;
fail:
	cmdrec_triage_deinit(triage);
	return cmdrec_fail(err, CMDREC_FAILED, "out of memory for the triage");
}

void cmdrec_triage_deinit(struct cmdrec_triage *triage)
{
	free(triage->episodes);
	free(triage->incidents);
	cmdrec_labels_destroy(triage->labels);
	free(triage->busy);
	free(triage->devices);
}
