/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For the tests of the triage: a machine with two disks, some failures, and checks on the page. */
#ifndef CMDREC_TEST_TRIAGE_H
#define CMDREC_TEST_TRIAGE_H

#include <stdlib.h>

#include "synth.h"
#include "tap.h"

#define T (500 * SEC)

static struct synth *s;
static struct cmdrec_device_info *sda, *sdb;
static char text[1 << 16]; /* the latest triage, with its lines joined */

static inline void start(void)
{
	if (s)
		synth_destroy(s);
	s = synth_create();
	sda = synth_scsi(s, "sda", 2, 0);
	sdb = synth_scsi(s, "sdb", 2, 1);
	synth_io(s, sdb, CMDREC_OP_WRITE, 3 * SEC, MS, 0, 8);
}

static inline void triage(const char *what, const char *args)
{
	const struct synth_result *result = synth_run(s, args);
	size_t lines = 0, widest = 0, used = 0;

	for (const char *line = result->text; *line; line = strchr(line, '\n') + 1) {
		int width = strcspn(line, "\n"), indent = strspn(line, " ");

		printf("# %.*s\n", width, line);
		used += sprintf(text + used, "%.*s ", width - indent, line + indent);
		widest = (size_t)width > widest ? (size_t)width : widest;
		lines++;
	}
	tap_ok(lines && lines <= 24 && widest <= 100, "%s fits one screen", what);
}

static inline void says(const char *words)
{
	tap_ok(strstr(text, words), "it has '%s'", words);
}

static inline void omits(const char *words)
{
	tap_ok(!strstr(text, words), "it lacks '%s'", words);
}

/* The JSON holds @want, in which an apostrophe stands for a quotation mark. */
static inline void json_says(const char *args, const char *want)
{
	char words[128], quoted[512];

	snprintf(words, sizeof(words), "--triage --format json %s", args);
	snprintf(quoted, sizeof(quoted), "%s", want);
	for (char *at = quoted; (at = strchr(at, '\''));)
		*at = '"';
	if (!tap_ok(strstr(synth_run(s, words)->text, quoted), "its JSON has %s", want))
		printf("# %s", synth_run(s, words)->text);
}

static inline uint64_t time_of(const char *key)
{
	const char *json = strstr(synth_run(s, "--triage --format json")->text, key);

	return strtoull(strstr(json, "\"id\":\"") + 6, NULL, 10);
}

static inline void first_is(const struct cmdrec_record *rec, const char *what)
{
	tap_num(time_of("\"first_failure\""), rec->time_ns, what);
}

static inline void suspect_is(const char *part, const char *what)
{
	const char *key = "\"suspect\":{\"part\":\"";
	const char *json = strstr(synth_run(s, "--triage --format json")->text, key);
	char got[32] = "";

	if (json)
		sscanf(json + strlen(key), "%31[a-z]", got);
	tap_str(got, part, what);
}

static inline struct cmdrec_record *read_at(const struct cmdrec_device_info *device,
					    uint64_t time_ns, uint64_t latency_ns)
{
	return synth_io(s, device, CMDREC_OP_READ, time_ns, latency_ns, 4660, 8);
}

static inline struct cmdrec_record *ends(struct cmdrec_record *rec, enum cmdrec_outcome outcome)
{
	synth_fail(s, rec, outcome, 1);
	rec->flags |= rec->latency_ns > SEC ? CMDREC_F_SLOW : 0;
	return rec;
}

static inline struct cmdrec_record *medium_error(const struct cmdrec_device_info *device,
						 uint64_t time_ns, uint32_t incident)
{
	struct cmdrec_record *rec = read_at(device, time_ns, 900 * MS);

	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, incident), 4660);
	return rec;
}

static inline struct cmdrec_record *step(const struct cmdrec_device_info *device,
					 enum cmdrec_event_type type, uint64_t time_ns,
					 enum cmdrec_outcome outcome)
{
	struct cmdrec_record *rec = synth_event(s, device, type, time_ns, NULL);

	rec->flags = CMDREC_F_BAD;
	rec->outcome = outcome;
	rec->event.incident = 1;
	return rec;
}

#endif
