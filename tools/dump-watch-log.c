// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The watcher's lines. Standard output and error may be files on the disk that hangs, or lead to a
 * journal that is stuck on it, so workers write them. An incident's line that nobody has read in
 * time also goes to the kernel's log, which needs no disk, and reaches a serial console.
 */
#include <fcntl.h>
#include <linux/sockios.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "watch.h"

#define PREFIX "cmdrec-dump: "

#define PATIENCE_NS	  (500 * CMDREC_NS_PER_MS)
#define LAST_PATIENCE_NS  (2 * CMDREC_NS_PER_S)
#define POLL_US		  10000
#define KERNEL_LINE_MAX	  960 /* the kernel refuses a longer one */
#define KERNEL_LINES_MAX  10  /* and takes no more in 5 s */
#define KERNEL_LINE_START "<3>" PREFIX

struct outlet {
	struct cmdrec_worker worker;
	int fd;
	struct stat st;
	atomic_uint dropped; /* lines, since that was last said */
	atomic_bool failed;  /* a write has, since the last flush */
};

static struct outlet output = { .fd = STDOUT_FILENO }, errors = { .fd = STDERR_FILENO };
static struct outlet *notes = &errors;

static int kernel_log = -1;
static char unflushed[KERNEL_LINES_MAX][KERNEL_LINE_MAX];
static unsigned int unflushed_count;

static bool write_line(void *context, const struct cmdrec_job *job)
{
	struct outlet *outlet = context;
	unsigned int dropped = atomic_exchange(&outlet->dropped, 0);

	if (dropped)
		dprintf(outlet->fd, PREFIX "%u lines were dropped while the log was blocked\n",
			dropped);
	if (cmdrec_fd_write(&outlet->fd, job->line, strlen(job->line)))
		outlet->failed = true;
	return true;
}

static void count_dropped(void *context, const struct cmdrec_job *job)
{
	struct outlet *outlet = context;

	(void)job;
	outlet->dropped++;
}

static bool outlet_start(struct outlet *outlet)
{
	outlet->worker.work = write_line;
	outlet->worker.dropped = count_dropped;
	outlet->worker.context = outlet;
	return cmdrec_worker_start(&outlet->worker);
}

static void add_line(struct outlet *outlet, const char *prefix, const char *text)
{
	char *line;

	if (asprintf(&line, "%s%s\n", prefix, text) < 0) {
		outlet->dropped++;
		return;
	}
	cmdrec_worker_add(&outlet->worker, (struct cmdrec_job){ .line = line });
	free(line);
}

bool cmdrec_watch_log_start(void)
{
	fstat(output.fd, &output.st);
	fstat(errors.fd, &errors.st);
	kernel_log = open("/dev/kmsg", O_WRONLY | O_CLOEXEC);
	/* Where the two are one, as under systemd, one worker keeps their lines in order. */
	if (output.st.st_dev == errors.st.st_dev && output.st.st_ino == errors.st.st_ino)
		notes = &output;
	return outlet_start(&output) && (notes == &output || outlet_start(&errors));
}

void cmdrec_watch_log_finish(void)
{
	uint64_t until_ns = cmdrec_now_ns() + LAST_PATIENCE_NS;

	cmdrec_worker_wait(&output.worker, until_ns);
	cmdrec_worker_wait(&notes->worker, until_ns);
}

void cmdrec_watch_note(const char *format, ...)
{
	char text[2 * PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	add_line(notes, PREFIX, text);
}

void cmdrec_watch_log_incident(const char *line)
{
	add_line(&output, "", line);
	if (unflushed_count < KERNEL_LINES_MAX)
		snprintf(unflushed[unflushed_count++], KERNEL_LINE_MAX, KERNEL_LINE_START "%.*s\n",
			 (int)(KERNEL_LINE_MAX - sizeof(KERNEL_LINE_START "\n")), line);
}

/* A pipe or a socket takes many lines before it blocks, so a write shows nothing of its reader. */
static bool has_unread(const struct outlet *outlet)
{
	int bytes = 0;

	if (S_ISFIFO(outlet->st.st_mode))
		ioctl(outlet->fd, FIONREAD, &bytes);
	else if (S_ISSOCK(outlet->st.st_mode))
		ioctl(outlet->fd, SIOCOUTQ, &bytes);
	return bytes;
}

static bool is_read_in_time(struct outlet *outlet)
{
	uint64_t until_ns = cmdrec_now_ns() + PATIENCE_NS;

	if (!cmdrec_worker_wait(&outlet->worker, until_ns) ||
	    atomic_exchange(&outlet->failed, false))
		return false;
	while (has_unread(outlet)) {
		if (cmdrec_now_ns() >= until_ns)
			return false;
		usleep(POLL_US);
	}
	return true;
}

void cmdrec_watch_log_flush(void)
{
	if (unflushed_count && !is_read_in_time(&output) && kernel_log >= 0)
		for (unsigned int i = 0; i < unflushed_count; i++)
			cmdrec_fd_write(&kernel_log, unflushed[i], strlen(unflushed[i]));
	unflushed_count = 0;
}
