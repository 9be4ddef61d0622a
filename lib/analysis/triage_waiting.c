// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Who waits. The module finds tasks that sleep on I/O, but cannot tell on which device. A request in
 * flight names both, but not every task that waits has one. So the two are joined, by pid.
 */
#include <stdio.h>
#include <stdlib.h>

#include "analysis/triage_steps.h"
#include "util/map.h"

/* The entry for @pid, which is new if its .since_ns is 0. NULL if out of memory. */
static struct cmdrec_waiting *entry_for(struct cmdrec_triage *triage, struct cmdrec_map *pids,
					uint32_t pid, const char *comm)
{
	uint32_t number = cmdrec_map_get(pids, pid);
	struct cmdrec_waiting *entry;

	if (number)
		return (struct cmdrec_waiting *)triage->waiting.data + number - 1;
	entry = cmdrec_vector_push(&triage->waiting, sizeof(*entry));
	if (!entry || !cmdrec_map_add(pids, pid, triage->waiting.count))
		return NULL;
	entry->pid = pid;
	entry->function = "";
	snprintf(entry->comm, sizeof(entry->comm), "%s", comm);
	return entry;
}

/* A wait that is over matters only if it overlaps the present trouble. */
static bool is_relevant(const struct cmdrec_triage *triage, const struct cmdrec_waiter *waiter)
{
	const struct cmdrec_view *view = triage->view;

	if (waiter->since_ns > view->until_ns || (view->some_devices && !triage->current))
		return false;
	return !waiter->until_ns ||
	       (triage->current && waiter->until_ns >= triage->current->begin_ns &&
		waiter->since_ns <= cmdrec_trouble_end_ns(triage));
}

static bool add_sleepers(struct cmdrec_triage *triage, struct cmdrec_map *pids)
{
	const struct cmdrec_capture *cap = triage->view->cap;

	/* They are in order, so a task's later wait replaces its earlier one. */
	for (size_t i = 0; i < cap->waiter_count; i++) {
		const struct cmdrec_waiting_task *task = &cap->waiters[i];
		struct cmdrec_waiting *entry;

		if (!is_relevant(triage, &task->info))
			continue;
		entry = entry_for(triage, pids, task->info.pid, task->comm);
		if (!entry)
			return false;
		entry->function = task->function;
		entry->since_ns = task->info.since_ns;
		entry->until_ns = task->info.until_ns;
	}
	return true;
}

static bool add_submitter(struct cmdrec_triage *triage, struct cmdrec_map *pids,
			  const struct cmdrec_item *item)
{
	uint64_t since_ns = item->time_ns - MIN(item->time_ns, item->wait_ns);
	struct cmdrec_waiting *entry;

	if (item->is_event || !item->rec->pid || item->inferred & CMDREC_INFERRED_TASK)
		return true;
	entry = entry_for(triage, pids, item->rec->pid, item->comm);
	if (!entry)
		return false;
	if (!entry->since_ns || entry->until_ns || since_ns < entry->since_ns)
		entry->since_ns = since_ns;
	entry->until_ns = 0;
	entry->device = entry->device ?: item->device;
	return true;
}

/* A request that is being sent back may be between two attempts, so its stall stands in for it. */
static ssize_t request_behind(const struct cmdrec_triage *triage, size_t index)
{
	const struct cmdrec_capture *cap = triage->view->cap;
	struct cmdrec_item item;

	cmdrec_decode(cap, index, &item);
	if (cmdrec_is_event(item.rec, CMDREC_EV_STALL))
		return item.reason == CMDREC_REASON_BUSY ? cmdrec_find(cap, item.cause) : -1;
	if (cmdrec_is_traffic(&item) &&
	    (item.bad || triage->devices[item.device->index].stall >= 0))
		return (ssize_t)index;
	return -1;
}

static bool add_submitters(struct cmdrec_triage *triage, struct cmdrec_map *pids)
{
	const struct cmdrec_view *view = triage->view;
	struct cmdrec_item item;

	for (size_t i = 0; i < view->count; i++) {
		ssize_t index;

		if (view->cap->entries[view->selected[i]].rec->outcome != CMDREC_IN_FLIGHT)
			continue;
		index = request_behind(triage, view->selected[i]);
		if (index < 0)
			continue;
		cmdrec_decode(view->cap, index, &item);
		if (!add_submitter(triage, pids, &item))
			return false;
	}
	return true;
}

static int by_wait(const void *a, const void *b)
{
	const struct cmdrec_waiting *x = a, *y = b;
	int order = cmdrec_order(!!x->until_ns, !!y->until_ns);

	if (!order)
		order = cmdrec_order(x->since_ns, y->since_ns);
	return order ? order : cmdrec_order(x->pid, y->pid);
}

bool cmdrec_triage_find_waiting(struct cmdrec_triage *triage)
{
	struct cmdrec_map pids = { 0 };
	bool ok = add_sleepers(triage, &pids) &&
		  (!triage->current || add_submitters(triage, &pids));

	free(pids.slots);
	if (ok && triage->waiting.count)
		qsort(triage->waiting.data, triage->waiting.count, sizeof(struct cmdrec_waiting),
		      by_wait);
	return ok;
}
