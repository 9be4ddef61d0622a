// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts the watcher's news in words: incidents, outages that begin and end, devices that settle. */
#include <stdio.h>
#include <stdlib.h>

#include "format/triage.h"
#include "watch.h"

#define MOMENT_MAX (2 * CMDREC_VALUE_MAX)

struct news {
	struct cmdrec_tracker *tracker;
	const struct cmdrec_capture *cap;
	struct cmdrec_triage triage;
	const char *path;
	struct cmdrec_vector *told;
};

static const char *moment_words(char buf[MOMENT_MAX], const struct cmdrec_capture *cap,
				uint64_t time_ns)
{
	char date[CMDREC_VALUE_MAX], time[CMDREC_VALUE_MAX];

	snprintf(buf, MOMENT_MAX, "%s %s", cmdrec_date_words(date, cap, time_ns),
		 cmdrec_time_words(time, cap, CMDREC_CLOCK_WALL, time_ns, 3));
	return buf;
}

/* @incident is NULL if no record of it is left. */
static void tell_incident(struct news *news, const struct cmdrec_device *device,
			  const struct cmdrec_incident *incident)
{
	char line[CMDREC_FAILURE_WORDS_MAX + 2 * PATH_MAX], words[CMDREC_FAILURE_WORDS_MAX];
	struct cmdrec_told *told;

	if (incident)
		cmdrec_incident_words(words, &news->triage, incident);
	else
		snprintf(words, sizeof(words), "%s: incident whose records are gone",
			 news->triage.labels[device->index]);
	snprintf(line, sizeof(line), "%s; to be saved in %s", words, news->path);
	cmdrec_watch_log_incident(line);
	told = cmdrec_vector_push(news->told, sizeof(*told));
	if (told)
		*told = (struct cmdrec_told){ device, strdup(line) };
}

static void tell_incidents(struct news *news)
{
	const struct cmdrec_triage *triage = &news->triage;

	for (size_t i = 0; i < triage->incident_count; i++) {
		const struct cmdrec_incident *incident = &triage->incidents[i];
		const struct cmdrec_track *track = cmdrec_track_of(news->tracker, incident->device);

		if (track && track->announce &&
		    (incident->number > track->logged ||
		     i == triage->devices[incident->device->index].latest))
			tell_incident(news, incident->device, incident);
	}
	for (size_t i = 0; i < news->cap->device_count; i++) {
		const struct cmdrec_device *device = news->cap->devices[i];
		struct cmdrec_track *track = cmdrec_track_of(news->tracker, device);

		if (!track || !track->announce)
			continue;
		if (!triage->devices[i].incidents)
			tell_incident(news, device, NULL);
		track->announce = track->hinted = false;
		track->seen = device->info.incident;
	}
}

/* "sda: stall (no path) since 2026-03-01 03:12:07.123" */
static void tell_beginning(const struct news *news, const struct cmdrec_item *item,
			   const char *name)
{
	char moment[MOMENT_MAX];

	cmdrec_watch_note("%s: %s since %s", news->triage.labels[item->device->index], name,
			  moment_words(moment, news->cap, item->time_ns));
}

static void tell_end(const struct news *news, const struct cmdrec_item *item, const char *name)
{
	const char *label = news->triage.labels[item->device->index], *how = "ended";
	char moment[MOMENT_MAX], took[CMDREC_VALUE_MAX];

	moment_words(moment, news->cap, cmdrec_end_ns(item->rec));
	/* A USB disconnect is an instant. */
	if (!item->latency_ns) {
		cmdrec_watch_note("%s: %s at %s", label, name, moment);
		return;
	}
	if (item->outcome == CMDREC_UNKNOWN) {
		how = "last seen";
	} else if (item->rec->event.type == CMDREC_EV_CONNECTION_LOST) {
		name = "connection";
		how = item->outcome == CMDREC_OK ? "regained" : "given up";
	}
	cmdrec_watch_note("%s: %s %s at %s, after %s", label, name, how, moment,
			  cmdrec_duration_words(took, item->latency_ns));
}

