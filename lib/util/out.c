// SPDX-License-Identifier: GPL-2.0-or-later
/* Buffered output, and the making of strings that are safe to print. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/out.h"
#include "util/spell.h"

static const char hex_digits[] = "0123456789abcdef";

int cmdrec_flush(struct cmdrec_out *out)
{
	if (out->used && !out->error)
		out->error = out->write(out->context, out->buf, out->used);
	out->used = 0;
	return out->error;
}

void cmdrec_put(struct cmdrec_out *out, const void *data, size_t size)
{
	if (size <= sizeof(out->buf)) {
		memcpy(cmdrec_room(out, size), data, size);
		out->used += size;
	} else if (!cmdrec_flush(out)) {
		out->error = out->write(out->context, data, size);
	}
}

void cmdrec_puts(struct cmdrec_out *out, const char *text)
{
	cmdrec_put(out, text, strlen(text));
}

void cmdrec_put_number(struct cmdrec_out *out, uint64_t value)
{
	out->used = cmdrec_spell_number(cmdrec_room(out, 32), value) - out->buf;
}

void cmdrec_put_hex(struct cmdrec_out *out, const void *data, size_t size)
{
	const uint8_t *bytes = data;

	for (size_t i = 0; i < size; i++) {
		char *to = cmdrec_room(out, 3);

		if (i)
			*to++ = ' ';
		*to++ = hex_digits[bytes[i] >> 4];
		*to++ = hex_digits[bytes[i] & 0xf];
		out->used = to - out->buf;
	}
}

void cmdrec_printf(struct cmdrec_out *out, const char *format, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, format);
	len = vasprintf(&text, format, args);
	va_end(args);
	if (len >= 0) {
		cmdrec_put(out, text, len);
		free(text);
	} else if (!out->error) {
		out->error = -ENOMEM;
	}
}

void cmdrec_put_quoted(struct cmdrec_out *out, const char *text)
{
	cmdrec_put(out, "\"", 1);
	for (const uint8_t *c = (const uint8_t *)text; *c; c++) {
		char *to = cmdrec_room(out, 6);

		if (*c < ' ' || *c == '<' || *c == '&') {
			to = mempcpy(to, "\\u00", 4);
			*to++ = hex_digits[*c >> 4];
			*to++ = hex_digits[*c & 0xf];
		} else {
			if (*c == '"' || *c == '\\')
				*to++ = '\\';
			*to++ = (char)*c;
		}
		out->used = to - out->buf;
	}
	cmdrec_put(out, "\"", 1);
}

/* Controls, line separators, and what reorders or hides the text around it. */
static bool is_unsafe(uint32_t code)
{
	return code < 0xa0 || code == 0x61c || (code >= 0x200b && code <= 0x200f) ||
	       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2060 && code <= 0x206f) ||
	       (code >= 0xd800 && code <= 0xdfff) || code == 0xfeff || (code & 0xfffe) == 0xfffe ||
	       code > 0x10ffff;
}

/* The length of the harmless multibyte character at @bytes, or 0. */
static size_t safe_length(const uint8_t *bytes, size_t size)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t len = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & 0x7f >> len;

	if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || len > size)
		return 0;
	for (size_t i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	return code < least[len] || is_unsafe(code) ? 0 : len;
}

char *cmdrec_clean_string(char *buf, const char *field, size_t size)
{
	const uint8_t *from = (const uint8_t *)field, *end = from + size;
	char *to = buf;

	while (from < end && *from) {
		size_t len;

		if (*from >= ' ' && *from <= '~') {
			*to++ = (char)*from++;
			continue;
		}
		len = safe_length(from, end - from);
		if (len) {
			to = mempcpy(to, from, len);
			from += len;
			continue;
		}
		to = mempcpy(to, "\\x", 2);
		*to++ = hex_digits[*from >> 4];
		*to++ = hex_digits[*from++ & 0xf];
	}
	*to = '\0';
	return buf;
}
