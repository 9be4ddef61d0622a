// SPDX-License-Identifier: GPL-2.0-or-later
/* SCSI and ATA commands and replies as the PDUs of iSCSI (RFC 7143). */
#include <sys/param.h>

#include "proto/util.h"
#include "proto/wire.h"

enum {
	ISCSI_COMMAND = 0x01,
	ISCSI_RESPONSE = 0x21,
	ISCSI_DATA_IN = 0x25
};
enum {
	ISCSI_STATUS = 0x01,
	ISCSI_WRITE = 0x20,
	ISCSI_READ = 0x40,
	ISCSI_FINAL = 0x80
};

#define ISCSI_PORT	3260
#define ISCSI_HEADER	48
#define ISCSI_CDB	16 /* what the header has room for */
#define ISCSI_WINDOW	0x10000
#define CHECK_CONDITION 0x02
#define FIXED_SENSE	18
#define SENSE_HEADER	8
#define INQUIRY_SIZE	36

/* Commands are numbered as they are built, and a reply is built right after its command. */
static uint8_t *iscsi_header(struct cmdrec_pdu *pdu, uint8_t opcode, size_t data_size)
{
	uint8_t *header = pdu->data;

	pdu->reply = opcode != ISCSI_COMMAND;
	pdu->size = ISCSI_HEADER + roundup(data_size, 4);
	pdu->session->commands += !pdu->reply;
	header[0] = opcode;
	header[1] = ISCSI_FINAL;
	sg_put_unaligned_be24(data_size, header + 5);
	sg_put_unaligned_be32(pdu->session->commands, header + 16);
	return header;
}

static void number(struct cmdrec_pdu *pdu)
{
	struct cmdrec_session *session = pdu->session;

	if (!pdu->reply) {
		session->delivered++;
		sg_put_unaligned_be32(session->delivered, pdu->data + 24);
		sg_put_unaligned_be32(session->replies, pdu->data + 28);
		return;
	}
	sg_put_unaligned_be32(session->replies++, pdu->data + 24);
	sg_put_unaligned_be32(session->delivered + 1, pdu->data + 28);
	sg_put_unaligned_be32(session->delivered + ISCSI_WINDOW, pdu->data + 32);
}

static void iscsi_command(struct cmdrec_pdu *pdu, const struct cmdrec_item *item,
			  const uint8_t *cdb, size_t len)
{
	uint8_t *header = iscsi_header(pdu, ISCSI_COMMAND, 0);
	uint64_t lun = item->device_info->lun;

	sg_put_unaligned_be16(lun < 256 ? lun : 0x4000 | (lun & 0x3fff), header + 8);
	memcpy(header + 32, cdb, MIN(len, ISCSI_CDB));
	if (len <= ISCSI_CDB)
		return;

	/* The rest goes in an additional header segment. */
	len -= ISCSI_CDB;
	header[4] = 1 + howmany(len, 4);
	pdu->size += 4 * header[4];
	sg_put_unaligned_be24((len + 1) << 8 | 1, header + ISCSI_HEADER);
	memcpy(header + ISCSI_HEADER + 4, cdb + ISCSI_CDB, len);
}

/* Wireshark rejects a length without a direction, and most management commands have none here. */
static void iscsi_transfer(struct cmdrec_pdu *pdu, uint8_t direction, uint32_t bytes)
{
	pdu->data[1] |= direction;
	sg_put_unaligned_be32(bytes, pdu->data + 20);
}

static void scsi_request(struct cmdrec_pdu *pdu, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	size_t kept = rec->flags & CMDREC_F_EXTENT ? sizeof(rec->extent.head) : sizeof(rec->cdb);
	uint8_t cdb[sizeof(rec->cdb)] = { 0 };

	memcpy(cdb, rec->cdb, MIN(rec->cdb_len, kept));
	iscsi_command(pdu, item, cdb, rec->cdb_len);
	if (rec->bytes && item->op != CMDREC_OP_OTHER)
		iscsi_transfer(pdu, item->op == CMDREC_OP_READ ? ISCSI_READ : ISCSI_WRITE,
			       rec->bytes);
	if (rec->cdb_len > kept)
		pdu->made_up = "the end of the CDB, which was not recorded";
}

/* An ATA command travels as its SCSI original or, if it has none, in an ATA PASS-THROUGH(16). */
static void ata_request(struct cmdrec_pdu *pdu, const struct cmdrec_item *item)
{
	const struct cmdrec_taskfile *tf = cmdrec_taskfile_of(item->rec);
	const uint8_t cdb[] = { 0x85,	     0x01,	    0,		 tf->hob_feature,
				tf->feature, tf->hob_nsect, tf->nsect,	 tf->hob_lbal,
				tf->lbal,    tf->hob_lbam,  tf->lbam,	 tf->hob_lbah,
				tf->lbah,    tf->device,    tf->command, 0 };

	if (item->rec->cdb_len) {
		scsi_request(pdu, item);
		return;
	}
	iscsi_command(pdu, item, cdb, sizeof(cdb));
	pdu->made_up = "the CDB, which wraps a command of libata's own";
}

