/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One message of the kernel's, on its way from a log to a capture. */
#ifndef CMDREC_LIB_LOG_MESSAGE_H
#define CMDREC_LIB_LOG_MESSAGE_H

#include "capture/log_names.h"

/* What its time of day is worth. */
enum cmdrec_wall_kind {
	CMDREC_WALL_NONE,
	CMDREC_WALL_SEEN,    /* a daemon read the clock as the message came */
	CMDREC_WALL_DERIVED, /* dmesg added the kernel's stamp to the time of the boot */
};

struct cmdrec_message {
	bool has_stamp;
	uint64_t stamp_ns; /* on the log's own clock */
	enum cmdrec_wall_kind wall_kind;
	uint64_t wall_ns;
	bool coarse, zoneless; /* of .wall_ns */
	uint8_t level;
	bool from_program; /* it was not the kernel that wrote it */
	bool labelled;	   /* with "kernel:", as among other programs' lines */
	char host[CMDREC_VALUE_MAX];
	char tag[CMDREC_LOG_TAG_MAX + 1];
	char text[CMDREC_LOG_TEXT_MAX + 1];
};

/*
 * prefix.c. Starts @message from a @line. False if that has no time. A date without a year is
 * taken to be near @near_ns since the epoch.
 */
bool cmdrec_message_begin(struct cmdrec_message *message, const char *line, uint64_t near_ns);

/* message.c. Takes a further line, if it is part of @message. */
bool cmdrec_message_continue(struct cmdrec_message *message, const char *line);
void cmdrec_message_append(struct cmdrec_message *message, const char *text);
/* The names of all of @cap's devices and their adapters, for the function below. */
void cmdrec_message_subjects(struct cmdrec_log_names *subjects, const struct cmdrec_capture *cap);
/* Adds @message to @log, at @time_ns, if it is about storage. False if out of memory. */
bool cmdrec_message_keep(struct cmdrec_log *log, const struct cmdrec_message *message,
			 uint64_t time_ns, const struct cmdrec_log_names *subjects);

#endif
