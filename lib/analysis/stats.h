/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Statistics over each device's complete window. What was retained from before it is mostly
 * failures, and would skew every figure, so it is left out.
 */
#ifndef CMDREC_LIB_STATS_H
#define CMDREC_LIB_STATS_H

#include "query/view.h"

#define CMDREC_PERCENTILES 4
enum {
	CMDREC_P50,
	CMDREC_P90,
	CMDREC_P99,
	CMDREC_P999
};

/* How some durations are spread. */
struct cmdrec_spread {
	uint32_t count;
	uint64_t min_ns, mean_ns, max_ns;
	uint64_t percentile_ns[CMDREC_PERCENTILES]; /* by nearest rank */
};

struct cmdrec_figures {
	uint64_t count;		      /* with the attempts that were counted and not kept */
	uint64_t errors;	      /* ended in error, timed out, aborted or abandoned */
	uint64_t bytes;		      /* transferred, by those that succeeded */
	struct cmdrec_spread latency; /* of those that were sent and have ended; requeues are not */
	struct cmdrec_spread wait;    /* of those whose wait is known */
};

struct cmdrec_opcode_stats {
	char *name;
	int opcode;
	enum cmdrec_op op;
	struct cmdrec_figures figures;
};

struct cmdrec_interval_stats {
	uint64_t number; /* wall time divided by the interval */
	enum cmdrec_op op;
	bool burst; /* its p99 is far above what is usual for this device and op */
	struct cmdrec_figures figures;
};

struct cmdrec_process_stats {
	char comm[64];
	uint32_t pid; /* 0 if several had this name */
	uint32_t count, inferred;
	uint64_t bytes;
};

#define CMDREC_TOP_PROCESSES 5
#define CMDREC_LOG2_BUCKETS  40

struct cmdrec_device_stats {
	const struct cmdrec_device *device;
	uint64_t since_ns, until_ns;
	struct cmdrec_figures all;
	uint32_t outcome[CMDREC_OUTCOMES];
	/* [i] counts what is at most 2^i microseconds or bytes, and more than half that. */
	uint32_t latencies[CMDREC_LOG2_BUCKETS], sizes[CMDREC_LOG2_BUCKETS];
	/* Commands outstanding just after each issue. */
	double mean_depth;
	uint32_t max_depth;
	struct cmdrec_opcode_stats *opcodes; /* the most frequent first */
	size_t opcode_count;
	struct cmdrec_interval_stats *intervals; /* in time order; none is empty */
	size_t interval_count;
	struct cmdrec_process_stats *processes; /* the busiest first */
	size_t process_count;
};

struct cmdrec_stats {
	const struct cmdrec_view *view;
	uint64_t interval_ns;		     /* 0 for no figures by interval */
	struct cmdrec_device_stats *devices; /* the selected ones */
	size_t count;
	char **labels; /* see label.h */
};

/* On CMDREC_DONE, @stats is to be given to cmdrec_stats_deinit(). */
enum cmdrec_status cmdrec_stats_init(struct cmdrec_stats *stats, const struct cmdrec_view *view,
				     uint64_t interval_ns, struct cmdrec_error *err);
void cmdrec_stats_deinit(struct cmdrec_stats *stats);

/* Adds a command to the counts in @figures. Its durations are left to the caller. */
void cmdrec_count_item(struct cmdrec_figures *figures, const struct cmdrec_item *item);

/* When an interval begins, since boot; 0 if it began before. */
uint64_t cmdrec_interval_start_ns(const struct cmdrec_stats *stats, uint64_t number);

#endif
