/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Which commands are reads, writes, flushes and discards. Everything else is management.
 *
 * The module needs the answer to decide what is bad and what to keep, and the tools need it to
 * select and to count. They must agree, so the rule stands only here. The opcodes are written as
 * numbers, because the kernel's names for them are not there in user space.
 */
#ifndef CMDREC_OPCODES_H
#define CMDREC_OPCODES_H

#include "cmdrec_record.h"

/* The peripheral device types of INQUIRY that the rules below tell apart. */
enum cmdrec_scsi_type {
	CMDREC_TYPE_DISK = 0x00,
	CMDREC_TYPE_TAPE = 0x01,
	CMDREC_TYPE_WORM = 0x04,
	CMDREC_TYPE_CD = 0x05,
	CMDREC_TYPE_OPTICAL = 0x07,
	CMDREC_TYPE_RBC = 0x0e,
	CMDREC_TYPE_ZONED = 0x14,
	CMDREC_TYPE_UNKNOWN = 0x1f,
};

/* False for tapes, changers and the like. A device of unknown type is taken for a disk. */
static inline int cmdrec_scsi_has_lbas(__u8 type)
{
	return type == CMDREC_TYPE_DISK || type == CMDREC_TYPE_WORM || type == CMDREC_TYPE_CD ||
	       type == CMDREC_TYPE_OPTICAL || type == CMDREC_TYPE_RBC ||
	       type == CMDREC_TYPE_ZONED || type >= CMDREC_TYPE_UNKNOWN;
}

/* WRITE SAME discards its blocks if the UNMAP bit is among its @flags. */
static inline enum cmdrec_op cmdrec_write_same_op(__u8 flags)
{
	return flags & 0x08 ? CMDREC_OP_DISCARD : CMDREC_OP_WRITE;
}

/* All 32-byte commands share one opcode, and differ in their service action. */
static inline enum cmdrec_op cmdrec_scsi_32_op(const __u8 *cdb)
{
	switch (cdb[8] << 8 | cdb[9]) {
	case 0x09: /* READ(32) */
		return CMDREC_OP_READ;
	case 0x0b: /* WRITE(32) */
	case 0x0c: /* WRITE AND VERIFY(32) */
		return CMDREC_OP_WRITE;
	case 0x0d: /* WRITE SAME(32) */
		return cmdrec_write_same_op(cdb[10]);
	default:
		return CMDREC_OP_OTHER;
	}
}

/* @cdb is padded with zeros to 16 bytes or more. @type is the device's enum cmdrec_scsi_type. */
static inline enum cmdrec_op cmdrec_scsi_op(const __u8 *cdb, __u8 type)
{
	/* A tape reads and writes with the six-byte opcodes, and gives the rest other meanings. */
	if (!cmdrec_scsi_has_lbas(type) && !(type == CMDREC_TYPE_TAPE && cdb[0] < 0x10))
		return CMDREC_OP_OTHER;

	switch (cdb[0]) {
	case 0x08: /* READ(6), (10), (12) and (16) */
	case 0x28:
	case 0xa8:
	case 0x88:
		return CMDREC_OP_READ;
	case 0x0a: /* WRITE(6), (10), (12) and (16) */
	case 0x2a:
	case 0xaa:
	case 0x8a:
	case 0x2e: /* WRITE AND VERIFY(10), (12) and (16) */
	case 0xae:
	case 0x8e:
	case 0x89: /* COMPARE AND WRITE */
	case 0x9a: /* WRITE STREAM(16) */
	case 0x9c: /* WRITE ATOMIC(16) */
		return CMDREC_OP_WRITE;
	case 0x41: /* WRITE SAME(10) and (16) */
	case 0x93:
		return cmdrec_write_same_op(cdb[1]);
	case 0x35: /* SYNCHRONIZE CACHE(10) and (16) */
	case 0x91:
		return CMDREC_OP_FLUSH;
	case 0x42: /* UNMAP, but READ SUB-CHANNEL to a CD drive */
		return type == CMDREC_TYPE_CD ? CMDREC_OP_OTHER : CMDREC_OP_DISCARD;
	case 0x7f:
		return cmdrec_scsi_32_op(cdb);
	default:
		return CMDREC_OP_OTHER;
	}
}

/* For a command on an I/O queue. Nothing on the admin queue is I/O. */
static inline enum cmdrec_op cmdrec_nvme_op(const struct cmdrec_nvme_command *command)
{
	switch (command->opcode) {
	case 0x00: /* Flush */
		return CMDREC_OP_FLUSH;
	case 0x01: /* Write */
	case 0x08: /* Write Zeroes */
	case 0x7d: /* Zone Append */
		return CMDREC_OP_WRITE;
	case 0x02: /* Read */
		return CMDREC_OP_READ;
	case 0x09: /* Dataset Management, which is only a hint without Deallocate in dword 11 */
		return command->cdw[1] & 0x04 ? CMDREC_OP_DISCARD : CMDREC_OP_OTHER;
	default:
		return CMDREC_OP_OTHER;
	}
}

#endif
