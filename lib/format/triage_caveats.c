// SPDX-License-Identifier: GPL-2.0-or-later
/* The foot of the triage: what is not watched, and the reasons to doubt the rest. */
#include <ctype.h>

#include "format/ending.h"
#include "format/triage_page.h"

#define NAMES_MAX 3

/* What is not seen, and why. A list of devices or of hooks goes between the two. */
static const struct {
	const char *what, *why;
} blind_spots[CMDREC_BLIND_SPOTS] = {
	[CMDREC_BLIND_RELEASE] = { "stalls, and any disk but SCSI, SATA and NVMe",
				   "recorded by cmdrec 1.0" },
	[CMDREC_BLIND_STALL_MS] = { "stalls", "stall_ms is 0" },
	[CMDREC_BLIND_DISKS] = { "some disks", "max_devices was reached" },
	[CMDREC_BLIND_CPU] = { "some CPU's commands", "there was no memory for its ring" },
	[CMDREC_BLIND_STACKS] = { "tasks that wait at a frozen queue",
				  "this kernel's stacks cannot be read" },
	[CMDREC_BLIND_STALLS] = { "stalls of",
				  "its waiting I/O is not counted, as with iostats off" },
	[CMDREC_BLIND_REQUESTS] = { "the requests of", "the parameter block is none" },
	[CMDREC_BLIND_RECOVERY] = { "aborts and resets of", "its driver does them unseen" },
	[CMDREC_BLIND_HOOK] = { "what is seen by", "the hook could not attach" },
};

static void add_subject(struct cmdrec_words *words, const char *separator,
			const struct cmdrec_triage *triage, const struct cmdrec_unwatched *entry)
{
	const struct cmdrec_hook_info *hook = entry->hook;
	char name[4 * sizeof(hook->name) + 1], sees[4 * sizeof(hook->sees) + 1];

	if (entry->device)
		cmdrec_words_add(words, separator, "%s", triage->labels[entry->device->index]);
	if (!hook)
		return;
	cmdrec_words_add(words, separator, "%s",
			 cmdrec_clean_string(name, hook->name, sizeof(hook->name)));
	if (*cmdrec_clean_string(sees, hook->sees, sizeof(hook->sees)))
		cmdrec_words_add(words, " ", "[%s]", sees);
}

char *cmdrec_unwatched_words(char buf[CMDREC_WORDS_MAX], const struct cmdrec_triage *triage,
			     const struct cmdrec_unwatched *entries, size_t count)
{
	struct cmdrec_words words = { buf, CMDREC_WORDS_MAX, 0 };

	cmdrec_words_add(&words, "", "%s", blind_spots[entries->what].what);
	for (size_t i = 0; i < MIN(count, NAMES_MAX); i++)
		add_subject(&words, i ? ", " : " ", triage, &entries[i]);
	if (count > NAMES_MAX)
		cmdrec_words_add(&words, " ", "and %zu more", count - NAMES_MAX);
	cmdrec_words_add(&words, " ", "(%s)", blind_spots[entries->what].why);
	return buf;
}

static void tell_unwatched(struct cmdrec_page *page)
{
	const struct cmdrec_unwatched *entry = page->triage->unwatched.data;
	char words[CMDREC_WORDS_MAX];

	page->screen.label = "NOT WATCHED";
	for (size_t left = page->triage->unwatched.count, count; left; left -= count) {
		for (count = 1; count < left && entry[count].what == entry->what;)
			count++;
		if (page->verbose)
			count = MIN(count, NAMES_MAX);
		say(page, "%s%s", page->screen.used ? ";\n" : "",
		    cmdrec_unwatched_words(words, page->triage, entry, count));
		if (page->verbose)
			cmdrec_end_paragraph(&page->screen);
		entry += count;
	}
	cmdrec_end_paragraph(&page->screen);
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
	if (triage->doubts & (CMDREC_DOUBT_UNWATCHED | CMDREC_DOUBT_HOOKS))
		say(page, "Trouble could lie in what is not watched. ");
}

static void say_losses(struct cmdrec_page *page)
{
	const struct cmdrec_info *info = &page->cap->info;
	const char *separator = "Losses: ";

	for (size_t i = 0; i < sizeof(info->losses) / sizeof(*info->losses); i++) {
		const char *hides = cmdrec_loss_hides(page->triage, i);

		if (!info->losses[i])
			continue;
		say(page, "%s%s %llu", separator, cmdrec_loss_class(i)->name, info->losses[i]);
		if (hides)
			say(page, ", which could hide %s", hides);
		separator = "; ";
	}
	if (*separator == ';')
		say(page, ". ");
}

static void tell_notes(struct cmdrec_page *page)
{
	const struct cmdrec_triage *triage = page->triage;
	char buf[CMDREC_LOG_NOTE_MAX], left_out[CMDREC_ENDING_WORDS_MAX];
	const char *log_note = triage->current ? cmdrec_log_note(buf, &page->cap->log) : NULL;

	page->screen.label = "NOTE";
	say_doubts(page);
	if (cmdrec_left_out_words(left_out, &page->cap->info))
		say(page, "%s ", left_out);
	say_losses(page);
	if (!page->cap->info.slow_ms)
		say(page, "slow_ms is 0, so no command counts as slow. ");
	if (triage->forgotten) {
		cmdrec_say_count(&page->screen, triage->forgotten, "more incident");
		say(page, " left no record. ");
	}
	if (page->cap->info.flags & CMDREC_INFO_DUMP && (triage->busy_count || triage->stalled))
		say(page, "Ages in a dump are lower bounds. ");
	if (log_note)
		say(page, "%c%s.", toupper((unsigned char)*log_note), log_note + 1);
	cmdrec_end_paragraph(&page->screen);
}

void cmdrec_tell_caveats(struct cmdrec_page *page)
{
	page->screen.max_lines = 0; /* no caveat is cut for the sake of space */
	tell_unwatched(page);
	tell_notes(page);
}
