// SPDX-License-Identifier: GPL-2.0-or-later
/* What surrounds a first failure: its lead-up, its retries, and who failed beside it. */
#include <stdlib.h>
#include <string.h>

#include "capture/label.h"
#include "analysis/triage.h"

#define LEAD_UP	      64	      /* as many as the module keeps for an incident */
#define MANAGEMENT_NS 30000000000ULL  /* one that ended longer ago is not "just before" */
#define FAILOVER_NS   600000000000ULL /* as long as NVMe waits for a path to return */

static void count_lead_up(struct cmdrec_failure *failure, const struct cmdrec_item *item)
{
	failure->before++;
	if (item->bad)
		failure->before_bad++;
	else if (item->outcome == CMDREC_IN_FLIGHT || item->outcome == CMDREC_UNKNOWN)
		failure->before_open++;
	else if (item->outcome != CMDREC_OK)
		failure->before_refused++;
	else
		failure->last_success_ns = MAX(failure->last_success_ns, cmdrec_end_ns(item->rec));
	if (item->has_latency && item->outcome != CMDREC_IN_FLIGHT)
		failure->before_slowest_ns = MAX(failure->before_slowest_ns, item->latency_ns);
}

static void find_lead_up(struct cmdrec_failure *failure, const struct cmdrec_capture *cap,
			 ssize_t index)
{
	struct cmdrec_item item;

	while (--index >= 0 && failure->before < LEAD_UP) {
		if (cap->entries[index].rec->device != failure->item.rec->device)
			continue;
		cmdrec_decode(cap, index, &item);
		if (item.bad &&
		    cmdrec_end_ns(item.rec) + CMDREC_INCIDENT_GAP_NS < failure->item.time_ns)
			break; /* an earlier incident, and what lies between the two may be gone */
		if (cmdrec_is_traffic(&item))
			count_lead_up(failure, &item);
	}
}

/* An NVMe drive is managed through its controller's queue. */
static bool manages(const struct cmdrec_device *by, const struct cmdrec_device *device)
{
	return by == device ||
	       (cmdrec_class_of(&by->info)->is_controller && !strcmp(by->host, device->host));
}

/* The last management command to the device before @index, if it was recent; else -1. */
static ssize_t find_management(const struct cmdrec_item *failed, const struct cmdrec_capture *cap,
			       ssize_t index)
{
	struct cmdrec_item item;

	while (--index >= 0) {
		const struct cmdrec_record *rec = cap->entries[index].rec;

		if (!(rec->flags & CMDREC_F_MANAGEMENT))
			continue;
		cmdrec_decode(cap, index, &item);
		if (!cmdrec_is_traffic(&item) || item.is_poll ||
		    !manages(item.device, failed->device))
			continue;
		return cmdrec_end_ns(item.rec) + MANAGEMENT_NS < failed->time_ns ? -1 : index;
	}
	return -1;
}

/* Counts how the device's other commands fared while this one hung, to show if all had stalled. */
static void count_meanwhile(struct cmdrec_failure *failure, const struct cmdrec_capture *cap,
			    size_t index)
{
	const struct cmdrec_item *failed = &failure->item;
	uint64_t until_ns = cmdrec_end_ns(failed->rec);
	struct cmdrec_item item;

	if (failed->rec->flags & CMDREC_F_TIMED_OUT && failed->timeout_ns)
		until_ns = MIN(until_ns, failed->time_ns + failed->timeout_ns);
	while (++index < cap->count && cap->entries[index].time_ns < until_ns) {
		uint64_t end_ns;

		if (cap->entries[index].rec->device != failed->rec->device)
			continue;
		cmdrec_decode(cap, index, &item);
		if (!cmdrec_is_traffic(&item))
			continue;
		end_ns = cmdrec_end_ns(item.rec);
		if (item.bad && (item.slow || end_ns >= until_ns)) {
			failure->waiting++;
		} else if (item.outcome == CMDREC_OK && end_ns < until_ns) {
			failure->completed++;
			failure->last_success_ns = MAX(failure->last_success_ns, end_ns);
		}
	}
}

static bool is_same_io(const struct cmdrec_item *a, const struct cmdrec_item *b)
{
	return a->op == b->op && a->extent.lba == b->extent.lba &&
	       a->extent.blocks == b->extent.blocks &&
	       (a->device == b->device ||
		(*a->device->wwid && !strcmp(a->device->wwid, b->device->wwid)));
}

/* Finds where multipath sent failed I/O again. That is a new request: only disk and range match. */
static ssize_t find_repeat(const struct cmdrec_capture *cap, const struct cmdrec_item *failed,
			   size_t index, uint64_t within_ns, struct cmdrec_item *repeat)
{
	uint64_t end_ns = cmdrec_end_ns(failed->rec);

	if (failed->op == CMDREC_OP_OTHER)
		return -1;
	while (++index < cap->count && cap->entries[index].time_ns < end_ns + within_ns) {
		cmdrec_decode(cap, index, repeat);
		if (!repeat->is_event && repeat->time_ns >= end_ns && is_same_io(failed, repeat))
			return (ssize_t)index;
	}
	return -1;
}

/* The attempt that repeats failure->last, which is at @index; or -1. */
static ssize_t next_attempt(struct cmdrec_failure *failure, const struct cmdrec_capture *cap,
			    ssize_t index)
{
	const struct cmdrec_detail *detail = failure->last.detail;
	struct cmdrec_item repeat;

	if (detail && detail->next_ns)
		return cmdrec_find(cap, (struct cmdrec_id){ detail->next_ns, detail->next_cpu });
	if (!(failure->last.rec->flags & CMDREC_F_FAILOVER))
		return -1;
	index = find_repeat(cap, &failure->last, index, FAILOVER_NS, &repeat);
	failure->chain_inferred |= index >= 0;
	return index;
}

