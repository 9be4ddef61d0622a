// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Runs fio once, and collects the latency of each request.
 *
 * fio reaches the target through an inherited descriptor, so it opens the very thing that was
 * checked, whatever that is called.
 */
#include <errno.h>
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

static enum cmdrec_status write_log(const struct cmdrec_step *steps, size_t count, const char *dir,
				    struct cmdrec_error *err)
{
	static struct cmdrec_output output;
	char path[PATH_MAX + 16];

	snprintf(path, sizeof(path), "%s/log", dir);
	if (cmdrec_output_open(&output, path, CMDREC_OUTPUT_DIRECT, err) != CMDREC_DONE)
		return CMDREC_FAILED;
	cmdrec_fio_log(steps, count, &output.out);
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
		"--read_iolog=log",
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
		if (cmdrec_replay_signal)
			kill(pid, SIGKILL);
	} while (waitpid(pid, &status, 0) < 0 && errno == EINTR);

	if (WIFEXITED(status) && WEXITSTATUS(status) == NOT_FOUND)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot run fio; install the fio package");
	if (status)
		return cmdrec_fail(err, CMDREC_FAILED, "fio stopped before the end");
	return CMDREC_DONE;
}

/* A line holds the milliseconds since the start, the latency, and fio's number for the op. */
static bool read_latencies(struct cmdrec_replay *replay, FILE *log)
{
	char line[256];

	while (fgets(line, sizeof(line), log)) {
		char *at = line;
		uint64_t field[3];

		for (size_t i = 0; i < 3; i++)
			field[i] = strtoull(at + strspn(at, ","), &at, 10);
		if (field[2] < 2)
			cmdrec_add_latency(replay, field[2] ? CMDREC_OP_WRITE : CMDREC_OP_READ,
					   field[1]);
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
			replay->failures += strtoull(at + strlen(key), NULL, 10);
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
	unlink(path); /* the next run would append to it */
	return done ? CMDREC_DONE : cmdrec_fail(err, CMDREC_FAILED, "cannot read fio's %s", name);
}

enum cmdrec_status cmdrec_replay_fio(struct cmdrec_replay *replay, const struct cmdrec_step *steps,
				     size_t count, const char *dir, struct cmdrec_error *err)
{
	enum cmdrec_status status = write_log(steps, count, dir, err);

	if (status == CMDREC_DONE)
		status = run_fio(replay, dir, err);
	if (status == CMDREC_DONE)
		status = collect(replay, dir, "report", read_report, err);
	if (status == CMDREC_DONE)
		status = collect(replay, dir, "replay_lat.1.log", read_latencies, err);
	return status;
}
