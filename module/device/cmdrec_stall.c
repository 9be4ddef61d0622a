// SPDX-License-Identifier: GPL-2.0-or-later
/* Deciding that a device is stalled. cmdrec_stall.h explains it. */
#include "cmdrec_event.h"
#include "cmdrec_incident.h"

static void see_step(struct cmdrec_sighting *seen, const struct cmdrec_record *step)
{
	if (step->event.type == CMDREC_EV_STALL)
		return;
	if (!(step->flags & CMDREC_F_BAD))
		seen->patience_ms = max(seen->patience_ms, CMDREC_ROUTINE_MS);
	else if (step->event.type == CMDREC_EV_CONNECTION_LOST)
		seen->reason = CMDREC_REASON_RECONNECTING;
	else if (!seen->reason)
		seen->reason = CMDREC_REASON_RECOVERY;
}

/* A format, a spin-up or an optical drive's read may rightly hold up everything behind it. */
static bool may_take_long(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec)
{
	if (rec->flags & CMDREC_F_MANAGEMENT)
		return !dev->protocol->is_polling || !dev->protocol->is_polling(rec);
	return cmdrec_is_io(rec) && !(READ_ONCE(dev->info.flags) & CMDREC_DEV_DISK);
}

/* Returns whether it is the oldest so far. */
static bool see_request(struct cmdrec_sighting *seen, const struct cmdrec_slot *slot, u64 time_ns,
			u16 cpu, bool repeated)
{
	seen->requests += seen->requests < U16_MAX;
	if (seen->oldest_ns && seen->oldest_ns <= time_ns)
		return false;
	seen->oldest_ns = time_ns;
	seen->oldest_cpu = cpu;
	seen->oldest_slot = slot - cmdrec_table.slots;
	seen->repeated = repeated;
	seen->looping = repeated;
	seen->harmless = repeated && READ_ONCE(slot->harmless);
	return true;
}

static void see_slot(const struct cmdrec_slot *slot, u32 state)
{
	struct cmdrec_descriptor *dev = READ_ONCE(slot->dev);
	struct cmdrec_sighting *seen = &dev->watch.seen;
	bool oldest_repeat = false;
	union cmdrec_cell cell;

	if (READ_ONCE(dev->state) != CMDREC_DEVICE_LIVE)
		return;
	/* A request in a tight loop may change too often to be copied, but it keeps this mark. */
	if (state & CMDREC_SLOT_REPEAT)
		oldest_repeat = see_request(seen, slot, READ_ONCE(slot->first_ns),
					    READ_ONCE(slot->first_cpu), true);
	if (!cmdrec_slot_read(slot, &cell, NULL) || cell.rec.device != dev->info.id)
		return;

	if (cell.rec.kind == CMDREC_KIND_EVENT) {
		see_step(seen, &cell.rec);
		return;
	}
	/* One requeue is routine, and does not make a loop of a command that then hangs. */
	if (oldest_repeat && cmdrec_is_in_flight(&cell) &&
	    (s64)(cmdrec_now() - cell.rec.time_ns) > 2 * NSEC_PER_SEC)
		seen->looping = false;
	if (may_take_long(dev, &cell.rec)) {
		u64 half_ms = cmdrec_timeout_ns(&cell.rec, HZ) / 2 / NSEC_PER_MSEC;

		seen->patience_ms = max_t(u32, seen->patience_ms, half_ms ?: CMDREC_ROUTINE_MS);
	}
	if (cmdrec_is_io(&cell.rec) && !(state & CMDREC_SLOT_REPEAT))
		see_request(seen, slot, cell.rec.time_ns, cell.rec.cpu, false);
}

