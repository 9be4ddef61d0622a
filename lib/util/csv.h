/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes rows of CSV, as RFC 4180 quotes them. Start with { .out = out }. */
#ifndef CMDREC_LIB_UTIL_CSV_H
#define CMDREC_LIB_UTIL_CSV_H

#include "util/out.h"

struct cmdrec_csv {
	struct cmdrec_out *out;
	bool needs_comma;
};

/* @text has no control characters, and may be NULL. A spreadsheet never takes it for a formula. */
void cmdrec_csv_text(struct cmdrec_csv *csv, const char *text);
/* A number if it @applies, and otherwise nothing. */
void cmdrec_csv_number(struct cmdrec_csv *csv, bool applies, uint64_t value);
/* For the program's own words, such as a time, which need no quotes. */
void cmdrec_csv_plain(struct cmdrec_csv *csv, const char *text);
void cmdrec_csv_end_row(struct cmdrec_csv *csv);

#endif
