// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a capture from a file, through libarchive, which unpacks it if it is compressed. */
#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/file.h"
#include "capture/stream.h"

#define GZIP_FIRST_BYTE 0x1f
#define LOOK_AHEAD	64 /* more than libarchive reads to see whether more gzip data follows */

struct input {
	struct cmdrec_source *source;
	int error; /* of read() */
	bool gzip, ended;
	int64_t size; /* read so far */
	size_t held;  /* .buf holds the last this many bytes of that */
	uint8_t buf[LOOK_AHEAD + 65536];
};

/*
 * libarchive drops the block that it is unpacking when gzip data ends early, even if only the
 * trailer is short. Zeros after the end make it deliver that block, and the capture's checksums
 * tell the true bytes in it from the rest.
 */
static la_ssize_t read_input(struct archive *archive, void *context, const void **data)
{
	static const uint8_t zeros[65536];
	struct input *in = context;
	size_t kept = MIN(in->held, LOOK_AHEAD);
	ssize_t got;

	(void)archive;
	if (in->ended)
		return 0;
	memmove(in->buf, in->buf + in->held - kept, kept);
	got = in->source->read(in->source, in->buf + kept, sizeof(in->buf) - kept);
	if (got < 0) {
		in->error = errno;
		return -1;
	}
	in->gzip |= got && !in->size && in->buf[0] == GZIP_FIRST_BYTE;
	in->held = kept + got;
	in->size += got;
	in->ended = !got;
	*data = got ? in->buf + kept : zeros;
	return in->ended && in->gzip ? (la_ssize_t)sizeof(zeros) : got;
}

/* Anything but ARCHIVE_OK means that libarchive would run an outside program for that filter. */
bool cmdrec_use_builtin_filters(struct archive *archive)
{
	return !archive_read_support_filter_gzip(archive) &&
	       !archive_read_support_filter_xz(archive) &&
	       !archive_read_support_filter_zstd(archive) &&
	       !archive_read_support_filter_bzip2(archive) &&
	       !archive_read_support_filter_lz4(archive) &&
	       !archive_read_support_format_raw(archive) &&
	       !archive_read_support_format_empty(archive);
}

static void explain_failure(struct cmdrec_reader *reader, const struct input *in)
{
	const char *packing = in->gzip ? "gzip" : "compressed";
	struct cmdrec_error cause;

	if (in->error)
		cmdrec_fail(&cause, CMDREC_FAILED, "cannot read (%s)", strerror(in->error));
	else if (in->ended)
		cmdrec_fail(&cause, CMDREC_FAILED, "cut short: its %s data ends at byte %lld",
			    packing, (long long)in->size);
	else
		cmdrec_fail(&cause, CMDREC_FAILED,
			    "damaged, perhaps by a copy as text: its %s data goes wrong", packing);
	cmdrec_reader_fail(reader, cause.text);
}

/* libarchive ignores what follows gzip data, but it may be a second capture. */
static void feed_unused(struct cmdrec_reader *reader, const struct input *in, size_t unused)
{
	struct cmdrec_error ignored;

	unused = MIN(unused, in->held);
	cmdrec_reader_feed(reader, in->buf + in->held - unused, unused, &ignored);
}

static void unpack(struct archive *archive, struct input *in, struct cmdrec_reader *reader)
{
	struct archive_entry *entry;
	struct cmdrec_error ignored;
	const void *data;
	la_int64_t offset;
	size_t size;
	int result = archive_read_open(archive, in, NULL, read_input, NULL);

	if (!result)
		result = archive_read_next_header(archive, &entry);
	while (!result) {
		result = archive_read_data_block(archive, &data, &size, &offset);
		if (!result && cmdrec_reader_feed(reader, data, size, &ignored))
			return;
		if (in->gzip && archive_filter_bytes(archive, -1) > in->size)
			result = ARCHIVE_FATAL; /* it has begun on the zeros */
	}
	if (result != ARCHIVE_EOF)
		explain_failure(reader, in);
	else
		feed_unused(reader, in, in->size - archive_filter_bytes(archive, -1));
}

enum cmdrec_status cmdrec_capture_read_source(struct cmdrec_capture **cap,
					      struct cmdrec_source *source, const char *name,
					      struct cmdrec_error *err)
{
	struct cmdrec_reader *reader = cmdrec_reader_create(NULL, NULL);
	struct archive *archive = archive_read_new();
	struct input in = { .source = source };
	enum cmdrec_status status;

	*cap = NULL;
	if (!reader || !archive) {
		status = cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	} else if (!cmdrec_use_builtin_filters(archive)) {
		status = cmdrec_fail(err, CMDREC_FAILED,
				     "libarchive was built without gzip, xz, zstd, bzip2 or lz4");
	} else {
		unpack(archive, &in, reader);
		status = cmdrec_reader_finish(reader, cap, err);
	}
	archive_read_free(archive);
	cmdrec_reader_destroy(reader);
	return status ? cmdrec_fail(err, status, "%s: %s", name, err->text) : status;
}

enum cmdrec_status cmdrec_capture_read_fd(struct cmdrec_capture **cap, int fd, const char *name,
					  struct cmdrec_error *err)
{
	struct cmdrec_fd_source file = cmdrec_source_of_fd(fd);
	enum cmdrec_status status;
	struct stat st;

	*cap = NULL;
	if (!fstat(fd, &st) && S_ISDIR(st.st_mode))
		status = cmdrec_fail(err, CMDREC_FAILED,
				     "%s: a directory; name the capture or the vmcore in it", name);
	else
		status = cmdrec_capture_read_source(cap, &file.source, name, err);
	close(fd);
	return status;
}

const char *cmdrec_input_name(const char *path)
{
	return strcmp(path, "-") ? path : "standard input";
}

enum cmdrec_status cmdrec_open_input(int *fd, const char *path, struct cmdrec_error *err)
{
	*fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	if (*fd >= 0)
		return CMDREC_DONE;
	return cmdrec_fail(err, CMDREC_FAILED, "%s: %s%s", cmdrec_input_name(path), strerror(errno),
			   errno == EACCES ? "; captures and dumps are private, so try sudo" : "");
}

enum cmdrec_status cmdrec_capture_read_file(struct cmdrec_capture **cap, const char *path,
					    struct cmdrec_error *err)
{
	int fd;

	*cap = NULL;
	if (cmdrec_open_input(&fd, path, err))
		return CMDREC_FAILED;
	return cmdrec_capture_read_fd(cap, fd, cmdrec_input_name(path), err);
}

enum cmdrec_status cmdrec_peek_info(struct cmdrec_info *info, const void *start, size_t size,
				    struct cmdrec_error *err)
{
	struct cmdrec_reader *reader = cmdrec_reader_create(NULL, NULL);
	enum cmdrec_status status = CMDREC_DONE;

	if (!reader)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	cmdrec_reader_feed(reader, start, size, err);
	*info = *cmdrec_reader_info(reader);
	if (!info->hz)
		status = cmdrec_reader_finish(reader, NULL, err) ?: CMDREC_FAILED;
	cmdrec_reader_destroy(reader);
	return status;
}
