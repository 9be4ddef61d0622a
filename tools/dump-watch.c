// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * --watch: saves a capture when trouble begins on a device, and again when it has settled.
 *
 * It looks at the brief file once a second, and holds nothing of the module's open in between.
 */
#include <err.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "dump-archive.h"
#include "dump-wait.h"
#include "format/triage.h"

#define RETRY_NS    5000000000ULL /* after a save that failed */
#define REST_FACTOR 4 /* between saves, rest this many times as long as the last one took */

/* A device that has had trouble since the module was loaded. */
struct track {
	uint32_t id;
	union cmdrec_incident_state seen; /* as of the last look */
	uint32_t logged;		  /* the number of the last incident that was dealt with */
	uint64_t stuck_ns;		  /* when it was last seen with something stuck */
	bool open;			  /* its trouble has begun and has not settled */
	bool announce;			  /* its trouble is still to be logged */
};

struct watcher {
	const struct cmdrec_options *opts;
	struct cmdrec_archive archive;
	struct cmdrec_awaited awaited;
	void *tracks;	     /* a tsearch() tree */
	uint64_t loaded_ns;  /* tells one load of the module from the next */
	bool begun, settled; /* the reasons for a save that is due */
	uint64_t rest_until_ns;
	bool failing;		       /* the last save failed */
	struct cmdrec_error complaint; /* the last, so that a lasting fault is reported once */
};

static void warn_once(struct watcher *w, const struct cmdrec_error *err)
{
	if (strcmp(err->text, w->complaint.text))
		warnx("%s; will keep trying", err->text);
	w->complaint = *err;
}

static int by_id(const void *a, const void *b)
{
	const struct track *x = a, *y = b;

	return (x->id > y->id) - (x->id < y->id);
}

static struct track *find_track(struct watcher *w, const struct cmdrec_device *device)
{
	struct track **found = tfind(&(struct track){ .id = device->info.id }, &w->tracks, by_id);

	return found ? *found : NULL;
}

/*
 * The device's track, which is made if need be. A new one takes as already seen any trouble that
 * an earlier watcher saved, or that the user cleared. @starting: this is the first look at the module.
 */
static struct track *get_track(struct watcher *w, const struct cmdrec_capture *cap,
			       const struct cmdrec_device *device, bool starting)
{
	uint64_t cleared_ns = MAX(cap->info.cleared_ns, device->info.cleared_ns);
	uint64_t saved_ns = starting ? w->archive.saved_ns : 0, end_ns = cmdrec_last_bad_ns(device);
	struct track *track = find_track(w, device);

	if (track)
		return track;
	track = calloc(1, sizeof(*track));
	if (!track)
		return NULL;
	track->id = device->info.id;
	if (end_ns <= MAX(saved_ns, cleared_ns)) {
		track->seen = device->info.incident;
		track->logged = track->seen.number;
		track->open = end_ns > cleared_ns && end_ns + CMDREC_INCIDENT_GAP_NS > saved_ns &&
			      !w->archive.settled;
	}
	if (tsearch(track, &w->tracks, by_id))
		return track;
	free(track);
	return NULL;
}

static void note_new_trouble(struct watcher *w, struct track *track)
{
	track->open = track->announce = w->begun = true;
}

static void note_stuck(struct watcher *w, const struct cmdrec_view *view, bool starting)
{
	const struct cmdrec_capture *cap = view->cap;
	struct cmdrec_item item;

	for (size_t i = 0; i < view->count; i++) {
		struct track *track;
		uint64_t slow_ns;

		cmdrec_decode(cap, view->selected[i], &item);
		if (item.outcome != CMDREC_IN_FLIGHT || !item.bad || !item.device)
			continue;
		track = get_track(w, cap, item.device, starting);
		if (!track)
			continue;
		slow_ns = cmdrec_slow_ns(item.rec, item.device->info.flags & CMDREC_DEV_DISK,
					 cap->info.slow_ms, cap->info.hz);
		if (starting && item.time_ns + (slow_ns ?: item.timeout_ns) < w->archive.saved_ns)
			track->open = true;
		if (!track->open)
			note_new_trouble(w, track);
		track->stuck_ns = cap->info.time_ns;
	}
}

static void note_device(struct watcher *w, struct track *track, const struct cmdrec_device *device,
			uint64_t now_ns)
{
	bool was_stuck = track->stuck_ns && now_ns <= track->stuck_ns + CMDREC_INCIDENT_GAP_NS;
	union cmdrec_incident_state state = device->info.incident;

	/* A stuck command gets its incident's number only when it ends, so that is no new trouble. */
	if (track->open ? state.number != track->seen.number && !was_stuck :
			  state.word != track->seen.word)
		note_new_trouble(w, track);
	track->seen = state;
	if (track->announce)
		return;
	track->logged = state.number;
	if (track->open && !was_stuck &&
	    now_ns > cmdrec_last_bad_ns(device) + CMDREC_INCIDENT_GAP_NS) {
		track->open = false;
		w->settled = true;
	}
}

/* Compares @cap with the tracks, and sets w->begun or w->settled if a save is due. */
static enum cmdrec_status update_tracks(struct watcher *w, struct cmdrec_capture *cap,
					struct cmdrec_error *err)
{
	bool starting = cap->info.loaded_ns != w->loaded_ns;
	struct cmdrec_view view;
	enum cmdrec_status status;

