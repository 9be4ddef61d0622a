/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Buffered output through a callback, and the spelling of values that all views share. */
#ifndef CMDREC_LIB_OUT_H
#define CMDREC_LIB_OUT_H

#include "capture/capture.h"

/* Writes it all and returns 0, or a negative errno. */
typedef int cmdrec_write_fn(void *context, const void *buf, size_t size);

struct cmdrec_out {
	cmdrec_write_fn *write;
	void *context;
	int error; /* the first; later output is dropped, so only long loops need look */
	size_t used;
	char buf[65536];
};

void cmdrec_put(struct cmdrec_out *out, const void *data, size_t size);
void cmdrec_puts(struct cmdrec_out *out, const char *text);
void cmdrec_put_number(struct cmdrec_out *out, uint64_t value);
void cmdrec_printf(struct cmdrec_out *out, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
/* A cleaned string in quotes, safe in JSON and inside an HTML script element. */
void cmdrec_put_quoted(struct cmdrec_out *out, const char *text);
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

/*
 * Copies a fixed field up to its first NUL into @buf, which has room for 4 * @size + 1 bytes.
 * Control characters, bidirectional overrides and invalid UTF-8 become \xNN.
 */
char *cmdrec_clean_string(char *buf, const char *field, size_t size);

enum cmdrec_clock {
	CMDREC_CLOCK_WALL,
	CMDREC_CLOCK_DMESG,
	CMDREC_CLOCK_RELATIVE
};

#define CMDREC_VALUE_MAX 64

/* These return @buf. A time has @digits after the point; wall time is local, and has no date. */
char *cmdrec_time_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			enum cmdrec_clock clock, uint64_t time_ns, int digits);
char *cmdrec_date_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			uint64_t time_ns); /* 2026-03-01 */
/* A time as above, after its date if that is not the capture's. */
char *cmdrec_dated_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			 enum cmdrec_clock clock, uint64_t time_ns, int digits);
/* When the capture was taken: 2026-03-01 03:20:00 +0000. */
char *cmdrec_taken_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap);
char *cmdrec_duration_words(char buf[CMDREC_VALUE_MAX], uint64_t ns); /* 212us, 1.93s */
char *cmdrec_size_words(char buf[CMDREC_VALUE_MAX], uint64_t bytes);  /* 4 KiB, 1.5 GiB */

#endif
