// SPDX-License-Identifier: GPL-2.0-or-later
/* Attempts that do not simply succeed, and events. cmdrec_attempt.h has the picture. */
#include <linux/preempt.h>

#include "cmdrec_attempt.h"
#include "cmdrec_verdict.h"

atomic_t cmdrec_ended ____cacheline_aligned_in_smp;

static u64 slow_ns(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec)
{
	return cmdrec_slow_ns(rec, READ_ONCE(dev->info.flags) & CMDREC_DEV_DISK,
			      READ_ONCE(cmdrec_root.info.slow_ms), HZ);
}

/* The block layer counts in jiffies, which can lag the clock, so this allows it some slack. */
bool cmdrec_is_overdue(const struct cmdrec_record *rec, u64 age_ns)
{
	u64 timeout_ns = cmdrec_timeout_ns(rec, HZ);

	return timeout_ns && age_ns + 2 * TICK_NSEC + timeout_ns / 8 >= timeout_ns;
}

/*
 * For a completion with good status. Returns false, still holding the slot if there is one, when
 * there is anything more to say about the command.
 */
bool cmdrec_succeed(struct cmdrec_hold hold)
{
	struct cmdrec_record *rec;
	u64 latency_ns;

	if ((hold.state & (CMDREC_SLOT_PHASE | CMDREC_SLOT_TIMED_OUT)) != CMDREC_SLOT_ISSUED)
		return false;
	rec = &hold.slot->cell.rec;
	if (rec->flags & CMDREC_NOTABLE_FLAGS)
		return false;

	latency_ns = cmdrec_now() - rec->time_ns;
	if (latency_ns >= NSEC_PER_MSEC &&
	    (latency_ns > (slow_ns(hold.slot->dev, rec) ?: CMDREC_LATENCY_MAX) ||
	     cmdrec_is_overdue(rec, latency_ns)))
		return false;
	return cmdrec_succeed_after(hold.slot, latency_ns);
}

static void start_detail(struct cmdrec_attempt *a)
{
	a->detail = (struct cmdrec_detail){
		.kind = CMDREC_KIND_DETAIL,
		.device = a->rec.device,
		.time_ns = a->rec.time_ns,
		.cpu = a->rec.cpu,
	};
}

static void end_now(struct cmdrec_attempt *a)
{
	/* Clocks on two CPUs may disagree by a few nanoseconds. */
	s64 latency_ns = cmdrec_now() - a->rec.time_ns;
	u64 limit_ns = slow_ns(a->dev, &a->rec);

	a->rec.latency_ns = clamp_t(s64, latency_ns, 0, CMDREC_LATENCY_MAX);
	if (limit_ns && a->rec.latency_ns > limit_ns && cmdrec_is_command(&a->rec))
		a->rec.flags |= CMDREC_F_SLOW;
	if (a->hold.state & CMDREC_SLOT_TIMED_OUT)
		a->rec.flags |= CMDREC_F_TIMED_OUT;
	start_detail(a);
}

static void copy_out(struct cmdrec_attempt *a, struct cmdrec_hold hold)
{
	a->hold = hold;
	a->dev = hold.slot->dev;
	a->cell = hold.slot->cell;
	a->cause_ns = a->rec.kind == CMDREC_KIND_EVENT ? a->rec.event.cause_ns : 0;
	if (cmdrec_attempt_was_out(a))
		end_now(a);
	else
		a->detail_cell = *cmdrec_slot_detail(hold.slot);
}

/* Copies the attempt in a held slot, ending it now if it was out. With none, lets the slot go. */
bool cmdrec_attempt_load(struct cmdrec_attempt *a, struct cmdrec_hold hold)
{
	if (hold.slot && cmdrec_holds_command(hold.state)) {
		copy_out(a, hold);
		return true;
	}
	if (hold.slot)
		cmdrec_slot_return(hold.slot, hold.state);
	a->hold = (struct cmdrec_hold){ .state = hold.state };
	return false;
}

bool cmdrec_attempt_take(struct cmdrec_attempt *a, const void *key)
{
	return cmdrec_attempt_load(a, cmdrec_table_take(key, false));
}

static void start_record(struct cmdrec_attempt *a, struct cmdrec_descriptor *dev)
{
	struct cmdrec_stamp stamp = cmdrec_stamp();

	*a = (struct cmdrec_attempt){ .dev = dev };
	a->rec.device = dev->info.id;
	a->rec.time_ns = stamp.time_ns;
	a->rec.cpu = stamp.cpu;
	a->rec.tag = CMDREC_NO_TAG;
}

