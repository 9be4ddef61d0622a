// SPDX-License-Identifier: GPL-2.0-or-later
/* Decodes an entry: the parts that all protocols share. Each protocol's table does the rest. */
#include "capture/store.h"

static void decode_event(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	const struct cmdrec_event_class *class = cmdrec_event_class(rec->event.type);

	item->is_event = true;
	item->name = class->name;
	item->has_latency = class->role == CMDREC_EVENT_STEP || rec->latency_ns;
	item->cause = (struct cmdrec_id){ rec->event.cause_ns, rec->event.cause_cpu };
	if (rec->event.incident)
		item->incident = rec->event.incident;
	if (rec->flags & CMDREC_F_INFERRED)
		item->inferred |= CMDREC_INFERRED_TIME;
	if (class->decode)
		class->decode(item);
}

/* The module judges a command only when it ends, so one in flight is judged here, by its age. */
static void judge_in_flight(const struct cmdrec_capture *cap, struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint64_t slow_ns = cmdrec_slow_ns(rec, item->device->info.flags & CMDREC_DEV_DISK,
					  cap->info.slow_ms, cap->info.hz);

	item->slow = slow_ns && item->latency_ns > slow_ns;
	item->bad = item->slow || rec->flags & CMDREC_F_TIMED_OUT;
}

static bool ended_as_aborted(const struct cmdrec_capture *cap, struct cmdrec_id id)
{
	ssize_t index = cmdrec_find(cap, id);
	const struct cmdrec_record *rec = index < 0 ? NULL : cap->entries[index].rec;
	const struct cmdrec_protocol *protocol = rec ? cmdrec_protocol_of(rec) : NULL;

	return protocol && protocol->was_aborted && protocol->was_aborted(rec);
}

/* Release 1.0 did not record when a request ended, and a ring may keep a failure without it. */
static bool shows_request_end(const struct cmdrec_capture *cap, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	if (item->detail && cmdrec_cell_of(item->detail)->rec.copy_rank == CMDREC_RANK_NO_TAIL)
		return false;
	return cap->info.block && rec->outcome != CMDREC_IN_FLIGHT &&
	       !(rec->flags & (CMDREC_F_RETRIED | CMDREC_F_FAILOVER)) &&
	       !(item->request_flags & CMDREC_RQ_UNFINISHED) &&
	       (item->detail || rec->outcome == CMDREC_OK || !(rec->flags & CMDREC_F_DETAIL));
}

static void decode_request(const struct cmdrec_capture *cap, struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	const struct cmdrec_detail *detail = cmdrec_note_of(cap, rec)->detail;

	item->wait_ns = cmdrec_cell_of(rec)->tail.wait_ns;
	item->request_flags = cmdrec_cell_of(rec)->tail.flags;
	if (shows_request_end(cap, item))
		item->request_end_ns = detail ? cmdrec_last_ns(cap, rec) : cmdrec_end_ns(rec);
	if (!detail)
		return;
	item->skipped = cmdrec_skipped_before(cap, rec);
	item->skipped_outcome = cmdrec_cell_of(detail)->detail_tail.skipped_outcome;
}

/* The kernel hands a command back whether or not there is a path to take it. */
static enum cmdrec_failover follow_failover(const struct cmdrec_capture *cap,
					    const struct cmdrec_item *item)
{
	const struct cmdrec_device *device = item->device;
	bool partial = cap->info.flags & CMDREC_INFO_SELECTED;

	if (cmdrec_note_of(cap, item->rec)->next.time_ns)
		return CMDREC_FAILOVER_SENT;
	if (device->label != device->path_name)
		return device->head && !partial ? CMDREC_FAILOVER_ONLY_PATH :
						  CMDREC_FAILOVER_UNSEEN;
	/* Where the next attempt may well be missing, another path is reason enough to expect one. */
	if (partial || cap->priv->following || cap->since_ns > item->time_ns)
		return CMDREC_FAILOVER_SENT;
	return CMDREC_FAILOVER_UNSEEN;
}

static void decode_command(const struct cmdrec_capture *cap, struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	item->device_info = &item->device->info;
	item->timeout_ns = cmdrec_timeout_ns(rec, cap->info.hz);
	item->has_latency = rec->outcome != CMDREC_ABANDONED;
	item->victim_aborted = item->cause.time_ns && ended_as_aborted(cap, item->cause);
	if (rec->flags & CMDREC_F_INFERRED)
		item->inferred |= CMDREC_INFERRED_OUTCOME;
	if (rec->outcome == CMDREC_IN_FLIGHT)
		judge_in_flight(cap, item);
	decode_request(cap, item);
	if (rec->flags & CMDREC_F_FAILOVER)
		item->failover = follow_failover(cap, item);
	item->protocol->decode(item);
}

/* Adds what link.c and incident.c found out about the record. */
static void apply_note(struct cmdrec_item *item, const struct cmdrec_note *note)
{
	if (item->outcome != CMDREC_IN_FLIGHT)
		item->detail = note->detail;
	item->retry_of = note->retry_of;
	item->cause = note->cause;
	item->incident = note->incident;
	item->inferred = note->inferred;
}

void cmdrec_decode(const struct cmdrec_capture *cap, size_t index, struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = cap->entries[index].rec;

	memset(item, 0, offsetof(struct cmdrec_item, comm));
	item->rec = rec;
	item->device = cmdrec_device_of(cap, rec);
	item->protocol = cmdrec_protocol_of(rec);
	item->bad = rec->flags & CMDREC_F_BAD;
	item->slow = rec->flags & CMDREC_F_SLOW;
	item->outcome = rec->outcome;
	item->time_ns = rec->time_ns;
	item->latency_ns = rec->latency_ns;
	item->opcode = -1;
	cmdrec_clean_string(item->comm, rec->comm, sizeof(rec->comm));
	apply_note(item, cmdrec_note_of(cap, rec));
	if (rec->flags & CMDREC_F_TASK_INFERRED)
		item->inferred |= CMDREC_INFERRED_TASK;

	if (item->protocol)
		decode_command(cap, item);
	else
		decode_event(item);
	if (rec->flags & CMDREC_F_NO_ISSUE ||
	    (rec->outcome == CMDREC_UNKNOWN && rec->flags & CMDREC_F_INFERRED))
		item->has_latency = false;
}
