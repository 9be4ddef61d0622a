// SPDX-License-Identifier: GPL-2.0-or-later
/* The fields of a taskfile (ACS-5), and the bits of ATA's, SATA's and libata's error reports. */
#include <stdio.h>

#include "proto/util.h"

#define DEVICE_LBA  0x40
#define STATUS_BSY  0x80
#define STATUS_ERR  0x01
#define ERROR_MEDIA 0x51 /* UNC, IDNF or AMNF */
#define ALL_ZONES   0x01

enum addressing {
	NO_LBA,
	LBA28,
	LBA48,
	QUEUED,
	ZONE
};

static const uint8_t addressing[256] = {
	[0x20] = LBA28,	 /* READ SECTORS */
	[0x21] = LBA28,	 /* READ SECTORS WITHOUT RETRY */
	[0x24] = LBA48,	 /* READ SECTORS EXT */
	[0x25] = LBA48,	 /* READ DMA EXT */
	[0x29] = LBA48,	 /* READ MULTIPLE EXT */
	[0x2a] = LBA48,	 /* READ STREAM DMA EXT */
	[0x2b] = LBA48,	 /* READ STREAM EXT */
	[0x30] = LBA28,	 /* WRITE SECTORS */
	[0x31] = LBA28,	 /* WRITE SECTORS WITHOUT RETRY */
	[0x34] = LBA48,	 /* WRITE SECTORS EXT */
	[0x35] = LBA48,	 /* WRITE DMA EXT */
	[0x38] = LBA28,	 /* CFA WRITE SECTORS WITHOUT ERASE */
	[0x39] = LBA48,	 /* WRITE MULTIPLE EXT */
	[0x3a] = LBA48,	 /* WRITE STREAM DMA EXT */
	[0x3b] = LBA48,	 /* WRITE STREAM EXT */
	[0x3c] = LBA28,	 /* WRITE VERIFY */
	[0x3d] = LBA48,	 /* WRITE DMA FUA EXT */
	[0x40] = LBA28,	 /* READ VERIFY SECTORS */
	[0x41] = LBA28,	 /* READ VERIFY SECTORS WITHOUT RETRY */
	[0x42] = LBA48,	 /* READ VERIFY SECTORS EXT */
	[0x44] = LBA48,	 /* ZERO EXT */
	[0x45] = LBA48,	 /* WRITE UNCORRECTABLE EXT */
	[0x60] = QUEUED, /* READ FPDMA QUEUED */
	[0x61] = QUEUED, /* WRITE FPDMA QUEUED */
	[0x9f] = ZONE,	 /* ZAC MANAGEMENT OUT */
	[0xc0] = LBA28,	 /* CFA ERASE SECTORS */
	[0xc4] = LBA28,	 /* READ MULTIPLE */
	[0xc5] = LBA28,	 /* WRITE MULTIPLE */
	[0xc8] = LBA28,	 /* READ DMA */
	[0xc9] = LBA28,	 /* READ DMA WITHOUT RETRY */
	[0xca] = LBA28,	 /* WRITE DMA */
	[0xcb] = LBA28,	 /* WRITE DMA WITHOUT RETRY */
	[0xcd] = LBA28,	 /* CFA WRITE MULTIPLE WITHOUT ERASE */
	[0xce] = LBA48,	 /* WRITE MULTIPLE FUA EXT */
};

static uint64_t lba_of(const struct cmdrec_taskfile *tf, enum addressing mode)
{
	uint64_t high = tf->hob_lbah << 16 | tf->hob_lbam << 8 | tf->hob_lbal;

	if (mode == LBA28)
		high = tf->device & 0xf;
	return high << 24 | tf->lbah << 16 | tf->lbam << 8 | tf->lbal;
}

bool cmdrec_ata_extent(const struct cmdrec_taskfile *tf, struct cmdrec_extent *extent)
{
	enum addressing mode = addressing[tf->command];
	unsigned int count;

	extent->lba = lba_of(tf, mode);
	switch (mode) {
	case LBA28:
		extent->blocks = tf->nsect ? tf->nsect : 256;
		return tf->device & DEVICE_LBA;
	case LBA48:
		count = tf->hob_nsect << 8 | tf->nsect;
		break;
	case QUEUED:
		count = tf->hob_feature << 8 | tf->feature;
		break;
	case ZONE:
		extent->blocks = 0;
		return !(tf->hob_feature & ALL_ZONES);
	default:
		return false;
	}
	extent->blocks = count ? count : 65536;
	return true;
}