	cmdrec_note_awaited(&w->awaited, &w->opts->query.devices, cap);
	status = cmdrec_view_init(&view, &w->opts->query, cap, err);
	if (status)
		return status;
	if (starting) {
		tdestroy(w->tracks, free);
		w->tracks = NULL;
		w->begun = w->settled = false;
		w->loaded_ns = cap->info.loaded_ns;
	}
	note_stuck(w, &view, starting);
	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];
		struct track *track = find_track(w, device);

		if (!track && view.device_selected[i] && device->info.incident.number)
			track = get_track(w, cap, device, starting);
		if (track)
			note_device(w, track, device, cap->info.time_ns);
	}
	cmdrec_view_deinit(&view);
	return CMDREC_DONE;
}

static void log_incident(const struct cmdrec_triage *triage, const struct cmdrec_incident *incident,
			 const char *fate)
{
	char words[CMDREC_FAILURE_WORDS_MAX], date[CMDREC_VALUE_MAX], time[CMDREC_VALUE_MAX];
	const struct cmdrec_capture *cap = triage->view->cap;
	struct cmdrec_item item;

	cmdrec_decode(cap, incident->first, &item);
	printf("%s: incident at %s %s: %s; %s\n", triage->labels[incident->device->index],
	       cmdrec_date_words(date, cap, item.time_ns),
	       cmdrec_time_words(time, cap, CMDREC_CLOCK_WALL, item.time_ns, 3),
	       cmdrec_failure_words(words, &item), fate);
}

static void log_incidents(struct watcher *w, const struct cmdrec_triage *triage, const char *fate)
{
	const struct cmdrec_capture *cap = triage->view->cap;

	for (size_t i = 0; i < triage->incident_count; i++) {
		const struct cmdrec_incident *incident = &triage->incidents[i];
		const struct track *track = find_track(w, incident->device);

		if (track && track->announce &&
		    (incident->number > track->logged ||
		     i == triage->devices[incident->device->index].latest))
			log_incident(triage, incident, fate);
	}
	for (size_t i = 0; i < cap->device_count; i++) {
		struct track *track = find_track(w, cap->devices[i]);

		if (!track || !track->announce)
			continue;
		if (!triage->devices[i].incidents)
			printf("%s: incident whose records are gone; %s\n", triage->labels[i],
			       fate);
		track->announce = false;
		track->seen = cap->devices[i]->info.incident;
	}
	fflush(stdout);
}

/* Logs the new incidents even if the capture was not saved: the log is then the only evidence. */
static void log_new_trouble(struct watcher *w, struct cmdrec_capture *cap, const char *fate)
{
	const struct cmdrec_query everything = { .redact = w->opts->query.redact };
	struct cmdrec_triage triage;
	struct cmdrec_error err;
	struct cmdrec_view view;

	if (cmdrec_view_init(&view, &everything, cap, &err))
		return;
	if (!cmdrec_triage_init(&triage, &view, &err)) {
		log_incidents(w, &triage, fate);
		cmdrec_triage_deinit(&triage);
	}
	cmdrec_view_deinit(&view);
}

static void save(struct watcher *w)
{
	uint64_t start_ns = cmdrec_now_ns(), end_ns;
	struct cmdrec_capture *cap;
	struct cmdrec_error err;
	enum cmdrec_status status = cmdrec_live_read(&cap, "ring", &err);
	bool late = w->failing;

	if (!status || status == CMDREC_DAMAGED) {
		status = cmdrec_archive_save(&w->archive, cap, !w->begun, &err);
		if (w->begun)
			log_new_trouble(w, cap, status ? "not saved yet" : w->archive.fate);
		cmdrec_capture_free(cap);
	}
	end_ns = cmdrec_now_ns();
	w->rest_until_ns = end_ns + MAX((end_ns - start_ns) * REST_FACTOR, status ? RETRY_NS : 0);
	if (status && !w->failing)
		warnx("%s; will keep trying", err.text);
	w->failing = status;
	if (status)
		return;
	if (late || !w->begun)
		warnx("%s%s", w->begun ? "" : "settled; ", w->archive.fate);
	w->begun = w->settled = false;
}

static enum cmdrec_status check_once(struct watcher *w, struct cmdrec_error *err)
{
	struct cmdrec_capture *cap;
	enum cmdrec_status status = cmdrec_live_read(&cap, "brief", err);

	if (status && status != CMDREC_DAMAGED) {
		/* The module may yet be loaded, but permission will not come. */
		if (geteuid())
			return status;
		warn_once(w, err);
		return CMDREC_DONE;
	}
	w->complaint.text[0] = '\0';
	status = update_tracks(w, cap, err);
	cmdrec_capture_free(cap);
	if (!status && (w->begun || w->settled) &&
	    (cmdrec_now_ns() >= w->rest_until_ns || cmdrec_stopping()))
		save(w);
	return status;
}

enum cmdrec_status cmdrec_watch(const struct cmdrec_options *opts, struct cmdrec_error *err)
{
	struct watcher w = {
		.opts = opts,
		.archive = { .dir = opts->watch,
			     .max_files = opts->max_files,
			     .max_bytes = opts->max_bytes,
			     .redact = opts->query.redact },
	};
	enum cmdrec_status status;

	cmdrec_catch_stop();
	status = cmdrec_archive_open(&w.archive, err);
	if (status)
		return status;
	/* It looks once more after the signal: a shutdown may be the trouble's own doing. */
	status = check_once(&w, err);
	while (!status && !cmdrec_stopping()) {
		cmdrec_wait(NULL, 0, 1);
		status = check_once(&w, err);
	}
	tdestroy(w.tracks, free);
	cmdrec_archive_close(&w.archive);
	return status;
}
