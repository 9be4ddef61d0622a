// SPDX-License-Identifier: GPL-2.0-or-later
/* What the trouble means to the operator: where to look, what it affected, and who waits. */
#include <inttypes.h>

#include "capture/stack.h"
#include "format/triage_page.h"

#define NAMES_MAX     4 /* in a list within a sentence */
#define LOG_LINES_MAX 4

static size_t names_max(const struct cmdrec_page *page)
{
	return page->verbose ? SIZE_MAX : page->rows > 1 ? NAMES_MAX : 2;
}

/* Begins item @i of a list of @count. False, after saying how many are left, if there is no room. */
static bool begin_item(struct cmdrec_page *page, const char *opening, size_t i, size_t count)
{
	if (i == names_max(page) && i + 1 < count) {
		say(page, " and %zu more", count - i);
		return false;
	}
	say(page, "%s", i ? ",\n" : opening);
	/* With -v, a list may be longer than a paragraph can hold. */
	if (page->screen.used > sizeof(page->screen.text) / 2)
		cmdrec_end_paragraph(&page->screen);
	return true;
}

static void tell_suspect(struct cmdrec_page *page)
{
	const struct cmdrec_suspect *suspect = &page->suspect;

	page->screen.label = "LOOK AT";
	if (suspect->part)
		say(page, "Likely %s: %s.", cmdrec_suspect_words(suspect->part), suspect->evidence);
	else
		say(page, "The cause is unknown: %s.", suspect->evidence);
	if (page->rows > 1)
		say(page, "\n%s", cmdrec_suspect_advice(suspect->part));
	cmdrec_end_paragraph(&page->screen);
}

static void say_stack(struct cmdrec_page *page)
{
	const struct cmdrec_effects *effects = &page->effects;
	const struct cmdrec_affected *affected = effects->affected.data;
	const struct cmdrec_mount *const *mounts = effects->mounts.data;
	const struct cmdrec_device *device = page->current.item.device;
	/* To a user, an NVMe head is the same disk as its path. */
	size_t skip = effects->affected.count && affected->device == device->head;
	size_t count = effects->affected.count - skip, stalled = 0;
	char name[CMDREC_PARTITION_NAME_MAX];

	if (effects->partition)
		say(page, "%s, at its sector %" PRIu64,
		    cmdrec_partition_name(name, device, effects->partition->number),
		    effects->sector);
	for (size_t i = 0;
	     i < count && begin_item(page, effects->partition ? "; above it " : "", i, count); i++)
		cmdrec_say_name(page, affected[skip + i].device);
	for (size_t i = 0; i < count; i++)
		stalled += affected[skip + i].stalled;
	if (stalled)
		say(page, stalled == count ? ", which stalled too" : ", of which %zu stalled too",
		    stalled);
	count = effects->mounts.count;
	for (size_t i = 0;
	     i < count &&
	     begin_item(page, page->screen.used ? "; mounted at " : "The file system at ", i,
			count);
	     i++)
		say(page, "%s", mounts[i]->path);
	if (page->screen.used)
		say(page, ".\n");
}

static void say_reach(struct cmdrec_page *page)
{
	const struct cmdrec_effects *effects = &page->effects;
	bool goes_on = cmdrec_trouble_end_ns(page->triage) >= page->cap->info.time_ns;

	if (effects->reach == CMDREC_REACH_ABSORBED && effects->reached) {
		if (effects->affected.count > 1)
			cmdrec_say_name(page, effects->reached);
		else
			say(page, "That");
		say(page, " absorbed it: no error reached the file system.");
	} else if (effects->reach == CMDREC_REACH_READAHEAD) {
		say(page, "Only readahead failed: no error reached the file system.");
	} else if (effects->reach == CMDREC_REACH_TOP && effects->reached &&
		   effects->reached != page->current.item.device->head) {
		say(page, "An error came out of ");
		cmdrec_say_name(page, effects->reached);
		say(page, ", to the file system or program on it.");
	} else if (effects->reach == CMDREC_REACH_TOP && page->screen.used) {
		say(page, "An error went to the file system or program that asked.");
	} else if (effects->reach == CMDREC_REACH_NO_ERROR && page->screen.used && !goes_on) {
		say(page, "No request failed: no error reached the file system.");
	}
}

