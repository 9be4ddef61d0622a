/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes a file so that it is either whole or as it was. */
#ifndef CMDREC_LIB_OUTPUT_H
#define CMDREC_LIB_OUTPUT_H

#include <limits.h>
#include <stdbool.h>

#include "util/error.h"
#include "util/out.h"

/* A cmdrec_write_fn whose context points to a file descriptor. */
int cmdrec_fd_write(void *fd, const void *buf, size_t size);

/* $TMPDIR, or else /var/tmp. */
const char *cmdrec_temporary_directory(void);
/* A private file there, which has no name. Returns its descriptor, or -1 with errno set. */
int cmdrec_open_temporary(void);

bool cmdrec_same_file(const char *left, const char *right);
bool cmdrec_is_disk(const char *path);

enum cmdrec_output_flag {
	CMDREC_OUTPUT_BINARY = 0x1, /* refuses a terminal, and a new file is private (0600) */
	CMDREC_OUTPUT_DIRECT = 0x2, /* no temporary file: for output that is read as it grows */
};

/* A regular file is written under another name, and takes its own when it is whole. */
struct cmdrec_output {
	struct cmdrec_out out;
	int fd;
	const char *name;			  /* for messages */
	char path[PATH_MAX], temporary[PATH_MAX]; /* the second is empty if there is none */
};

/* @path is NULL or "-" for standard output. On CMDREC_DONE, @output is to be closed. */
enum cmdrec_status cmdrec_output_open(struct cmdrec_output *output, const char *path,
				      unsigned int flags, struct cmdrec_error *err);
/*
 * Flushes and closes. The file is dropped if @status is CMDREC_FAILED or CMDREC_USAGE. Returns
 * @status, or CMDREC_FAILED with @err set if any write failed; to no text, for a closed pipe.
 */
enum cmdrec_status cmdrec_output_close(struct cmdrec_output *output, enum cmdrec_status status,
				       struct cmdrec_error *err);

#endif
