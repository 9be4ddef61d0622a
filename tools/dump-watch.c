// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --watch: logs and saves a capture when trouble begins on a device, and again when it has settled.
 * This is the main thread, which must never wait for a disk; watch.h has the whole picture.
 *
 * It looks at the brief file once a second, and holds nothing of the module's open in between.
 */
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "watch.h"
#include "log/read.h"

/* Reading the ring may take a fifth of the time, and may run this far ahead of that share. */
#define SHARE	  5
#define CREDIT_NS (30 * CMDREC_NS_PER_S)

/* Rings that take more memory than this may take longer to read than a line should wait. */
#define LARGE_RINGS (128 << 20)

struct watcher {
	const struct cmdrec_options *opts;
	struct cmdrec_query everything; /* what a capture holds, whatever -d says */
	struct cmdrec_names names;
	struct cmdrec_tracker tracker;
	struct cmdrec_awaited awaited;
	uint64_t paid_ns;	       /* when the reading so far will have been within its share */
	struct cmdrec_error complaint; /* the last, so that a lasting fault is reported once */
};

static void warn_once(struct watcher *w, const struct cmdrec_error *err)
{
	if (strcmp(err->text, w->complaint.text))
		cmdrec_watch_note("%s; will keep trying", err->text);
	w->complaint = *err;
}

/* Hands @cap to the saver, and to --exec for each incident in @told. */
static void pass_on(struct watcher *w, struct cmdrec_capture *cap, const struct cmdrec_name *name,
		    const struct cmdrec_vector *told)
{
	struct cmdrec_held *capture = cmdrec_hold(cap, &w->everything, name->path, name->first);
	const struct cmdrec_told *incidents = told->data;

	if (capture) {
		cmdrec_names_take(&w->names, name);
		cmdrec_saver_add(capture);
	}
	for (size_t i = 0; i < told->count; i++) {
		cmdrec_runner_add(incidents[i].device->name, incidents[i].line, capture);
		free(incidents[i].line);
	}
	cmdrec_held_release(capture);
}

/* The lines come first: if the machine goes down now, they may be all that is left. */
static enum cmdrec_status log_and_save(struct watcher *w, struct cmdrec_capture *cap,
				       struct cmdrec_error *err)
{
	struct cmdrec_tracker *tracker = &w->tracker;
	struct cmdrec_vector told = {};
	struct cmdrec_name name;
	struct cmdrec_view view;
	bool logged;

	if (cmdrec_view_init(&view, &w->everything, cap, err))
		return CMDREC_FAILED;
	cmdrec_names_propose(&w->names, cap, !tracker->begun, &name);
	logged = cmdrec_tell_news(tracker, &view, name.path, &told);
	cmdrec_view_deinit(&view);
	if (!logged)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory for the triage");
	if (tracker->begun || tracker->settled)
		pass_on(w, cap, &name, &told);
	free(told.data);
	tracker->begun = tracker->settled = tracker->outage_news = false;
	return CMDREC_DONE;
}

/* All that a saved capture is to hold is gathered here, before any redaction. */
static enum cmdrec_status read_whole(struct cmdrec_capture **cap, struct cmdrec_error *err)
{
	enum cmdrec_status status = cmdrec_live_read(cap, "ring", err);

	if (*cap) {
		cmdrec_log_read_live(*cap);
		cmdrec_add_live_mounts(*cap);
	}
	return status == CMDREC_DAMAGED ? CMDREC_DONE : status;
}

static bool report(struct watcher *w)
{
	uint64_t start_ns = cmdrec_now_ns();
	struct cmdrec_capture *cap;
	struct cmdrec_error err;
	enum cmdrec_status status = read_whole(&cap, &err);

	if (!status)
		status = log_and_save(w, cap, &err);
	cmdrec_capture_free(cap);
	/* What the heap keeps stays locked in memory. */
	malloc_trim(0);
	w->paid_ns = MAX(w->paid_ns, start_ns) + SHARE * (cmdrec_now_ns() - start_ns);
	if (status)
		warn_once(w, &err);
	return !status;
}

/* Returns false if there is news that has to wait. */
static bool report_if_due(struct watcher *w, const struct cmdrec_capture *brief)
{
	struct cmdrec_tracker *tracker = &w->tracker;
	bool may_read = w->paid_ns < cmdrec_now_ns() + CREDIT_NS || cmdrec_stopping();

	if (!tracker->begun && !tracker->settled && !tracker->outage_news)
		return true;
	if (brief->info.memory_bytes > LARGE_RINGS)
		cmdrec_hint_at_news(tracker, brief);
	if (may_read && report(w))
		return true;
	cmdrec_hint_at_news(tracker, brief);
	return false;
}

static enum cmdrec_status look(struct watcher *w, struct cmdrec_error *err)
{
	struct cmdrec_capture *brief;
	struct cmdrec_view view;
	enum cmdrec_status status = cmdrec_saver_status(err);

	if (status)
		return status;
	status = cmdrec_live_read(&brief, "brief", err);
	if (status && status != CMDREC_DAMAGED) {
		/* The module may yet be loaded, but permission will not come. */
		if (geteuid())
			return status;
		warn_once(w, err);
		return CMDREC_DONE;
	}
	if (cmdrec_names_mount_point(&w->opts->query.devices))
		cmdrec_add_live_mounts(brief);
	cmdrec_note_awaited(&w->awaited, &w->opts->query.devices, brief);
	status = cmdrec_view_init(&view, &w->opts->query, brief, err);
	if (!status) {
		cmdrec_tracker_update(&w->tracker, &view);
		cmdrec_view_deinit(&view);
		if (report_if_due(w, brief))
			w->complaint.text[0] = '\0';
	}
	cmdrec_capture_free(brief);
	return status;
}

static enum cmdrec_status watch_until_stopped(struct watcher *w, struct cmdrec_error *err)
{
	enum cmdrec_status status = look(w, err);

	/* It looks once more after the signal: a shutdown may be the trouble's own doing. */
	while (!status && !cmdrec_stopping()) {
		cmdrec_wait(NULL, 0, 1);
		status = look(w, err);
	}
	cmdrec_runner_finish();
	cmdrec_saver_finish();
	cmdrec_watch_log_finish();
	return status ?: cmdrec_saver_status(err);
}

enum cmdrec_status cmdrec_watch(const struct cmdrec_options *opts, struct cmdrec_error *err)
{
	struct watcher w = {
		.opts = opts,
		.everything = { .redact = opts->query.redact },
		.tracker = { .names = &w.names },
		.awaited = { .warn = cmdrec_watch_note },
	};
	enum cmdrec_status status;

	cmdrec_catch_stop();
	/* The sandbox of a service hides /home, and adds mounts of its own. */
	if (getppid() == 1)
		cmdrec_use_mounts_of_init();
	cmdrec_names_init(&w.names, opts->watch);
	if (!cmdrec_watch_log_start() || !cmdrec_runner_start(opts))
		return cmdrec_fail(err, CMDREC_FAILED, "cannot start a thread");
	if (!geteuid())
		cmdrec_stay_resident();
	if (!cmdrec_saver_start(opts, &w.names))
		return cmdrec_fail(err, CMDREC_FAILED, "cannot start a thread");
	status = watch_until_stopped(&w, err);
	cmdrec_tracker_deinit(&w.tracker);
	return status;
}
