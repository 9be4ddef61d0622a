// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs fio, in a private directory, and collects the latency of each request.
 *
 * fio gets the pattern in blktrace's format, because 3.33 drops the discards of a text log. It
 * reaches the target through an inherited descriptor, so it opens the very thing that was
 * checked, whatever that is called.
 */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/blktrace_api.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "replay.h"

#define NOT_FOUND 127

/* What the block layer makes of a device's failures: 61 is ENODATA, a medium error. */
#define DEVICE_ERRORS "5:52:61:67:84:110:121"
#define IGNORE_ERRORS ("--ignore_error=" DEVICE_ERRORS "," DEVICE_ERRORS)

static volatile sig_atomic_t stopped_by;

static void put_trace(struct cmdrec_out *out, const struct cmdrec_step *piece)
{
	static const uint32_t categories[CMDREC_OPS] = {
		[CMDREC_OP_READ] = BLK_TC_READ,
		[CMDREC_OP_WRITE] = BLK_TC_WRITE,
		[CMDREC_OP_FLUSH] = BLK_TC_WRITE | BLK_TC_FLUSH,
		[CMDREC_OP_DISCARD] = BLK_TC_WRITE | BLK_TC_DISCARD,
	};
	struct blk_io_trace trace = {
		.magic = BLK_IO_TRACE_MAGIC | BLK_IO_TRACE_VERSION,
		.time = piece->time_ns + 1, /* 0 would mean none */
		.sector = piece->offset / 512,
		.bytes = piece->bytes,
		.action = BLK_TA_QUEUE | BLK_TC_ACT(categories[piece->op]),
		.device = 1,
	};

	cmdrec_put(out, &trace, sizeof(trace));
}

static enum cmdrec_status write_trace(const struct cmdrec_pattern *pattern, const char *dir,
				      struct cmdrec_error *err)
{
	static struct cmdrec_output output;
	char path[PATH_MAX + 16];

	snprintf(path, sizeof(path), "%s/trace", dir);
	if (cmdrec_output_open(&output, path, CMDREC_OUTPUT_DIRECT, err) != CMDREC_DONE)
		return CMDREC_FAILED;
	cmdrec_pattern_write(pattern, &output.out, put_trace);
	return cmdrec_output_close(&output, CMDREC_DONE, err);
}

static void exec_fio(const struct cmdrec_replay *replay, const char *dir)
{
	char target[48], depth[32];
	char *const argv[] = {
		"fio",
		"--eta=never",
		"--output=report",
		"--name=replay",
		"--thread",
		"--read_iolog=trace",
		target,
		"--allow_file_create=0",
		"--direct=1",
		"--invalidate=0",
		"--ioengine=libaio",
		depth,
		replay->fast ? "--replay_no_stall=1" : "--replay_no_stall=0",
		"--continue_on_error=io",
		IGNORE_ERRORS,
		"--write_lat_log=replay",
		replay->write ? NULL : "--readonly",
		NULL,
	};

	snprintf(target, sizeof(target), "--replay_redirect=/proc/self/fd/%d", replay->target.fd);
	snprintf(depth, sizeof(depth), "--iodepth=%u", replay->depth);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (!chdir(dir))
		execvp(argv[0], argv);
	_exit(NOT_FOUND);
}

static void note_signal(int number)
{
	stopped_by = number;
}

/* The directory must be removed and the target's queue put back, so these only stop fio. */
static void catch_signals(void)
{
	struct sigaction action = { .sa_handler = note_signal };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGHUP, &action, NULL);
}

static enum cmdrec_status run_fio(const struct cmdrec_replay *replay, const char *dir,
				  struct cmdrec_error *err)
{
	pid_t pid = fork();
	int status = 0;

	if (pid < 0)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot start fio: %s", strerror(errno));
	if (!pid)
		exec_fio(replay, dir);
	do {
		if (stopped_by)
			kill(pid, SIGKILL);
	} while (waitpid(pid, &status, 0) < 0 && errno == EINTR);

