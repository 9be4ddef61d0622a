/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Unchecked spelling for the loops that run once a command. Each returns the end, with no NUL. */
#ifndef CMDREC_LIB_SPELL_H
#define CMDREC_LIB_SPELL_H

#include <stdint.h>
#include <string.h>

#define CMDREC_NS_PER_S 1000000000ULL

extern const char cmdrec_digit_pairs[201];
extern const uint64_t cmdrec_powers_of_ten[20];

static inline unsigned int cmdrec_digits(uint64_t value)
{
	/* 1233 / 4096 is log10(2), near enough to be one short at most. */
	unsigned int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + ((value | 1) >= cmdrec_powers_of_ten[guess]);
}

/* The last @digits of @value, with leading zeros. */
static inline char *cmdrec_spell_digits(char *to, uint64_t value, unsigned int digits)
{
	unsigned int left = digits;

	for (; left >= 2; left -= 2, value /= 100)
		memcpy(to + left - 2, cmdrec_digit_pairs + value % 100 * 2, 2);
	if (left)
		*to = (char)('0' + value % 10);
	return to + digits;
}

static inline char *cmdrec_spell_number(char *to, uint64_t value)
{
	return cmdrec_spell_digits(to, value, cmdrec_digits(value));
}

/* At most 12 bytes. */
char *cmdrec_spell_duration(char *to, uint64_t ns);

#endif
