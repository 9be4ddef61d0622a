/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Commands as packets that stock Wireshark decodes. What is neither a command nor a device's
 * reply becomes a note, which is a line of syslog.
 *
 * pcapng.c chooses and orders the packets, each protocol's struct cmdrec_wire builds their
 * contents, and pcapng_file.c wraps them in TCP, IP and pcapng blocks.
 */
#ifndef CMDREC_LIB_PCAPNG_H
#define CMDREC_LIB_PCAPNG_H

#include "format/format.h"
#include "proto/wire.h"

/* The TCP connection that stands for one queue of one device. */
struct cmdrec_flow {
	uint32_t device; /* its index */
	uint16_t queue;
	const struct cmdrec_wire *wire;
	struct cmdrec_session session;
	uint32_t interface;
	uint32_t sent[2]; /* bytes so far, by cmdrec_pdu.reply */
	bool preamble_sent;
	/* The interface's name. In a stream a device may be named late, and needs a new one then. */
	char name[sizeof(((struct cmdrec_device_info *)0)->name)];
};

struct cmdrec_packet {
	uint64_t wall_ns;
	struct cmdrec_flow *flow; /* NULL for a note, whose words are the comment */
	bool bad;		  /* a note's severity */
	struct cmdrec_pdu pdu;
	char comment[];
};

/* Also describes interface 0, which carries the notes. */
void cmdrec_pcapng_section(struct cmdrec_out *out, const char *comment);
void cmdrec_pcapng_interface(struct cmdrec_out *out, const struct cmdrec_device *device);
void cmdrec_pcapng_packet(struct cmdrec_out *out, const struct cmdrec_packet *packet);

#endif
