// SPDX-License-Identifier: GPL-2.0-or-later
/* Splits the text of a saved log into messages, each of which may take several lines. */
#include <stdio.h>
#include <string.h>

#include "log/boots.h"

#define LINE_MAX_BYTES	2048	   /* the rest of a longer line is ignored */
#define NO_BREAK_SPACE	"\xc2\xa0" /* in what was pasted from a web page or a mail */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct splitter {
	struct cmdrec_boots boots;
	struct cmdrec_message message;
	bool in_message;
	size_t timed, untimed; /* lines */
};

/* The length of the change of colour at @text, or 0. */
static size_t colour_length(const char *text, const char *end)
{
	const char *at = text + 2;

	if (end - text < 3 || text[0] != '\033' || text[1] != '[')
		return 0;
	while (at < end && at - text < 32 &&
	       ((*at >= '0' && *at <= '9') || *at == ';' || *at == ':'))
		at++;
	return at < end && (*at == 'm' || *at == 'K') ? at + 1 - text : 0;
}

/* Copies a line without its colours, or the NULs that a crash leaves in a file. Returns the next. */
static const char *take_line(char line[LINE_MAX_BYTES], const char *text, const char *end)
{
	size_t len = 0;

	while (text < end && *text != '\n' && *text != '\r') {
		size_t colour = colour_length(text, end);
		bool is_space = end - text >= 2 && !memcmp(text, NO_BREAK_SPACE, 2);

		if (!colour && *text && len + 1 < LINE_MAX_BYTES)
			line[len++] = (char)(is_space ? ' ' : *text);
		text += MAX(colour, 1U + is_space);
	}
	line[len] = '\0';
	while (text < end && (*text == '\n' || *text == '\r'))
		text++;
	return text;
}

static void end_message(struct splitter *splitter)
{
	if (splitter->in_message)
		cmdrec_boots_take(&splitter->boots, &splitter->message);
	splitter->in_message = false;
}

/* journalctl's own remarks begin with "-- ". */
static void take_remark(struct splitter *splitter, const char *remark)
{
	char id[33] = "";

	if (sscanf(remark, "Boot %32[0-9a-f]", id) == 1 || !strncmp(remark, "Reboot", 6))
		cmdrec_boots_mark(&splitter->boots, id);
}

/* A console stamps each line of a message. Only libata's reply means nothing by itself. */
static bool is_second_half(const struct splitter *splitter, const struct cmdrec_message *next)
{
	return splitter->in_message && next->has_stamp &&
	       next->stamp_ns == splitter->message.stamp_ns && !strncmp(next->text, "res ", 4);
}

static void take_timed(struct splitter *splitter, const struct cmdrec_message *next)
{
	splitter->timed++;
	if (is_second_half(splitter, next)) {
		cmdrec_message_append(&splitter->message, next->text);
		return;
	}
	end_message(splitter);
	splitter->message = *next;
	splitter->in_message = true;
}

static void take(struct splitter *splitter, const char *line)
{
	struct cmdrec_message next;

	if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		line += strlen(BYTE_ORDER_MARK);
	if (cmdrec_message_begin(&next, line, splitter->boots.cap->info.clocks.wall_ns)) {
		take_timed(splitter, &next);
	} else if (!splitter->in_message || !cmdrec_message_continue(&splitter->message, line)) {
		end_message(splitter);
		if (!strncmp(line, "-- ", 3))
			take_remark(splitter, line + 3);
		else
			splitter->untimed += line[strspn(line, " \t")] != '\0';
	}
}

enum cmdrec_status cmdrec_log_read_text(struct cmdrec_capture *cap, const char *text, size_t size,
					enum cmdrec_log_origin origin, struct cmdrec_error *err)
{
	struct splitter splitter = { .boots = { .cap = cap, .origin = origin } };
	char line[LINE_MAX_BYTES];

	cmdrec_boots_begin(&splitter.boots);
	for (const char *end = text + size; text < end;) {
		text = take_line(line, text, end);
		take(&splitter, line);
	}
	end_message(&splitter);
	cmdrec_boots_end(&splitter.boots);
	if (cap->out_of_memory)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	if (splitter.untimed && !splitter.timed)
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"no line begins with a time that can be read; save the log with plain 'dmesg', "
			"without -H, -e or -t, or with 'journalctl -k -o short-monotonic'");
	return CMDREC_DONE;
}
