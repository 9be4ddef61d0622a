// SPDX-License-Identifier: GPL-2.0-or-later
/* What --op means. */
#include <ctype.h>
#include <strings.h>

#include "query/select.h"

/* Case and punctuation do not count, and "MODE SENSE" is any length of it. */
static bool is_name(const char *wanted, const char *name)
{
	for (;; wanted++, name++) {
		while (*wanted && !isalnum((unsigned char)*wanted))
			wanted++;
		if (!*wanted)
			return !*name || *name == '(' || *name == ')' || *name == ',';
		while (*name && !isalnum((unsigned char)*name))
			name++;
		if (tolower((unsigned char)*wanted) != tolower((unsigned char)*name))
			return false;
	}
}

/* CMDREC_OPS if it is none. */
static enum cmdrec_op op_called(const char *wanted)
{
	enum cmdrec_op op = CMDREC_OP_OTHER;

	while (op < CMDREC_OPS && strcasecmp(wanted, cmdrec_op_name(op)) != 0)
		op++;
	return op;
}

static bool is_event(const char *wanted, enum cmdrec_event_type type)
{
	return is_name(wanted, cmdrec_event_kind(type)) || is_name(wanted, cmdrec_event_name(type));
}

bool cmdrec_is_op(const char *wanted, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	enum cmdrec_op op = op_called(wanted);
	char buf[CMDREC_NAME_MAX];
	uint64_t code;

	if (cmdrec_parse_number(wanted, &code))
		return item->opcode == (int)code;
	if (item->is_event)
		return is_event(wanted, rec->event.type);
	if (op != CMDREC_OPS)
		return item->op == op;
	if (is_name(wanted, item->name) || (item->about && is_name(wanted, item->about)))
		return true;
	return rec->kind == CMDREC_KIND_ATA && rec->cdb_len &&
	       is_name(wanted,
		       cmdrec_scsi_name(rec->ata.cdb, rec->cdb_len, item->device->info.type, buf));
}

/* @variant is what tells commands with one opcode apart, in each protocol. */
static bool names_opcode(const char *wanted, uint8_t opcode, uint8_t variant)
{
	static const uint8_t types[] = { 0x00, 0x01, 0x05, 0x08, 0x14 };
	const uint8_t cdb[32] = { opcode, variant, [9] = variant };
	const uint8_t nvme[CMDREC_NVME_CMD_SIZE] = { opcode, [4] = variant };
	const struct cmdrec_taskfile tf = { .command = opcode,
					    .feature = variant,
					    .hob_nsect = variant };
	char buf[CMDREC_NAME_MAX];

	for (size_t i = 0; variant < 32 && i < sizeof(types); i++)
		if (is_name(wanted, cmdrec_scsi_name(cdb, sizeof(cdb), types[i], buf)))
			return true;
	return is_name(wanted, cmdrec_ata_name(&tf, buf)) ||
	       is_name(wanted, cmdrec_nvme_name(nvme, true, buf)) ||
	       is_name(wanted, cmdrec_nvme_name(nvme, false, buf));
}

bool cmdrec_op_exists(const char *wanted)
{
	uint64_t code;

	if (cmdrec_parse_number(wanted, &code) || op_called(wanted) != CMDREC_OPS)
		return true;
	for (enum cmdrec_event_type type = CMDREC_EV_NONE; type < CMDREC_EVENT_TYPES; type++)
		if (is_event(wanted, type))
			return true;
	for (unsigned int i = 0; i <= UINT16_MAX; i++)
		if (names_opcode(wanted, i & 0xff, i >> 8))
			return true;
	return false;
}
