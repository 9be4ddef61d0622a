// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/output.h"

const char *cmdrec_temporary_directory(void)
{
	const char *dir = getenv("TMPDIR");

	return dir && *dir ? dir : "/var/tmp";
}

/* Not O_TMPFILE, which NFS lacks: dumps are often kept there. */
int cmdrec_open_temporary(void)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/cmdrec-XXXXXX", cmdrec_temporary_directory());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0)
		unlink(path);
	return fd;
}

bool cmdrec_same_file(const char *left, const char *right)
{
	struct stat a, b;

	return !stat(left, &a) && !stat(right, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool cmdrec_is_disk(const char *path)
{
	struct stat st;

	return !stat(path, &st) && S_ISBLK(st.st_mode);
}

int cmdrec_fd_write(void *fd, const void *buf, size_t size)
{
	struct pollfd ready = { .fd = *(int *)fd, .events = POLLOUT };

	for (size_t done = 0; done < size;) {
		ssize_t put = write(ready.fd, (const char *)buf + done, size - done);

		if (put >= 0)
			done += put;
		else if (errno == EAGAIN) /* whoever shares the pipe made it non-blocking */
			poll(&ready, 1, -1);
		else if (errno != EINTR)
			return -errno;
	}
	return 0;
}

/* Such as /dev/stdout: the shell has opened it, perhaps to append, and it must stay that file. */
static int inherited_fd(const char *path, const struct stat *st)
{
	struct stat open_st;

	if (strncmp(path, "/dev/", 5) != 0 && strncmp(path, "/proc/", 6) != 0)
		return -1;
	for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
		if (!fstat(fd, &open_st) && open_st.st_dev == st->st_dev &&
		    open_st.st_ino == st->st_ino)
			return fd;
	return -1;
}

static mode_t public_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* Beside the file that a symbolic link leads to, so that the link stays. */
static int open_temporary(struct cmdrec_output *output, const struct stat *old, bool private)
{
	const char *slash;
	int fd, len;

	if (old && (access(output->name, W_OK) || !realpath(output->name, output->path)))
		return -1;
	if (!old)
		snprintf(output->path, sizeof(output->path), "%s", output->name);
	slash = strrchr(output->path, '/');
	len = snprintf(output->temporary, sizeof(output->temporary), "%.*s.cmdrec-XXXXXX",
		       slash ? (int)(slash + 1 - output->path) : 0, output->path);
	if (len >= PATH_MAX) {
		errno = ENAMETOOLONG;
		return -1;
	}
	fd = mkostemp(output->temporary, O_CLOEXEC);
	/* Some file systems have no modes, and the file is good without. */
	if (fd >= 0 && !private)
		fchmod(fd, old ? old->st_mode & 0777 : public_mode());
	return fd;
}

static int open_path(struct cmdrec_output *output, unsigned int flags)
{
	bool private = flags & CMDREC_OUTPUT_BINARY;
	struct stat st;
	bool exists = !stat(output->name, &st);
	int fd = exists ? inherited_fd(output->name, &st) : -1;

	if (!exists && errno != ENOENT)
		return -1;
	if (fd >= 0)
		return dup(fd);
	if (flags & CMDREC_OUTPUT_DIRECT || (exists && !S_ISREG(st.st_mode)))
		return open(output->name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY,
			    private ? 0600 : 0666);
	return open_temporary(output, exists ? &st : NULL, private);
}

enum cmdrec_status cmdrec_output_open(struct cmdrec_output *output, const char *path,
				      unsigned int flags, struct cmdrec_error *err)
{
	bool standard = !path || !strcmp(path, "-");

	/* -o is one slip of the finger from -d. */
	if (!standard && cmdrec_is_disk(path))
		return cmdrec_fail(err, CMDREC_USAGE,
				   "%s is a disk, and -o would overwrite it; to select it, use -d",
				   path);
	output->name = standard ? "standard output" : path;
	output->temporary[0] = '\0';
	output->fd = standard ? dup(STDOUT_FILENO) : open_path(output, flags);
	if (output->fd < 0)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot write %s: %s", output->name,
				   strerror(errno));
	if (flags & CMDREC_OUTPUT_BINARY && isatty(output->fd)) {
		close(output->fd);
		return cmdrec_fail(err, CMDREC_USAGE,
				   "this format is not for a terminal; use -o FILE or a pipe");
	}
	output->out.write = cmdrec_fd_write;
	output->out.context = &output->fd;
	output->out.error = 0;
	output->out.used = 0;
	return CMDREC_DONE;
}

enum cmdrec_status cmdrec_output_close(struct cmdrec_output *output, enum cmdrec_status status,
				       struct cmdrec_error *err)
{
	bool keep = status != CMDREC_FAILED && status != CMDREC_USAGE;
	bool temporary = output->temporary[0];
	int error = -cmdrec_flush(&output->out);

	/* The machine may be about to go down: that is when captures are taken. */
	if (!error && keep && temporary && fsync(output->fd))
		error = errno;
	if (close(output->fd) && !error)
		error = errno;
	if (!error && keep && temporary && rename(output->temporary, output->path))
		error = errno;
	if (temporary && (error || !keep))
		unlink(output->temporary);
	if (error == EPIPE) /* the reader has seen enough, as head does, and needs no telling */
		return cmdrec_fail(err, CMDREC_FAILED, "%s", "");
	if (error)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot write %s: %s", output->name,
				   strerror(error));
	return status;
}
