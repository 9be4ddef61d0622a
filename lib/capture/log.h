/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the kernel's log said about storage, on the clock of the records:
 *
 *	log.c		keeps the lines, within their limits
 *	log_section.c	reads and writes their section of a capture
 *	log_topic.c	says which lines are about storage
 *	log_names.c	finds the names of devices in a line
 *	log_about.c	says which lines are about a device
 */
#ifndef CMDREC_LIB_LOG_H
#define CMDREC_LIB_LOG_H

#include <stdbool.h>
#include <stdint.h>

#include "cmdrec_capture.h"
#include "util/out.h"
#include "util/vector.h"

struct cmdrec_capture;
struct cmdrec_device;

/* Of more lines than this, the earliest half and the latest half are kept. */
#define CMDREC_LOG_LINES_MAX 20000

/* The strings are never NULL, and are cleaned as a device's are: still to be quoted for a format. */
struct cmdrec_log_line {
	uint64_t time_ns;
	uint64_t dmesg_ns; /* as the kernel stamped it; 0 if only the time of day was saved */
	uint32_t order;	   /* of arrival, for lines that share a time */
	uint8_t level;	   /* 0 (emerg) to 7 (debug), or CMDREC_LOG_NO_LEVEL */
	bool coarse;	   /* its time is only to the second */
	bool routine;  /* it says what the records say already, or what any healthy machine does */
	bool decision; /* a layer gives up on what is below it, as md does on a disk */
	const struct cmdrec_device *device; /* the first that it names, or NULL */
	const char *tag; /* the device that the kernel tagged it with: 0:0:0:0, 8:16; or empty */
	const char *text;
};

struct cmdrec_log {
	struct cmdrec_log_info info;
	struct cmdrec_log_line *lines; /* oldest first, once arranged */
	size_t count, room;
	uint32_t arrivals;
};

/* Whether it may have been logged at @time_ns or later. A coarse time was rounded down. */
static inline bool cmdrec_log_is_since(const struct cmdrec_log_line *line, uint64_t time_ns)
{
	return line->time_ns + (line->coarse ? CMDREC_NS_PER_S : 0) >= time_ns;
}

/*
 * log_about.c. A line is about a device if it names that device, a partition of it, its host, port,
 * controller or adapter, or what is stacked on it. So is one that could be about any, such as a
 * hung task or an error of a PCIe port.
 *
 * This chooses, for a page with little room, at most @max of the lines about @device from @since_ns
 * to @until_ns. It leaves out routine lines, and any that differs from a chosen one only in its
 * numbers. It prefers decisions, then the first words of each driver or layer, then warnings, then
 * the earliest. Returns how many it put in @chosen, which is oldest first.
 */
size_t cmdrec_log_about(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			uint64_t since_ns, uint64_t until_ns, const struct cmdrec_log_line **chosen,
			size_t max);
/* Sets @about for each line that is about one of @devices, by index. False if out of memory. */
bool cmdrec_log_mark(const struct cmdrec_capture *cap, const bool *devices, bool *about);
/* Arranges the log, and gives each line its device. */
void cmdrec_log_link(struct cmdrec_capture *cap);

/* log.c. The index of the first line at or after @time_ns, which may be .count. */
size_t cmdrec_log_find(const struct cmdrec_log *log, uint64_t time_ns);
/* "err"; NULL for CMDREC_LOG_NO_LEVEL. */
const char *cmdrec_log_level_name(uint8_t level);
/*
 * What a reader should know of the log, such as why it has no lines, as a sentence without its full
 * stop. NULL if there is nothing to say, as when nobody has tried to read it.
 */
#define CMDREC_LOG_NOTE_MAX 512
const char *cmdrec_log_note(char buf[CMDREC_LOG_NOTE_MAX], const struct cmdrec_log *log);
/* The same for a reader who asked for the log, and so must also be told if there is none. */
const char *cmdrec_log_note_if_asked(char buf[CMDREC_LOG_NOTE_MAX], const struct cmdrec_log *log);

/* Copies and cleans @line. Call cmdrec_log_link() after the last one. False if out of memory. */
bool cmdrec_log_add(struct cmdrec_log *log, const struct cmdrec_log_line *line);
/* Sorts the lines, and drops copies and those past the limit. */
void cmdrec_log_arrange(struct cmdrec_log *log);
/* Leaves it empty, as if it had never been read. */
void cmdrec_log_clear(struct cmdrec_log *log);
/* No rule can find every name in free text, so this drops every line. */
void cmdrec_log_redact(struct cmdrec_log *log);

/* log_section.c. False for what no tool could have written. */
bool cmdrec_take_log(struct cmdrec_capture *cap, const void *payload, size_t length);
/* Writes the lines for which @wanted is true, or all of them if it is NULL. */
void cmdrec_write_log(const struct cmdrec_log *log, const bool *wanted, struct cmdrec_out *out);

/* log_topic.c */
enum cmdrec_log_topic {
	CMDREC_TOPIC_OTHER,
	CMDREC_TOPIC_DUMP, /* of registers, a stack or data */
	/* The rest are about storage. */
	CMDREC_TOPIC_STORAGE,
	CMDREC_TOPIC_ROUTINE,  /* see .routine */
	CMDREC_TOPIC_DECISION, /* see .decision */
	CMDREC_TOPIC_MACHINE,  /* may bear on any disk, and names none */
};

enum cmdrec_log_topic cmdrec_log_topic(const char *text);

static inline bool cmdrec_topic_is_storage(enum cmdrec_log_topic topic)
{
	return topic >= CMDREC_TOPIC_STORAGE;
}

#endif
