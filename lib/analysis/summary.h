/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What became of each drive, across boots and hosts. It keeps no record, only a few bytes for each
 * incident and each bad block. All its times are on the wall clock. docs/fleet.md states the rules.
 *
 *	summary.c		adds one boot, and puts the whole in order
 *	summary_identity.c	says which devices are the same drive
 *	summary_trend.c		says whether failures grow, and whether they keep to their blocks
 *	summary_moments.c	finds when several hosts had trouble at once
 */
#ifndef CMDREC_LIB_SUMMARY_H
#define CMDREC_LIB_SUMMARY_H

#include "query/view.h"
#include "util/strings.h"

/* The kinds of failure, the gravest first. */
enum cmdrec_harm {
	CMDREC_HARM_MEDIUM,
	CMDREC_HARM_HARDWARE,
	CMDREC_HARM_TIMEOUT,
	CMDREC_HARM_TRANSPORT,
	CMDREC_HARM_STALL,
	CMDREC_HARM_OTHER,
	CMDREC_HARM_SLOW,
	CMDREC_HARMS
};

extern const char *const cmdrec_harm_names[CMDREC_HARMS];

struct cmdrec_harm_count {
	uint64_t count, first_ns, last_ns;
};

struct cmdrec_harms {
	struct cmdrec_harm_count all, kind[CMDREC_HARMS];
};

struct cmdrec_period {
	uint64_t since_ns, until_ns;
};

/* An incident. Those of a drive's several paths are one, where they overlap. */
struct cmdrec_bout {
	struct cmdrec_period when;
	uint64_t failures;
	const struct cmdrec_drive *drive;
	const char *host, *name; /* of the drive, then */
};

/* Blocks that a medium error is known to lie within. */
struct cmdrec_spot {
	uint64_t namespace, first, last;
	uint64_t bout_ns; /* when its incident began */
};

struct cmdrec_trend {
	const char *name; /* growing, steady, easing, once or unknown; NULL with no failure */
	const char *unit; /* day, hour or minute; NULL unless the rest was measured */
	uint64_t periods; /* of that unit, in each half of the time since the first failure */
	uint64_t earlier, later; /* failures in each half */
};

struct cmdrec_bad_blocks {
	const char *pattern; /* same or spreading; NULL with under two incidents that name blocks */
	uint64_t places;     /* that do not overlap */
	uint64_t repeated;   /* those that failed in more than one incident */
};

/* The strings are never NULL. Where one has changed, it is the latest. */
struct cmdrec_drive {
	const char *serial, *wwid, *model, *firmware, *host, *name;
	size_t boots, last_boot;
	struct cmdrec_harms harms;
	uint64_t recoveries; /* aborts and resets, which are no failures themselves */
	uint64_t unrecorded; /* incidents that the module counted, and whose records are gone */
	struct cmdrec_vector hosts, watches, bouts,
		spots; /* of strings, periods, bouts and spots */
	struct cmdrec_trend trend;
	struct cmdrec_bad_blocks blocks;
};

/* The drives of one model, while they had one firmware. */
struct cmdrec_model {
	const char *model, *firmware;
	size_t drives, troubled;
	struct cmdrec_harms harms;
};

/* A moment at which several hosts had trouble. */
struct cmdrec_coincidence {
	struct cmdrec_period when;
	const struct cmdrec_bout *bouts; /* in order of host */
	size_t count, hosts;
};

/* Starts as zeros, but for .redact. */
struct cmdrec_summary {
	unsigned int redact; /* enum cmdrec_redaction */
	size_t boots, damaged, troubled;
	bool filtered, out_of_memory;
	struct cmdrec_period when;
	struct cmdrec_vector drives, models; /* of pointers; once finished, the worst come first */
	struct cmdrec_vector hosts, coincidences, bouts;
	struct cmdrec_strings texts;
	/* Each key's number is an index into .key_values, which holds a drive or a model. */
	struct cmdrec_strings keys;
	struct cmdrec_vector key_values;
};

/* Give the boots in order of time. A lack of memory is left in .out_of_memory. */
void cmdrec_summary_add(struct cmdrec_summary *summary, const struct cmdrec_view *view);
void cmdrec_summary_finish(struct cmdrec_summary *summary);
void cmdrec_summary_deinit(struct cmdrec_summary *summary);

static inline uint64_t cmdrec_incidents_of(const struct cmdrec_drive *drive)
{
	return drive->bouts.count + drive->unrecorded;
}

static inline struct cmdrec_drive *cmdrec_drive_at(const struct cmdrec_summary *summary, size_t i)
{
	return ((struct cmdrec_drive **)summary->drives.data)[i];
}

static inline struct cmdrec_model *cmdrec_model_at(const struct cmdrec_summary *summary, size_t i)
{
	return ((struct cmdrec_model **)summary->models.data)[i];
}

#endif
