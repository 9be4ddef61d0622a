// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads a time as people, logs and date(1) spell it. A spelling with two meanings, such as
 * 01/03/2026, is refused. Each scan_*() function returns what follows its part, or NULL.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "query/moment.h"
#include "query/query.h"
#include "util/spell.h"

#define TEXT_MAX     96
#define DIGITS	     "0123456789"
#define EPOCH_DIGITS 10 /* from 2001 to 2286. As dmesg's seconds, that would be over 31 years. */
#define DAY_NS	     (86400 * CMDREC_NS_PER_S)

#define ANY_TIME \
	"an age (10m), a wall time (03:12 or '2026-03-01 03:12:07') or dmesg's seconds (8123.5)"
#define YEAR_FIRST "a date that begins with a year of four digits, as 2026-03-01 does"
#define KNOWN_ZONE "a time zone as UTC, as an offset such as +01:00, or by its name in TZ"

/* The parts of a wall time, which come in many orders, but each only once. */
enum part {
	WEEKDAY = 0x01,
	DAY = 0x02,
	YEAR = 0x04,
	CLOCK = 0x08,
	ZONE = 0x10,
};

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " ");
}

static const char *scan_word(const char *text, const char *word)
{
	size_t len = strlen(word);

	return len && !strncasecmp(text, word, len) && !isalpha((unsigned char)text[len]) ?
		       text + len :
		       NULL;
}

/* Drops what comes along when a time is copied from a log or a web page. */
static bool tidy(char buf[TEXT_MAX], const char *text)
{
	static const char *const blanks[] = { "\t", "\r", "\n", "\u00a0", "\u202f" };
	char *to = buf;

	for (text += strspn(text, "[\"' \t"); *text; to++) {
		size_t blank = 0;

		if (to == buf + TEXT_MAX - 1)
			return false;
		for (size_t i = 0; !blank && i < sizeof(blanks) / sizeof(*blanks); i++)
			blank = strncmp(text, blanks[i], strlen(blanks[i])) ? 0 : strlen(blanks[i]);
		*to = (char)(blank ? ' ' : *text);
		text += blank ?: 1;
	}
	while (to > buf && strchr("]\"' ", to[-1]))
		to--;
	*to = '\0';
	return true;
}

/* "8123.5", "@1772335198", and an epoch in the milli-, micro- or nanoseconds of other tools. */
static bool parse_number(const char *text, struct cmdrec_moment *moment)
{
	bool marked = *text == '@';
	size_t digits = strspn(text + marked, DIGITS);

	text += marked;
	moment->kind = marked || digits >= EPOCH_DIGITS ? CMDREC_MOMENT_EPOCH : CMDREC_MOMENT_DMESG;
	if (!text[digits] && (digits == 13 || digits == 16 || digits == 19)) {
		moment->ns = strtoull(text, NULL, 10);
		for (; digits < 19; digits++)
			moment->ns *= 10;
		return true;
	}
	text = cmdrec_scan_seconds(text, &moment->ns);
	return text && !*text;
}

static const char *scan_unit(const char *text, uint64_t *ns)
{
	static const struct {
		const char *names[5];
		uint64_t ns;
	} units[] = {
		{ { "s", "sec", "secs", "second", "seconds" }, CMDREC_NS_PER_S },
		{ { "m", "min", "mins", "minute", "minutes" }, 60 * CMDREC_NS_PER_S },
		{ { "h", "hr", "hrs", "hour", "hours" }, 3600 * CMDREC_NS_PER_S },
		{ { "d", "day", "days" }, DAY_NS },
		{ { "w", "week", "weeks" }, 7 * DAY_NS },
	};

	if (scan_word(text, "m") && *text == 'M') /* a month, to systemd */
		return NULL;
	for (size_t i = 0; i < sizeof(units) / sizeof(*units); i++) {
		*ns = units[i].ns;
		for (size_t j = 0; j < 5 && units[i].names[j]; j++)
			if (scan_word(text, units[i].names[j]))
				return text + strlen(units[i].names[j]);
	}
	return NULL;
}

