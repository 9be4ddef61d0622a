// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Sends the pattern. fio does all it can, but 3.33 skips the discards in an I/O log, and drops
 * O_DIRECT from any other job that has one. So those are sent from here, between runs of fio.
 */
#include <errno.h>
#include <ftw.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "replay.h"
#include "util/spell.h"

volatile sig_atomic_t cmdrec_replay_signal;

static void note_signal(int number)
{
	cmdrec_replay_signal = number;
}

/* The directory must be removed and the target's queue put back, so these only stop the work. */
static void catch_signals(void)
{
	struct sigaction action = { .sa_handler = note_signal };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
}

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * CMDREC_NS_PER_S + now.tv_nsec;
}

static void pause_until(uint64_t ns)
{
	struct timespec then = { (time_t)(ns / CMDREC_NS_PER_S), (long)(ns % CMDREC_NS_PER_S) };

	if (!cmdrec_replay_signal)
		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &then, NULL);
}

void cmdrec_add_latency(struct cmdrec_replay *replay, enum cmdrec_op op, uint64_t latency_ns)
{
	struct cmdrec_latencies *measured = &replay->measured[op];

	if (measured->count < measured->room)
		measured->ns[measured->count++] = latency_ns;
}

/* Sends without fio: a discard, or a flush that has no read or write before it in its run. */
static void send_alone(struct cmdrec_replay *replay, const struct cmdrec_step *step)
{
	uint64_t range[] = { step->offset, step->bytes }, start_ns = now_ns();
	int fd = replay->target.fd;

	if (step->op == CMDREC_OP_FLUSH ? fsync(fd) : ioctl(fd, BLKDISCARD, range))
		replay->failures++;
	else
		cmdrec_add_latency(replay, step->op, now_ns() - start_ns);
}

static enum cmdrec_status send_all(struct cmdrec_replay *replay, const char *dir,
				   struct cmdrec_error *err)
{
	const struct cmdrec_step *step = replay->pattern.steps, *end = step + replay->pattern.count;
	enum cmdrec_status status = CMDREC_DONE;

	while (step < end && status == CMDREC_DONE && !cmdrec_replay_signal) {
		const struct cmdrec_step *first = step++;
		uint64_t last_ns = now_ns();

		if (first->op == CMDREC_OP_DISCARD || first->op == CMDREC_OP_FLUSH) {
			send_alone(replay, first);
		} else {
			while (step < end && step->op != CMDREC_OP_DISCARD)
				step++;
			status = cmdrec_replay_fio(replay, first, step - first, dir, err);
			last_ns = now_ns();
		}
		if (step < end && status == CMDREC_DONE && !replay->fast)
			pause_until(last_ns + step->time_ns - step[-1].time_ns);
	}
	if (cmdrec_replay_signal)
		return cmdrec_fail(err, CMDREC_FAILED, "stopped: %s",
				   strsignal(cmdrec_replay_signal));
	return status;
}

static enum cmdrec_status prepare(struct cmdrec_replay *replay, struct cmdrec_error *err)
{
	for (int op = 0; op < CMDREC_OPS; op++) {
		struct cmdrec_latencies *measured = &replay->measured[op];

		measured->room = cmdrec_count_requests(&replay->pattern, op);
		measured->ns = calloc(measured->room + 1, sizeof(*measured->ns));
		if (!measured->ns)
			return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	}
	catch_signals();
	/* Only a request that waits behind another can be merged. */
	if (replay->depth > 1 && !cmdrec_target_stop_merges(&replay->target))
		return cmdrec_fail(err, CMDREC_FAILED,
				   "%s: cannot turn merging off; run as root, or with --depth 1",
				   replay->target.path);
	return CMDREC_DONE;
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *place)
{
	(void)st, (void)type, (void)place;
	return remove(path);
}

enum cmdrec_status cmdrec_replay_run(struct cmdrec_replay *replay, struct cmdrec_error *err)
{
	const char *parent = getenv("TMPDIR") ?: P_tmpdir;
	enum cmdrec_status status = prepare(replay, err);
	uint64_t start_ns = now_ns();
	char dir[PATH_MAX];

	if (status != CMDREC_DONE)
		return status;
	snprintf(dir, sizeof(dir), "%s/cmdrec-replay.XXXXXX", parent);
	if (!mkdtemp(dir))
		return cmdrec_fail(err, CMDREC_FAILED, "%s: %s", parent, strerror(errno));
	status = send_all(replay, dir, err);
	replay->took_ns = now_ns() - start_ns;
	nftw(dir, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
	return status;
}
