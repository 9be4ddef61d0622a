/* SPDX-License-Identifier: GPL-2.0-or-later */
/* JSON, one object a line. After cmdrec_json_open(), each call adds one key. */
#ifndef CMDREC_LIB_JSON_H
#define CMDREC_LIB_JSON_H

#include <string.h>

#include "format/format.h"

/* Inline, so that a literal key is copied without being measured. */
static inline void cmdrec_json_key(struct cmdrec_out *out, const char *key)
{
	size_t len = strlen(key);
	char *to = cmdrec_room(out, len + 4);

	to = mempcpy(mempcpy(mempcpy(to, ",\"", 2), key, len), "\":", 2);
	out->used = to - out->buf;
}

static inline void cmdrec_json_open(struct cmdrec_out *out, const char *type)
{
	cmdrec_puts(out, "{\"type\":");
	cmdrec_put_quoted(out, type);
}

static inline void cmdrec_json_close(struct cmdrec_out *out)
{
	cmdrec_put(out, "}\n", 2);
}

/* null unless @applies. */
static inline void cmdrec_json_maybe(struct cmdrec_out *out, const char *key, bool applies,
				     uint64_t value)
{
	cmdrec_json_key(out, key);
	if (applies)
		cmdrec_put_number(out, value);
	else
		cmdrec_put(out, "null", 4);
}

static inline void cmdrec_json_number(struct cmdrec_out *out, const char *key, uint64_t value)
{
	cmdrec_json_maybe(out, key, true, value);
}

static inline void cmdrec_json_bool(struct cmdrec_out *out, const char *key, bool value)
{
	cmdrec_json_key(out, key);
	cmdrec_put(out, value ? "true" : "false", value ? 4 : 5);
}

/* null for NULL, and for an empty string. */
static inline void cmdrec_json_string(struct cmdrec_out *out, const char *key, const char *text)
{
	cmdrec_json_key(out, key);
	if (text && *text)
		cmdrec_put_quoted(out, text);
	else
		cmdrec_put(out, "null", 4);
}

/* Whole lines, as docs/json.md describes them. The first adds a line for each kind of loss. */
void cmdrec_json_capture(const struct cmdrec_view *view, struct cmdrec_out *out);
void cmdrec_json_loss(struct cmdrec_out *out, enum cmdrec_loss loss, uint64_t count);
void cmdrec_json_device(const struct cmdrec_view *view, struct cmdrec_out *out,
			const struct cmdrec_device *device);
/* A command or an event, left open for more keys or to be nested. */
void cmdrec_json_open_item(const struct cmdrec_view *view, struct cmdrec_out *out,
			   const struct cmdrec_item *item);

#endif
