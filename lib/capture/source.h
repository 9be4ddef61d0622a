/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Bytes that are read once, in order: from a file, a part of one, or a member of an archive. */
#ifndef CMDREC_LIB_SOURCE_H
#define CMDREC_LIB_SOURCE_H

#include <stdbool.h>
#include <sys/types.h>

#include "util/vector.h"

/* The first member of a larger structure. */
struct cmdrec_source {
	/* As read(): 0 at the end, and -1 with errno set. */
	ssize_t (*read)(struct cmdrec_source *source, void *buf, size_t size);
};

/* Reads until it has @size bytes, or there are no more. Returns how many it has. */
size_t cmdrec_source_fill(struct cmdrec_source *source, void *buf, size_t size);

struct cmdrec_fd_source {
	struct cmdrec_source source;
	int fd;
	off_t offset, end;
};

/* From where @fd stands to its end; or just a range of it. */
struct cmdrec_fd_source cmdrec_source_of_fd(int fd);
struct cmdrec_fd_source cmdrec_source_of_range(int fd, off_t offset, off_t size);

/* Lets the start of a pipe be looked at, and then read again. free(.seen.data) ends it. */
struct cmdrec_peeker {
	struct cmdrec_source source, *from;
	struct cmdrec_vector seen;
	size_t replayed;
	bool rewound; /* the caller sets this when it has seen enough */
};

struct cmdrec_peeker cmdrec_peeker_of(struct cmdrec_source *from);

#endif
