/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Checks on what cmdrec-dump makes of a synthetic capture. */
#ifndef CMDREC_EXPECT_H
#define CMDREC_EXPECT_H

#include <stdlib.h>
#include <time.h>

#include "synth.h"
#include "tap.h"

static inline void use_time_zone(const char *zone)
{
	setenv("TZ", zone, 1);
	tzset();
}

static inline void show_result(const struct synth_result *result)
{
	printf("# status %d: %s\n", result->status, result->err.text);
	for (const char *line = result->text; *line;) {
		int len = (int)strcspn(line, "\n");

		printf("#   %.*s\n", len, line);
		line += len + !!line[len];
	}
}

/* The output or the message holds @want, in which one space stands for any number. */
static inline bool result_has(const struct synth_result *result, const char *want)
{
	char *squeezed = strdup(result->text), *to = squeezed;
	bool found;

	for (const char *from = result->text; *from; from++)
		if (*from != ' ' || from[1] != ' ')
			*to++ = *from;
	*to = '\0';
	found = strstr(squeezed, want) || strstr(result->err.text, want);
	free(squeezed);
	return found;
}

static inline void expect_result(const struct synth_result *result, enum cmdrec_status status,
				 const char *want, const char *what)
{
	if (tap_ok(result->status == status && result_has(result, want), "%s", what))
		return;
	printf("# want status %d and: %s\n", status, want);
	show_result(result);
}

static inline void expect(const struct synth *s, const char *args, const char *want,
			  const char *what)
{
	expect_result(synth_run(s, args), CMDREC_DONE, want, what);
}

static inline void expect_not(const struct synth *s, const char *args, const char *unwanted,
			      const char *what)
{
	const struct synth_result *result = synth_run(s, args);

	if (!tap_ok(!result->status && result->size &&
			    !memmem(result->text, result->size, unwanted, strlen(unwanted)),
		    "%s", what))
		show_result(result);
}

/* @want lists the JSON values of @key in the commands and events that @args select: "1 null 3". */
static inline void expect_column(const struct synth *s, const char *args, const char *key,
				 const char *want, const char *what)
{
	char words[256], quoted[64], got[1024] = "";
	const struct synth_result *result;
	size_t used = 0;

	snprintf(words, sizeof(words), "--format json %s", args);
	snprintf(quoted, sizeof(quoted), ",\"%s\":", key);
	result = synth_run(s, words);
	for (const char *line = result->text; *line; line = strchr(line, '\n') + 1) {
		const char *value = memmem(line, strcspn(line, "\n"), quoted, strlen(quoted));

		if (!value ||
		    (strncmp(line, "{\"type\":\"com", 12) && strncmp(line, "{\"type\":\"ev", 11)))
			continue;
		value += strlen(quoted);
		value += *value == '"';
		used += snprintf(got + used, sizeof(got) - used, "%s%.*s", used ? " " : "",
				 (int)strcspn(value, value[-1] == '"' ? "\"" : ",}"), value);
	}
	tap_str(result->status ? result->err.text : got, want, what);
}

#endif
