// SPDX-License-Identifier: GPL-2.0-or-later
/* The kinds of device, and how each is addressed. */
#include <stdio.h>

#include "proto/util.h"

static void locate_scsi(const struct cmdrec_device_info *info, struct cmdrec_address *at)
{
	snprintf(at->path, sizeof(at->path), "%u:%u:%u:%llu", info->host, info->channel,
		 info->target, info->lun);
	at->scsi_type = cmdrec_code(info->type != CMDREC_TYPE_UNKNOWN, info->type);
	if (!info->ata_port)
		return;
	snprintf(at->ata, sizeof(at->ata), "ata%u.%02u", info->ata_port, info->ata_device);
	at->protocol = "ata";
	at->words = "ATA";
}

static void locate_port(const struct cmdrec_device_info *info, struct cmdrec_address *at)
{
	snprintf(at->path, sizeof(at->path), "ata%u", info->ata_port);
}

static void locate_nvme(const struct cmdrec_device_info *info, struct cmdrec_address *at)
{
	memcpy(at->path, at->host, sizeof(at->path));
	at->nsid = cmdrec_code(info->kind == CMDREC_DEV_NVME_NAMESPACE, info->lun);
	if (at->nsid.known && at->path[0])
		snprintf(at->name, sizeof(at->name), "nvme%u/ns%llu", info->host, info->lun);
}

static const struct cmdrec_device_class classes[] = {
	[0] = { NULL, "unknown", "not described in the capture", .locate = NULL },
	[CMDREC_DEV_SCSI] = { "scsi", "scsi", "SCSI", "host", locate_scsi, .is_drive = true },
	[CMDREC_DEV_ATA_PORT] = { "ata-port", "ata", "ATA port", "host", locate_port,
				  .is_port = true },
	[CMDREC_DEV_NVME_NAMESPACE] = { "nvme-namespace", "nvme", "NVMe namespace", "nvme",
					locate_nvme, .is_drive = true, .has_controller = true },
	[CMDREC_DEV_NVME_CONTROLLER] = { "nvme-controller", "nvme", "NVMe controller", "nvme",
					 locate_nvme, .is_controller = true },
	[CMDREC_DEV_BLOCK] = { "block", "block", "block device", .is_drive = true,
			       .may_be_unused = true },
	[CMDREC_DEV_NVME_HEAD] = { "nvme-head", "nvme", "NVMe multipath head", .is_stacked = true,
				   .is_head = true },
};

static const struct cmdrec_device_class md = {
	"block", "block", "md array", .is_stacked = true, .may_be_unused = true,
};

static const struct cmdrec_device_class dm = {
	"block", "block", "dm device", .is_stacked = true, .is_mapped = true, .may_be_unused = true,
};

const struct cmdrec_device_class *cmdrec_class_of(const struct cmdrec_device_info *info)
{
	static const struct cmdrec_device_class unknown = {
		.name = "unknown",
		.protocol = "unknown",
		.words = "of an unknown kind, from a newer cmdrec",
	};

	if (info->kind == CMDREC_DEV_BLOCK && !memcmp(info->driver, "md", sizeof("md")))
		return &md;
	if (info->kind == CMDREC_DEV_BLOCK && !memcmp(info->driver, "dm", sizeof("dm")))
		return &dm;
	return info->kind < TABLE_SIZE(classes) ? &classes[info->kind] : &unknown;
}

void cmdrec_address_of(const struct cmdrec_device_info *info, struct cmdrec_address *at)
{
	const struct cmdrec_device_class *class = cmdrec_class_of(info);

	*at = (struct cmdrec_address){ .protocol = class->protocol, .words = class->words };
	if (class->host_prefix && info->host != CMDREC_NO_HOST)
		snprintf(at->host, sizeof(at->host), "%s%u", class->host_prefix, info->host);
	if (class->locate)
		class->locate(info, at);
}
