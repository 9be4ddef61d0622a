/* SPDX-License-Identifier: GPL-2.0-or-later */
/* TAP for the host tests. Each check prints one line and returns whether it held. */
#ifndef CMDREC_TAP_H
#define CMDREC_TAP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static unsigned int tap_count, tap_failed;

static inline __attribute__((format(printf, 2, 3))) bool tap_ok(bool ok, const char *format, ...)
{
	va_list args;

	tap_failed += !ok;
	printf("%sok %u - ", ok ? "" : "not ", ++tap_count);
	va_start(args, format);
	vprintf(format, args);
	va_end(args);
	putchar('\n');
	fflush(stdout); /* a sanitizer may end the program at the next step */
	return ok;
}

static inline bool tap_num(unsigned long long got, unsigned long long want, const char *what)
{
	if (tap_ok(got == want, "%s", what))
		return true;
	printf("# got %llu, want %llu\n", got, want);
	return false;
}

/* NULL equals only NULL. */
static inline bool tap_str(const char *got, const char *want, const char *what)
{
	if (tap_ok(got && want ? !strcmp(got, want) : got == want, "%s", what))
		return true;
	printf("# got '%s', want '%s'\n", got ? got : "(null)", want ? want : "(null)");
	return false;
}

/* Prints the plan. Return its result from main(). */
static inline int tap_done(void)
{
	printf("1..%u\n", tap_count);
	return tap_failed || !tap_count;
}

#endif
