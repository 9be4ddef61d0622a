/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Unchecked spelling for the loops that run once a command. Each returns the end, with no NUL, and
 * may write over the seven bytes after it.
 */
#ifndef CMDREC_LIB_SPELL_H
#define CMDREC_LIB_SPELL_H

#include <stdint.h>
#include <string.h>

#define CMDREC_NS_PER_S 1000000000ULL

extern const uint64_t cmdrec_powers_of_ten[20];

static inline unsigned int cmdrec_digits(uint64_t value)
{
	/* 1233 / 4096 is log10(2), near enough to be one short at most. */
	unsigned int guess = (64 - __builtin_clzll(value | 1)) * 1233 >> 12;

	return guess + ((value | 1) >= cmdrec_powers_of_ten[guess]);
}

/* The last @digits of @value, from 1 to 8. Each step halves all the groups of digits at once. */
static inline char *cmdrec_spell_eight(char *to, uint32_t value, unsigned int digits)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007fULL;
	uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
	uint64_t tens = twos * 103 >> 10 & 0x000f000f000f000fULL;
	uint64_t text = (tens | (twos - tens * 10) << 8 | 0x3030303030303030ULL) >>
			8 * (8 - digits);

	memcpy(to, &text, sizeof(text));
	return to + digits;
}

/* The last @digits of @value, with leading zeros. */
static inline __attribute__((always_inline)) char *cmdrec_spell_digits(char *to, uint64_t value,
								       unsigned int digits)
{
	const uint64_t eight = 100000000;

	if (digits <= 8)
		return cmdrec_spell_eight(to, value % eight, digits);
	if (digits > 16)
		to = cmdrec_spell_eight(to, value / eight / eight, digits - 16);
	to = cmdrec_spell_eight(to, value / eight % eight, digits > 16 ? 8 : digits - 8);
	return cmdrec_spell_eight(to, value % eight, 8);
}

static inline char *cmdrec_spell_number(char *to, uint64_t value)
{
	return cmdrec_spell_digits(to, value, cmdrec_digits(value));
}

/* At most 12 bytes. */
char *cmdrec_spell_duration(char *to, uint64_t ns);

#endif
