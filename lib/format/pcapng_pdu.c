// SPDX-License-Identifier: GPL-2.0-or-later
/* Commands and replies as the PDUs of iSCSI (RFC 7143) and NVMe/TCP. Packets start zeroed. */
#include <string.h>
#include <sys/param.h>

#include "format/pcapng.h"
#include "proto/util.h"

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
enum {
	NVME_TCP_COMMAND = 4,
	NVME_TCP_RESPONSE
};

#define ISCSI_HEADER	48
#define ISCSI_CDB	16 /* what the header has room for */
#define ISCSI_WINDOW	0x10000
#define NVME_TCP_HEADER 8
#define NVME_COMPLETION 16
#define CHECK_CONDITION 0x02
#define FIXED_SENSE	18
#define SENSE_HEADER	8
#define INQUIRY_SIZE	36

/* Commands are numbered as they are built, and a reply is built right after its command. */
static uint8_t *iscsi_header(struct cmdrec_packet *packet, uint8_t opcode, size_t data_size)
{
	uint8_t *pdu = packet->data;

	packet->reply = opcode != ISCSI_COMMAND;
	packet->size = ISCSI_HEADER + roundup(data_size, 4);
	packet->flow->commands += !packet->reply;
	pdu[0] = opcode;
	pdu[1] = ISCSI_FINAL;
	cmdrec_set_be(pdu + 5, 3, data_size);
	cmdrec_set_be(pdu + 16, 4, packet->flow->commands);
	return pdu;
}

void cmdrec_pdu_number(struct cmdrec_packet *packet)
{
	struct cmdrec_flow *flow = packet->flow;

	if (!flow || flow->port != CMDREC_ISCSI_PORT)
		return;
	if (!packet->reply) {
		flow->delivered++;
		cmdrec_set_be(packet->data + 24, 4, flow->delivered);
		cmdrec_set_be(packet->data + 28, 4, flow->replies);
		return;
	}
	cmdrec_set_be(packet->data + 24, 4, flow->replies++);
	cmdrec_set_be(packet->data + 28, 4, flow->delivered + 1);
	cmdrec_set_be(packet->data + 32, 4, flow->delivered + ISCSI_WINDOW);
}

static void iscsi_command(struct cmdrec_packet *packet, const struct cmdrec_item *item,
			  const uint8_t *cdb, size_t len)
{
	uint8_t *pdu = iscsi_header(packet, ISCSI_COMMAND, 0);
	uint64_t lun = item->device->info.lun;

	cmdrec_set_be(pdu + 8, 2, lun < 256 ? lun : 0x4000 | (lun & 0x3fff));
	memcpy(pdu + 32, cdb, MIN(len, ISCSI_CDB));
	if (len <= ISCSI_CDB)
		return;

	/* The rest goes in an additional header segment. */
	len -= ISCSI_CDB;
	pdu[4] = 1 + howmany(len, 4);
	packet->size += 4 * pdu[4];
	cmdrec_set_be(pdu + ISCSI_HEADER, 3, (len + 1) << 8 | 1);
	memcpy(pdu + ISCSI_HEADER + 4, cdb + ISCSI_CDB, len);
}

/* Wireshark rejects a length without a direction, and most management commands have none here. */
static void iscsi_transfer(struct cmdrec_packet *packet, uint8_t direction, uint32_t bytes)
{
	packet->data[1] |= direction;
	cmdrec_set_be(packet->data + 20, 4, bytes);
}

static const char *wrap_taskfile(struct cmdrec_packet *packet, const struct cmdrec_item *item)
{
	const struct cmdrec_taskfile *tf = (const void *)item->rec->ata.taskfile;
	const uint8_t cdb[] = { 0x85,	     0x01,	    0,		 tf->hob_feature,
				tf->feature, tf->hob_nsect, tf->nsect,	 tf->hob_lbal,
				tf->lbal,    tf->hob_lbam,  tf->lbam,	 tf->hob_lbah,
				tf->lbah,    tf->device,    tf->command, 0 };

	iscsi_command(packet, item, cdb, sizeof(cdb));
	return "the CDB, which wraps a command of libata's own";
}

