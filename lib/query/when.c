// SPDX-License-Identifier: GPL-2.0-or-later
/* Places the times of --since and --until in a capture, which supplies the day or year they lack. */
#include "capture/time_words.h"
#include "query/moment.h"
#include "query/select.h"

#define LAST_SECOND    (INT64_MAX / (int64_t)CMDREC_NS_PER_S - 1)
#define HALF_A_YEAR_NS (183ULL * 86400 * CMDREC_NS_PER_S)

/* One end of the selected times. A time before the boot is 0 on the records' clock. */
struct bound {
	uint64_t time_ns, wall_ns;
	enum cmdrec_moment_kind kind;
};

static uint64_t epoch_ns(struct cmdrec_moment moment)
{
	int64_t seconds = moment.has_offset ? timegm(&moment.tm) - moment.offset :
					      mktime(&moment.tm);

	if (seconds < 0)
		return 0;
	return (seconds < LAST_SECOND ? seconds : LAST_SECOND) * CMDREC_NS_PER_S + moment.ns;
}

/* The date at @wall_ns, in the zone of @moment. */
static struct tm date_at(const struct cmdrec_moment *moment, uint64_t wall_ns)
{
	time_t seconds = (time_t)(wall_ns / CMDREC_NS_PER_S) + moment->offset;
	struct tm date = { 0 };

	(moment->has_offset ? gmtime_r : localtime_r)(&seconds, &date);
	return date;
}

/* That time of day, so many @days after the day of @from_ns. */
static uint64_t on_day(struct cmdrec_moment moment, uint64_t from_ns, int days)
{
	struct tm date = date_at(&moment, from_ns);

	moment.tm.tm_year = date.tm_year;
	moment.tm.tm_mon = date.tm_mon;
	moment.tm.tm_mday = date.tm_mday + days;
	return epoch_ns(moment);
}

/* The nearest day to @from_ns, in the direction of @step, on which that time comes. */
static uint64_t find_day(const struct cmdrec_moment *moment, uint64_t from_ns, int step)
{
	uint64_t ns = on_day(*moment, from_ns, 0);

	return (step < 0 ? ns <= from_ns : ns >= from_ns) ? ns : on_day(*moment, from_ns, step);
}

/* A log's dates have no year. Take the one that puts the day nearest to @now_ns. */
static uint64_t find_year(struct cmdrec_moment moment, uint64_t now_ns)
{
	uint64_t ns;

	moment.tm.tm_year = date_at(&moment, now_ns).tm_year;
	ns = epoch_ns(moment);
	if (ns > now_ns + HALF_A_YEAR_NS)
		moment.tm.tm_year--;
	else if (ns + HALF_A_YEAR_NS < now_ns)
		moment.tm.tm_year++;
	return epoch_ns(moment);
}

/*
 * The day of an --until that has no --since: the last time that it came before the capture. If
 * recording had not begun by then, the user may mean the next time, so take that if it is nearer.
 */
static uint64_t find_end(const struct cmdrec_moment *moment, uint64_t now_ns, uint64_t begun_ns)
{
	uint64_t last_ns = find_day(moment, now_ns, -1), next_ns = find_day(moment, now_ns, 1);

	return last_ns < begun_ns && next_ns - now_ns < begun_ns - last_ns ? next_ns : last_ns;
}

/* @since is NULL for --since itself, and otherwise decides which day a bare time of day is on. */
static uint64_t wall_of(const struct cmdrec_moment *moment, const struct cmdrec_query *query,
			const struct cmdrec_capture *cap, const struct bound *since)
{
	uint64_t now_ns = query->latest_wall_ns ?: cmdrec_wall_ns(cap, cmdrec_origin_ns(cap));

	switch (moment->kind) {
	case CMDREC_MOMENT_AGE:
		return now_ns - MIN(now_ns, moment->ns);
	case CMDREC_MOMENT_DATE:
		return epoch_ns(*moment);
	case CMDREC_MOMENT_DAY_OF_YEAR:
		return find_year(*moment, now_ns);
	case CMDREC_MOMENT_DAYS_AGO:
		return on_day(*moment, now_ns, -moment->days_ago);
	case CMDREC_MOMENT_TIME_OF_DAY:
		if (!since)
			return find_day(moment, now_ns, -1);
		if (query->since)
			return find_day(moment,
					query->latest_wall_ns ? since->wall_ns :
								cmdrec_wall_ns(cap, since->time_ns),
					1);
		return find_end(moment, now_ns,
				query->earliest_wall_ns ?:
							  cmdrec_wall_ns(cap, cap->info.loaded_ns));
	default:
		return moment->ns;
	}
}

