// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists the formats and runs one. A new one is a file of its own, and a line here. */
#include <string.h>

#include "format/format.h"

/* clang-format off */
static const struct cmdrec_format *const formats[] = {
	&cmdrec_format_text,
	&cmdrec_format_hex,
	&cmdrec_format_json,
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

const char *cmdrec_format_names(char buf[CMDREC_NAME_MAX])
{
	char *end = stpcpy(buf, formats[0]->name);

	for (size_t i = 1; formats[i]; i++)
		end = stpcpy(stpcpy(end, formats[i + 1] ? ", " : " or "), formats[i]->name);
	return buf;
}

static enum cmdrec_status write_items(const struct cmdrec_view *view,
				      const struct cmdrec_format *format, struct cmdrec_out *out,
				      struct cmdrec_error *err)
{
	void *state = NULL;
	enum cmdrec_status status = format->begin ? format->begin(view, out, &state, err) :
						    CMDREC_DONE;

	for (size_t i = 0; !status && i < view->count && !out->error; i++) {
		struct cmdrec_item item;

		cmdrec_decode(view->cap, view->selected[i], &item);
		format->item(view, out, state, &item);
	}
	if (format->end)
		format->end(view, out, state);
	return status;
}

enum cmdrec_status cmdrec_write_view(const struct cmdrec_view *view,
				     const struct cmdrec_format *format, struct cmdrec_out *out,
				     struct cmdrec_error *err)
{
	enum cmdrec_status status = format->write ? format->write(view, out, err) :
						    write_items(view, format, out, err);

	if (cmdrec_flush(out) && !status)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot write: %s", strerror(-out->error));
	return status;
}
