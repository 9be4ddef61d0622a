// SPDX-License-Identifier: GPL-2.0-or-later
/* From a capture and options to output and an exit status. */
#include <string.h>

#include "options.h"

#define PREFETCH_AHEAD 8

static void write_items(const struct cmdrec_view *view, const struct cmdrec_format *format,
			struct cmdrec_out *out, void *state)
{
	for (size_t i = 0; i < view->count && !out->error; i++) {
		struct cmdrec_item item;

		if (i + PREFETCH_AHEAD < view->count) {
			const char *ahead = (const char *)view->cap
						    ->entries[view->selected[i + PREFETCH_AHEAD]]
						    .rec;

			__builtin_prefetch(ahead);
			__builtin_prefetch(ahead + sizeof(*item.rec) / 2);
			__builtin_prefetch(ahead + sizeof(*item.rec) - 1);
		}
		cmdrec_decode(view->cap, view->selected[i], &item);
		format->item(view, out, state, &item);
	}
}

enum cmdrec_status cmdrec_view_write(const struct cmdrec_view *view,
				     const struct cmdrec_format *format, struct cmdrec_out *out,
				     struct cmdrec_error *err)
{
	enum cmdrec_status status = CMDREC_DONE;
	void *state = NULL;

	if (format->write)
		return format->write(view, out, err);
	if (format->begin)
		status = format->begin(view, out, &state, err);
	if (!status)
		write_items(view, format, out, state);
	if (format->end)
		format->end(view, out, state);
	return status;
}

enum cmdrec_status cmdrec_run(const struct cmdrec_options *opts, struct cmdrec_capture *cap,
			      struct cmdrec_out *out, struct cmdrec_error *err)
{
	struct cmdrec_view view;
	enum cmdrec_status status = cmdrec_view_init(&view, opts, cap, err);

	if (status)
		return status;
	status = cmdrec_view_write(&view, opts->format, out, err);
	if (cmdrec_flush(out) && !status)
		status = cmdrec_fail(err, CMDREC_FAILED, "cannot write: %s", strerror(-out->error));
	if (!status && opts->check && cmdrec_check(&view))
		status = CMDREC_TROUBLE;
	cmdrec_view_deinit(&view);
	return !status && cap->damaged ? CMDREC_DAMAGED : status;
}
