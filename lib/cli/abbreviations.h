/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the abbreviations that release 1.0 accepted, whatever options have been added since. */
#ifndef CMDREC_LIB_ABBREVIATIONS_H
#define CMDREC_LIB_ABBREVIATIONS_H

#include <getopt.h>

/* The names of 1.0's options have fewer letters than this in all, and none is longer than that. */
#define CMDREC_ABBREVIATIONS_MAX 256
#define CMDREC_OLD_NAME_MAX	 12

typedef char cmdrec_abbreviation[CMDREC_OLD_NAME_MAX];

/*
 * Appends to @longs, a table for getopt_long() with room for CMDREC_ABBREVIATIONS_MAX more. The
 * names of the new entries are stored in @names.
 */
void cmdrec_keep_abbreviations(struct option *longs,
			       cmdrec_abbreviation names[CMDREC_ABBREVIATIONS_MAX]);

#endif