/* Gives each device a new sighting, from one pass over the in-flight table. */
void cmdrec_stall_survey(void)
{
	const struct cmdrec_slot *slot;
	struct cmdrec_descriptor *dev;

	cmdrec_for_each_device(dev) {
		if (READ_ONCE(dev->state) == CMDREC_DEVICE_LIVE)
			dev->watch.seen = (struct cmdrec_sighting){};
	}
	cmdrec_for_each_slot(slot) {
		u32 state = cmdrec_slot_state(slot);

		if (unlikely(state & (CMDREC_SLOT_BUSY | CMDREC_SLOT_REPEAT)))
			see_slot(slot, state);
	}
}

/* Runs the timer while @running. Unless it is the @same wait as at the last tick, from now. */
static void advance(struct cmdrec_timer *timer, bool running, bool same, u32 elapsed_ms)
{
	struct cmdrec_stamp stamp;

	if (!running) {
		*timer = (struct cmdrec_timer){};
	} else if (same && timer->since_ns) {
		timer->ms += min(elapsed_ms, U32_MAX - timer->ms);
	} else {
		stamp = cmdrec_stamp();
		*timer = (struct cmdrec_timer){ .since_ns = stamp.time_ns, .cpu = stamp.cpu };
	}
}

static enum cmdrec_reason reason_for(const struct cmdrec_sighting *seen,
				     const struct cmdrec_progress *facts)
{
	if (facts->reason || seen->reason)
		return facts->reason ?: seen->reason;
	if (seen->looping)
		return seen->harmless ? CMDREC_REASON_BUSY : CMDREC_REASON_UNKNOWN;
	return seen->requests ? CMDREC_REASON_UNANSWERED : CMDREC_REASON_UNKNOWN;
}

static void begin_stall(struct cmdrec_descriptor *dev, const struct cmdrec_progress *facts,
			const struct cmdrec_timer *timer)
{
	const struct cmdrec_sighting *seen = &dev->watch.seen;
	struct cmdrec_attempt step;

	cmdrec_event_prepare(&step, dev, CMDREC_EV_STALL, true);
	cmdrec_set_stamp(&step.rec, (struct cmdrec_stamp){ timer->since_ns, timer->cpu });
	step.rec.flags |= CMDREC_F_INFERRED;
	step.rec.event.cause_ns = seen->oldest_ns;
	step.rec.event.cause_cpu = seen->oldest_cpu;
	step.rec.event.arg[0] = max_t(u32, facts->in_flight, seen->requests);
	step.rec.event.reason = reason_for(seen, facts);
	step.rec.event.incident = cmdrec_incident_begin(dev, seen->oldest_ns ?: timer->since_ns);
	cmdrec_step_begin(&step, &dev->watch);
	cmdrec_log_begins(dev, &step.rec);
}

/* Whether it says more than that the device is not answering, or that the kernel has reacted. */
static bool is_root_cause(enum cmdrec_reason reason)
{
	return reason == CMDREC_REASON_BLOCKED || reason == CMDREC_REASON_NO_PATH ||
	       reason == CMDREC_REASON_SUSPENDED || reason == CMDREC_REASON_RECONNECTING;
}

/* A transport may take longer to notice a dead link than the tick does to notice the silence. */
static void continue_stall(struct cmdrec_descriptor *dev, enum cmdrec_reason reason)
{
	struct cmdrec_hold hold = cmdrec_table_take(&dev->watch, false);

	cmdrec_incident_join(dev, 0, cmdrec_now());
	if (!hold.slot)
		return;
	/* It is one word, so a reader that is copying the slot gets one reason or the other. */
	if (is_root_cause(reason) && !is_root_cause(hold.slot->cell.rec.event.reason))
		WRITE_ONCE(hold.slot->cell.rec.event.reason, reason);
	cmdrec_slot_return(hold.slot, hold.state);
}

static void end_stall(struct cmdrec_descriptor *dev, enum cmdrec_outcome outcome)
{
	struct cmdrec_attempt step;

	if (!cmdrec_attempt_take(&step, &dev->watch))
		return;
	step.rec.outcome = outcome;
	cmdrec_attempt_finish(&step);
	cmdrec_log_ends(dev, "stall", step.rec.time_ns);
}

