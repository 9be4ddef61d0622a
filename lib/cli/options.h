/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The command line that cmdrec-dump, the crash extension and cmdrec-replay share. */
#ifndef CMDREC_LIB_OPTIONS_H
#define CMDREC_LIB_OPTIONS_H

#include <getopt.h>

#include "format/format.h"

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

/* The strings point into argv. There is nothing to free. */
struct cmdrec_options {
	struct cmdrec_query query;
	struct cmdrec_style style;
	const struct cmdrec_format *format; /* of the view, if one was chosen; never NULL */
	const struct cmdrec_format *view;   /* such as triage; NULL for the list */
	const char *output;		    /* -o; NULL for standard output */
	const char *log_file;
	bool has_format; /* --format was given */
	bool check, strict;

	/* Live. */
	bool live; /* also set by --watch, and by -f without FILE */
	bool previous, follow;
	const char *watch;
	uint64_t max_files, max_bytes; /* with their defaults */
	const char *exec;	       /* or NULL */
	uint64_t exec_limit_ns;	       /* with its default */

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

/* Whether the machine's or the dump's own log would be shown or saved, and so is worth reading. */
bool cmdrec_wants_log(const struct cmdrec_options *opts);

/*
 * Selects, redacts, writes, flushes and checks. Returns the exit status, which is CMDREC_DAMAGED
 * for a damaged capture unless something else takes precedence. @err is written only with
 * CMDREC_FAILED and CMDREC_USAGE, so the reader's words on the damage are still there.
 */
enum cmdrec_status cmdrec_run(const struct cmdrec_options *opts, struct cmdrec_capture *cap,
			      struct cmdrec_out *out, struct cmdrec_error *err);

#endif
