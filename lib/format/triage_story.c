// SPDX-License-Identifier: GPL-2.0-or-later
/* The triage's text, first half: the first failure, what followed it, and later episodes. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "format/triage_page.h"

static void say_command(struct cmdrec_screen *words, const struct cmdrec_item *item)
{
	cmdrec_say(words, "%s", item->name);
	if (item->about)
		cmdrec_say(words, " [%s]", item->about);
	if (item->is_event)
		return;
	if (item->has_extent)
		cmdrec_say(words, " %" PRIu64 "+%" PRIu64, item->extent.lba, item->extent.blocks);
	if (*item->comm)
		cmdrec_say(words, " by %s[%u]%s", item->comm, item->rec->pid,
			   item->inferred & CMDREC_INFERRED_TASK ? " (inferred)" : "");
}

static void say_entry(struct cmdrec_screen *words, const struct cmdrec_item *item, char space)
{
	char result[CMDREC_WORDS_MAX], value[CMDREC_VALUE_MAX];
	bool in_flight = item->outcome == CMDREC_IN_FLIGHT;

	say_command(words, item);
	if (item->has_latency)
		cmdrec_say(words, in_flight ? ", %s old" : ", after %s",
			   cmdrec_duration_words(value, item->latency_ns));
	if (item->timeout_ns && (in_flight || item->rec->flags & CMDREC_F_TIMED_OUT))
		cmdrec_say(words, " (allowed %s)", cmdrec_duration_words(value, item->timeout_ns));
	if (*cmdrec_result_words(item, result))
		cmdrec_say(words, ":%c%s", space, result);
}

void cmdrec_say_item(struct cmdrec_page *page, ssize_t index)
{
	struct cmdrec_item item;

	cmdrec_decode(page->cap, index, &item);
	say_entry(&page->screen, &item, '\n');
}

char *cmdrec_failure_words(char buf[CMDREC_FAILURE_WORDS_MAX], const struct cmdrec_item *item)
{
	struct cmdrec_screen words = { 0 };

	say_entry(&words, item, ' ');
	snprintf(buf, CMDREC_FAILURE_WORDS_MAX, "%.*s", CMDREC_FAILURE_WORDS_MAX - 1, words.text);
	return buf;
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
	say_entry(&words, &item, ' ');
	snprintf(buf, CMDREC_FAILURE_WORDS_MAX, "%.*s", CMDREC_FAILURE_WORDS_MAX - 1, words.text);
	return buf;
}

static void say_device(struct cmdrec_page *page, const struct cmdrec_device *device)
{
	const char *const facts[] = { device->path, device->ata, device->model };
	const char *label = page->triage->labels[device->index], *separator = " (";

	say(page, "%s", label);
	for (size_t i = 0; i < sizeof(facts) / sizeof(*facts); i++) {
		if (strstr(label, facts[i]))
			continue;
		say(page, "%s%s", separator, facts[i]);
		separator = ", ";
	}
	if (*device->serial)
		say(page, "%sserial %s)", separator, device->serial);
	else if (*separator == ',')
		say(page, ")");
}

static void say_retries(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	if (failure->retries <= 2)
		say(page, failure->retries == 1 ? "Retried once" : "Retried twice");
	else
		say(page, "Retried %u times", failure->retries);
	if (failure->last.device != failure->item.device)
		say(page, ", on %s", page->triage->labels[failure->last.device->index]);
	say(page, "%s; the", failure->chain_inferred ? " (inferred)" : "");
}

static void say_fate(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	const struct cmdrec_record *last = failure->last.rec;

	if (failure->fate == CMDREC_FATE_NONE)
		return;
	if (failure->retries)
		say_retries(page, failure);
	else
		say(page, "The");
	if (failure->fate == CMDREC_FATE_SUCCEEDED)
		say(page, " request succeeded. ");
	else if (failure->fate == CMDREC_FATE_FAILED && !failure->retries)
		say(page, " request failed. ");
	else if (failure->fate == CMDREC_FATE_FAILED)
		say(page, " request failed (%s). ",
		    strerrorname_np(last->error) ?: "unknown errno");
	else if (failure->fate == CMDREC_FATE_PENDING)
		say(page, " last attempt is in flight. ");
	else if (failure->fate == CMDREC_FATE_RETURNED)
		say(page, " result went to its sender. ");
	else if (last->flags & (CMDREC_F_RETRIED | CMDREC_F_FAILOVER))
		say(page, " request was sent again, and its end is not on record. ");
	else
		say(page, " request's end is not on record. ");
	if (failure->other_path)
		say(page, "The same I/O then succeeded on %s, another path (inferred). ",
		    page->triage->labels[failure->other_path->index]);
}

static void say_meanwhile(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	const char *at_least = failure->partial ? "at least " : "";

	if (!failure->hung || (!failure->waiting && !failure->completed))
		return;
	say(page, "Meanwhile ");
	if (failure->waiting) {
		say(page, "%s", at_least);
		cmdrec_say_count(&page->screen, failure->waiting, "later command");
		say(page, " waited too");
	}
	if (failure->completed) {
		say(page, "%s%s", failure->waiting ? ", and " : "", at_least);
		cmdrec_say_count(&page->screen, failure->completed, "other");
		say(page, " succeeded");
	}
	if (failure->waiting && failure->last_success_ns) {
		say(page, "; last success%s at ", failure->partial ? " on record" : "");
		cmdrec_say_time(page, failure->last_success_ns, 3);
	}
	say(page, ".");
}

static void say_earlier(struct cmdrec_page *page, const struct cmdrec_failure *failure,
			ssize_t index)
{
	if (index < 0)
		return;
	cmdrec_say_duration(page, failure->item.time_ns - page->cap->entries[index].time_ns);
	say(page, " earlier: ");
	cmdrec_say_item(page, index);
	cmdrec_end_paragraph(&page->screen);
}

static void say_lead_up(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	cmdrec_say_count(&page->screen, failure->before, "command");
	if (failure->before_bad)
		say(page, ", %zu failed or slow", failure->before_bad);
	if (failure->before_refused)
		say(page, ", %zu harmlessly refused or requeued", failure->before_refused);
	if (failure->before_open)
		say(page, ", %zu with no known result", failure->before_open);
	if (!failure->before_bad && !failure->before_refused && !failure->before_open)
		say(page, failure->before > 1 ? ", all ok" : ", ok");
	if (failure->before_slowest_ns) {
		say(page, failure->before > 1 ? ", slowest " : ", took ");
		cmdrec_say_duration(page, failure->before_slowest_ns);
	}
}

static void tell_lead_up(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	page->screen.label = "BEFORE IT";
	if (failure->before)
		say_lead_up(page, failure);
	else
		say(page, "no command on record");
	cmdrec_end_paragraph(&page->screen);
	say_earlier(page, failure, failure->management);
	say_earlier(page, failure, failure->step);
}

static void tell_failure(struct cmdrec_page *page, const char *label,
			 const struct cmdrec_failure *failure)
{
	page->screen.label = label;
	cmdrec_say_time(page, failure->item.time_ns, 3);
	say(page, "  ");
	say_device(page, failure->item.device);
	cmdrec_end_paragraph(&page->screen);
	say_entry(&page->screen, &failure->item, '\n');
	cmdrec_end_paragraph(&page->screen);
	say_fate(page, failure);
	say_meanwhile(page, failure);
	cmdrec_end_paragraph(&page->screen);
}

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

static void say_tally(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	const struct cmdrec_tally *tally = &incident->tally;
	const char *separator = incident->partial ? ": at least " : ": ";

	/* What was ok, and merely slow, comes last. */
	for (int i = 1; i <= CMDREC_OUTCOMES; i++)
		say_part(page, &separator, tally->outcome[i % CMDREC_OUTCOMES],
			 outcome_nouns[i % CMDREC_OUTCOMES]);
	for (size_t i = 0; i < sizeof(event_nouns) / sizeof(*event_nouns); i++) {
		enum cmdrec_event_type type = event_nouns[i].type;
		uint32_t count = tally->event[type], failed = tally->event_failed[type];

		say_part(page, &separator, count, event_nouns[i].noun);
		if (failed && failed < count)
			say(page, " (%u failed)", failed);
		else if (count && cmdrec_event_class(type)->role == CMDREC_EVENT_STEP &&
			 !tally->event_open[type])
			say(page, failed ? " (failed)" : " (ok)");
	}
	say_part(page, &separator, tally->unanswered, "unanswered recovery command");
	if (tally->event[CMDREC_EV_OFFLINE])
		say(page, *separator == ',' ? ", went offline" : ": went offline");
	else if (*separator != ',')
		say(page, ": error handling ran");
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

