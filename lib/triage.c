// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorts a selection into incidents and episodes, and picks the first failure of each. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "label.h"
#include "triage.h"

/* Twice the usual timeout: a shorter watch may have missed a command that hung before it. */
#define SHORT_WATCH_NS 60000000000ULL

static uint64_t end_of(const struct cmdrec_item *item)
{
	return item->time_ns + item->latency_ns;
}

static bool is_recovery(const struct cmdrec_item *item)
{
	return item->is_event || item->rec->flags & CMDREC_F_RECOVERY;
}

/* Which of the incident's candidates for first failure a bad item is one of. */
static ssize_t *candidate(struct cmdrec_incident *incident, const struct cmdrec_item *item)
{
	if (is_recovery(item))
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
	} else if (!is_recovery(item)) {
		tally->outcome[item->outcome]++;
		tally->failed_requests += rec->error != 0;
	} else if (cmdrec_is_nvme_abort(rec)) {
		/* An Abort that succeeds sets bit 0 of its result if it aborted nothing. */
		uint32_t result;
		bool in_vain = cmdrec_nvme_result(item, &result) && result & 1 &&
			       !item->aborted_later;

		tally_event(tally, CMDREC_EV_ABORT, in_vain ? CMDREC_ERROR : item->outcome);
	} else {
		tally->unanswered += item->outcome == CMDREC_TIMEOUT;
	}
}

/* The module's number decides where it can, since the middle of a storm may be gone. */
static bool continues(const struct cmdrec_incident *incident, const struct cmdrec_item *item)
{
	return (item->incident && item->incident == incident->number) ||
	       item->time_ns <= incident->end_ns + CMDREC_INCIDENT_GAP_NS;
}

/* The numbers skipped between @last and @item. They prove nothing if the selection skipped them. */
static uint32_t count_forgotten(const struct cmdrec_view *view, const struct cmdrec_incident *last,
				const struct cmdrec_item *item)
{
	if (view->filtered || !view->device_selected[item->device->index])
		return 0;
	return last->number && item->incident > last->number ? item->incident - last->number - 1 :
							       0;
}

static struct cmdrec_incident *incident_for(struct cmdrec_triage *triage,
					    const struct cmdrec_item *item)
{
	struct cmdrec_device_state *state = &triage->devices[item->device->index];
	size_t count = triage->incident_count;

	if (state->incidents && continues(&triage->incidents[state->latest], item))
		return &triage->incidents[state->latest];
	if (powerof2(count)) {
		void *more = reallocarray(triage->incidents, count * 2 + 1,
					  sizeof(*triage->incidents));

		if (!more)
			return NULL;
		triage->incidents = more;
	}
	if (state->incidents)
		triage->forgotten += count_forgotten(triage->view,
						     &triage->incidents[state->latest], item);
	state->incidents++;
	state->latest = triage->incident_count++;
	triage->incidents[count] = (struct cmdrec_incident){
		.device = item->device,
		.begin_ns = item->time_ns,
		.partial = item->time_ns < item->device->complete_ns,
		.first_failed_request = -1,
		.failed = -1,
		.slow = -1,
		.step = -1,
		.bystander = -1,
	};
	return &triage->incidents[count];
}

static bool note_bad(struct cmdrec_triage *triage, const struct cmdrec_item *item, size_t index)
{
	struct cmdrec_incident *incident = incident_for(triage, item);
	ssize_t *first;

	if (!incident)
		return false;
	first = candidate(incident, item);
	if (*first < 0)
		*first = (ssize_t)index;
	if (incident->first_failed_request < 0 && !is_recovery(item) && item->rec->error &&
	    !(item->rec->flags & CMDREC_F_MANAGEMENT))
		incident->first_failed_request = (ssize_t)index;
	incident->number = MAX(incident->number, item->incident);
	incident->end_ns = MAX(incident->end_ns, end_of(item));
	tally_item(&incident->tally, item);
	return true;
}

static void note_state(struct cmdrec_device_state *state, const struct cmdrec_item *item,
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

static void note_offline(struct cmdrec_device_state *state, const struct cmdrec_item *item)
{
	if (item->is_event && item->rec->event.type == CMDREC_EV_OFFLINE)
		state->offline_ns = item->time_ns;
	else if (item->is_event ? item->rec->event.type == CMDREC_EV_ONLINE :
				  item->outcome == CMDREC_OK && !is_recovery(item))
		state->offline_ns = 0;
}

/* Incident @number was under way at @time_ns. Is anything missing since the last on record? */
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

/* What lies outside the selected times bears on them too. */
static void note_history(const struct cmdrec_view *view, struct cmdrec_device_state *state,
			 const struct cmdrec_item *item)
{
	if (item->time_ns <= view->until_ns)
		note_offline(state, item);
	if (!item->bad || !item->incident)
		return;
	note_evicted(view, state, item->device, item->incident, item->time_ns);
	state->known_number = item->incident;
	state->known_ns = MAX(state->known_ns, end_of(item));
}

static bool scan(struct cmdrec_triage *triage)
{
	const struct cmdrec_view *view = triage->view;
	struct cmdrec_item item;

	for (size_t i = 0, next = 0; i < view->cap->count; i++) {
		bool selected = next < view->count && view->selected[next] == i;

		next += selected;
		cmdrec_decode(view->cap, i, &item);
		if (!item.device)
			continue;
		if (view->device_selected[item.device->index])
			note_history(view, &triage->devices[item.device->index], &item);
		if (!selected)
			continue;
		note_state(&triage->devices[item.device->index], &item, i);
		if (item.bad && !note_bad(triage, &item, i))
			return false;
	}
	return true;
}

/*
 * The one that was issued first, unless that was merely slow and the other failed beside it:
 * a drive that is busy with a bad sector, or a host in recovery, delays all that is queued.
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

/* A command before a recovery step, and that before a command that the step aborted. */
static int rank(const struct cmdrec_incident *incident)
{
	return incident->own_failure ? 0 : incident->step >= 0 ? 1 : 2;
}

static bool is_culprit(const struct cmdrec_capture *cap, const struct cmdrec_incident *a,
		       const struct cmdrec_incident *b)
{
	bool one_host = *a->device->host && !strcmp(a->device->host, b->device->host);

	if (rank(a) != rank(b))
		return rank(a) < rank(b);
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
		} else if (is_culprit(cap, incident, episode->culprit)) {
			episode->culprit = incident;
		}
		episode->count++;
		episode->end_ns = MAX(episode->end_ns, incident->end_ns);
	}
}

