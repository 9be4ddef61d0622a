/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Commands and replies as the network protocols that stock Wireshark decodes. */
#ifndef CMDREC_PROTO_WIRE_H
#define CMDREC_PROTO_WIRE_H

#include "proto/item.h"

/* What a protocol counts on one TCP connection. */
struct cmdrec_session {
	uint32_t commands;	     /* built so far */
	uint32_t delivered, replies; /* written so far */
};

/* The payload of one TCP segment. It starts as zeros, but for .session. */
struct cmdrec_pdu {
	struct cmdrec_session *session;
	const char *made_up; /* the part that was not recorded and had to be invented, or NULL */
	bool reply;
	uint16_t size;
	uint8_t data[128];
};

struct cmdrec_wire {
	uint16_t port;
	bool connection_per_queue; /* and not just one for each device */
	/*
	 * Unless told otherwise, Wireshark takes a device for a disk, and a queue for an I/O queue.
	 * This builds the PDUs that tell it before @item is sent, and returns how many they are.
	 */
	size_t (*preamble)(struct cmdrec_pdu pdus[2], const struct cmdrec_item *item);
	void (*request)(struct cmdrec_pdu *pdu, const struct cmdrec_item *item);
	/* False unless the device itself answered, and its answer was seen. */
	bool (*reply)(struct cmdrec_pdu *pdu, const struct cmdrec_item *item);
	/* Fills in sequence numbers, once it is this PDU's turn. Optional, as .preamble is. */
	void (*number)(struct cmdrec_pdu *pdu);
};

extern const struct cmdrec_wire cmdrec_scsi_wire, cmdrec_ata_wire, cmdrec_nvme_wire;

#endif
