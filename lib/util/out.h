/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Buffered output through a callback. */
#ifndef CMDREC_LIB_OUT_H
#define CMDREC_LIB_OUT_H

#include <errno.h>

#include "util/spell.h"

/* Writes it all and returns 0, or a negative errno. */
typedef int cmdrec_write_fn(void *context, const void *buf, size_t size);

struct cmdrec_out {
	cmdrec_write_fn *write;
	void *context;
	int error; /* the first one; later output is dropped, so only long loops need check it */
	size_t used;
	char buf[65536];
};

void cmdrec_put(struct cmdrec_out *out, const void *data, size_t size);
void cmdrec_puts(struct cmdrec_out *out, const char *text);
void cmdrec_printf(struct cmdrec_out *out, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* "28 00 0a" */
void cmdrec_put_hex(struct cmdrec_out *out, const void *data, size_t size);
/* Returns out->error. */
int cmdrec_flush(struct cmdrec_out *out);

/* Room for @size bytes, at most sizeof(out->buf). Fill it in, and add to out->used. */
static inline char *cmdrec_room(struct cmdrec_out *out, size_t size)
{
	if (sizeof(out->buf) - out->used < size)
		cmdrec_flush(out);
	return out->buf + out->used;
}

static inline void cmdrec_putc(struct cmdrec_out *out, char c)
{
	*cmdrec_room(out, 1) = c;
	out->used++;
}

/* Makes the output fail, for a writer that could not get the memory to say all that it should. */
static inline void cmdrec_out_of_memory(struct cmdrec_out *out)
{
	out->error = out->error ?: -ENOMEM;
}

#endif
