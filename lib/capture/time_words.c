// SPDX-License-Identifier: GPL-2.0-or-later
/* A capture's times in words, on the clock that the user chose. */
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "capture/time_words.h"

static size_t spell_local(char buf[CMDREC_VALUE_MAX], uint64_t wall_ns, const char *format)
{
	time_t seconds = (time_t)(wall_ns / CMDREC_NS_PER_S);
	struct tm tm = { 0 };

	localtime_r(&seconds, &tm);
	return strftime(buf, CMDREC_VALUE_MAX, format, &tm);
}

char *cmdrec_wall_words(char buf[CMDREC_VALUE_MAX], uint64_t wall_ns, const char *format)
{
	spell_local(buf, wall_ns, format);
	return buf;
}

char *cmdrec_date_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			uint64_t time_ns)
{
	spell_local(buf, cmdrec_wall_ns(cap, time_ns), "%F");
	return buf;
}

char *cmdrec_time_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			enum cmdrec_clock clock, uint64_t time_ns, int digits)
{
	uint64_t ns, origin_ns = cmdrec_origin_ns(cap);
	char *to = buf;

	if (clock == CMDREC_CLOCK_WALL) {
		ns = cmdrec_wall_ns(cap, time_ns);
		to += spell_local(buf, ns, "%T");
	} else if (clock == CMDREC_CLOCK_DMESG) {
		ns = cmdrec_dmesg_ns(cap, time_ns);
		to = cmdrec_spell_number(to, ns / CMDREC_NS_PER_S);
	} else {
		*to++ = time_ns < origin_ns ? '-' : '+';
		ns = time_ns < origin_ns ? origin_ns - time_ns : time_ns - origin_ns;
		to = cmdrec_spell_number(to, ns / CMDREC_NS_PER_S);
	}
	if (digits > 0 && digits <= 9) {
		*to++ = '.';
		cmdrec_spell_digits(to, ns, 9);
		to += digits;
	}
	*to = '\0';
	return buf;
}

char *cmdrec_dated_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			 enum cmdrec_clock clock, uint64_t time_ns, int digits)
{
	char today[CMDREC_VALUE_MAX], time[CMDREC_VALUE_MAX];

	cmdrec_date_words(today, cap, cap->info.time_ns);
	if (clock != CMDREC_CLOCK_WALL || !strcmp(cmdrec_date_words(buf, cap, time_ns), today))
		return cmdrec_time_words(buf, cap, clock, time_ns, digits);
	snprintf(buf + strlen(buf), CMDREC_VALUE_MAX - strlen(buf), " %s",
		 cmdrec_time_words(time, cap, clock, time_ns, digits));
	return buf;
}

char *cmdrec_taken_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap)
{
	const struct cmdrec_info *info = &cap->info;

	/* A dump that lacks every reading of the wall clock gives the time since boot for it. */
	if (info->losses[CMDREC_LOSS_DUMP] && info->clocks.wall_ns == info->time_ns)
		snprintf(buf, CMDREC_VALUE_MAX, "(clock lost: dates and times of day are wrong)");
	else
		spell_local(buf, info->clocks.wall_ns, "%F %T %z");
	return buf;
}

char *cmdrec_clock_step_words(char buf[CMDREC_STEP_WORDS_MAX], const struct cmdrec_capture *cap)
{
	struct cmdrec_words words = { buf, CMDREC_STEP_WORDS_MAX, 0 };
	char size[CMDREC_VALUE_MAX], time[CMDREC_VALUE_MAX];
	struct cmdrec_clock_step step;
	size_t count = cmdrec_clock_steps(cap, &step);

	if (!count)
		return NULL;
	cmdrec_words_add(&words, "", "the wall clock was stepped");
	if (count > 1)
		cmdrec_words_add(&words, " ", "%zu times, last", count);
	cmdrec_words_add(&words, " ", "%s %s %s %s; earlier times are by the clock as it is now",
			 cmdrec_duration_words(size, step.size_ns),
			 step.forward ? "forward" : "back",
			 step.before_ns - step.after_ns < 2 * CMDREC_NS_PER_S ? "at" : "before",
			 cmdrec_dated_words(time, cap, CMDREC_CLOCK_WALL, step.before_ns, 0));
	return buf;
}
