// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libkdumpfile needs to seek in a dump, so one that is compressed, flattened or both is first
 * copied to a temporary file, in one pass. The copy has no name, so nobody else can open it, and it
 * is never left behind. Its runs of zeros, which are most of an idle machine's memory, take no room.
 *
 * A flattened dump is a header, then pieces that each say where they belong. libkdumpfile 0.5.1
 * cannot read one, and makedumpfile -R 1.7.2 never returns from one that is cut.
 */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "util/output.h"
#include "vmcore.h"

#define FLAT_HEADER_SIZE 4096
#define FLAT_END_MARK	 UINT64_MAX
#define CHUNK_SIZE	 65536

/* A file may unpack to this much, and so many times its size more. An empty machine's needs less. */
#define FREE_MIB  256
#define RATIO_MAX 10000

struct copy {
	struct cmdrec_unpacker in;
	struct cmdrec_progress progress;
	uint64_t file_size;
	int fd;
	int error;	 /* of a write */
	uint64_t room;	 /* the most that .stored may reach */
	uint64_t stored; /* bytes that were written, which runs of zeros are not */
	uint64_t end;
};

static bool is_too_large(const struct copy *copy)
{
	return copy->in.unpacked / RATIO_MAX > copy->file_size + (FREE_MIB << 20) / RATIO_MAX;
}

static bool is_zeros(const char *bytes, size_t size)
{
	return !bytes[0] && !memcmp(bytes, bytes + 1, size - 1);
}

static void store(struct copy *copy, const char *bytes, size_t size, uint64_t offset)
{
	bool is_hole = offset >= copy->end && is_zeros(bytes, size);

	copy->end = MAX(copy->end, offset + size);
	if (is_hole)
		return;
	copy->stored += size;
	if (copy->stored > copy->room)
		copy->error = ENOSPC;
	else if (lseek(copy->fd, (off_t)offset, SEEK_SET) < 0)
		copy->error = errno;
	else
		copy->error = -cmdrec_fd_write(&copy->fd, bytes, size);
}

/* Copies the next @size bytes to @offset. False if there were fewer, or the copying must stop. */
static bool copy_piece(struct copy *copy, uint64_t offset, uint64_t size)
{
	char chunk[CHUNK_SIZE];

	for (size_t got; size; size -= got, offset += got) {
		got = cmdrec_unpack(&copy->in, chunk, MIN(size, sizeof(chunk)));
		if (!got)
			return false;
		store(copy, chunk, got, offset);
		cmdrec_progress(&copy->progress, copy->in.offset, copy->file_size);
		if (copy->error || is_too_large(copy))
			return false;
	}
	return true;
}

/* Returns whether it reached the mark that ends them. */
static bool copy_flat_pieces(struct copy *copy)
{
	uint64_t piece[2]; /* its offset and size */

	while (cmdrec_unpack(&copy->in, piece, sizeof(piece)) == sizeof(piece)) {
		uint64_t offset = be64toh(piece[0]), size = be64toh(piece[1]);

		if (offset == FLAT_END_MARK) {
			/* A compressor's checksum is tested only by reading on to its end. */
			cmdrec_unpack(&copy->in, piece, sizeof(piece));
			return true;
		}
		/* A dump has only small gaps, so an offset far out is damage. */
		if (offset / 1024 > MAX(copy->file_size, copy->in.unpacked) + (1 << 20) || !size ||
		    !copy_piece(copy, offset, size))
			break;
	}
	return false;
}

/* Nobody can tell beforehand what a compressed file needs, so it must not fill a shared disk. */
static uint64_t room_for(const struct copy *copy)
{
	struct statvfs fs;

	if (!copy->in.compressed || fstatvfs(copy->fd, &fs) || !fs.f_blocks)
		return UINT64_MAX;
	return fs.f_bavail / 10 * 9 * fs.f_frsize;
}

/* @start holds the first @size bytes, which have been read. Returns whether the dump is cut. */
static bool fill(struct copy *copy, const char *start, size_t size, bool flattened)
{
	bool cut = false;

	copy->room = room_for(copy);
	if (flattened) {
		cut = !copy_flat_pieces(copy);
	} else {
		store(copy, start, size, 0);
		if (!copy->error)
			copy_piece(copy, size, UINT64_MAX);
	}
	if (!copy->error && ftruncate(copy->fd, (off_t)copy->end))
		copy->error = errno;
	cmdrec_progress_end(&copy->progress);
	return cut || copy->in.cut;
}

static enum cmdrec_status judge(const struct copy *copy, const char *dir, struct cmdrec_error *err)
{
	if (copy->error)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "a %s dump needs a temporary copy, in %s: %s; set TMPDIR",
				   copy->in.compressed ? "compressed" : "flattened", dir,
				   strerror(copy->error));
	if (is_too_large(copy))
		return cmdrec_fail(err, CMDREC_FAILED,
				   "it unpacks to over %d times its size; "
				   "if it is a dump all the same, unpack it yourself",
				   RATIO_MAX);
	if (copy->in.fault)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot read it: %s", copy->in.fault);
	return CMDREC_DONE;
}

static enum cmdrec_status copy_if_needed(struct cmdrec_vmcore *core, struct copy *copy,
					 struct cmdrec_error *err)
{
	const char *dir = cmdrec_temporary_directory();
	char start[FLAT_HEADER_SIZE] = "";
	size_t size = cmdrec_unpack(&copy->in, start, sizeof(start));
	bool flattened = !memcmp(start, CMDREC_FLAT_MAGIC, sizeof(CMDREC_FLAT_MAGIC));

	if (!size || (!flattened && !copy->in.compressed))
		return CMDREC_DONE;
	copy->progress.doing = copy->in.compressed ? "unpacking the dump" :
						     "rearranging the flattened dump";
	copy->fd = cmdrec_open_temporary();
	if (copy->fd < 0)
		copy->error = errno;
	else
		core->cut = fill(copy, start, size, flattened);
	close(core->fd);
	core->fd = copy->fd;
	core->given = copy->in.unpacked;
	core->substance = MAX(copy->file_size, copy->stored);
	return judge(copy, dir, err);
}

enum cmdrec_status cmdrec_vmcore_prepare(struct cmdrec_vmcore *core, const char *path,
					 struct cmdrec_error *err)
{
	enum cmdrec_status status;
	struct copy copy = {};

	*core = (struct cmdrec_vmcore){ .fd = open(path, O_RDONLY | O_CLOEXEC) };
	if (core->fd < 0)
		return cmdrec_fail(err, CMDREC_FAILED, "%m");
	core->given = core->substance = copy.file_size = lseek(core->fd, 0, SEEK_END);
	if (cmdrec_unpacker_init(&copy.in, core->fd))
		status = copy_if_needed(core, &copy, err);
	else
		status = cmdrec_fail(err, CMDREC_FAILED, "cannot read its first bytes");
	cmdrec_unpacker_deinit(&copy.in);
	return status;
}
