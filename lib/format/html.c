// SPDX-License-Identifier: GPL-2.0-or-later
/* --format html: fills in the page of report/ with a capture. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "format/html.h"
#include "format/triage.h"
#include "util/json.h"

/* The paths are from the top of the tree. report.mk tells make of them. */
__asm__(".pushsection .rodata\n"
	"cmdrec_report_page: .incbin \"lib/format/report/page.html\"; .byte 0\n"
	"cmdrec_report_style: .incbin \"lib/format/report/style.css\"; .byte 0\n"
	"cmdrec_report_script:\n"
	".irp name, data, words, view, plot, lanes, charts, table, input, main\n"
	".incbin \"lib/format/report/\\name\\().js\"\n"
	".endr; .byte 0\n"
	".popsection");

/* A cmdrec_write_fn that turns its input into the text of an element. */
static int write_text(void *out, const void *data, size_t size)
{
	for (const char *at = data; size--; at++) {
		if (*at == '<' || *at == '>' || *at == '&')
			cmdrec_printf(out, "&#%d;", *at);
		else
			cmdrec_put(out, at, 1);
	}
	return 0;
}

static void put_triage(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	struct cmdrec_out text = { .write = write_text, .context = out };

	cmdrec_triage_text(triage, &text);
	cmdrec_flush(&text);
}

/* The page counts time from its first row, so that JavaScript's numbers hold it exactly. */
static void put_time(struct cmdrec_json *json, const char *key, uint64_t time_ns,
		     uint64_t origin_ns)
{
	if (time_ns < origin_ns)
		cmdrec_printf(cmdrec_json_key(json, key), "-%" PRIu64, origin_ns - time_ns);
	else
		cmdrec_json_number(json, key, time_ns - origin_ns);
}

/* The page hatches what came earlier, where an empty stretch does not mean an idle device. */
static uint64_t complete_since(const struct cmdrec_view *view, const struct cmdrec_device *device)
{
	if (view->some_devices && !view->device_selected[device->index])
		return CMDREC_NEVER;
	return MAX(device->complete_ns, view->since_ns);
}

static void put_devices(const struct cmdrec_triage *triage, uint64_t origin_ns, const bool *shown,
			struct cmdrec_json *json)
{
	const struct cmdrec_capture *cap = triage->view->cap;

	cmdrec_json_array(json, "devices");
	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];

		cmdrec_json_wrap(json);
		if (!shown[i]) {
			cmdrec_json_null(json, NULL);
			continue;
		}
		cmdrec_json_object(json, NULL);
		cmdrec_json_text(json, "name", triage->labels[i]);
		cmdrec_json_text(json, "path", device->path);
		cmdrec_json_text(json, "model", device->model);
		cmdrec_json_text(json, "serial", device->serial);
		if (device->info.flags & CMDREC_DEV_PHANTOM)
			cmdrec_json_bool(json, "phantom", true);
		put_time(json, "since", complete_since(triage->view, device), origin_ns);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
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

