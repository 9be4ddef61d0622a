/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of libata share. */
#ifndef CMDREC_ATA_H
#define CMDREC_ATA_H

#include <linux/libata.h>

#include "proto/cmdrec_scsi.h"

extern const struct cmdrec_protocol cmdrec_ata_protocol;

/* Probing, suspending and resuming reset the link and question the drive as a matter of course. */
static inline bool cmdrec_ata_is_routine(const struct ata_port *ap)
{
	return ap->pflags & (ATA_PFLAG_INITIALIZING | ATA_PFLAG_LOADING | ATA_PFLAG_UNLOADING |
			     ATA_PFLAG_PM_PENDING | ATA_PFLAG_SUSPENDED | CMDREC_ATA_RESUMING);
}

/* cmdrec_ata_port.c */
struct cmdrec_descriptor *cmdrec_ata_port(struct ata_port *ap);
struct cmdrec_descriptor *cmdrec_ata_disk_or_port(struct ata_port *ap);
void cmdrec_ata_link_to_port(struct cmdrec_descriptor *dev, struct ata_device *ata);
void cmdrec_ata_init_port(struct cmdrec_descriptor *dev, void *ap);
void cmdrec_ata_print_address(const struct cmdrec_device_info *info, char buf[CMDREC_LABEL_MAX]);
void cmdrec_ata_unloaded(void);

#endif
