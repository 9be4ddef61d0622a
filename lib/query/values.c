// SPDX-License-Identifier: GPL-2.0-or-later
/* Numbers, durations and sizes as users write them. */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "query/query.h"
#include "util/spell.h"

static const char *scan_number(const char *text, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return NULL;
	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	return errno ? NULL : end;
}

bool cmdrec_parse_number(const char *text, uint64_t *value)
{
	text = scan_number(text, value);
	return text && !*text;
}

/* The 8 of 100+8, as the list writes an extent. A count of 0 stands for the first block alone. */
static const char *scan_count(const char *text, struct cmdrec_span *span)
{
	uint64_t count = 0;

	text = scan_number(text, &count);
	return count && __builtin_add_overflow(span->first, count - 1, &span->last) ? NULL : text;
}

bool cmdrec_parse_span(const char *text, struct cmdrec_span *span)
{
	span->given = true;
	text = scan_number(text, &span->first);
	span->last = span->first;
	if (text && *text == '-')
		text = scan_number(text + 1, &span->last);
	else if (text && *text == '+')
		text = scan_count(text + 1, span);
	return text && !*text && span->first <= span->last;
}

const char *cmdrec_scan_seconds(const char *text, uint64_t *ns)
{
	const char *start = text;
	uint64_t whole = 0, fraction = 0;

	for (; isdigit((unsigned char)*text); text++) {
		whole = whole * 10 + (*text - '0');
		if (whole >= UINT64_MAX / CMDREC_NS_PER_S)
			return NULL;
	}
	if (*text == '.' && isdigit((unsigned char)text[1])) {
		uint64_t worth = CMDREC_NS_PER_S;

		for (text++; isdigit((unsigned char)*text); text++) {
			worth /= 10;
			fraction += worth * (*text - '0');
		}
	}
	*ns = whole * CMDREC_NS_PER_S + fraction;
	return text == start ? NULL : text;
}

static const char *scan_unit(const char *text, uint64_t *ns)
{
	static const struct {
		const char *name;
		uint64_t ns;
	} units[] = {
		{ "ns", 1 },
		{ "us", 1000 },
		{ "ms", 1000000 },
		{ "s", CMDREC_NS_PER_S },
		{ "min", 60 * CMDREC_NS_PER_S },
		{ "m", 60 * CMDREC_NS_PER_S },
		{ "h", 3600 * CMDREC_NS_PER_S },
		{ "d", 86400 * CMDREC_NS_PER_S },
	};

	for (size_t i = 0; i < sizeof(units) / sizeof(units[0]); i++) {
		*ns = units[i].ns;
		if (!strncmp(text, units[i].name, strlen(units[i].name)))
			return text + strlen(units[i].name);
	}
	return NULL;
}

bool cmdrec_parse_duration(const char *text, uint64_t *ns)
{
	*ns = 0;
	if (!strcmp(text, "0"))
		return true;
	do {
		uint64_t billionths, unit_ns;

		text = cmdrec_scan_seconds(text, &billionths);
		if (text)
			text = scan_unit(text, &unit_ns);
		if (!text ||
		    __builtin_add_overflow(*ns, (__uint128_t)billionths * unit_ns / CMDREC_NS_PER_S,
					   ns))
			return false;
	} while (*text);
	return true;
}

bool cmdrec_parse_size(const char *text, uint64_t *bytes)
{
	static const char units[] = "KMGT";
	const char *unit;

	text = scan_number(text, bytes);
	if (!text || !*text)
		return text;
	unit = strchr(units, toupper((unsigned char)*text++));
	if (!unit || (*text && strcmp(text, "B") != 0 && strcmp(text, "iB") != 0))
		return false;
	return !__builtin_mul_overflow(*bytes, 1ULL << 10 * (unit - units + 1), bytes);
}
