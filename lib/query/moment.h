/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A time as it was spelt, before a capture supplies what the spelling left out. */
#ifndef CMDREC_LIB_MOMENT_H
#define CMDREC_LIB_MOMENT_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum cmdrec_moment_kind {
	CMDREC_MOMENT_DMESG, /* these three are in .ns */
	CMDREC_MOMENT_AGE,
	CMDREC_MOMENT_EPOCH,
	CMDREC_MOMENT_DATE, /* these four are in .tm, with the fraction of a second in .ns */
	CMDREC_MOMENT_DAY_OF_YEAR,
	CMDREC_MOMENT_DAYS_AGO,
	CMDREC_MOMENT_TIME_OF_DAY,
};

struct cmdrec_moment {
	enum cmdrec_moment_kind kind;
	uint64_t ns;
	struct tm tm;
	int days_ago;
	bool has_offset;
	long offset; /* seconds east of UTC */
};

/* Returns NULL if @text is a time, and otherwise what is wanted in its place. */
const char *cmdrec_parse_moment(const char *text, struct cmdrec_moment *moment);

#endif
