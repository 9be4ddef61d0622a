// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Picks the first failure: the cause, and not its victim. The earliest entry is often a victim,
 * since a command is dated by its issue. docs/triage.md gives the rules in words.
 */
#include <stdlib.h>
#include <string.h>

#include "analysis/triage_steps.h"
#include "capture/label.h"
#include "capture/stack.h"
#include "util/map.h"

#define BIT(name) CMDREC_SYMPTOM_BIT(name)

/* How late the module may notice a stall or a lost connection: a tick, and some more. */
#define NOTICE_NS  (2 * CMDREC_NS_PER_S)
/* Bounds the time that a forged capture can cost, with a stack that no machine has. */
#define LAYERS_MAX 4000000

static const uint64_t outages = BIT(BLOCKED) | BIT(CONNECTION_LOST) | BIT(NO_PATH) |
				BIT(USB_DISCONNECT) | BIT(SUSPENDED) | BIT(REQUEUED);

static enum cmdrec_role event_role(const struct cmdrec_item *item, enum cmdrec_symptom symptom)
{
	switch (item->rec->event.type) {
	case CMDREC_EV_CONNECTION_LOST:
		return CMDREC_ROLE_OUTAGE;
	case CMDREC_EV_STALL:
		if (cmdrec_symptom_in(symptom, outages))
			return CMDREC_ROLE_OUTAGE;
		return symptom == CMDREC_SYMPTOM_RECOVERY ? CMDREC_ROLE_BYSTANDER :
							    CMDREC_ROLE_STEP;
	case CMDREC_EV_ASYNC:
		return CMDREC_ROLE_FAILED;
	default:
		return CMDREC_ROLE_STEP;
	}
}

enum cmdrec_role cmdrec_role_of(const struct cmdrec_item *item, enum cmdrec_symptom symptom)
{
	if (item->is_event)
		return event_role(item, symptom);
	if (!cmdrec_is_traffic(item))
		return CMDREC_ROLE_STEP;
	if (item->outcome == CMDREC_ABORTED ||
	    cmdrec_symptom_in(symptom, BIT(CUT_SHORT) | BIT(UNSENT)))
		return CMDREC_ROLE_BYSTANDER;
	if (item->outcome == CMDREC_REQUEUED ||
	    (item->outcome == CMDREC_OK && symptom == CMDREC_SYMPTOM_SLOW))
		return CMDREC_ROLE_SLOW;
	return CMDREC_ROLE_FAILED;
}

/* A driver drops its connection to recover from a timeout, and then has it back at once. */
static bool is_only_recovery(const struct cmdrec_incident *incident, const struct cmdrec_item *lost,
			     const struct cmdrec_item *other)
{
	return lost->reason != CMDREC_REASON_USB && lost->outcome == CMDREC_OK &&
	       !incident->tally.event[CMDREC_EV_RECONNECT] && !other->is_poll &&
	       other->rec->flags & CMDREC_F_TIMED_OUT;
}

/* Whether the outage of @incident is more to blame than the entry at @index, on the same host. */
static bool outage_explains(const struct cmdrec_capture *cap,
			    const struct cmdrec_incident *incident, ssize_t index)
{
	const uint64_t unanswered = BIT(SLOW) | BIT(SILENT);
	const uint64_t cut_off = unanswered | outages | BIT(UNREACHABLE) | BIT(ADAPTER_ERROR);
	ssize_t at = incident->earliest[CMDREC_ROLE_OUTAGE];
	struct cmdrec_item outage, other;
	bool is_stall;

	cmdrec_decode(cap, at, &outage);
	cmdrec_decode(cap, index, &other);
	is_stall = cmdrec_is_event(outage.rec, CMDREC_EV_STALL);
	if (at < index)
		return true;
	if (cmdrec_end_ns(other.rec) + (is_stall ? 0 : NOTICE_NS) < outage.time_ns)
		return false;
	if (is_stall)
		return !other.is_event &&
		       cmdrec_symptom_in(cmdrec_symptom_of(&other), unanswered) &&
		       !(other.timeout_ns && other.time_ns + other.timeout_ns < outage.time_ns);
	return cmdrec_symptom_in(cmdrec_symptom_of(&other), cut_off) &&
	       !is_only_recovery(incident, &outage, &other);
}

