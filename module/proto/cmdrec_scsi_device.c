// SPDX-License-Identifier: GPL-2.0-or-later
/* What a SCSI device is, and what state it is in. A drive under libata is one too. */
#include <linux/libata.h>

#include "device/cmdrec_identity.h"
#include "proto/cmdrec_scsi.h"

void cmdrec_scsi_init_device(struct cmdrec_descriptor *dev, void *source)
{
	struct scsi_device *sdev = source;
	const struct Scsi_Host *host = sdev->host;
	const char *driver = host->hostt->proc_name ?: host->hostt->name;
	struct cmdrec_device_info *info = &dev->info;

	dev->has_media = true;
	dev->scanning = scsi_device_created(sdev);
	cmdrec_scsi_init_link(dev, sdev);
	info->kind = CMDREC_DEV_SCSI;
	info->host = host->host_no;
	info->channel = sdev->channel;
	info->target = sdev->id;
	info->lun = sdev->lun;
	strscpy(info->driver, driver ?: "", sizeof(info->driver));
	if (host->dma_dev)
		strscpy(info->adapter, dev_name(host->dma_dev), sizeof(info->adapter));
}

struct cmdrec_descriptor *cmdrec_scsi_device(struct scsi_device *sdev)
{
	struct request_queue *q = sdev->request_queue;

	return cmdrec_descriptor_of(q) ?: cmdrec_queue_claim(q, &cmdrec_scsi_protocol, sdev);
}

struct cmdrec_descriptor *cmdrec_scsi_device_of_disk(struct gendisk *disk)
{
	struct device *parent = disk_to_dev(disk)->parent;

	if (!parent || !parent->bus || strcmp(parent->bus->name, "scsi") ||
	    to_scsi_device(parent) != disk->queue->queuedata)
		return NULL;
	return cmdrec_scsi_device(to_scsi_device(parent));
}

enum cmdrec_reason cmdrec_scsi_reason(const struct scsi_device *sdev)
{
	switch (sdev->sdev_state) {
	case SDEV_OFFLINE:
		return CMDREC_REASON_OFFLINE;
	case SDEV_TRANSPORT_OFFLINE:
		return CMDREC_REASON_TRANSPORT;
	case SDEV_CANCEL:
	case SDEV_DEL:
		return CMDREC_REASON_REMOVED;
	default:
		return CMDREC_REASON_UNKNOWN;
	}
}

void cmdrec_scsi_print_address(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX])
{
	snprintf(buf, CMDREC_LABEL_MAX, "%u:%u:%u:%llu", info->host, info->channel, info->target,
		 info->lun);
}

static void take_disk_name(struct cmdrec_device_info *info, const char *name)
{
	cmdrec_learn(info->name, name);
}

/* A tape has no disk. Its first child of this class is the stN that users know. */
static int read_tape_name(struct device *child, void *data)
{
	struct cmdrec_device_info *info = data;

	if (!child->class || strcmp(child->class->name, "scsi_tape"))
		return 0;
	cmdrec_learn(info->name, dev_name(child));
	return 1;
}

static void read_scsi_serial(struct scsi_device *sdev, struct cmdrec_device_info *info)
{
	const struct scsi_vpd *vpd;

	rcu_read_lock();
	vpd = rcu_dereference(sdev->vpd_pg80);
	if (vpd && vpd->len > 4)
		cmdrec_learn(info->serial, cmdrec_trim(&vpd->data[4], vpd->len - 4));
	rcu_read_unlock();
}

/* INQUIRY has room for only 16 of an ATA model's 40 characters. */
static void read_ata(const struct ata_device *ata, struct cmdrec_device_info *info)
{
	char model[ATA_ID_PROD_LEN];

	for (int i = 0; i < ATA_ID_PROD_LEN; i++)
		model[i] = ata->id[ATA_ID_PROD + i / 2] >> (i % 2 ? 0 : 8);
	cmdrec_learn(info->model, cmdrec_trim(model, sizeof(model)));
	if (!(ata->link->ap->flags & ATA_FLAG_SAS_HOST))
		cmdrec_learn(info->transport,
			     ata->link->ap->flags & ATA_FLAG_SATA ? "sata" : "ata");
	info->ata_port = ata->link->ap->print_id;
	info->ata_device = ata->link->pmp + ata->devno;
}

void cmdrec_scsi_identify(struct cmdrec_descriptor *dev, struct cmdrec_device_info *info)
{
	struct scsi_device *sdev = dev->queue->queuedata;
	struct device *device = &sdev->sdev_gendev;
	const struct ata_device *ata = READ_ONCE(dev->owner);
	char vendor[16] = "";

	cmdrec_read_disk(dev->queue, info, take_disk_name);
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

	cmdrec_learn(vendor, cmdrec_show(device, "vendor"));
	memset(info->model, 0, sizeof(info->model));
	snprintf(info->model, sizeof(info->model), "%s%s%s", vendor, *vendor ? " " : "",
		 cmdrec_show(device, "model"));
	cmdrec_learn(info->revision, cmdrec_show(device, "rev"));
	cmdrec_learn(info->wwid, cmdrec_show(device, "wwid"));
	read_scsi_serial(sdev, info);
	cmdrec_scsi_read_transport(dev, sdev, info);
	if (ata)
		read_ata(ata, info);
}
