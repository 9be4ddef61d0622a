/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A capture's times in words, on the clock that the user chose. */
#ifndef CMDREC_LIB_TIME_WORDS_H
#define CMDREC_LIB_TIME_WORDS_H

#include "capture/capture.h"
#include "util/spell.h"

enum cmdrec_clock {
	CMDREC_CLOCK_WALL,
	CMDREC_CLOCK_DMESG,
	CMDREC_CLOCK_RELATIVE
};

/* These return @buf. A time has @digits after the point; wall time is local, and has no date. */
char *cmdrec_time_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			enum cmdrec_clock clock, uint64_t time_ns, int digits);
char *cmdrec_date_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			uint64_t time_ns); /* 2026-03-01 */
/* A time as above, after its date if that is not the capture's. */
char *cmdrec_dated_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap,
			 enum cmdrec_clock clock, uint64_t time_ns, int digits);
/* A time since the epoch, in local time, by a @format of strftime(). */
char *cmdrec_wall_words(char buf[CMDREC_VALUE_MAX], uint64_t wall_ns, const char *format);
/* When the capture was taken: 2026-03-01 03:20:00 +0000. */
char *cmdrec_taken_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_capture *cap);

#define CMDREC_STEP_WORDS_MAX 256

/* A sentence, with no full stop, if the wall clock was set after something was recorded. Else NULL. */
char *cmdrec_clock_step_words(char buf[CMDREC_STEP_WORDS_MAX], const struct cmdrec_capture *cap);

#endif
