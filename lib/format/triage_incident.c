// SPDX-License-Identifier: GPL-2.0-or-later
/* One incident in the triage's words, for the report to put above that incident's commands. */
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
	page.screen.label = "IN ALL";
	cmdrec_say_incident(&page, incident);
	cmdrec_end_paragraph(&page.screen);
	return true;
}