/*
 * Whether a slow command is more to blame than a failed one. It is only if it had ended before the
 * other was issued, because a drive that is busy with a bad sector, or a host in recovery, delays
 * all that is queued.
 */
static bool slow_came_first(const struct cmdrec_capture *cap, ssize_t slow, ssize_t failed)
{
	return cap->entries[failed].time_ns > cmdrec_end_ns(cap->entries[slow].rec);
}

/* A drive's own silence, while its commands do not count as slow: slow_ms is long, or off. */
static bool is_hang(const struct cmdrec_incident *incident, const struct cmdrec_record *rec)
{
	return cmdrec_is_event(rec, CMDREC_EV_STALL) && cmdrec_is_drive(incident->device) &&
	       rec->event.reason == CMDREC_REASON_UNANSWERED;
}

static void pick_first(const struct cmdrec_capture *cap, struct cmdrec_incident *incident)
{
	const ssize_t *earliest = incident->earliest;
	enum cmdrec_role role = CMDREC_ROLE_FAILED;

	while (role < CMDREC_ROLES && earliest[role] < 0)
		role++;
	if (role == CMDREC_ROLE_FAILED && earliest[CMDREC_ROLE_SLOW] >= 0 &&
	    slow_came_first(cap, earliest[CMDREC_ROLE_SLOW], earliest[role]))
		role = CMDREC_ROLE_SLOW;
	if (earliest[CMDREC_ROLE_OUTAGE] >= 0 &&
	    (role > CMDREC_ROLE_SLOW || outage_explains(cap, incident, earliest[role])))
		role = CMDREC_ROLE_OUTAGE;
	incident->first = earliest[role];
	incident->role = is_hang(incident, cap->entries[incident->first].rec) ? CMDREC_ROLE_SLOW :
										role;
}

/* What is known while the incidents of one episode are related to those beneath them. */
struct stack_search {
	struct cmdrec_triage *triage;
	const struct cmdrec_episode *episode;
	struct cmdrec_map by_device, by_controller; /* to 1 + the index of the earliest incident */
	struct cmdrec_vector layers;
	size_t walked;
};

static bool index_episode(struct stack_search *search)
{
	const struct cmdrec_episode *episode = search->episode;

	for (size_t i = 0; i < episode->count; i++) {
		const struct cmdrec_device *device = episode->incidents[i].device;
		bool is_controller = cmdrec_class_of(&device->info)->is_controller;
		struct cmdrec_map *map = is_controller ? &search->by_controller :
							 &search->by_device;
		uint64_t key = is_controller ? device->info.host : device->index;

		if (!cmdrec_map_get(map, key) && !cmdrec_map_add(map, key, i + 1))
			return false;
	}
	return true;
}

/* Whether the incident with this @number, on a device beneath, accounts for @upper. */
static bool accounts_for(const struct stack_search *search, uint32_t number,
			 const struct cmdrec_incident *upper)
{
	const struct cmdrec_record *first = search->triage->view->cap->entries[upper->first].rec;
	const struct cmdrec_incident *lower;

	if (!number)
		return false;
	lower = &search->episode->incidents[number - 1];
	if (lower->begin_ns > first->time_ns + NOTICE_NS)
		return false;
	/* A slow disk can hold up the devices above it, but it gives them no error to pass on. */
	if (cmdrec_is_event(first, CMDREC_EV_IO_ERROR))
		return lower->symptoms & ~BIT(SLOW);
	return !cmdrec_is_event(first, CMDREC_EV_STALL) ||
	       first->event.reason != CMDREC_REASON_SUSPENDED;
}

