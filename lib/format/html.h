/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What html.c, which writes the report's page, needs of html_rows.c, which packs its rows. */
#ifndef CMDREC_LIB_HTML_H
#define CMDREC_LIB_HTML_H

#include "format/format.h"

/* The files of report/, as strings. */
extern __attribute__((visibility("hidden"))) const char cmdrec_report_page[], cmdrec_report_style[],
	cmdrec_report_script[];

/* The page holds them all in memory, at about 70 bytes each. */
#define CMDREC_HTML_ROWS_MAX 5000000

/*
 * Writes the elements that report/data.js reads, with times that count from @origin_ns. Sets
 * @shown for each device that has a row, and one past the last for none. False if out of memory.
 */
bool cmdrec_html_rows(const struct cmdrec_view *view, uint64_t origin_ns, bool *shown,
		      struct cmdrec_out *out);

#endif
