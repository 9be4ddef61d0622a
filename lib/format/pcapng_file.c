// SPDX-License-Identifier: GPL-2.0-or-later
/* The pcapng blocks, and the TCP and IP headers, around each packet. */
#include <scsi/sg_unaligned.h>
#include <stdio.h>
#include <string.h>

#include "cmdrec_version.h"
#include "format/pcapng.h"

enum {
	BLOCK_INTERFACE = 1,
	BLOCK_PACKET = 6,
	BLOCK_SECTION = 0x0a0d0d0a
};
enum {
	OPT_COMMENT = 1,
	OPT_NAME,
	OPT_DESCRIPTION,
	OPT_APPLICATION,
	OPT_RESOLUTION = 9
};
enum {
	LINK_RAW_IP = 101,
	LINK_EXPORTED_PDU = 252
};

#define TEXT_MAX  2048
#define IP_SIZE	  20
#define TCP_SIZE  20
#define PROTO_TCP 6

/* From the ranges set aside for documentation and for benchmarks: nobody's real addresses. */
#define HOST_ADDRESS	     0xc0000201 /* 192.0.2.1 */
#define FIRST_DEVICE_ADDRESS 0xc6120001 /* 198.18.0.1 */
#define FIRST_HOST_PORT	     49152

/* A body has at most three texts, and little else. */
struct block {
	size_t size;
	uint8_t body[4 * TEXT_MAX];
};

static void add(struct block *block, const void *data, size_t size)
{
	memcpy(block->body + block->size, data, size);
	block->size += size;
}

static void add_word(struct block *block, uint32_t word)
{
	add(block, &word, sizeof(word));
}

static void pad(struct block *block)
{
	add(block, "\0\0\0", -block->size % 4);
}

static void add_option(struct block *block, uint32_t code, const char *text)
{
	size_t size = strnlen(text, TEXT_MAX);

	add_word(block, code | size << 16);
	add(block, text, size);
	pad(block);
}

static void put_block(struct cmdrec_out *out, uint32_t type, struct block *block)
{
	uint32_t head[2] = { type, block->size + 4 * sizeof(uint32_t) };

	add_word(block, 0); /* the end of the options */
	add_word(block, head[1]);
	cmdrec_put(out, head, sizeof(head));
	cmdrec_put(out, block->body, block->size);
}

static void put_interface(struct cmdrec_out *out, uint32_t link, const char *name,
			  const char *description)
{
	struct block block = { 0 };

	add_word(&block, link);
	add_word(&block, 0); /* no snapshot length */
	add_option(&block, OPT_NAME, name);
	add_option(&block, OPT_DESCRIPTION, description);
	add_option(&block, OPT_RESOLUTION, "\x09"); /* nanoseconds */
	put_block(out, BLOCK_INTERFACE, &block);
}

void cmdrec_pcapng_section(struct cmdrec_out *out, const char *comment)
{
	/* The byte order, version 1.0, and an unknown length. */
	static const uint32_t head[] = { 0x1a2b3c4d, 1, UINT32_MAX, UINT32_MAX };
	struct block block = { 0 };

	add(&block, head, sizeof(head));
	add_option(&block, OPT_COMMENT, comment);
	add_option(&block, OPT_APPLICATION, "cmdrec " CMDREC_VERSION);
	put_block(out, BLOCK_SECTION, &block);
	put_interface(out, LINK_EXPORTED_PDU, "notes", "recovery, losses and unanswered commands");
}

void cmdrec_pcapng_interface(struct cmdrec_out *out, const struct cmdrec_device *device)
{
	char description[TEXT_MAX];

	snprintf(description, sizeof(description), "%s %s %s %s %s", device->name, device->path,
		 device->model, device->revision, device->serial);
	put_interface(out, LINK_RAW_IP, device->name, description);
}

/* @size is even: every PDU is padded to four bytes. */
static uint16_t checksum(uint32_t sum, const uint8_t *bytes, size_t size)
{
	for (size_t i = 0; i < size; i += 2)
		sum += bytes[i] << 8 | bytes[i + 1];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return (uint16_t)~sum;
}

static void add_segment(struct block *block, const struct cmdrec_packet *packet)
{
	struct cmdrec_flow *flow = packet->flow;
	const uint32_t address[] = { HOST_ADDRESS, FIRST_DEVICE_ADDRESS + flow->device };
	const uint16_t port[] = { FIRST_HOST_PORT | flow->queue, flow->wire->port };
	uint8_t ip[IP_SIZE + TCP_SIZE + sizeof(packet->pdu.data)] = {
		[0] = 0x45, [6] = 0x40, [8] = 64, [9] = PROTO_TCP
	};
	uint8_t *tcp = ip + IP_SIZE;
	size_t size = TCP_SIZE + packet->pdu.size;
	bool from = packet->pdu.reply, to = !from;

	sg_put_unaligned_be16(IP_SIZE + size, ip + 2);
	sg_put_unaligned_be32(address[from], ip + 12);
	sg_put_unaligned_be32(address[to], ip + 16);
	sg_put_unaligned_be16(checksum(0, ip, IP_SIZE), ip + 10);

	sg_put_unaligned_be16(port[from], tcp);
	sg_put_unaligned_be16(port[to], tcp + 2);
	sg_put_unaligned_be32(1 + flow->sent[from], tcp + 4);
	sg_put_unaligned_be32(1 + flow->sent[to], tcp + 8);
	sg_put_unaligned_be32(0x5018ffff, tcp + 12); /* no options; PSH and ACK; a full window */
	memcpy(tcp + TCP_SIZE, packet->pdu.data, packet->pdu.size);
	/* The sum takes in the two addresses, which lie just before. */
	sg_put_unaligned_be16(checksum(PROTO_TCP + size, tcp - 8, 8 + size), tcp + 16);

	flow->sent[from] += packet->pdu.size;
	add(block, ip, IP_SIZE + size);
}

static void add_note(struct block *block, const struct cmdrec_packet *packet)
{
	/* Tag 12 names the dissector, and tag 0 ends the tags. */
	static const char tags[16] = "\0\14\0\10syslog";

	add(block, tags, sizeof(tags));
	add(block, packet->bad ? "<3>" : "<5>", 3); /* kern.err or kern.notice */
	add(block, packet->comment, strnlen(packet->comment, TEXT_MAX));
}

void cmdrec_pcapng_packet(struct cmdrec_out *out, const struct cmdrec_packet *packet)
{
	uint32_t head[5] = { packet->flow ? packet->flow->interface : 0, packet->wall_ns >> 32,
			     (uint32_t)packet->wall_ns };
	struct block block;

	block.size = sizeof(head);
	if (packet->flow)
		add_segment(&block, packet);
	else
		add_note(&block, packet);
	head[3] = block.size - sizeof(head);
	head[4] = head[3];
	memcpy(block.body, head, sizeof(head));
	pad(&block);
	if (packet->flow)
		add_option(&block, OPT_COMMENT, packet->comment);
	put_block(out, BLOCK_PACKET, &block);
}
