// SPDX-License-Identifier: GPL-2.0-or-later
/* Buffered output through a callback. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/out.h"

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

void cmdrec_put_hex(struct cmdrec_out *out, const void *data, size_t size)
{
	const uint8_t *bytes = data;

	for (size_t i = 0; i < size; i++) {
		char *to = cmdrec_room(out, 3);

		if (i)
			*to++ = ' ';
		out->used = cmdrec_spell_hex(to, bytes[i]) - out->buf;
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
