/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The parts of --watch. It runs when disks hang, so its main thread touches none: it reads the
 * module's files and puts lines and captures together in memory. Whatever can block is left to a
 * worker, a thread with a bounded queue. Each has one thing to wait for, and holds up no other:
 *
 *                   +--> standard output   one line for each incident
 *   brief, ring --> +--> standard error    all other lines
 *                   +--> the saver         captures, to the directory
 *                   +--> the runner        --exec
 */
#ifndef CMDREC_WATCH_H
#define CMDREC_WATCH_H

#include <pthread.h>
#include <stdatomic.h>

#include "dump-archive.h"
#include "dump-wait.h"

#define CMDREC_NS_PER_MS 1000000ULL

/* A capture in memory. Several jobs may share one. */
struct cmdrec_held {
	atomic_uint users;
	int fd;
	uint64_t size;
	bool first;	     /* of a spell of trouble: it is worth more than those that follow */
	char path[PATH_MAX]; /* where it is to be saved */
};

/* Any member may be NULL. */
struct cmdrec_job {
	struct cmdrec_job *next;
	uint64_t added_ns;
	struct cmdrec_held *capture;
	char *device, *line;
};

struct cmdrec_worker {
	/* Set by the owner. */
	bool (*work)(void *context, const struct cmdrec_job *job);    /* false: try again later */
	void (*dropped)(void *context, const struct cmdrec_job *job); /* by whoever adds another */
	void *context;

	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct cmdrec_job *jobs; /* oldest first; that one is being worked on */
	bool failing;		 /* it waits to be tried again */
	bool finishing;		 /* a job that fails is dropped */
};

/* dump-watch-worker.c. A worker lasts until the process ends, so it must be static. */
bool cmdrec_worker_start(struct cmdrec_worker *worker);
/* Never waits. Copies the strings of @job, and shares its capture. */
void cmdrec_worker_add(struct cmdrec_worker *worker, struct cmdrec_job job);
/* Whether it has done all its jobs by @until_ns. Does not wait for one that is failing. */
bool cmdrec_worker_wait(struct cmdrec_worker *worker, uint64_t until_ns);
/* Gives each job one more try, however long that takes. */
void cmdrec_worker_finish(struct cmdrec_worker *worker);
/* @capture may be NULL. */
void cmdrec_held_release(struct cmdrec_held *capture);

/* dump-watch-log.c. Only the main thread may log incidents, and flush them. */
bool cmdrec_watch_log_start(void);
void cmdrec_watch_log_finish(void);
void cmdrec_watch_log_incident(const char *line);
/* Waits a moment for the incidents' lines to be read, and else puts them in the kernel's log. */
void cmdrec_watch_log_flush(void);
/* As warnx(), but it never waits. */
void cmdrec_watch_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* dump-watch-save.c. Opens the directory, but waits only a moment for that. */
bool cmdrec_saver_start(const struct cmdrec_options *opts, struct cmdrec_names *names);
/* CMDREC_FAILED, once it is known that the directory cannot be used. */
enum cmdrec_status cmdrec_saver_status(struct cmdrec_error *err);
/* Writes @cap to memory, for the caller to release. NULL, and a note, if it cannot. */
struct cmdrec_held *cmdrec_hold(struct cmdrec_capture *cap, const struct cmdrec_query *query,
				const char *path, bool first);
void cmdrec_saver_add(struct cmdrec_held *capture);
bool cmdrec_saver_wait(uint64_t until_ns);
void cmdrec_saver_finish(void);

/* dump-watch-exec.c. These do nothing without --exec. @capture may be NULL. */
bool cmdrec_runner_start(const struct cmdrec_options *opts);
void cmdrec_runner_add(const char *device, const char *line, struct cmdrec_held *capture);
void cmdrec_runner_finish(void);

/* dump-watch-resident.c. Notes it if the process may yet need a disk for its own pages. */
void cmdrec_stay_resident(void);

/* The steps whose beginning and end are logged: a stall, and a lost connection. */
#define CMDREC_OUTAGE_KINDS 2

/* A device's outages of one kind. Each is known by the time at which it began. */
struct cmdrec_outages {
	uint64_t open_ns;     /* the one that was in flight at the last look, or 0 */
	uint64_t told_ns;     /* the one that the log says is going on, or 0 */
	uint64_t told_end_ns; /* all that had ended by then have been dealt with */
};

/* A device that has had trouble since the module was loaded. */
struct cmdrec_track {
	uint32_t id;
	union cmdrec_incident_state seen; /* as of the last look */
	uint32_t logged;		  /* the number of the last incident that was dealt with */
	uint64_t stuck_ns;		  /* when it was last seen with something stuck */
	struct cmdrec_outages outages[CMDREC_OUTAGE_KINDS];
	bool open;     /* its trouble has begun and has not settled */
	bool announce; /* its trouble is still to be logged */
	bool hinted;   /* but the log has said that there is some */
	bool settled;  /* that it has settled is still to be logged */
};

/* Starts as zeros, but for .names. */
struct cmdrec_tracker {
	const struct cmdrec_names *names;
	void *tracks;	     /* a tsearch() tree */
	uint64_t loaded_ns;  /* tells one load of the module from the next */
	uint64_t waited_ns;  /* when something was last seen waiting, on any device */
	bool begun, settled; /* the reasons for a capture that is due */
	bool outage_news;    /* an outage has begun or ended, which needs only a line */
};

/* dump-watch-track.c. Compares a view of the brief file with what was seen before. */
void cmdrec_tracker_update(struct cmdrec_tracker *tracker, const struct cmdrec_view *view);
void cmdrec_tracker_deinit(struct cmdrec_tracker *tracker);
/* NULL if it has none. @device may be NULL. */
struct cmdrec_track *cmdrec_track_of(const struct cmdrec_tracker *tracker,
				     const struct cmdrec_device *device);
/* The outages that @rec is one of, or NULL if it is none. @track may be NULL. */
struct cmdrec_outages *cmdrec_outages_of(struct cmdrec_track *track,
					 const struct cmdrec_record *rec);

/* An incident that has been logged, for --exec. */
struct cmdrec_told {
	const struct cmdrec_device *device;
	char *line;
};

/*
 * dump-watch-lines.c. Logs the news that the tracks hold, from a view of the whole ring. @path is
 * where that is to be saved. Adds to @told, whose lines the caller frees. False if out of memory.
 */
bool cmdrec_tell_news(struct cmdrec_tracker *tracker, const struct cmdrec_view *view,
		      const char *path, struct cmdrec_vector *told);
/* When the ring cannot be had in time: logs which devices have new trouble, from the brief file. */
void cmdrec_hint_at_news(struct cmdrec_tracker *tracker, const struct cmdrec_capture *brief);

#endif
