// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A flattened dump is a header, then pieces that each say where they belong. libkdumpfile 0.5.1
 * cannot read one, and makedumpfile -R 1.7.2 never returns from one that is cut.
 */
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "vmcore.h"

#define MAGIC	    "makedumpfile"
#define HEADER_SIZE 4096
#define END_MARK    UINT64_MAX

static bool is_flattened(int fd)
{
	char magic[sizeof(MAGIC)];

	return pread(fd, magic, sizeof(magic), 0) == sizeof(magic) &&
	       !memcmp(magic, MAGIC, sizeof(magic));
}

static bool copy_piece(int from, off_t *at, int to, off_t offset, size_t size)
{
	if (lseek(to, offset, SEEK_SET) < 0)
		return false;
	for (ssize_t done; size; size -= done) {
		done = sendfile(to, from, at, size);
		if (done <= 0)
			return false;
	}
	return true;
}

/* False, with errno set, if the copy could not be written. */
static bool copy_pieces(struct cmdrec_vmcore *core, int copy, struct cmdrec_progress *progress)
{
	off_t at = HEADER_SIZE, end = lseek(core->fd, 0, SEEK_END);
	uint64_t piece[2]; /* its offset and size */

	core->cut = true;
	while (pread(core->fd, piece, sizeof(piece), at) == sizeof(piece)) {
		uint64_t offset = be64toh(piece[0]), size = be64toh(piece[1]);

		at += sizeof(piece);
		if (offset == END_MARK)
			core->cut = false;
		/* makedumpfile leaves only small gaps, so an offset far out is damage. */
		if (offset / 1024 > (uint64_t)end + (1 << 20) || !size)
			break;
		if (!copy_piece(core->fd, &at, copy, (off_t)offset,
				MIN(size, (uint64_t)(end - at))))
			return false;
		cmdrec_progress(progress, at, end);
	}
	return true;
}

/* The copy has no name, so nobody else can open it, and it is never left behind. */
enum cmdrec_status cmdrec_vmcore_unflatten(struct cmdrec_vmcore *core, struct cmdrec_error *err)
{
	struct cmdrec_progress progress = { .doing = "rearranging the flattened dump" };
	const char *dir = getenv("TMPDIR") ?: "/var/tmp";
	enum cmdrec_status status = CMDREC_DONE;
	int copy;

	if (!is_flattened(core->fd))
		return CMDREC_DONE;
	copy = open(dir, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
	if (copy < 0 || !copy_pieces(core, copy, &progress))
		status = cmdrec_fail(
			err, CMDREC_FAILED,
			"a flattened dump needs a temporary copy, in %s: %m; set TMPDIR", dir);
	cmdrec_progress_end(&progress);
	close(core->fd);
	core->fd = copy;
	return status;
}
