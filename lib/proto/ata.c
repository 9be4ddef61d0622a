// SPDX-License-Identifier: GPL-2.0-or-later
/* The fields of a taskfile (ACS-5), and the bits of ATA's, SATA's and libata's error reports. */
#include "proto/util.h"

#define DEVICE_LBA  0x40
#define STATUS_BSY  0x80
#define STATUS_ERR  0x01
#define ERROR_MEDIA 0x51 /* UNC, IDNF or AMNF */
#define ALL_ZONES   0x01

static uint64_t lba_of(const struct cmdrec_taskfile *tf, enum cmdrec_ata_addressing mode)
{
	uint64_t high = tf->hob_lbah << 16 | tf->hob_lbam << 8 | tf->hob_lbal;

	if (mode == ATA_LBA28 || mode == ATA_QUEUED28 || mode == ATA_START28)
		high = tf->device & 0xf;
	return high << 24 | tf->lbah << 16 | tf->lbam << 8 | tf->lbal;
}

bool cmdrec_ata_extent(const struct cmdrec_taskfile *tf, struct cmdrec_extent *extent)
{
	enum cmdrec_ata_addressing mode = cmdrec_ata_opcodes[tf->command].addressing;
	unsigned int count;

	extent->lba = lba_of(tf, mode);
	switch (mode) {
	case ATA_LBA28:
		extent->blocks = tf->nsect ? tf->nsect : 256;
		return tf->device & DEVICE_LBA;
	case ATA_QUEUED28:
		extent->blocks = tf->feature ? tf->feature : 256;
		return tf->device & DEVICE_LBA;
	case ATA_START28:
		extent->blocks = 0;
		return tf->device & DEVICE_LBA;
	case ATA_START48:
		extent->blocks = 0;
		return true;
	case ATA_LBA48:
		count = tf->hob_nsect << 8 | tf->nsect;
		break;
	case ATA_QUEUED:
		count = tf->hob_feature << 8 | tf->feature;
		break;
	case ATA_ZONE:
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
	*lba = lba_of(result, cmdrec_ata_opcodes[tf->command].addressing);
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
	struct cmdrec_words words = { buf, CMDREC_NAME_MAX, 0 };

	buf[0] = '\0';
	for (size_t bit = size; bit--;) {
		if (bits & 1U << bit && names[bit]) {
			bits &= ~(1U << bit);
			cmdrec_words_add(&words, separator, "%s", names[bit]);
		}
	}
	if (bits)
		cmdrec_words_add(&words, separator, "0x%x", bits);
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
