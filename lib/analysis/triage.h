/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What failed first, what followed, and what is still outstanding.
 *
 * An incident belongs to one device. Incidents that overlap, or that lie within the incident gap
 * of one another, make an episode. Entries are named by their index in the capture; -1 is none.
 */
#ifndef CMDREC_LIB_TRIAGE_H
#define CMDREC_LIB_TRIAGE_H

#include "query/view.h"

/* When the device's latest bad record ended, by the module's count; 0 if it has had none. */
static inline uint64_t cmdrec_last_bad_ns(const struct cmdrec_device *device)
{
	return (uint64_t)device->info.incident.end_ms * 1000000;
}

/* A command, and not one that error handling sent. */
static inline bool cmdrec_is_traffic(const struct cmdrec_item *item)
{
	return !item->is_event && !(item->rec->flags & CMDREC_F_RECOVERY);
}

/* The bad commands and the events of an incident. */
struct cmdrec_tally {
	uint32_t outcome[CMDREC_OUTCOMES]; /* those that are ok were slow, or timed out */
	uint32_t failed_requests;
	uint32_t unanswered; /* commands of recovery's own that timed out */
	uint32_t event[CMDREC_EVENT_TYPES];
	uint32_t event_failed[CMDREC_EVENT_TYPES];
	uint32_t event_open[CMDREC_EVENT_TYPES]; /* in flight, or with no known result */
};

struct cmdrec_incident {
	const struct cmdrec_device *device;
	uint32_t number; /* 0 if the module has not numbered it yet */
	uint64_t begin_ns, end_ns;
	ssize_t first;		      /* the first failure */
	ssize_t first_failed_request; /* the first I/O attempt that carries an errno */
	bool own_failure;	      /* a command failed or was slow, and was not just aborted */
	bool partial; /* older than the device's complete history: counts are lower bounds */
	struct cmdrec_tally tally;
	/*
	 * The candidates for .first: the earliest command that failed, that was merely slow, the
	 * earliest step of recovery, and the earliest command that recovery aborted.
	 */
	ssize_t failed, slow, step, bystander;
};

struct cmdrec_episode {
	const struct cmdrec_incident *incidents; /* in the order they began */
	size_t count;
	uint64_t begin_ns, end_ns;
	const struct cmdrec_incident *culprit; /* the one with the first failure */
};

struct cmdrec_device_state {
	const struct cmdrec_device *device;
	size_t in_flight, stuck; /* commands, and those of them that are slow already */
	ssize_t oldest;		 /* the oldest stuck command, else the oldest in flight */
	ssize_t step;		 /* a recovery step in flight */
	uint64_t offline_ns;	 /* 0 unless it was last seen going offline */
	size_t incidents;	 /* in the selection */
	size_t latest;		 /* the index of the latest of them */
	bool controller_failed;	 /* it is a namespace, and its controller had an incident */
	bool unseen;		 /* the module counted an incident of which no record is here */
	/* The incident and the end of its latest bad record that has a number, selected or not. */
	uint32_t known_number;
	uint64_t known_ns;
	bool evicted; /* bad records that are gone may have lain in the selected times */
};

enum cmdrec_verdict {
	CMDREC_VERDICT_OK,
	CMDREC_VERDICT_TROUBLE,
	CMDREC_VERDICT_UNKNOWN
};

/* Reasons why finding nothing may not mean that nothing went wrong. */
enum cmdrec_doubt {
	CMDREC_DOUBT_FILTERED = 0x01,
	CMDREC_DOUBT_DAMAGED = 0x02,
	CMDREC_DOUBT_STOPPED = 0x04,
	CMDREC_DOUBT_SHORT = 0x08,
	CMDREC_DOUBT_EMPTY = 0x10,
	CMDREC_DOUBT_STREAM = 0x20,
	CMDREC_DOUBT_HOOKS = 0x40,
	CMDREC_DOUBT_OUTSIDE = 0x80,
	CMDREC_DOUBT_EVICTED = 0x100,
};

