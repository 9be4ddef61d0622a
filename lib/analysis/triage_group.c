// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds drives that failed together, and what they have in common. */
#include <stdlib.h>
#include <string.h>

#include "analysis/attachment.h"
#include "analysis/failure.h"
#include "capture/label.h"
#include "util/strings.h"

#define BIT(name) CMDREC_SYMPTOM_BIT(name)

struct member {
	const struct cmdrec_incident *incident;
	const char *shared;
};

static bool shares_target(const struct cmdrec_device *device)
{
	return cmdrec_attachment_of(device) == CMDREC_ATTACHED_NETWORK &&
	       !cmdrec_has_real_adapter(device);
}

/* Each port of an AHCI adapter is a host of its own, and so is each session with a target. */
static const char *shared_part(const struct cmdrec_device *device)
{
	if (shares_target(device))
		return *device->remote ? device->remote : device->host;
	return *device->adapter ? device->adapter : device->host;
}

/*
 * Counts a drive once, though it has several descriptors: one for each path, each time that it was
 * found again, and each namespace of a local NVMe drive. Those share a WWID or an address.
 */
static bool is_new_drive(struct cmdrec_strings *seen, const struct cmdrec_device *device)
{
	bool many_at_address = cmdrec_class_of(&device->info)->has_controller &&
			       shares_target(device);
	const char *const names[] = { device->wwid, many_at_address ? "" : device->path };
	bool is_new = true;

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		if (!*names[i])
			continue;
		is_new &= cmdrec_strings_find(seen, names[i]) < 0;
		is_new &= cmdrec_strings_add(seen, names[i]) >= 0;
	}
	return is_new;
}

/* Recovery for one drive's sake ends and delays its neighbours' commands. They have not failed. */
static bool disturbs_neighbours(unsigned int type)
{
	return type >= CMDREC_EV_HANDLER && type <= CMDREC_EV_CONTROLLER_RESET;
}

static bool has_recovery(const struct cmdrec_episode *episode)
{
	for (size_t i = 0; i < episode->count; i++)
		for (unsigned int type = 0; type < CMDREC_EVENT_TYPES; type++)
			if (disturbs_neighbours(type) && episode->incidents[i].tally.event[type])
				return true;
	return false;
}

static int by_shared_part(const void *a, const void *b)
{
	const struct member *x = a, *y = b;

	return strcmp(x->shared, y->shared) ?:
		       (x->incident > y->incident) - (x->incident < y->incident);
}

/* Takes the members behind the same part as the first, and returns how many there are. */
static size_t take_group(struct cmdrec_group *group, const struct member *sorted, size_t count)
{
	const struct cmdrec_device *example = sorted[0].incident->device;
	struct cmdrec_strings seen = { 0 };
	size_t i;

	*group = (struct cmdrec_group){ example, true, .one_target = shares_target(example) };
	for (i = 0; i < count && !strcmp(sorted[i].shared, sorted[0].shared); i++) {
		const struct cmdrec_incident *incident = sorted[i].incident;

		if (!is_new_drive(&seen, incident->device))
			continue;
		group->failing++;
		group->one_host &= !strcmp(incident->device->host, example->host);
		group->spread_ns = incident->begin_ns - sorted[0].incident->begin_ns;
	}
	cmdrec_strings_free(&seen);
	return i;
}

static void count_drives(struct cmdrec_group *group, const struct cmdrec_capture *cap,
			 const struct cmdrec_episode *episode)
{
	const char *shared = shared_part(group->example);
	struct cmdrec_strings seen = { 0 };

	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];
		uint64_t removed_ns = device->info.removed_ns;

		if (!cmdrec_is_drive(device) || device->info.first_ns > episode->end_ns ||
		    (removed_ns && removed_ns < episode->begin_ns))
			continue;
		group->drives += !strcmp(shared_part(device), shared) &&
				 (!group->one_host ||
				  !strcmp(device->host, group->example->host)) &&
				 is_new_drive(&seen, device);
	}
	cmdrec_strings_free(&seen);
	group->drives = MAX(group->drives, group->failing);
}

