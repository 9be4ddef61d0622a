// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads what stands before the kernel's words in a line. Each part but a time may be missing:
 *
 *	level		time				label		the kernel's stamp
 *	<3>		[  812.500000]			web17 kernel:	[  812.500000][ T81]
 *	kern  :err   :	[Sun Mar  1 03:19:58 2026]	kernel:
 *			2026-03-01T03:19:58,5+01:00
 *			Sun 2026-03-01 03:19:58 UTC
 *			Mar 01 03:19:58.500000
 *			1772335198.500000
 *
 * /dev/kmsg has a form of its own: "3,77,812500000,-;". Each scan_*() function returns what follows
 * its part, or NULL if that is not there.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "log/message.h"

#define DIGITS	     "0123456789"
#define CAPITALS     "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define EPOCH_DIGITS 10
#define STAMP_DIGITS 9 /* of seconds: 31 years */
#define DAY_SECONDS  86400
#define LAST_SECOND  (INT64_MAX / (int64_t)CMDREC_NS_PER_S - 1)

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, " \t");
}

static const char *scan_word(const char *text, const char *word)
{
	return text && !strncmp(text, word, strlen(word)) ? text + strlen(word) : NULL;
}

static const char *scan_number(const char *text, size_t digits_max, uint64_t *value)
{
	size_t len = text ? strspn(text, DIGITS) : 0;

	if (!len || len > digits_max)
		return NULL;
	*value = strtoull(text, NULL, 10);
	return text + len;
}

static const char *scan_fraction(const char *text, uint64_t *ns)
{
	uint64_t unit = CMDREC_NS_PER_S;

	if (!text || (*text != '.' && *text != ',') || !isdigit((unsigned char)text[1]))
		return NULL;
	for (*ns = 0, text++; isdigit((unsigned char)*text); text++)
		*ns += (uint64_t)(*text - '0') * (unit /= 10);
	return text;
}

static const char *scan_seconds(const char *text, size_t digits_max, uint64_t *ns)
{
	uint64_t seconds = 0, fraction = 0;

	text = scan_fraction(scan_number(text, digits_max, &seconds), &fraction);
	if (!text || seconds > LAST_SECOND)
		return NULL;
	*ns = seconds * CMDREC_NS_PER_S + fraction;
	return text;
}

/* As in syslog, the facility is above the level. Only the kernel can log with facility 0. */
static void take_priority(struct cmdrec_message *message, uint64_t priority)
{
	message->level = priority % 8;
	message->from_program = priority >= 8;
}

static const char *scan_kmsg(const char *text, struct cmdrec_message *message)
{
	uint64_t priority = 0, sequence, us = 0;

	text = scan_word(scan_number(text, 4, &priority), ",");
	text = scan_word(scan_number(text, 19, &sequence), ",");
	text = scan_word(scan_number(text, STAMP_DIGITS + 6, &us), ",");
	if (!text || !strchr(text, ';'))
		return NULL;
	take_priority(message, priority);
	message->has_stamp = true;
	message->stamp_ns = us * 1000;
	return strchr(text, ';') + 1;
}

static const char *scan_priority(const char *text, struct cmdrec_message *message)
{
	uint64_t priority = 0;

	text = scan_word(scan_number(scan_word(text, "<"), 4, &priority), ">");
	if (text)
		take_priority(message, priority);
	return text;
}

static const char *scan_level_name(const char *text, struct cmdrec_message *message)
{
	const char *facility_end = text + strspn(text, "abcdefghijklmnopqrstuvwxyz" DIGITS);
	const char *name = scan_word(skip_blanks(facility_end), ":");

	for (uint8_t level = 0; name && cmdrec_log_level_name(level); level++) {
		const char *rest = scan_word(name, cmdrec_log_level_name(level));

		if (rest && *skip_blanks(rest) == ':') {
			message->level = level;
			message->from_program = scan_word(text, "kern") != facility_end;
			return skip_blanks(skip_blanks(rest) + 1);
		}
	}
	return NULL;
}

/* "]", or after the time since the last line, " <    0.000123>]" */
static const char *scan_bracket_end(const char *text)
{
	text = text ? skip_blanks(text) : NULL;
	if (text && *text == '<')
		text = scan_word(text + strspn(text, "< .*" DIGITS), ">");
	return scan_word(text, "]");
}

static const char *scan_stamp(const char *text, struct cmdrec_message *message)
{
	const char *caller;
	uint64_t ns = 0, id;

	text = *text == '[' ? scan_seconds(skip_blanks(text + 1), STAMP_DIGITS, &ns) : NULL;
	text = scan_bracket_end(text);
	if (!text)
		return NULL;
	message->has_stamp = true;
	message->stamp_ns = ns;
	text = skip_blanks(text);
	caller = *text == '[' ? skip_blanks(text + 1) : NULL; /* the task or the CPU: [ T81] */
	caller = scan_word(caller, "T") ?: scan_word(caller, "C");
	return scan_word(scan_number(caller, 10, &id), "]") ?: text;
}

struct date {
	struct tm tm;
	uint64_t fraction_ns;
	bool has_year, has_fraction, has_zone;
};

/* An offset, or a name. Of names only UTC's are unambiguous; others are taken to be TZ's. */
static const char *scan_zone(const char *text, struct date *date, bool may_be_named)
{
	const char *rest = *text && strchr("+-Z", *text) ? strptime(text, "%z", &date->tm) : NULL;
	size_t len;

	date->has_zone = rest;
	if (rest || !may_be_named)
		return rest ?: text;
	text = skip_blanks(text);
	if (*text == '+' || *text == '-')
		return scan_zone(text, date, false);
	len = strspn(text, CAPITALS);
	date->has_zone = len == 3 && (scan_word(text, "UTC") || scan_word(text, "GMT"));
	return text + len;
}

