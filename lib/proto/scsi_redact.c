// SPDX-License-Identifier: GPL-2.0-or-later
/* Wipes from CDBs, taskfiles and sense data what the standards leave to vendors. */
#include <sys/param.h>

#include "proto/util.h"

#define SCSI_VARIABLE	   0x7f
#define SCSI_ATA_16	   0x85
#define SCSI_ATA_12	   0xa1
#define SCSI_VENDOR_ACTION 0xf8
#define ATA_SMART	   0xb0
#define ATA_SET_FEATURES   0xef

static bool is_vendor_ata(const struct cmdrec_taskfile *tf)
{
	uint8_t code = tf->command;

	if (code == ATA_SMART)
		return tf->feature >= 0xe0;
	if (code == ATA_SET_FEATURES)
		return (tf->feature >= 0x56 && tf->feature <= 0x5c) ||
		       (tf->feature >= 0xd6 && tf->feature <= 0xdc) || tf->feature == 0xe0;
	return (code >= 0x80 && code <= 0x8f && code != 0x87) || code == 0x9a ||
	       (code >= 0xc1 && code <= 0xc3) || code == 0xf0 || code == 0xf7 || code >= 0xfa;
}

/* The low opcodes that SBC leaves to vendors. */
static bool is_vendor_on_disk(uint8_t code)
{
	return code == 0x02 || code == 0x06 || code == 0x09 || (code >= 0x0c && code <= 0x11) ||
	       code == 0x13 || code == 0x14 || code == 0x19 || (code >= 0x20 && code <= 0x24) ||
	       code == 0x26 || code == 0x27;
}

/* How many of a CDB's first bytes a standard defines. */
static size_t standard_length(const uint8_t *cdb, size_t len, uint8_t type)
{
	uint8_t code = cdb[0];

	if (code >= 0xc0)
		return 1;
	if (code == SCSI_VARIABLE && cdb[8] >= SCSI_VENDOR_ACTION)
		return 10;
	/* READ BUFFER and WRITE BUFFER in mode 1 */
	if ((code == 0x3b || code == 0x3c) && (cdb[1] & 0x1f) == 1)
		return 2;
	if (type != CMDREC_TYPE_DISK && type != CMDREC_TYPE_UNKNOWN)
		return len;
	return is_vendor_on_disk(code) ? 1 : len;
}

/* Leaves a pass-through's protocol and its ATA command, which are what give it its name. */
static void redact_passthrough(uint8_t *cdb, size_t len)
{
	size_t keep = cdb[0] == SCSI_VARIABLE ? 12 : 3;
	size_t command_at = cdb[0] == SCSI_ATA_12 ? 9 : cdb[0] == SCSI_ATA_16 ? 14 : 25;
	uint8_t command = cdb[command_at];

	memset(cdb + keep, 0, len - keep);
	cdb[command_at] = command;
}

bool cmdrec_scsi_redact(struct cmdrec_record *rec, const struct cmdrec_device_info *device)
{
	uint8_t type = device->type;
	size_t keep = standard_length(rec->cdb, rec->cdb_len, type);
	struct cmdrec_taskfile tf;

	if (cmdrec_scsi_ata_passthrough(rec->cdb, rec->cdb_len, type, &tf) && is_vendor_ata(&tf)) {
		redact_passthrough(rec->cdb, rec->cdb_len);
		return true;
	}
	if (keep >= rec->cdb_len)
		return false;
	memset(rec->cdb + keep, 0, (rec->kind == CMDREC_KIND_ATA ? 16 : sizeof(rec->cdb)) - keep);
	return true;
}

bool cmdrec_ata_redact(struct cmdrec_record *rec, const struct cmdrec_device_info *device)
{
	struct cmdrec_taskfile *tf = (struct cmdrec_taskfile *)rec->ata.taskfile;
	bool vendor_cdb = cmdrec_scsi_redact(rec, device);

	if (!is_vendor_ata(tf))
		return vendor_cdb;
	*tf = (struct cmdrec_taskfile){ .command = tf->command };
	return true;
}

static void redact_descriptors(uint8_t *sense, size_t len)
{
	for (size_t at = 8; at + 2 <= len; at += 2 + sense[at + 1])
		if (sense[at] >= 0x80 || sense[at] == 0x03) /* a vendor's, or a part number */
			memset(sense + at + 2, 0, MIN((size_t)sense[at + 1], len - at - 2));
	if (len > 8 && len > 8U + sense[7])
		memset(sense + 8 + sense[7], 0, len - 8 - sense[7]);
}

/* Of the reply to a vendor's command, only the codes that say how it ended are kept. */
void cmdrec_redact_detail(struct cmdrec_detail *detail, bool vendor)
{
	uint8_t *sense = detail->sense, code = sense[0] & 0x7f;
	size_t keep = detail->sense_len;

	if (code == 0x70 || code == 0x71) { /* fixed format */
		keep = MIN(keep, 18);
		sense[14] = 0; /* the number of the part that failed */
		if (vendor) {
			sense[0] = code;
			memset(sense + 3, 0, 4);
			memset(sense + 8, 0, 4);
			keep = MIN(keep, 14);
		}
	} else if (code == 0x72 || code == 0x73) { /* descriptor format */
		redact_descriptors(sense, keep);
		keep = vendor ? MIN(keep, 4) : keep;
	} else {
		keep = 0;
	}
	memset(sense + keep, 0, sizeof(detail->sense) - keep);
	if (vendor) {
		detail->result = 0;
		detail->has_result = 0;
		memset(detail->registers + 2, 0, sizeof(detail->registers) - 2);
	}
}
