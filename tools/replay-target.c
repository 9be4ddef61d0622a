// SPDX-License-Identifier: GPL-2.0-or-later
/* The disk or file that a replay is sent to, and the reasons to refuse one. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "replay.h"

static enum cmdrec_status refuse(const struct cmdrec_target *target, const char *why,
				 struct cmdrec_error *err)
{
	return cmdrec_fail(err, CMDREC_FAILED, "%s: %s", target->path, why);
}

/* The first character of a queue's attribute, or 0. */
static char queue_get(const struct cmdrec_target *target, const char *name)
{
	int fd = openat(target->queue_fd, name, O_RDONLY | O_CLOEXEC);
	char value;

	if (fd < 0)
		return 0;
	if (read(fd, &value, 1) != 1)
		value = 0;
	close(fd);
	return value;
}

static bool queue_set(const struct cmdrec_target *target, const char *name, char value)
{
	int fd = openat(target->queue_fd, name, O_WRONLY | O_CLOEXEC);
	bool done;

	if (fd < 0)
		return false;
	done = write(fd, &value, 1) == 1;
	close(fd);
	return done;
}

static int open_queue(const struct statx *stx, const char *place)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/dev/block/%u:%u/%s", stx->stx_rdev_major,
		 stx->stx_rdev_minor, place);
	return open(path, O_PATH | O_CLOEXEC);
}

static enum cmdrec_status examine_disk(struct cmdrec_target *target, const struct statx *stx,
				       bool write, struct cmdrec_error *err)
{
	int read_only;

	if (ioctl(target->fd, BLKGETSIZE64, &target->size) ||
	    ioctl(target->fd, BLKSSZGET, &target->block_size) ||
	    ioctl(target->fd, BLKROGET, &read_only))
		return refuse(target, strerror(errno), err);
	if (write && read_only)
		return refuse(target, "is read-only", err);
	target->queue_fd = open_queue(stx, "queue");
	if (target->queue_fd < 0)
		target->queue_fd = open_queue(stx, "../queue"); /* a partition */
	target->can_discard = queue_get(target, "discard_max_bytes") > '0';
	return CMDREC_DONE;
}

/* A write lease is granted only to a file's sole opener: not to a loop device's, or a guest's. */
static bool claim_file(int fd)
{
	signal(SIGIO, SIG_IGN);
	if (fcntl(fd, F_SETLEASE, F_WRLCK) && errno == EAGAIN)
		return false;
	fcntl(fd, F_SETLEASE, F_UNLCK);
	return !flock(fd, LOCK_EX | LOCK_NB);
}

static enum cmdrec_status examine_file(struct cmdrec_target *target, const struct statx *stx,
				       bool write, struct cmdrec_error *err)
{
	if (write && !claim_file(target->fd))
		return refuse(target, "is in use by another program or a loop device", err);
	target->size = stx->stx_size;
	target->block_size = MAX(stx->stx_dio_offset_align, 512);
	return CMDREC_DONE;
}

static enum cmdrec_status examine(struct cmdrec_target *target, bool write,
				  struct cmdrec_error *err)
{
	struct statx stx;

	if (statx(target->fd, "", AT_EMPTY_PATH, STATX_BASIC_STATS | STATX_DIOALIGN, &stx))
		return refuse(target, strerror(errno), err);
	if (S_ISBLK(stx.stx_mode))
		return examine_disk(target, &stx, write, err);
	return examine_file(target, &stx, write, err);
}

enum cmdrec_status cmdrec_target_open(struct cmdrec_target *target, const char *path, bool write,
				      struct cmdrec_error *err)
{
	enum cmdrec_status status;
	struct stat st;

	*target = (struct cmdrec_target){ .path = path, .fd = -1, .queue_fd = -1 };
	/* Look first: merely opening a tape or a watchdog has effects. */
	if (stat(path, &st))
		return refuse(target, strerror(errno), err);
	if (!S_ISBLK(st.st_mode) && !S_ISREG(st.st_mode))
		return refuse(target, "is neither a block device nor a regular file", err);

	target->fd = open(path, O_DIRECT | (write ? O_RDWR | O_EXCL : O_RDONLY));
	if (target->fd < 0 && errno == EBUSY)
		return refuse(target, "it or one of its partitions is mounted or in use", err);
	if (target->fd < 0)
		return refuse(target, errno == EINVAL ? "cannot do direct I/O" : strerror(errno),
			      err);
	status = examine(target, write, err);
	if (status != CMDREC_DONE)
		cmdrec_target_close(target);
	return status;
}

void cmdrec_target_close(struct cmdrec_target *target)
{
	if (target->merges)
		queue_set(target, "nomerges", target->merges);
	if (target->queue_fd >= 0)
		close(target->queue_fd);
	close(target->fd);
}

enum cmdrec_status cmdrec_target_fits(const struct cmdrec_target *target,
				      const struct cmdrec_pattern *pattern,
				      struct cmdrec_error *err)
{
	uint64_t end = 0;

	for (size_t i = 0; i < pattern->count; i++) {
		const struct cmdrec_step *step = &pattern->steps[i];

		if ((step->offset | step->bytes) % target->block_size)
			return cmdrec_fail(err, CMDREC_FAILED,
					   "%s: its block size of %u does not fit a %s of %" PRIu64
					   " bytes at byte %" PRIu64,
					   target->path, target->block_size,
					   cmdrec_op_name(step->op), step->bytes, step->offset);
		end = MAX(end, step->offset + step->bytes);
	}
	if (end > target->size)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "%s: is too small: it has %" PRIu64 " bytes, and %" PRIu64
				   " are needed; choose a larger one, or select with --lba",
				   target->path, target->size, end);
	return CMDREC_DONE;
}

bool cmdrec_target_stop_merges(struct cmdrec_target *target)
{
	char was = queue_get(target, "nomerges");

	if (target->queue_fd < 0 || was == '2')
		return true;
	if (!was || !queue_set(target, "nomerges", '2'))
		return false;
	target->merges = was;
	return true;
}
