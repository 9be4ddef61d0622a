/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a capture from a file, compressed or not. */
#ifndef CMDREC_LIB_FILE_H
#define CMDREC_LIB_FILE_H

#include "capture/capture.h"

struct archive;

/* Has libarchive read one stream, plain or compressed. False if it lacks one of the compressors. */
bool cmdrec_use_builtin_filters(struct archive *archive);

/* Closes @fd. Messages begin with @name. */
enum cmdrec_status cmdrec_capture_read_fd(struct cmdrec_capture **cap, int fd, const char *name,
					  struct cmdrec_error *err);
/* The same by name; "-" is standard input. */
enum cmdrec_status cmdrec_capture_read_file(struct cmdrec_capture **cap, const char *path,
					    struct cmdrec_error *err);

#endif