/* The descriptor's word for it, which holds even when the device has no rings. */
static bool counted_incident(const struct cmdrec_view *view, const struct cmdrec_device *device)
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
	return (x_at > y_at) - (x_at < y_at);
}

static bool hooks_missing(const struct cmdrec_capture *cap)
{
	for (size_t i = 0; i < cap->hook_count; i++)
		if (cap->hooks[i].state == CMDREC_HOOK_MISSING && !cap->hooks[i].optional)
			return true;
	return false;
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
	       (hooks_missing(cap) ? CMDREC_DOUBT_HOOKS : 0);
}

static unsigned int doubt_times(struct cmdrec_triage *triage)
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
		/* The latest may itself be gone, so stand at the start of the one to come. */
		if (latest)
			note_evicted(view, state, state->device,
				     latest + (latest > state->known_number),
				     cmdrec_last_bad_ns(state->device));
		if (state->evicted)
			doubts |= CMDREC_DOUBT_EVICTED;
	}
	return doubts;
}

static int by_number(const void *a, const void *b)
{
	const uint32_t *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

/* A namespace is not healthy while its controller is being reset, even if it was idle. */
static bool find_shaken(struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	uint32_t *controllers = calloc(cap->device_count + 1, sizeof(*controllers));
	size_t count = 0;

	if (!controllers)
		return false;
	for (size_t i = 0; i < cap->device_count; i++)
		if (cap->devices[i]->info.kind == CMDREC_DEV_NVME_CONTROLLER &&
		    triage->devices[i].incidents)
			controllers[count++] = cap->devices[i]->info.host;
	qsort(controllers, count, sizeof(*controllers), by_number);
	for (size_t i = 0; i < cap->device_count; i++)
		triage->devices[i].shaken = cap->devices[i]->info.kind ==
						    CMDREC_DEV_NVME_NAMESPACE &&
					    bsearch(&cap->devices[i]->info.host, controllers, count,
						    sizeof(*controllers), by_number);
	free(controllers);
	return true;
}

static void conclude(struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	bool trouble = triage->incident_count;

	for (size_t i = 0; i < cap->device_count; i++) {
		struct cmdrec_device_state *state = &triage->devices[i];

		state->unseen = !state->incidents && counted_incident(triage->view, state->device);
		trouble |= state->unseen;
		if (state->in_flight || state->step >= 0)
			triage->busy[triage->busy_count++] = state;
	}
	qsort(triage->busy, triage->busy_count, sizeof(void *), by_urgency);

	triage->watched_ns = MAX(cap->info.started_ns, cap->info.cleared_ns);
	triage->doubts = find_doubts(triage) | doubt_times(triage);
	if (trouble)
		triage->verdict = CMDREC_VERDICT_TROUBLE;
	else
		triage->verdict = triage->doubts ? CMDREC_VERDICT_UNKNOWN : CMDREC_VERDICT_OK;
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
	if (!scan(triage) || !find_shaken(triage))
		goto fail;
	triage->episodes = calloc(triage->incident_count + 1, sizeof(*triage->episodes));
	if (!triage->episodes)
		goto fail;
	find_episodes(triage);
	conclude(triage);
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

	*time_ns = 0;
	return triage->view->device_selected[device->index] && cmdrec_is_drive(device) &&
	       !(triage->doubts & (CMDREC_DOUBT_FILTERED | CMDREC_DOUBT_DAMAGED)) &&
	       !state->incidents && !state->unseen && !state->shaken && !state->offline_ns &&
	       !device->info.removed_ns;
}

bool cmdrec_check(const struct cmdrec_view *view)
{
	struct cmdrec_item item;

	for (size_t i = 0; i < view->cap->device_count; i++)
		if (counted_incident(view, view->cap->devices[i]))
			return true;
	for (size_t i = 0; i < view->count; i++) {
		cmdrec_decode(view->cap, view->selected[i], &item);
		if (item.bad && item.device)
			return true;
	}
	return false;
}

static enum cmdrec_status write_triage(const struct cmdrec_view *view, struct cmdrec_out *out,
				       struct cmdrec_error *err)
{
	struct cmdrec_triage triage;
	enum cmdrec_status status = cmdrec_triage_init(&triage, view, err);

	if (status)
		return status;
	if (view->json)
		cmdrec_triage_json(&triage, out);
	else
		cmdrec_triage_text(&triage, out);
	cmdrec_triage_deinit(&triage);
	return CMDREC_DONE;
}

const struct cmdrec_format cmdrec_format_triage = { .name = "triage", .write = write_triage };