static bool find_lower(struct stack_search *search, struct cmdrec_incident *upper)
{
	struct cmdrec_triage *triage = search->triage;

	if (!cmdrec_stack_below(triage->view->cap, upper->device, upper->begin_ns, &search->layers))
		return false;
	search->walked += search->layers.count;
	for (size_t i = 0; i < search->layers.count; i++) {
		const struct cmdrec_device *device =
			((const struct cmdrec_layer *)search->layers.data)[i].device;
		uint32_t number = cmdrec_map_get(&search->by_device, device->index);

		if (triage->devices[device->index].stall >= 0)
			triage->devices[upper->device->index].stalled_below = true;
		if (!accounts_for(search, number, upper) &&
		    cmdrec_class_of(&device->info)->has_controller)
			number = cmdrec_map_get(&search->by_controller, device->info.host);
		if (accounts_for(search, number, upper))
			upper->lower = &search->episode->incidents[number - 1];
	}
	return true;
}

static bool relate_to_lower(struct stack_search *search, const struct cmdrec_episode *episode)
{
	struct cmdrec_incident *incidents = search->triage->incidents +
					    (episode->incidents - search->triage->incidents);
	bool ok;

	if (episode->count == 1)
		return true;
	search->episode = episode;
	search->by_device = search->by_controller = (struct cmdrec_map){ 0 };
	ok = index_episode(search);
	for (size_t i = 0; ok && i < episode->count && search->walked < LAYERS_MAX; i++)
		ok = find_lower(search, &incidents[i]);
	free(search->by_device.slots);
	free(search->by_controller.slots);
	return ok;
}

/* Lower is likelier the cause. An error that nothing beneath accounts for is the device's own. */
static int blame_rank(const struct cmdrec_capture *cap, const struct cmdrec_incident *incident)
{
	if (incident->lower)
		return CMDREC_ROLES;
	if (incident->role <= CMDREC_ROLE_SLOW ||
	    cmdrec_is_event(cap->entries[incident->first].rec, CMDREC_EV_IO_ERROR))
		return 0;
	return incident->role;
}

/* Whether @a is to blame rather than @b, which is on its host and may have begun earlier. */
static bool overrules(const struct cmdrec_capture *cap, const struct cmdrec_incident *a,
		      const struct cmdrec_incident *b)
{
	if (a->role == CMDREC_ROLE_OUTAGE)
		return a->first > b->first && outage_explains(cap, a, b->first);
	return a->role == CMDREC_ROLE_FAILED && b->role == CMDREC_ROLE_SLOW &&
	       !slow_came_first(cap, b->first, a->first);
}

/* Whether @a, rather than @b, holds the first failure of their episode. */
static bool is_more_to_blame(const struct cmdrec_capture *cap, const struct cmdrec_incident *a,
			     const struct cmdrec_incident *b)
{
	bool one_host = *a->device->host && !strcmp(a->device->host, b->device->host);

	if (blame_rank(cap, a) != blame_rank(cap, b))
		return blame_rank(cap, a) < blame_rank(cap, b);
	if (one_host && overrules(cap, a, b))
		return true;
	if (one_host && overrules(cap, b, a))
		return false;
	return a->first < b->first;
}

bool cmdrec_triage_blame(struct cmdrec_triage *triage)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	struct stack_search search = { .triage = triage };
	bool ok = true;

	for (size_t i = 0; i < triage->incident_count; i++)
		pick_first(cap, &triage->incidents[i]);
	for (size_t i = 0; ok && i < triage->episode_count; i++) {
		struct cmdrec_episode *episode = &triage->episodes[i];

		ok = relate_to_lower(&search, episode);
		episode->culprit = episode->incidents;
		for (size_t j = 1; j < episode->count; j++)
			if (is_more_to_blame(cap, &episode->incidents[j], episode->culprit))
				episode->culprit = &episode->incidents[j];
	}
	free(search.layers.data);
	return ok;
}
