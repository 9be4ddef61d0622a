// SPDX-License-Identifier: GPL-2.0-or-later
/* Keeps the lines of the kernel's log: cleaned, in order of time, and within their limits. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "capture/log.h"
#include "util/compare.h"

#define HALF (CMDREC_LOG_LINES_MAX / 2)

/* Cleans @raw into @buf, and cuts it between two characters to at most @max bytes. */
static size_t clean_and_cut(char *buf, const char *raw, size_t max)
{
	size_t len = strlen(cmdrec_clean_string(buf, raw, strnlen(raw, max)));

	if (len > max)
		for (len = max; (buf[len] & 0xc0) == 0x80;)
			len--;
	buf[len] = '\0';
	return len;
}

bool cmdrec_log_add(struct cmdrec_log *log, const struct cmdrec_log_line *line)
{
	char text[4 * CMDREC_LOG_TEXT_MAX + 1], tag[4 * CMDREC_LOG_TAG_MAX + 1], *strings;
	size_t text_size = clean_and_cut(text, line->text, CMDREC_LOG_TEXT_MAX) + 1;
	size_t tag_size = clean_and_cut(tag, line->tag ?: "", CMDREC_LOG_TAG_MAX) + 1;
	enum cmdrec_log_topic topic = cmdrec_log_topic(text);
	struct cmdrec_log_line *new;
	struct cmdrec_vector lines;

	if (log->count >= 2 * CMDREC_LOG_LINES_MAX)
		cmdrec_log_arrange(log);
	lines = (struct cmdrec_vector){ log->lines, log->count, log->room };
	new = cmdrec_vector_room(&lines, 1, sizeof(*new));
	log->lines = lines.data;
	log->room = lines.room;
	strings = new ? malloc(text_size + tag_size) : NULL;
	if (!strings)
		return false;
	*new = *line;
	new->text = memcpy(strings, text, text_size);
	new->tag = memcpy(strings + text_size, tag, tag_size);
	new->device = NULL;
	new->order = log->arrivals++;
	new->routine = topic == CMDREC_TOPIC_ROUTINE;
	new->decision = topic == CMDREC_TOPIC_DECISION;
	log->count++;
	return true;
}

static void free_line(struct cmdrec_log_line *line)
{
	free((char *)line->text); /* the tag follows it */
}

static int by_time(const void *a, const void *b)
{
	const struct cmdrec_log_line *x = a, *y = b;

	return cmdrec_order(x->time_ns, y->time_ns) ?: cmdrec_order(x->order, y->order);
}

static int by_content(const void *a, const void *b)
{
	const struct cmdrec_log_line *x = a, *y = b;
	int order = cmdrec_order(x->dmesg_ns, y->dmesg_ns) ?: strcmp(x->text, y->text);

	return order ?: cmdrec_order(x->order, y->order);
}

/* Two captures of one boot share lines. Only the kernel's own stamp can prove two to be one. */
static void drop_copies(struct cmdrec_log *log)
{
	size_t kept = 1;

	qsort(log->lines, log->count, sizeof(*log->lines), by_content);
	for (size_t i = 1; i < log->count; i++) {
		struct cmdrec_log_line *line = &log->lines[i], *last = &log->lines[kept - 1];

		if (line->dmesg_ns && line->dmesg_ns == last->dmesg_ns &&
		    !strcmp(line->text, last->text))
			free_line(line);
		else
			log->lines[kept++] = *line;
	}
	log->count = kept;
}

/* How a storm began and how it ended say more than its middle. */
static void drop_middle(struct cmdrec_log *log)
{
	size_t excess = log->count - CMDREC_LOG_LINES_MAX;

	for (size_t i = 0; i < excess; i++)
		free_line(&log->lines[HALF + i]);
	memmove(log->lines + HALF, log->lines + HALF + excess, HALF * sizeof(*log->lines));
	log->count -= excess;
	log->info.omitted += excess;
}

void cmdrec_log_arrange(struct cmdrec_log *log)
{
	if (!log->count)
		return;
	drop_copies(log);
	qsort(log->lines, log->count, sizeof(*log->lines), by_time);
	if (log->count > CMDREC_LOG_LINES_MAX)
		drop_middle(log);
}

void cmdrec_log_clear(struct cmdrec_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		free_line(&log->lines[i]);
	free(log->lines);
	*log = (struct cmdrec_log){ 0 };
}

void cmdrec_log_redact(struct cmdrec_log *log)
{
	bool was_read = log->count || log->info.flags;

	cmdrec_log_clear(log);
	log->info.flags = was_read ? CMDREC_LOG_REDACTED : 0;
}

size_t cmdrec_log_find(const struct cmdrec_log *log, uint64_t time_ns)
{
	size_t low = 0, high = log->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (log->lines[middle].time_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const char *cmdrec_log_level_name(uint8_t level)
{
	static const char *const names[] = { "emerg", "alert",	"crit", "err",
					     "warn",  "notice", "info", "debug" };

	return level < sizeof(names) / sizeof(names[0]) ? names[level] : NULL;
}

const char *cmdrec_log_note(char buf[CMDREC_LOG_NOTE_MAX], const struct cmdrec_log *log)
{
	static const struct {
		enum cmdrec_log_flag flag;
		const char *words;
	} remarks[] = {
		{ CMDREC_LOG_REDACTED, "was left out by redaction" },
		{ CMDREC_LOG_OTHER_BOOT,
		  "has no line from this boot, up to the time of the capture" },
		{ CMDREC_LOG_OTHER_HOST, "bears another host's name" },
		{ CMDREC_LOG_GUESSED_BOOT, "has no dates, and may be of another boot" },
		{ CMDREC_LOG_UNREDACTED, "was added after redaction, and is not redacted" },
		{ CMDREC_LOG_COARSE, "has times only to the second" },
		{ CMDREC_LOG_LOCAL_TIME, "names no time zone, so TZ was used" },
		{ CMDREC_LOG_OVERRUN, "lost lines before they could be read" },
	};
	struct cmdrec_words words = { buf, CMDREC_LOG_NOTE_MAX, 0 };
	const struct cmdrec_log_info *info = &log->info;
	const char *separator = " ";

	cmdrec_words_add(&words, "", "the kernel's log");
	if (info->error) {
		cmdrec_words_add(&words, separator, "could not be read: %s%s",
				 strerror(info->error),
				 info->error == EPERM ? " (it takes CAP_SYSLOG)" : "");
		separator = "; it ";
	}
	for (size_t i = 0; i < sizeof(remarks) / sizeof(remarks[0]); i++) {
		if (!(info->flags & remarks[i].flag))
			continue;
		cmdrec_words_add(&words, separator, "%s", remarks[i].words);
		separator = "; it ";
	}
	if (info->omitted) {
		cmdrec_words_add(&words, separator,
				 "lacks %llu lines between its first %u and its last %u",
				 info->omitted, HALF, HALF);
		separator = "; it ";
	}
	return *separator == ';' ? buf : NULL;
}

const char *cmdrec_log_note_if_asked(char buf[CMDREC_LOG_NOTE_MAX], const struct cmdrec_log *log)
{
	if (!log->count && !log->info.flags)
		return "the kernel's log was not saved with this; give it with --log-file";
	return cmdrec_log_note(buf, log);
}
