// SPDX-License-Identifier: GPL-2.0-or-later
/* What the report's scripts need to know beside the rows: the Facts of report/data.js. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

#include "format/html.h"
#include "format/selection_words.h"

void cmdrec_html_time(const struct cmdrec_report *report, struct cmdrec_json *json, const char *key,
		      uint64_t time_ns)
{
	if (time_ns < report->origin_ns)
		cmdrec_printf(cmdrec_json_key(json, key), "-%" PRIu64, report->origin_ns - time_ns);
	else
		cmdrec_json_number(json, key, time_ns - report->origin_ns);
}

/* What the chosen clock read at @time_ns; the wall clock as if local time were UTC. */
static uint64_t clock_reading(const struct cmdrec_view *view, uint64_t time_ns)
{
	uint64_t wall_ns = cmdrec_wall_ns(view->cap, time_ns);
	time_t seconds = wall_ns / CMDREC_NS_PER_S;
	struct tm local = { 0 };

	if (view->style->clock == CMDREC_CLOCK_DMESG)
		return cmdrec_dmesg_ns(view->cap, time_ns);
	if (view->style->clock == CMDREC_CLOCK_RELATIVE)
		return time_ns - cmdrec_origin_ns(view->cap);
	localtime_r(&seconds, &local);
	return wall_ns + local.tm_gmtoff * CMDREC_NS_PER_S;
}

/* Writes a reading, unless the clock still has the @offset of the last, and is not the @first. */
static void put_reading(const struct cmdrec_report *report, struct cmdrec_json *json,
			uint64_t time_ns, uint64_t *offset, bool first)
{
	uint64_t reading = clock_reading(report->view, time_ns);

	if (!first && reading - time_ns == *offset)
		return;
	*offset = reading - time_ns;
	cmdrec_json_object(json, NULL);
	cmdrec_html_time(report, json, "time", time_ns);
	cmdrec_printf(cmdrec_json_key(json, "reads"), "\"%" PRId64 "\"", (int64_t)reading);
	cmdrec_json_end(json);
}

/* A reading for the first row, and for each after a suspend or a change to summer time. */
static void put_clock(const struct cmdrec_report *report, struct cmdrec_json *json)
{
	static const char *const names[] = { "wall", "dmesg", "relative" };
	const struct cmdrec_view *view = report->view;
	const struct cmdrec_log *log = &view->cap->log;
	uint64_t offset = 0;
	size_t line = 0;

	cmdrec_json_text(json, "clock", names[view->style->clock]);
	cmdrec_json_array(json, "readings");
	put_reading(report, json, report->origin_ns, &offset, true);
	for (size_t i = 0; i <= view->count; i++) {
		uint64_t time_ns = i < view->count ? view->cap->entries[view->selected[i]].time_ns :
						     UINT64_MAX;

		for (; line < log->count && log->lines[line].time_ns < time_ns; line++)
			if (view->line_selected[line])
				put_reading(report, json, log->lines[line].time_ns, &offset, false);
		if (i < view->count)
			put_reading(report, json, time_ns, &offset, false);
	}
	cmdrec_json_end(json);
}

static void put_incident(const struct cmdrec_report *report, const struct cmdrec_incident *incident,
			 struct cmdrec_json *json)
{
	ssize_t first = cmdrec_view_row(report->view, incident->first);
	char id[CMDREC_VALUE_MAX] = "";

	if (first < 0)
		return;
	if (incident->number)
		snprintf(id, sizeof(id), "%u-%u", incident->device->info.id, incident->number);
	cmdrec_json_wrap(json);
	cmdrec_json_object(json, NULL);
	cmdrec_json_text(json, "id", id);
	cmdrec_json_number(json, "device", incident->device->index);
	cmdrec_json_number(json, "first", report->row_of[first]);
	cmdrec_html_time(report, json, "from", incident->begin_ns);
	cmdrec_html_time(report, json, "to", incident->end_ns);
	cmdrec_json_number(json, "told", incident - report->triage->incidents);
	if (incident == report->triage->current->culprit)
		cmdrec_json_bool(json, "leads", true);
	cmdrec_json_end(json);
}

/* In order of time, but with the triage's culprit ahead of the rest of its episode. */
static void put_incidents(const struct cmdrec_report *report, struct cmdrec_json *json)
{
	cmdrec_json_array(json, "incidents");
	for (size_t i = 0; i < report->triage->episode_count; i++) {
		const struct cmdrec_episode *episode = &report->triage->episodes[i];

		put_incident(report, episode->culprit, json);
		for (size_t j = 0; j < episode->count; j++)
			if (&episode->incidents[j] != episode->culprit)
				put_incident(report, &episode->incidents[j], json);
	}
	cmdrec_json_end(json);
}

void cmdrec_html_facts(const struct cmdrec_report *report, struct cmdrec_out *out)
{
	const struct cmdrec_view *view = report->view;
	const struct cmdrec_capture *cap = view->cap;
	struct cmdrec_json json = { .out = out };
	char selection[CMDREC_WORDS_MAX];

	cmdrec_puts(out, "<script type=\"application/json\" id=\"facts\">");
	cmdrec_json_object(&json, NULL);
	cmdrec_json_text(&json, "selection", cmdrec_selection_words(selection, view));
	cmdrec_html_devices(report, &json);
	put_incidents(report, &json);
	cmdrec_json_wrap(&json);
	put_clock(report, &json);
	cmdrec_json_wrap(&json);
	cmdrec_html_time(report, &json, "since", MAX(cap->since_ns, view->since_ns));
	cmdrec_html_time(report, &json, "until", MIN(cap->until_ns, view->until_ns));
	cmdrec_json_number(&json, "rows", report->rows);
	cmdrec_json_bool(&json, "filtered", view->filtered);
	cmdrec_json_bool(&json, "damaged", cap->damaged || cap->info.flags & CMDREC_INFO_DAMAGED);
	cmdrec_json_end(&json);
	cmdrec_puts(out, "</script>\n");
}
