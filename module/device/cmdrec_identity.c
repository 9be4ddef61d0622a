// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Names, models, serials and sizes. They are read in process context, through the drivers' own
 * sysfs methods where there are any, so that they read as users know them.
 */
#include <linux/device.h>

#include "device/cmdrec_identity.h"

/* sysfs_emit() insists on a page. Under cmdrec_devices_lock. */
static char page[PAGE_SIZE] __aligned(PAGE_SIZE);

/* If a driver gives up on a disk before adding it, it frees the device without draining. */
static bool will_be_drained(const struct cmdrec_descriptor *dev)
{
	const struct gendisk *disk;
	bool added;

	if (!dev->queue_is_disks)
		return true;
	rcu_read_lock();
	disk = READ_ONCE(dev->queue->disk);
	added = disk && test_bit(GD_ADDED, &disk->state);
	rcu_read_unlock();
	return added;
}

/*
 * Enters the queue as a request would. A driver drains its queue before it frees the device, so
 * until cmdrec_queue_leave() the device, its host and their modules stay. Do not allocate meanwhile:
 * whoever waits for the queue to drain may be holding up reclaim.
 */
bool cmdrec_queue_enter(struct cmdrec_descriptor *dev)
{
	return READ_ONCE(dev->state) == CMDREC_DEVICE_LIVE && dev->queue && will_be_drained(dev) &&
	       percpu_ref_tryget_live(&dev->queue->q_usage_counter);
}

void cmdrec_queue_leave(struct cmdrec_descriptor *dev)
{
	percpu_ref_put(&dev->queue->q_usage_counter);
}

static struct device_attribute *find_attribute(const struct attribute_group *const *groups,
					       const char *name)
{
	for (; groups && *groups; groups++)
		for (struct attribute *const *attr = (*groups)->attrs; attr && *attr; attr++)
			if (!strcmp((*attr)->name, name))
				return container_of(*attr, struct device_attribute, attr);
	return NULL;
}

/* What sysfs would show for one of a device's attributes, trimmed; or "". */
const char *cmdrec_show(struct device *device, const char *name)
{
	struct device_attribute *attr = find_attribute(device->groups, name);
	ssize_t length;

	if (!attr && device->type)
		attr = find_attribute(device->type->groups, name);
	if (!attr || !attr->show)
		return "";
	length = attr->show(device, attr, page);
	page[clamp_t(ssize_t, length, 0, PAGE_SIZE - 1)] = '\0';
	return strim(page);
}

/* The same for a string of @length bytes, which need not be terminated. */
const char *cmdrec_trim(const void *text, size_t length)
{
	snprintf(page, sizeof(page), "%.*s", (int)length, (const char *)text);
	return strim(page);
}

/*
 * Reads the size and the name of a queue's disk, if it has one. The disk can be released at any
 * moment while its queue stays, but its memory outlives a grace period.
 */
void cmdrec_read_disk(struct request_queue *q, struct cmdrec_device_info *info,
		      void (*take_name)(struct cmdrec_device_info *info, const char *name))
{
	struct gendisk *disk;

	rcu_read_lock();
	disk = READ_ONCE(q->disk);
	if (disk) {
		sector_t sectors = get_capacity(disk);

		info->block_size = queue_logical_block_size(q);
		if (sectors)
			info->blocks = sectors / (info->block_size / SECTOR_SIZE);
		info->major = MAJOR(disk_devt(disk));
		info->minor = MINOR(disk_devt(disk));
		take_name(info, disk->disk_name);
	}
	rcu_read_unlock();
}

/* A disk that has lost its size keeps the one that it had, as a failing one does. */
bool cmdrec_is_resized(const struct cmdrec_descriptor *dev)
{
	const struct cmdrec_device_info *info = &dev->info;
	struct gendisk *disk;
	bool resized;

	rcu_read_lock();
	disk = cmdrec_disk_of(dev);
	resized = disk && get_capacity(disk) &&
		  (info->block_size != queue_logical_block_size(dev->queue) ||
		   info->blocks != get_capacity(disk) / (info->block_size / SECTOR_SIZE));
	rcu_read_unlock();
	return resized;
}

/* An IPv6 address has colons of its own, so it goes in brackets. */
void cmdrec_learn_portal(struct cmdrec_device_info *info, const char *address, unsigned int port)
{
	memset(info->portal, 0, sizeof(info->portal));
	if (port)
		snprintf(info->portal, sizeof(info->portal),
			 strchr(address, ':') ? "[%s]:%u" : "%s:%u", address, port);
	else
		cmdrec_learn(info->portal, address);
}

#define at(field) offsetof(struct cmdrec_device_info, field)

/* Takes the bytes from @start to @end from @info, if they differ. */
static void update(struct cmdrec_descriptor *dev, const void *info, size_t start, size_t end)
{
	void *to = (void *)&dev->info + start;

	if (!memcmp(to, info + start, end - start))
		return;
	memcpy(to, info + start, end - start);
	dev->changed = ++cmdrec_devices_changed;
}

/* Brings a device's identity up to date. Returns false if its queue is frozen or gone. */
bool cmdrec_identify(struct cmdrec_descriptor *dev)
{
	static struct cmdrec_device_info info;

	lockdep_assert_held(&cmdrec_devices_lock);
	if (!cmdrec_queue_enter(dev))
		return !dev->queue;

	info = dev->info;
	dev->protocol->identify(dev, &info);
	cmdrec_queue_leave(dev);

	/* Probes and readers may have changed the other fields meanwhile, so leave those alone. */
	update(dev, &info, at(type), at(first_ns));
	update(dev, &info, at(name), at(counts));
	update(dev, &info, at(major), at(errors));
	return true;
}
