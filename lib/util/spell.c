// SPDX-License-Identifier: GPL-2.0-or-later
/* Times, durations and sizes, as every view spells them. */
#include <stdio.h>
#include <time.h>

#include "util/out.h"
#include "util/spell.h"

const uint64_t cmdrec_powers_of_ten[20] = {
	1ULL,
	10ULL,
	100ULL,
	1000ULL,
	10000ULL,
	100000ULL,
	1000000ULL,
	10000000ULL,
	100000000ULL,
	1000000000ULL,
	10000000000ULL,
	100000000000ULL,
	1000000000000ULL,
	10000000000000ULL,
	100000000000000ULL,
	1000000000000000ULL,
	10000000000000000ULL,
	100000000000000000ULL,
	1000000000000000000ULL,
	10000000000000000000ULL,
};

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

static size_t spell_local(char buf[CMDREC_VALUE_MAX], uint64_t wall_ns, const char *format)
{
	time_t seconds = (time_t)(wall_ns / CMDREC_NS_PER_S);
	struct tm tm = { 0 };

	localtime_r(&seconds, &tm);
	return strftime(buf, CMDREC_VALUE_MAX, format, &tm);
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
		to = cmdrec_spell_digits(to, ns / cmdrec_powers_of_ten[9 - digits], digits);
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

	/* What the walker leaves when it finds no anchor. */
	if (info->losses[CMDREC_LOSS_DUMP] && info->clocks.wall_ns == info->time_ns)
		snprintf(buf, CMDREC_VALUE_MAX, "(clock lost: dates and times of day are wrong)");
	else
		spell_local(buf, info->clocks.wall_ns, "%F %T %z");
	return buf;
}
