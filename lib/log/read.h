/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Puts the kernel's log in a capture, from wherever it is to be had:
 *
 *	kmsg.c		reads the running kernel's
 *	file.c		turns a saved one into text
 *	text.c		splits that into messages, with prefix.c to read the start of each line
 *	boots.c		finds which of them are from the capture's boot, and timing.c when
 *	message.c	keeps those that are about storage
 */
#ifndef CMDREC_LIB_LOG_READ_H
#define CMDREC_LIB_LOG_READ_H

#include "capture/capture.h"

#define CMDREC_LOG_FILE_MAX (256U << 20) /* bytes, once unpacked */

/* Where a saved log came from. */
enum cmdrec_log_origin {
	CMDREC_LOG_OF_USER, /* it may be of any boot, or of several */
	CMDREC_LOG_OF_DUMP, /* it was taken from the same dump as the capture */
};

/* For a capture of the running kernel. Never waits. A failure is left for cmdrec_log_note(). */
void cmdrec_log_read_live(struct cmdrec_capture *cap);

/* For a stream: a descriptor that gives only later lines, or a negative errno. */
int cmdrec_kmsg_follow(void);
/* Adds the lines that have come since the last call. */
void cmdrec_kmsg_read(struct cmdrec_capture *cap, int fd);

/* These replace the capture's log. They return CMDREC_DONE or CMDREC_FAILED. "-" is stdin. */
enum cmdrec_status cmdrec_log_read_file(struct cmdrec_capture *cap, const char *path,
					struct cmdrec_error *err);
enum cmdrec_status cmdrec_log_read_text(struct cmdrec_capture *cap, const char *text, size_t size,
					enum cmdrec_log_origin origin, struct cmdrec_error *err);
/* Reads what kdump saved beside the dump at @path, if it did. A failure is left for the note. */
void cmdrec_log_read_beside(struct cmdrec_capture *cap, const char *path);

#endif
