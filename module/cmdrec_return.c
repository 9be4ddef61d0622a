// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A request that has come back to the block layer, to be requeued or ended. Here an attempt that
 * failed learns its fate. Here too end the attempts that error recovery finishes, on which the
 * drivers' own tracepoints are silent.
 */
#include "cmdrec_request.h"
#include "cmdrec_verdict.h"

static void ask_driver(const struct cmdrec_descriptor *dev, struct request *rq,
		       struct cmdrec_return *facts)
{
	if (dev->protocol->examine_return)
		dev->protocol->examine_return(rq, facts);
}

/* Gives its outcome to an attempt that has come back without a completion. */
static void end_unanswered(struct cmdrec_record *rec, const struct cmdrec_return *facts,
			   bool requeue)
{
	rec->flags |= CMDREC_F_NO_STATUS;
	if (facts->expired && cmdrec_is_overdue(rec, rec->latency_ns))
		rec->flags |= CMDREC_F_TIMED_OUT;

	if (rec->flags & CMDREC_F_TIMED_OUT)
		rec->outcome = CMDREC_TIMEOUT;
	else if (!facts->expired && requeue)
		rec->outcome = CMDREC_REQUEUED;
	else if (!facts->started)
		rec->outcome = CMDREC_ABANDONED; /* it was built, but could not be sent */
	else if (!facts->expired || !facts->silent_recovery)
		rec->outcome = CMDREC_UNKNOWN;
	else if (requeue || facts->error || facts->driver_failed)
		rec->outcome = CMDREC_ABORTED; /* its driver cut the timeout short */
	else
		rec->outcome = CMDREC_OK; /* libata does so too for a success that has sense data */
}

/* Takes the request's attempt from the table, and adds what recovery has learnt of it. */
static bool take_returned(struct cmdrec_attempt *a, struct request *rq, struct cmdrec_return *facts,
			  bool requeue)
{
	if (!cmdrec_attempt_take(a, rq))
		return false;
	ask_driver(a->dev, rq, facts);
	if (cmdrec_attempt_was_in_flight(a))
		end_unanswered(&a->rec, facts, requeue);
	else if (cmdrec_phase(a->hold.state) == CMDREC_SLOT_ENDED &&
		 a->dev->protocol->take_late_result)
		a->dev->protocol->take_late_result(a, facts);
	return true;
}

/* Makes up the attempt if recovery has finished a command that has no slot. Nothing else will. */
static bool adopt_unanswered(struct cmdrec_attempt *a, struct request *rq,
			     struct cmdrec_return *facts)
{
	if (!facts->dev || !facts->expired || !facts->unanswered)
		return false;
	ask_driver(facts->dev, rq, facts);
	if (!facts->silent_recovery)
		return false;

	cmdrec_attempt_adopt(a, rq, facts->dev);
	facts->dev->protocol->describe(&a->rec, rq);
	cmdrec_issue_unseen(a);
	a->rec.flags |= CMDREC_F_NO_STATUS | CMDREC_F_INFERRED;
	a->rec.outcome = CMDREC_ERROR;
	if (facts->overdue) {
		a->rec.outcome = CMDREC_TIMEOUT;
		a->rec.flags |= CMDREC_F_TIMED_OUT;
	}
	return true;
}

/* Makes up the attempt if the request fails without ever having been issued. */
static bool adopt_unsent(struct cmdrec_attempt *a, struct request *rq, struct cmdrec_return *facts)
{
	if (!facts->dev || !facts->error)
		return false;
	if (facts->started) {
		/* Its attempt had no slot to wait in, and was committed without this errno. */
		cmdrec_lose(CMDREC_LOSS_ERRNO, 1);
		return false;
	}
	ask_driver(facts->dev, rq, facts);
	cmdrec_attempt_adopt(a, rq, facts->dev);
	facts->dev->protocol->describe_unsent(&a->rec, rq);
	a->rec.outcome = CMDREC_ABANDONED;
	a->rec.flags |= CMDREC_F_NO_STATUS;
	return true;
}

bool cmdrec_requeued(struct request *rq, struct cmdrec_return *facts)
{
	struct cmdrec_attempt a;
	bool found = take_returned(&a, rq, facts, true);

	if (found || adopt_unanswered(&a, rq, facts))
		cmdrec_attempt_park(&a, CMDREC_SLOT_RETRYING);
	return found;
}

static void fail_request(struct cmdrec_attempt *a, const struct cmdrec_return *facts)
{
	struct cmdrec_record *rec = &a->rec;

	a->expected |= facts->expected;
	rec->error = facts->error;
	/* It did not go back in the queue after all. */
	if (rec->outcome == CMDREC_REQUEUED)
		rec->outcome = rec->flags & CMDREC_F_NO_STATUS ? CMDREC_ABANDONED : CMDREC_ERROR;
	/* Whatever the status, a file system has now seen a failure. */
	if (a->expected)
		rec->flags &= ~CMDREC_F_BAD;
	else if (!facts->passthrough)
		rec->flags |= CMDREC_F_BAD;
}

/* A request can outlive its last attempt by minutes, as when a transport waits for its link. */
static void date_request_end(struct cmdrec_attempt *a)
{
	s64 later_ns = cmdrec_now() - cmdrec_end_ns(&a->rec);

	a->cell.tail.flags &= ~CMDREC_RQ_UNFINISHED;
	if (cmdrec_phase(a->hold.state) > CMDREC_SLOT_ISSUED &&
	    later_ns >= (a->rec.error ? NSEC_PER_USEC : NSEC_PER_MSEC))
		a->detail_cell.detail_tail.ended_us = later_ns / NSEC_PER_USEC;
}

/* To fail over, multipath takes a failed request's bios, and ends the empty request as a success. */
static bool has_failed_over(const struct cmdrec_record *rec, const struct cmdrec_return *facts)
{
	return facts->can_fail_over && facts->emptied && rec->outcome != CMDREC_OK &&
	       rec->outcome != CMDREC_UNKNOWN;
}

bool cmdrec_request_ended(struct request *rq, struct cmdrec_return *facts)
{
	struct cmdrec_attempt a;
	bool found = take_returned(&a, rq, facts, false);

	if (facts->partial) {
		if (found)
			cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
		return found;
	}
	if (!found && !adopt_unanswered(&a, rq, facts) && !adopt_unsent(&a, rq, facts))
		return false;

	if (facts->error)
		fail_request(&a, facts);
	else if (has_failed_over(&a.rec, facts))
		a.rec.flags |= CMDREC_F_FAILOVER | CMDREC_F_RETRIED;
	date_request_end(&a);
	cmdrec_attempt_finish(&a);
	return found;
}
