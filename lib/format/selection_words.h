/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a view leaves out, in words, for a page that is read far from its command line. */
#ifndef CMDREC_LIB_SELECTION_WORDS_H
#define CMDREC_LIB_SELECTION_WORDS_H

#include "format/format.h"

/* "only sda; since 03:11:00; only --op write; redacted". Empty if it leaves out nothing. */
char *cmdrec_selection_words(char buf[CMDREC_WORDS_MAX], const struct cmdrec_view *view);

#endif
