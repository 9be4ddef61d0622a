// SPDX-License-Identifier: GPL-2.0-or-later
/* What --op means. */
#include <ctype.h>
#include <strings.h>

#include "query/select.h"

/* Compares names without case or punctuation. "MODE SENSE" matches MODE SENSE(6) and (10). */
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

/* The op, such as "read", that has this name; CMDREC_OPS if none has. */
static enum cmdrec_op op_called(const char *wanted)
{
	enum cmdrec_op op = CMDREC_OP_OTHER;

	/* What the standards, fstrim(8) and fio call a discard. */
	if (!strcasecmp(wanted, "trim") || !strcasecmp(wanted, "deallocate"))
		return CMDREC_OP_DISCARD;
	while (op < CMDREC_OPS && strcasecmp(wanted, cmdrec_op_name(op)) != 0)
		op++;
	return op;
}

static bool is_event(const char *wanted, enum cmdrec_event_type type)
{
	return is_name(wanted, cmdrec_event_class(type)->kind) ||
	       is_name(wanted, cmdrec_event_class(type)->name);
}

bool cmdrec_is_op(const char *wanted, const struct cmdrec_item *item)
{
	enum cmdrec_op op = op_called(wanted);
	uint64_t code;

	if (cmdrec_parse_number(wanted, &code))
		return item->opcode == (int)code;
	if (item->is_event)
		return is_event(wanted, item->rec->event.type) ||
		       (op != CMDREC_OP_OTHER && item->op == op);
	if (op != CMDREC_OPS)
		return item->op == op;
	return is_name(wanted, item->name) || (item->about && is_name(wanted, item->about)) ||
	       (item->alias && is_name(wanted, item->alias));
}

bool cmdrec_op_exists(const char *wanted)
{
	uint64_t code;

	if (cmdrec_parse_number(wanted, &code) || op_called(wanted) != CMDREC_OPS)
		return true;
	for (enum cmdrec_event_type type = CMDREC_EV_NONE; type < CMDREC_EVENT_TYPES; type++)
		if (is_event(wanted, type))
			return true;
	return cmdrec_command_exists(is_name, wanted);
}