struct cmdrec_triage {
	const struct cmdrec_view *view;
	enum cmdrec_verdict verdict;
	unsigned int doubts; /* enum cmdrec_doubt */
	uint64_t watched_ns; /* an incident since then would have been kept */
	size_t forgotten;    /* incidents between those on record, known only by their numbers */
	struct cmdrec_incident *incidents;
	size_t incident_count;
	struct cmdrec_episode *episodes;
	size_t episode_count;
	struct cmdrec_device_state *devices; /* by cmdrec_device.index */
	/* Those with a command or a step in flight: the stuck ones first, then by age. */
	const struct cmdrec_device_state **busy;
	size_t busy_count;
	char **labels; /* see label.h */
};

/* On CMDREC_DONE, @triage is to be given to cmdrec_triage_deinit(). */
enum cmdrec_status cmdrec_triage_init(struct cmdrec_triage *triage, const struct cmdrec_view *view,
				      struct cmdrec_error *err);
void cmdrec_triage_deinit(struct cmdrec_triage *triage);

/*
 * triage_verdict.c, for cmdrec_triage_init(). The first takes every entry of a selected device,
 * even outside the selected times: a disk that went offline before them is still offline.
 * The second gives the verdict, and fails only if out of memory.
 */
void cmdrec_triage_note_history(struct cmdrec_triage *triage, const struct cmdrec_item *item);
bool cmdrec_triage_conclude(struct cmdrec_triage *triage);

/* The lists of devices by state. Each says if @device is on it, and since when (or 0). */
typedef bool cmdrec_member_fn(const struct cmdrec_triage *triage,
			      const struct cmdrec_device *device, uint64_t *time_ns);
cmdrec_member_fn cmdrec_triage_unseen, cmdrec_triage_offline, cmdrec_triage_removed,
	cmdrec_triage_cleared, cmdrec_triage_healthy;

/* Drives with failures of their own in one episode, behind one adapter. */
struct cmdrec_group {
	const struct cmdrec_device *example;
	bool one_host;		/* they share a host or controller too */
	size_t failing, drives; /* of all the drives behind it */
	uint64_t spread_ns;	/* from the first one's failure to the last one's */
};

/* The largest such group, if there is one of at least two. */
bool cmdrec_episode_group(const struct cmdrec_triage *triage, const struct cmdrec_episode *episode,
			  struct cmdrec_group *group);

/* What became of a failed attempt's request. */
enum cmdrec_fate {
	CMDREC_FATE_NONE, /* an event, or a command in flight */
	CMDREC_FATE_SUCCEEDED,
	CMDREC_FATE_FAILED,
	CMDREC_FATE_PENDING,  /* a retry is in flight */
	CMDREC_FATE_RETURNED, /* a management command, whose result went to its sender */
	CMDREC_FATE_UNKNOWN,
};

/* A failure in its context, which is taken from the whole capture and not from the selection. */
struct cmdrec_failure {
	struct cmdrec_item item;
	bool partial; /* the history around it is not complete */

	enum cmdrec_fate fate;
	struct cmdrec_item last; /* the last attempt on record; may be the failure itself */
	unsigned int retries;	 /* on record */
	bool chain_inferred;
	const struct cmdrec_device *other_path; /* where the same I/O then succeeded, or NULL */

	/* The device's commands before it. */
	size_t before, before_bad;
	size_t before_refused;	    /* neither ok nor bad */
	size_t before_open;	    /* with no known result */
	uint64_t before_slowest_ns; /* of those that ended; or 0 */
	ssize_t management;	    /* the last management command, if it was recent */
	ssize_t step;		    /* a recovery step of the same incident that began earlier */

	/* If it hung or was slow: the device's other commands meanwhile. */
	bool hung;
	size_t waiting, completed;
	uint64_t last_success_ns; /* when the last of them, or of those before, ended; or 0 */
};

void cmdrec_failure_examine(struct cmdrec_failure *failure, const struct cmdrec_capture *cap,
			    const struct cmdrec_incident *incident);

/* For --check: whether the view holds an incident, or a slow command in flight. */
bool cmdrec_has_trouble(const struct cmdrec_view *view);

#endif
