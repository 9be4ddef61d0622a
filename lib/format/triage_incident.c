// SPDX-License-Identifier: GPL-2.0-or-later
/* One incident in the triage's words, for the report to put above that incident's commands. */
#include <stdlib.h>

#include "format/triage_page.h"

/* Examining an episode may take a pass over the capture, so only the latest ones get that. */
#define EXAMINED_MAX 100

static void tell_briefly(struct cmdrec_page *page, const struct cmdrec_episode *episode,
			 const struct cmdrec_incident *incident)
{
	page->screen.label = "FAILURE";
	cmdrec_say_time(page, page->cap->entries[incident->first].time_ns, 3);
	say(page, "  ");
	cmdrec_say_device(page, incident->device);
	cmdrec_end_paragraph(&page->screen);
	cmdrec_say_item(page, incident->first);
	cmdrec_end_paragraph(&page->screen);
	if (incident == episode->culprit)
		return;
	page->screen.label = incident->lower ? "BENEATH IT" : "AT THAT TIME";
	cmdrec_say_incident(page, incident->lower ?: episode->culprit);
	cmdrec_end_paragraph(&page->screen);
}

/* Those that waited during a stall. One that still waits is only of a stall that is not over. */
static bool tell_waiters(struct cmdrec_page *page, const struct cmdrec_incident *incident)
{
	const struct cmdrec_waiting *all = page->triage->waiting.data;
	struct cmdrec_waiting *tasks = calloc(page->triage->waiting.count + 1, sizeof(*tasks));
	bool goes_on = page->triage->devices[incident->device->index].stall == incident->stall;
	size_t count = 0, still = 0;

	if (!tasks)
		return false;
	for (size_t i = 0; i < page->triage->waiting.count; i++) {
		if (all[i].since_ns > incident->end_ns ||
		    (all[i].until_ns ? all[i].until_ns < incident->begin_ns : !goes_on))
			continue;
		still += !all[i].until_ns;
		tasks[count++] = all[i];
	}
	/* The triage at the top names them all; here a few leave room for the commands. */
	page->verbose = false;
	cmdrec_tell_tasks(page, "WAITING", tasks, still);
	cmdrec_tell_tasks(page, "WAITED", tasks + still, count - still);
	free(tasks);
	return true;
}

static bool tell_in_full(struct cmdrec_page *page)
{
	bool ok = cmdrec_page_examine(page);

	if (ok) {
		cmdrec_tell_failure(page, "FAILURE", &page->current);
		cmdrec_tell_effects(page);
	}
	cmdrec_effects_deinit(&page->effects);
	return ok;
}

bool cmdrec_incident_paragraphs(const struct cmdrec_triage *triage,
				const struct cmdrec_episode *episode,
				const struct cmdrec_incident *incident, cmdrec_paragraph_fn *put,
				struct cmdrec_out *out)
{
	size_t index = episode - triage->episodes;
	struct cmdrec_triage then = *triage;
	struct cmdrec_page page = {
		.screen = { .out = out, .put = put },
		.triage = &then,
		.cap = triage->view->cap,
		.verbose = true,
		.rows = SIZE_MAX,
	};

	/* The suspect and the effects are those of the present trouble, so let this be all of that. */
	then.current = episode;
	then.episode_count = index + 1;
	if (incident != episode->culprit ||
	    (index + EXAMINED_MAX < triage->episode_count && episode != triage->current))
		tell_briefly(&page, episode, incident);
	else if (!tell_in_full(&page))
		return false;
	if (incident->stall >= 0 && !tell_waiters(&page, incident))
		return false;
	page.screen.label = "IN ALL";
	cmdrec_say_incident(&page, incident);
	cmdrec_end_paragraph(&page.screen);
	return true;
}
