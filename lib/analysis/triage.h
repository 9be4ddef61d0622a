/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What failed first, what followed, and what is still outstanding.
 *
 * An incident belongs to one device. Incidents that overlap, or that lie within the incident gap
 * of one another, make an episode. Episodes that are under an hour apart make a run, and the latest
 * run is the present trouble. Entries are named by their index in the capture; -1 is none.
 */
#ifndef CMDREC_LIB_TRIAGE_H
#define CMDREC_LIB_TRIAGE_H

#include "proto/symptom.h"
#include "query/view.h"

#define CMDREC_RUN_GAP_NS (3600 * CMDREC_NS_PER_S)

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

/* A read, write, flush or discard that failed for good, on a disk or on a stacked device. */
static inline bool cmdrec_is_failed_request(const struct cmdrec_item *item)
{
	return item->bad && item->rec->error &&
	       !(item->rec->flags & (CMDREC_F_MANAGEMENT | CMDREC_F_RECOVERY));
}

/* A stall is dated by a tick, but one of a request that is sent back began with the first attempt. */
static inline uint64_t cmdrec_stall_begin_ns(const struct cmdrec_record *stall)
{
	return stall->event.reason == CMDREC_REASON_BUSY && stall->event.cause_ns ?
		       MIN(stall->event.cause_ns, stall->time_ns) :
		       stall->time_ns;
}

static inline uint64_t cmdrec_stall_ns(const struct cmdrec_record *stall)
{
	return cmdrec_end_ns(stall) - cmdrec_stall_begin_ns(stall);
}

/* The bad commands and the events of an incident. */
struct cmdrec_tally {
	uint32_t outcome[CMDREC_OUTCOMES]; /* those that are ok were slow, timed out, or warned */
	uint32_t warnings;		   /* those that only warned */
	uint32_t failed_requests;
	uint32_t unanswered; /* commands of recovery's own that timed out */
	uint32_t event[CMDREC_EVENT_TYPES];
	uint32_t event_failed[CMDREC_EVENT_TYPES];
	uint32_t event_open[CMDREC_EVENT_TYPES]; /* in flight, or with no known result */
};

/* The parts that an entry can play in an incident, from cause to victim. */
enum cmdrec_role {
	CMDREC_ROLE_OUTAGE, /* a lost connection, or a stall whose reason is its cause */
	CMDREC_ROLE_FAILED, /* a command that failed or timed out, or a warning */
	CMDREC_ROLE_SLOW,
	CMDREC_ROLE_STEP,      /* of recovery; any other stall; a stacked device's error */
	CMDREC_ROLE_BYSTANDER, /* what recovery ended or held up, and what was never sent */
	CMDREC_ROLES
};

struct cmdrec_incident {
	const struct cmdrec_device *device;
	uint32_t number; /* 0 if the module has not numbered it yet */
	uint64_t begin_ns, end_ns;
	ssize_t first;			/* the first failure */
	enum cmdrec_role role;		/* of that one */
	ssize_t earliest[CMDREC_ROLES]; /* the candidates for it */
	ssize_t first_failed_request;	/* the first that carries an errno */
	ssize_t stall;			/* the longest */
	ssize_t link_state;		/* the first event that has SATA's SError bits */
	uint64_t symptoms;		/* of all its entries */
	/* On a stacked device: the incident beneath it, of which this one is only the effect. */
	const struct cmdrec_incident *lower;
	bool partial; /* older than the device's complete history: counts are lower bounds */
	struct cmdrec_tally tally;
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
	ssize_t stall;		 /* a stall that is not over */
	bool stalled_below;	 /* so is one of a device that it is stacked on */
	uint64_t offline_ns;	 /* 0 unless it was last seen going offline */
	uint64_t blocked_ns;	 /* the same for being blocked */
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
	CMDREC_DOUBT_LOSSES = 0x200,
	CMDREC_DOUBT_UNWATCHED = 0x400,
};

/* A task that waits for I/O, or that did during the present trouble. */
struct cmdrec_waiting {
	uint32_t pid;
	char comm[4 * 16 + 1];
	const char *function;		    /* in which it sleeps; may be empty */
	const struct cmdrec_device *device; /* that has a request of its; or NULL */
	uint64_t since_ns, until_ns;	    /* the second is 0 while it waits */
};

/* The kinds of thing that cmdrec does not see on a machine. */
enum cmdrec_blind_spot {
	CMDREC_BLIND_RELEASE,  /* the module was 1.0, which saw no stall and no other disk */
	CMDREC_BLIND_STALL_MS, /* stall_ms is 0 */
	CMDREC_BLIND_DISKS,    /* those that have no descriptor */
	CMDREC_BLIND_CPU,      /* one that has no ring */
	CMDREC_BLIND_STACKS,
	CMDREC_BLIND_STALLS, /* this and the next two are of one device */
	CMDREC_BLIND_REQUESTS,
	CMDREC_BLIND_RECOVERY,
	CMDREC_BLIND_HOOK,
	CMDREC_BLIND_SPOTS
};

struct cmdrec_unwatched {
	enum cmdrec_blind_spot what;
	const struct cmdrec_device *device;  /* or NULL */
	const struct cmdrec_hook_info *hook; /* or NULL */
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
	const struct cmdrec_episode
		*current; /* the first of the latest run; NULL if there is none */
	struct cmdrec_device_state *devices; /* by cmdrec_device.index */
	/* Those with a command or a step in flight: the stuck ones first, then by age. */
	const struct cmdrec_device_state **busy;
	size_t busy_count;
	size_t stalled;		      /* devices whose stall is not over */
	struct cmdrec_vector waiting; /* of struct cmdrec_waiting: those that still do come first */
	struct cmdrec_vector unwatched; /* of struct cmdrec_unwatched, in order of .what */
	char **labels;			/* see label.h */
};

/* On CMDREC_DONE, @triage is to be given to cmdrec_triage_deinit(). */
enum cmdrec_status cmdrec_triage_init(struct cmdrec_triage *triage, const struct cmdrec_view *view,
				      struct cmdrec_error *err);
void cmdrec_triage_deinit(struct cmdrec_triage *triage);

/* When the latest trouble on record ended. There must be some. */
static inline uint64_t cmdrec_trouble_end_ns(const struct cmdrec_triage *triage)
{
	return triage->episodes[triage->episode_count - 1].end_ns;
}

/*
 * What could have gone unrecorded in the selected times through losses of this kind, as "failed
 * commands". NULL if there were none, or if they hide nothing. @loss indexes cmdrec_info.losses.
 */
const char *cmdrec_loss_hides(const struct cmdrec_triage *triage, size_t loss);

/* Its stalls are seen, and so are its requests, on it or on the disks beneath it. */
bool cmdrec_is_fully_watched(const struct cmdrec_capture *cap, const struct cmdrec_device *device);

/* The lists of devices by state. Each says if @device is on it, and since when (or 0). */
typedef bool cmdrec_member_fn(const struct cmdrec_triage *triage,
			      const struct cmdrec_device *device, uint64_t *time_ns);
cmdrec_member_fn cmdrec_triage_unseen, cmdrec_triage_offline, cmdrec_triage_blocked,
	cmdrec_triage_removed, cmdrec_triage_cleared, cmdrec_triage_healthy;

/* For --check: whether the view holds an incident, or a slow command in flight. */
bool cmdrec_has_trouble(const struct cmdrec_view *view);

#endif
