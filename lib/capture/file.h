/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a capture from a file, compressed or not. */
#ifndef CMDREC_LIB_FILE_H
#define CMDREC_LIB_FILE_H

#include "capture/capture.h"
#include "capture/source.h"

struct archive;

/* Has libarchive read one stream, plain or compressed. False if it lacks one of the compressors. */
bool cmdrec_use_builtin_filters(struct archive *archive);

/* "-" is standard input, to each of these two. */
const char *cmdrec_input_name(const char *path);
enum cmdrec_status cmdrec_open_input(int *fd, const char *path, struct cmdrec_error *err);

/* Says whose a capture is from its first few thousand bytes, or else why it cannot be read. */
enum cmdrec_status cmdrec_peek_info(struct cmdrec_info *info, const void *start, size_t size,
				    struct cmdrec_error *err);

/* Messages begin with @name. */
enum cmdrec_status cmdrec_capture_read_source(struct cmdrec_capture **cap,
					      struct cmdrec_source *source, const char *name,
					      struct cmdrec_error *err);
/* The same, and closes @fd. */
enum cmdrec_status cmdrec_capture_read_fd(struct cmdrec_capture **cap, int fd, const char *name,
					  struct cmdrec_error *err);
/* The same by name; "-" is standard input. */
enum cmdrec_status cmdrec_capture_read_file(struct cmdrec_capture **cap, const char *path,
					    struct cmdrec_error *err);

#endif