static bool is_lone_failure(const struct cmdrec_episode *episode)
{
	const struct cmdrec_tally *tally = &episode->culprit->tally;
	uint64_t total = 0;

	for (int i = 0; i < CMDREC_OUTCOMES; i++)
		total += tally->outcome[i];
	for (int i = 0; i < CMDREC_EVENT_TYPES; i++)
		if (i != CMDREC_EV_TIMEOUT && i != CMDREC_EV_HANDLER)
			total += tally->event[i];
	return episode->count == 1 && total <= 1;
}

static void say_incident(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	say(page, "%s, ", page->triage->labels[incident->device->index]);
	say_span(page, incident->begin_ns, incident->end_ns);
	say_tally(page, incident);
}

/* For an incident whose first failure is not told in full. */
static void say_first_error(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	char result[CMDREC_WORDS_MAX];
	struct cmdrec_item item;

	cmdrec_decode(page->cap, incident->first, &item);
	if (incident->own_failure && item.outcome == CMDREC_ERROR && page->rows > 1)
		say(page, ".\nFirst: %s", cmdrec_result_words(&item, result));
}

static void tell_incidents(struct cmdrec_page *page, const struct cmdrec_episode *episode)
{
	size_t shown = 1;

	if (is_lone_failure(episode))
		return;
	page->screen.label = "IN ALL";
	say_incident(page, episode->culprit);
	cmdrec_end_paragraph(&page->screen);
	for (size_t i = 0; i < episode->count && shown < page->rows; i++) {
		if (&episode->incidents[i] == episode->culprit)
			continue;
		say_incident(page, &episode->incidents[i]);
		say_first_error(page, &episode->incidents[i]);
		cmdrec_end_paragraph(&page->screen);
		shown++;
	}
	if (shown < episode->count) {
		say(page, "and ");
		cmdrec_say_count(&page->screen, episode->count - shown, "more incident");
		say(page, " at that time");
		cmdrec_end_paragraph(&page->screen);
	}
}

