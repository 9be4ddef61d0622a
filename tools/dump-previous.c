// SPDX-License-Identifier: GPL-2.0-or-later
/* --previous: the capture that the last boot left in reserved RAM. */
#include <errno.h>
#include <unistd.h>
#include <utmpx.h>

#include "dump.h"

/* The module gives the reason as an errno. */
static const char *reason_for(int error)
{
	switch (error) {
	case ENXIO:
		return "no RAM is reserved for cmdrec; see OUTLIVING A RESET in cmdrec(4)";
	case EADDRNOTAVAIL:
		return "the reserved RAM was refused; /proc/cmdrec/status says why";
	case ENODATA:
		return "the reserved RAM held none: that boot did not use it, or a loss of power "
		       "or the firmware has wiped it";
	case EBADMSG:
		return "what it left in the reserved RAM has decayed, and cannot be read";
	case ENOENT:
		return access("/proc/cmdrec", F_OK) ? NULL :
						      "the cmdrec module that is loaded is too old";
	default:
		return NULL;
	}
}

/* A boot that did not load the module leaves the RAM as it was, and only wtmp can tell. */
static unsigned int count_boots_after(uint64_t wall_ns)
{
	const struct utmpx *entry;
	unsigned int count = 0;

	utmpxname(_PATH_WTMP);
	setutxent();
	while ((entry = getutxent()))
		count += entry->ut_type == BOOT_TIME &&
			 (uint32_t)entry->ut_tv.tv_sec > wall_ns / CMDREC_NS_PER_S;
	endutxent();
	return count;
}

enum cmdrec_status cmdrec_previous_read(struct cmdrec_capture **cap, struct cmdrec_error *err)
{
	int fd;
	enum cmdrec_status status = cmdrec_live_open(&fd, "previous", 0, err);
	const char *reason = status ? reason_for(errno) : NULL;

	*cap = NULL;
	if (reason)
		return cmdrec_fail(err, CMDREC_FAILED, "no capture from the last boot: %s", reason);
	if (status)
		return status;
	status = cmdrec_capture_read_fd(cap, fd, "previous", err);
	if (status == CMDREC_DAMAGED)
		cmdrec_fail(err, status,
			    "the reserved RAM has decayed in part, so records may be missing");
	if (*cap && count_boots_after((*cap)->info.clocks.wall_ns) > 1)
		(*cap)->info.flags |= CMDREC_INFO_EARLIER;
	return status;
}
