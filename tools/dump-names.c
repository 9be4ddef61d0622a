// SPDX-License-Identifier: GPL-2.0-or-later
/* What -d needs beyond a capture: the live machine, for sg0 and udev's links, and a way to warn. */
#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "dump.h"

/* Links by serial number or WWID are left alone, since they also find a disk that has gone. */
static const char *const links[] = {
	"/dev/disk/by-[!i]*/*",	 "/dev/disk/by-id/md-*", "/dev/disk/by-id/dm-uuid-*", "/dev/md/*",
	"/dev/disk/by-id/lvm-*", "/dev/cdrom",
};

/* The last part of what @link leads to, which lasts as long as the program; or else @given. */
static const char *follow(const char *link, const char *given)
{
	char *target = realpath(link, NULL);

	return target ? memmove(target, basename(target), strlen(basename(target)) + 1) : given;
}

static const char *resolve(const char *given)
{
	const char *name = strncmp(given, "/dev/", 5) ? given : given + 5;
	char link[PATH_MAX];

	if (!fnmatch("sg+([0-9])", name, FNM_EXTMATCH)) {
		snprintf(link, sizeof(link), "/sys/class/scsi_generic/%s/device", name);
		return follow(link, given);
	}
	for (size_t i = 0; i < sizeof(links) / sizeof(*links); i++)
		if (!fnmatch(links[i], given, FNM_PATHNAME))
			return follow(given, given);
	return given;
}

void cmdrec_resolve_live_names(struct cmdrec_list *names)
{
	for (size_t i = 0; i < names->count; i++)
		names->arg[i] = resolve(names->arg[i]);
}

bool cmdrec_names_mount_point(const struct cmdrec_list *names)
{
	for (size_t i = 0; i < names->count; i++)
		if (names->arg[i][0] == '/' && strncmp(names->arg[i], "/dev/", 5) != 0)
			return true;
	return false;
}

/* A text says so in its heading. A file is likely to be sent to the drive's maker unread. */
void cmdrec_warn_of_controller(const struct cmdrec_options *opts, const struct cmdrec_capture *cap)
{
	const struct cmdrec_device *controller = cmdrec_controller_left_out(cap);

	if (controller && (opts->format->binary || opts->format == &cmdrec_format_html))
		warnx(CMDREC_ADD_CONTROLLER, controller->name);
}
