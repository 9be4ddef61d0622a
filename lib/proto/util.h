/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the files of lib/proto/ share among themselves. */
#ifndef CMDREC_PROTO_UTIL_H
#define CMDREC_PROTO_UTIL_H

#include <scsi/sg_unaligned.h>

#include "proto/ops.h"

#define TABLE_SIZE(table) (sizeof(table) / sizeof((table)[0]))

/* A table is an array of names indexed by code. These give NULL, or "@what 0xNN", for a gap. */
#define LOOKUP(table, code) cmdrec_lookup(table, TABLE_SIZE(table), code)
#define NAME_OR_HEX(table, code, what, buf) \
	(LOOKUP(table, code) ?: cmdrec_namef(buf, "%s 0x%02x", what, code))

static inline const char *cmdrec_lookup(const char *const *table, size_t size, unsigned int code)
{
	return code < size ? table[code] : NULL;
}

const char *cmdrec_namef(char buf[CMDREC_NAME_MAX], const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/* @at is each register's offset in @bytes, or 0. The upper ones count only if @extended. */
void cmdrec_taskfile_gather(struct cmdrec_taskfile *tf, const uint8_t *bytes, size_t len,
			    const uint8_t at[sizeof(*tf)], bool extended);

/* Which registers hold a command's first sector and its count. */
enum cmdrec_ata_addressing {
	ATA_NO_LBA,
	ATA_LBA28,
	ATA_LBA48,
	ATA_QUEUED,
	ATA_QUEUED28, /* the count is in the feature register, as above */
	ATA_START28,  /* these three have no count */
	ATA_START48,
	ATA_ZONE
};

extern const struct cmdrec_ata_opcode {
	const char *name; /* NULL if no standard defines it */
	enum cmdrec_ata_addressing addressing;
	enum cmdrec_op op;
} cmdrec_ata_opcodes[256];

#define SCSI_TYPE_CHANGER 0x08

/* Opcodes of the admin queue. */
enum {
	NVME_DELETE_SQ = 0x00,
	NVME_CREATE_SQ = 0x01,
	NVME_GET_LOG_PAGE = 0x02,
	NVME_DELETE_CQ = 0x04,
	NVME_CREATE_CQ = 0x05,
	NVME_IDENTIFY = 0x06,
	NVME_ABORT = 0x08,
	NVME_SET_FEATURES = 0x09,
	NVME_GET_FEATURES = 0x0a,
	NVME_SELF_TEST = 0x14,
	NVME_KEEP_ALIVE = 0x18,
	NVME_FABRICS = 0x7f, /* the one opcode of all fabrics commands, on any queue */
	NVME_GET_LBA_STATUS = 0x86,
};

#define NVME_ZONE_SEND 0x79 /* on an I/O queue */

static inline bool cmdrec_nvme_is_vendor(uint8_t opcode, bool admin)
{
	return opcode >= (admin ? 0xc0 : 0x80);
}

extern const struct cmdrec_protocol cmdrec_scsi, cmdrec_ata, cmdrec_nvme_io, cmdrec_nvme_admin;
extern const struct cmdrec_protocol cmdrec_unbuilt;

/* What begins each of the lines that .raw_lines writes. */
#define RAW_LABEL "      %-9s"

/* Writes such a line, unless @size is 0. */
void cmdrec_put_raw_line(struct cmdrec_out *out, const char *label, const void *bytes, size_t size);
/* Takes the op and the extent from the block layer's request, as rec->extent has them. */
void cmdrec_decode_range(struct cmdrec_item *item);

static inline struct cmdrec_code cmdrec_code(bool known, uint64_t value)
{
	return (struct cmdrec_code){ known, value };
}

/* The command ended, and .scsi.status and .scsi.host, or .nvme_status, were seen. */
static inline bool cmdrec_has_status(const struct cmdrec_record *rec)
{
	return !(rec->flags & CMDREC_F_NO_STATUS) && rec->outcome != CMDREC_IN_FLIGHT &&
	       rec->outcome != CMDREC_ABANDONED && rec->outcome != CMDREC_UNKNOWN;
}

static inline const struct cmdrec_taskfile *cmdrec_taskfile_of(const struct cmdrec_record *rec)
{
	return (const struct cmdrec_taskfile *)rec->ata.taskfile;
}

/* Linux sends an ATA command as a SCSI command first, so the two tables share these. */
void cmdrec_scsi_result_words(const struct cmdrec_item *item, struct cmdrec_words *words);
void cmdrec_scsi_raw(const struct cmdrec_item *item, struct cmdrec_raw *raw);
void cmdrec_scsi_raw_lines(const struct cmdrec_item *item, bool every_byte, struct cmdrec_out *out);
bool cmdrec_scsi_redact(struct cmdrec_record *rec, const struct cmdrec_device_info *device);
bool cmdrec_ata_redact(struct cmdrec_record *rec, const struct cmdrec_device_info *device);

/* The 64 bytes of an NVMe command, with zeros for those that are not recorded. */
void cmdrec_nvme_bytes(const struct cmdrec_record *rec, uint8_t command[CMDREC_NVME_CMD_SIZE]);
/* Dword 0 of an NVMe completion, where it is known. */
struct cmdrec_code cmdrec_nvme_result(const struct cmdrec_item *item);

#endif
