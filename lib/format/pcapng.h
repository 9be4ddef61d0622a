/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Commands as packets that stock Wireshark decodes: SCSI and ATA as iSCSI, NVMe as NVMe/TCP, and
 * whatever is neither a command nor a device's reply as a line of syslog.
 *
 * pcapng.c chooses the packets, pcapng_pdu.c builds their contents, pcapng_queue.c orders them,
 * and pcapng_file.c wraps them in TCP, IP and pcapng blocks.
 */
#ifndef CMDREC_LIB_PCAPNG_H
#define CMDREC_LIB_PCAPNG_H

#include "format/format.h"

#define CMDREC_ISCSI_PORT    3260
#define CMDREC_NVME_TCP_PORT 4420

/* The TCP connection that stands for one queue of one device. */
struct cmdrec_flow {
	uint32_t device; /* its index */
	uint16_t queue;
	uint16_t port;
	uint32_t interface;
	uint32_t sent[2];	     /* bytes so far, by cmdrec_packet.reply */
	uint32_t commands;	     /* built so far */
	uint32_t delivered, replies; /* written so far */
	bool introduced;	     /* Wireshark has been told what is at its far end */
};

struct cmdrec_packet {
	uint64_t time_ns, wall_ns;
	uint64_t order;		  /* of joining the queue */
	struct cmdrec_flow *flow; /* NULL for a note, whose words are the comment */
	bool reply;
	bool bad; /* a note's severity */
	uint16_t size;
	uint8_t data[128];
	char comment[];
};

/* Entries come in order of issue, so their replies wait here for their turn. */
struct cmdrec_queue {
	struct cmdrec_packet **heap;
	size_t count, room;
	uint64_t added;
};

/* Adds a copy. False if out of memory. */
bool cmdrec_queue_add(struct cmdrec_queue *queue, const struct cmdrec_packet *packet);
/* The earliest packet, to be freed; NULL if there is none up to @time_ns. */
struct cmdrec_packet *cmdrec_queue_take(struct cmdrec_queue *queue, uint64_t time_ns);

/* Each fills in .data, .size and .reply, and returns what it had to make up, or NULL. */
const char *cmdrec_pdu_request(struct cmdrec_packet *packet, const struct cmdrec_item *item);
const char *cmdrec_pdu_reply(struct cmdrec_packet *packet, const struct cmdrec_item *item);
const char *cmdrec_pdu_admin_connect(struct cmdrec_packet *packet);
const char *cmdrec_pdu_inquiry(struct cmdrec_packet *packet, const struct cmdrec_item *item);
const char *cmdrec_pdu_inquiry_data(struct cmdrec_packet *packet, const struct cmdrec_item *item);
/* Fills in the sequence numbers of iSCSI, when the turn of the packet has come. */
void cmdrec_pdu_number(struct cmdrec_packet *packet);

/* Also describes interface 0, which carries the notes. */
void cmdrec_pcapng_section(struct cmdrec_out *out, const char *comment);
void cmdrec_pcapng_interface(struct cmdrec_out *out, const struct cmdrec_device *device);
void cmdrec_pcapng_packet(struct cmdrec_out *out, const struct cmdrec_packet *packet);

static inline void cmdrec_set_be(uint8_t *bytes, size_t len, uint64_t value)
{
	for (; len--; value >>= 8)
		bytes[len] = (uint8_t)value;
}

#endif
