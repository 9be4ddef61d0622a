// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each level of nesting has a libarchive reader, which reads from the member of the level above.
 * Nothing is extracted, and nothing seeks, so a bundle may come through a pipe.
 */
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "capture/bundle.h"
#include "capture/file.h"

#define NAME_SIZE 700 /* leaves room in a message for the cause */
#define BLOCK	  16384

struct walk {
	const struct cmdrec_bundle_visitor *visitor;
	uint64_t packed, unpacked, members;
	struct cmdrec_error limit; /* which one it is past; empty until then */
};

struct level {
	struct cmdrec_source member; /* gives the data of the present member */
	struct cmdrec_source *from;
	struct archive *archive;
	struct walk *walk;
	unsigned int depth;
	bool failed; /* in the present member's data */
	bool empty;  /* it has no member at all */
	char buf[BLOCK];
};

static bool has_stopped(const struct walk *walk)
{
	return walk->limit.text[0];
}

static void charge(struct walk *walk, uint64_t bytes)
{
	walk->unpacked += bytes;
	if (walk->unpacked >
	    ((uint64_t)CMDREC_BUNDLE_FREE_MIB << 20) + CMDREC_BUNDLE_RATIO_MAX * walk->packed)
		cmdrec_fail(&walk->limit, CMDREC_FAILED,
			    "it unpacks to over %d MiB plus %d times its size",
			    CMDREC_BUNDLE_FREE_MIB, CMDREC_BUNDLE_RATIO_MAX);
}

static la_ssize_t read_below(struct archive *archive, void *context, const void **data)
{
	struct level *level = context;
	ssize_t got = level->from->read(level->from, level->buf, sizeof(level->buf));

	if (got < 0)
		archive_set_error(archive, errno, "%s", strerror(errno));
	else if (!level->depth)
		level->walk->packed += got;
	*data = level->buf;
	return got;
}

static ssize_t read_member(struct cmdrec_source *source, void *buf, size_t size)
{
	struct level *level = (struct level *)source;
	ssize_t got = -1;

	if (level->empty)
		return 0;
	/* At a cut, libarchive drops what it had gathered for that call, so ask for little. */
	if (!level->failed && !has_stopped(level->walk))
		got = archive_read_data(level->archive, buf, MIN(size, BLOCK));
	if (got >= 0) {
		charge(level->walk, got);
		return got;
	}
	level->failed = true;
	errno = EIO;
	return -1;
}

/* Returns as archive_read_next_header() does for the first member. The level is to be closed. */
static int open_level(struct level *level, struct archive_entry **entry)
{
	level->member.read = read_member;
	level->archive = archive_read_new();
	if (!level->archive || !cmdrec_use_builtin_filters(level->archive) ||
	    archive_read_support_format_tar(level->archive) ||
	    archive_read_support_format_zip_streamable(level->archive) ||
	    archive_read_open(level->archive, level, NULL, read_below, NULL))
		return ARCHIVE_FATAL;
	return archive_read_next_header(level->archive, entry);
}

/* A warning is about a name or an attribute, and those do not matter here. */
static bool has_member(int result)
{
	return result == ARCHIVE_OK || result == ARCHIVE_WARN;
}

static bool is_plain(const struct level *level)
{
	return archive_format(level->archive) == ARCHIVE_FORMAT_RAW;
}

static void read_start(struct level *level, struct cmdrec_start *start)
{
	start->size = cmdrec_source_fill(&level->member, start->bytes, sizeof(start->bytes));
}

bool cmdrec_is_bundle(struct cmdrec_source *source, struct cmdrec_start *start)
{
	struct walk walk = { 0 };
	struct level level = { .from = source, .walk = &walk };
	struct archive_entry *entry;
	bool opened = has_member(open_level(&level, &entry)), plain = opened && is_plain(&level);

	start->size = 0;
	if (plain)
		read_start(&level, start);
	archive_read_free(level.archive);
	return opened && !plain;
}

