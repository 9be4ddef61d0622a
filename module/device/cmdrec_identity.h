/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading what a device is. Call these with cmdrec_devices_lock held; for the first two, RCU will do. */
#ifndef CMDREC_IDENTITY_H
#define CMDREC_IDENTITY_H

#include "device/cmdrec_device.h"

bool cmdrec_queue_enter(struct cmdrec_descriptor *dev);
void cmdrec_queue_leave(struct cmdrec_descriptor *dev);
bool cmdrec_identify(struct cmdrec_descriptor *dev);
bool cmdrec_is_resized(const struct cmdrec_descriptor *dev);

/* The rest is for each protocol's .identify(). A string lasts until the next call. */
const char *cmdrec_show(struct device *device, const char *attribute);
const char *cmdrec_trim(const void *text, size_t length);
void cmdrec_read_disk(struct request_queue *q, struct cmdrec_device_info *info,
		      void (*take_name)(struct cmdrec_device_info *info, const char *name));

void cmdrec_learn_portal(struct cmdrec_device_info *info, const char *address, unsigned int port);

/* Sets a field of a device's info. What was known is kept if a failing device no longer tells. */
#define cmdrec_learn(field, text) cmdrec_learn_string(field, sizeof(field), text)

static inline void cmdrec_learn_string(char *field, size_t size, const char *text)
{
	if (*text)
		memcpy_and_pad(field, size, text, strlen(text), 0);
}

#endif
