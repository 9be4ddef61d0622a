/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The triage, in words and in JSON. */
#ifndef CMDREC_LIB_FORMAT_TRIAGE_H
#define CMDREC_LIB_FORMAT_TRIAGE_H

#include "analysis/triage.h"
#include "format/format.h"
#include "format/screen.h"

/* "READ(10) 4660+8 by postgres[4211], after 1.93s: Medium Error..." */
#define CMDREC_FAILURE_WORDS_MAX (2 * CMDREC_WORDS_MAX)
char *cmdrec_failure_words(char buf[CMDREC_FAILURE_WORDS_MAX], const struct cmdrec_item *item);

/* In one line: "sda: incident at 2026-03-01 03:11:40.000: ", and then its first failure. */
char *cmdrec_incident_words(char buf[CMDREC_FAILURE_WORDS_MAX], const struct cmdrec_triage *triage,
			    const struct cmdrec_incident *incident);

/* For @count entries of one kind: "stalls of vda, vdb (...)". */
char *cmdrec_unwatched_words(char buf[CMDREC_WORDS_MAX], const struct cmdrec_triage *triage,
			     const struct cmdrec_unwatched *entries, size_t count);

/* These return false if out of memory. */
bool cmdrec_triage_json(const struct cmdrec_triage *triage, struct cmdrec_out *out);
/* The text as -v gives it, and what it would say of one of an episode's incidents. */
bool cmdrec_triage_paragraphs(const struct cmdrec_triage *triage, cmdrec_paragraph_fn *put,
			      struct cmdrec_out *out);
bool cmdrec_incident_paragraphs(const struct cmdrec_triage *triage,
				const struct cmdrec_episode *episode,
				const struct cmdrec_incident *incident, cmdrec_paragraph_fn *put,
				struct cmdrec_out *out);

#endif
