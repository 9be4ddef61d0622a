/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Decodes the entries of a capture, and puts their results and cmdrec's own codes in words. */
#ifndef CMDREC_LIB_ITEM_H
#define CMDREC_LIB_ITEM_H

#include "capture/time_words.h"
#include "proto/ops.h"

/* Cheap enough to call on every entry, more than once. */
void cmdrec_decode(const struct cmdrec_capture *cap, size_t index, struct cmdrec_item *item);

/* The entry with this id, or -1. */
ssize_t cmdrec_find(const struct cmdrec_capture *cap, struct cmdrec_id id);

/* The kept attempts of a command's request on either side of it, or NULL. */
const struct cmdrec_record *cmdrec_previous_attempt(const struct cmdrec_capture *cap,
						    const struct cmdrec_record *rec);
const struct cmdrec_record *cmdrec_next_attempt(const struct cmdrec_capture *cap,
						const struct cmdrec_record *rec);

/* "30.0s", or "9h06m or more" for the longest that a record can hold. */
char *cmdrec_timeout_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_item *item);

#define CMDREC_WORDS_MAX 1024

/* "ok", "in flight", "Medium Error: Unrecovered read error at 4660 -> ENODATA", "failed" */
const char *cmdrec_result_words(const struct cmdrec_item *item, char buf[CMDREC_WORDS_MAX]);

/* The names in JSON: "in-flight", "read". */
const char *cmdrec_outcome_name(enum cmdrec_outcome outcome);
const char *cmdrec_op_name(enum cmdrec_op op);
/* The name in JSON, "no-path", and in a sentence, "no path". NULL if the reason is not known. */
const char *cmdrec_reason_name(enum cmdrec_reason reason);
const char *cmdrec_reason_words(enum cmdrec_reason reason);

/* The flags of a request that users see, up to one with no name. */
extern const struct cmdrec_flag_name {
	enum cmdrec_request_flag bit;
	const char *name;
} cmdrec_request_flags[];

enum cmdrec_event_role {
	CMDREC_EVENT_NOTICE,
	CMDREC_EVENT_ALARM, /* it sets recovery off, or ends it */
	CMDREC_EVENT_STEP,  /* it takes time and has an outcome: a step of recovery, or a stall */
};

/* Which devices an event affects: the one it is recorded on, or all that share this with it. */
enum cmdrec_scope {
	CMDREC_SCOPE_DEVICE,
	CMDREC_SCOPE_TARGET,
	CMDREC_SCOPE_BUS,
	CMDREC_SCOPE_HOST, /* or NVMe controller */
	CMDREC_SCOPE_PORT,
};

struct cmdrec_event_class {
	const char *kind, *name; /* "lun-reset", "LUN reset" */
	enum cmdrec_event_role role;
	enum cmdrec_scope scope;
	bool is_trouble; /* in itself, as a failed command is, rather than an answer to trouble */
	/* Optional, for an event whose arguments tell more. As in struct cmdrec_protocol. */
	void (*decode)(struct cmdrec_item *item);
	void (*outcome_words)(const struct cmdrec_item *item, struct cmdrec_words *words);
	void (*result_words)(const struct cmdrec_item *item, struct cmdrec_words *words);
};

/* A type that only a later release knows gets the row of "unknown event". */
const struct cmdrec_event_class *cmdrec_event_class(enum cmdrec_event_type type);
/* Whether @rec is an event of this @type. */
static inline bool cmdrec_is_event(const struct cmdrec_record *rec, enum cmdrec_event_type type)
{
	return rec->kind == CMDREC_KIND_EVENT && rec->event.type == type;
}

/* A step other than a stall, an alarm, or a command that error handling sent. */
bool cmdrec_is_recovery(const struct cmdrec_record *rec);

struct cmdrec_loss_class {
	const char *name;  /* in JSON */
	const char *words; /* to follow a count */
};

const struct cmdrec_loss_class *cmdrec_loss_class(enum cmdrec_loss loss);

#endif
