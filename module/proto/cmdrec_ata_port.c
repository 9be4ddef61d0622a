// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Descriptors for libata's ports. A port takes what libata does before a drive has a SCSI device,
 * and what cannot be put down to one drive.
 */
#include "proto/cmdrec_ata.h"

/* A port has no request queue, so it is known by its number, as it is in the kernel's log. */
static struct cmdrec_descriptor *ports[1024];

/* A port of the ipr driver has no SCSI host. */
static u32 host_number(const struct ata_port *ap)
{
	return ap->scsi_host ? ap->scsi_host->host_no : CMDREC_NO_HOST;
}

void cmdrec_ata_init_port(struct cmdrec_descriptor *dev, void *source)
{
	const struct ata_port *ap = source;
	struct cmdrec_device_info *info = &dev->info;

	info->kind = CMDREC_DEV_ATA_PORT;
	info->host = host_number(ap);
	info->ata_port = ap->print_id;
	snprintf(info->name, sizeof(info->name), "ata%u", ap->print_id);
	if (ap->scsi_host)
		strscpy(info->driver, ap->scsi_host->hostt->proc_name ?: "", sizeof(info->driver));
	strscpy(info->adapter, dev_name(ap->host->dev), sizeof(info->adapter));
}

static void retire(struct cmdrec_descriptor **home, struct cmdrec_descriptor *port)
{
	if (port && cmpxchg(home, port, NULL) == port)
		WRITE_ONCE(port->gone, true);
}

struct cmdrec_descriptor *cmdrec_ata_port(struct ata_port *ap)
{
	struct cmdrec_descriptor **home = &ports[ap->print_id % ARRAY_SIZE(ports)];
	struct cmdrec_descriptor *port = READ_ONCE(*home);

	if (port && port->info.ata_port == ap->print_id && port->info.host == host_number(ap))
		return port;
	retire(home, port);
	return cmdrec_device_claim(home, NULL, &cmdrec_ata_protocol, ap);
}

void cmdrec_ata_unloaded(void)
{
	for (int i = 0; i < ARRAY_SIZE(ports); i++)
		retire(&ports[i], READ_ONCE(ports[i]));
}

/* What happens to a port is part of the story of its disk, if it has just one. */
struct cmdrec_descriptor *cmdrec_ata_disk_or_port(struct ata_port *ap)
{
	struct cmdrec_descriptor *port = cmdrec_ata_port(ap), *disk = READ_ONCE(port->disk);

	/* A descriptor that has been recycled since has another owner, or is not live. */
	if (disk && READ_ONCE(disk->state) == CMDREC_DEVICE_LIVE &&
	    READ_ONCE(disk->owner) == ap->link.device && ata_dev_enabled(ap->link.device))
		return disk;
	return port;
}

/* Notes which drive of which port a SCSI device is. */
void cmdrec_ata_link_to_port(struct cmdrec_descriptor *dev, struct ata_device *ata)
{
	struct ata_port *ap = ata->link->ap;
	struct cmdrec_descriptor *port = cmdrec_ata_port(ap);

	if (!dev->info.id)
		return;
	WRITE_ONCE(dev->owner, ata);
	cmdrec_device_mark_stale(dev);
	if (port->info.id && ata_is_host_link(ata->link) && ata_link_max_devices(ata->link) == 1)
		WRITE_ONCE(port->disk, dev);
}

void cmdrec_ata_print_address(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX])
{
	if (info->host == CMDREC_NO_HOST)
		strscpy(buf, "?", CMDREC_LABEL_MAX);
	else
		snprintf(buf, CMDREC_LABEL_MAX, "host%u", info->host);
}
