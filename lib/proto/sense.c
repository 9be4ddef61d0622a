// SPDX-License-Identifier: GPL-2.0-or-later
/* Sense data in fixed and descriptor format (SPC-5), and the ATA registers in it (SAT-4). */
#include "proto/util.h"

enum {
	KEY_RECOVERED_ERROR = 0x1,
	KEY_MEDIUM_ERROR = 0x3,
	KEY_HARDWARE_ERROR = 0x4,
	KEY_ILLEGAL_REQUEST = 0x5,
	KEY_ABORTED_COMMAND = 0xb,
};

enum {
	DESC_INFORMATION = 0x00,
	DESC_STREAM = 0x04,
	DESC_BLOCK = 0x05,
	DESC_ATA = 0x09,
	DESC_DIRECT_ACCESS = 0x0d,
};

#define HEADER_LEN     8
#define VALID	       0x80
#define ILI	       0x20
#define ASC_PROTECTION 0x10
#define ASCQ_ATA       0x1d
#define ATA_FAILED     0xa9 /* BSY, DF, DRQ or ERR */

/* Where each register is, in the order of struct cmdrec_taskfile. */
static const uint8_t ata_descriptor[] = { 13, 3, 5, 7, 9, 11, 0, 4, 6, 8, 10, 12 };
static const uint8_t ata_fixed[] = { 4, 3, 6, 9, 10, 11, 0, 0, 0, 0, 0, 5 };
static const uint8_t ata_fixed_old[] = { 9, 8, 11, 17, 18, 19, 0, 0, 0, 0, 0, 10 };

/* The buffer may be longer than the sense data says that it is, or shorter. */
static size_t valid_length(const uint8_t *data, size_t len)
{
	if (len >= HEADER_LEN && len - HEADER_LEN > data[7])
		return HEADER_LEN + data[7];
	return len;
}

static void parse_stream_bits(uint8_t bits, struct cmdrec_sense *sense)
{
	sense->filemark = bits & 0x80;
	sense->eom = bits & 0x40;
	sense->ili = bits & ILI;
}

static void parse_info(uint8_t flags, const uint8_t *info, size_t len, struct cmdrec_sense *sense)
{
	if (flags & VALID) {
		sense->has_info = true;
		sense->info = sg_get_unaligned_be(len, info);
	}
}

static void parse_asc(const uint8_t *asc, struct cmdrec_sense *sense)
{
	sense->has_asc = true;
	sense->asc = asc[0];
	sense->ascq = asc[1];
}

static bool announces_ata(const struct cmdrec_sense *sense)
{
	return sense->asc == 0 && sense->ascq == ASCQ_ATA;
}

static void parse_descriptor(const uint8_t *desc, size_t len, struct cmdrec_sense *sense)
{
	if (desc[0] == DESC_INFORMATION && len >= 12) {
		parse_info(desc[2], desc + 4, 8, sense);
	} else if (desc[0] == DESC_STREAM && len >= 4) {
		parse_stream_bits(desc[3], sense);
	} else if (desc[0] == DESC_BLOCK && len >= 4) {
		sense->ili = desc[3] & ILI;
	} else if (desc[0] == DESC_ATA && len >= 14) {
		sense->has_ata = true;
		cmdrec_taskfile_gather(&sense->ata, desc, len, ata_descriptor, desc[2] & 1);
	} else if (desc[0] == DESC_DIRECT_ACCESS && len >= 16) {
		sense->ili = desc[2] & ILI;
		parse_info(desc[2], desc + 8, 8, sense);
	}
}

static void parse_descriptor_format(const uint8_t *data, size_t len, struct cmdrec_sense *sense)
{
	sense->key = data[1] & 0xf;
	if (len >= 4)
		parse_asc(data + 2, sense);

	for (size_t at = HEADER_LEN; at + 2 <= len; at += 2 + data[at + 1]) {
		size_t size = 2 + data[at + 1];

		parse_descriptor(data + at, size < len - at ? size : len - at, sense);
	}
}

/*
 * SAT puts the registers in the information fields. Older Linux left those empty and wrote them
 * from byte 8 on, running past the length that it declared, so @len is that of the whole buffer.
 */
static void parse_fixed_ata(const uint8_t *data, size_t len, struct cmdrec_sense *sense)
{
	bool old = !(data[0] & VALID) && !sg_get_unaligned_be(4, data + 3) && data[9];
	size_t flags_at = old ? 16 : 8;
	struct cmdrec_taskfile tf;

	cmdrec_taskfile_gather(&tf, data, len, old ? ata_fixed_old : ata_fixed, false);
	/* A command that the translation layer refused never reached the drive. */
	if (!announces_ata(sense) && !(tf.status & ATA_FAILED))
		return;
	sense->has_ata = true;
	sense->ata = tf;
	sense->ata_partial = len < flags_at + 4 || data[flags_at] & 0x60;
}

static void parse_fixed_format(const uint8_t *data, size_t len, struct cmdrec_sense *sense)
{
	sense->key = data[2] & 0xf;
	parse_stream_bits(data[2], sense);
	if (len >= 7)
		parse_info(data[0], data + 3, 4, sense);
	if (len >= 14)
		parse_asc(data + 12, sense);
}

/* Otherwise the information field is a residue, an offset or registers. */
static bool info_is_lba(const struct cmdrec_sense *sense)
{
	if (sense->has_ata || announces_ata(sense) || sense->filemark || sense->eom || sense->ili)
		return false;

	switch (sense->key) {
	case KEY_MEDIUM_ERROR:
	case KEY_HARDWARE_ERROR:
		return true;
	case KEY_RECOVERED_ERROR:
		return sense->has_asc;
	case KEY_ILLEGAL_REQUEST:
	case KEY_ABORTED_COMMAND:
		return sense->asc == ASC_PROTECTION;
	default:
		return false;
	}
}

bool cmdrec_sense_parse(const uint8_t *data, size_t len, bool passthrough,
			struct cmdrec_sense *sense)
{
	unsigned int code = len ? data[0] & 0x7f : 0;

	*sense = (struct cmdrec_sense){ .deferred = code & 1 };
	if ((code == 0x70 || code == 0x71) && len >= 3) {
		parse_fixed_format(data, valid_length(data, len), sense);
		if (sense->has_asc && (passthrough || announces_ata(sense)))
			parse_fixed_ata(data, len, sense);
	} else if ((code == 0x72 || code == 0x73) && len >= 2) {
		parse_descriptor_format(data, valid_length(data, len), sense);
	} else {
		return false;
	}
	sense->has_lba = sense->has_info && !passthrough && info_is_lba(sense);
	return true;
}
