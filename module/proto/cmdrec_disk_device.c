// SPDX-License-Identifier: GPL-2.0-or-later
/* What another driver's disk is, and whether its requests are recorded. */
#include <linux/module.h>

#include "device/cmdrec_identity.h"
#include "proto/cmdrec_disk.h"

#define DRIVER_MAX sizeof_field(struct cmdrec_device_info, driver)

/* A driver's module has its best name, but dm_mod and md_mod are known by their disks' names. */
static void name_driver(struct gendisk *disk, char name[DRIVER_MAX])
{
	const struct device *parent = disk_to_dev(disk)->parent;
	struct module *module = disk->fops->owner;
	int letters = strspn(disk->disk_name, "abcdefghijklmnopqrstuvwxyz");

	snprintf(name, DRIVER_MAX, "%.*s", letters, disk->disk_name);
	if (!strcmp(name, "dm") || !strcmp(name, "md"))
		return;
	if (module)
		strscpy_pad(name, module_name(module), DRIVER_MAX);
	else if (parent && parent->driver)
		strscpy_pad(name, parent->driver->name, DRIVER_MAX);
}

/* The I/O of loop and dm is recorded on the disks below them, and null_blk's is not worth it. */
static bool is_recorded(struct gendisk *disk)
{
	static const char *const passed_over[] = { "loop", "dm", "null_blk", "nullb" };
	char driver[DRIVER_MAX];

	if (!queue_is_mq(disk->queue) || cmdrec_root.info.block == CMDREC_BLOCK_NONE)
		return false;
	name_driver(disk, driver);
	return cmdrec_root.info.block == CMDREC_BLOCK_ALL ||
	       match_string(passed_over, ARRAY_SIZE(passed_over), driver) < 0;
}

/* dm adds its disk only once it has a table, so it is known by now whether that takes requests. */
struct cmdrec_descriptor *cmdrec_disk_claim(struct gendisk *disk)
{
	struct cmdrec_descriptor *dev = cmdrec_any_descriptor_of(disk->queue);

	if (dev)
		return dev;
	if (is_recorded(disk))
		return cmdrec_queue_claim(disk->queue, &cmdrec_block_protocol, disk);
	return cmdrec_unrecorded_claim(disk->queue, &cmdrec_block_protocol, disk);
}

/* The count that keeps the probe attached which this disk needs, or NULL. */
static atomic_t *users_of(const struct cmdrec_descriptor *dev)
{
	if (!(dev->info.flags & CMDREC_DEV_UNRECORDED))
		return &cmdrec_recorded_disks;
	return dev->takes_bios ? &cmdrec_bio_disks : NULL;
}

/* This runs in process context, while the disk is being added. */
void cmdrec_disk_init_device(struct cmdrec_descriptor *dev, void *source)
{
	struct gendisk *disk = source;
	const struct device *parent = disk_to_dev(disk)->parent;
	struct cmdrec_device_info *info = &dev->info;
	bool is_head = parent && parent->class && !strcmp(parent->class->name, "nvme-subsystem");

	info->kind = is_head ? CMDREC_DEV_NVME_HEAD : CMDREC_DEV_BLOCK;
	info->type = CMDREC_TYPE_DISK;
	info->flags = CMDREC_DEV_DISK | (is_recorded(disk) ? 0 : CMDREC_DEV_UNRECORDED);
	strscpy(info->name, disk->disk_name, sizeof(info->name));
	name_driver(disk, info->driver);
	if (parent && parent->bus) {
		strscpy(info->transport, parent->bus->name, sizeof(info->transport));
		strscpy(info->adapter, dev_name(parent->parent ?: parent), sizeof(info->adapter));
		dev->wants_serial = true;
	}

	dev->has_media = !(info->flags & CMDREC_DEV_UNRECORDED);
	dev->takes_bios = !queue_is_mq(disk->queue);
	dev->queue_is_disks = true;
	dev->wants_rings = false;
	cmdrec_disk_find_held(dev, disk);
	if (users_of(dev))
		atomic_inc(users_of(dev));
}

void cmdrec_disk_removed(struct cmdrec_descriptor *dev)
{
	if (users_of(dev))
		atomic_dec(users_of(dev));
}

static void keep_name(struct cmdrec_device_info *info, const char *name)
{
}

void cmdrec_disk_identify(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info)
{
	cmdrec_read_disk(dev->queue, info, keep_name);
}

void cmdrec_disk_print_address(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX])
{
	snprintf(buf, CMDREC_LABEL_MAX, "%u:%u", info->major, info->minor);
}