/* "10m", "-10m", "2 hours ago", "an hour ago", "1h 30min", "now" */
static bool parse_age(const char *text, uint64_t *ns)
{
	text += *text == '-';
	if (cmdrec_parse_duration(text, ns))
		return true;
	*ns = 0;
	if (!strcasecmp(text, "now"))
		return true;
	do {
		uint64_t billionths = CMDREC_NS_PER_S, unit_ns;

		text = scan_word(text, "a")	     ?:
			       scan_word(text, "an") ?:
						       cmdrec_scan_seconds(text, &billionths);
		text = text ? scan_unit(skip_blanks(text), &unit_ns) : NULL;
		if (!text ||
		    __builtin_add_overflow(*ns, (__uint128_t)billionths * unit_ns / CMDREC_NS_PER_S,
					   ns))
			return false;
		text = skip_blanks(text);
	} while (*text && strcasecmp(text, "ago") != 0);
	return true;
}

/* strptime(), but it leaves @tm alone if it fails, and never stops inside a number. */
static const char *scan_format(const char *text, const char *format, struct tm *tm)
{
	struct tm scanned = *tm;

	text = strptime(text, format, &scanned);
	if (!text || isdigit((unsigned char)*text))
		return NULL;
	*tm = scanned;
	return text;
}

static const char *scan_fraction(const char *text, uint64_t *ns)
{
	uint64_t worth = CMDREC_NS_PER_S;

	if ((*text != '.' && *text != ',') || !isdigit((unsigned char)text[1]))
		return text;
	for (text++; isdigit((unsigned char)*text); text++)
		*ns += (uint64_t)(*text - '0') * (worth /= 10);
	return text;
}

/* "03:19", "03:19:58,5", "3:19 PM", "3am" */
static const char *scan_clock(const char *text, struct cmdrec_moment *moment)
{
	struct tm tm = moment->tm;
	const char *rest = scan_format(text, "%H:%M:%S", &tm), *half;
	uint64_t ns = 0;

	rest = rest ? scan_fraction(rest, &ns) : scan_format(text, "%H:%M", &tm);
	text = rest ?: scan_format(text, "%H", &tm);
	if (!text)
		return NULL;
	text = skip_blanks(text);
	half = scan_word(text, "am") ?: scan_word(text, "pm");
	if (half ? tm.tm_hour < 1 || tm.tm_hour > 12 : !rest)
		return NULL;
	if (half)
		tm.tm_hour = tm.tm_hour % 12 + (tolower((unsigned char)*text) == 'p' ? 12 : 0);
	moment->tm = tm;
	moment->ns = ns;
	return half ?: rest;
}

static const char *scan_day(const char *text, struct cmdrec_moment *moment)
{
	struct tm *tm = &moment->tm;
	const char *rest = scan_word(text, "yesterday");

	if (rest || scan_word(text, "today")) {
		moment->kind = CMDREC_MOMENT_DAYS_AGO;
		moment->days_ago = !!rest;
		return rest ?: scan_word(text, "today");
	}
	if (strspn(text, DIGITS) == 4) {
		rest = scan_format(text, "%Y-%m-%d", tm) ?: scan_format(text, "%Y/%m/%d", tm);
		if (rest)
			moment->kind = CMDREC_MOMENT_DATE;
		return rest ? rest + (toupper((unsigned char)*rest) == 'T') : NULL;
	}
	rest = scan_format(text, "%b %d", tm) ?: scan_format(text, "%d %b", tm);
	if (rest)
		moment->kind = CMDREC_MOMENT_DAY_OF_YEAR;
	return rest;
}

