// SPDX-License-Identifier: GPL-2.0-or-later
/* The times that --since and --until take: an age, the kernel log's seconds, or the wall's time. */
#include <string.h>
#include <time.h>

#include "query/select.h"
#include "capture/time_words.h"

#define LAST_SECOND (INT64_MAX / (int64_t)CMDREC_NS_PER_S - 1)

struct wall_time {
	struct tm tm;
	uint64_t fraction_ns;
	bool has_date, has_zone;
};

/* "123.456", or as dmesg prints it: "[  123.456]" */
static bool parse_dmesg(const char *text, uint64_t *ns)
{
	text = cmdrec_scan_seconds(text + strspn(text, "[ "), ns);
	return text && (!*text || !strcmp(text, "]"));
}

static const char *scan_time_of_day(const char *text, struct wall_time *wall)
{
	text = strptime(text, "%H:%M", &wall->tm);
	if (text && *text == ':') {
		text = strptime(text, ":%S", &wall->tm);
		if (text && *text == '.')
			text = cmdrec_scan_seconds(text, &wall->fraction_ns);
	}
	return text;
}

static bool parse_wall(const char *text, struct wall_time *wall)
{
	const char *rest = strptime(text, "%Y-%m-%d", &wall->tm);
	struct tm normal = wall->tm;

	wall->has_date = rest;
	if (!rest) {
		rest = scan_time_of_day(text, wall);
		return rest && !*rest;
	}
	timegm(&normal);
	if (normal.tm_mday != wall->tm.tm_mday) /* the 30th of February */
		return false;
	if (*rest == 'T' || *rest == ' ')
		rest = scan_time_of_day(rest + 1, wall);
	if (rest && *rest) {
		rest = strptime(rest, "%z", &wall->tm);
		wall->has_zone = true;
	}
	return rest && !*rest;
}

static uint64_t epoch_ns(struct wall_time wall)
{
	long zone = wall.tm.tm_gmtoff;
	int64_t seconds;

	wall.tm.tm_isdst = -1;
	seconds = wall.has_zone ? timegm(&wall.tm) - zone : mktime(&wall.tm);
	if (seconds < 0)
		return 0;
	return (seconds < LAST_SECOND ? seconds : LAST_SECOND) * CMDREC_NS_PER_S + wall.fraction_ns;
}

/* The nearest day to @from_ns, in the direction of @step, on which that time comes. */
static uint64_t find_day(struct wall_time wall, uint64_t from_ns, int step)
{
	time_t seconds = (time_t)(from_ns / CMDREC_NS_PER_S);
	struct tm day = { 0 };
	uint64_t ns;

	localtime_r(&seconds, &day);
	wall.tm.tm_year = day.tm_year;
	wall.tm.tm_mon = day.tm_mon;
	wall.tm.tm_mday = day.tm_mday;
	ns = epoch_ns(wall);
	if (step < 0 ? ns <= from_ns : ns >= from_ns)
		return ns;
	wall.tm.tm_mday += step;
	return epoch_ns(wall);
}

/*
 * The day of an --until that has no --since: the last time that it came before the capture. If
 * recording had not begun by then, the user may mean the next time, so take that if it is nearer.
 */
static uint64_t find_end(const struct wall_time *wall, const struct cmdrec_capture *cap)
{
	uint64_t origin_ns = cmdrec_wall_ns(cap, cmdrec_origin_ns(cap));
	uint64_t loaded_ns = cmdrec_wall_ns(cap, cap->info.loaded_ns);
	uint64_t last_ns = find_day(*wall, origin_ns, -1), next_ns = find_day(*wall, origin_ns, 1);

	return last_ns < loaded_ns && next_ns - origin_ns < loaded_ns - last_ns ? next_ns : last_ns;
}

/* "10m", or "-10m" */
static bool parse_age(const char *text, uint64_t *ns)
{
	return cmdrec_parse_duration(text + (*text == '-'), ns);
}

bool cmdrec_is_when(const char *text)
{
	struct wall_time wall = { 0 };
	uint64_t ns;

	return parse_dmesg(text, &ns) || parse_age(text, &ns) || parse_wall(text, &wall);
}

enum role {
	START,
	END_AFTER_START,
	END_ALONE
};

/* @text as a time since boot. Its @role decides which day a bare time of day is on. */
static uint64_t resolve(const struct cmdrec_view *view, const char *text, enum role role)
{
	const struct cmdrec_capture *cap = view->cap;
	uint64_t origin_ns = cmdrec_origin_ns(cap), ns;
	struct wall_time wall = { 0 };

	if (parse_dmesg(text, &ns))
		return cmdrec_from_dmesg_ns(cap, ns);
	if (parse_age(text, &ns))
		return origin_ns > ns ? origin_ns - ns : 0;
	parse_wall(text, &wall);
	if (wall.has_date)
		ns = epoch_ns(wall);
	else if (role == START)
		ns = find_day(wall, cmdrec_wall_ns(cap, origin_ns), -1);
	else if (role == END_AFTER_START)
		ns = find_day(wall, cmdrec_wall_ns(cap, view->since_ns), 1);
	else
		ns = find_end(&wall, cap);
	return cmdrec_from_wall_ns(cap, ns);
}

enum cmdrec_status cmdrec_select_times(struct cmdrec_view *view, const struct cmdrec_query *query,
				       struct cmdrec_error *err)
{
	if (query->since)
		view->since_ns = resolve(view, query->since, START);
	if (query->until)
		view->until_ns = resolve(view, query->until,
					 query->since ? END_AFTER_START : END_ALONE);
	if (view->since_ns > view->until_ns)
		return cmdrec_fail(err, CMDREC_USAGE, "--since %s is later than --until %s",
				   query->since, query->until);
	return CMDREC_DONE;
}
