/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts the times of a saved log on the clock of the records. */
#ifndef CMDREC_LIB_LOG_TIMING_H
#define CMDREC_LIB_LOG_TIMING_H

#include "log/message.h"

static inline uint64_t cmdrec_time_between(uint64_t a, uint64_t b)
{
	return MAX(a, b) - MIN(a, b);
}

uint64_t cmdrec_message_time(const struct cmdrec_capture *cap,
			     const struct cmdrec_message *message);

/* These two take an arranged @log, and make a pass over the records. */

/* Whether a line was logged while something bad was under way, or within 2 s of it. */
bool cmdrec_log_speaks_in_trouble(const struct cmdrec_capture *cap, const struct cmdrec_log *log);
/* For a log whose dates dmesg derived: adds the part of a second that it may have dropped. */
void cmdrec_log_restore_fraction(const struct cmdrec_capture *cap, struct cmdrec_log *log,
				 bool begins_on_second);

#endif
