// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "capture/source.h"
#include "util/compare.h"

#define PEEK_MAX (16 << 20) /* more than any compressor takes to give its first block */

size_t cmdrec_source_fill(struct cmdrec_source *source, void *buf, size_t size)
{
	size_t done = 0;
	ssize_t got;

	while (done < size && (got = source->read(source, (char *)buf + done, size - done)) > 0)
		done += got;
	return done;
}

static ssize_t read_fd(struct cmdrec_source *source, void *buf, size_t size)
{
	return TEMP_FAILURE_RETRY(read(((struct cmdrec_fd_source *)source)->fd, buf, size));
}

struct cmdrec_fd_source cmdrec_source_of_fd(int fd)
{
	return (struct cmdrec_fd_source){ .source.read = read_fd, .fd = fd };
}

static ssize_t read_range(struct cmdrec_source *source, void *buf, size_t size)
{
	struct cmdrec_fd_source *range = (struct cmdrec_fd_source *)source;
	size_t wanted = MIN(size, (size_t)(range->end - range->offset));
	ssize_t got = TEMP_FAILURE_RETRY(pread(range->fd, buf, wanted, range->offset));

	range->offset += MAX(got, 0);
	return got;
}

struct cmdrec_fd_source cmdrec_source_of_range(int fd, off_t offset, off_t size)
{
	return (struct cmdrec_fd_source){ { read_range }, fd, offset, offset + size };
}

static ssize_t read_again(struct cmdrec_peeker *peeker, void *buf, size_t size)
{
	size = MIN(size, peeker->seen.count - peeker->replayed);
	memcpy(buf, (char *)peeker->seen.data + peeker->replayed, size);
	peeker->replayed += size;
	return (ssize_t)size;
}

static ssize_t read_peeked(struct cmdrec_source *source, void *buf, size_t size)
{
	struct cmdrec_peeker *peeker = (struct cmdrec_peeker *)source;
	void *copy;
	ssize_t got;

	if (peeker->rewound)
		return peeker->replayed < peeker->seen.count ?
			       read_again(peeker, buf, size) :
			       peeker->from->read(peeker->from, buf, size);
	copy = peeker->seen.count < PEEK_MAX ? cmdrec_vector_room(&peeker->seen, size, 1) : NULL;
	got = copy ? peeker->from->read(peeker->from, buf, size) : 0;
	if (got > 0) {
		memcpy(copy, buf, got);
		peeker->seen.count += got;
	}
	return got;
}

struct cmdrec_peeker cmdrec_peeker_of(struct cmdrec_source *from)
{
	return (struct cmdrec_peeker){ .source.read = read_peeked, .from = from };
}
