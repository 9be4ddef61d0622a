// SPDX-License-Identifier: GPL-2.0-or-later
/* The module's own files. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "dump.h"

static enum cmdrec_status explain(const char *path, int error, struct cmdrec_error *err)
{
	if (error == EACCES || error == EPERM)
		return cmdrec_fail(err, CMDREC_FAILED,
				   "no permission to read %s; run this as root, as with sudo",
				   path);
	if (error != ENOENT)
		return cmdrec_fail(err, CMDREC_FAILED, "cannot open %s: %s", path, strerror(error));
	if (!access("/sys/module/cmdrec", F_OK))
		return cmdrec_fail(err, CMDREC_FAILED,
				   "the cmdrec module is loaded, but there is no %s; mount /proc, "
				   "and note that a kdump kernel records nothing",
				   path);
	return cmdrec_fail(err, CMDREC_FAILED,
			   "the cmdrec module is not loaded; run 'modprobe cmdrec' as root, "
			   "or name a capture or a vmcore");
}

/* debugfs may be unmounted, locked down or closed to this user, so procfs has the last word. */
enum cmdrec_status cmdrec_live_open(int *fd, const char *name, int flags, struct cmdrec_error *err)
{
	static const char *const directories[] = { "/sys/kernel/debug/cmdrec", "/proc/cmdrec" };
	char path[PATH_MAX];
	int error;

	for (size_t i = 0; i < sizeof(directories) / sizeof(directories[0]); i++) {
		snprintf(path, sizeof(path), "%s/%s", directories[i], name);
		*fd = open(path, O_RDONLY | O_CLOEXEC | flags);
		if (*fd >= 0)
			return CMDREC_DONE;
	}
	error = errno;
	explain(path, error, err);
	errno = error;
	return CMDREC_FAILED;
}

enum cmdrec_status cmdrec_live_read(struct cmdrec_capture **cap, const char *name,
				    struct cmdrec_error *err)
{
	int fd;
	enum cmdrec_status status = cmdrec_live_open(&fd, name, 0, err);

	*cap = NULL;
	return status ? status : cmdrec_capture_read_fd(cap, fd, name, err);
}
