/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the protocol decoders share among themselves: byte order, and tables of names. */
#ifndef CMDREC_PROTO_UTIL_H
#define CMDREC_PROTO_UTIL_H

#include "proto/proto.h"

#define TABLE_SIZE(table) (sizeof(table) / sizeof((table)[0]))

/* A table is an array of names indexed by code. These give NULL, or "@what 0xNN", for a gap. */
#define LOOKUP(table, code) cmdrec_lookup(table, TABLE_SIZE(table), code)
#define NAME_OR_HEX(table, code, what, buf) \
	cmdrec_name_or_hex(table, TABLE_SIZE(table), code, what, buf)

static inline const char *cmdrec_lookup(const char *const *table, size_t size, unsigned int code)
{
	return code < size ? table[code] : NULL;
}

const char *cmdrec_name_or_hex(const char *const *table, size_t size, unsigned int code,
			       const char *what, char buf[CMDREC_NAME_MAX]);
const char *cmdrec_namef(char buf[CMDREC_NAME_MAX], const char *format, ...)
	__attribute__((format(printf, 2, 3)));

static inline uint64_t cmdrec_get_be(const uint8_t *bytes, size_t len)
{
	uint64_t value = 0;

	for (size_t i = 0; i < len; i++)
		value = value << 8 | bytes[i];
	return value;
}

/* @at is each register's offset in @bytes, or 0. The upper ones count only if @extended. */
void cmdrec_taskfile_gather(struct cmdrec_taskfile *tf, const uint8_t *bytes, size_t len,
			    const uint8_t at[sizeof(*tf)], bool extended);

/* The one opcode of all fabrics commands, on any queue. */
#define NVME_FABRICS 0x7f

static inline bool cmdrec_nvme_is_vendor(uint8_t opcode, bool admin)
{
	return opcode >= (admin ? 0xc0 : 0x80);
}

#endif
