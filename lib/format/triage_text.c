// SPDX-License-Identifier: GPL-2.0-or-later
/* The triage's text: the heading, the state of things now, the caveats, and fitting it all in. */
#include <string.h>

#include "capture/label.h"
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

static void tell_heading(struct cmdrec_page *page)
{
	const struct cmdrec_capture *cap = page->cap;
	char taken[CMDREC_VALUE_MAX], step[CMDREC_STEP_WORDS_MAX];

	say(page, "%s%sLinux %s, %s %s", cap->host, *cap->host ? ", " : "", cap->release,
	    cap->info.flags & CMDREC_INFO_DUMP ? "dump taken" : "captured",
	    cmdrec_taken_words(taken, cap));
	cmdrec_end_heading(&page->screen);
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

	if (triage->verdict == CMDREC_VERDICT_TROUBLE)
		return;
	page->screen.label = triage->doubts ? "CANNOT TELL" : "NOTHING WRONG";
	say(page, "No failure, timeout%s or recovery",
	    page->cap->info.slow_ms ? ", slow command" : "");
	if (triage->doubts)
		say(page, " is on record");
	say_selected_times(page);
	say(page, triage->doubts ? ", but see below." : ".");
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
	while (shown < MIN(triage->busy_count, page->rows) &&
	       is_worth_a_line(page, triage->busy[shown]))
		tell_busy_device(page, triage->busy[shown++]);
	if (shown < triage->busy_count)
		tell_other_busy(page, shown);
	else if (!shown && triage->doubts & blind)
		say(page, "not known");
	else if (!shown && (triage->doubts & partial || triage->view->until_ns != UINT64_MAX))
		say(page, "none in what was selected and could be read");
	else if (!shown)
		say(page, "none");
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
		if (page->triage->view->style->verbose && screen->used > room) {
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

static void say_doubts(struct cmdrec_page *page)
{
	const struct cmdrec_triage *triage = page->triage;
	const struct cmdrec_capture *cap = page->cap;

	if (triage->doubts & CMDREC_DOUBT_DAMAGED)
		say(page, "The input is damaged or cut: records may be missing. ");
	if (triage->doubts & CMDREC_DOUBT_FILTERED)
		say(page, "The input is filtered: what is absent may still have happened. ");
	if (!cap->info.started_ns) {
		say(page, "Recording has never been on. ");
	} else if (triage->doubts & CMDREC_DOUBT_STOPPED) {
		say(page, "Recording has been off since ");
		cmdrec_say_time(page, cap->info.stopped_ns, 0);
		say(page, ". ");
	}
	if (triage->doubts & CMDREC_DOUBT_SHORT) {
		say(page, "The history is too short to tell what came earlier: it covers ");
		cmdrec_say_duration(page,
				    MAX(cap->until_ns, triage->watched_ns) - triage->watched_ns);
		say(page, ". ");
	}
	if (triage->doubts & CMDREC_DOUBT_EMPTY)
		say(page, "No command is on record. ");
	if (triage->doubts & CMDREC_DOUBT_STREAM)
		say(page, "This is a saved stream: it lacks what came before it. ");
	if (triage->doubts & CMDREC_DOUBT_OUTSIDE)
		say(page, "The selected times lie outside the recording. ");
	if (triage->doubts & CMDREC_DOUBT_EVICTED)
		say(page,
		    "Failures whose records were overwritten may lie in the selected times. ");
}

static void say_blind_spots(struct cmdrec_page *page)
{
	const struct cmdrec_capture *cap = page->cap;
	const char *separator = "Losses: ";
	size_t missing = 0;

	for (int i = 0; i < CMDREC_LOSSES; i++) {
		if (!cap->info.losses[i])
			continue;
		say(page, "%s%s %llu", separator, cmdrec_loss_class(i)->name, cap->info.losses[i]);
		separator = ", ";
	}
	if (*separator == ',')
		say(page, ". ");
	for (size_t i = 0; i < cap->hook_count; i++) {
		char name[4 * sizeof(cap->hooks->name) + 1];

		if (cap->hooks[i].state != CMDREC_HOOK_MISSING || missing++ >= 2)
			continue;
		say(page, "%s%s", missing > 1 ? ", " : "Hooks not attached: ",
		    cmdrec_clean_string(name, cap->hooks[i].name, sizeof(cap->hooks->name)));
	}
	if (missing > 2)
		say(page, " and %zu more", missing - 2);
	if (missing)
		say(page, ". ");
}

static void tell_notes(struct cmdrec_page *page)
{
	const struct cmdrec_triage *triage = page->triage;
	unsigned int max_lines = page->screen.max_lines;

	page->screen.label = "NOTE";
	say_doubts(page);
	say_blind_spots(page);
	if (!page->cap->info.slow_ms)
		say(page, "slow_ms is 0, so no command counts as slow. ");
	if (triage->forgotten) {
		cmdrec_say_count(&page->screen, triage->forgotten, "more incident");
		say(page, " left no record. ");
	}
	if (page->cap->info.flags & CMDREC_INFO_DUMP && triage->busy_count)
		say(page, "Ages in a dump are lower bounds.");
	page->screen.max_lines = 0; /* no caveat is cut for the sake of space */
	cmdrec_end_paragraph(&page->screen);
	page->screen.max_lines = max_lines;
}

/*
 * Writes the page with at most @rows to a list, or with no @out only measures it. Below two rows,
 * paragraphs are shortened too. Returns the number of lines.
 */
static unsigned int tell_page(struct cmdrec_page *page, size_t rows, struct cmdrec_out *out)
{
	page->screen = (struct cmdrec_screen){ .out = out };
	if (!page->triage->view->style->verbose)
		page->screen.max_lines = MIN(rows + 1, PARAGRAPH_LINES);
	page->rows = MAX(rows, 1);
	tell_heading(page);
	tell_no_failure(page);
	cmdrec_tell_story(page);
	tell_devices(page, "INCIDENT", "no record is here of the one on ", cmdrec_triage_unseen);
	tell_in_flight(page);
	tell_devices(page, "OFFLINE", "", cmdrec_triage_offline);
	tell_devices(page, "REMOVED", "", cmdrec_triage_removed);
	tell_devices(page, "CLEARED", "", cmdrec_triage_cleared);
	tell_devices(page, page->triage->doubts ? "NO INCIDENT" : "HEALTHY", "",
		     cmdrec_triage_healthy);
	tell_notes(page);
	return page->screen.lines;
}

void cmdrec_triage_text(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	struct cmdrec_page page = { .triage = triage, .cap = triage->view->cap };
	size_t count = triage->episode_count,
	       rows = triage->view->style->verbose ? SIZE_MAX : MAX_ROWS;

	if (count)
		cmdrec_failure_examine(&page.first, page.cap, triage->episodes[0].culprit);
	if (count > 1)
		cmdrec_failure_examine(&page.latest, page.cap, triage->episodes[count - 1].culprit);
	/* Shorten the lists until it fits; the last resort is one line for each paragraph. */
	while (rows && !triage->view->style->verbose && tell_page(&page, rows, NULL) > SCREEN_LINES)
		rows--;
	tell_page(&page, rows, out);
}

static enum cmdrec_status write_triage(const struct cmdrec_view *view, struct cmdrec_out *out,
				       struct cmdrec_error *err)
{
	struct cmdrec_triage triage;
	enum cmdrec_status status = cmdrec_triage_init(&triage, view, err);

	if (status)
		return status;
	if (view->style->json)
		cmdrec_triage_json(&triage, out);
	else
		cmdrec_triage_text(&triage, out);
	cmdrec_triage_deinit(&triage);
	return CMDREC_DONE;
}

const struct cmdrec_format cmdrec_format_triage = { .name = "triage", .write = write_triage };
