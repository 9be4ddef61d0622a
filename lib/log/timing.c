// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's own stamp needs only an anchor. A date needs to know who made it, and how. */
#include "log/timing.h"

#define SECOND	     CMDREC_NS_PER_S
#define NEAR_NS	     (2 * SECOND)
#define DRIFT_ONE_IN 2000	    /* the log's clock keeps time at least this well */
#define ANCHOR_NS    (SECOND / 200) /* how far an anchor may be out */
#define ECHO_NS	     (SECOND / 20)  /* the kernel has logged a failure by this long after it */

/*
 * dmesg takes the log's clock to be true, so its dates carry all of that clock's drift, which can
 * be undone. A gap too wide for drift is a suspend, for which dmesg makes up by itself.
 */
uint64_t cmdrec_message_time(const struct cmdrec_capture *cap, const struct cmdrec_message *message)
{
	uint64_t ns, gap_ns = cmdrec_time_between(cap->info.time_ns, cap->info.clocks.dmesg_ns);

	if (message->has_stamp)
		return cmdrec_from_dmesg_ns(cap, message->stamp_ns);
	ns = cmdrec_from_wall_ns(cap, message->wall_ns);
	if (message->wall_kind == CMDREC_WALL_DERIVED &&
	    gap_ns < cap->info.time_ns / DRIFT_ONE_IN + NEAR_NS)
		return cmdrec_from_dmesg_ns(cap, ns);
	return ns;
}

static uint64_t earlier(uint64_t ns, uint64_t by_ns)
{
	return ns - MIN(ns, by_ns);
}

static bool has_line(const struct cmdrec_log *log, uint64_t since_ns, uint64_t until_ns)
{
	size_t at = cmdrec_log_find(log, since_ns);

	return at < log->count && log->lines[at].time_ns <= until_ns;
}

bool cmdrec_log_speaks_in_trouble(const struct cmdrec_capture *cap, const struct cmdrec_log *log)
{
	for (size_t i = 0; log->count && i < cap->count; i++) {
		const struct cmdrec_record *rec = cap->entries[i].rec;

		if (rec->flags & CMDREC_F_BAD && has_line(log, earlier(rec->time_ns, NEAR_NS),
							  cmdrec_last_ns(cap, rec) + NEAR_NS))
			return true;
	}
	return false;
}

/* How many bad records would have a line straight after them, if all lines were @later_ns later. */
static size_t count_echoes(const struct cmdrec_capture *cap, const struct cmdrec_log *log,
			   uint64_t later_ns)
{
	uint64_t slack_ns = log->info.flags & CMDREC_LOG_COARSE ? SECOND : ANCHOR_NS;
	size_t count = 0;

	for (size_t i = 0; i < cap->count; i++) {
		const struct cmdrec_record *rec = cap->entries[i].rec;
		uint64_t end_ns;

		if (!(rec->flags & CMDREC_F_BAD))
			continue;
		end_ns = earlier(cmdrec_last_ns(cap, rec), later_ns);
		count += has_line(log, earlier(end_ns, slack_ns), end_ns + ECHO_NS);
	}
	return count;
}

/*
 * Some releases of dmesg, such as 2.38, round the time of the boot down to a second, and the output
 * does not say which wrote it. The boot's first line shows it, and else the records must.
 */
void cmdrec_log_restore_fraction(const struct cmdrec_capture *cap, struct cmdrec_log *log,
				 bool begins_on_second)
{
	uint64_t fraction_ns = cmdrec_wall_ns(cap, 0) % SECOND;

	if (!begins_on_second && count_echoes(cap, log, fraction_ns) <= count_echoes(cap, log, 0))
		return;
	for (size_t i = 0; i < log->count; i++)
		log->lines[i].time_ns = MIN(log->lines[i].time_ns + fraction_ns,
					    CMDREC_TIME_MAX - 1);
}
