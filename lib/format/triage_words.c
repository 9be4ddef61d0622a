// SPDX-License-Identifier: GPL-2.0-or-later
/* One command or event in a phrase, for the triage and for the watcher's log. */
#include <inttypes.h>
#include <stdio.h>

#include "format/triage_page.h"

static const char *const stall_reasons[CMDREC_REASONS] = {
	[CMDREC_REASON_BLOCKED] = "blocked, until its link is back",
	[CMDREC_REASON_NO_PATH] = "no path to its storage",
	[CMDREC_REASON_FROZEN] = "its queue is frozen",
	[CMDREC_REASON_BUSY] = "busy, and a request is sent back again and again",
	[CMDREC_REASON_RECONNECTING] = "reconnecting to its target",
	[CMDREC_REASON_RECOVERY] = "held up by error recovery",
};

static void say_duration(struct cmdrec_screen *words, const char *before, uint64_t ns)
{
	char value[CMDREC_VALUE_MAX];

	cmdrec_say(words, "%s%s", before, cmdrec_duration_words(value, ns));
}

void cmdrec_say_stall(struct cmdrec_screen *words, const struct cmdrec_item *stall)
{
	const char *reason = cmdrec_reason_words(stall->reason);

	say_duration(words, "stalled for ", cmdrec_stall_ns(stall->rec));
	if (stall->outcome == CMDREC_IN_FLIGHT)
		cmdrec_say(words, ", and still is");
	if (reason)
		cmdrec_say(words, ": %s", stall_reasons[stall->reason] ?: reason);
}

static void say_lost_connection(struct cmdrec_screen *words, const struct cmdrec_item *item)
{
	cmdrec_say(words, "%s", item->name);
	if (item->reason == CMDREC_REASON_USB)
		cmdrec_say(words, ": USB disconnect while in use");
	else if (item->outcome == CMDREC_IN_FLIGHT)
		say_duration(words, ", and not back after ", item->latency_ns);
	else if (item->outcome == CMDREC_OK)
		say_duration(words, ", and back after ", item->latency_ns);
	else if (item->outcome == CMDREC_ERROR)
		say_duration(words, ", and given up after ", item->latency_ns);
}

static void say_command(struct cmdrec_screen *words, const struct cmdrec_item *item)
{
	cmdrec_say(words, "%s", item->name);
	if (item->about)
		cmdrec_say(words, " [%s]", item->about);
	if (item->has_extent)
		cmdrec_say(words, " %" PRIu64 "+%" PRIu64, item->extent.lba, item->extent.blocks);
	if (item->request_flags & CMDREC_RQ_READAHEAD)
		cmdrec_say(words, " (readahead)");
	if (!item->is_event && *item->comm)
		cmdrec_say(words, " by %s[%u]%s", item->comm, item->rec->pid,
			   item->inferred & CMDREC_INFERRED_TASK ? " (inferred)" : "");
}

static void say_times(struct cmdrec_screen *words, const struct cmdrec_item *item)
{
	bool in_flight = item->outcome == CMDREC_IN_FLIGHT;

	if (item->wait_ns >= CMDREC_NS_PER_S)
		say_duration(words, ", held for ", item->wait_ns);
	if (item->has_latency) {
		say_duration(words, in_flight ? ", " : ", after ", item->latency_ns);
		cmdrec_say(words, "%s", in_flight ? " old" : "");
	}
	if (item->timeout_ns && (in_flight || item->rec->flags & CMDREC_F_TIMED_OUT)) {
		say_duration(words, " (allowed ", item->timeout_ns);
		cmdrec_say(words, "%s)", item->rec->timeout == UINT16_MAX ? " or more" : "");
	}
}

void cmdrec_say_entry(struct cmdrec_screen *words, const struct cmdrec_item *item, char space)
{
	char result[CMDREC_WORDS_MAX];

	if (cmdrec_is_event(item->rec, CMDREC_EV_STALL)) {
		cmdrec_say(words, "I/O ");
		cmdrec_say_stall(words, item);
	} else if (cmdrec_is_event(item->rec, CMDREC_EV_CONNECTION_LOST)) {
		say_lost_connection(words, item);
	} else {
		say_command(words, item);
		say_times(words, item);
		if (*cmdrec_result_words(item, result))
			cmdrec_say(words, ":%c%s", space, result);
	}
}

void cmdrec_say_item(struct cmdrec_page *page, ssize_t index)
{
	struct cmdrec_item item;

	cmdrec_decode(page->cap, index, &item);
	cmdrec_say_entry(&page->screen, &item, '\n');
}

static char *finish(char buf[CMDREC_FAILURE_WORDS_MAX], const struct cmdrec_screen *words)
{
	snprintf(buf, CMDREC_FAILURE_WORDS_MAX, "%.*s", CMDREC_FAILURE_WORDS_MAX - 1, words->text);
	return buf;
}

char *cmdrec_failure_words(char buf[CMDREC_FAILURE_WORDS_MAX], const struct cmdrec_item *item)
{
	struct cmdrec_screen words = { 0 };

	cmdrec_say_entry(&words, item, ' ');
	return finish(buf, &words);
}

char *cmdrec_incident_words(char buf[CMDREC_FAILURE_WORDS_MAX], const struct cmdrec_triage *triage,
			    const struct cmdrec_incident *incident)
{
	char date[CMDREC_VALUE_MAX], time[CMDREC_VALUE_MAX];
	const struct cmdrec_capture *cap = triage->view->cap;
	struct cmdrec_screen words = { 0 };
	struct cmdrec_item item;

	cmdrec_decode(cap, incident->first, &item);
	cmdrec_say(&words, "%s: incident at %s %s: ", triage->labels[incident->device->index],
		   cmdrec_date_words(date, cap, item.time_ns),
		   cmdrec_time_words(time, cap, CMDREC_CLOCK_WALL, item.time_ns, 3));
	cmdrec_say_entry(&words, &item, ' ');
	if (incident->role == CMDREC_ROLE_OUTAGE && *item.device->target)
		cmdrec_say(&words, " (%s)", item.device->target);
	if (incident->lower)
		cmdrec_say(&words, " (after trouble on %s, beneath it)",
			   triage->labels[incident->lower->device->index]);
	return finish(buf, &words);
}
