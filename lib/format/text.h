/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the text and hex formats share. */
#ifndef CMDREC_LIB_TEXT_H
#define CMDREC_LIB_TEXT_H

#include "format/format.h"
#include "query/fold.h"

/* Returns the new length of a line that was too long. */
size_t cmdrec_fit_line(char *line, size_t len, size_t width, const struct cmdrec_item *item);

/* The words of an entry's line, whole, for a format that has columns of its own. */
struct cmdrec_fields {
	char mark; /* one of "!*> " */
	char command[CMDREC_WORDS_MAX], process[CMDREC_NAME_MAX];
	char result[4 * CMDREC_WORDS_MAX]; /* with the remarks that follow it */
};

/* @fold and @loop are what cmdrec_fold() gave. */
void cmdrec_text_fields(struct cmdrec_fields *fields, const struct cmdrec_view *view,
			const struct cmdrec_item *item, enum cmdrec_fold fold,
			const struct cmdrec_loop *loop);

/* The indented line that -v adds under an entry's own. */
void cmdrec_put_particulars(const struct cmdrec_view *view, struct cmdrec_out *out,
			    const struct cmdrec_item *item);

#endif
