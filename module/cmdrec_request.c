// SPDX-License-Identifier: GPL-2.0-or-later
/* A request on its way to the driver, and the driver's answer. cmdrec_request.h has the picture. */
#include "cmdrec_event.h"
#include "cmdrec_request.h"

/**
 * cmdrec_submitted() - note that the current task has submitted a request
 * @key: the request
 * @flags: CMDREC_F_TASK_INFERRED, or 0
 * @is_new: the request cannot be on its way to a retry
 */
void cmdrec_submitted(const void *key, u16 flags, bool is_new)
{
	struct cmdrec_hold hold = cmdrec_table_take(key, true);

	if (!hold.slot)
		return;
	if (cmdrec_holds_command(hold.state)) {
		if (!is_new) {
			cmdrec_slot_return(hold.slot, hold.state);
			return;
		}
		cmdrec_attempt_evict(hold);
	}
	cmdrec_set_submitter(hold.slot, flags);
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_QUEUED);
}

/*
 * No more will be heard of the request, as when it is merged into another. Its submitter must not
 * pass to its next use, and a command must not stay in flight.
 */
void cmdrec_vanished(const void *key)
{
	struct cmdrec_hold hold = cmdrec_table_take(key, false);

	if (!hold.slot)
		return;
	if (cmdrec_holds_command(hold.state))
		cmdrec_attempt_evict(hold);
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_IDLE);
}

/* A command is being sent. @marks are bits of enum cmdrec_slot_state that its slot starts with. */
bool cmdrec_issued(const void *key, struct cmdrec_descriptor *dev, cmdrec_describe_fn *describe,
		   void *source, u32 marks)
{
	struct cmdrec_stamp stamp = cmdrec_stamp();
	struct cmdrec_hold hold = cmdrec_table_take(key, true);

	if (!hold.slot) {
		cmdrec_lose(CMDREC_LOSS_SLOT, 1);
		return false;
	}
	if (cmdrec_holds_command(hold.state)) {
		cmdrec_attempt_supersede(hold, stamp);
		marks |= CMDREC_SLOT_REPEAT;
	}
	cmdrec_set_origin(hold, dev);
	cmdrec_set_stamp(&hold.slot->cell.rec, stamp);
	describe(&hold.slot->cell.rec, source);
	if (marks & CMDREC_SLOT_REPEAT)
		hold.slot->cell.tail.flags |= CMDREC_RQ_REPEAT;
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_ISSUED | marks);
	return true;
}

/*
 * The timeout handler is running for the request, whose attempt is @cause if that is known. This
 * ends nothing: the driver may ask for more time, or the completion may still arrive.
 */
void cmdrec_timed_out(const void *key, struct cmdrec_descriptor *dev,
		      const struct cmdrec_record *cause)
{
	struct cmdrec_attempt event;

	cmdrec_event_prepare(&event, dev, CMDREC_EV_TIMEOUT, true);
	if (cause) {
		cmdrec_table_mark(key, cause->time_ns, CMDREC_SLOT_TIMED_OUT);
		cmdrec_event_set_cause(&event, cause);
	}
	cmdrec_attempt_finish(&event);
}

/* The driver was too busy to take the command, which goes back in the queue. */
void cmdrec_refused(const void *key)
{
	struct cmdrec_attempt a;

	if (!cmdrec_attempt_take(&a, key))
		return;
	if (cmdrec_attempt_was_in_flight(&a)) {
		a.rec.outcome = CMDREC_REQUEUED;
		a.rec.flags |= CMDREC_F_NO_STATUS;
	}
	cmdrec_attempt_park(&a, CMDREC_SLOT_RETRYING);
}

/* Makes up the attempt for a completion that has none: its issue was missed, or never came. */
static void adopt_completion(struct cmdrec_attempt *a, struct request *rq,
			     const struct cmdrec_completion *completion)
{
	const struct cmdrec_protocol *protocol = completion->protocol;
	bool still_queued = cmdrec_phase(a->hold.state) == CMDREC_SLOT_QUEUED;

	cmdrec_attempt_adopt(a, rq, protocol->device_of(rq));
	if (completion->unsent)
		protocol->describe_unsent(&a->rec, rq);
	else
		protocol->describe(&a->rec, rq);

	if (completion->unsent && a->rec.kind == CMDREC_KIND_REQUEST) {
		a->rec.flags |= CMDREC_F_NO_STATUS;
		a->rec.extent.reason = CMDREC_REASON_TRANSPORT;
	} else {
		protocol->take_result(a, completion->result);
	}

	if (completion->unsent || (still_queued && completion->from_host))
		a->rec.outcome = CMDREC_ABANDONED;
	else
		cmdrec_issue_unseen(a);
}

bool cmdrec_completed(struct request *rq, const struct cmdrec_completion *completion)
{
	struct cmdrec_attempt a;
	bool found = cmdrec_attempt_take(&a, rq);

	if (found && !cmdrec_attempt_was_in_flight(&a)) {
		/* Its retry was never sent, so this attempt is the last and gets the errno. */
		cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
		return false;
	}
	if (found)
		completion->protocol->take_result(&a, completion->result);
	else if (READ_ONCE(cmdrec_recording) && !completion->only_if_issued)
		adopt_completion(&a, rq, completion);
	else
		return false;

	if (completion->good)
		cmdrec_attempt_finish(&a);
	else
		cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
	return found;
}
