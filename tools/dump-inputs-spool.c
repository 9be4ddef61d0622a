// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Keeps the captures that came from a bundle, a pipe or a dump, end to end in one temporary file.
 * That has no name, so nobody else can open it, and it is never left behind.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "inputs.h"

static void stop_for_room(struct cmdrec_inputs *inputs, const char *name, int error)
{
	struct cmdrec_error why;

	cmdrec_fail(&why, CMDREC_FAILED, "%s: cannot keep a temporary copy in %s: %s; set TMPDIR",
		    name, cmdrec_temporary_directory(), strerror(error));
	cmdrec_inputs_stop(inputs, CMDREC_FAILED, &why);
}

static int open_temporary(struct cmdrec_inputs *inputs, const char *name)
{
	int fd = cmdrec_open_temporary();

	if (fd < 0)
		stop_for_room(inputs, name, errno);
	return fd;
}

static bool open_spool(struct cmdrec_inputs *inputs, const char *name)
{
	if (!inputs->has_spool)
		inputs->spool = open_temporary(inputs, name);
	inputs->has_spool = inputs->spool >= 0;
	return inputs->has_spool;
}

/* Appends to @fd, where runs of zeros take no room. Returns 0 or an errno. */
static int copy(int fd, const struct cmdrec_start *start, struct cmdrec_source *rest)
{
	int error = -cmdrec_fd_write(&fd, start->bytes, start->size);
	char buf[65536];
	ssize_t got;

	while (!error && (got = rest->read(rest, buf, sizeof(buf))) > 0) {
		if (buf[0] || memcmp(buf, buf + 1, got - 1) != 0)
			error = -cmdrec_fd_write(&fd, buf, got);
		else if (lseek(fd, got, SEEK_CUR) < 0)
			error = errno;
	}
	return error ?: ftruncate(fd, lseek(fd, 0, SEEK_CUR)) ? errno : 0;
}

/* Lists what has just been written to the spool, unless that failed with @error. */
static struct cmdrec_input *note_spooled(struct cmdrec_inputs *inputs, const char *name,
					 const struct cmdrec_info *info, int error)
{
	struct cmdrec_input *input = error ? NULL : cmdrec_inputs_note(inputs, name, info);

	if (error)
		stop_for_room(inputs, name, error);
	if (!input)
		return NULL;
	input->offset = inputs->spooled;
	inputs->spooled = lseek(inputs->spool, 0, SEEK_CUR);
	input->size = inputs->spooled - input->offset;
	return input;
}

void cmdrec_spool_capture(struct cmdrec_inputs *inputs, const char *name,
			  const struct cmdrec_info *info, const struct cmdrec_start *start,
			  struct cmdrec_source *rest)
{
	if (open_spool(inputs, name))
		note_spooled(inputs, name, info, copy(inputs->spool, start, rest));
}

static void spool_whole(struct cmdrec_inputs *inputs, const char *name, struct cmdrec_capture *cap)
{
	static const struct cmdrec_options everything = { .format = &cmdrec_format_bin };
	struct cmdrec_out out = { .write = cmdrec_fd_write, .context = &inputs->spool };
	struct cmdrec_input *input;
	struct cmdrec_error why;

	if (cmdrec_run(&everything, cap, &out, &why) == CMDREC_FAILED && !out.error)
		out.error = -ENOMEM;
	input = note_spooled(inputs, name, &cap->info, -out.error);
	if (input)
		input->told = cap->damaged;
}

void cmdrec_spool_dump(struct cmdrec_inputs *inputs, const char *name, const char *path)
{
	struct cmdrec_capture *cap = NULL;
	struct cmdrec_error why;

	/* The message begins with the path, which may be that of a temporary copy. */
	if (cmdrec_vmcore_read(&cap, path, &why))
		cmdrec_inputs_complain(inputs, "%s%s", name,
				       why.text + strnlen(why.text, strlen(path)));
	if (cap && open_spool(inputs, name))
		spool_whole(inputs, name, cap);
	cmdrec_capture_free(cap);
}

void cmdrec_spool_packed_dump(struct cmdrec_inputs *inputs, const char *name,
			      const struct cmdrec_start *start, struct cmdrec_source *rest)
{
	int fd = open_temporary(inputs, name), error;
	char path[CMDREC_VALUE_MAX];

	if (fd < 0)
		return;
	error = copy(fd, start, rest);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	if (error)
		stop_for_room(inputs, name, error);
	else
		cmdrec_spool_dump(inputs, name, path);
	close(fd);
}
