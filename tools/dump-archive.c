// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Saves captures as TIME-BOOT-UPTIME-KIND.cmdrec, and keeps them within --max-files and
 * --max-bytes. A capture of the kind "first" follows a quiet spell, and outlasts the others.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "dump-archive.h"

#define QUIET_NS 3600000000000ULL
#define OWN_NAME "+([0-9])T+([0-9])Z-+([0-9a-f])-+([0-9])-@(first|begin|settled).cmdrec"

struct file {
	struct dirent *entry;
	uint64_t bytes, time_ns;
	bool first, settled, this_boot, gone;
};

/* Oldest first. */
struct listing {
	struct file *files;
	size_t count;
};

static int is_own(const struct dirent *entry)
{
	return !fnmatch(OWN_NAME, entry->d_name, FNM_EXTMATCH);
}

static void read_file_facts(const struct cmdrec_archive *archive, struct file *file)
{
	const char *name = file->entry->d_name, *boot = strchr(name, '-') + 1;
	struct stat st = { 0 };

	file->gone = fstatat(archive->dir_fd, name, &st, AT_SYMLINK_NOFOLLOW) ||
		     !S_ISREG(st.st_mode);
	file->bytes = st.st_size;
	file->this_boot = !strncmp(boot, archive->names.boot, strlen(archive->names.boot));
	file->time_ns = strtoull(strchr(boot, '-') + 1, NULL, 10) * 1000000;
	file->first = strstr(name, "first");
	file->settled = strstr(name, "settled");
}

/* This boot's come last and in their true order, even if the clock has been set back. */
static int by_age(const void *a, const void *b)
{
	const struct file *x = a, *y = b;

	if (x->this_boot != y->this_boot)
		return x->this_boot - y->this_boot;
	if (x->this_boot && x->time_ns != y->time_ns)
		return x->time_ns < y->time_ns ? -1 : 1;
	return strverscmp(x->entry->d_name, y->entry->d_name);
}

/* If the directory cannot be read the listing is empty, and nothing is deleted this time. */
static void listing_init(struct listing *listing, const struct cmdrec_archive *archive)
{
	struct dirent **entries = NULL;
	int count = scandirat(archive->dir_fd, ".", &entries, is_own, NULL);

	listing->count = 0;
	listing->files = count > 0 ? calloc(count, sizeof(*listing->files)) : NULL;
	for (int i = 0; i < count; i++) {
		struct file file = { .entry = entries[i] };

		read_file_facts(archive, &file);
		if (listing->files && !file.gone)
			listing->files[listing->count++] = file;
		else
			free(entries[i]);
	}
	free(entries);
	if (listing->files)
		qsort(listing->files, listing->count, sizeof(*listing->files), by_age);
}

static void listing_deinit(struct listing *listing)
{
	for (size_t i = 0; i < listing->count; i++)
		free(listing->files[i].entry);
	free(listing->files);
}

/* Whether all the files, or the "first" ones, take more than one @share-th of what is allowed. */
static bool exceeds(const struct cmdrec_archive *archive, const struct listing *listing,
		    bool firsts_only, unsigned int share)
{
	uint64_t files = 0, bytes = 0;

	for (size_t i = 0; i < listing->count; i++) {
		const struct file *file = &listing->files[i];

		if (!file->gone && (file->first || !firsts_only)) {
			files++;
			bytes += file->bytes;
		}
	}
	return files > archive->max_files / share || bytes > archive->max_bytes / share;
}

/* How much a capture is worth keeping, from least to most. */
enum worth {
	SURPLUS_FIRST, /* an old "first", while those take over half of the room */
	FOLLOWER,      /* a "begin" or a "settled" */
	OLD_FIRST,
	NEWEST,
	LATEST_FIRST,
	FIRST_OF_BOOT /* never deleted */
};

/* The oldest of the files that are worth least. NULL if only one file is left. */
static struct file *next_to_delete(const struct cmdrec_archive *archive, struct listing *listing)
{
	/* First captures may take half the room, so that they cannot crowd out what follows. */
	enum worth old_first = exceeds(archive, listing, true, 2) ? SURPLUS_FIRST : OLD_FIRST;
	struct file *of_boot = NULL, *latest_first = NULL, *victim = NULL;
	struct file *end = listing->files + listing->count;
	enum worth least = FIRST_OF_BOOT;
	size_t left = 0;

	for (struct file *file = listing->files; file < end; file++) {
		if (file->gone || !file->first)
			continue;
		latest_first = file;
		if (!of_boot && file->this_boot)
			of_boot = file;
	}
	for (struct file *file = listing->files; file < end; file++) {
		enum worth worth = file->first ? old_first : FOLLOWER;

		if (file == of_boot)
			worth = FIRST_OF_BOOT;
		else if (file == latest_first)
			worth = LATEST_FIRST;
		else if (file + 1 == end)
			worth = NEWEST;
		left += !file->gone;
		if (!file->gone && worth < least) {
			least = worth;
			victim = file;
		}
	}
	return left > 1 ? victim : NULL;
}

