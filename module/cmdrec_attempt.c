// SPDX-License-Identifier: GPL-2.0-or-later
/* Taking attempts out of their slots, and putting them back or committing them. */
#include "cmdrec_attempt.h"
#include "cmdrec_verdict.h"

atomic_t cmdrec_ended ____cacheline_aligned_in_smp;

/* Of a request's harmless attempts, this many are kept, and the last. */
#define REPEATS_KEPT 4
#define SKIPPED_MAX  ((1 << 21) - 1)

static union cmdrec_cell empty_detail(u32 device, u64 time_ns, u16 cpu)
{
	return (union cmdrec_cell){ .detail = {
					    .kind = CMDREC_KIND_DETAIL,
					    .device = device,
					    .time_ns = time_ns,
					    .cpu = cpu,
				    } };
}

static void start_detail(struct cmdrec_attempt *a)
{
	a->detail_cell = empty_detail(a->rec.device, a->rec.time_ns, a->rec.cpu);
}

static void end_now(struct cmdrec_attempt *a)
{
	/* Clocks on two CPUs may disagree by a few nanoseconds. */
	s64 latency_ns = cmdrec_now() - a->rec.time_ns;
	u64 limit_ns = cmdrec_slow_limit_ns(a->dev, &a->rec);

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
	a->expected = false;
	a->dev = hold.slot->dev;
	a->cell = hold.slot->cell;
	a->cause_ns = a->rec.kind == CMDREC_KIND_EVENT ? a->rec.event.cause_ns : 0;
	if (cmdrec_attempt_was_in_flight(a))
		end_now(a);
	if (cmdrec_slot_has_detail(hold.state))
		a->detail_cell = *cmdrec_slot_detail(hold.slot);
}

/*
 * Takes the attempt of @key, and ends its latency now if it was in flight. If there is none,
 * @a->hold.state still tells whether the request had been seen waiting in its queue.
 */
bool cmdrec_attempt_take(struct cmdrec_attempt *a, const void *key)
{
	struct cmdrec_hold hold = cmdrec_table_take(key, false);

	if (hold.slot && cmdrec_holds_command(hold.state)) {
		copy_out(a, hold);
		return true;
	}
	if (hold.slot)
		cmdrec_slot_return(hold.slot, hold.state);
	a->hold = (struct cmdrec_hold){ .state = hold.state };
	return false;
}

/* Begins a record that is dated now, and has no slot. */
void cmdrec_attempt_create(struct cmdrec_attempt *a, struct cmdrec_descriptor *dev)
{
	*a = (struct cmdrec_attempt){ .dev = dev };
	cmdrec_set_stamp(&a->rec, cmdrec_stamp());
	a->rec.device = dev->info.id;
	a->rec.tag = CMDREC_NO_TAG;
}

/* Begins a record for an attempt whose issue was not seen, with its submitter if that was. */
void cmdrec_attempt_adopt(struct cmdrec_attempt *a, const void *key, struct cmdrec_descriptor *dev)
{
	const struct cmdrec_record *held;

	cmdrec_attempt_create(a, dev);
	start_detail(a);
	a->hold = cmdrec_table_take(key, true);
	if (!a->hold.slot)
		return;

	held = &a->hold.slot->cell.rec;
	if (cmdrec_holds_command(a->hold.state)) {
		cmdrec_attempt_evict(a->hold);
		a->hold.state &= ~(CMDREC_SLOT_GENERATION - 1);
	} else if (cmdrec_phase(a->hold.state) == CMDREC_SLOT_QUEUED) {
		a->rec.pid = held->pid;
		a->rec.flags = held->flags;
		memcpy(a->rec.comm, held->comm, sizeof(a->rec.comm));
	}
}

/* Keeps cmdrec_ended right as a slot changes its phase. */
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
	cmdrec_judge(a, true);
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

/* Puts it back to wait, in the ENDED or RETRYING phase. With no slot to wait in, commits it. */
void cmdrec_attempt_park(struct cmdrec_attempt *a, u32 phase)
{
	struct cmdrec_slot *slot = a->hold.slot;
	u32 state = a->hold.state;

	a->cell.tail.flags |= CMDREC_RQ_UNFINISHED;
	if (!slot) {
		commit(a);
		return;
	}
	cmdrec_judge(a, false);
	if (!is_parked(a)) {
		if (cmdrec_holds_command(state))
			cmdrec_slot_set_phase(slot, state, CMDREC_SLOT_ISSUED);
		slot->dev = a->dev;
		cmdrec_cell_fill(&slot->cell, &a->cell);
		cmdrec_cell_fill(cmdrec_slot_detail(slot), &a->detail_cell);
	}
	count_phase(state, phase);
	cmdrec_slot_release(slot, state,
			    phase | (state & (CMDREC_SLOT_TASKFILE | CMDREC_SLOT_REPEAT)));
}

