// SPDX-License-Identifier: GPL-2.0-or-later
/* NVMe commands and completions as the capsules of NVMe/TCP. */
#include "proto/util.h"
#include "proto/wire.h"

#define CAPSULE_COMMAND	 4
#define CAPSULE_RESPONSE 5
#define CAPSULE_HEADER	 8

/* Linux gives these to commands that the controller never completed. */
#define STATUS_HOST_PATH_ERROR 0x370
#define STATUS_HOST_ABORTED    0x371

/* Returns where the @size bytes of its contents go. */
static uint8_t *capsule(struct cmdrec_pdu *pdu, uint8_t type, uint8_t size)
{
	pdu->reply = type == CAPSULE_RESPONSE;
	pdu->size = CAPSULE_HEADER + size;
	pdu->data[0] = type;
	pdu->data[2] = pdu->size;
	pdu->data[4] = pdu->size;
	return pdu->data + CAPSULE_HEADER;
}

/* A Connect command for queue 0. */
static size_t preamble(struct cmdrec_pdu pdus[2], const struct cmdrec_item *item)
{
	static const uint8_t connect[] = { NVME_FABRICS, 0, 0xff, 0xff /* an unused id */, 0x01 };

	if (item->protocol != &cmdrec_nvme_admin || item->rec->queue)
		return 0;
	memcpy(capsule(pdus, CAPSULE_COMMAND, CMDREC_NVME_CMD_SIZE), connect, sizeof(connect));
	pdus->made_up = "all of it, to tell Wireshark that this is an admin queue";
	return 1;
}

static void request(struct cmdrec_pdu *pdu, const struct cmdrec_item *item)
{
	cmdrec_nvme_bytes(item->rec, capsule(pdu, CAPSULE_COMMAND, CMDREC_NVME_CMD_SIZE));
}

static bool reply(struct cmdrec_pdu *pdu, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	struct cmdrec_code result = cmdrec_nvme_result(item);
	uint32_t status = cmdrec_nvme_status(rec), code = status & CMDREC_NVME_STATUS_CODE;
	uint32_t completion[4] = { result.value, 0, (uint32_t)rec->queue << 16,
				   rec->nvme.id | status << 17 };

	memcpy(capsule(pdu, CAPSULE_RESPONSE, sizeof(completion)), completion, sizeof(completion));
	pdu->made_up = result.known ? NULL : "dword 0, which was not kept";
	return cmdrec_has_status(rec) && code != STATUS_HOST_PATH_ERROR &&
	       code != STATUS_HOST_ABORTED;
}

const struct cmdrec_wire cmdrec_nvme_wire = {
	.port = 4420,
	.connection_per_queue = true,
	.preamble = preamble,
	.request = request,
	.reply = reply,
};
