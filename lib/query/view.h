/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A view is the part of a capture that a query selected. */
#ifndef CMDREC_LIB_VIEW_H
#define CMDREC_LIB_VIEW_H

#include "capture/item.h"
#include "query/query.h"

struct cmdrec_view {
	const struct cmdrec_capture *cap;
	const struct cmdrec_query *query; /* which must last as long as the view */
	uint32_t *selected;		  /* indexes into cap->entries, ascending */
	size_t count;
	bool *device_selected; /* by cmdrec_device.index; all but phantoms unless some were named */
	bool *line_selected;   /* by index in cap->log */
	uint64_t since_ns, until_ns; /* the selected times; else 0 and UINT64_MAX */
	bool filtered;	   /* by more than devices and times, so it cannot show that all is well */
	bool some_devices; /* the query named devices */
	const struct cmdrec_style *style; /* carried for the formats: see format/format.h */
};

/*
 * Selects. On CMDREC_DONE, @view is to be given to cmdrec_view_deinit(). An unknown device is
 * CMDREC_USAGE. Call it afresh for each batch of a stream.
 */
enum cmdrec_status cmdrec_view_init(struct cmdrec_view *view, const struct cmdrec_query *query,
				    struct cmdrec_capture *cap, struct cmdrec_error *err);
void cmdrec_view_deinit(struct cmdrec_view *view);
/* Where in .selected the entry with this @index is; -1 if it is not, or if @index is -1. */
ssize_t cmdrec_view_row(const struct cmdrec_view *view, ssize_t index);

/* The view may lack entries that were recorded. */
static inline bool cmdrec_view_is_partial(const struct cmdrec_view *view)
{
	return view->filtered || view->some_devices || view->since_ns ||
	       view->until_ns != UINT64_MAX;
}

/* The controller of an NVMe namespace that -d has named, if -d has not named that too; or NULL. */
const struct cmdrec_device *cmdrec_controller_left_out(const struct cmdrec_capture *cap);
#define CMDREC_ADD_CONTROLLER "to include the controller's own commands, as in a reset, add -d %s"

/* Whether --since and --until lie wholly outside the recording. If so, @why says how they were read. */
bool cmdrec_times_miss(const struct cmdrec_query *query, const struct cmdrec_capture *cap,
		       struct cmdrec_error *why);

/* Whether @given would select a device. If not, @why is the message for the user. */
bool cmdrec_device_exists(const struct cmdrec_capture *cap, const char *given,
			  struct cmdrec_error *why);

#endif
