// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a saved log as text: unpacked by libarchive, and converted if it is in UTF-16. */
#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/file.h"
#include "log/read.h"

#define BLOCK_SIZE 65536

/* The functions that return an int give 0 or an errno, and with an errno they set @err. */
static int refuse(struct cmdrec_error *err, int error, const char *why)
{
	cmdrec_fail(err, CMDREC_FAILED, "%s", why ?: strerror(error));
	return error;
}

static int read_all(struct archive *archive, int fd, struct cmdrec_vector *bytes,
		    struct cmdrec_error *err)
{
	struct archive_entry *entry;
	la_ssize_t got = archive_read_open_fd(archive, fd, BLOCK_SIZE) ?:
				 archive_read_next_header(archive, &entry);

	if (got == ARCHIVE_EOF)
		return 0;
	while (got >= 0) {
		char *room = cmdrec_vector_room(bytes, BLOCK_SIZE, 1);

		if (!room)
			return refuse(err, ENOMEM, NULL);
		got = archive_read_data(archive, room, BLOCK_SIZE);
		if (!got)
			return 0;
		bytes->count += MAX(got, 0);
		if (bytes->count > CMDREC_LOG_FILE_MAX)
			return refuse(err, EFBIG,
				      "past the limit of 256 MiB; save only the boot in question");
	}
	return refuse(err, EBADMSG, "damaged or cut short; copy it again");
}

static int unpack(int fd, struct cmdrec_vector *bytes, struct cmdrec_error *err)
{
	struct archive *archive = archive_read_new();
	int error;

	if (!archive)
		return refuse(err, ENOMEM, NULL);
	if (cmdrec_use_builtin_filters(archive))
		error = read_all(archive, fd, bytes, err);
	else
		error = refuse(err, ENOTSUP, "libarchive was built without one of its compressors");
	archive_read_free(archive);
	return error;
}

/* As PowerShell saves what ssh prints. */
static int convert_utf16(struct cmdrec_vector *bytes, struct cmdrec_error *err)
{
	size_t left = bytes->count & ~1UL, size = left / 2 * 3, room = size;
	char *from = bytes->data, *text, *to;
	iconv_t converter;
	int error = 0;

	if (left < 2 || (memcmp(from, "\xff\xfe", 2) != 0 && memcmp(from, "\xfe\xff", 2) != 0))
		return 0;
	converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return refuse(err, errno, "in UTF-16, which this C library cannot convert");
	to = text = malloc(size);
	if (!text)
		error = refuse(err, ENOMEM, NULL);
	else if (iconv(converter, &from, &left, &to, &room) == (size_t)-1)
		error = refuse(err, EILSEQ, "damaged: it begins as UTF-16, and is not");
	iconv_close(converter);
	free(bytes->data);
	*bytes = (struct cmdrec_vector){ text, size - room, size };
	return error;
}

/* Closes @fd. */
static int read_fd(struct cmdrec_capture *cap, int fd, enum cmdrec_log_origin origin,
		   struct cmdrec_error *err)
{
	struct cmdrec_vector bytes = { 0 };
	struct stat st;
	int error;

	if (fd < 0)
		return refuse(err, errno, NULL);
	if (fstat(fd, &st) || S_ISDIR(st.st_mode))
		error = refuse(err, EISDIR, NULL);
	else if (S_ISCHR(st.st_mode) || S_ISBLK(st.st_mode))
		error = refuse(err, EINVAL,
			       "a device, not a saved log; for this machine's, use --log");
	else
		error = unpack(fd, &bytes, err) ?: convert_utf16(&bytes, err);
	close(fd);
	if (!error && cmdrec_log_read_text(cap, bytes.data ?: "", bytes.count, origin, err))
		error = EBADMSG;
	free(bytes.data);
	return error;
}

enum cmdrec_status cmdrec_log_read_file(struct cmdrec_capture *cap, const char *path,
					struct cmdrec_error *err)
{
	bool standard = !strcmp(path, "-");
	int fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (!read_fd(cap, fd, CMDREC_LOG_OF_USER, err))
		return CMDREC_DONE;
	return cmdrec_fail(err, CMDREC_FAILED, "%s: %s", standard ? "standard input" : path,
			   err->text);
}

/* Whoever made the directory may have put a pipe there, or a link to another of root's files. */
static bool read_if_there(struct cmdrec_capture *cap, const char *path)
{
	struct cmdrec_error ignored;
	struct stat st;
	int error;

	if (lstat(path, &st) || !S_ISREG(st.st_mode))
		return false;
	error = read_fd(cap, open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK),
			CMDREC_LOG_OF_DUMP, &ignored);
	if (error)
		cap->log.info = (struct cmdrec_log_info){ CMDREC_LOG_READ, .error = error };
	return true;
}

/* Debian saves dump.TIME or vmcore.TIME with dmesg.TIME; Red Hat, vmcore with vmcore-dmesg.txt. */
static bool read_beside(struct cmdrec_capture *cap, const char *path)
{
	const char *name = basename(path), *dot = strchrnul(name, '.');
	int digits = *dot ? (int)strspn(dot + 1, "0123456789") : 0, directory = (int)(name - path);
	char log[PATH_MAX];

	if (digits)
		snprintf(log, sizeof(log), "%.*sdmesg%.*s", directory, path, digits + 1, dot);
	else if (!strncmp(name, "vmcore", strlen("vmcore")))
		snprintf(log, sizeof(log), "%.*svmcore-dmesg.txt", directory, path);
	else
		return false;
	return read_if_there(cap, log);
}

/* A link or /dev/stdin hides the dump's name. procfs has it, even if it has been removed since. */
void cmdrec_log_read_beside(struct cmdrec_capture *cap, const char *path)
{
	int fd = read_beside(cap, path) ? -1 : open(path, O_PATH | O_CLOEXEC);
	char link[CMDREC_VALUE_MAX], real[PATH_MAX] = "";

	if (fd < 0)
		return;
	snprintf(link, sizeof(link), "/proc/self/fd/%d", fd);
	if (readlink(link, real, sizeof(real) - 1) > 0)
		read_beside(cap, real);
	close(fd);
}