static size_t list_members(struct member *members, const struct cmdrec_episode *episode)
{
	bool recovery = has_recovery(episode);
	size_t count = 0;

	for (size_t i = 0; i < episode->count; i++) {
		const struct cmdrec_incident *incident = &episode->incidents[i];
		bool failed = incident->role <= CMDREC_ROLE_SLOW ||
			      (!recovery && incident->role == CMDREC_ROLE_BYSTANDER);

		if (failed && cmdrec_is_drive(incident->device) && *shared_part(incident->device))
			members[count++] = (struct member){ incident,
							    shared_part(incident->device) };
	}
	qsort(members, count, sizeof(*members), by_shared_part);
	return count;
}

void cmdrec_episode_group(const struct cmdrec_capture *cap, const struct cmdrec_episode *episode,
			  struct cmdrec_group *group)
{
	struct member *members = calloc(episode->count, sizeof(*members));
	size_t count = members ? list_members(members, episode) : 0;
	struct cmdrec_group next;

	*group = (struct cmdrec_group){ 0 };
	for (size_t i = 0; i < count;) {
		i += take_group(&next, members + i, count - i);
		if (next.failing > MAX(group->failing, 1))
			*group = next;
	}
	free(members);
	if (group->example)
		count_drives(group, cap, episode);
}

/* Decodes the entry at @index, if it is a bad one of @episode's time, behind @shared. */
static bool decode_beside(const struct cmdrec_capture *cap, const struct cmdrec_episode *episode,
			  const char *shared, size_t index, struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = cap->entries[index].rec;

	if ((!(rec->flags & CMDREC_F_BAD) && rec->outcome != CMDREC_IN_FLIGHT) ||
	    rec->time_ns > episode->end_ns + CMDREC_INCIDENT_GAP_NS ||
	    cmdrec_end_ns(rec) + CMDREC_INCIDENT_GAP_NS < episode->begin_ns)
		return false;
	cmdrec_decode(cap, index, item);
	return item->bad && item->device && !strcmp(shared_part(item->device), shared);
}

/* A timeout is a drive's own even during recovery, since nothing is sent to it then. */
static bool is_unanswered(const struct cmdrec_item *item, uint64_t recovery_ns)
{
	const uint64_t given_up = BIT(ADAPTER_RESET) | BIT(ADAPTER_ERROR) | BIT(UNREACHABLE);
	enum cmdrec_symptom symptom = cmdrec_symptom_of(item);

	if (cmdrec_is_event(item->rec, CMDREC_EV_STALL))
		return cmdrec_symptom_in(symptom, BIT(SILENT) | BIT(BLOCKED)) &&
		       item->time_ns < recovery_ns;
	return symptom == CMDREC_SYMPTOM_SILENT ||
	       (cmdrec_symptom_in(symptom, given_up) && cmdrec_end_ns(item->rec) < recovery_ns);
}

size_t cmdrec_unanswering_neighbours(const struct cmdrec_capture *cap,
				     const struct cmdrec_episode *episode)
{
	const char *shared = shared_part(episode->culprit->device);
	struct cmdrec_strings seen = { 0 };
	uint64_t recovery_ns = UINT64_MAX;
	struct cmdrec_item item;
	size_t count = 0;

	if (!*shared)
		return 0;
	for (size_t i = 0; i < cap->count && recovery_ns == UINT64_MAX; i++)
		if (decode_beside(cap, episode, shared, i, &item) && item.is_event &&
		    disturbs_neighbours(item.rec->event.type))
			recovery_ns = item.time_ns;
	is_new_drive(&seen, episode->culprit->device);
	for (size_t i = 0; i < cap->count; i++)
		count += decode_beside(cap, episode, shared, i, &item) &&
			 cmdrec_is_drive(item.device) && is_unanswered(&item, recovery_ns) &&
			 is_new_drive(&seen, item.device);
	cmdrec_strings_free(&seen);
	return count;
}
