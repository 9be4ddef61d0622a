/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Paragraphs with a label in the margin, wrapped to the width of a ticket. */
#ifndef CMDREC_LIB_SCREEN_H
#define CMDREC_LIB_SCREEN_H

#include "util/out.h"

#define CMDREC_SCREEN_COLUMNS 100
#define CMDREC_SCREEN_MARGIN  15

/* Writes a paragraph whole, for a reader who wraps it. @label is NULL if it follows another. */
typedef void cmdrec_paragraph_fn(struct cmdrec_out *out, const char *label, const char *text,
				 bool is_heading);

struct cmdrec_screen {
	cmdrec_paragraph_fn *put; /* or NULL, for lines of text */
	struct cmdrec_out *out;	  /* NULL to count lines and write nothing */
	unsigned int max_lines;	  /* of a paragraph; a longer one ends in "..." */
	unsigned int lines;	  /* so far */
	const char *label;	  /* for the next paragraph; NULL after it */
	size_t used;
	char text[8192];
};

/* Adds to the paragraph. A newline is a space, and the best place to break a long line. */
void cmdrec_say(struct cmdrec_screen *screen, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* "1 error", "2 errors" */
void cmdrec_say_count(struct cmdrec_screen *screen, uint64_t count, const char *noun);
/* Each writes the paragraph, unless it is empty: beside the margin, or across the whole width. */
void cmdrec_end_paragraph(struct cmdrec_screen *screen);
void cmdrec_end_heading(struct cmdrec_screen *screen);
void cmdrec_blank_line(struct cmdrec_screen *screen);

#endif
