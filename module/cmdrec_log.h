/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines for the kernel's log, which reaches a console or pstore when no disk can be written. */
#ifndef CMDREC_LOG_H
#define CMDREC_LOG_H

#include "cmdrec.h"

struct cmdrec_descriptor;

/* It is cut short if it grows too long. */
struct cmdrec_line {
	char text[256];
	int length;
};

__printf(2, 3) void cmdrec_line_add(struct cmdrec_line *line, const char *format, ...);
void cmdrec_line_of_record(struct cmdrec_line *line, const struct cmdrec_descriptor *dev,
			   const struct cmdrec_record *rec, bool in_flight);

/* These obey the parameter log, and share one rate limit. */
void cmdrec_log_begins(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec);
void cmdrec_log_ends(const struct cmdrec_descriptor *dev, const char *what, u64 since_ns);

#endif
