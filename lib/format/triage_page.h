/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the two halves of the triage's text share: the story of the failures, and the summary.
 * A say_*() adds words to the current paragraph; a tell_*() writes whole paragraphs.
 */
#ifndef CMDREC_LIB_TRIAGE_PAGE_H
#define CMDREC_LIB_TRIAGE_PAGE_H

#include "format/screen.h"
#include "format/triage.h"

struct cmdrec_page {
	struct cmdrec_screen screen;
	const struct cmdrec_triage *triage;
	const struct cmdrec_capture *cap;
	size_t rows;			     /* how many lines a list may take */
	struct cmdrec_failure first, latest; /* of the first episode, and of the last */
};

#define say(page, ...) cmdrec_say(&(page)->screen, __VA_ARGS__)

/* With the date, unless it is that of the capture. */
void cmdrec_say_time(struct cmdrec_page *page, uint64_t time_ns, int digits);
void cmdrec_say_duration(struct cmdrec_page *page, uint64_t ns);
void cmdrec_say_item(struct cmdrec_page *page, ssize_t index);
void cmdrec_tell_story(struct cmdrec_page *page);

#endif