static const char *scsi_request(struct cmdrec_packet *packet, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	bool overlaid = rec->kind == CMDREC_KIND_ATA || rec->flags & CMDREC_F_EXTENT;
	size_t kept = overlaid ? sizeof(rec->ata.cdb) : sizeof(rec->cdb);
	uint8_t cdb[sizeof(rec->cdb)] = { 0 };

	if (rec->kind == CMDREC_KIND_ATA && !rec->cdb_len)
		return wrap_taskfile(packet, item);
	memcpy(cdb, rec->cdb, MIN(rec->cdb_len, kept));
	iscsi_command(packet, item, cdb, MIN(rec->cdb_len, sizeof(cdb)));
	if (rec->bytes && item->op != CMDREC_OP_OTHER)
		iscsi_transfer(packet, item->op == CMDREC_OP_READ ? ISCSI_READ : ISCSI_WRITE,
			       rec->bytes);
	return rec->cdb_len > kept ? "the end of the CDB, which was not recorded" : NULL;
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

static const char *scsi_reply(struct cmdrec_packet *packet, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint8_t *data = packet->data + ISCSI_HEADER, *pdu;
	const char *made_up;
	size_t len;

	made_up = fill_sense(data + 2, &len, item);
	cmdrec_set_be(data, 2, len);
	pdu = iscsi_header(packet, ISCSI_RESPONSE, len ? 2 + len : 0);
	pdu[3] = rec->scsi.status;
	if (rec->kind != CMDREC_KIND_ATA)
		return made_up;
	if (!pdu[3] && item->outcome != CMDREC_OK)
		pdu[3] = CHECK_CONDITION;
	else if (rec->cdb_len)
		return pdu[3] ? "the status and sense, which libata gave for the drive" : NULL;
	return "the SCSI status, which stands for the drive's reply";
}

const char *cmdrec_pdu_inquiry(struct cmdrec_packet *packet, const struct cmdrec_item *item)
{
	static const uint8_t cdb[6] = { 0x12, [4] = INQUIRY_SIZE };

	iscsi_command(packet, item, cdb, sizeof(cdb));
	iscsi_transfer(packet, ISCSI_READ, INQUIRY_SIZE);
	return "all of it, to tell Wireshark the device's type";
}

const char *cmdrec_pdu_inquiry_data(struct cmdrec_packet *packet, const struct cmdrec_item *item)
{
	uint8_t *pdu = iscsi_header(packet, ISCSI_DATA_IN, INQUIRY_SIZE);
	uint8_t *data = pdu + ISCSI_HEADER;

	pdu[1] |= ISCSI_STATUS;
	cmdrec_set_be(pdu + 20, 4, UINT32_MAX); /* no transfer tag */
	data[0] = item->device->info.type;
	data[3] = 2;
	data[4] = INQUIRY_SIZE - 5;
	memset(data + 8, ' ', INQUIRY_SIZE - 8);
	return "all of it, to tell Wireshark the device's type";
}

static uint8_t *nvme_capsule(struct cmdrec_packet *packet, uint8_t type, uint8_t size)
{
	packet->reply = type == NVME_TCP_RESPONSE;
	packet->size = NVME_TCP_HEADER + size;
	packet->data[0] = type;
	packet->data[2] = packet->size;
	packet->data[4] = packet->size;
	return packet->data + NVME_TCP_HEADER;
}

const char *cmdrec_pdu_admin_connect(struct cmdrec_packet *packet)
{
	uint8_t *command = nvme_capsule(packet, NVME_TCP_COMMAND, CMDREC_NVME_CMD_SIZE);

	command[0] = NVME_FABRICS;
	cmdrec_set_be(command + 2, 2, UINT16_MAX); /* an id that Linux never uses */
	command[4] = 0x01;
	return "all of it, to tell Wireshark that this is an admin queue";
}

static const char *nvme_reply(struct cmdrec_packet *packet, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint32_t completion[4] = { [2] = (uint32_t)rec->queue << 16,
				   [3] = rec->nvme.id | (uint32_t)cmdrec_nvme_status(rec) << 17 };
	bool has_result = cmdrec_nvme_result(item, &completion[0]);

	memcpy(nvme_capsule(packet, NVME_TCP_RESPONSE, NVME_COMPLETION), completion,
	       NVME_COMPLETION);
	return has_result ? NULL : "dword 0, which was not kept";
}

const char *cmdrec_pdu_request(struct cmdrec_packet *packet, const struct cmdrec_item *item)
{
	if (packet->flow->port == CMDREC_ISCSI_PORT)
		return scsi_request(packet, item);
	cmdrec_nvme_bytes(item->rec, nvme_capsule(packet, NVME_TCP_COMMAND, CMDREC_NVME_CMD_SIZE));
	return NULL;
}

const char *cmdrec_pdu_reply(struct cmdrec_packet *packet, const struct cmdrec_item *item)
{
	if (packet->flow->port == CMDREC_ISCSI_PORT)
		return scsi_reply(packet, item);
	return nvme_reply(packet, item);
}