/* The tick can no longer reach the device. What waited on it has failed. */
void cmdrec_stall_removed(struct cmdrec_descriptor *dev)
{
	end_stall(dev, CMDREC_ERROR);
}

/* One command can hang on a device that answers others. That is no stall, but worth a line. */
static void log_if_stuck(struct cmdrec_descriptor *dev)
{
	struct cmdrec_watch *watch = &dev->watch;
	union cmdrec_cell cell;

	if (watch->stuck ||
	    !cmdrec_slot_read(&cmdrec_table.slots[watch->seen.oldest_slot], &cell, NULL) ||
	    cell.rec.device != dev->info.id || cmdrec_now() - cell.rec.time_ns < NSEC_PER_SEC ||
	    !cmdrec_is_in_flight(&cell))
		return;
	watch->stuck = true;
	cmdrec_log_begins(dev, &cell.rec);
}

static void follow_oldest(struct cmdrec_descriptor *dev, u32 elapsed_ms)
{
	struct cmdrec_watch *watch = &dev->watch;
	bool same = watch->seen.oldest_ns == watch->oldest_ns;

	if (watch->stuck && !same)
		cmdrec_log_ends(dev, "stuck command", watch->oldest_ns);
	watch->stuck &= same;
	watch->oldest_ns = watch->seen.oldest_ns;
	advance(&watch->oldest, watch->oldest_ns, same, elapsed_ms);
}

static void follow_progress(struct cmdrec_watch *watch, const struct cmdrec_progress *facts,
			    u32 elapsed_ms)
{
	bool completed = facts->completed != watch->completed;
	bool answered = facts->answered != watch->answered;
	/*
	 * Either count can move on a device that does no I/O: its statistics take each clone that it
	 * turns away for a completion, and cmdrec's own include a path checker's queries.
	 */
	bool progress = completed ? answered || !watch->seen.requests :
				    answered && !facts->in_flight;

	watch->completed = facts->completed;
	watch->answered = facts->answered;
	advance(&watch->quiet, facts->in_flight || facts->held || watch->seen.requests, !progress,
		elapsed_ms);
}

/* Takes one tick's facts, @elapsed_ms after the last. */
void cmdrec_stall_update(struct cmdrec_descriptor *dev, const struct cmdrec_progress *facts,
			 u32 elapsed_ms)
{
	u32 stall_ms = READ_ONCE(cmdrec_root.info.stall_ms), limit_ms;
	struct cmdrec_watch *watch = &dev->watch;
	bool too_quiet, too_old, stalled;

	/* dm-multipath frees a clone that a driver refuses, and its attempt lingers in the table. */
	if (facts->empty)
		watch->seen = (struct cmdrec_sighting){ .reason = watch->seen.reason,
							.patience_ms = watch->seen.patience_ms };
	follow_progress(watch, facts, elapsed_ms);
	follow_oldest(dev, elapsed_ms);

	/* Patience lasts as long as the wait, since I/O takes a moment to resume after its excuse. */
	if (!watch->quiet.ms && !watch->oldest.ms)
		watch->patience_ms = 0;
	if (!watch->stalled)
		watch->patience_ms = max(watch->patience_ms,
					 max(facts->patience_ms, watch->seen.patience_ms));
	limit_ms = max(stall_ms, watch->patience_ms);
	too_quiet = stall_ms && watch->quiet.ms >= limit_ms;
	too_old = stall_ms && watch->oldest.ms >= limit_ms;
	stalled = too_quiet ||
		  (too_old && (watch->stalled ? watch->seen.repeated : watch->seen.looping));

	if (stalled && !watch->stalled)
		begin_stall(dev, facts, too_quiet ? &watch->quiet : &watch->oldest);
	else if (stalled)
		continue_stall(dev, facts->reason);
	else if (watch->stalled)
		end_stall(dev, CMDREC_OK);
	else if (too_old)
		log_if_stuck(dev);
	WRITE_ONCE(watch->stalled, stalled);
}
