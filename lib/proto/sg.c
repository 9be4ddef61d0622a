// SPDX-License-Identifier: GPL-2.0-or-later
/* SCSI's names, from libsgutils2. No other file uses that library. */
#include <ctype.h>
#include <scsi/sg_lib.h>
#include <string.h>

#include "proto/util.h"

#define VARIABLE_LENGTH	  0x7f
#define TYPE_LAST	  0x1e
#define NO_SERVICE_ACTION 0x10000

#define CACHE_BITS   10
#define CACHE_PROBES 8

/* The library searches and formats for each name. Entries here stay, so callers may keep them. */
static struct cached_name {
	uint32_t key;
	char name[124];
} cache[1 << CACHE_BITS];

static unsigned int service_action(const uint8_t *cdb, size_t len)
{
	if (cdb[0] == VARIABLE_LENGTH)
		return len >= 10 ? cmdrec_get_be(cdb + 8, 2) : NO_SERVICE_ACTION;
	return len >= 2 ? cdb[1] & 0x1f : NO_SERVICE_ACTION;
}

/* As the standards write names. Hexadecimal numbers are left alone. */
static char *upper_case(char *name)
{
	for (char *c = name; *c;) {
		if (c[0] == '0' && c[1] == 'x') {
			c += 2 + strspn(c + 2, "0123456789abcdef");
		} else {
			*c = (char)toupper((unsigned char)*c);
			c++;
		}
	}
	return name;
}

static char *ask_library(uint8_t opcode, unsigned int action, uint8_t type, char *buf, int size)
{
	if (action == NO_SERVICE_ACTION)
		sg_get_opcode_name(opcode, type, size, buf);
	else
		sg_get_opcode_sa_name(opcode, (int)action, type, size, buf);
	return upper_case(buf);
}

const char *cmdrec_scsi_name(const uint8_t *cdb, size_t len, uint8_t type,
			     char buf[CMDREC_NAME_MAX])
{
	unsigned int action;
	uint32_t key, hash;

	if (!len)
		return "NO CDB";
	if (type > TYPE_LAST)
		type = 0;
	action = service_action(cdb, len);
	key = 1U << 31 | action << 13 | type << 8 | cdb[0];
	hash = key * 0x9e3779b1U >> (32 - CACHE_BITS);

	for (unsigned int i = 0; i < CACHE_PROBES; i++) {
		struct cached_name *slot = &cache[(hash + i) % TABLE_SIZE(cache)];

		if (slot->key == key)
			return slot->name;
		if (!slot->key) {
			slot->key = key;
			return ask_library(cdb[0], action, type, slot->name, sizeof(slot->name));
		}
	}
	return ask_library(cdb[0], action, type, buf, CMDREC_NAME_MAX);
}

const char *cmdrec_scsi_status_name(uint8_t status, char buf[CMDREC_NAME_MAX])
{
	/* The library ignores the reserved bits, and would call 0x80 Good. */
	if (status & 0x81)
		return cmdrec_namef(buf, "Unknown status [0x%x]", status);
	sg_get_scsi_status_str(status, CMDREC_NAME_MAX, buf);
	return buf;
}

const char *cmdrec_sense_key_name(uint8_t key, char buf[CMDREC_NAME_MAX])
{
	return sg_get_sense_key_str(key, CMDREC_NAME_MAX, buf);
}

const char *cmdrec_asc_name(uint8_t asc, uint8_t ascq, char buf[CMDREC_NAME_MAX])
{
	static const char label[] = "Additional sense: ";
	const size_t skip = sizeof(label) - 1;

	sg_get_asc_ascq_str(asc, ascq, CMDREC_NAME_MAX, buf);
	if (!strncmp(buf, label, skip))
		memmove(buf, buf + skip, strlen(buf + skip) + 1);
	return buf;
}
