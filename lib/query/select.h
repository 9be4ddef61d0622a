/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts of a selection. */
#ifndef CMDREC_LIB_SELECT_H
#define CMDREC_LIB_SELECT_H

#include "cli/options.h"

struct cmdrec_map;

/* values.c. Decimal, or hexadecimal after 0x. */
bool cmdrec_parse_number(const char *text, uint64_t *value);
/* "A" or "A-B" */
bool cmdrec_parse_span(const char *text, struct cmdrec_span *span);
/* Seconds, with a fraction. Returns what follows them, or NULL. */
const char *cmdrec_scan_seconds(const char *text, uint64_t *ns);

/*
 * when.c. The argument of --since or --until, as a time since boot; without @cap, only checks it.
 * A time of day is the first from *@after_ns on, or with NULL the last before the capture.
 * An end that has no start passes CMDREC_NEVER there, and may then lie just after the capture.
 */
bool cmdrec_parse_when(const char *text, const struct cmdrec_capture *cap, const uint64_t *after_ns,
		       uint64_t *ns);

/* select_device.c. Fills in view->device_selected. */
enum cmdrec_status cmdrec_select_devices(struct cmdrec_view *view, const struct cmdrec_list *names,
					 struct cmdrec_error *err);
/* The ports, hosts, buses and targets of the selected devices. False if out of memory. */
bool cmdrec_find_scopes(const struct cmdrec_view *view, struct cmdrec_map *scopes);
/* An entry of another device concerns a selected one, as a host reset does. */
bool cmdrec_concerns_selected(const struct cmdrec_view *view, const struct cmdrec_item *item,
			      const struct cmdrec_map *scopes);

/* select_op.c. The second is slow: it tries every name that there is. */
bool cmdrec_is_op(const char *wanted, const struct cmdrec_item *item);
bool cmdrec_op_exists(const char *wanted);

/* select_match.c. All the options that look at an entry alone, but for its device and time. */
bool cmdrec_has_filters(const struct cmdrec_options *opts);
bool cmdrec_matches(const struct cmdrec_options *opts, const struct cmdrec_item *item);

#endif
