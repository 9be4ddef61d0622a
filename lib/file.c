// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a capture from a file. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "file.h"

ssize_t cmdrec_fd_read(void *fd, void *buf, size_t size)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(*(int *)fd, buf, size));

	return got < 0 ? -errno : got;
}

bool cmdrec_same_file(const char *left, const char *right)
{
	struct stat a, b;

	return !stat(left, &a) && !stat(right, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* zlib passes on what is not gzipped as it is. */
static ssize_t gz_read(void *file, void *buf, size_t size)
{
	int got = gzread(file, buf, size), cause = errno, error;

	if (got > 0)
		return got;
	gzerror(file, &error);
	switch (error) {
	case Z_OK:
		return 0;
	case Z_ERRNO:
		return cause ? -cause : -EIO;
	case Z_MEM_ERROR:
		return -ENOMEM;
	case Z_BUF_ERROR:
		return -ENODATA;
	default:
		return -EBADMSG;
	}
}

enum cmdrec_status cmdrec_capture_read_fd(struct cmdrec_capture **cap, int fd, const char *name,
					  struct cmdrec_error *err)
{
	enum cmdrec_status status;
	struct stat st;
	gzFile file;

	*cap = NULL;
	if (!fstat(fd, &st) && S_ISDIR(st.st_mode)) {
		close(fd);
		return cmdrec_fail(err, CMDREC_FAILED,
				   "%s: a directory; name the capture or the vmcore in it", name);
	}
	file = gzdopen(fd, "rb");
	if (!file) {
		close(fd);
		return cmdrec_fail(err, CMDREC_FAILED, "%s: out of memory", name);
	}
	status = cmdrec_capture_read(cap, gz_read, file, err);
	gzclose(file);
	if (status != CMDREC_DONE)
		cmdrec_fail(err, status, "%s: %s", name, err->text);
	return status;
}

enum cmdrec_status cmdrec_capture_read_file(struct cmdrec_capture **cap, const char *path,
					    struct cmdrec_error *err)
{
	bool standard = !strcmp(path, "-");
	const char *name = standard ? "standard input" : path;
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);

	*cap = NULL;
	if (fd < 0)
		return cmdrec_fail(err, CMDREC_FAILED, "%s: %s%s", name, strerror(errno),
				   errno == EACCES ?
					   "; captures and dumps are private, so try sudo" :
					   "");
	return cmdrec_capture_read_fd(cap, fd, name, err);
}
