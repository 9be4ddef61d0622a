/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Where to look. A wrong suspect is worse than none, so thin evidence gives "unknown". */
#ifndef CMDREC_LIB_SUSPECT_H
#define CMDREC_LIB_SUSPECT_H

#include "analysis/failure.h"

enum cmdrec_suspect_part {
	CMDREC_SUSPECT_UNKNOWN,
	CMDREC_SUSPECT_MEDIUM,
	CMDREC_SUSPECT_DRIVE,
	CMDREC_SUSPECT_LINK,
	CMDREC_SUSPECT_POWER,
	CMDREC_SUSPECT_ADAPTER,
	CMDREC_SUSPECT_FABRIC,
	CMDREC_SUSPECT_CAPACITY,
	CMDREC_SUSPECT_ACCESS,
	CMDREC_SUSPECT_UNSUPPORTED,
	CMDREC_SUSPECT_HOST,
	CMDREC_SUSPECT_PARTS
};

struct cmdrec_suspect {
	enum cmdrec_suspect_part part;
	char evidence[CMDREC_WORDS_MAX]; /* in plain words, with no full stop */
};

void cmdrec_suspect_find(struct cmdrec_suspect *suspect, const struct cmdrec_triage *triage,
			 const struct cmdrec_failure *failure);

/* The name in JSON, "link"; what follows "Likely", "the link"; and a sentence on what to do. */
const char *cmdrec_suspect_name(enum cmdrec_suspect_part part);
const char *cmdrec_suspect_words(enum cmdrec_suspect_part part);
const char *cmdrec_suspect_advice(enum cmdrec_suspect_part part);

#endif