static void prune(struct cmdrec_archive *archive)
{
	struct listing listing;

	listing_init(&listing, archive);
	while (exceeds(archive, &listing, false, 1)) {
		struct file *victim = next_to_delete(archive, &listing);

		if (!victim) {
			archive->warn(
				"one capture is larger than --max-bytes; keeping that one alone");
			break;
		}
		if (unlinkat(archive->dir_fd, victim->entry->d_name, 0))
			archive->warn("cannot delete %s/%s: %m", archive->names.dir,
				      victim->entry->d_name);
		victim->gone = true;
	}
	listing_deinit(&listing);
}

/* Finds this boot's latest capture, so that a restarted watcher goes on where the last stopped. */
static void find_latest_save(struct cmdrec_archive *archive)
{
	struct listing listing;

	listing_init(&listing, archive);
	if (listing.count && listing.files[listing.count - 1].this_boot) {
		archive->names.saved_ns = listing.files[listing.count - 1].time_ns;
		archive->names.settled = listing.files[listing.count - 1].settled;
	}
	listing_deinit(&listing);
}

enum cmdrec_status cmdrec_archive_open(struct cmdrec_archive *archive, struct cmdrec_error *err)
{
	const char *dir = archive->names.dir;

	if ((mkdir(dir, 0700) && errno != EEXIST) || access(dir, W_OK))
		return cmdrec_fail(err, CMDREC_FAILED, "cannot save captures in %s: %m", dir);
	archive->dir_fd = open(dir, O_RDONLY | O_DIRECTORY);
	if (archive->dir_fd < 0)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot save captures in %s: %m", dir);
	if (flock(archive->dir_fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK) {
		close(archive->dir_fd);
		return cmdrec_fail(err, CMDREC_FAILED, "another cmdrec-dump is watching into %s",
				   dir);
	}
	find_latest_save(archive);
	return CMDREC_DONE;
}

enum cmdrec_status cmdrec_archive_save(struct cmdrec_archive *archive, const char *path, int fd,
				       bool *kept, struct cmdrec_error *err)
{
	struct cmdrec_output output;
	enum cmdrec_status status = cmdrec_output_open(&output, path, CMDREC_OUTPUT_BINARY, err);
	char buf[65536];
	ssize_t got = 0;

	if (status)
		return status;
	for (off_t at = 0; (got = pread(fd, buf, sizeof(buf), at)) > 0; at += got)
		cmdrec_put(&output.out, buf, got);
	if (got < 0)
		status = cmdrec_fail(err, CMDREC_FAILED, "cannot read a capture from memory: %m");
	status = cmdrec_output_close(&output, status, err);
	if (status)
		return status;
	/* The new name, too, must outlive a reset. */
	fsync(archive->dir_fd);
	prune(archive);
	*kept = !access(path, F_OK);
	return CMDREC_DONE;
}

void cmdrec_names_init(struct cmdrec_names *names, const char *dir)
{
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY);

	*names = (struct cmdrec_names){ .dir = dir };
	if (fd < 0 || read(fd, names->boot, sizeof(names->boot) - 1) <= 0)
		snprintf(names->boot, sizeof(names->boot), "%08x", 0);
	if (fd >= 0)
		close(fd);
}

void cmdrec_names_propose(const struct cmdrec_names *names, const struct cmdrec_capture *cap,
			  bool settled, struct cmdrec_name *name)
{
	uint64_t time_ns = cap->info.time_ns;
	time_t seconds = (time_t)(cmdrec_wall_ns(cap, time_ns) / 1000000000);
	const char *kind = settled ? "settled" : "begin";
	struct tm tm = { 0 };
	char stamp[32];

	name->time_ns = time_ns;
	name->settled = settled;
	name->first = !names->saved_ns || (!settled && time_ns > names->saved_ns + QUIET_NS);
	gmtime_r(&seconds, &tm);
	strftime(stamp, sizeof(stamp), "%Y%m%dT%H%M%SZ", &tm);
	snprintf(name->path, sizeof(name->path), "%s/%s-%s-%" PRIu64 "-%s.cmdrec", names->dir,
		 stamp, names->boot, time_ns / 1000000, name->first ? "first" : kind);
}

void cmdrec_names_take(struct cmdrec_names *names, const struct cmdrec_name *name)
{
	names->saved_ns = name->time_ns;
	names->settled = name->settled;
}