void cmdrec_tell_log(struct cmdrec_page *page)
{
	const struct cmdrec_log_line *lines[CMDREC_TRIAGE_LINES_MAX];
	size_t max = page->verbose ? CMDREC_TRIAGE_LINES_MAX : MIN(page->rows + 1, LOG_LINES_MAX);
	size_t count = cmdrec_triage_lines(page->triage, lines, max);

	page->screen.label = "KERNEL LOG";
	for (size_t i = 0; i < count; i++) {
		cmdrec_say_time(page, lines[i]->time_ns, 0);
		say(page, "  %s", lines[i]->text);
		cmdrec_end_paragraph(&page->screen);
	}
}

void cmdrec_tell_effects(struct cmdrec_page *page)
{
	tell_suspect(page);
	page->screen.label = "AFFECTED";
	say_stack(page);
	say_reach(page);
	cmdrec_end_paragraph(&page->screen);
}

/* One that is not over, that none beneath it explains, and that the story has not told. */
static bool is_news(const struct cmdrec_page *page, const struct cmdrec_device_state *state)
{
	const struct cmdrec_incident *culprit = page->triage->current->culprit;

	if (state->stall < 0 || state->stalled_below || state->stall == culprit->stall)
		return false;
	/* An outage that goes on is all the reason that a stall above it needs. */
	return !state->incidents || page->triage->incidents[state->latest].lower != culprit ||
	       culprit->role != CMDREC_ROLE_OUTAGE ||
	       page->current.item.outcome != CMDREC_IN_FLIGHT;
}

static void tell_stalled(struct cmdrec_page *page)
{
	size_t count = 0, rows = MAX(page->rows, 1);

	page->screen.label = "STALLED";
	for (size_t i = 0; i < page->cap->device_count; i++) {
		const struct cmdrec_device_state *state = &page->triage->devices[i];

		if (!is_news(page, state) || count++ >= rows)
			continue;
		cmdrec_end_paragraph(&page->screen);
		cmdrec_say_name(page, state->device);
		say(page, ": ");
		cmdrec_say_item(page, state->stall);
	}
	if (count > rows)
		say(page, "; and %zu more", count - rows);
	cmdrec_end_paragraph(&page->screen);
}

static void say_task(struct cmdrec_page *page, const struct cmdrec_waiting *task)
{
	uint64_t until_ns = task->until_ns ?: page->cap->info.time_ns;

	say(page, "%s[%u] for ", *task->comm ? task->comm : "pid", task->pid);
	cmdrec_say_duration(page, until_ns - MIN(until_ns, task->since_ns));
	if (task->device)
		say(page, " on %s", page->triage->labels[task->device->index]);
	else if (*task->function)
		say(page, " (in %s)", task->function);
}

/* Whether they wait though all is well. A task that has just been freed is still listed for a tick. */
static bool is_unexplained(const struct cmdrec_page *page, const struct cmdrec_waiting *tasks)
{
	const struct cmdrec_triage *triage = page->triage;

	if (triage->current &&
	    cmdrec_trouble_end_ns(triage) + CMDREC_INCIDENT_GAP_NS > page->cap->info.time_ns)
		return false;
	return !tasks->until_ns && !triage->view->some_devices && !triage->unwatched.count &&
	       triage->view->until_ns == UINT64_MAX && !(triage->doubts & ~CMDREC_DOUBT_SHORT);
}

void cmdrec_tell_tasks(struct cmdrec_page *page, const char *label,
		       const struct cmdrec_waiting *tasks, size_t count)
{
	page->screen.label = label;
	for (size_t i = 0; i < count && begin_item(page, "", i, count); i++)
		say_task(page, &tasks[i]);
	if (count && is_unexplained(page, tasks))
		say(page, ".\nNo device is stalled, so the cause may be a limit such as io.max.");
	cmdrec_end_paragraph(&page->screen);
}

void cmdrec_tell_waits(struct cmdrec_page *page)
{
	const struct cmdrec_waiting *tasks = page->triage->waiting.data;
	size_t count = page->triage->waiting.count, still = 0;

	if (page->triage->current)
		tell_stalled(page);
	while (still < count && !tasks[still].until_ns)
		still++;
	cmdrec_tell_tasks(page, "WAITING", tasks, still);
	if (still < count && (page->rows > 1 || !still))
		cmdrec_tell_tasks(page, "WAITED", tasks + still, count - still);
}
