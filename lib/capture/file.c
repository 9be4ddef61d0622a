// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a capture from a file, gzipped or not. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "capture/file.h"

#define GZIP_MAGIC "\x1f\x8b"

/*
 * Gives what "zcat -f" would: gzip members unpacked, and from the first byte that begins none, the
 * rest as it is. gzread() would drop that rest in silence, and the data before a bad checksum too.
 */
struct input {
	int fd;
	enum {
		UNDECIDED,
		IN_MEMBER,
		PLAIN
	} state;
	z_stream z; /* its input is what waits in .buf, in any state */
	uint8_t buf[65536];
};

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

static ssize_t read_fd(int fd, void *buf, size_t size)
{
	ssize_t got = TEMP_FAILURE_RETRY(read(fd, buf, size));

	return got < 0 ? -errno : got;
}

/* Reads until @count bytes wait, or the file ends. Returns 0 or a negative errno. */
static int fill(struct input *in, size_t count)
{
	z_stream *z = &in->z;

	while (z->avail_in < count) {
		ssize_t got;

		z->next_in = memmove(in->buf, z->next_in, z->avail_in);
		got = read_fd(in->fd, in->buf + z->avail_in, sizeof(in->buf) - z->avail_in);
		if (got <= 0)
			return (int)got;
		z->avail_in += got;
	}
	return 0;
}

static int decide(struct input *in)
{
	int error = fill(in, strlen(GZIP_MAGIC));

	if (in->z.avail_in >= strlen(GZIP_MAGIC) &&
	    !memcmp(in->z.next_in, GZIP_MAGIC, strlen(GZIP_MAGIC)))
		in->state = IN_MEMBER;
	else
		in->state = PLAIN;
	return error;
}

/* Returns 0 if this piece of the member held no data. */
static ssize_t read_member(struct input *in, void *buf, size_t size)
{
	int result = fill(in, 1);
	size_t got;

	if (result)
		return result;
	in->z.next_out = buf;
	in->z.avail_out = size;
	result = inflate(&in->z, Z_NO_FLUSH);
	got = size - in->z.avail_out;
	if (result == Z_STREAM_END) {
		in->state = UNDECIDED;
		result = inflateReset(&in->z);
	}
	/* zlib reports an error again at the next call, so the data before it can go first. */
	if (got || result == Z_OK)
		return (ssize_t)got;
	if (result == Z_MEM_ERROR)
		return -ENOMEM;
	return result == Z_BUF_ERROR ? -ENODATA : -EBADMSG;
}

static ssize_t read_plain(struct input *in, void *buf, size_t size)
{
	size_t waiting = MIN(size, in->z.avail_in);

	if (!waiting)
		return read_fd(in->fd, buf, size);
	memcpy(buf, in->z.next_in, waiting);
	in->z.next_in += waiting;
	in->z.avail_in -= waiting;
	return (ssize_t)waiting;
}

static ssize_t read_input(void *context, void *buf, size_t size)
{
	struct input *in = context;
	ssize_t got = 0;

	while (!got && in->state != PLAIN)
		got = in->state == IN_MEMBER ? read_member(in, buf, size) : decide(in);
	return got ? got : read_plain(in, buf, size);
}

static enum cmdrec_status read_capture(struct cmdrec_capture **cap, int fd,
				       struct cmdrec_error *err)
{
	struct input in = { .fd = fd, .z.next_in = in.buf };
	enum cmdrec_status status;
	struct stat st;

	if (!fstat(fd, &st) && S_ISDIR(st.st_mode))
		return cmdrec_fail(err, CMDREC_FAILED,
				   "a directory; name the capture or the vmcore in it");
	/* The 16 asks for gzip's framing. */
	if (inflateInit2(&in.z, MAX_WBITS + 16) != Z_OK)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	status = cmdrec_capture_read(cap, read_input, &in, err);
	inflateEnd(&in.z);
	return status;
}

enum cmdrec_status cmdrec_capture_read_fd(struct cmdrec_capture **cap, int fd, const char *name,
					  struct cmdrec_error *err)
{
	enum cmdrec_status status;

	*cap = NULL;
	status = read_capture(cap, fd, err);
	close(fd);
	return status ? cmdrec_fail(err, status, "%s: %s", name, err->text) : status;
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
