/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What to select from a capture. */
#ifndef CMDREC_LIB_QUERY_H
#define CMDREC_LIB_QUERY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CMDREC_REPEATS_MAX 256

/* Names, of which an entry must match any one. An empty list asks nothing. */
struct cmdrec_list {
	const char *arg[CMDREC_REPEATS_MAX];
	size_t count;
};

struct cmdrec_span {
	bool given;
	uint64_t first, last;
};

/* As JSON and the triage spell it: "3-1". Its number is 0 for none. */
struct cmdrec_incident_id {
	uint32_t device, number;
};

/*
 * Each field has the meaning of the option of that name in cmdrec-dump(8). A query of zeros
 * selects everything. It does not own its strings.
 */
struct cmdrec_query {
	struct cmdrec_list devices, ops, comms;
	bool errors, bad, in_flight;
	bool has_slower, has_waited, has_last;
	uint64_t slower_ns, waited_ns, last;
	struct cmdrec_span lba, sector, tag, pid;
	const char *since, *until; /* as text, since "03:12" means nothing without the capture */
	/* Of several boots together, so that those two mean the same in each; 0 for one boot. */
	uint64_t earliest_wall_ns, latest_wall_ns;
	struct cmdrec_incident_id incident;
	uint64_t after, before;
	bool phantoms;	    /* with no .devices: select the addresses where a scan found nothing */
	bool await_devices; /* an unknown device is no error, since it may yet appear */
	/* enum cmdrec_redaction: what to take out, after serial numbers and names have selected */
	unsigned int redact;
};

/* Whether it asks anything of an entry, other than its device and time. */
bool cmdrec_has_filters(const struct cmdrec_query *query);

/* Values as users write them. Each is false if @text is not one. */
bool cmdrec_parse_number(const char *text, uint64_t *value);	    /* "42", "0x2a" */
bool cmdrec_parse_span(const char *text, struct cmdrec_span *span); /* "100", "100-199", "100+8" */
bool cmdrec_parse_duration(const char *text, uint64_t *ns);	    /* "50ms", "1.5s", "1h30m" */
bool cmdrec_parse_size(const char *text, uint64_t *bytes);	    /* "4096", "64K", "1G" */
bool cmdrec_parse_incident(const char *text, struct cmdrec_incident_id *id);

/* Reads seconds, with a fraction, from the start of @text. Returns what follows them, or NULL. */
const char *cmdrec_scan_seconds(const char *text, uint64_t *ns);

#endif
