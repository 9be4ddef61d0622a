/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the parts of the triage's text share.
 * A say_*() adds words to the current paragraph; a tell_*() writes whole paragraphs.
 */
#ifndef CMDREC_LIB_TRIAGE_PAGE_H
#define CMDREC_LIB_TRIAGE_PAGE_H

#include "analysis/suspect.h"
#include "format/screen.h"
#include "format/selection_words.h"
#include "format/triage.h"

struct cmdrec_page {
	struct cmdrec_screen screen;
	const struct cmdrec_triage *triage;
	const struct cmdrec_capture *cap;
	bool verbose; /* nothing is left out for the sake of space */
	size_t rows;  /* how many lines a list may take; 0 if the page is too full for some */

	/* The rest is of the present trouble, if there is any. */
	struct cmdrec_failure current, latest; /* of its first episode, and of its last */
	struct cmdrec_suspect suspect;
	struct cmdrec_effects effects;
};

#define say(page, ...) cmdrec_say(&(page)->screen, __VA_ARGS__)

/* triage_text.c. Fills in the present trouble. False if out of memory; free .effects either way. */
bool cmdrec_page_examine(struct cmdrec_page *page);
/* A time has its date, unless that is the capture's. */
void cmdrec_say_time(struct cmdrec_page *page, uint64_t time_ns, int digits);
void cmdrec_say_duration(struct cmdrec_page *page, uint64_t ns);
void cmdrec_say_name(struct cmdrec_page *page, const struct cmdrec_device *device);

/* triage_words.c. @space goes before the result: a newline is where to break a long line. */
void cmdrec_say_entry(struct cmdrec_screen *words, const struct cmdrec_item *item, char space);
void cmdrec_say_stall(struct cmdrec_screen *words, const struct cmdrec_item *stall);
void cmdrec_say_item(struct cmdrec_page *page, ssize_t index);

/* triage_tally.c */
void cmdrec_say_incident(struct cmdrec_page *page, const struct cmdrec_incident *incident);

/* triage_story.c */
void cmdrec_say_device(struct cmdrec_page *page, const struct cmdrec_device *device);
void cmdrec_tell_failure(struct cmdrec_page *page, const char *label,
			 const struct cmdrec_failure *failure);
void cmdrec_tell_story(struct cmdrec_page *page);

/* In triage_impact.c, and the last in triage_caveats.c. */
void cmdrec_tell_effects(struct cmdrec_page *page);
void cmdrec_tell_log(struct cmdrec_page *page);
void cmdrec_tell_tasks(struct cmdrec_page *page, const char *label,
		       const struct cmdrec_waiting *tasks, size_t count);
void cmdrec_tell_waits(struct cmdrec_page *page);
void cmdrec_tell_caveats(struct cmdrec_page *page);

#endif
