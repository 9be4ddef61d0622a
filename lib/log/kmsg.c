// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads the running kernel's log from /dev/kmsg, which gives one message at each read. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "log/message.h"
#include "log/read.h"

#define RECORD_MAX 8192	     /* the kernel refuses a buffer that its message does not fit */
#define READS_MAX  (1 << 20) /* so that a kernel that logs faster than this reads cannot hold it */

static int open_kmsg(void)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

static void take_record(struct cmdrec_capture *cap, char *record,
			const struct cmdrec_log_names *subjects)
{
	struct cmdrec_message message;

	if (!cmdrec_message_begin(&message, strsep(&record, "\n"), 0))
		return;
	while (record)
		cmdrec_message_continue(&message, strsep(&record, "\n"));
	cap->out_of_memory |= !cmdrec_message_keep(&cap->log, &message,
						   cmdrec_from_dmesg_ns(cap, message.stamp_ns),
						   subjects);
}

void cmdrec_kmsg_read(struct cmdrec_capture *cap, int fd)
{
	struct cmdrec_log_info *info = &cap->log.info;
	struct cmdrec_log_names subjects = { 0 };
	char record[RECORD_MAX + 1];

	info->flags |= CMDREC_LOG_READ;
	info->error = fd < 0 ? -fd : 0;
	for (size_t reads = 0; !info->error && reads < READS_MAX; reads++) {
		ssize_t size = TEMP_FAILURE_RETRY(read(fd, record, RECORD_MAX));

		if (!size || (size < 0 && errno == EAGAIN))
			break;
		if (size < 0) {
			info->flags |= errno == EPIPE ? CMDREC_LOG_OVERRUN : 0;
			info->error = errno == EPIPE ? 0 : errno;
			continue;
		}
		/* Most batches of a stream have no line, and should not pay for the names. */
		if (!subjects.bearers.count)
			cmdrec_message_subjects(&subjects, cap);
		record[size] = '\0';
		take_record(cap, record, &subjects);
	}
	cmdrec_log_names_free(&subjects);
	cmdrec_log_link(cap);
}

int cmdrec_kmsg_follow(void)
{
	int fd = open_kmsg();

	if (fd >= 0)
		lseek(fd, 0, SEEK_END);
	return fd;
}

void cmdrec_log_read_live(struct cmdrec_capture *cap)
{
	int fd = open_kmsg();

	cmdrec_kmsg_read(cap, fd);
	if (fd >= 0)
		close(fd);
}
