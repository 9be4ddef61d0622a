// SPDX-License-Identifier: GPL-2.0-or-later
/* The triage's text: the heading, the state of things now, and fitting it all in. */
#include <string.h>

#include "capture/label.h"
#include "format/ending.h"
#include "format/triage_page.h"

#define SCREEN_LINES	24
#define PARAGRAPH_LINES 3
#define MAX_ROWS	6
#define OLD_NS		1000000000ULL /* worth showing even when slow_ms is off */

void cmdrec_say_time(struct cmdrec_page *page, uint64_t time_ns, int digits)
{
	enum cmdrec_clock clock = page->triage->view->style->clock;
	char value[CMDREC_VALUE_MAX];

	say(page, "%s", cmdrec_dated_words(value, page->cap, clock, time_ns, digits));
}

void cmdrec_say_duration(struct cmdrec_page *page, uint64_t ns)
{
	char value[CMDREC_VALUE_MAX];

	say(page, "%s", cmdrec_duration_words(value, ns));
}

void cmdrec_say_name(struct cmdrec_page *page, const struct cmdrec_device *device)
{
	const char *label = page->triage->labels[device->index];

	if (*device->dm_name)
		say(page, "%s (%s)", *device->volume ? device->volume : device->dm_name, label);
	else
		say(page, "%s", label);
}

static const char *how_taken(const struct cmdrec_info *info)
{
	if (info->flags & CMDREC_INFO_MIRROR)
		return "last heard from";
	return info->flags & CMDREC_INFO_DUMP ? "dump taken" : "captured";
}

static void tell_heading(struct cmdrec_page *page)
{
	const struct cmdrec_capture *cap = page->cap;
	char taken[CMDREC_VALUE_MAX], step[CMDREC_STEP_WORDS_MAX], selection[CMDREC_WORDS_MAX];
	char ending[CMDREC_ENDING_WORDS_MAX];

	say(page, "%s%sLinux %s, %s %s", cap->host, *cap->host ? ", " : "", cap->release,
	    how_taken(&cap->info), cmdrec_taken_words(taken, cap));
	cmdrec_end_heading(&page->screen);
	if (cmdrec_ending_words(ending, &cap->info)) {
		say(page, "%s", ending);
		cmdrec_end_heading(&page->screen);
	}
	if (cap->info.started_ns) {
		say(page, "Incidents kept since ");
		cmdrec_say_time(page, page->triage->watched_ns, 0);
		if (cap->since_ns > cap->until_ns) {
			say(page, "; no stretch of the history is complete");
		} else {
			say(page, "; history complete since ");
			cmdrec_say_time(page, cap->since_ns, 0);
		}
		cmdrec_end_heading(&page->screen);
	}
	if (cmdrec_clock_step_words(step, cap)) {
		say(page, "Note: %s", step);
		cmdrec_end_heading(&page->screen);
	}
	if (*cmdrec_selection_words(selection, page->triage->view))
		say(page, "Selection: %s", selection);
	cmdrec_end_heading(&page->screen);
	cmdrec_blank_line(&page->screen);
}

static void say_selected_times(struct cmdrec_page *page)
{
	const struct cmdrec_view *view = page->triage->view;

	if (view->since_ns) {
		say(page, " since ");
		cmdrec_say_time(page, MAX(view->since_ns, page->triage->watched_ns), 0);
	}
	if (view->until_ns != UINT64_MAX) {
		say(page, " until ");
		cmdrec_say_time(page, view->until_ns, 0);
	}
}

static void tell_no_failure(struct cmdrec_page *page)
{
	const struct cmdrec_triage *triage = page->triage;
	const struct cmdrec_info *info = &page->cap->info;

	if (triage->verdict == CMDREC_VERDICT_TROUBLE)
		return;
	page->screen.label = triage->doubts ? "CANNOT TELL" : "NOTHING WRONG";
	say(page, "No failure, timeout%s%s or recovery", info->stall_ms ? ", stall" : "",
	    info->slow_ms ? ", slow command" : "");
	if (triage->doubts)
		say(page, " is on record");
	say_selected_times(page);
	if (triage->doubts)
		say(page, ", but see below.");
	else
		say(page, "%s.", triage->unwatched.count ? " in what is watched" : "");
	cmdrec_end_paragraph(&page->screen);
}