static const char *scan_date(const char *text, struct date *date, enum cmdrec_wall_kind *kind)
{
	static const struct {
		const char *start, *end; /* around the fraction and the zone */
		bool has_year, names_zone;
	} forms[] = {
		{ "[%a %b %d %T", " %Y", true, true }, { "%Y-%m-%dT%T", "", true, false },
		{ "%Y-%m-%d %T", "", true, false },    { "%a %Y-%m-%d %T", "", true, true },
		{ "%b %d %T", "", false, false },
	};

	for (size_t i = 0; i < sizeof(forms) / sizeof(forms[0]); i++) {
		const char *rest, *fraction_end;

		*date = (struct date){ .has_year = forms[i].has_year };
		rest = strptime(text, forms[i].start, &date->tm);
		if (!rest)
			continue;
		/* Only dmesg uses brackets, or a decimal comma. */
		*kind = *text == '[' || *rest == ',' ? CMDREC_WALL_DERIVED : CMDREC_WALL_SEEN;
		fraction_end = scan_fraction(rest, &date->fraction_ns);
		date->has_fraction = fraction_end;
		rest = scan_zone(fraction_end ?: rest, date, forms[i].names_zone);
		rest = strptime(rest, forms[i].end, &date->tm);
		return *text == '[' ? scan_bracket_end(rest) : rest;
	}
	return NULL;
}

static long offset_at(time_t seconds)
{
	struct tm tm = { 0 };

	localtime_r(&seconds, &tm);
	return tm.tm_gmtoff;
}

/*
 * mktime() would look at the zone's file for every line, and could not choose in the hour that a
 * clock repeats. There, this takes the last of the two readings that has passed by @near.
 */
static int64_t seconds_of(const struct date *date, time_t near)
{
	struct tm tm = date->tm;
	time_t as_utc = timegm(&tm), first, second;

	if (date->has_zone)
		return as_utc - date->tm.tm_gmtoff;
	first = as_utc - offset_at(as_utc - DAY_SECONDS);
	second = as_utc - offset_at(as_utc + DAY_SECONDS);
	if (first == second || second + offset_at(second) != as_utc)
		return first;
	return first + offset_at(first) != as_utc || second <= near ? second : first;
}

/* The year that puts it no later than the month after @near's. */
static void guess_year(struct date *date, time_t near)
{
	struct tm now = { 0 };

	gmtime_r(&near, &now);
	date->tm.tm_year = now.tm_year - (date->tm.tm_mon > now.tm_mon + 1) +
			   (now.tm_mon == 11 && date->tm.tm_mon == 0);
}

static const char *scan_wall(const char *text, struct cmdrec_message *message, uint64_t near_ns)
{
	time_t near = (time_t)(near_ns / CMDREC_NS_PER_S);
	enum cmdrec_wall_kind kind = CMDREC_WALL_SEEN;
	struct date date;
	int64_t seconds;

	if (strspn(text, DIGITS) == EPOCH_DIGITS) {
		text = scan_seconds(text, EPOCH_DIGITS, &message->wall_ns);
	} else {
		text = scan_date(text, &date, &kind);
		if (!text)
			return NULL;
		if (!date.has_year)
			guess_year(&date, near);
		seconds = MIN(MAX(seconds_of(&date, near), 0), LAST_SECOND);
		message->wall_ns = seconds * CMDREC_NS_PER_S + date.fraction_ns;
		message->coarse = !date.has_fraction;
		message->zoneless = !date.has_zone;
	}
	message->wall_kind = text ? kind : CMDREC_WALL_NONE;
	return text;
}

/* "web17 kernel:". A label with a process id, as in "web17 sshd[81]:", is another program's. */
static const char *scan_label(const char *text, struct cmdrec_message *message)
{
	int host_len = (int)strcspn(text, " ");
	const char *second = skip_blanks(text + host_len), *rest = scan_word(text, "kernel:");
	uint64_t pid;

	if (!rest && host_len && text[host_len - 1] != ':') {
		rest = scan_word(second, "kernel:");
		if (rest)
			snprintf(message->host, sizeof(message->host), "%.*s", host_len, text);
		second = isalpha((unsigned char)*second) ? second + strcspn(second, "[ ") : NULL;
		message->from_program |= scan_word(scan_number(scan_word(second, "["), 10, &pid),
						   "]:") != NULL;
	}
	message->labelled = rest;
	return rest;
}

static const char *scan_prefix(const char *text, struct cmdrec_message *message, uint64_t near_ns)
{
	text = scan_priority(text, message) ?: scan_level_name(text, message) ?: text;
	text = scan_stamp(text, message) ?: scan_wall(text, message, near_ns);
	if (!text)
		return NULL;
	text = skip_blanks(text);
	text = skip_blanks(scan_label(text, message) ?: text);
	text = skip_blanks(scan_stamp(text, message) ?: text);
	return scan_priority(text, message) ?: text; /* where crash puts it */
}

bool cmdrec_message_begin(struct cmdrec_message *message, const char *line, uint64_t near_ns)
{
	const char *text;

	*message = (struct cmdrec_message){ .level = CMDREC_LOG_NO_LEVEL };
	line = skip_blanks(line);
	text = scan_kmsg(line, message) ?: scan_prefix(line, message, near_ns);
	if (text)
		cmdrec_message_append(message, text);
	return text;
}