static enum cmdrec_fate fate_of(const struct cmdrec_item *last, unsigned int retries)
{
	if (last->outcome == CMDREC_IN_FLIGHT)
		return retries ? CMDREC_FATE_PENDING : CMDREC_FATE_NONE;
	if (last->rec->error)
		return CMDREC_FATE_FAILED;
	if (last->rec->flags & (CMDREC_F_RETRIED | CMDREC_F_FAILOVER))
		return CMDREC_FATE_UNKNOWN;
	if (last->outcome == CMDREC_OK)
		return CMDREC_FATE_SUCCEEDED;
	if (last->rec->flags & CMDREC_F_MANAGEMENT && last->incident)
		return CMDREC_FATE_RETURNED;
	return CMDREC_FATE_UNKNOWN;
}

static void follow_retries(struct cmdrec_failure *failure, const struct cmdrec_capture *cap,
			   ssize_t index)
{
	struct cmdrec_item repeat;

	for (;;) {
		ssize_t next;

		cmdrec_decode(cap, index, &failure->last);
		next = next_attempt(failure, cap, index);
		if (next <= index)
			break;
		index = next;
		failure->retries++;
	}
	failure->fate = fate_of(&failure->last, failure->retries);
	if (failure->fate == CMDREC_FATE_FAILED &&
	    find_repeat(cap, &failure->last, index, CMDREC_INCIDENT_GAP_NS, &repeat) >= 0 &&
	    repeat.outcome == CMDREC_OK &&
	    strcmp(repeat.device->path, failure->last.device->path) != 0)
		failure->other_path = repeat.device;
}

void cmdrec_failure_examine(struct cmdrec_failure *failure, const struct cmdrec_capture *cap,
			    const struct cmdrec_incident *incident)
{
	const struct cmdrec_item *item = &failure->item;
	ssize_t index = incident->first;

	*failure = (struct cmdrec_failure){ .partial = incident->partial };
	cmdrec_decode(cap, index, &failure->item);
	failure->step = incident->step < index ? incident->step : -1;
	failure->management = find_management(item, cap, index);
	find_lead_up(failure, cap, index);
	if (!cmdrec_is_traffic(item))
		return;
	follow_retries(failure, cap, index);
	failure->hung = item->slow || item->outcome == CMDREC_TIMEOUT ||
			item->rec->flags & CMDREC_F_TIMED_OUT;
	if (failure->hung)
		count_meanwhile(failure, cap, index);
}

/* Each port of an AHCI adapter is a host of its own, so the adapter is what disks share. */
static const char *shared_part(const struct cmdrec_device *device)
{
	return *device->adapter ? device->adapter : device->host;
}

static int by_shared_part(const void *a, const void *b)
{
	const struct cmdrec_incident *const *x = a, *const *y = b;
	const struct cmdrec_device *p = (*x)->device, *q = (*y)->device;
	int order = strcmp(shared_part(p), shared_part(q));

	if (!order)
		order = cmdrec_order(p->index, q->index);
	return order ? order : (*x > *y) - (*x < *y);
}

/* Takes the run of incidents behind the same part as the first, and returns its length. */
static size_t take_group(struct cmdrec_group *group, const struct cmdrec_incident **sorted,
			 size_t count)
{
	uint64_t first_ns = UINT64_MAX, last_ns = 0;
	size_t i;

	*group = (struct cmdrec_group){ .example = sorted[0]->device, .one_host = true };
	for (i = 0; i < count; i++) {
		const struct cmdrec_device *device = sorted[i]->device;

		if (strcmp(shared_part(device), shared_part(group->example)))
			break;
		if (i && device == sorted[i - 1]->device)
			continue;
		group->failing++;
		group->one_host &= !strcmp(device->host, group->example->host);
		first_ns = MIN(first_ns, sorted[i]->begin_ns);
		last_ns = MAX(last_ns, sorted[i]->begin_ns);
	}
	group->spread_ns = last_ns - first_ns;
	return i;
}

static void count_drives(struct cmdrec_group *group, const struct cmdrec_capture *cap,
			 const struct cmdrec_episode *episode)
{
	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];
		uint64_t removed_ns = device->info.removed_ns;

		if (!cmdrec_is_drive(device) || device->info.first_ns > episode->end_ns ||
		    (removed_ns && removed_ns < episode->begin_ns))
			continue;
		group->drives += !strcmp(shared_part(device), shared_part(group->example)) &&
				 (!group->one_host || !strcmp(device->host, group->example->host));
	}
	group->drives = MAX(group->drives, group->failing);
}

bool cmdrec_episode_group(const struct cmdrec_triage *triage, const struct cmdrec_episode *episode,
			  struct cmdrec_group *group)
{
	const struct cmdrec_incident **sorted = calloc(episode->count, sizeof(void *));
	struct cmdrec_group next;
	size_t count = 0;

	group->failing = 0;
	if (!sorted)
		return false;
	for (size_t i = 0; i < episode->count; i++) {
		const struct cmdrec_incident *incident = &episode->incidents[i];

		if (incident->own_failure && cmdrec_is_drive(incident->device) &&
		    *shared_part(incident->device))
			sorted[count++] = incident;
	}
	qsort(sorted, count, sizeof(void *), by_shared_part);
	for (size_t i = 0; i < count;) {
		i += take_group(&next, sorted + i, count - i);
		if (next.failing > group->failing)
			*group = next;
	}
	free(sorted);
	if (group->failing < 2)
		return false;
	count_drives(group, triage->view->cap, episode);
	return true;
}