bool cmdrec_ata_result_lba(const struct cmdrec_taskfile *tf, const struct cmdrec_taskfile *result,
			   uint64_t *lba)
{
	struct cmdrec_extent extent;

	if ((result->status & (STATUS_BSY | STATUS_ERR)) != STATUS_ERR ||
	    !(result->error & ERROR_MEDIA) || !cmdrec_ata_extent(tf, &extent))
		return false;
	*lba = lba_of(result, addressing[tf->command]);
	return *lba >= extent.lba && *lba - extent.lba < extent.blocks;
}

const char *cmdrec_ata_format(const struct cmdrec_taskfile *tf, char buf[CMDREC_TASKFILE_TEXT])
{
	static const char after[sizeof(*tf)] = "/::::/::::/"; /* and the NUL after the last */

	for (size_t i = 0; i < sizeof(*tf); i++)
		*cmdrec_spell_hex(buf + 3 * i, ((const uint8_t *)tf)[i]) = after[i];
	return buf;
}

/* Highest bit first. Bits without a name come last, as one number. */
static const char *list_bits(const char *const *names, size_t size, uint32_t bits,
			     const char *separator, char buf[CMDREC_NAME_MAX])
{
	size_t len = 0;

	buf[0] = '\0';
	for (size_t bit = size; bit-- && len < CMDREC_NAME_MAX;) {
		if (!(bits & 1U << bit) || !names[bit])
			continue;
		bits &= ~(1U << bit);
		len += snprintf(buf + len, CMDREC_NAME_MAX - len, "%s%s", len ? separator : "",
				names[bit]);
	}
	if (bits && len < CMDREC_NAME_MAX)
		snprintf(buf + len, CMDREC_NAME_MAX - len, "%s0x%x", len ? separator : "", bits);
	return buf;
}

const char *cmdrec_ata_status_bits(uint8_t status, char buf[CMDREC_NAME_MAX])
{
	static const char *const names[] = { "ERR", "SENSE", "CORR", "DRQ",
					     "DSC", "DF",    "DRDY", "BSY" };

	return list_bits(names, TABLE_SIZE(names), status, " ", buf);
}

const char *cmdrec_ata_error_bits(uint8_t error, char buf[CMDREC_NAME_MAX])
{
	static const char *const names[] = { "AMNF", "NM", "ABRT", "MCR",
					     "IDNF", "MC", "UNC",  "ICRC" };

	return list_bits(names, TABLE_SIZE(names), error, " ", buf);
}

const char *cmdrec_ata_err_mask_names(uint32_t mask, char buf[CMDREC_NAME_MAX])
{
	static const char *const names[] = {
		[0] = "device error",
		[1] = "protocol violation",
		[2] = "timeout",
		[3] = "media error",
		[4] = "ATA bus error",
		[5] = "host bus error",
		[6] = "system error",
		[7] = "invalid argument",
		[8] = "unknown error",
		[9] = "device seems absent",
		[10] = "named in the NCQ error log",
	};

	return list_bits(names, TABLE_SIZE(names), mask, ", ", buf);
}

const char *cmdrec_ata_serror_names(uint32_t serror, char buf[CMDREC_NAME_MAX])
{
	static const char *const names[] = {
		[0] = "data recovered",	  [1] = "link recovered",  [8] = "data error",
		[9] = "persistent error", [10] = "protocol error", [11] = "host error",
		[16] = "link changed",	  [17] = "PHY error",	   [18] = "wake",
		[19] = "8b/10b error",	  [20] = "disparity",	   [21] = "bad CRC",
		[22] = "handshake error", [23] = "link sequence",  [24] = "transport state",
		[25] = "unknown FIS",	  [26] = "device changed",
	};

	return list_bits(names, TABLE_SIZE(names), serror, ", ", buf);
}
