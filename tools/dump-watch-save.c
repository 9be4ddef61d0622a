// SPDX-License-Identifier: GPL-2.0-or-later
/* Holds the watcher's captures in memory until its directory has taken them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "watch.h"

/* A directory that takes longer to open is taken to be empty, so old trouble may be logged again. */
#define OPEN_PATIENCE_NS (1500 * CMDREC_NS_PER_MS)

static struct {
	struct cmdrec_worker worker;
	struct cmdrec_archive archive;
	atomic_bool unusable; /* .complaint says why, and changes no more */
	struct cmdrec_error complaint;
	bool failing; /* the last save failed */
} saver;

static enum cmdrec_status write_to_memory(struct cmdrec_held *capture, struct cmdrec_capture *cap,
					  const struct cmdrec_query *query,
					  struct cmdrec_error *err)
{
	struct cmdrec_out out = { .write = cmdrec_fd_write, .context = &capture->fd };
	enum cmdrec_status status;
	struct cmdrec_view view;

	capture->fd = memfd_create("cmdrec", MFD_CLOEXEC);
	if (capture->fd < 0 || fchmod(capture->fd, 0400))
		return cmdrec_fail(err, CMDREC_FAILED, "%m");
	status = cmdrec_view_init(&view, query, cap, err);
	if (status)
		return status;
	status = cmdrec_write_view(&view, &cmdrec_format_bin, &out, err);
	cmdrec_view_deinit(&view);
	if (out.error)
		return cmdrec_fail(err, CMDREC_FAILED, "%s", strerror(-out.error));
	capture->size = lseek(capture->fd, 0, SEEK_CUR);
	return status;
}

struct cmdrec_held *cmdrec_hold(struct cmdrec_capture *cap, const struct cmdrec_query *query,
				const char *path, bool first)
{
	struct cmdrec_held *capture = calloc(1, sizeof(*capture));
	struct cmdrec_error err = { "out of memory" };

	if (capture) {
		capture->users = 1;
		capture->first = first;
		snprintf(capture->path, sizeof(capture->path), "%s", path);
		if (!write_to_memory(capture, cap, query, &err))
			return capture;
	}
	cmdrec_watch_note("%s is lost: cannot hold it in memory: %s", path, err.text);
	cmdrec_held_release(capture);
	return NULL;
}

static bool save(const struct cmdrec_held *capture)
{
	struct cmdrec_error err;
	bool was_failing = saver.failing, kept;

	saver.failing = cmdrec_archive_save(&saver.archive, capture->path, capture->fd, &kept,
					    &err);
	if (saver.failing && !was_failing)
		cmdrec_watch_note("%s; will keep trying", err.text);
	else if (!saver.failing && kept)
		cmdrec_watch_note("saved in %s", capture->path);
	else if (!saver.failing)
		cmdrec_watch_note(
			"%s is not kept: earlier captures fill --max-files or --max-bytes",
			capture->path);
	return !saver.failing;
}

/* The first job has no capture: it opens the directory, which may be hanging already. */
static bool work(void *context, const struct cmdrec_job *job)
{
	(void)context;
	if (job->capture)
		return saver.unusable || save(job->capture);
	saver.unusable = cmdrec_archive_open(&saver.archive, &saver.complaint);
	return true;
}

static void note_dropped(void *context, const struct cmdrec_job *job)
{
	(void)context;
	if (job->capture)
		cmdrec_watch_note("%s is lost: it could not wait any longer to be saved",
				  job->capture->path);
}

bool cmdrec_saver_start(const struct cmdrec_options *opts, struct cmdrec_names *names)
{
	saver.archive = (struct cmdrec_archive){ .names = *names,
						 .max_files = opts->max_files,
						 .max_bytes = opts->max_bytes,
						 .warn = cmdrec_watch_note };
	saver.worker.work = work;
	saver.worker.dropped = note_dropped;
	if (!cmdrec_worker_start(&saver.worker))
		return false;
	cmdrec_worker_add(&saver.worker, (struct cmdrec_job){});
	if (cmdrec_saver_wait(cmdrec_now_ns() + OPEN_PATIENCE_NS))
		*names = saver.archive.names;
	else
		cmdrec_watch_note("%s does not answer; captures will wait in memory", opts->watch);
	return true;
}

enum cmdrec_status cmdrec_saver_status(struct cmdrec_error *err)
{
	if (!saver.unusable)
		return CMDREC_DONE;
	*err = saver.complaint;
	return CMDREC_FAILED;
}

void cmdrec_saver_add(struct cmdrec_held *capture)
{
	cmdrec_worker_add(&saver.worker, (struct cmdrec_job){ .capture = capture });
}

bool cmdrec_saver_wait(uint64_t until_ns)
{
	return cmdrec_worker_wait(&saver.worker, until_ns);
}

void cmdrec_saver_finish(void)
{
	cmdrec_worker_finish(&saver.worker);
}
