// SPDX-License-Identifier: GPL-2.0-or-later
/* Puts a message's text together on one line, and decides what of it may go in a capture. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "log/message.h"

#define HEX_DIGITS     "0123456789abcdef"
#define POINTER_DIGITS 16

/* Reads one character, which /dev/kmsg may have spelt as \x0a, and rsyslog as #012. */
static char next_character(const char **text)
{
	const char *at = *text;
	bool is_hex = at[0] == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
		      isxdigit((unsigned char)at[3]) && (at[2] != '0' || at[3] != '0');

	if (is_hex || !strncmp(at, "#012", 4)) {
		*text += 4;
		return (char)(is_hex ? strtoul((char[]){ at[2], at[3], '\0' }, NULL, 16) : '\n');
	}
	return *(*text)++;
}

/* A line break, with the blanks on both sides of it, becomes one space. */
void cmdrec_message_append(struct cmdrec_message *message, const char *text)
{
	size_t len = strlen(message->text);
	bool at_break = true;

	while (*text && len + 1 < CMDREC_LOG_TEXT_MAX) {
		char c = next_character(&text);

		at_break |= c == '\n';
		if (at_break && isspace((unsigned char)c))
			continue;
		while (at_break && len && message->text[len - 1] == ' ')
			len--;
		if (at_break && len)
			message->text[len++] = ' ';
		message->text[len++] = c;
		at_break = false;
	}
	while (len && message->text[len - 1] == ' ')
		len--;
	message->text[len] = '\0';
}

/* "b8:0" is a block device, and "+scsi:0:0:0:0" a device on a bus. Others are of no use here. */
static void take_tag(struct cmdrec_message *message, const char *tag)
{
	if (tag[0] == '+' && strchr(tag, ':'))
		tag = strchr(tag, ':');
	else if (tag[0] != 'b')
		return;
	snprintf(message->tag, sizeof(message->tag), "%s", tag + 1);
}

bool cmdrec_message_continue(struct cmdrec_message *message, const char *line)
{
	const char *text = line + strspn(line, " \t");

	/* dmesg and journalctl indent them, but vmcore-dmesg does not. */
	if (text == line && !cmdrec_topic_is_storage(cmdrec_log_topic(text)))
		return false;
	if (!strncmp(text, "DEVICE=", strlen("DEVICE=")))
		take_tag(message, text + strlen("DEVICE="));
	else if (strncmp(text, "SUBSYSTEM=", strlen("SUBSYSTEM=")) != 0)
		cmdrec_message_append(message, text);
	return true;
}

void cmdrec_message_subjects(struct cmdrec_log_names *subjects, const struct cmdrec_capture *cap)
{
	for (size_t i = 0; i < cap->device_count; i++) {
		cmdrec_log_names_add_own(subjects, cap->devices[i]);
		cmdrec_log_names_add_shared(subjects, cap->devices[i]);
	}
}

/* A driver that no list knows still begins as dev_err() has it: "DRIVER DEVICE: ". */
static bool has_known_subject(const struct cmdrec_message *message,
			      const struct cmdrec_log_names *subjects)
{
	const char *second = strchrnul(message->text, ' ');
	char subject[CMDREC_VALUE_MAX] = "";
	int len = *second ? (int)strcspn(++second, " ") : 0;

	if (len && second[len - 1] == ':')
		snprintf(subject, sizeof(subject), "%.*s", len, second);
	return cmdrec_log_names_find(subjects, &(struct cmdrec_log_line){ .tag = message->tag,
									  .text = subject });
}

/* Whether the words before @at say that an address for DMA follows. */
static bool is_dma_address(const char *text, const char *at)
{
	static const char *const marks[] = { "fault addr 0x", "fault addr ", "address=0x",
					     "dma(0x",	      "dma=0x",	     "dma 0x" };

	for (size_t i = 0; i < sizeof(marks) / sizeof(marks[0]); i++) {
		size_t len = strlen(marks[i]);

		if ((size_t)(at - text) >= len && !strncasecmp(at - len, marks[i], len))
			return strncmp(at, "0x", 2) != 0;
	}
	return false;
}

/* No address in the kernel, and none for DMA, may be in a capture. */
static void hide_addresses(char *text)
{
	for (char *at = text; *at;) {
		size_t len = strspn(at, HEX_DIGITS);

		if ((len == POINTER_DIGITS && !strncmp(at, "ff", 2) && strspn(at, "f") < len) ||
		    (len && is_dma_address(text, at)))
			memset(at, 'x', len);
		at += MAX(len, 1);
	}
}

bool cmdrec_message_keep(struct cmdrec_log *log, const struct cmdrec_message *message,
			 uint64_t time_ns, const struct cmdrec_log_names *subjects)
{
	enum cmdrec_log_topic topic = cmdrec_log_topic(message->text);
	char text[sizeof(message->text)];
	struct cmdrec_log_line line = {
		.time_ns = time_ns,
		.dmesg_ns = message->has_stamp ? message->stamp_ns : 0,
		.level = message->level,
		.coarse = !message->has_stamp && message->coarse,
		.tag = message->tag,
		.text = text,
	};

	if (message->from_program || !message->text[0] || topic == CMDREC_TOPIC_DUMP ||
	    (line.time_ns | line.dmesg_ns) >= CMDREC_TIME_MAX ||
	    (topic == CMDREC_TOPIC_OTHER && !has_known_subject(message, subjects)))
		return true;
	hide_addresses(memcpy(text, message->text, sizeof(text)));
	return cmdrec_log_add(log, &line);
}
