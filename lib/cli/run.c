// SPDX-License-Identifier: GPL-2.0-or-later
/* From a capture and options to output and an exit status. */
#include <string.h>

#include "cli/options.h"
#include "capture/store.h"

#define PREFETCH_STEP 4UL
#define MANY_DEVICES  64 /* fewer stay in the cache by themselves */

static const struct cmdrec_record *record_at(const struct cmdrec_view *view, size_t i)
{
	return view->cap->entries[view->selected[i]].rec;
}

/*
 * A record leads through the map to its device, and on to its label. With thousands of devices
 * each of those misses the cache, so each is fetched a few items before the next is needed.
 */
static inline __attribute__((always_inline)) void prefetch(const struct cmdrec_view *view, size_t i)
{
	const char *rec = (const char *)record_at(view, i + 4 * PREFETCH_STEP);
	const struct cmdrec_map *ids = &view->cap->priv->device_ids;
	const struct cmdrec_device *device;

	__builtin_prefetch(rec);
	__builtin_prefetch(rec + sizeof(struct cmdrec_record) / 2);
	__builtin_prefetch(rec + sizeof(struct cmdrec_record) - 1);
	if (view->cap->device_count < MANY_DEVICES)
		return;

	__builtin_prefetch(
		&ids->slots[cmdrec_map_home(ids, record_at(view, i + 3 * PREFETCH_STEP)->device)]);
	device = cmdrec_device_by_id(view->cap, record_at(view, i + 2 * PREFETCH_STEP)->device);
	if (device) {
		__builtin_prefetch(&device->info.type);
		__builtin_prefetch(&device->label);
	}
	device = cmdrec_device_by_id(view->cap, record_at(view, i + PREFETCH_STEP)->device);
	if (device)
		__builtin_prefetch(device->label);
}

static void write_items(const struct cmdrec_view *view, const struct cmdrec_format *format,
			struct cmdrec_out *out, void *state)
{
	for (size_t i = 0; i < view->count && !out->error; i++) {
		struct cmdrec_item item;

		if (i + 4 * PREFETCH_STEP < view->count)
			prefetch(view, i);
		cmdrec_decode(view->cap, view->selected[i], &item);
		format->item(view, out, state, &item);
	}
}

static enum cmdrec_status write_view(const struct cmdrec_view *view,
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
	status = write_view(&view, opts->format, out, err);
	if (cmdrec_flush(out) && !status)
		status = cmdrec_fail(err, CMDREC_FAILED, "cannot write: %s", strerror(-out->error));
	if (!status && opts->check && cmdrec_check(&view))
		status = CMDREC_TROUBLE;
	cmdrec_view_deinit(&view);
	return !status && cap->damaged ? CMDREC_DAMAGED : status;
}
