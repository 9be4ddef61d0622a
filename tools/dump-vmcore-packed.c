// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells a kernel dump by its first bytes, even if the file has been compressed. */
#include <archive.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "dump.h"

#define BLOCK_SIZE 65536

/* A reader of what @fd holds, unpacked if need be. NULL if it cannot be read. */
static struct archive *open_unpacked(int fd)
{
	struct archive *archive = archive_read_new();
	struct archive_entry *entry;

	if (archive && cmdrec_use_builtin_filters(archive) &&
	    !archive_read_open_fd(archive, fd, BLOCK_SIZE) &&
	    !archive_read_next_header(archive, &entry))
		return archive;
	archive_read_free(archive);
	return NULL;
}

bool cmdrec_is_vmcore(const char *path)
{
	static const char *const magics[] = { "\177ELF", "KDUMP   ", "makedumpfile" };
	struct archive *archive;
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
	archive = open_unpacked(fd);
	if (archive)
		archive_read_data(archive, start, sizeof(start));
	archive_read_free(archive);
	close(fd);
	for (size_t i = 0; i < sizeof(magics) / sizeof(magics[0]); i++)
		found |= !memcmp(start, magics[i], strlen(magics[i]));
	return found;
}
