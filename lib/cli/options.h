/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line that cmdrec-dump, the crash extension and cmdrec-replay share. */
#ifndef CMDREC_LIB_OPTIONS_H
#define CMDREC_LIB_OPTIONS_H

#include <getopt.h>

#include "query/view.h"

enum cmdrec_tool {
	CMDREC_TOOL_DUMP = 0x1,
	CMDREC_TOOL_CRASH = 0x2,  /* all but the live options */
	CMDREC_TOOL_REPLAY = 0x4, /* the selection options, -v, --help and --version */
};

/* A tool's own long options. Their .val is CMDREC_OPTION_EXTRA or more. */
#define CMDREC_OPTION_EXTRA 0x1000

struct cmdrec_extra_options {
	const struct option *table; /* at most 16, then an entry of zeros */
	enum cmdrec_status (*take)(void *context, int val, const char *arg,
				   struct cmdrec_error *err);
	void *context;
};

#define CMDREC_REPEATS_MAX 256

/* The arguments of a repeatable option: an entry may match any of them. */
struct cmdrec_list {
	const char *arg[CMDREC_REPEATS_MAX];
	size_t count;
};

struct cmdrec_span {
	bool given;
	uint64_t first, last;
};

/* The strings point into argv. There is nothing to free. */
struct cmdrec_options {
	/* Select. */
	struct cmdrec_list devices, ops, comms;
	bool errors, bad, in_flight;
	bool has_slower;
	uint64_t slower_ns;
	struct cmdrec_span lba, sector, tag, pid;
	const char *since, *until; /* or NULL; their meaning depends on the capture */
	uint64_t last;		   /* -n; UINT64_MAX without it */
	uint64_t after, before;

	/* View and write. */
	const struct cmdrec_format *format; /* of the view, if one was chosen; never NULL */
	const char *view;		    /* "triage", "stats" or "devices"; NULL for the list */
	bool json;			    /* --format json */
	const char *output;		    /* -o; NULL for standard output */
	int verbose;
	enum cmdrec_clock clock;
	bool redact, check, writes;
	uint64_t interval_ns; /* 0 if not given */

	/* Live. */
	bool live; /* also set by --watch, and by -f without FILE */
	bool follow;
	const char *watch;
	uint64_t max_files, max_bytes; /* with their defaults */

	bool help, version; /* nothing else has been checked if one is set */
	char **operands;    /* FILE, or CAPTURE and TARGET. Only cmdrec-replay counts its own. */
	int operand_count;
};

/* Returns CMDREC_DONE or CMDREC_USAGE. Restarts getopt, and permutes @argv. @extra may be NULL. */
enum cmdrec_status cmdrec_options_parse(struct cmdrec_options *opts, enum cmdrec_tool tool,
					int argc, char **argv,
					const struct cmdrec_extra_options *extra,
					struct cmdrec_error *err);

/* All of --help for cmdrec-dump and crash; for cmdrec-replay, the "Select" paragraph alone. */
void cmdrec_options_help(struct cmdrec_out *out, enum cmdrec_tool tool);

/* "50ms", "1.5s", "10m", "1h30m", "2d"; and "4096", "64K", "1G". False if it is not one. */
bool cmdrec_parse_duration(const char *text, uint64_t *ns);
bool cmdrec_parse_size(const char *text, uint64_t *bytes);

/*
 * Selects. On CMDREC_DONE, @view is to be given to cmdrec_view_deinit(). An unknown device is
 * CMDREC_USAGE. With --redact, @cap is redacted once the selection has been made, so that a
 * serial number or a process name can still select. Call it afresh for each batch of a stream.
 */
enum cmdrec_status cmdrec_view_init(struct cmdrec_view *view, const struct cmdrec_options *opts,
				    struct cmdrec_capture *cap, struct cmdrec_error *err);
void cmdrec_view_deinit(struct cmdrec_view *view);

/*
 * Selects, redacts, writes, flushes and checks. Returns the exit status, which is CMDREC_DAMAGED
 * for a damaged capture unless something else takes precedence. @err is written only with
 * CMDREC_FAILED and CMDREC_USAGE, so the reader's words on the damage are still there.
 */
enum cmdrec_status cmdrec_run(const struct cmdrec_options *opts, struct cmdrec_capture *cap,
			      struct cmdrec_out *out, struct cmdrec_error *err);

#endif
