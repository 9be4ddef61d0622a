// SPDX-License-Identifier: GPL-2.0-or-later
/* Making the records of events. */
#include <linux/preempt.h>

#include "cmdrec_event.h"

void cmdrec_event_prepare(struct cmdrec_attempt *event, struct cmdrec_descriptor *dev,
			  enum cmdrec_event_type type, bool bad)
{
	cmdrec_attempt_create(event, dev);
	event->rec.kind = CMDREC_KIND_EVENT;
	event->rec.flags = bad ? CMDREC_F_BAD : 0;
	event->rec.event.type = type;
}

/* For an event that the current task brought about, and did not merely notice. */
void cmdrec_event_set_task(struct cmdrec_attempt *event)
{
	if (in_task())
		cmdrec_set_task(&event->cell);
	event->rec.cdb_len = 0;
}

/* Names the command that the event is about, and so puts the two in one incident. */
void cmdrec_event_set_cause(struct cmdrec_attempt *event, const struct cmdrec_record *cause)
{
	event->cause_ns = cause->time_ns;
	event->rec.event.cause_ns = cause->time_ns;
	event->rec.event.cause_cpu = cause->cpu;
	event->rec.queue = cause->queue;
	event->rec.tag = cause->tag;
}

void cmdrec_step_begin(struct cmdrec_attempt *step, const void *key)
{
	struct cmdrec_hold hold = cmdrec_table_take(key, true);

	if (!hold.slot) {
		cmdrec_lose(CMDREC_LOSS_STEP, 1);
		return;
	}
	if (cmdrec_holds_command(hold.state))
		cmdrec_attempt_evict(hold);
	hold.slot->dev = step->dev;
	hold.slot->cell = step->cell;
	cmdrec_slot_release(hold.slot, hold.state, CMDREC_SLOT_ISSUED);
}
