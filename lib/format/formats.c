// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists the formats and runs one. A new one is a file of its own, and a line here. */
#include <stdlib.h>
#include <string.h>

#include "format/json.h"

/* clang-format off */
static const struct cmdrec_format *const formats[] = {
	&cmdrec_format_text,
	&cmdrec_format_hex,
	&cmdrec_format_json,
	&cmdrec_format_csv,
	&cmdrec_format_bin,
	&cmdrec_format_pcapng,
	&cmdrec_format_html,
	&cmdrec_format_fio,
	&cmdrec_format_prometheus,
	NULL
};
/* clang-format on */

const struct cmdrec_format *cmdrec_find_format(const char *name)
{
	const struct cmdrec_format *const *format = formats;

	while (*format && strcmp((*format)->name, name) != 0)
		format++;
	return *format;
}

bool cmdrec_holds_one_boot(const struct cmdrec_format *format)
{
	/* The views, which --format does not choose, are text or lines of JSON. */
	return format->binary || (format->write && cmdrec_find_format(format->name));
}

const char *cmdrec_format_names(char buf[CMDREC_NAME_MAX])
{
	char *end = stpcpy(buf, formats[0]->name);

	for (size_t i = 1; formats[i]; i++)
		end = stpcpy(stpcpy(end, formats[i + 1] ? ", " : " or "), formats[i]->name);
	return buf;
}

enum cmdrec_status cmdrec_listing_begin(struct cmdrec_listing *list, struct cmdrec_error *err)
{
	list->state = calloc(1, list->format->state_size);
	if (!list->state)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	list->format->begin(list);
	return CMDREC_DONE;
}

void cmdrec_listing_end(struct cmdrec_listing *list)
{
	list->format->end(list);
	free(list->state);
}

void cmdrec_listing_lines(struct cmdrec_listing *list, uint64_t until_ns)
{
	const struct cmdrec_log *log = &list->view->cap->log;

	if (!list->view->style->log || !list->format->line)
		return;
	for (; list->next_line < log->count && log->lines[list->next_line].time_ns < until_ns;
	     list->next_line++)
		if (list->view->line_selected[list->next_line])
			list->format->line(list, &log->lines[list->next_line]);
}

static enum cmdrec_status write_items(struct cmdrec_listing list, struct cmdrec_error *err)
{
	struct cmdrec_item item;

	if (cmdrec_listing_begin(&list, err))
		return CMDREC_FAILED;
	for (size_t i = 0; i < list.view->count && !list.out->error; i++) {
		size_t ahead = MIN(i + CMDREC_PREFETCH_AHEAD, list.view->count - 1);

		cmdrec_prefetch(list.view->cap->entries[list.view->selected[ahead]].rec);
		cmdrec_decode(list.view->cap, list.view->selected[i], &item);
		cmdrec_listing_lines(&list, item.time_ns);
		list.format->item(&list, &item);
	}
	cmdrec_listing_lines(&list, CMDREC_NEVER);
	cmdrec_listing_end(&list);
	return CMDREC_DONE;
}

/* Sets one boot apart from the last, and says whose it is where the format itself would not. */
static void begin_boot(const struct cmdrec_view *view, const struct cmdrec_format *format,
		       struct cmdrec_out *out)
{
	if (view->style->boot_number && !view->style->json && !view->style->csv &&
	    !view->style->summary)
		cmdrec_putc(out, '\n');
	if (format == &cmdrec_format_stats)
		(view->style->json ? cmdrec_json_capture : cmdrec_put_heading)(view, out);
}

enum cmdrec_status cmdrec_write_view(const struct cmdrec_view *view,
				     const struct cmdrec_format *format, struct cmdrec_out *out,
				     struct cmdrec_error *err)
{
	struct cmdrec_listing list = { .format = format, .view = view, .out = out };
	enum cmdrec_status status;

	if (view->style && view->style->several_boots)
		begin_boot(view, format, out);
	status = format->write ? format->write(view, out, err) : write_items(list, err);
	if (cmdrec_flush(out) && !status)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot write: %s", strerror(-out->error));
	return status;
}