static void report_fault(const struct level *level, const char *name)
{
	const struct cmdrec_bundle_visitor *visitor = level->walk->visitor;
	const char *words = level->archive ? archive_error_string(level->archive) : "out of memory";
	struct cmdrec_error cause;

	cmdrec_fail(&cause, CMDREC_DAMAGED, "cannot be unpacked to its end (%s)",
		    words ?: "damaged or cut");
	if (!has_stopped(level->walk))
		visitor->fault(visitor->context, name, cause.text);
}

static void walk_file(struct walk *walk, struct cmdrec_source *source, const char *name,
		      unsigned int depth);

static void walk_member(struct level *level, struct archive_entry *entry, const char *outer)
{
	const char *own = archive_entry_pathname(entry) ?: archive_entry_pathname_utf8(entry);
	char name[NAME_SIZE], unread[BLOCK];

	snprintf(name, sizeof(name), "%.400s: %.250s", outer, own ?: "a member");
	level->failed = false;
	if (archive_entry_is_data_encrypted(entry)) {
		level->walk->visitor->fault(level->walk->visitor->context, name,
					    "it needs a password; unpack the archive first");
		return;
	}
	if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry))
		walk_file(level->walk, &level->member, name, level->depth + 1);
	/* Skipping would unpack it too, but with no limit. */
	while (read_member(&level->member, unread, sizeof(unread)) > 0)
		;
	if (level->failed)
		report_fault(level, name);
}

static void walk_members(struct level *level, struct archive_entry *entry, const char *name)
{
	struct walk *walk = level->walk;
	int result = ARCHIVE_OK;

	while (has_member(result) && !has_stopped(walk)) {
		int64_t before;

		if (++walk->members > CMDREC_BUNDLE_MEMBERS_MAX)
			cmdrec_fail(&walk->limit, CMDREC_FAILED, "it has over %d members",
				    CMDREC_BUNDLE_MEMBERS_MAX);
		else if (level->depth == CMDREC_BUNDLE_DEPTH_MAX)
			cmdrec_fail(&walk->limit, CMDREC_FAILED,
				    "it has archives within archives, over %d deep",
				    CMDREC_BUNDLE_DEPTH_MAX);
		else
			walk_member(level, entry, name);
		if (has_stopped(walk))
			return;
		before = archive_filter_bytes(level->archive, 0);
		result = archive_read_next_header(level->archive, &entry);
		charge(walk, archive_filter_bytes(level->archive, 0) - before);
	}
	if (result != ARCHIVE_EOF && !level->failed)
		report_fault(level, name);
}

static void walk_file(struct walk *walk, struct cmdrec_source *source, const char *name,
		      unsigned int depth)
{
	struct level level = { .from = source, .walk = walk, .depth = depth };
	struct cmdrec_start start = { .size = 0 };
	struct archive_entry *entry;
	int result = open_level(&level, &entry);

	if (has_member(result) && !is_plain(&level)) {
		walk_members(&level, entry, name);
	} else {
		level.empty = result == ARCHIVE_EOF;
		level.failed = !level.empty && !has_member(result);
		if (has_member(result))
			read_start(&level, &start);
		if (start.size || !level.failed)
			walk->visitor->file(walk->visitor->context, name, &start, &level.member);
		/* If the level above has failed, the cause is there, and it says so itself. */
		if (level.failed && !(depth && ((struct level *)source)->failed))
			report_fault(&level, name);
	}
	archive_read_free(level.archive);
}

enum cmdrec_status cmdrec_bundle_walk(struct cmdrec_source *source, const char *name,
				      const struct cmdrec_bundle_visitor *visitor,
				      struct cmdrec_error *err)
{
	struct walk walk = { .visitor = visitor };

	walk_file(&walk, source, name, 0);
	if (has_stopped(&walk))
		return cmdrec_fail(err, CMDREC_FAILED,
				   "%s: past a limit: %.200s; if you trust it, unpack it, and name "
				   "the directory",
				   name, walk.limit.text);
	return CMDREC_DONE;
}
