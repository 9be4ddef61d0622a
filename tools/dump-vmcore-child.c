// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads a dump in a child process, which sends the capture back through a pipe. libkdumpfile
 * believes the sizes in a dump's headers: one wrong byte can make it fault, or read gigabytes of
 * nothing. Either then ends only the child.
 */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "dump.h"
#include "log/read.h"
#include "vmcore.h"

/* What opening a dump may take. A sound one needs far less. */
#define FREE_US	     800000
#define BYTES_PER_US 2
#define FREE_BYTES   (128 << 20)
/* Reading it may take this many times as long: it can mean several searches of every page. */
#define READ_FACTOR  100

/* How the child fared, in memory that it shares with its parent. */
struct report {
	enum cmdrec_status status;
	struct cmdrec_error err;
};

/* SIGPROF ends the process after this much more CPU time. */
static void limit_cpu(uint64_t us)
{
	struct itimerval timer = { .it_value = { (time_t)(us / 1000000), (long)(us % 1000000) } };

	setitimer(ITIMER_PROF, &timer, NULL);
}

static void limit_memory(uint64_t more)
{
	struct mallinfo2 inherited = mallinfo2();
	rlim_t bytes = inherited.arena + inherited.hblkhd + more;

	setrlimit(RLIMIT_DATA, &(struct rlimit){ bytes, bytes });
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

/* The dump is never closed, since libkdumpfile can fault in that too. */
static enum cmdrec_status read_dump(const char *path, struct cmdrec_out *out,
				    struct cmdrec_error *err)
{
	struct cmdrec_vmcore core;
	uint64_t us;

	if (cmdrec_vmcore_prepare(&core, path, err))
		return CMDREC_FAILED;
	us = FREE_US + core.substance / BYTES_PER_US;
	limit_memory(FREE_BYTES + core.substance);
	limit_cpu(us);
	if (cmdrec_vmcore_open(&core, err))
		return CMDREC_FAILED;
	limit_cpu(READ_FACTOR * us);
	return cmdrec_vmcore_write(&core, out, err);
}

static _Noreturn void run_child(const char *path, int fd, struct report *report)
{
	struct cmdrec_out out = { .write = cmdrec_fd_write, .context = &fd };
	struct report result = {};

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	result.status = read_dump(path, &out, &result.err);
	cmdrec_flush(&out);
	*report = result;
	_exit(0);
}

/* Returns false, with errno set, if there could be no child. */
static bool relay_child(const char *path, struct cmdrec_out *out, struct report *report)
{
	char buf[65536];
	ssize_t got;
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return false;
	child = fork();
	if (!child)
		run_child(path, ends[1], report);
	close(ends[1]);
	while ((got = TEMP_FAILURE_RETRY(read(ends[0], buf, sizeof(buf)))) > 0)
		cmdrec_put(out, buf, got);
	close(ends[0]);
	if (child > 0)
		waitpid(child, NULL, 0);
	return child > 0;
}

static enum cmdrec_status write_in_child(const void *path, struct cmdrec_out *out,
					 struct cmdrec_error *err)
{
	struct report *report = mmap(NULL, sizeof(*report), PROT_READ | PROT_WRITE,
				     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	enum cmdrec_status status;

	if (report == MAP_FAILED)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	/* This stands if the child dies before it can report. */
	*report = (struct report){ CMDREC_FAILED, { "the dump is damaged, and cannot be read" } };
	if (relay_child(path, out, report))
		status = cmdrec_fail(err, report->status, "%.1000s", report->err.text);
	else
		status = cmdrec_fail(err, CMDREC_FAILED, "cannot start a process to read it: %m");
	munmap(report, sizeof(*report));
	return status;
}

enum cmdrec_status cmdrec_vmcore_read(struct cmdrec_capture **cap, const char *path,
				      struct cmdrec_error *err)
{
	enum cmdrec_status status = cmdrec_dump_capture(cap, write_in_child, path, err);

	if (status == CMDREC_DONE || status == CMDREC_DAMAGED)
		cmdrec_log_read_beside(*cap, path);
	return status ? cmdrec_fail(err, status, "%s: %s", path, err->text) : status;
}