/* Trouble that is long past does not head the page, even if there has been no other. */
static void tell_quiet(struct cmdrec_page *page)
{
	const struct cmdrec_triage *triage = page->triage;
	uint64_t end_ns = cmdrec_trouble_end_ns(triage), time_ns;

	if (end_ns + CMDREC_RUN_GAP_NS > page->cap->info.time_ns || triage->doubts ||
	    triage->view->until_ns != UINT64_MAX)
		return;
	for (size_t i = 0; i < page->cap->device_count; i++) {
		const struct cmdrec_device *device = page->cap->devices[i];

		if (cmdrec_triage_unseen(triage, device, &time_ns) ||
		    cmdrec_triage_offline(triage, device, &time_ns) ||
		    (triage->view->device_selected[i] &&
		     cmdrec_last_bad_ns(device) > end_ns + CMDREC_INCIDENT_GAP_NS))
			return;
	}
	page->screen.label = "QUIET NOW";
	say(page, "There has been no trouble for ");
	cmdrec_say_duration(page, page->cap->info.time_ns - end_ns);
	say(page, ". What follows is the last that there was.");
	cmdrec_end_paragraph(&page->screen);
}

static bool is_worth_a_line(const struct cmdrec_page *page, const struct cmdrec_device_state *state)
{
	return state->stuck || state->step >= 0 ||
	       page->cap->entries[state->oldest].time_ns + OLD_NS < page->cap->info.time_ns;
}

static void tell_busy_device(struct cmdrec_page *page, const struct cmdrec_device_state *state)
{
	say(page, "%s: ", page->triage->labels[state->device->index]);
	if (state->in_flight > 1)
		say(page, "%zu commands, %zu stuck; oldest ", state->in_flight, state->stuck);
	if (state->in_flight)
		cmdrec_say_item(page, state->oldest);
	if (state->step >= 0) {
		say(page, "%s", state->in_flight ? "; " : "");
		cmdrec_say_item(page, state->step);
	}
	cmdrec_end_paragraph(&page->screen);
}

static void tell_other_busy(struct cmdrec_page *page, size_t shown)
{
	const struct cmdrec_triage *triage = page->triage;
	uint64_t oldest_ns = page->cap->info.time_ns;
	size_t commands = 0, stuck = 0;

	for (size_t i = shown; i < triage->busy_count; i++) {
		const struct cmdrec_device_state *state = triage->busy[i];

		commands += state->in_flight;
		stuck += state->stuck;
		if (state->in_flight)
			oldest_ns = MIN(oldest_ns, page->cap->entries[state->oldest].time_ns);
	}
	cmdrec_say_count(&page->screen, commands, "command");
	say(page, " on ");
	cmdrec_say_count(&page->screen, triage->busy_count - shown,
			 shown ? "more device" : "device");
	if (stuck)
		say(page, ", %zu stuck; oldest ", stuck);
	else
		say(page, ", none stuck; oldest ");
	cmdrec_say_duration(page, page->cap->info.time_ns - oldest_ns);
}

static void tell_in_flight(struct cmdrec_page *page)
{
	const struct cmdrec_triage *triage = page->triage;
	const unsigned int blind = CMDREC_DOUBT_STOPPED | CMDREC_DOUBT_STREAM |
				   CMDREC_DOUBT_OUTSIDE;
	const unsigned int partial = CMDREC_DOUBT_FILTERED | CMDREC_DOUBT_DAMAGED;
	size_t shown = 0;

	page->screen.label = "IN FLIGHT";
	while (shown < MIN(triage->busy_count, MAX(page->rows, triage->busy_count == 1)) &&
	       is_worth_a_line(page, triage->busy[shown]))
		tell_busy_device(page, triage->busy[shown++]);
	if (shown < triage->busy_count)
		tell_other_busy(page, shown);
	else if (!shown &&
		 (triage->doubts & blind || page->cap->info.flags & CMDREC_INFO_LACKS_IN_FLIGHT))
		say(page, "not known");
	else if (!shown && (triage->doubts & partial || triage->view->until_ns != UINT64_MAX))
		say(page, "none in what was selected and could be read");
	else if (!shown)
		say(page, triage->stalled ? "no command is at a drive" : "none");
	cmdrec_end_paragraph(&page->screen);
}

