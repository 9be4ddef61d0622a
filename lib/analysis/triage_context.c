// SPDX-License-Identifier: GPL-2.0-or-later
/* What surrounds a first failure: its lead-up, its retries, and what went on meanwhile. */
#include <string.h>

#include "analysis/failure.h"

#define LEAD_UP	    64		    /* as many as the module keeps for an incident */
#define FAILOVER_NS 600000000000ULL /* as long as NVMe waits for a path to return */

static bool is_same_io(const struct cmdrec_item *a, const struct cmdrec_item *b)
{
	return a->op == b->op && a->extent.lba == b->extent.lba &&
	       a->extent.blocks == b->extent.blocks &&
	       (a->device == b->device ||
		(*a->device->wwid && !strcmp(a->device->wwid, b->device->wwid)));
}

static void count_lead_up(struct cmdrec_failure *failure, const struct cmdrec_item *item)
{
	failure->before += 1 + item->skipped;
	failure->before_refused += item->skipped;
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

static bool is_repeat(const struct cmdrec_item *item)
{
	return item->retry_of.time_ns || item->request_flags & CMDREC_RQ_REPEAT;
}

/* Whether @earlier, a command of the same device, may be an attempt of @item's request. */
static bool is_attempt_of(const struct cmdrec_item *earlier, const struct cmdrec_item *item)
{
	return earlier->rec->flags & CMDREC_F_RETRIED && earlier->opcode == item->opcode &&
	       is_same_io(earlier, item);
}

/* The failure's own earlier attempts are counted apart, so that a loop does not hide the lead-up. */
static void find_lead_up(struct cmdrec_failure *failure, const struct cmdrec_capture *cap,
			 ssize_t index)
{
	bool in_loop = is_repeat(&failure->item);
	struct cmdrec_item item;

	failure->sent_back = failure->item.skipped;
	for (size_t kept = 0; --index >= 0 && kept < LEAD_UP;) {
		if (cap->entries[index].rec->device != failure->item.rec->device)
			continue;
		cmdrec_decode(cap, index, &item);
		if (item.bad &&
		    cmdrec_last_ns(cap, item.rec) + CMDREC_INCIDENT_GAP_NS < failure->item.time_ns)
			break; /* an earlier incident, and what lies between the two may be gone */
		if (!cmdrec_is_traffic(&item))
			continue;
		if (in_loop && !item.bad && is_attempt_of(&item, &failure->item)) {
			failure->sent_back += 1 + item.skipped;
			failure->first_attempt_ns = item.time_ns;
			in_loop = is_repeat(&item);
		} else {
			count_lead_up(failure, &item);
			kept++;
		}
	}
}

/* An NVMe drive is managed through its controller's queue. */
static bool manages(const struct cmdrec_device *by, const struct cmdrec_device *device)
{
	return by == device ||
	       (cmdrec_class_of(&by->info)->is_controller && !strcmp(by->host, device->host));
}

/* The last management command to the device before @index, however long ago; else -1. */
static ssize_t find_management(const struct cmdrec_item *failed, const struct cmdrec_capture *cap,
			       ssize_t index)
{
	struct cmdrec_item item;

	while (--index >= 0) {
		const struct cmdrec_record *rec = cap->entries[index].rec;

		if (!(rec->flags & CMDREC_F_MANAGEMENT))
			continue;
		cmdrec_decode(cap, index, &item);
		if (cmdrec_is_traffic(&item) && !item.is_poll &&
		    manages(item.device, failed->device))
			return index;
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

/* The module keeps only the ends of a long loop, and the first attempt after the gap says so. */
static ssize_t find_after_gap(const struct cmdrec_capture *cap, const struct cmdrec_item *before,
			      size_t index)
{
	struct cmdrec_item item;

	while (++index < cap->count) {
		const struct cmdrec_record *rec = cap->entries[index].rec;

		if (rec->device != before->rec->device || !cmdrec_skipped_before(cap, rec))
			continue;
		cmdrec_decode(cap, index, &item);
		if (is_attempt_of(before, &item))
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

	if (detail && detail->next_ns) {
		ssize_t next = cmdrec_find(cap,
					   (struct cmdrec_id){ detail->next_ns, detail->next_cpu });

		return next >= 0 ? next : find_after_gap(cap, &failure->last, index);
	}
	if (!(failure->last.rec->flags & CMDREC_F_FAILOVER))
		return -1;
	index = find_repeat(cap, &failure->last, index, FAILOVER_NS, &repeat);
	failure->chain_inferred |= index >= 0;
	return index;
}

static enum cmdrec_fate fate_of(const struct cmdrec_item *last, uint64_t retries)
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
		failure->retries += 1 + cmdrec_skipped_before(cap, cap->entries[index].rec);
	}
	failure->fate = fate_of(&failure->last, failure->retries);
	if (failure->fate == CMDREC_FATE_FAILED &&
	    find_repeat(cap, &failure->last, index, CMDREC_INCIDENT_GAP_NS, &repeat) >= 0 &&
	    repeat.outcome == CMDREC_OK &&
	    strcmp(repeat.device->path, failure->last.device->path) != 0)
		failure->other_path = repeat.device;
}

/* Attempts are numbered, so the last one on record counts those that were overwritten too. */
static uint32_t count_reconnects(const struct cmdrec_capture *cap, const struct cmdrec_item *lost,
				 size_t index)
{
	uint32_t count = 0;

	while (++index < cap->count && cap->entries[index].time_ns <= cmdrec_end_ns(lost->rec)) {
		const struct cmdrec_record *rec = cap->entries[index].rec;

		if (rec->device == lost->rec->device && cmdrec_is_event(rec, CMDREC_EV_RECONNECT))
			count = MAX(count + 1, rec->event.arg[0]);
	}
	return count;
}

static ssize_t find_command(const struct cmdrec_capture *cap, const struct cmdrec_item *item,
			    ssize_t index)
{
	if (!cmdrec_is_event(item->rec, CMDREC_EV_STALL))
		return cmdrec_is_traffic(item) ? index : -1;
	index = cmdrec_find(cap, item->cause);
	return index >= 0 && cmdrec_is_command(cap->entries[index].rec) ? index : -1;
}

void cmdrec_failure_examine(struct cmdrec_failure *failure, const struct cmdrec_triage *triage,
			    const struct cmdrec_episode *episode)
{
	const struct cmdrec_incident *incident = episode->culprit;
	const struct cmdrec_capture *cap = triage->view->cap;
	const struct cmdrec_item *item = &failure->item;
	ssize_t index = incident->first, step = incident->earliest[CMDREC_ROLE_STEP];

	*failure = (struct cmdrec_failure){ .episode = episode, .partial = incident->partial };
	cmdrec_decode(cap, index, &failure->item);
	failure->command = find_command(cap, item, index);
	failure->step = step >= 0 && step < index && cmdrec_is_recovery(cap->entries[step].rec) ?
				step :
				-1;
	failure->management = find_management(item, cap, index);
	find_lead_up(failure, cap, failure->command >= 0 ? MIN(index, failure->command) : index);
	cmdrec_episode_group(cap, episode, &failure->group);
	if (cmdrec_is_event(item->rec, CMDREC_EV_CONNECTION_LOST))
		failure->reconnects = count_reconnects(cap, item, index);
	if (failure->command >= 0)
		follow_retries(failure, cap, failure->command);
	failure->hung = cmdrec_is_traffic(item) && (item->slow || item->outcome == CMDREC_TIMEOUT ||
						    item->rec->flags & CMDREC_F_TIMED_OUT);
	if (failure->hung)
		count_meanwhile(failure, cap, index);
}
