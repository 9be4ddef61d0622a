// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes JSON as it goes. */
#include "util/json.h"

struct cmdrec_out *cmdrec_json_key(struct cmdrec_json *json, const char *key)
{
	if (json->needs_comma)
		cmdrec_putc(json->out, ',');
	if (key) {
		cmdrec_putc(json->out, '"');
		cmdrec_puts(json->out, key);
		cmdrec_puts(json->out, "\":");
	}
	json->needs_comma = true;
	return json->out;
}

static void open_level(struct cmdrec_json *json, const char *key, bool array)
{
	cmdrec_putc(cmdrec_json_key(json, key), array ? '[' : '{');
	json->arrays = json->arrays << 1 | array;
	json->needs_comma = false;
}

void cmdrec_json_object(struct cmdrec_json *json, const char *key)
{
	open_level(json, key, false);
}

bool cmdrec_json_maybe_object(struct cmdrec_json *json, const char *key, bool applies)
{
	(applies ? cmdrec_json_object : cmdrec_json_null)(json, key);
	return applies;
}

void cmdrec_json_array(struct cmdrec_json *json, const char *key)
{
	open_level(json, key, true);
}

void cmdrec_json_end(struct cmdrec_json *json)
{
	cmdrec_putc(json->out, json->arrays & 1 ? ']' : '}');
	json->arrays >>= 1;
	json->needs_comma = true;
}

void cmdrec_json_end_line(struct cmdrec_json *json)
{
	cmdrec_json_end(json);
	cmdrec_putc(json->out, '\n');
	json->needs_comma = false;
}

void cmdrec_json_wrap(struct cmdrec_json *json)
{
	if (json->needs_comma)
		cmdrec_puts(json->out, ",\n");
	json->needs_comma = false;
}

void cmdrec_json_null(struct cmdrec_json *json, const char *key)
{
	cmdrec_puts(cmdrec_json_key(json, key), "null");
}

void cmdrec_json_bool(struct cmdrec_json *json, const char *key, bool value)
{
	cmdrec_puts(cmdrec_json_key(json, key), value ? "true" : "false");
}

void cmdrec_json_number(struct cmdrec_json *json, const char *key, uint64_t value)
{
	struct cmdrec_out *out = cmdrec_json_key(json, key);

	out->used = cmdrec_spell_number(cmdrec_room(out, CMDREC_VALUE_MAX), value) - out->buf;
}

void cmdrec_json_maybe(struct cmdrec_json *json, const char *key, bool applies, uint64_t value)
{
	if (applies)
		cmdrec_json_number(json, key, value);
	else
		cmdrec_json_null(json, key);
}

void cmdrec_json_text(struct cmdrec_json *json, const char *key, const char *text)
{
	struct cmdrec_out *out = cmdrec_json_key(json, key);

	cmdrec_putc(out, '"');
	for (; *text; text++) {
		if ((uint8_t)*text < ' ' || *text == '<' || *text == '&')
			cmdrec_printf(out, "\\u%04x", *text);
		else if (*text == '"' || *text == '\\')
			cmdrec_printf(out, "\\%c", *text);
		else
			cmdrec_putc(out, *text);
	}
	cmdrec_putc(out, '"');
}

void cmdrec_json_string(struct cmdrec_json *json, const char *key, const char *text)
{
	if (text && *text)
		cmdrec_json_text(json, key, text);
	else
		cmdrec_json_null(json, key);
}
