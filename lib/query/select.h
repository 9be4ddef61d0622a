/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The steps of a selection, private to lib/query. */
#ifndef CMDREC_LIB_SELECT_H
#define CMDREC_LIB_SELECT_H

#include "query/view.h"
#include "util/strings.h"

/* when.c. Sets view->since_ns and view->until_ns. */
enum cmdrec_status cmdrec_select_times(struct cmdrec_view *view, const struct cmdrec_query *query,
				       struct cmdrec_error *err);

/* select_name.c. What was given to -d, made ready for comparing. */
struct cmdrec_name {
	const char *given;		  /* without a folder such as /dev/ */
	char text[CMDREC_MOUNT_PATH_MAX]; /* and without punctuation around it */
	char pattern[2 * CMDREC_MOUNT_PATH_MAX];
	bool is_pattern, is_mount, is_mapped;
};

void cmdrec_name_init(struct cmdrec_name *name, const char *given);
/* Whether it names @device itself, one of its partitions, or a mount point directly on those. */
bool cmdrec_answers_to(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
		       const struct cmdrec_name *name);
/* Why no device answers to it, in brackets after a space; or empty. */
const char *cmdrec_name_hint(const struct cmdrec_capture *cap, const struct cmdrec_name *name);

/* select_device.c. Fills in view->device_selected. */
enum cmdrec_status cmdrec_select_devices(struct cmdrec_view *view, const struct cmdrec_query *query,
					 struct cmdrec_error *err);
/* The ports, hosts, buses and targets of the selected devices. False if out of memory. */
bool cmdrec_find_scopes(const struct cmdrec_view *view, struct cmdrec_strings *scopes);
/* Whether an entry of another device concerns a selected one, as a host reset does. */
bool cmdrec_concerns_selected(const struct cmdrec_view *view, const struct cmdrec_item *item,
			      const struct cmdrec_strings *scopes);

/* select_incident.c. Narrows the selected devices and times. */
enum cmdrec_status cmdrec_select_incident(struct cmdrec_view *view, struct cmdrec_incident_id id,
					  struct cmdrec_error *err);

/* select_op.c. The second is slow: it tries every name that there is. */
bool cmdrec_is_op(const char *wanted, const struct cmdrec_item *item);
bool cmdrec_op_exists(const char *wanted);

/* select_match.c. Whether an entry passes the filters: all but its device and time. */
bool cmdrec_matches(const struct cmdrec_query *query, const struct cmdrec_item *item);

/* select_log.c. Comes after the entries have been selected. False if out of memory. */
bool cmdrec_select_lines(struct cmdrec_view *view);

#endif