/* Begins a record for an attempt whose issue was not seen, with its submitter if that was. */
void cmdrec_attempt_adopt(struct cmdrec_attempt *a, const void *key, struct cmdrec_descriptor *dev)
{
	const struct cmdrec_record *held;

	start_record(a, dev);
	start_detail(a);
	a->hold = cmdrec_table_take(key, true);
	if (!a->hold.slot)
		return;

	held = &a->hold.slot->cell.rec;
	if (cmdrec_holds_command(a->hold.state)) {
		cmdrec_attempt_drop(a->hold);
		a->hold.state &= ~(CMDREC_SLOT_GENERATION - 1);
	} else if (cmdrec_phase(a->hold.state) == CMDREC_SLOT_QUEUED) {
		a->rec.pid = held->pid;
		a->rec.flags = held->flags;
		memcpy(a->rec.comm, held->comm, sizeof(a->rec.comm));
	}
}

static void count_phase(u32 old_state, u32 new_phase)
{
	int change = (new_phase == CMDREC_SLOT_ENDED) -
		     (cmdrec_phase(old_state) == CMDREC_SLOT_ENDED);

	if (change)
		atomic_add(change, &cmdrec_ended);
}

static void commit(struct cmdrec_attempt *a)
{
	if (a->rec.kind == CMDREC_KIND_EVENT) {
		cmdrec_commit(a->dev, &a->cell, NULL, a->cause_ns);
		return;
	}
	cmdrec_judge(&a->rec, &a->detail, true);
	cmdrec_commit(a->dev, &a->cell, &a->detail_cell, a->cause_ns);
	count_phase(a->hold.state, CMDREC_SLOT_IDLE);
}

void cmdrec_attempt_finish(struct cmdrec_attempt *a)
{
	commit(a);
	if (a->hold.slot)
		cmdrec_slot_release(a->hold.slot, a->hold.state, CMDREC_SLOT_IDLE);
}

/* While a slot is rewritten it reads as in flight, so one that is up to date is left alone. */
static bool is_parked(const struct cmdrec_attempt *a)
{
	return cmdrec_phase(a->hold.state) > CMDREC_SLOT_ISSUED &&
	       !memcmp(&a->hold.slot->cell, &a->cell, sizeof(a->cell)) &&
	       !memcmp(cmdrec_slot_detail(a->hold.slot), &a->detail_cell, sizeof(a->detail_cell));
}

/* Puts it back to wait in the ENDED or RETRYING phase. Without a slot, its fate goes unseen. */
void cmdrec_attempt_park(struct cmdrec_attempt *a, u32 phase)
{
	struct cmdrec_slot *slot = a->hold.slot;
	u32 state = a->hold.state;

	if (!slot) {
		commit(a);
		return;
	}
	cmdrec_judge(&a->rec, &a->detail, false);
	if (!is_parked(a)) {
		if (cmdrec_holds_command(state))
			cmdrec_slot_set_phase(slot, state, CMDREC_SLOT_ISSUED);
		slot->dev = a->dev;
		cmdrec_cell_fill(&slot->cell, &a->cell);
		cmdrec_cell_fill(cmdrec_slot_detail(slot), &a->detail_cell);
	}
	count_phase(state, phase);
	cmdrec_slot_release(slot, state, phase | (state & CMDREC_SLOT_TASKFILE));
}

static void give_up(struct cmdrec_attempt *a)
{
	if (!cmdrec_attempt_was_out(a))
		return;
	a->rec.outcome = CMDREC_UNKNOWN;
	a->rec.flags |= CMDREC_F_INFERRED;
	if (cmdrec_is_command(&a->rec))
		a->rec.flags |= CMDREC_F_NO_STATUS;
}

/* Commits an attempt whose fate will not be seen. The slot stays held, and may be rewritten. */
void cmdrec_attempt_drop(struct cmdrec_hold hold)
{
	struct cmdrec_attempt a;

	copy_out(&a, hold);
	give_up(&a);
	commit(&a);
	cmdrec_slot_set_phase(hold.slot, hold.state, CMDREC_SLOT_IDLE);
}

/* The same, when its request is issued again. The slot keeps the submitter for the next one. */
static void supersede(struct cmdrec_hold hold, struct cmdrec_stamp next)
{
	struct cmdrec_attempt a;

	copy_out(&a, hold);
	give_up(&a);
	/* NVMe builds a command again, with no requeue, when it had no room to map the first. */
	if (cmdrec_attempt_was_out(&a) && cmdrec_is_nvme(&a.rec))
		a.rec.outcome = CMDREC_REQUEUED;
	a.rec.flags |= CMDREC_F_RETRIED;
	a.detail.next_ns = next.time_ns;
	a.detail.next_cpu = next.cpu;
	commit(&a);
	cmdrec_slot_set_phase(hold.slot, hold.state, CMDREC_SLOT_IDLE);
	hold.slot->cell.rec.flags &= CMDREC_F_TASK_INFERRED;
}

