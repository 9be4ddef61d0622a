/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the parts of cmdrec-replay share. */
#ifndef CMDREC_REPLAY_H
#define CMDREC_REPLAY_H

#include <signal.h>

#include "capture/file.h"
#include "util/output.h"
#include "format/fio.h"

#define CMDREC_REPLAY_DEPTH_MAX 1024

struct cmdrec_target {
	const char *path;
	int fd;	      /* holds the claim, and is how fio finds it */
	int queue_fd; /* its queue's directory in sysfs; -1 for a file */
	uint64_t size;
	uint32_t block_size;
	bool can_discard;
	char merges; /* queue/nomerges as it was, while that is changed; else 0 */
};

struct cmdrec_latencies {
	uint64_t *ns;
	size_t count, room;
};

struct cmdrec_replay {
	bool write, fast, dry_run;
	unsigned int depth;
	int verbose;
	struct cmdrec_target target;
	struct cmdrec_pattern pattern;
	/* fio times the requests that succeed, but for those outstanding when it issues the last. */
	struct cmdrec_latencies measured[CMDREC_OPS];
	uint64_t failures, took_ns;
};

/* replay-target.c. With @write, refuses a target that is in use, and claims it until closed. */
enum cmdrec_status cmdrec_target_open(struct cmdrec_target *target, const char *path, bool write,
				      struct cmdrec_error *err);
void cmdrec_target_close(struct cmdrec_target *target);
enum cmdrec_status cmdrec_target_fits(const struct cmdrec_target *target,
				      const struct cmdrec_pattern *pattern,
				      struct cmdrec_error *err);
/* Until the target is closed. False if that is not allowed. */
bool cmdrec_target_stop_merges(struct cmdrec_target *target);

/* replay-run.c. Fills in what was measured. Returns even when a signal stops it. */
enum cmdrec_status cmdrec_replay_run(struct cmdrec_replay *replay, struct cmdrec_error *err);
void cmdrec_add_latency(struct cmdrec_replay *replay, enum cmdrec_op op, uint64_t latency_ns);
extern volatile sig_atomic_t cmdrec_replay_signal;

/* replay-fio.c. The steps begin with a read or a write, and hold no discard. @dir is private. */
enum cmdrec_status cmdrec_replay_fio(struct cmdrec_replay *replay, const struct cmdrec_step *steps,
				     size_t count, const char *dir, struct cmdrec_error *err);

/* replay-compare.c. How many requests of @op the replay sends: a long step takes several. */
size_t cmdrec_count_requests(const struct cmdrec_pattern *pattern, enum cmdrec_op op);
/* How many commands were typically outstanding when one was issued, itself included. */
unsigned int cmdrec_typical_depth(const struct cmdrec_pattern *pattern);
enum cmdrec_status cmdrec_replay_compare(struct cmdrec_replay *replay, struct cmdrec_out *out,
					 struct cmdrec_error *err);

#endif