static void tell_outage(const struct news *news, struct cmdrec_outages *outages,
			const struct cmdrec_item *item)
{
	const char *reason = cmdrec_reason_words(item->reason);
	char name[CMDREC_NAME_MAX];

	snprintf(name, sizeof(name), reason ? "%s (%s)" : "%s", item->name, reason);
	if (item->outcome == CMDREC_IN_FLIGHT) {
		if (item->time_ns != outages->told_ns)
			tell_beginning(news, item, name);
		outages->open_ns = item->time_ns;
	} else if (cmdrec_end_ns(item->rec) > outages->told_end_ns) {
		tell_end(news, item, name);
		outages->told_end_ns = cmdrec_end_ns(item->rec);
		if (item->time_ns == outages->told_ns)
			outages->told_ns = 0;
	}
}

/* The log must not leave an outage open merely because its record was cleared or overwritten. */
static void close_outages(struct cmdrec_track *track, const char *label)
{
	for (size_t i = 0; i < CMDREC_OUTAGE_KINDS; i++) {
		struct cmdrec_outages *outages = &track->outages[i];

		if (outages->told_ns && outages->told_ns != outages->open_ns)
			cmdrec_watch_note("%s: the record of its %s is gone", label,
					  i ? "lost connection" : "stall");
		outages->told_ns = outages->open_ns;
		outages->open_ns = 0;
	}
}

static void tell_outages(const struct news *news)
{
	const struct cmdrec_capture *cap = news->cap;

	for (size_t i = 0; i < cap->count; i++) {
		const struct cmdrec_record *rec = cap->entries[i].rec;
		struct cmdrec_outages *outages;
		struct cmdrec_item item;

		if (cmdrec_is_command(rec))
			continue;
		cmdrec_decode(cap, i, &item);
		outages = cmdrec_outages_of(cmdrec_track_of(news->tracker, item.device), rec);
		if (outages)
			tell_outage(news, outages, &item);
	}
}

/* Trouble also ends when the kernel gives up, and that must not read as a recovery. */
static void tell_settled(const struct news *news, size_t device)
{
	const struct cmdrec_triage *triage = &news->triage;
	const struct cmdrec_device_state *state = &triage->devices[device];
	const struct cmdrec_incident *latest = state->incidents ?
						       &triage->incidents[state->latest] :
						       NULL;
	const char *how = "";

	if (state->device->info.removed_ns)
		how = ", but is gone";
	else if (state->offline_ns)
		how = ", but is offline";
	else if (latest &&
		 (latest->first_failed_request >= 0 || latest->tally.event[CMDREC_EV_IO_ERROR]))
		how = ", but I/O failed";
	cmdrec_watch_note("%s: settled%s; to be saved in %s", triage->labels[device], how,
			  news->path);
}

static void tell_states(const struct news *news)
{
	for (size_t i = 0; i < news->cap->device_count; i++) {
		struct cmdrec_track *track = cmdrec_track_of(news->tracker, news->cap->devices[i]);

		if (!track)
			continue;
		close_outages(track, news->triage.labels[i]);
		if (track->settled)
			tell_settled(news, i);
		track->settled = false;
	}
}

bool cmdrec_tell_news(struct cmdrec_tracker *tracker, const struct cmdrec_view *view,
		      const char *path, struct cmdrec_vector *told)
{
	struct news news = { tracker, view->cap, .path = path, .told = told };
	struct cmdrec_error ignored;

	if (cmdrec_triage_init(&news.triage, view, &ignored))
		return false;
	tell_incidents(&news);
	tell_outages(&news);
	tell_states(&news);
	cmdrec_triage_deinit(&news.triage);
	cmdrec_watch_log_flush();
	return true;
}

void cmdrec_hint_at_news(struct cmdrec_tracker *tracker, const struct cmdrec_capture *brief)
{
	char line[CMDREC_WORDS_MAX], moment[MOMENT_MAX];

	for (size_t i = 0; i < brief->device_count; i++) {
		struct cmdrec_track *track = cmdrec_track_of(tracker, brief->devices[i]);

		if (!track || !track->announce || track->hinted)
			continue;
		snprintf(line, sizeof(line), "%s: incident noticed at %s; its details will follow",
			 brief->devices[i]->label,
			 moment_words(moment, brief, brief->info.time_ns));
		cmdrec_watch_log_incident(line);
		track->hinted = true;
	}
	cmdrec_watch_log_flush();
}