/*
 * Takes a slot for a command that is being issued, and fills in its device, time and task. If
 * there is one, the caller adds the command with cmdrec_describe(), and calls cmdrec_issued().
 */
struct cmdrec_hold cmdrec_issue(const void *key, struct cmdrec_descriptor *dev)
{
	struct cmdrec_stamp stamp = cmdrec_stamp();
	struct cmdrec_hold hold = cmdrec_table_take(key, true);

	if (!hold.slot) {
		cmdrec_lose(CMDREC_LOSS_SLOT, 1);
		return hold;
	}
	if (cmdrec_holds_command(hold.state))
		supersede(hold, stamp);
	cmdrec_set_origin(hold.slot, hold.state, dev);
	cmdrec_set_stamp(&hold.slot->cell.rec, stamp);
	return hold;
}

/**
 * cmdrec_submit() - note that the current task has submitted a request
 * @key: the request
 * @flags: CMDREC_F_TASK_INFERRED, or 0
 * @is_new: the request cannot be on its way to a retry
 */
void cmdrec_submit(const void *key, u16 flags, bool is_new)
{
	struct cmdrec_hold hold = cmdrec_table_take(key, true);

	if (!hold.slot)
		return;
	if (cmdrec_holds_command(hold.state)) {
		if (!is_new) {
			cmdrec_slot_return(hold.slot, hold.state);
			return;
		}
		cmdrec_attempt_drop(hold);
	}
	cmdrec_set_submitter(hold.slot, flags);
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_QUEUED);
}

/*
 * Empties the slots of removed devices, or, when no probe is running, @all of them. Returns false
 * if it met a probe at work on one, which may still be using the device.
 */
bool cmdrec_attempts_sweep(bool all)
{
	struct cmdrec_slot *slot;
	bool done = true;

	cmdrec_for_each_slot(slot) {
		u32 state = cmdrec_slot_state(slot);
		bool holds = cmdrec_holds_command(state);

		cond_resched();
		if (cmdrec_phase(state) == CMDREC_SLOT_IDLE ||
		    (!all && !(holds && READ_ONCE(slot->dev)->info.removed_ns)))
			continue;
		if (!cmdrec_slot_own(slot, state)) {
			done = false;
			continue;
		}
		/* Another device may share the request, and be finding it a new slot right now. */
		WRITE_ONCE(cmdrec_table.keys[slot - cmdrec_table.slots], NULL);
		if (holds)
			cmdrec_attempt_drop((struct cmdrec_hold){ slot, state });
		cmdrec_slot_release(slot, state, CMDREC_SLOT_IDLE);
	}
	return done;
}

void cmdrec_event_prepare(struct cmdrec_attempt *a, struct cmdrec_descriptor *dev,
			  enum cmdrec_event_type type, bool bad)
{
	start_record(a, dev);
	if (in_task())
		cmdrec_set_task(&a->cell);
	a->rec.cdb_len = 0;
	a->rec.kind = CMDREC_KIND_EVENT;
	a->rec.flags = bad ? CMDREC_F_BAD : 0;
	a->rec.event.type = type;
}

/* The current task only noticed it. */
void cmdrec_event_disown(struct cmdrec_attempt *a)
{
	a->rec.pid = 0;
	memset(a->rec.comm, 0, sizeof(a->rec.comm));
}

void cmdrec_event_blame(struct cmdrec_attempt *a, const struct cmdrec_record *cause)
{
	a->cause_ns = cause->time_ns;
	a->rec.event.cause_ns = cause->time_ns;
	a->rec.event.cause_cpu = cause->cpu;
	a->rec.queue = cause->queue;
	a->rec.tag = cause->tag;
}

/* A step is in flight like a command, since a reset can hang too. Take it by @key to end it. */
void cmdrec_step_begin(struct cmdrec_attempt *a, const void *key)
{
	struct cmdrec_hold hold = cmdrec_table_take(key, true);

	if (!hold.slot) {
		cmdrec_lose(CMDREC_LOSS_STEP, 1);
		return;
	}
	if (cmdrec_holds_command(hold.state))
		cmdrec_attempt_drop(hold);
	hold.slot->dev = a->dev;
	hold.slot->cell = a->cell;
	cmdrec_issued(hold);
}

/* The timeout handler is running for the request @key, whose attempt is @cause if that is known. */
void cmdrec_timed_out(const void *key, struct cmdrec_descriptor *dev,
		      const struct cmdrec_record *cause)
{
	struct cmdrec_attempt event;

	cmdrec_event_prepare(&event, dev, CMDREC_EV_TIMEOUT, true);
	cmdrec_event_disown(&event);
	if (cause) {
		cmdrec_table_mark(key, cause->time_ns, CMDREC_SLOT_TIMED_OUT);
		cmdrec_event_blame(&event, cause);
	}
	cmdrec_attempt_finish(&event);
}