/* If its end was not seen, says so. */
static void give_up(struct cmdrec_attempt *a)
{
	if (cmdrec_is_command(&a->rec))
		a->cell.tail.flags |= CMDREC_RQ_UNFINISHED;
	if (!cmdrec_attempt_was_in_flight(a))
		return;
	a->rec.outcome = CMDREC_UNKNOWN;
	a->rec.flags |= CMDREC_F_INFERRED;
	if (cmdrec_is_command(&a->rec))
		a->rec.flags |= CMDREC_F_NO_STATUS;
}

/* For an attempt whose fate will never be seen. */
void cmdrec_attempt_evict(struct cmdrec_hold hold)
{
	struct cmdrec_attempt a;

	copy_out(&a, hold);
	give_up(&a);
	commit(&a);
	cmdrec_slot_set_phase(hold.slot, hold.state, CMDREC_SLOT_IDLE);
}

static void count_repeat(struct cmdrec_slot *slot, const struct cmdrec_attempt *a)
{
	if (!(a->hold.state & CMDREC_SLOT_REPEAT)) {
		WRITE_ONCE(slot->first_ns, a->rec.time_ns);
		WRITE_ONCE(slot->first_cpu, a->rec.cpu);
		slot->repeats = 0;
	}
	slot->repeats += slot->repeats < U8_MAX;
	WRITE_ONCE(slot->harmless, !(a->rec.flags & CMDREC_F_BAD));
}

/* Whether the attempt would tell nothing that those before it have not. */
static bool is_more_of_the_same(const struct cmdrec_attempt *a)
{
	const struct cmdrec_detail_tail *before = &a->detail_cell.detail_tail;

	if (a->hold.slot->repeats <= REPEATS_KEPT || !a->hold.slot->harmless ||
	    (a->rec.outcome != CMDREC_REQUEUED && a->rec.outcome != CMDREC_ERROR))
		return false;
	return !before->skipped ||
	       (before->skipped < SKIPPED_MAX && before->skipped_outcome == a->rec.outcome);
}

/*
 * For an attempt whose request is being issued again, at @next. The slot keeps the submitter, and
 * gets the next attempt's detail.
 */
void cmdrec_attempt_supersede(struct cmdrec_hold hold, struct cmdrec_stamp next)
{
	union cmdrec_cell detail = empty_detail(hold.slot->dev->info.id, next.time_ns, next.cpu);
	struct cmdrec_attempt a;

	copy_out(&a, hold);
	give_up(&a);
	if (cmdrec_attempt_was_in_flight(&a) && a.dev->protocol->rebuilds_commands)
		a.rec.outcome = CMDREC_REQUEUED;
	a.rec.flags |= CMDREC_F_RETRIED;
	a.detail.next_ns = next.time_ns;
	a.detail.next_cpu = next.cpu;
	cmdrec_judge(&a, true);
	count_repeat(hold.slot, &a);

	if (is_more_of_the_same(&a)) {
		detail.detail_tail.skipped = a.detail_cell.detail_tail.skipped + 1;
		detail.detail_tail.skipped_outcome = a.rec.outcome;
		cmdrec_count_only(a.dev, &a.rec);
		count_phase(hold.state, CMDREC_SLOT_IDLE);
	} else {
		commit(&a);
	}
	cmdrec_slot_set_phase(hold.slot, hold.state, CMDREC_SLOT_IDLE);
	hold.slot->cell.rec.flags &= CMDREC_F_TASK_INFERRED;
	cmdrec_cell_fill(cmdrec_slot_detail(hold.slot), &detail);
}

/*
 * Commits the attempts that removed devices have left in the table. With @all, which needs the
 * probes to be detached, empties every slot. Returns false if a probe held one of the slots: it
 * may still be using the device, so the caller must sweep again.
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
		/*
		 * Disks of one host share their requests. Another may find this slot held, and give
		 * the request a second one, so this one must lose its key.
		 */
		WRITE_ONCE(cmdrec_table.keys[slot - cmdrec_table.slots], NULL);
		if (holds)
			cmdrec_attempt_evict((struct cmdrec_hold){ slot, state });
		cmdrec_slot_release(slot, state, CMDREC_SLOT_IDLE);
	}
	return done;
}