/* A reading for the first row, and for each after a suspend or a change to summer time. */
static void put_clock(const struct cmdrec_view *view, uint64_t origin_ns, struct cmdrec_json *json)
{
	static const char *const names[] = { "wall", "dmesg", "relative" };
	uint64_t offset = 0;

	cmdrec_json_text(json, "clock", names[view->style->clock]);
	cmdrec_json_array(json, "readings");
	for (size_t i = 0; i < view->count; i++) {
		uint64_t time_ns = view->cap->entries[view->selected[i]].time_ns;
		uint64_t reading = clock_reading(view, time_ns);

		if (i && reading - time_ns == offset)
			continue;
		offset = reading - time_ns;
		cmdrec_json_object(json, NULL);
		cmdrec_json_number(json, "time", time_ns - origin_ns);
		cmdrec_printf(cmdrec_json_key(json, "reads"), "\"%" PRId64 "\"", (int64_t)reading);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_failure(const struct cmdrec_view *view, const struct cmdrec_incident *incident,
			struct cmdrec_json *json)
{
	ssize_t row = cmdrec_view_row(view, incident->first);

	if (row >= 0)
		cmdrec_json_number(json, NULL, row);
}

/* The row of each incident's first failure, with the triage's culprit ahead of its episode. */
static void put_failures(const struct cmdrec_triage *triage, struct cmdrec_json *json)
{
	cmdrec_json_array(json, "failures");
	for (size_t i = 0; i < triage->episode_count; i++) {
		const struct cmdrec_episode *episode = &triage->episodes[i];

		put_failure(triage->view, episode->culprit, json);
		for (size_t j = 0; j < episode->count; j++) {
			if (&episode->incidents[j] != episode->culprit)
				put_failure(triage->view, &episode->incidents[j], json);
		}
	}
	cmdrec_json_end(json);
}

static void put_facts(const struct cmdrec_triage *triage, uint64_t origin_ns, const bool *shown,
		      struct cmdrec_out *out)
{
	const struct cmdrec_view *view = triage->view;
	const struct cmdrec_capture *cap = view->cap;
	struct cmdrec_json json = { .out = out };
	char taken[CMDREC_VALUE_MAX];

	cmdrec_puts(out, "<script type=\"application/json\" id=\"facts\">");
	cmdrec_json_object(&json, NULL);
	cmdrec_json_text(&json, "release", cap->release);
	cmdrec_json_text(&json, "taken", cmdrec_taken_words(taken, cap));
	put_devices(triage, origin_ns, shown, &json);
	cmdrec_json_wrap(&json);
	put_failures(triage, &json);
	cmdrec_json_wrap(&json);
	put_clock(view, origin_ns, &json);
	cmdrec_json_wrap(&json);
	put_time(&json, "since", MAX(cap->since_ns, view->since_ns), origin_ns);
	put_time(&json, "until", MIN(cap->until_ns, view->until_ns), origin_ns);
	cmdrec_json_number(&json, "rows", view->count);
	cmdrec_json_bool(&json, "filtered", view->filtered);
	cmdrec_json_bool(&json, "damaged", cap->damaged || cap->info.flags & CMDREC_INFO_DAMAGED);
	cmdrec_json_end(&json);
	cmdrec_puts(out, "</script>\n");
}

static bool put_data(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	const struct cmdrec_view *view = triage->view;
	uint64_t origin_ns = view->count ? view->cap->entries[view->selected[0]].time_ns : 0;
	/* A device that was not selected is not described: the file is for sending on. */
	bool *shown = calloc(view->cap->device_count + 1, sizeof(*shown));
	bool done = shown && cmdrec_html_rows(view, origin_ns, shown, out);

	if (done)
		put_facts(triage, origin_ns, shown, out);
	free(shown);
	return done;
}

/* Writes the page from @at to the next {{placeholder}}, and returns what follows that. */
static const char *put_page(struct cmdrec_out *out, const char *at)
{
	const char *end = strstr(at, "{{");

	cmdrec_put(out, at, end - at);
	return strstr(end, "}}") + 2;
}

static enum cmdrec_status html_write(const struct cmdrec_view *view, struct cmdrec_out *out,
				     struct cmdrec_error *err)
{
	const char *at = cmdrec_report_page;
	struct cmdrec_triage triage;
	enum cmdrec_status status;

	if (view->count > CMDREC_HTML_ROWS_MAX)
		return cmdrec_fail(
			err, CMDREC_USAGE,
			"a report holds at most %d commands, not %zu; select with -d, --since or -n",
			CMDREC_HTML_ROWS_MAX, view->count);
	status = cmdrec_triage_init(&triage, view, err);
	if (status != CMDREC_DONE)
		return status;
	at = put_page(out, at);
	write_text(out, view->cap->host, strlen(view->cap->host));
	at = put_page(out, at);
	cmdrec_puts(out, cmdrec_report_style);
	at = put_page(out, at);
	put_triage(&triage, out);
	at = put_page(out, at);
	if (!put_data(&triage, out))
		status = cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	at = put_page(out, at);
	cmdrec_puts(out, cmdrec_report_script);
	cmdrec_puts(out, at);
	cmdrec_triage_deinit(&triage);
	return status;
}

const struct cmdrec_format cmdrec_format_html = { .name = "html", .write = html_write };
