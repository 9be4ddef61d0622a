// SPDX-License-Identifier: GPL-2.0-or-later
/* Taking attempts out of their slots, and putting them back or committing them. */
#include "cmdrec_attempt.h"
#include "cmdrec_verdict.h"

atomic_t cmdrec_ended ____cacheline_aligned_in_smp;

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
	a->dev = hold.slot->dev;
	a->cell = hold.slot->cell;
	a->cause_ns = a->rec.kind == CMDREC_KIND_EVENT ? a->rec.event.cause_ns : 0;
	if (cmdrec_attempt_was_in_flight(a))
		end_now(a);
	else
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
	cmdrec_slot_release(slot, state, phase | (state & CMDREC_SLOT_TASKFILE));
}

/* If its end was not seen, says so. */
static void give_up(struct cmdrec_attempt *a)
{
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

/* For an attempt whose request is being issued again. The slot keeps the submitter. */
void cmdrec_attempt_supersede(struct cmdrec_hold hold, struct cmdrec_stamp next)
{
	struct cmdrec_attempt a;

	copy_out(&a, hold);
	give_up(&a);
	if (cmdrec_attempt_was_in_flight(&a) && a.dev->protocol->rebuilds_commands)
		a.rec.outcome = CMDREC_REQUEUED;
	a.rec.flags |= CMDREC_F_RETRIED;
	a.detail.next_ns = next.time_ns;
	a.detail.next_cpu = next.cpu;
	commit(&a);
	cmdrec_slot_set_phase(hold.slot, hold.state, CMDREC_SLOT_IDLE);
	hold.slot->cell.rec.flags &= CMDREC_F_TASK_INFERRED;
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
