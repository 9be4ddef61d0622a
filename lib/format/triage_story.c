// SPDX-License-Identifier: GPL-2.0-or-later
/* The story of the present trouble: its first failure, what led up to it, and what followed. */
#include <inttypes.h>
#include <string.h>

#include "analysis/attachment.h"
#include "format/triage_page.h"

#define RECENT_NS (30 * CMDREC_NS_PER_S)

static void say_fact(struct cmdrec_page *page, const char **separator, const char *name,
		     const char *fact)
{
	if (!*fact)
		return;
	say(page, "%s%s%s", *separator, name, fact);
	*separator = ", ";
}

void cmdrec_say_device(struct cmdrec_page *page, const struct cmdrec_device *device)
{
	const struct cmdrec_device *drive = cmdrec_drive_behind(page->cap, device);
	const char *const facts[] = { *device->volume ? device->volume : device->dm_name,
				      device->path, device->ata, drive->model };
	const char *label = page->triage->labels[device->index], *separator = " (";

	say(page, "%s", label);
	for (size_t i = 0; i < sizeof(facts) / sizeof(*facts); i++)
		say_fact(page, &separator, "", strstr(label, facts[i]) ? "" : facts[i]);
	say_fact(page, &separator, "firmware ", drive->revision);
	say_fact(page, &separator, "serial ", drive->serial);
	if (*separator == ',')
		say(page, ")");
	if (*drive->target)
		say(page, ",\n%s%s%s", drive->transport, *drive->transport ? " " : "",
		    drive->target);
}

static void say_retries(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	if (failure->retries <= 2)
		say(page, failure->retries == 1 ? "Retried once" : "Retried twice");
	else
		say(page, "Retried %" PRIu64 " times", failure->retries);
	if (failure->last.device != failure->item.device)
		say(page, ", on %s", page->triage->labels[failure->last.device->index]);
	say(page, "%s; the", failure->chain_inferred ? " (inferred)" : "");
}

/* A request may fail long after its first attempt, or even its last. */
static void say_failed(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	uint64_t end_ns = cmdrec_last_ns(page->cap, failure->last.rec);

	say(page, " request failed");
	if (failure->retries)
		say(page, " (%s)", strerrorname_np(failure->last.rec->error) ?: "unknown errno");
	if (end_ns >= failure->item.time_ns + CMDREC_NS_PER_S) {
		say(page, " at ");
		cmdrec_say_time(page, end_ns, 3);
	}
	say(page, ". ");
}

static void say_fate(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	if (failure->fate == CMDREC_FATE_NONE)
		return;
	if (failure->retries)
		say_retries(page, failure);
	else
		say(page, "The");
	if (failure->fate == CMDREC_FATE_SUCCEEDED)
		say(page, " request succeeded. ");
	else if (failure->fate == CMDREC_FATE_FAILED)
		say_failed(page, failure);
	else if (failure->fate == CMDREC_FATE_PENDING)
		say(page, " last attempt is in flight. ");
	else if (failure->fate == CMDREC_FATE_RETURNED)
		say(page, " result went to its sender. ");
	else if (failure->item.is_event && failure->item.outcome == CMDREC_IN_FLIGHT)
		say(page, " request still waits. ");
	else if (failure->last.rec->flags & (CMDREC_F_RETRIED | CMDREC_F_FAILOVER))
		say(page, " request was sent again, and its end is not on record. ");
	else
		say(page, " request's end is not on record. ");
	if (failure->other_path)
		say(page, "The same I/O then succeeded on %s, another path (inferred). ",
		    page->triage->labels[failure->other_path->index]);
}

/* What came before it, of its own making: a loop of attempts, or of attempts to reconnect. */
static void say_loops(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	if (failure->sent_back) {
		say(page, "It had been sent back ");
		cmdrec_say_count(&page->screen, failure->sent_back, "time");
		if (failure->first_attempt_ns) {
			say(page, " in ");
			cmdrec_say_duration(page,
					    failure->item.time_ns - failure->first_attempt_ns);
		}
		say(page, ". ");
	}
	if (failure->reconnects) {
		cmdrec_say_count(&page->screen, failure->reconnects, "attempt");
		say(page, " to reconnect failed. ");
	}
}

