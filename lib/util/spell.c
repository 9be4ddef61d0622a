// SPDX-License-Identifier: GPL-2.0-or-later
/* Numbers, durations, sizes and untrusted strings, as every view spells them. */
#include <stdarg.h>
#include <stdio.h>

#include "util/spell.h"

/* Three figures, rounded down: an age must not be overstated. */
static char *spell_hundredths(char *to, uint32_t hundredths)
{
	to = cmdrec_spell_number(to, hundredths / 100);
	if (hundredths >= 10000)
		return to;
	*to++ = '.';
	if (hundredths >= 1000)
		return cmdrec_spell_digits(to, hundredths / 10, 1);
	return cmdrec_spell_digits(to, hundredths, 2);
}

static char *spell_two_units(char *to, uint64_t count, unsigned int per, const char units[2])
{
	to = cmdrec_spell_number(to, count / per);
	*to++ = units[0];
	to = cmdrec_spell_digits(to, count % per, 2);
	*to++ = units[1];
	return to;
}

char *cmdrec_spell_duration(char *to, uint64_t ns)
{
	uint64_t seconds;

	if (ns < 1000)
		return mempcpy(cmdrec_spell_number(to, ns), "ns", 2);
	if (ns < 1000000)
		return mempcpy(cmdrec_spell_number(to, ns / 1000), "us", 2);
	if (ns < CMDREC_NS_PER_S)
		return mempcpy(spell_hundredths(to, ns / 10000), "ms", 2);
	seconds = ns / CMDREC_NS_PER_S;
	if (seconds < 600)
		return mempcpy(spell_hundredths(to, ns / 10000000), "s", 1);
	if (seconds < 3600)
		return spell_two_units(to, seconds, 60, "ms");
	if (seconds < 48ULL * 3600)
		return spell_two_units(to, seconds / 60, 60, "hm");
	return spell_two_units(to, seconds / 3600, 24, "dh");
}

char *cmdrec_duration_words(char buf[CMDREC_VALUE_MAX], uint64_t ns)
{
	*cmdrec_spell_duration(buf, ns) = '\0';
	return buf;
}

char *cmdrec_size_words(char buf[CMDREC_VALUE_MAX], uint64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
	unsigned int unit = (63 - __builtin_clzll(bytes | 1)) / 10;
	double size = (double)bytes / (double)(1ULL << 10 * unit);
	unsigned int tenths = (unsigned int)(size * 10 + 0.5);

	snprintf(buf, CMDREC_VALUE_MAX, "%.*f %s", tenths % 10 && tenths < 1000, size, units[unit]);
	return buf;
}

void cmdrec_words_add(struct cmdrec_words *words, const char *separator, const char *format, ...)
{
	va_list args;

	if (words->used + strlen(separator) + 1 >= words->size)
		return;
	if (words->used)
		words->used = stpcpy(words->buf + words->used, separator) - words->buf;
	va_start(args, format);
	vsnprintf(words->buf + words->used, words->size - words->used, format, args);
	va_end(args);
	words->used += strlen(words->buf + words->used);
}

void cmdrec_words_add_errno(struct cmdrec_words *words, const char *separator, int error)
{
	const char *name = strerrorname_np(error);

	if (name)
		cmdrec_words_add(words, separator, "%s", name);
	else
		cmdrec_words_add(words, separator, "errno %d", error);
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
		to = cmdrec_spell_hex(stpcpy(to, "\\x"), *from++);
	}
	*to = '\0';
	return buf;
}
