/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Gives a capture of the live machine its mount points. */
#ifndef CMDREC_LIB_MOUNTINFO_H
#define CMDREC_LIB_MOUNTINFO_H

#include "capture/capture.h"

/*
 * Adds to @names, with cmdrec_strings_add(), the kernel's names of all the devices of the btrfs
 * file system that @member belongs to.
 */
struct cmdrec_strings;
typedef void cmdrec_members_fn(const char *member, struct cmdrec_strings *names);

/* @text is that of /proc/self/mountinfo. What is on no device of the capture is left out. */
void cmdrec_take_mountinfo(struct cmdrec_capture *cap, const char *text,
			   cmdrec_members_fn *btrfs_members);

#endif
