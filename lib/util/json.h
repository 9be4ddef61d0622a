/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writes JSON as it goes, with the commas and brackets that the nesting calls for.
 *
 * Start with { .out = out }. Each call adds one value to the innermost open object or array.
 * @key is the value's name in an object, and is written without escapes. It is NULL in an array
 * and for the outermost value.
 */
#ifndef CMDREC_LIB_UTIL_JSON_H
#define CMDREC_LIB_UTIL_JSON_H

#include "util/out.h"

struct cmdrec_json {
	struct cmdrec_out *out;
	bool needs_comma;
	uint64_t arrays; /* a bit for each open level, the innermost lowest: set for an array */
};

/* Each opens a level, of at most 64, and cmdrec_json_end() closes the innermost. */
void cmdrec_json_object(struct cmdrec_json *json, const char *key);
void cmdrec_json_array(struct cmdrec_json *json, const char *key);
void cmdrec_json_end(struct cmdrec_json *json);
/* Opens an object if it @applies, and otherwise writes null. Returns @applies. */
bool cmdrec_json_maybe_object(struct cmdrec_json *json, const char *key, bool applies);
/* Closes the outermost level and ends the line. The next value starts a new document. */
void cmdrec_json_end_line(struct cmdrec_json *json);
/* Puts the value that follows on a new line, unless it is the first of its level. */
void cmdrec_json_wrap(struct cmdrec_json *json);

void cmdrec_json_null(struct cmdrec_json *json, const char *key);
void cmdrec_json_bool(struct cmdrec_json *json, const char *key, bool value);
void cmdrec_json_number(struct cmdrec_json *json, const char *key, uint64_t value);
/* A number if it @applies, and otherwise null. */
void cmdrec_json_maybe(struct cmdrec_json *json, const char *key, bool applies, uint64_t value);
/* @text must be valid UTF-8. What is written is also safe inside an HTML script element. */
void cmdrec_json_text(struct cmdrec_json *json, const char *key, const char *text);
/* The same, but null if @text is NULL or empty. */
void cmdrec_json_string(struct cmdrec_json *json, const char *key, const char *text);
/* For any other value, such as a fraction: the caller writes it to the output that is returned. */
struct cmdrec_out *cmdrec_json_key(struct cmdrec_json *json, const char *key);

#endif
