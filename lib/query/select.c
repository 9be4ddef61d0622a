// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes a view: finds the matches, keeps the last of them, and adds the commands around those. */
#include <stdlib.h>
#include <string.h>

#include "query/select.h"

enum mark {
	MATCH = 1,
	CONTEXT
};

static bool is_in_time(const struct cmdrec_view *view, const struct cmdrec_record *rec)
{
	return rec->time_ns <= view->until_ns &&
	       (cmdrec_end_ns(rec) >= view->since_ns || rec->outcome == CMDREC_IN_FLIGHT ||
		cmdrec_last_ns(view->cap, rec) >= view->since_ns);
}

static bool is_match(const struct cmdrec_view *view, const struct cmdrec_query *query, size_t index,
		     const struct cmdrec_strings *scopes)
{
	const struct cmdrec_record *rec = view->cap->entries[index].rec;
	const struct cmdrec_device *device = cmdrec_device_of(view->cap, rec);
	bool elsewhere = view->some_devices && device && !view->device_selected[device->index];
	struct cmdrec_item item;

	if (!is_in_time(view, rec) ||
	    (elsewhere && cmdrec_is_command(rec) && !cmdrec_is_abort(rec)))
		return false;
	if (!elsewhere && !cmdrec_has_filters(query))
		return true;
	cmdrec_decode(view->cap, index, &item);
	return cmdrec_matches(query, &item) &&
	       (!elsewhere || cmdrec_concerns_selected(view, &item, scopes));
}

static bool find_matches(struct cmdrec_view *view, const struct cmdrec_query *query)
{
	const struct cmdrec_capture *cap = view->cap;
	/* While every named device is still awaited, even an event of no device is left out. */
	bool none = query->await_devices && view->some_devices &&
		    !memchr(view->device_selected, true, cap->device_count);
	/* The records then need not be fetched from memory at all. */
	bool all = !cmdrec_view_is_partial(view);
	struct cmdrec_strings scopes = { 0 };
	bool ok = !view->some_devices || cmdrec_find_scopes(view, &scopes);

	for (size_t i = 0; ok && !none && i < cap->count; i++)
		if (all || is_match(view, query, i, &scopes))
			view->selected[view->count++] = i;
	cmdrec_strings_free(&scopes);
	if (query->has_last && view->count > query->last) {
		memmove(view->selected, view->selected + view->count - query->last,
			query->last * sizeof(*view->selected));
		view->count = query->last;
	}
	return ok;
}

/* For -A, or @backwards for -B: marks the next @count commands on the device of each match. */
static bool mark_context(const struct cmdrec_capture *cap, uint8_t *marks, uint64_t count,
			 bool backwards)
{
	uint64_t *remaining = calloc(cap->device_count + 1, sizeof(*remaining));

	if (!remaining)
		return false;
	for (size_t step = 0; count && step < cap->count; step++) {
		size_t i = backwards ? cap->count - 1 - step : step;
		const struct cmdrec_device *device = cmdrec_device_of(cap, cap->entries[i].rec);

		if (device && marks[i] == MATCH) {
			remaining[device->index] = count;
		} else if (device && remaining[device->index] &&
			   cmdrec_is_command(cap->entries[i].rec)) {
			remaining[device->index]--;
			marks[i] = CONTEXT;
		}
	}
	free(remaining);
	return true;
}

static bool add_context(struct cmdrec_view *view, const struct cmdrec_query *query)
{
	uint8_t *marks = calloc(view->cap->count + 1, 1);
	bool done;

	if (!marks)
		return false;
	for (size_t i = 0; i < view->count; i++)
		marks[view->selected[i]] = MATCH;
	done = mark_context(view->cap, marks, query->after, false) &&
	       mark_context(view->cap, marks, query->before, true);
	view->count = 0;
	for (size_t i = 0; i < view->cap->count; i++)
		if (marks[i])
			view->selected[view->count++] = i;
	free(marks);
	return done;
}

static bool is_on_record(const struct cmdrec_capture *cap, const char *op)
{
	struct cmdrec_item item;

	for (size_t i = 0; i < cap->count; i++) {
		cmdrec_decode(cap, i, &item);
		if (cmdrec_is_op(op, &item))
			return true;
	}
	return false;
}

/* Refuses a misspelt name, to which "nothing matches" would be a misleading answer. */
static enum cmdrec_status check_ops(const struct cmdrec_capture *cap, const struct cmdrec_list *ops,
				    struct cmdrec_error *err)
{
	for (size_t i = 0; i < ops->count; i++)
		if (!cmdrec_op_exists(ops->arg[i]) && !is_on_record(cap, ops->arg[i]))
			return cmdrec_fail(err, CMDREC_USAGE,
					   "no command or event is called '%s'; give --op a name "
					   "as the list shows it, or an opcode such as 0x2a",
					   ops->arg[i]);
	return CMDREC_DONE;
}

static enum cmdrec_status fill(struct cmdrec_view *view, const struct cmdrec_query *query,
			       struct cmdrec_error *err)
{
	enum cmdrec_status status;

	view->selected = malloc((view->cap->count + 1) * sizeof(*view->selected));
	view->device_selected = calloc(view->cap->device_count + 1, sizeof(bool));
	if (!view->selected || !view->device_selected)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	status = cmdrec_select_devices(view, query, err);
	if (!status)
		status = cmdrec_select_times(view, query, err);
	if (!status && query->incident.number)
		status = cmdrec_select_incident(view, query->incident, err);
	if (status)
		return status;
	if (!find_matches(view, query) ||
	    ((query->after || query->before) && !add_context(view, query)) ||
	    !cmdrec_select_lines(view))
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	if ((view->count && query->ops.count == 1) || view->cap->later_batch)
		return CMDREC_DONE;
	return check_ops(view->cap, &query->ops, err);
}

enum cmdrec_status cmdrec_view_init(struct cmdrec_view *view, const struct cmdrec_query *query,
				    struct cmdrec_capture *cap, struct cmdrec_error *err)
{
	enum cmdrec_status status;

	*view = (struct cmdrec_view){
		.cap = cap,
		.query = query,
		.until_ns = UINT64_MAX,
		.filtered = cmdrec_has_filters(query) || query->has_last ||
			    cap->info.flags & CMDREC_INFO_SELECTED,
		.some_devices = query->devices.count,
	};
	status = fill(view, query, err);
	if (!status && query->redact)
		cmdrec_redact(cap, query->redact);
	if (!status && cap->out_of_memory)
		status = cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	if (status)
		cmdrec_view_deinit(view);
	return status;
}

void cmdrec_view_deinit(struct cmdrec_view *view)
{
	free(view->selected);
	free(view->device_selected);
	free(view->line_selected);
}

static int by_index(const void *key, const void *selected)
{
	return cmdrec_order(*(const ssize_t *)key, *(const uint32_t *)selected);
}

ssize_t cmdrec_view_row(const struct cmdrec_view *view, ssize_t index)
{
	const uint32_t *row = bsearch(&index, view->selected, view->count, sizeof(*row), by_index);

	return row ? row - view->selected : -1;
}