/* Tells of the first request that failed for good, which is all that a file system notices. */
static void tell_failed_request(struct cmdrec_page *page, const struct cmdrec_episode *episode,
				const struct cmdrec_failure *failure)
{
	const struct cmdrec_incident *first = NULL;

	if (failure->fate == CMDREC_FATE_FAILED &&
	    !(failure->item.rec->flags & CMDREC_F_MANAGEMENT))
		return;
	for (size_t i = 0; i < episode->count; i++) {
		const struct cmdrec_incident *incident = &episode->incidents[i];

		if (incident->first_failed_request >= 0 &&
		    (!first || incident->first_failed_request < first->first_failed_request))
			first = incident;
	}
	if (!first)
		return;
	page->screen.label = "I/O ERROR";
	cmdrec_say_time(page, page->cap->entries[first->first_failed_request].time_ns, 3);
	say(page, "  %s: ", page->triage->labels[first->device->index]);
	cmdrec_say_item(page, first->first_failed_request);
	cmdrec_end_paragraph(&page->screen);
}

static void tell_group(struct cmdrec_page *page, const struct cmdrec_episode *episode)
{
	const struct cmdrec_device *device;
	struct cmdrec_group group;

	if (!cmdrec_episode_group(page->triage, episode, &group))
		return;
	device = group.example;
	page->screen.label = "TOGETHER";
	say(page, "%zu of %zu devices behind %s", group.failing, group.drives,
	    group.one_host && *device->host ? device->host : "one adapter");
	if (*device->driver || *device->adapter)
		say(page, " (%s%s%s)", device->driver,
		    *device->driver && *device->adapter ? " " : "", device->adapter);
	say(page, " failed within ");
	cmdrec_say_duration(page, group.spread_ns);
	cmdrec_end_paragraph(&page->screen);
}

static void tell_episode(struct cmdrec_page *page, const char *label,
			 const struct cmdrec_episode *episode, const struct cmdrec_failure *failure,
			 bool in_full)
{
	tell_failure(page, label, failure);
	if (in_full) {
		tell_lead_up(page, failure);
		tell_incidents(page, episode);
		tell_failed_request(page, episode, failure);
	}
	tell_group(page, episode);
}

/* The episodes between the first and the latest. */
static void tell_between(struct cmdrec_page *page, const struct cmdrec_episode *episodes,
			 size_t count)
{
	size_t shown = count <= page->rows ? count : page->rows - 1, incidents = 0;

	page->screen.label = "LATER";
	for (size_t i = 0; i < shown; i++) {
		const struct cmdrec_incident *culprit = episodes[i].culprit;

		say_incident(page, culprit);
		if (episodes[i].count > 1)
			say(page, "; and %zu more at that time", episodes[i].count - 1);
		else
			say_first_error(page, culprit);
		cmdrec_end_paragraph(&page->screen);
	}
	if (shown == count)
		return;
	for (size_t i = shown; i < count; i++)
		incidents += episodes[i].count;
	cmdrec_say_count(&page->screen, incidents, "more incident");
	say(page, " from ");
	cmdrec_say_time(page, episodes[shown].begin_ns, 0);
	say(page, " to ");
	cmdrec_say_time(page, episodes[count - 1].end_ns, 0);
	say(page, "; -v lists them");
	cmdrec_end_paragraph(&page->screen);
}

void cmdrec_tell_story(struct cmdrec_page *page)
{
	const struct cmdrec_episode *episodes = page->triage->episodes;
	size_t count = page->triage->episode_count;

	if (count)
		tell_episode(page, "FIRST FAILURE", episodes, &page->first, true);
	if (count > 2)
		tell_between(page, episodes + 1, count - 2);
	if (count > 1)
		tell_episode(page, "LATEST", &episodes[count - 1], &page->latest, page->rows > 1);
}
