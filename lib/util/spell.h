/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Numbers, durations, sizes and untrusted strings, as every view spells them. */
#ifndef CMDREC_LIB_SPELL_H
#define CMDREC_LIB_SPELL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define CMDREC_NS_PER_S	 1000000000ULL
#define CMDREC_VALUE_MAX 64

/* These return @buf. */
char *cmdrec_duration_words(char buf[CMDREC_VALUE_MAX], uint64_t ns); /* 212us, 1.93s */
char *cmdrec_size_words(char buf[CMDREC_VALUE_MAX], uint64_t bytes);  /* 4 KiB, 1.5 GiB */

/*
 * Copies a fixed field up to its first NUL into @buf, which has room for 4 * @size + 1 bytes.
 * Control characters, bidirectional overrides and invalid UTF-8 become \xNN.
 */
char *cmdrec_clean_string(char *buf, const char *field, size_t size);

/* A sentence that is put together from parts, and cut short if it outgrows its buffer. */
struct cmdrec_words {
	char *buf;
	size_t size, used;
};

/* @separator is left out before the first part. */
void cmdrec_words_add(struct cmdrec_words *words, const char *separator, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* "EIO" */
void cmdrec_words_add_errno(struct cmdrec_words *words, const char *separator, int error);

/*
 * The cmdrec_spell_*() functions are for code that runs once a command, where printf() is too
 * slow. Each writes at most 20 bytes at @to, adds no NUL, and returns the end of what it wrote.
 */
char *cmdrec_spell_duration(char *to, uint64_t ns);

/* The last @digits of @value, with leading zeros. */
static inline char *cmdrec_spell_digits(char *to, uint64_t value, unsigned int digits)
{
	for (char *at = to + digits; at > to; value /= 10)
		*--at = (char)('0' + value % 10);
	return to + digits;
}

static inline char *cmdrec_spell_number(char *to, uint64_t value)
{
	unsigned int digits = 1;

	for (uint64_t power = 1; power <= value / 10; power *= 10)
		digits++;
	return cmdrec_spell_digits(to, value, digits);
}

static inline char *cmdrec_spell_hex(char *to, uint8_t byte)
{
	*to++ = "0123456789abcdef"[byte >> 4];
	*to++ = "0123456789abcdef"[byte & 0xf];
	return to;
}

#endif
