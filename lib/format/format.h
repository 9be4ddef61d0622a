/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The ways of writing a view. */
#ifndef CMDREC_LIB_FORMAT_H
#define CMDREC_LIB_FORMAT_H

#include "query/view.h"
#include "util/out.h"

/* How to write. Whoever calls a format puts this in view->style; only bin needs none. */
struct cmdrec_style {
	enum cmdrec_clock clock;
	int verbose;
	bool json;	      /* --format json, for --stats, --triage and --devices */
	bool csv;	      /* --format csv, for --summary */
	uint64_t interval_ns; /* --interval, or 0 */
	bool log;	      /* --log, or --log-file: the list has the kernel's lines too */
	bool writes;	      /* --write, for --format fio */
	/* For a terminal: the width that routine lines are fitted to, or 0, and whether to colour. */
	unsigned int columns;
	bool colour;
	/* Several boots go to one output: how many have come before this one. */
	bool several_boots;
	size_t boot_number;
	struct cmdrec_summary *summary; /* --summary then adds to this, and writes nothing */
};

/* A list of entries that is being written. Whoever writes one fills in the first three members. */
struct cmdrec_listing {
	const struct cmdrec_format *format;
	const struct cmdrec_view
		*view; /* changes with each batch of a stream, but its devices stay */
	struct cmdrec_out *out;
	void *state;	       /* the format's own: .state_size bytes, which start as zeros */
	size_t next_line;      /* of the kernel's log: the first that has not been passed */
	uint64_t delivered_ns; /* of a stream: all that ended before this has been given; or 0 */
};

/*
 * A format that lists entries has .begin, .item, .line and .end, and can follow a stream. Any other
 * has .write alone. A failed write is left in the struct cmdrec_out.
 */
struct cmdrec_format {
	const char *name;
	bool binary; /* not for a terminal */
	enum cmdrec_status (*write)(const struct cmdrec_view *view, struct cmdrec_out *out,
				    struct cmdrec_error *err);
	size_t state_size;
	void (*begin)(const struct cmdrec_listing *list);
	void (*item)(const struct cmdrec_listing *list, const struct cmdrec_item *item);
	void (*line)(const struct cmdrec_listing *list, const struct cmdrec_log_line *line);
	/* A batch is over, and the next may be long in coming: write what was held back. Optional. */
	void (*pause)(const struct cmdrec_listing *list);
	/* Records that the stream missed. */
	void (*loss)(const struct cmdrec_listing *list, uint64_t count);
	void (*end)(const struct cmdrec_listing *list);
};

/* What --format chooses from. Each is listed in formats.c. */
extern const struct cmdrec_format cmdrec_format_text, cmdrec_format_hex, cmdrec_format_json,
	cmdrec_format_bin, cmdrec_format_pcapng, cmdrec_format_html, cmdrec_format_fio,
	cmdrec_format_prometheus, cmdrec_format_csv;
/* The other views, named as their options are: "triage". They write text or JSON. */
extern const struct cmdrec_format cmdrec_format_devices, cmdrec_format_triage, cmdrec_format_stats,
	cmdrec_format_summary;
/* --stats, as a listing for -f. */
extern const struct cmdrec_format cmdrec_format_live_stats;

/* NULL if there is none. */
const struct cmdrec_format *cmdrec_find_format(const char *name);

/* Whether what it writes of two boots would make no sense, one after the other. */
bool cmdrec_holds_one_boot(const struct cmdrec_format *format);

/* "text, hex, json" */
const char *cmdrec_format_names(char buf[CMDREC_NAME_MAX]);

/* The lines that begin a text: whose capture this is, and what it may lack. Each starts "# ". */
void cmdrec_put_heading(const struct cmdrec_view *view, struct cmdrec_out *out);

/* Writes @before, then a time to the millisecond, with its date if it is on the wall clock. */
void cmdrec_put_moment(const struct cmdrec_view *view, struct cmdrec_out *out, const char *before,
		       uint64_t time_ns);

/* On CMDREC_DONE, give the format its items, and then end the listing. */
enum cmdrec_status cmdrec_listing_begin(struct cmdrec_listing *list, struct cmdrec_error *err);
void cmdrec_listing_end(struct cmdrec_listing *list);
/* With --log, gives the format the selected lines of the kernel's log, up to @until_ns. */
void cmdrec_listing_lines(struct cmdrec_listing *list, uint64_t until_ns);

/* Writes all of @view in @format, and flushes @out. */
enum cmdrec_status cmdrec_write_view(const struct cmdrec_view *view,
				     const struct cmdrec_format *format, struct cmdrec_out *out,
				     struct cmdrec_error *err);

#endif