	if (stopped_by)
		return cmdrec_fail(err, CMDREC_FAILED, "stopped: %s", strsignal(stopped_by));
	if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot run fio; install the fio package");
	if (status)
		return cmdrec_fail(err, CMDREC_FAILED, "fio stopped before the end");
	return CMDREC_DONE;
}

/* A line holds the milliseconds since the start, the latency, and fio's number for the op. */
static bool read_latencies(struct cmdrec_replay *replay, FILE *log)
{
	static const enum cmdrec_op ops[] = { CMDREC_OP_READ, CMDREC_OP_WRITE, CMDREC_OP_DISCARD };
	size_t room[CMDREC_OPS];
	char line[256];

	for (int op = 0; op < CMDREC_OPS; op++) {
		room[op] = cmdrec_pieces(&replay->pattern, op);
		replay->measured[op].ns = calloc(room[op] + 1, sizeof(uint64_t));
		if (!replay->measured[op].ns)
			return false;
	}
	while (fgets(line, sizeof(line), log)) {
		char *at = line;
		uint64_t field[3];

		for (size_t i = 0; i < 3; i++)
			field[i] = strtoull(at + strspn(at, ","), &at, 10);
		if (field[2] < 3) {
			struct cmdrec_latencies *measured = &replay->measured[ops[field[2]]];

			if (measured->count < room[ops[field[2]]])
				measured->ns[measured->count++] = field[1];
		}
		replay->took_ns = field[0] * 1000000;
	}
	return true;
}

static bool read_report(struct cmdrec_replay *replay, FILE *report)
{
	static const char key[] = "errors    : total=";
	bool found = false;
	char line[256];

	while (fgets(line, sizeof(line), report)) {
		const char *at = strstr(line, key);

		if (at)
			replay->failures = strtoull(at + strlen(key), NULL, 10);
		if (replay->verbose)
			fputs(line, stderr);
		found |= !!at;
	}
	return found;
}

static enum cmdrec_status collect(struct cmdrec_replay *replay, const char *dir, const char *name,
				  bool (*parse)(struct cmdrec_replay *replay, FILE *file),
				  struct cmdrec_error *err)
{
	char path[PATH_MAX + 32];
	FILE *file;
	bool done;

	snprintf(path, sizeof(path), "%s/%s", dir, name);
	file = fopen(path, "r");
	if (!file)
		return cmdrec_fail(err, CMDREC_FAILED, "%s: %s", path, strerror(errno));
	done = parse(replay, file);
	fclose(file);
	return done ? CMDREC_DONE : cmdrec_fail(err, CMDREC_FAILED, "cannot read fio's %s", name);
}

static int remove_entry(const char *path, const struct stat *st, int type, struct FTW *place)
{
	(void)st, (void)type, (void)place;
	return remove(path);
}

enum cmdrec_status cmdrec_replay_run(struct cmdrec_replay *replay, struct cmdrec_error *err)
{
	const char *parent = getenv("TMPDIR") ?: P_tmpdir;
	enum cmdrec_status status;
	char dir[PATH_MAX];

	catch_signals();
	/* Only a request that waits behind another can be merged. */
	if (replay->depth > 1 && !cmdrec_target_stop_merges(&replay->target))
		return cmdrec_fail(err, CMDREC_FAILED,
				   "%s: cannot turn merging off; run as root, or with --depth 1",
				   replay->target.path);
	snprintf(dir, sizeof(dir), "%s/cmdrec-replay.XXXXXX", parent);
	if (!mkdtemp(dir))
		return cmdrec_fail(err, CMDREC_FAILED, "%s: %s", parent, strerror(errno));
	status = write_trace(&replay->pattern, dir, err);
	if (status == CMDREC_DONE)
		status = run_fio(replay, dir, err);
	if (status == CMDREC_DONE)
		status = collect(replay, dir, "report", read_report, err);
	if (status == CMDREC_DONE)
		status = collect(replay, dir, "replay_lat.1.log", read_latencies, err);
	nftw(dir, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
	return status;
}
