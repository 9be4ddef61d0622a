// SPDX-License-Identifier: GPL-2.0-or-later
/* Picks the dump out of a directory that kdump made, where it lies among logs and leftovers. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "dump.h"

/* Debian's dump.STAMP and vmcore.STAMP; Red Hat's and SUSE's vmcore, and vmcore.flat. */
#define WHOLE	   "@(dump.+([0-9])|vmcore?(.+([0-9])|.flat))"
#define INCOMPLETE "@(dump|vmcore)-incomplete"
#define PACKED	   ".@(gz|xz|zst|bz2|lz4)"

/* Best first: a dump may lie beside its own compressed copy, or beside an attempt that failed. */
static const char *const names[] = { WHOLE, WHOLE PACKED, INCOMPLETE, INCOMPLETE PACKED };

/* Counts the files of @dir that match @pattern, and leaves the path of one of them in @path. */
static size_t count_matches(DIR *stream, const char *dir, const char *pattern, char path[PATH_MAX])
{
	const char *slash = dir[strlen(dir) - 1] == '/' ? "" : "/";
	struct dirent *entry;
	size_t count = 0;
	struct stat st;

	rewinddir(stream);
	while ((entry = readdir(stream))) {
		if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH) ||
		    fstatat(dirfd(stream), entry->d_name, &st, 0) || !S_ISREG(st.st_mode))
			continue;
		count += snprintf(path, PATH_MAX, "%s%s%s", dir, slash, entry->d_name) < PATH_MAX;
	}
	return count;
}

bool cmdrec_vmcore_in_directory(const char *dir, char path[PATH_MAX])
{
	DIR *stream = opendir(dir);
	size_t count = 0;

	if (!stream)
		return false;
	for (size_t i = 0; !count && i < sizeof(names) / sizeof(names[0]); i++)
		count = count_matches(stream, dir, names[i], path);
	closedir(stream);
	return count == 1;
}
