// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorts a selection into incidents, episodes and runs. */
#include <stdlib.h>

#include "analysis/triage_steps.h"
#include "capture/label.h"
#include "util/vector.h"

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
		tally->failed_requests += cmdrec_is_failed_request(item);
	} else if (cmdrec_is_traffic(item)) {
		tally->outcome[item->outcome]++;
		tally->warnings += item->outcome == CMDREC_OK && !item->slow &&
				   !(rec->flags & CMDREC_F_TIMED_OUT);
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
		.stall = -1,
		.link_state = -1,
	};
	for (int role = 0; role < CMDREC_ROLES; role++)
		incident->earliest[role] = -1;
	return incident;
}

static void add_to_incident(const struct cmdrec_capture *cap, struct cmdrec_incident *incident,
			    const struct cmdrec_item *item, ssize_t index)
{
	enum cmdrec_symptom symptom = cmdrec_symptom_of(item);
	ssize_t *earliest = &incident->earliest[cmdrec_role_of(item, symptom)];

	if (*earliest < 0)
		*earliest = index;
	if (incident->first_failed_request < 0 && cmdrec_is_failed_request(item))
		incident->first_failed_request = index;
	if (incident->link_state < 0 && cmdrec_serror_of(item))
		incident->link_state = index;
	if (cmdrec_is_event(item->rec, CMDREC_EV_STALL) &&
	    (incident->stall < 0 ||
	     item->latency_ns > cap->entries[incident->stall].rec->latency_ns))
		incident->stall = index;
	/* Recovery disturbs a link, so only the first look at it tells of the fault. */
	if (!cmdrec_serror_of(item) || incident->link_state == index)
		incident->symptoms |= 1ULL << symptom;
	incident->number = MAX(incident->number, item->incident);
	incident->end_ns = MAX(incident->end_ns, cmdrec_last_ns(cap, item->rec));
	tally_item(&incident->tally, item);
}

static void note_in_flight(struct cmdrec_device_state *state, const struct cmdrec_item *item,
			   size_t index)
{
	if (item->outcome != CMDREC_IN_FLIGHT)
		return;
	if (cmdrec_is_event(item->rec, CMDREC_EV_STALL)) {
		state->stall = (ssize_t)index;
	} else if (item->is_event) {
		state->step = (ssize_t)index;
	} else {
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
		add_to_incident(view->cap, incident, &item, (ssize_t)i);
	}
	return true;
}

static void find_episodes(struct cmdrec_triage *triage)
{
	struct cmdrec_episode *episode = NULL;

	for (size_t i = 0; i < triage->incident_count; i++) {
		const struct cmdrec_incident *incident = &triage->incidents[i];

		if (!episode || incident->begin_ns > episode->end_ns + CMDREC_INCIDENT_GAP_NS) {
			bool new_run = !episode ||
				       incident->begin_ns >= episode->end_ns + CMDREC_RUN_GAP_NS;

			episode = &triage->episodes[triage->episode_count++];
			episode->incidents = incident;
			episode->begin_ns = incident->begin_ns;
			if (new_run)
				triage->current = episode;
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
	for (size_t i = 0; i < cap->device_count; i++)
		triage->devices[i] = (struct cmdrec_device_state){
			.device = cap->devices[i], .oldest = -1, .step = -1, .stall = -1
		};
	if (!find_incidents(triage))
		goto fail;
	triage->episodes = calloc(triage->incident_count + 1, sizeof(*triage->episodes));
	if (!triage->episodes)
		goto fail;
	find_episodes(triage);
	if (!cmdrec_triage_blame(triage) || !cmdrec_triage_find_waiting(triage) ||
	    !cmdrec_triage_find_unwatched(triage) || !cmdrec_triage_conclude(triage))
		goto fail;
	return CMDREC_DONE;
fail:
	cmdrec_triage_deinit(triage);
	return cmdrec_fail(err, CMDREC_FAILED, "out of memory for the triage");
}

void cmdrec_triage_deinit(struct cmdrec_triage *triage)
{
	free(triage->unwatched.data);
	free(triage->waiting.data);
	free(triage->episodes);
	free(triage->incidents);
	cmdrec_labels_destroy(triage->labels);
	free(triage->busy);
	free(triage->devices);
}
