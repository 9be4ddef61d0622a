/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers, durations and sizes as users write them. Each parser is false if @text is not one. */
#ifndef CMDREC_LIB_VALUES_H
#define CMDREC_LIB_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cmdrec_span {
	bool given;
	uint64_t first, last;
};

bool cmdrec_parse_number(const char *text, uint64_t *value);	    /* "42", "0x2a" */
bool cmdrec_parse_span(const char *text, struct cmdrec_span *span); /* "100", "100-199" */
bool cmdrec_parse_duration(const char *text, uint64_t *ns);	    /* "50ms", "1.5s", "1h30m" */
bool cmdrec_parse_size(const char *text, uint64_t *bytes);	    /* "4096", "64K", "1G" */

/* Reads seconds, with a fraction, from the start of @text. Returns what follows them, or NULL. */
const char *cmdrec_scan_seconds(const char *text, uint64_t *ns);

#endif
