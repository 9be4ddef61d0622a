/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Events: what happens to a device besides its commands, such as a timeout or a reset.
 *
 * An event is prepared, filled in by its probe, and then finished with cmdrec_attempt_finish().
 * A step of recovery is an event that takes time. It is begun instead, and waits in the in-flight
 * table like a command, since a reset can hang too.
 */
#ifndef CMDREC_EVENT_H
#define CMDREC_EVENT_H

#include "cmdrec_attempt.h"

void cmdrec_event_prepare(struct cmdrec_attempt *event, struct cmdrec_descriptor *dev,
			  enum cmdrec_event_type type, bool bad);
void cmdrec_event_set_task(struct cmdrec_attempt *event);
void cmdrec_event_set_cause(struct cmdrec_attempt *event, const struct cmdrec_record *cause);

/* cmdrec_attempt_take() finds it again by @key. */
void cmdrec_step_begin(struct cmdrec_attempt *step, const void *key);

#endif
