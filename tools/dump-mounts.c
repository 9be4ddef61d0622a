// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The live machine's mount points.
 *
 * To write its line of mountinfo, btrfs looks up its subvolume's name, which can wait on a disk
 * that hangs. So a child reads the file, and is left behind if it takes too long.
 */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/mountinfo.h"
#include "dump.h"
#include "util/strings.h"

#define PATIENCE_MS 1000
#define PIECE_SIZE  65536
#define TEXT_MAX    (64 << 20)

/* The last text that was read whole. It stands in while a child hangs, and no second one starts. */
static char *known;
static pid_t stuck;

static bool as_init_sees_them;

/* Ends the text with a NUL, by which the parent knows that it is whole. */
static void copy_mountinfo(int to)
{
	char buf[4096];
	ssize_t size;
	int from;

	/* Should it hang, it must not hold open the output, or any file of the module's. */
	dup2(to, 0);
	close_range(1, ~0U, 0);
	from = as_init_sees_them ? open("/proc/1/mountinfo", O_RDONLY) : -1;
	if (from < 0)
		from = open("/proc/self/mountinfo", O_RDONLY);
	while ((size = read(from, buf, sizeof(buf))) > 0 && write(0, buf, size) == size)
		;
	_exit(size || write(0, "", 1) != 1);
}

/* Reads until the child closes the pipe. False if it fell silent first. */
static bool read_text(int fd, struct cmdrec_vector *text)
{
	while (TEMP_FAILURE_RETRY(poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, PATIENCE_MS)) > 0) {
		char *room = text->count < TEXT_MAX ? cmdrec_vector_room(text, PIECE_SIZE, 1) :
						      NULL;
		ssize_t size = room ? read(fd, room, PIECE_SIZE) : -1;

		if (size <= 0)
			return !size;
		text->count += size;
	}
	return false;
}

static void refresh(void)
{
	struct cmdrec_vector text = { 0 };
	int ends[2];
	pid_t child;

	if ((stuck && !waitpid(stuck, NULL, WNOHANG)) || pipe2(ends, O_CLOEXEC))
		return;
	stuck = 0;
	child = fork();
	if (!child)
		copy_mountinfo(ends[1]);
	close(ends[1]);
	if (child > 0 && read_text(ends[0], &text)) {
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	} else if (child > 0) {
		kill(child, SIGKILL);
		stuck = child;
	}
	close(ends[0]);
	if (text.count && !((char *)text.data)[text.count - 1]) {
		free(known);
		known = text.data;
	} else {
		free(text.data);
	}
}

/* Only the names in sysfs are read, which takes none of btrfs's locks. */
static void list_btrfs_members(const char *member, struct cmdrec_strings *names)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "/sys/fs/btrfs/*/devices/%s", member);
	if (glob(pattern, 0, NULL, &found))
		return;
	*strrchr(found.gl_pathv[0], '/') = '\0';
	snprintf(pattern, sizeof(pattern), "%s/*", found.gl_pathv[0]);
	globfree(&found);
	if (glob(pattern, 0, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++)
		cmdrec_strings_add(names, strrchr(found.gl_pathv[i], '/') + 1);
	globfree(&found);
}

void cmdrec_use_mounts_of_init(void)
{
	as_init_sees_them = true;
}

void cmdrec_add_live_mounts(struct cmdrec_capture *cap)
{
	/* Release 1.0 recorded no device numbers to go by. */
	if (!cap->info.block)
		return;
	refresh();
	if (known)
		cmdrec_take_mountinfo(cap, known, list_btrfs_members);
}
