/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The directory that --watch saves into. The names of its files are all the state there is. */
#ifndef CMDREC_DUMP_ARCHIVE_H
#define CMDREC_DUMP_ARCHIVE_H

#include "dump.h"

struct cmdrec_archive {
	/* Set by the caller. */
	const char *dir;
	uint64_t max_files, max_bytes;
	bool redact;
	/* Set by cmdrec_archive_open(). */
	int dir_fd;   /* holds the lock */
	char boot[9]; /* how this boot's id begins */
	/* Of this boot's latest capture. */
	uint64_t saved_ns; /* 0 if there is none */
	bool settled;
	/* Once cmdrec_archive_save() has made one. */
	char path[PATH_MAX];
	char fate[PATH_MAX + 16]; /* for the log: "saved in PATH", or why it is not there */
};

/* Makes the directory if need be, and keeps any other watcher out of it until closed. */
enum cmdrec_status cmdrec_archive_open(struct cmdrec_archive *archive, struct cmdrec_error *err);
void cmdrec_archive_close(struct cmdrec_archive *archive);

/* Saves all of @cap, then deletes what no longer fits. */
enum cmdrec_status cmdrec_archive_save(struct cmdrec_archive *archive, struct cmdrec_capture *cap,
				       bool settled, struct cmdrec_error *err);

#endif
