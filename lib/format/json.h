/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The objects of docs/json.md that several views write. Each line is one object with a type. */
#ifndef CMDREC_LIB_JSON_H
#define CMDREC_LIB_JSON_H

#include "analysis/stats.h"
#include "format/format.h"
#include "util/json.h"

/* Opens an object and writes its type. */
void cmdrec_json_open(struct cmdrec_json *json, const char *key, const char *type);
/* Opens the object of a command or an event, so that the caller can add keys before ending it. */
void cmdrec_json_open_item(const struct cmdrec_view *view, struct cmdrec_json *json,
			   const char *key, const struct cmdrec_item *item);

/* These add keys: how many commands had each outcome, and a device's counts since load. */
void cmdrec_json_outcomes(struct cmdrec_json *json, const char *key, const uint32_t *counts);
void cmdrec_json_counts(struct cmdrec_json *json, const char *key,
			const struct cmdrec_counts *counts);

/* These write whole lines. The first adds a line for each kind of loss. */
void cmdrec_json_capture(const struct cmdrec_view *view, struct cmdrec_out *out);
void cmdrec_json_loss(struct cmdrec_out *out, enum cmdrec_loss loss, uint64_t count);
void cmdrec_json_device(const struct cmdrec_view *view, struct cmdrec_out *out,
			const struct cmdrec_device *device);
void cmdrec_stats_json(const struct cmdrec_stats *stats, struct cmdrec_out *out);

/* json_log.c. Writes a whole object. */
void cmdrec_json_line(const struct cmdrec_capture *cap, struct cmdrec_json *json, const char *key,
		      const struct cmdrec_log_line *line);

#endif
