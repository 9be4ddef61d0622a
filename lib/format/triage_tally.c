// SPDX-License-Identifier: GPL-2.0-or-later
/* One incident in a line of the triage: its device, its time, and a count of what it held. */
#include "format/triage_page.h"

static const char *const outcome_nouns[CMDREC_OUTCOMES] = {
	[CMDREC_OK] = "slow command",	      [CMDREC_ERROR] = "error",
	[CMDREC_TIMEOUT] = "timeout",	      [CMDREC_ABORTED] = "aborted command",
	[CMDREC_REQUEUED] = "late requeue",   [CMDREC_ABANDONED] = "unsent request",
	[CMDREC_UNKNOWN] = "unknown outcome", [CMDREC_IN_FLIGHT] = "stuck command",
};

/* The events that a tally names, mildest first. A timeout shows as its command's outcome. */
static const struct {
	const char *noun;
	enum cmdrec_event_type type;
} event_nouns[] = {
	{ "asynchronous event", CMDREC_EV_ASYNC },
	{ "stall", CMDREC_EV_STALL },
	{ "abort", CMDREC_EV_ABORT },
	{ "port freeze", CMDREC_EV_FREEZE },
	{ "soft reset", CMDREC_EV_SOFT_RESET },
	{ "hard reset", CMDREC_EV_HARD_RESET },
	{ "LUN reset", CMDREC_EV_LUN_RESET },
	{ "target reset", CMDREC_EV_TARGET_RESET },
	{ "bus reset", CMDREC_EV_BUS_RESET },
	{ "host reset", CMDREC_EV_HOST_RESET },
	{ "reset", CMDREC_EV_RESET },
	{ "controller reset", CMDREC_EV_CONTROLLER_RESET },
	{ "USB port reset", CMDREC_EV_TRANSPORT_RESET },
	{ "lost connection", CMDREC_EV_CONNECTION_LOST },
};

static void say_part(struct cmdrec_page *page, const char **separator, uint32_t count,
		     const char *noun)
{
	if (!count)
		return;
	say(page, "%s", *separator);
	cmdrec_say_count(&page->screen, count, noun);
	*separator = ", ";
}

static void say_events(struct cmdrec_page *page, const char **separator,
		       const struct cmdrec_incident *incident)
{
	const struct cmdrec_tally *tally = &incident->tally;

	for (size_t i = 0; i < sizeof(event_nouns) / sizeof(*event_nouns); i++) {
		enum cmdrec_event_type type = event_nouns[i].type;
		uint32_t count = tally->event[type], failed = tally->event_failed[type];
		const char *reason = NULL;

		if (!count)
			continue;
		say_part(page, separator, count, event_nouns[i].noun);
		if (type == CMDREC_EV_STALL)
			reason = cmdrec_reason_words(
				page->cap->entries[incident->stall].rec->event.reason);
		if (reason)
			say(page, " (%s)", reason);
		else if (type == CMDREC_EV_STALL || type == CMDREC_EV_CONNECTION_LOST)
			continue;
		else if (failed && failed < count)
			say(page, " (%u failed)", failed);
		else if (cmdrec_event_class(type)->role == CMDREC_EVENT_STEP &&
			 !tally->event_open[type])
			say(page, failed ? " (failed)" : " (ok)");
	}
}

static void say_tally(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	const struct cmdrec_tally *tally = &incident->tally;
	const char *separator = incident->partial ? ": at least " : ": ";

	for (int i = CMDREC_ERROR; i < CMDREC_OUTCOMES; i++)
		say_part(page, &separator, tally->outcome[i], outcome_nouns[i]);
	say_part(page, &separator, tally->warnings, "warning");
	say_part(page, &separator, tally->outcome[CMDREC_OK] - tally->warnings,
		 outcome_nouns[CMDREC_OK]);
	say_events(page, &separator, incident);
	say_part(page, &separator, tally->unanswered, "unanswered recovery command");
	if (tally->event[CMDREC_EV_OFFLINE])
		say(page, *separator == ',' ? ", went offline" : ": went offline");
	else if (*separator != ',' && !tally->failed_requests)
		say(page, ": error handling ran");
	if (*separator == ',' || tally->event[CMDREC_EV_OFFLINE])
		separator = "; ";
	say_part(page, &separator, tally->failed_requests, "failed request");
}

static void say_span(struct cmdrec_page *page, uint64_t begin_ns, uint64_t end_ns)
{
	cmdrec_say_time(page, begin_ns, 0);
	if (end_ns > begin_ns) {
		say(page, " for ");
		cmdrec_say_duration(page, end_ns - begin_ns);
	}
}

void cmdrec_say_incident(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	cmdrec_say_name(page, incident->device);
	say(page, cmdrec_class_of(&incident->device->info)->is_head ? " (all paths), " : ", ");
	say_span(page, incident->begin_ns, incident->end_ns);
	say_tally(page, incident);
	if (incident->number)
		say(page, "\n[incident %u-%u]", incident->device->info.id, incident->number);
}
