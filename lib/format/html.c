// SPDX-License-Identifier: GPL-2.0-or-later
/* --format html: fills in the page of report/ with a capture. */
#include <stdlib.h>
#include <string.h>

#include "format/html.h"
#include "format/triage.h"

/* The paths are from the top of the tree. report.mk tells make of them. */
__asm__(".pushsection .rodata\n"
	"cmdrec_report_page: .incbin \"lib/format/report/page.html\"; .byte 0\n"
	"cmdrec_report_style: .incbin \"lib/format/report/style.css\"; .byte 0\n"
	"cmdrec_report_script:\n"
	".irp name, data, words, names, view, find, incident, link, pager, plot, lanes, charts, "
	"table, input, triage, main\n"
	".incbin \"lib/format/report/\\name\\().js\"\n"
	".endr; .byte 0\n"
	".popsection");

static void put_text(struct cmdrec_out *out, const char *text)
{
	for (; *text; text++) {
		if (*text == '<' || *text == '>' || *text == '&')
			cmdrec_printf(out, "&#%d;", *text);
		else
			cmdrec_putc(out, *text);
	}
}

/* A cmdrec_paragraph_fn. The browser wraps the words, to whatever width it has. */
static void put_paragraph(struct cmdrec_out *out, const char *label, const char *text,
			  bool is_heading)
{
	if (label) {
		cmdrec_puts(out, "<dt>");
		put_text(out, label);
		cmdrec_puts(out, "</dt> ");
	}
	cmdrec_puts(out, is_heading ? "<dd class=\"heading\">" : "<dd>");
	put_text(out, text);
	cmdrec_puts(out, "</dd>\n");
}

static const char *verdict_class(const struct cmdrec_triage *triage)
{
	if (triage->verdict == CMDREC_VERDICT_TROUBLE)
		return "trouble";
	return triage->verdict == CMDREC_VERDICT_OK ? "fine" : "unsure";
}

/* What the triage says of each incident, for the script to show when that one is opened. */
static void put_incidents(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	for (size_t i = 0; i < triage->episode_count; i++) {
		const struct cmdrec_episode *episode = &triage->episodes[i];

		for (size_t j = 0; j < episode->count; j++) {
			const struct cmdrec_incident *incident = &episode->incidents[j];

			cmdrec_printf(out, "<template id=\"told-%td\">",
				      incident - triage->incidents);
			if (!cmdrec_incident_paragraphs(triage, episode, incident, put_paragraph,
							out))
				cmdrec_out_of_memory(out);
			cmdrec_puts(out, "</template>\n");
		}
	}
}

static void put_data(const struct cmdrec_triage *triage, struct cmdrec_out *out)
{
	const struct cmdrec_view *view = triage->view;
	struct cmdrec_report report = {
		.view = view,
		.triage = triage,
		.row_of = calloc(view->count + 1, sizeof(*report.row_of)),
		.devices = calloc(view->cap->device_count + 1, sizeof(*report.devices)),
	};

	if (report.row_of && report.devices) {
		cmdrec_html_rows(&report, out);
		cmdrec_html_facts(&report, out);
	} else {
		cmdrec_out_of_memory(out);
	}
	free(report.row_of);
	free(report.devices);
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
	put_text(out, view->cap->host);
	at = put_page(out, at);
	cmdrec_puts(out, cmdrec_report_style);
	at = put_page(out, at);
	cmdrec_puts(out, verdict_class(&triage));
	at = put_page(out, at);
	if (!cmdrec_triage_paragraphs(&triage, put_paragraph, out))
		cmdrec_out_of_memory(out);
	at = put_page(out, at);
	put_incidents(&triage, out);
	put_data(&triage, out);
	at = put_page(out, at);
	cmdrec_puts(out, cmdrec_report_script);
	cmdrec_puts(out, at);
	cmdrec_triage_deinit(&triage);
	return status;
}

const struct cmdrec_format cmdrec_format_html = { .name = "html", .write = html_write };