/* How much of @sense is whole: a record may have had to cut it. */
static size_t whole_sense(const uint8_t *sense, size_t len)
{
	size_t at = SENSE_HEADER;

	if (!(sense[0] & 0x02))
		return MAX(len, FIXED_SENSE);
	while (at + 2 <= len && at + 2 + sense[at + 1] <= len)
		at += 2 + sense[at + 1];
	return at;
}

/* Returns what had to be made up, or NULL. */
static const char *fill_sense(uint8_t *sense, size_t *len, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	size_t kept = item->detail ? MIN(item->detail->sense_len, sizeof(item->detail->sense)) : 0;

	*len = 0;
	if (kept) {
		memcpy(sense, item->detail->sense, kept);
		*len = whole_sense(sense, kept);
		if (*len == kept && sense[7] <= kept - SENSE_HEADER)
			return NULL;
		memset(sense + *len, 0, kept - MIN(*len, kept));
		sense[7] = *len - SENSE_HEADER;
		return "the length of the sense data, to fit what was recorded";
	}
	if (!(rec->flags & CMDREC_F_SENSE))
		return NULL;
	*len = FIXED_SENSE;
	sense[0] = 0x70;
	sense[2] = rec->scsi.key;
	sense[7] = FIXED_SENSE - SENSE_HEADER;
	sense[12] = rec->scsi.asc;
	sense[13] = rec->scsi.ascq;
	return "the sense data, but for its key, ASC and ASCQ";
}

static void iscsi_response(struct cmdrec_pdu *pdu, const struct cmdrec_item *item, uint8_t status)
{
	uint8_t *data = pdu->data + ISCSI_HEADER;
	size_t len;

	pdu->made_up = fill_sense(data + 2, &len, item);
	sg_put_unaligned_be16(len, data);
	iscsi_header(pdu, ISCSI_RESPONSE, len ? 2 + len : 0)[3] = status;
}

static bool scsi_reply(struct cmdrec_pdu *pdu, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	iscsi_response(pdu, item, rec->scsi.status);
	return cmdrec_has_status(rec) && (rec->scsi.status || item->outcome == CMDREC_OK);
}

static bool ata_reply(struct cmdrec_pdu *pdu, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	bool ok = item->outcome == CMDREC_OK, status_missing = !ok && !rec->scsi.status;

	iscsi_response(pdu, item, status_missing ? CHECK_CONDITION : rec->scsi.status);
	if (status_missing || !rec->cdb_len)
		pdu->made_up = "the SCSI status, which stands for the drive's reply";
	else
		pdu->made_up = rec->scsi.status ?
				       "the status and sense, which libata gave for the drive" :
				       NULL;
	if (item->outcome == CMDREC_IN_FLIGHT || item->outcome == CMDREC_UNKNOWN)
		return false;
	return ok || rec->ata.replied ||
	       (item->outcome == CMDREC_ERROR && cmdrec_has_status(rec) && rec->scsi.status);
}

/* An INQUIRY and its answer, for the types of device whose commands differ from a disk's. */
static size_t scsi_preamble(struct cmdrec_pdu pdus[2], const struct cmdrec_item *item)
{
	static const uint8_t cdb[6] = { 0x12, [4] = INQUIRY_SIZE };
	uint8_t type = item->device_info->type, *header, *data;

	if (type != CMDREC_TYPE_TAPE && type != CMDREC_TYPE_CD && type != SCSI_TYPE_CHANGER)
		return 0;
	iscsi_command(&pdus[0], item, cdb, sizeof(cdb));
	iscsi_transfer(&pdus[0], ISCSI_READ, INQUIRY_SIZE);

	header = iscsi_header(&pdus[1], ISCSI_DATA_IN, INQUIRY_SIZE);
	header[1] |= ISCSI_STATUS;
	sg_put_unaligned_be32(UINT32_MAX, header + 20); /* no transfer tag */
	data = header + ISCSI_HEADER;
	data[0] = type;
	data[3] = 2;
	data[4] = INQUIRY_SIZE - 5;
	memset(data + 8, ' ', INQUIRY_SIZE - 8);
	pdus[0].made_up = "all of it, to tell Wireshark the device's type";
	pdus[1].made_up = pdus[0].made_up;
	return 2;
}

const struct cmdrec_wire cmdrec_scsi_wire = {
	.port = ISCSI_PORT,
	.preamble = scsi_preamble,
	.request = scsi_request,
	.reply = scsi_reply,
	.number = number,
};

const struct cmdrec_wire cmdrec_ata_wire = {
	.port = ISCSI_PORT,
	.request = ata_request,
	.reply = ata_reply,
	.number = number,
};
