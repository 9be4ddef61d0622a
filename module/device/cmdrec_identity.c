// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Names, models, serials and sizes. They are read in process context, through the drivers' own
 * sysfs methods where there are any, so that they read as users know them.
 */
#include <linux/device.h>
#include <linux/libata.h>
#include <linux/slab.h>
#include <scsi/scsi_device.h>
#include <scsi/scsi_host.h>

#include "device/cmdrec_device.h"
#include "proto/cmdrec_nvme.h"

/* sysfs_emit() insists on a page. Under cmdrec_devices_lock. */
static char page[PAGE_SIZE] __aligned(PAGE_SIZE);

/* The queue of a namespace that is never added is never drained either. */
static bool will_be_drained(const struct cmdrec_descriptor *dev)
{
	const struct gendisk *disk;
	bool added;

	if (dev->info.kind != CMDREC_DEV_NVME_NAMESPACE)
		return true;
	rcu_read_lock();
	disk = READ_ONCE(dev->queue->disk);
	added = disk && test_bit(GD_ADDED, &disk->state);
	rcu_read_unlock();
	return added;
}

/*
 * Enters the queue as a request would. A driver drains its queue before it frees the device, so
 * until cmdrec_leave() the device, its host and their modules stay. Do not allocate meanwhile:
 * whoever waits for the queue to drain may be holding up reclaim.
 */
bool cmdrec_enter(struct cmdrec_descriptor *dev)
{
	return dev->state == CMDREC_DEVICE_LIVE && dev->queue && will_be_drained(dev) &&
	       percpu_ref_tryget_live(&dev->queue->q_usage_counter);
}

void cmdrec_leave(struct cmdrec_descriptor *dev)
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

/* The trimmed value, or "". It lasts until the next call. */
static const char *show(struct device *device, const char *name)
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

/* What was known is kept when a device that is failing no longer tells. */
#define learn(field, text) learn_string(field, sizeof(field), text)

static void learn_string(char *field, size_t size, const char *text)
{
	if (*text)
		memcpy_and_pad(field, size, text, strlen(text), 0);
}

/* A disk can be released while its queue stays, but its memory outlives a grace period. */
static void read_disk(struct request_queue *q, struct cmdrec_device_info *info)
{
	struct gendisk *disk;

	rcu_read_lock();
	disk = READ_ONCE(q->disk);
	if (disk) {
		sector_t sectors = get_capacity(disk);

		info->block_size = queue_logical_block_size(q);
		if (sectors)
			info->blocks = sectors / (info->block_size / SECTOR_SIZE);
		if (info->kind == CMDREC_DEV_SCSI)
			learn(info->name, disk->disk_name);
		else
			cmdrec_nvme_name(info, disk);
	}
	rcu_read_unlock();
}

/* A tape has no disk. Its first child of this class is the stN that users know. */
static int read_tape_name(struct device *child, void *data)
{
	struct cmdrec_device_info *info = data;

	if (!child->class || strcmp(child->class->name, "scsi_tape"))
		return 0;
	learn(info->name, dev_name(child));
	return 1;
}

static void read_scsi_serial(struct scsi_device *sdev, struct cmdrec_device_info *info)
{
	const struct scsi_vpd *vpd;

	rcu_read_lock();
	vpd = rcu_dereference(sdev->vpd_pg80);
	if (vpd && vpd->len > 4) {
		snprintf(page, sizeof(page), "%.*s", vpd->len - 4, &vpd->data[4]);
		learn(info->serial, strim(page));
	}
	rcu_read_unlock();
}

/* INQUIRY has room for only 16 of an ATA model's 40 characters. */
static void read_ata(const struct ata_device *ata, struct cmdrec_device_info *info)
{
	for (int i = 0; i < ATA_ID_PROD_LEN; i++)
		page[i] = ata->id[ATA_ID_PROD + i / 2] >> (i % 2 ? 0 : 8);
	page[ATA_ID_PROD_LEN] = '\0';
	learn(info->model, strim(page));
	info->ata_port = ata->link->ap->print_id;
	info->ata_device = ata->link->pmp + ata->devno;
}

static void read_scsi(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info)
{
	struct scsi_device *sdev = dev->queue->queuedata;
	struct device *device = &sdev->sdev_gendev;
	const struct ata_device *ata = READ_ONCE(dev->owner);
	char vendor[16] = "";

	/* Until the scan accepts it, its strings are placeholders. */
	if (!sdev->inquiry || scsi_device_created(sdev))
		return;
	if (sdev->sdev_state == SDEV_RUNNING)
		WRITE_ONCE(dev->scanning, false);

	info->type = sdev->type & CMDREC_TYPE_UNKNOWN;
	if (info->type == TYPE_DISK || info->type == TYPE_ZBC || info->type == TYPE_RBC)
		info->flags |= CMDREC_DEV_DISK;
	if (info->type == TYPE_TAPE && sdev->is_visible)
		device_for_each_child(device, info, read_tape_name);

	learn(vendor, show(device, "vendor"));
	memset(info->model, 0, sizeof(info->model));
	snprintf(info->model, sizeof(info->model), "%s%s%s", vendor, *vendor ? " " : "",
		 show(device, "model"));
	learn(info->revision, show(device, "rev"));
	learn(info->wwid, show(device, "wwid"));
	read_scsi_serial(sdev, info);
	if (ata)
		read_ata(ata, info);
}

static void read_nvme_controller(struct device *ctrl, struct cmdrec_device_info *info)
{
	learn(info->driver, show(ctrl, "transport"));
	if (ctrl->parent)
		learn(info->adapter, dev_name(ctrl->parent));
	/* The other methods dereference a subsystem, which Identify has yet to find. */
	if (info->kind == CMDREC_DEV_NVME_CONTROLLER && strcmp(show(ctrl, "state"), "live"))
		return;
	learn(info->model, show(ctrl, "model"));
	learn(info->serial, show(ctrl, "serial"));
	learn(info->revision, show(ctrl, "firmware_rev"));
}

static void read_nvme(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info)
{
	struct device *ctrl = cmdrec_nvme_ctrl_device(dev->owner);
	struct gendisk *disk = READ_ONCE(dev->queue->disk);

	if (ctrl)
		read_nvme_controller(ctrl, info);
	/* A namespace's disk is not released before its queue has drained. */
	if (disk) {
		learn(info->wwid, show(disk_to_dev(disk), "wwid"));
		if (kstrtou64(show(disk_to_dev(disk), "nsid"), 10, &info->lun))
			info->lun = 0;
	}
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
	if (!cmdrec_enter(dev))
		return !dev->queue;

	info = dev->info;
	read_disk(dev->queue, &info);
	if (info.kind == CMDREC_DEV_SCSI)
		read_scsi(dev, &info);
	else
		read_nvme(dev, &info);
	cmdrec_leave(dev);

	/* The fields between and after these belong to the probes. */
	update(dev, &info, at(type), at(first_ns));
	update(dev, &info, at(name), at(counts));
	return true;
}
