/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The first failure of an episode, in its context. That is taken from the whole capture, and not
 * from the selection: -d sda still tells what became of the array above it.
 */
#ifndef CMDREC_LIB_FAILURE_H
#define CMDREC_LIB_FAILURE_H

#include "analysis/triage.h"

/* What became of a failed attempt's request. */
enum cmdrec_fate {
	CMDREC_FATE_NONE, /* an event, or a command in flight */
	CMDREC_FATE_SUCCEEDED,
	CMDREC_FATE_FAILED,
	CMDREC_FATE_PENDING,  /* a retry is in flight */
	CMDREC_FATE_RETURNED, /* a management command, whose result went to its sender */
	CMDREC_FATE_UNKNOWN,
};

/* Distinct drives that failed in one episode, behind one adapter or one target. */
struct cmdrec_group {
	const struct cmdrec_device *example; /* NULL unless there are two or more */
	bool one_host;			     /* they share a host or controller too */
	bool one_target;		     /* what they share is a target on a network */
	size_t failing, drives;		     /* of all the drives behind it */
	uint64_t spread_ns;		     /* from the first one's failure to the last one's */
};

struct cmdrec_failure {
	const struct cmdrec_episode *episode;
	struct cmdrec_item item;
	bool partial; /* the history around it is not complete */

	/* The command whose fate this is: the failure itself, or the one that a stall is about. */
	ssize_t command;
	enum cmdrec_fate fate;
	struct cmdrec_item last; /* the last attempt on record; may be that command itself */
	uint64_t retries;	 /* those that were counted and not kept too */
	bool chain_inferred;
	const struct cmdrec_device *other_path; /* where the same I/O then succeeded, or NULL */
	uint64_t sent_back;			/* earlier attempts, which were harmless */
	uint64_t first_attempt_ns;		/* of those */
	uint32_t reconnects;			/* for a lost connection: attempts that failed */

	/* The device's other commands before it. */
	size_t before, before_bad;
	size_t before_refused;	    /* neither ok nor bad */
	size_t before_open;	    /* with no known result */
	uint64_t before_slowest_ns; /* of those that ended; or 0 */
	ssize_t management;	    /* the last management command */
	ssize_t step;		    /* a recovery step of the same incident that began earlier */

	/* If it hung or was slow: the device's other commands meanwhile. */
	bool hung;
	size_t waiting, completed;
	uint64_t last_success_ns; /* when the last of them, or of those before, ended; or 0 */

	struct cmdrec_group group; /* the largest in its episode */
};

/* triage_context.c */
void cmdrec_failure_examine(struct cmdrec_failure *failure, const struct cmdrec_triage *triage,
			    const struct cmdrec_episode *episode);

/* triage_group.c. Finds none if out of memory. */
void cmdrec_episode_group(const struct cmdrec_capture *cap, const struct cmdrec_episode *episode,
			  struct cmdrec_group *group);
/* How many other drives behind the culprit's adapter timed out then, or were given up by it. */
size_t cmdrec_unanswering_neighbours(const struct cmdrec_capture *cap,
				     const struct cmdrec_episode *episode);

/* A device that sat on the failing one, and how it fared during the run of trouble. */
struct cmdrec_affected {
	const struct cmdrec_device *device;
	bool is_top;
	bool stalled;
	uint64_t errors; /* that it returned, other than for readahead */
};

/* How far up the errors of a run of trouble came. */
enum cmdrec_reach {
	CMDREC_REACH_UNKNOWN,
	CMDREC_REACH_NO_ERROR,	/* no request failed */
	CMDREC_REACH_READAHEAD, /* only those that nobody waits for */
	CMDREC_REACH_ABSORBED,
	CMDREC_REACH_TOP,
};

struct cmdrec_effects {
	const struct cmdrec_part *partition; /* that holds the failing block, or NULL */
	uint64_t sector;		     /* of that block, from the partition's start */
	struct cmdrec_vector affected;	     /* of struct cmdrec_affected, nearest first */
	struct cmdrec_vector mounts;	     /* of const struct cmdrec_mount * */
	enum cmdrec_reach reach;
	/* The device that absorbed the errors, or the one at the top that returned some; or NULL. */
	const struct cmdrec_device *reached;
};

/* triage_effects.c. For the present trouble. False if out of memory; deinitialise it either way. */
bool cmdrec_effects_init(struct cmdrec_effects *effects, const struct cmdrec_triage *triage,
			 const struct cmdrec_failure *failure);
void cmdrec_effects_deinit(struct cmdrec_effects *effects);

/* Chooses at most @max of the kernel's lines about the present trouble's first failure. */
#define CMDREC_TRIAGE_LINES_MAX 32
size_t cmdrec_triage_lines(const struct cmdrec_triage *triage, const struct cmdrec_log_line **lines,
			   size_t max);

#endif
