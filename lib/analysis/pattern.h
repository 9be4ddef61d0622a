/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What one device was asked to do, in a form that can be asked of another. */
#ifndef CMDREC_LIB_PATTERN_H
#define CMDREC_LIB_PATTERN_H

#include "query/view.h"

struct cmdrec_step {
	uint64_t time_ns;	/* since the first */
	uint64_t offset, bytes; /* 0 for a flush */
	uint64_t latency_ns;	/* 0 if not known */
	enum cmdrec_op op;
	enum cmdrec_outcome outcome;
};

struct cmdrec_pattern {
	const struct cmdrec_device *device;
	struct cmdrec_step *steps;
	size_t count;
	size_t left_out; /* commands of the ops that were not asked for */
};

#define CMDREC_READS   (1U << CMDREC_OP_READ)
#define CMDREC_CHANGES (1U << CMDREC_OP_WRITE | 1U << CMDREC_OP_FLUSH | 1U << CMDREC_OP_DISCARD)

/*
 * Takes the first attempt of each selected command whose op has its bit in @ops. Fails if there
 * is none, or if they belong to several devices. On CMDREC_DONE, @pattern is to be deinitialised.
 */
enum cmdrec_status cmdrec_pattern_init(struct cmdrec_pattern *pattern,
				       const struct cmdrec_view *view, unsigned int ops,
				       struct cmdrec_error *err);
void cmdrec_pattern_deinit(struct cmdrec_pattern *pattern);

#endif
