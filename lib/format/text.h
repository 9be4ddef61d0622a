/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of the text and hex formats share. */
#ifndef CMDREC_LIB_TEXT_H
#define CMDREC_LIB_TEXT_H

#include "format/format.h"

#define CMDREC_TEXT_WIDTH 120

/* Returns the new length of a line that was too long. */
size_t cmdrec_fit_line(char *line, size_t len, const struct cmdrec_item *item);

/* The indented line that -v adds under an entry's own. */
void cmdrec_put_particulars(const struct cmdrec_view *view, struct cmdrec_out *out,
			    const struct cmdrec_item *item);

#endif