/* The stall that the module notes beside a command that hangs is the same story. */
static void say_own_stall(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	struct cmdrec_item stall;

	if (incident->stall < 0 || incident->stall == incident->first)
		return;
	cmdrec_decode(page->cap, incident->stall, &stall);
	if (stall.time_ns > cmdrec_end_ns(page->cap->entries[incident->first].rec)) {
		say(page, "From ");
		cmdrec_say_time(page, stall.time_ns, 0);
		say(page, " the disk ");
	} else {
		say(page, "The disk ");
	}
	cmdrec_say_stall(&page->screen, &stall);
	say(page, ". ");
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
	say(page, ". ");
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

/* The kernel's questions to a drive that it has just found tell nothing, once they are old. */
static bool is_old_probe(const struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	const struct cmdrec_record *rec = page->cap->entries[failure->management].rec;

	return !strncmp(rec->comm, "kworker", strlen("kworker")) &&
	       rec->time_ns < failure->item.device->info.first_ns + RECENT_NS &&
	       rec->time_ns + RECENT_NS < failure->item.time_ns;
}

static void tell_lead_up(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	if (failure->item.device->info.flags & CMDREC_DEV_UNRECORDED || !page->rows)
		return;
	page->screen.label = "BEFORE IT";
	if (failure->before)
		say_lead_up(page, failure);
	else
		say(page, "no command on record");
	cmdrec_end_paragraph(&page->screen);
	if (failure->management >= 0 && (page->verbose || !is_old_probe(page, failure)))
		say_earlier(page, failure, failure->management);
	say_earlier(page, failure, failure->step);
}

static void say_link_state(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	char bits[CMDREC_NAME_MAX];
	struct cmdrec_item item;

	if (incident->link_state < 0 || incident->link_state == incident->first)
		return;
	cmdrec_decode(page->cap, incident->link_state, &item);
	say(page, "The SATA link reported (SError): %s. ",
	    cmdrec_ata_serror_names(cmdrec_serror_of(&item), bits));
}

void cmdrec_tell_failure(struct cmdrec_page *page, const char *label,
			 const struct cmdrec_failure *failure)
{
	const struct cmdrec_incident *incident = failure->episode->culprit;
	const struct cmdrec_record *rec = failure->item.rec;
	bool is_stall = cmdrec_is_event(rec, CMDREC_EV_STALL);

	page->screen.label = label;
	cmdrec_say_time(page, is_stall ? cmdrec_stall_begin_ns(rec) : rec->time_ns, 3);
	say(page, "  ");
	cmdrec_say_device(page, failure->item.device);
	cmdrec_end_paragraph(&page->screen);
	cmdrec_say_entry(&page->screen, &failure->item, '\n');
	cmdrec_end_paragraph(&page->screen);
	if (is_stall && failure->command >= 0) {
		say(page, "First held: ");
		cmdrec_say_item(page, failure->command);
		cmdrec_end_paragraph(&page->screen);
	}
	say_loops(page, failure);
	say_fate(page, failure);
	say_meanwhile(page, failure);
	say_own_stall(page, incident);
	say_link_state(page, incident);
	cmdrec_end_paragraph(&page->screen);
}

static uint64_t count_entries(const struct cmdrec_tally *tally)
{
	uint64_t total = 0;

	for (int i = 0; i < CMDREC_OUTCOMES; i++)
		total += tally->outcome[i];
	for (int i = 0; i < CMDREC_EVENT_TYPES; i++)
		if (i != CMDREC_EV_TIMEOUT && i != CMDREC_EV_HANDLER && i != CMDREC_EV_RECONNECT)
			total += tally->event[i];
	return total;
}

/* Whether all of it is told elsewhere: as the failure, as what that affected, or under STALLED. */
static bool is_told(const struct cmdrec_page *page, const struct cmdrec_episode *episode,
		    const struct cmdrec_incident *incident)
{
	const struct cmdrec_device *culprit = episode->culprit->device;
	const struct cmdrec_incident *lower = incident->lower;
	uint64_t entries = count_entries(&incident->tally);

	if (incident == episode->culprit)
		return entries - (incident->stall >= 0 && incident->stall != incident->first) <= 1;
	if (entries == 1 && incident->first == page->triage->devices[incident->device->index].stall)
		return true;
	return lower && episode == page->triage->current &&
	       (lower == episode->culprit || (cmdrec_class_of(&culprit->info)->is_controller &&
					      !strcmp(lower->device->host, culprit->host)));
}

/* For an incident whose first failure is not told in full. */
static void say_first_error(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	char result[CMDREC_WORDS_MAX];
	struct cmdrec_item item;

	cmdrec_decode(page->cap, incident->first, &item);
	if (incident->role == CMDREC_ROLE_FAILED && item.outcome == CMDREC_ERROR && page->rows > 1)
		say(page, ".\nFirst: %s", cmdrec_result_words(&item, result));
}

static void tell_incidents(struct cmdrec_page *page, const struct cmdrec_episode *episode)
{
	size_t shown = 1, more = 0, untold = 0;

	for (size_t i = 0; i < episode->count; i++)
		untold += !is_told(page, episode, &episode->incidents[i]);
	if (!untold && !page->verbose)
		return;
	page->screen.label = "IN ALL";
	cmdrec_say_incident(page, episode->culprit);
	cmdrec_end_paragraph(&page->screen);
	for (size_t i = 0; i < episode->count; i++) {
		const struct cmdrec_incident *incident = &episode->incidents[i];

		if (incident == episode->culprit ||
		    (is_told(page, episode, incident) && !page->verbose))
			continue;
		if (shown++ >= page->rows) {
			more++;
			continue;
		}
		cmdrec_say_incident(page, incident);
		say_first_error(page, incident);
		cmdrec_end_paragraph(&page->screen);
	}
	if (more && page->rows) {
		say(page, "and ");
		cmdrec_say_count(&page->screen, more, "more incident");
		say(page, " at that time");
		cmdrec_end_paragraph(&page->screen);
	}
}

/* Tells of the first request that failed for good, which is all that a file system notices. */
static void tell_failed_request(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	const struct cmdrec_episode *episode = failure->episode;
	const struct cmdrec_record *rec;
	ssize_t first = -1;

	if (failure->fate == CMDREC_FATE_FAILED && cmdrec_is_failed_request(&failure->last))
		return;
	for (size_t i = 0; i < episode->count; i++) {
		ssize_t index = episode->incidents[i].first_failed_request;

		if (index >= 0 && (first < 0 || index < first))
			first = index;
	}
	if (first < 0 || first == episode->culprit->first)
		return;
	rec = page->cap->entries[first].rec;
	page->screen.label = "I/O ERROR";
	/* Release 1.0 did not record when a request failed. */
	cmdrec_say_time(page, page->cap->info.block ? cmdrec_last_ns(page->cap, rec) : rec->time_ns,
			3);
	say(page, "  ");
	cmdrec_say_name(page, cmdrec_device_of(page->cap, rec));
	say(page, ": ");
	cmdrec_say_item(page, first);
	cmdrec_end_paragraph(&page->screen);
}

static void tell_group(struct cmdrec_page *page, const struct cmdrec_group *group)
{
	const struct cmdrec_device *device = group->example;

	if (!device)
		return;
	page->screen.label = "TOGETHER";
	say(page, "%zu of %zu devices behind ", group->failing, group->drives);
	if (group->one_target && *device->remote)
		say(page, "one target (%s)", device->remote);
	else
		say(page, "%s", group->one_host && *device->host ? device->host : "one adapter");
	if (!group->one_target && (*device->driver || *device->adapter))
		say(page, " (%s%s%s)", device->driver,
		    *device->driver && *device->adapter ? " " : "", device->adapter);
	say(page, " failed within ");
	cmdrec_say_duration(page, group->spread_ns);
	cmdrec_end_paragraph(&page->screen);
}

static void say_more(struct cmdrec_page *page, const struct cmdrec_episode *first,
		     const struct cmdrec_episode *last, const char *noun)
{
	cmdrec_say_count(&page->screen, last->incidents + last->count - first->incidents, noun);
	say(page, " from ");
	cmdrec_say_time(page, first->begin_ns, 0);
	say(page, " to ");
	cmdrec_say_time(page, last->end_ns, 0);
	say(page, "; -v lists them");
}

/* A line for each of @count episodes, or for as many as @rows allow. With -v, for each incident. */
static void tell_episodes(struct cmdrec_page *page, const char *label,
			  const struct cmdrec_episode *episodes, size_t count, size_t rows)
{
	size_t shown = count <= MAX(rows, 1) ? count : rows - !!rows;

	page->screen.label = label;
	for (const struct cmdrec_episode *episode = episodes; episode < episodes + shown;
	     episode++) {
		cmdrec_say_incident(page, episode->culprit);
		if (episode->count > 1 && !page->verbose)
			say(page, "; and %zu more at that time", episode->count - 1);
		else if (rows > 1)
			say_first_error(page, episode->culprit);
		cmdrec_end_paragraph(&page->screen);
		for (size_t i = 0; page->verbose && i < episode->count; i++) {
			if (&episode->incidents[i] != episode->culprit)
				cmdrec_say_incident(page, &episode->incidents[i]);
			cmdrec_end_paragraph(&page->screen);
		}
	}
	if (shown < count)
		say_more(page, episodes + shown, episodes + count - 1,
			 shown ? "more incident" : "incident");
	cmdrec_end_paragraph(&page->screen);
}

static void tell_details(struct cmdrec_page *page, const struct cmdrec_failure *failure)
{
	tell_lead_up(page, failure);
	tell_incidents(page, failure->episode);
	tell_failed_request(page, failure);
	tell_group(page, &failure->group);
}

static void tell_later(struct cmdrec_page *page, const struct cmdrec_episode *last)
{
	const struct cmdrec_episode *next = page->triage->current + 1;

	tell_episodes(page, "LATER", next, last - next, page->rows);
	if (page->rows > 1)
		cmdrec_tell_failure(page, "LATEST", &page->latest);
	else
		tell_episodes(page, "LATEST", last, 1, 1);
	if (page->rows > 2)
		tell_details(page, &page->latest);
}

void cmdrec_tell_story(struct cmdrec_page *page)
{
	const struct cmdrec_triage *triage = page->triage;
	const struct cmdrec_episode *last = &triage->episodes[triage->episode_count - 1];

	cmdrec_tell_failure(page, "FIRST FAILURE", &page->current);
	cmdrec_tell_effects(page);
	cmdrec_tell_log(page);
	tell_details(page, &page->current);
	if (last != triage->current)
		tell_later(page, last);
	tell_episodes(page, "EARLIER", triage->episodes, triage->current - triage->episodes,
		      page->verbose ? page->rows : 1);
}
