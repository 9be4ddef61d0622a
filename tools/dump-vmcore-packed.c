// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads a file from start to end, and unpacks it if it is compressed. */
#include <archive.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "dump.h"
#include "vmcore.h"

#define DAMAGED "its compressed data is damaged"

static la_ssize_t read_file(struct archive *archive, void *context, const void **data)
{
	struct cmdrec_unpacker *in = context;
	ssize_t got = TEMP_FAILURE_RETRY(pread(in->fd, in->buf, sizeof(in->buf), in->offset));

	(void)archive;
	if (got < 0) {
		in->fault = strerror(errno);
		return -1;
	}
	in->offset += got;
	in->ended = !got;
	*data = in->buf;
	return got;
}

/* libarchive ignores gzip's checksum, and memory has none of its own, so zlib takes over. */
static bool open_gzip(struct cmdrec_unpacker *in)
{
	int fd = lseek(in->fd, 0, SEEK_SET) ? -1 : dup(in->fd);

	in->gzip = gzdopen(fd, "r");
	if (!in->gzip && fd >= 0)
		close(fd);
	return in->gzip;
}

bool cmdrec_unpacker_init(struct cmdrec_unpacker *in, int fd)
{
	struct archive_entry *entry;
	int filter;

	*in = (struct cmdrec_unpacker){ .fd = fd, .archive = archive_read_new() };
	if (!in->archive || !cmdrec_use_builtin_filters(in->archive) ||
	    archive_read_open(in->archive, in, NULL, read_file, NULL) ||
	    archive_read_next_header(in->archive, &entry))
		return false;
	filter = archive_filter_code(in->archive, 0);
	in->compressed = filter != ARCHIVE_FILTER_NONE;
	if (filter == ARCHIVE_FILTER_GZIP &&
	    archive_filter_code(in->archive, 1) == ARCHIVE_FILTER_NONE)
		return open_gzip(in);
	return true;
}

void cmdrec_unpacker_deinit(struct cmdrec_unpacker *in)
{
	if (in->gzip)
		gzclose(in->gzip);
	archive_read_free(in->archive);
}

static void refill_from_gzip(struct cmdrec_unpacker *in)
{
	int got = gzread(in->gzip, in->buf, sizeof(in->buf)), error;

	in->offset = gzoffset(in->gzip);
	in->next = in->buf;
	in->left = MAX(got, 0);
	if (got > 0)
		return;
	gzerror(in->gzip, &error);
	in->done = true;
	in->cut = error == Z_BUF_ERROR;
	if (error && !in->cut)
		in->fault = error == Z_ERRNO ? strerror(errno) : DAMAGED;
}

/* archive_read_data() would drop what it had gathered for a call that ends at a cut. */
static void refill_from_archive(struct cmdrec_unpacker *in)
{
	la_int64_t offset;
	int result = archive_read_data_block(in->archive, &in->next, &in->left, &offset);

	in->done = result != ARCHIVE_OK;
	in->cut = result < 0 && in->ended;
	if (result < 0 && !in->cut && !in->fault)
		in->fault = DAMAGED;
}

size_t cmdrec_unpack(struct cmdrec_unpacker *in, void *buf, size_t size)
{
	size_t done = 0;

	while (done < size && !in->done) {
		size_t part = MIN(size - done, in->left);

		if (part) {
			memcpy((char *)buf + done, in->next, part);
			in->next = (const char *)in->next + part;
			in->left -= part;
			done += part;
		} else if (in->gzip) {
			refill_from_gzip(in);
		} else {
			refill_from_archive(in);
		}
	}
	in->unpacked += done;
	return done;
}

bool cmdrec_is_vmcore(const char *path)
{
	static const char *const magics[] = { "\177ELF", "KDUMP   ", CMDREC_FLAT_MAGIC };
	struct cmdrec_unpacker in;
	char start[16] = "";
	struct stat st;
	bool found = false;
	int fd;

	/* Looking would take bytes from a FIFO, or from the module's files, which have no size. */
	if (stat(path, &st) || !S_ISREG(st.st_mode) || !st.st_size)
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	if (cmdrec_unpacker_init(&in, fd))
		cmdrec_unpack(&in, start, sizeof(start));
	cmdrec_unpacker_deinit(&in);
	close(fd);
	for (size_t i = 0; i < sizeof(magics) / sizeof(magics[0]); i++)
		found |= !memcmp(start, magics[i], strlen(magics[i]));
	return found;
}
