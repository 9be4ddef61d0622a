// SPDX-License-Identifier: GPL-2.0-or-later
/* Gives every disk a descriptor: those that are there at load, and others before their first I/O. */
#include <linux/device.h>

#include "cmdrec_hooks.h"

static int on_add(CMDREC_CLASS_INTERFACE_ARGUMENTS(device))
{
	struct cmdrec_descriptor *dev = NULL;

	if (bdev_is_partition(dev_to_bdev(device)))
		return 0;
	/* The block layer's own protocol has the lowest number, and takes whatever is left. */
	for (int driver = CMDREC_DRIVERS - 1; !dev; driver--)
		if (cmdrec_protocols[driver]->device_of_disk)
			dev = cmdrec_protocols[driver]->device_of_disk(dev_to_disk(device));

	if (dev->info.id)
		cmdrec_device_mark_stale(dev);
	else if (!blk_queue_dying(dev_to_disk(device)->queue))
		cmdrec_lose(CMDREC_LOSS_DISK, 1);
	if (dev->protocol->driver == CMDREC_DRIVER_BLOCK)
		cmdrec_hooks_review();
	return 0;
}

static struct class_interface interface = { .add_dev = on_add };

/* The class of block devices is not exported, but any disk points to it, even one never added. */
int cmdrec_disks_init(void)
{
	struct gendisk *disk = cmdrec_alloc_disk();

	if (IS_ERR_OR_NULL(disk))
		return -ENOMEM;
	interface.class = disk_to_dev(disk)->class;
	put_disk(disk);
	return class_interface_register(&interface);
}

void cmdrec_disks_exit(void)
{
	class_interface_unregister(&interface);
}