static struct bound resolve(const char *text, const struct cmdrec_query *query,
			    const struct cmdrec_capture *cap, const struct bound *since)
{
	uint64_t origin_ns = cmdrec_origin_ns(cap), ns;
	struct cmdrec_moment moment;

	cmdrec_parse_moment(text, &moment);
	/* These two need no wall clock, which a dump may have lost. */
	if (moment.kind == CMDREC_MOMENT_DMESG) {
		ns = cmdrec_from_dmesg_ns(cap, moment.ns);
		return (struct bound){ ns, cmdrec_wall_ns(cap, ns), moment.kind };
	}
	ns = wall_of(&moment, query, cap, since);
	if (moment.kind == CMDREC_MOMENT_AGE && !query->latest_wall_ns)
		return (struct bound){ origin_ns - MIN(origin_ns, moment.ns), ns, moment.kind };
	return (struct bound){ cmdrec_from_wall_ns(cap, ns), ns, moment.kind };
}

static void resolve_both(const struct cmdrec_query *query, const struct cmdrec_capture *cap,
			 struct bound *since, struct bound *until)
{
	*since = query->since ? resolve(query->since, query, cap, NULL) : (struct bound){ 0 };
	*until = query->until ? resolve(query->until, query, cap, since) :
				(struct bound){ .time_ns = UINT64_MAX };
}

enum cmdrec_status cmdrec_select_times(struct cmdrec_view *view, const struct cmdrec_query *query,
				       struct cmdrec_error *err)
{
	struct bound since, until;

	resolve_both(query, view->cap, &since, &until);
	view->since_ns = since.time_ns;
	view->until_ns = until.time_ns;
	if (view->since_ns > view->until_ns)
		return cmdrec_fail(err, CMDREC_USAGE, "--since %s is later than --until %s",
				   query->since, query->until);
	return CMDREC_DONE;
}

static void explain(struct cmdrec_error *why, const char *option, const char *text,
		    const struct bound *bound, const char *relation, uint64_t edge_wall_ns)
{
	char read_as[CMDREC_VALUE_MAX], edge[CMDREC_VALUE_MAX];
	bool dmesg = bound->kind == CMDREC_MOMENT_DMESG;

	cmdrec_fail(why, CMDREC_DONE, "%s %s was read as %s%s, %s at %s%s", option, text,
		    dmesg ? "dmesg's seconds since boot, so as " : "",
		    cmdrec_wall_words(read_as, bound->wall_ns, "%F %T %z"), relation,
		    cmdrec_wall_words(edge, edge_wall_ns, "%F %T"),
		    dmesg ? "; an age has a unit, as in 10m" : "");
}

bool cmdrec_times_miss(const struct cmdrec_query *query, const struct cmdrec_capture *cap,
		       struct cmdrec_error *why)
{
	struct bound since, until;

	resolve_both(query, cap, &since, &until);
	if (since.time_ns > until.time_ns)
		return false; /* which is an error of its own */
	if (since.time_ns > cap->until_ns)
		explain(why, "--since", query->since, &since, "after the recording ended",
			cmdrec_wall_ns(cap, cap->until_ns));
	else if (until.time_ns < cap->info.loaded_ns)
		explain(why, "--until", query->until, &until, "before the recording began",
			query->earliest_wall_ns ?: cmdrec_wall_ns(cap, cap->info.loaded_ns));
	else
		return false;
	return true;
}
