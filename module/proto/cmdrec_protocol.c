// SPDX-License-Identifier: GPL-2.0-or-later
/* The protocols that cmdrec knows. */
#include "proto/cmdrec_ata.h"
#include "proto/cmdrec_disk.h"
#include "proto/cmdrec_nvme.h"
#include "proto/cmdrec_scsi.h"

const struct cmdrec_protocol *const cmdrec_protocols[CMDREC_DRIVERS] = {
	[CMDREC_DRIVER_BLOCK] = &cmdrec_block_protocol,
	[CMDREC_DRIVER_SCSI] = &cmdrec_scsi_protocol,
	[CMDREC_DRIVER_ATA] = &cmdrec_ata_protocol,
	[CMDREC_DRIVER_NVME] = &cmdrec_nvme_protocol,
};
