/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What is on each disk: its partitions, and the md and dm devices that are stacked on it. */
#ifndef CMDREC_STACK_H
#define CMDREC_STACK_H

#include "device/cmdrec_device.h"

/* cmdrec_stack.c finds it out. Call these without cmdrec_devices_lock. */
void cmdrec_stack_refresh(void);
void cmdrec_stack_kick(bool tick);
void cmdrec_stack_stop(void);

/* cmdrec_parts.c keeps it, in the root. Call the first three with cmdrec_devices_lock held. */
void cmdrec_parts_replace(const struct cmdrec_descriptor *dev, struct cmdrec_part *found,
			  unsigned int count);
void cmdrec_parts_end(const struct cmdrec_descriptor *dev);
void cmdrec_parts_forget(const struct cmdrec_descriptor *dev);
int cmdrec_parts_init(void);
void cmdrec_parts_exit(void);

/* cmdrec_sysfs.c. These may sleep for as long as a user's cat or ls would. */
typedef void cmdrec_entry_fn(const char *name, void *context);

bool cmdrec_sysfs_read(const char *disk, const char *attribute, char *text, size_t size);
int cmdrec_sysfs_list(const char *disk, const char *directory, cmdrec_entry_fn *take,
		      void *context);
int cmdrec_sysfs_init(void);
void cmdrec_sysfs_exit(void);

#endif
