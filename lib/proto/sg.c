// SPDX-License-Identifier: GPL-2.0-or-later
/* SCSI's names, from libsgutils2. No other file asks that library for words. */
#include <ctype.h>
#include <scsi/sg_lib.h>
#include <string.h>

#include "proto/util.h"

#define VARIABLE_LENGTH	  0x7f
#define FORMAT_OR_SCAN	  0x38
#define TYPE_LAST	  0x1e
#define NO_SERVICE_ACTION 0x10000

/* The library is slow to search for a name, so each opcode's latest one is kept. */
static struct cached_name {
	unsigned int action, type;
	char name[124];
} cache[256];

static unsigned int service_action(const uint8_t *cdb, size_t len)
{
	if (cdb[0] == VARIABLE_LENGTH)
		return len >= 10 ? sg_get_unaligned_be16(cdb + 8) : NO_SERVICE_ACTION;
	return len >= 2 ? cdb[1] & 0x1f : NO_SERVICE_ACTION;
}

/* As the standards write names. Hexadecimal numbers are left alone. */
static void upper_case(char *name)
{
	for (char *c = name; *c; c++) {
		if (c[0] == '0' && c[1] == 'x')
			c += 1 + strspn(c + 2, "0123456789abcdef");
		else
			*c = (char)toupper((unsigned char)*c);
	}
}

const char *cmdrec_scsi_name(const uint8_t *cdb, size_t len, uint8_t type,
			     char buf[CMDREC_NAME_MAX])
{
	struct cached_name *last;
	unsigned int action;

	if (!len)
		return "NO CDB";
	if (type > TYPE_LAST)
		type = CMDREC_TYPE_DISK;
	/* The library runs the two names of this opcode together. */
	if (cdb[0] == FORMAT_OR_SCAN)
		return type == CMDREC_TYPE_WORM || type == CMDREC_TYPE_OPTICAL ?
			       "MEDIUM SCAN" :
			       "FORMAT WITH PRESET";
	action = service_action(cdb, len);
	last = &cache[cdb[0]];
	if (!last->name[0] || last->action != action || last->type != type) {
		*last = (struct cached_name){ .action = action, .type = type };
		if (action == NO_SERVICE_ACTION)
			sg_get_opcode_name(cdb[0], type, sizeof(last->name), last->name);
		else
			sg_get_opcode_sa_name(cdb[0], (int)action, type, sizeof(last->name),
					      last->name);
		upper_case(last->name);
	}
	return memcpy(buf, last->name, sizeof(last->name));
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
