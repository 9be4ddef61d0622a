/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The one list of options, from which both the parser and the help are made. */
#ifndef CMDREC_LIB_OPTION_TABLE_H
#define CMDREC_LIB_OPTION_TABLE_H

#include "cli/options.h"

/* An option with a short form has that letter as its code. */
enum cmdrec_option_code {
	OPT_ERRORS = 0x100,
	OPT_BAD,
	OPT_IN_FLIGHT,
	OPT_SLOWER,
	OPT_WAITED,
	OPT_OP,
	OPT_LBA,
	OPT_SECTOR,
	OPT_TAG,
	OPT_PID,
	OPT_COMM,
	OPT_SINCE,
	OPT_UNTIL,
	OPT_INCIDENT,
	OPT_TRIAGE,
	OPT_STATS,
	OPT_DEVICES,
	OPT_SUMMARY,
	OPT_INTERVAL,
	OPT_CHECK,
	OPT_STRICT,
	OPT_FORMAT,
	OPT_CLOCK,
	OPT_LOG,
	OPT_LOG_FILE,
	OPT_REDACT,
	OPT_WRITE,
	OPT_LIVE,
	OPT_PREVIOUS,
	OPT_WATCH,
	OPT_MAX_FILES,
	OPT_MAX_BYTES,
	OPT_EXEC,
	OPT_EXEC_TIMEOUT,
};

#define CMDREC_OPTIONS_MAX 64

struct cmdrec_option {
	const char *name; /* NULL for a heading, which is in .help */
	int code;
	const char *arg;    /* NULL if it takes none; "[=WHAT]" if it may go without */
	unsigned int tools; /* enum cmdrec_tool; 0 ends the table */
	const char *help;
};

extern const struct cmdrec_option cmdrec_option_table[CMDREC_OPTIONS_MAX];

#endif
