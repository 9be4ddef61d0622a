/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The directory that --watch saves into. The names of its files are all the state there is. */
#ifndef CMDREC_DUMP_ARCHIVE_H
#define CMDREC_DUMP_ARCHIVE_H

#include "dump.h"

/* What the name of the next capture depends on. Naming one never touches the directory. */
struct cmdrec_names {
	const char *dir;
	char boot[9]; /* how this boot's id begins */
	/* Of this boot's latest capture. */
	uint64_t saved_ns; /* 0 if there is none */
	bool settled;
};

struct cmdrec_name {
	char path[PATH_MAX];
	uint64_t time_ns;
	bool first, settled;
};

void cmdrec_names_init(struct cmdrec_names *names, const char *dir);
void cmdrec_names_propose(const struct cmdrec_names *names, const struct cmdrec_capture *cap,
			  bool settled, struct cmdrec_name *name);
/* There will be a capture of that name. */
void cmdrec_names_take(struct cmdrec_names *names, const struct cmdrec_name *name);

/* The caller sets all but .dir_fd. */
struct cmdrec_archive {
	struct cmdrec_names names;
	uint64_t max_files, max_bytes;
	void (*warn)(const char *format, ...);
	int dir_fd; /* holds the lock */
};

/*
 * Makes the directory if need be, and keeps any other watcher out of it while .dir_fd is open.
 * Brings .names up to date with what is there.
 */
enum cmdrec_status cmdrec_archive_open(struct cmdrec_archive *archive, struct cmdrec_error *err);

/* Saves all of @fd as @path, then deletes what no longer fits. @kept says if this one still does. */
enum cmdrec_status cmdrec_archive_save(struct cmdrec_archive *archive, const char *path, int fd,
				       bool *kept, struct cmdrec_error *err);

#endif