/* Lists the devices for which @member holds: as many as fit on one line, or with -v all. */
static void tell_devices(struct cmdrec_page *page, const char *label, const char *preface,
			 cmdrec_member_fn *member)
{
	const size_t room = CMDREC_SCREEN_COLUMNS - CMDREC_SCREEN_MARGIN -
			    strlen(" and 65536 more");
	struct cmdrec_screen *screen = &page->screen;
	size_t more = 0;

	screen->label = label;
	for (size_t i = 0; i < page->cap->device_count; i++) {
		size_t used = screen->used;
		uint64_t time_ns;

		if (!member(page->triage, page->cap->devices[i], &time_ns))
			continue;
		say(page, "%s%s", used ? ", " : preface, page->triage->labels[i]);
		if (time_ns) {
			say(page, " at ");
			cmdrec_say_time(page, time_ns, 0);
		}
		if (page->verbose && screen->used > room) {
			cmdrec_end_paragraph(screen);
		} else if (more || (used && screen->used > room)) {
			screen->used = used;
			more++;
		}
	}
	if (more)
		say(page, " and %zu more", more);
	cmdrec_end_paragraph(screen);
}

/*
 * Writes the page with at most @rows to a list, or with no @out only measures it. Below two rows,
 * paragraphs are shortened too, and with none the least telling go. Returns the number of lines.
 */
static unsigned int tell_page(struct cmdrec_page *page, size_t rows, struct cmdrec_out *out)
{
	page->screen = (struct cmdrec_screen){ .put = page->screen.put, .out = out };
	if (!page->verbose)
		page->screen.max_lines = MIN(rows + 1, PARAGRAPH_LINES);
	page->rows = rows;
	tell_heading(page);
	tell_no_failure(page);
	if (page->triage->current) {
		tell_quiet(page);
		cmdrec_tell_story(page);
	}
	tell_devices(page, "INCIDENT", "no record is here of the one on ", cmdrec_triage_unseen);
	cmdrec_tell_waits(page);
	tell_in_flight(page);
	tell_devices(page, "OFFLINE", "", cmdrec_triage_offline);
	tell_devices(page, "BLOCKED", "", cmdrec_triage_blocked);
	tell_devices(page, "REMOVED", "", cmdrec_triage_removed);
	tell_devices(page, "CLEARED", "", cmdrec_triage_cleared);
	tell_devices(page, page->triage->doubts ? "NO INCIDENT" : "HEALTHY", "",
		     cmdrec_triage_healthy);
	cmdrec_tell_caveats(page);
	return page->screen.lines;
}

bool cmdrec_page_examine(struct cmdrec_page *page)
{
	const struct cmdrec_triage *triage = page->triage;
	const struct cmdrec_episode *last = &triage->episodes[triage->episode_count - 1];

	cmdrec_failure_examine(&page->current, triage, triage->current);
	if (last != triage->current)
		cmdrec_failure_examine(&page->latest, triage, last);
	cmdrec_suspect_find(&page->suspect, triage, &page->current);
	return cmdrec_effects_init(&page->effects, triage, &page->current);
}

static bool put_triage(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	struct cmdrec_page page = { .triage = triage,
				    .cap = triage->view->cap,
				    .verbose = triage->view->style->verbose };
	size_t rows = page.verbose ? SIZE_MAX : MAX_ROWS;
	bool ok = !triage->current || cmdrec_page_examine(&page);

	/* Shorten the lists until it fits; the last resort is one line for each paragraph. */
	while (ok && rows && !page.verbose && tell_page(&page, rows, NULL) > SCREEN_LINES)
		rows--;
	if (ok)
		tell_page(&page, rows, out);
	cmdrec_effects_deinit(&page.effects);
	return ok;
}

bool cmdrec_triage_paragraphs(const struct cmdrec_triage *triage, cmdrec_paragraph_fn *put,
			      struct cmdrec_out *out)
{
	struct cmdrec_page page = {
		.screen.put = put, .triage = triage, .cap = triage->view->cap, .verbose = true
	};
	bool ok = !triage->current || cmdrec_page_examine(&page);

	if (ok)
		tell_page(&page, SIZE_MAX, out);
	cmdrec_effects_deinit(&page.effects);
	return ok;
}

static enum cmdrec_status write_triage(const struct cmdrec_view *view, struct cmdrec_out *out,
				       struct cmdrec_error *err)
{
	struct cmdrec_triage triage;
	enum cmdrec_status status = cmdrec_triage_init(&triage, view, err);

	if (status)
		return status;
	if (!(view->style->json ? cmdrec_triage_json : put_triage)(&triage, out))
		status = cmdrec_fail(err, CMDREC_FAILED, "out of memory for the triage");
	cmdrec_triage_deinit(&triage);
	return status;
}

const struct cmdrec_format cmdrec_format_triage = { .name = "triage", .write = write_triage };