/* Other names are refused: IST and CST each mean several zones. */
static const char *scan_zone(const char *text, struct cmdrec_moment *moment)
{
	const char *rest = scan_word(text, "UTC") ?: scan_word(text, "GMT") ?: scan_word(text, "Z");
	struct tm zone = { 0 };

	if (rest && (*rest == '+' || *rest == '-'))
		text = rest;
	if (*text == '+' || *text == '-')
		rest = scan_format(text, "%z", &zone);
	if (rest) {
		moment->has_offset = true;
		moment->offset = zone.tm_gmtoff;
		return rest;
	}
	tzset();
	for (int summer = 0; summer < 2 && !rest; summer++) {
		rest = scan_word(text, tzname[summer]);
		moment->tm.tm_isdst = rest ? summer : -1;
	}
	return rest;
}

/* The next part, which must be none of those @seen. */
static const char *scan_part(const char *text, struct cmdrec_moment *moment, unsigned int *seen)
{
	const char *rest = NULL;
	struct tm unused = { 0 };
	enum part part = 0;

	if (!*seen) {
		rest = scan_format(text, "%a", &unused);
		part = WEEKDAY;
	}
	if (!rest && !(*seen & DAY)) {
		rest = scan_day(text, moment);
		part = DAY;
	}
	if (!rest && moment->kind == CMDREC_MOMENT_DAY_OF_YEAR && strspn(text, DIGITS) == 4) {
		rest = scan_format(text, "%Y", &moment->tm);
		moment->kind = CMDREC_MOMENT_DATE;
		part = YEAR;
	}
	if (!rest && !(*seen & CLOCK)) {
		rest = scan_clock(scan_word(text, "at") ?: text, moment);
		part = CLOCK;
	}
	if (!rest && *seen & (DAY | CLOCK) && !(*seen & ZONE)) {
		rest = scan_zone(text, moment);
		part = ZONE;
	}
	*seen |= rest ? part : 0;
	return rest;
}

/* Not the 30th of February. A day with no year may be in a leap year. */
static bool is_in_calendar(const struct cmdrec_moment *moment)
{
	struct tm day = { .tm_year = moment->kind == CMDREC_MOMENT_DATE ? moment->tm.tm_year : 100,
			  .tm_mon = moment->tm.tm_mon,
			  .tm_mday = moment->tm.tm_mday };

	timegm(&day);
	return day.tm_mday == moment->tm.tm_mday;
}

static const char *why_not_a_part(const char *text, unsigned int seen)
{
	size_t digits = strspn(text, DIGITS);

	if (!(seen & DAY) && digits && digits < 4 && text[digits] && strchr("-/.", text[digits]) &&
	    strchr(text + digits + 1, text[digits]))
		return YEAR_FIRST;
	return seen & CLOCK && !(seen & ZONE) && isupper((unsigned char)*text) ? KNOWN_ZONE :
										 ANY_TIME;
}

static const char *parse_wall(const char *text, struct cmdrec_moment *moment)
{
	unsigned int seen = 0;

	*moment = (struct cmdrec_moment){ CMDREC_MOMENT_TIME_OF_DAY, .tm.tm_isdst = -1 };
	while (*text) {
		const char *rest = scan_part(text, moment, &seen);

		if (!rest)
			return why_not_a_part(text, seen);
		text = rest + strspn(rest, ", ");
	}
	if (!(seen & DAY))
		return seen & CLOCK && !(seen & WEEKDAY) ? NULL : ANY_TIME;
	return moment->kind == CMDREC_MOMENT_DAYS_AGO || is_in_calendar(moment) ? NULL : ANY_TIME;
}

const char *cmdrec_parse_moment(const char *text, struct cmdrec_moment *moment)
{
	char buf[TEXT_MAX];

	*moment = (struct cmdrec_moment){ 0 };
	if (!tidy(buf, text))
		return ANY_TIME;
	if (parse_number(buf, moment))
		return NULL;
	moment->kind = CMDREC_MOMENT_AGE;
	return parse_age(buf, &moment->ns) ? NULL : parse_wall(buf, moment);
}
