/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the parts of --format html share:
 *
 *	html.c		fills in the page of report/
 *	html_rows.c	packs the commands, the events and the kernel's lines
 *	html_facts.c	tells the page's scripts about the capture and its incidents
 *	html_devices.c	and about its devices
 *	html_blob.c	carries bytes in an element
 *
 * All words about the capture are chosen here, by the code that cmdrec-dump's other views use.
 * The scripts only arrange them.
 */
#ifndef CMDREC_LIB_HTML_H
#define CMDREC_LIB_HTML_H

#include "analysis/triage.h"
#include "format/format.h"
#include "util/json.h"

/* The files of report/, as strings. */
extern __attribute__((visibility("hidden"))) const char cmdrec_report_page[], cmdrec_report_style[],
	cmdrec_report_script[];

/* The page holds them all in memory, at about 90 bytes each. */
#define CMDREC_HTML_ROWS_MAX 5000000

/* What the rows hold of one device. */
struct cmdrec_report_device {
	bool shown;	   /* a device without a row is not described: the file is for sending on */
	uint64_t commands; /* every attempt, with those that were counted and not kept */
};

struct cmdrec_report {
	const struct cmdrec_view *view;
	const struct cmdrec_triage *triage;

	/* cmdrec_html_rows() fills in the rest. */
	uint64_t origin_ns; /* the time of the first row */
	size_t rows;
	uint32_t *row_of; /* by index in view->selected: the kernel's lines come in between */
	struct cmdrec_report_device *devices; /* by index, and one past the last for no device */
};

/* Each of these makes its output fail if it runs out of memory. */
void cmdrec_html_rows(struct cmdrec_report *report, struct cmdrec_out *out);
void cmdrec_html_facts(const struct cmdrec_report *report, struct cmdrec_out *out);
void cmdrec_html_devices(const struct cmdrec_report *report, struct cmdrec_json *json);
/* Deflates @data into an inert element, which has the attribute data-@name="@value". */
void cmdrec_html_blob(struct cmdrec_out *out, const char *name, size_t value, const void *data,
		      size_t size);

/* The page counts time from its first row, so that JavaScript's numbers hold it exactly. */
void cmdrec_html_time(const struct cmdrec_report *report, struct cmdrec_json *json, const char *key,
		      uint64_t time_ns);

#endif
