// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Requests of the block layer, which have next to no protocol: those of drivers whose commands
 * cmdrec does not decode, and those that failed before their driver made a command of them.
 */
#include "proto/util.h"

static const char *const names[CMDREC_OPS] = {
	"request", "read request", "write request", "flush request", "discard request",
};

void cmdrec_decode_range(struct cmdrec_item *item)
{
	const struct cmdrec_range *range = &item->rec->extent;

	item->op = range->op < CMDREC_OPS ? range->op : CMDREC_OP_OTHER;
	item->has_extent = range->blocks || range->lba;
	item->extent = (struct cmdrec_extent){ range->lba, range->blocks };
	item->ranges = range->ranges;
}

static void decode(struct cmdrec_item *item)
{
	cmdrec_decode_range(item);
	item->name = names[item->op];
	item->reason = item->rec->extent.reason;
	item->never_built = !(item->rec->flags & CMDREC_F_ISSUED);
}

static void fill_raw(const struct cmdrec_item *item, struct cmdrec_raw *raw)
{
	raw->queue = cmdrec_code(true, item->rec->queue);
}

static bool has_name(bool (*matches)(const char *, const char *), const char *wanted)
{
	for (size_t op = 0; op < CMDREC_OPS; op++)
		if (matches(wanted, names[op]))
			return true;
	return false;
}

const struct cmdrec_protocol cmdrec_unbuilt = { .decode = decode, .has_name = has_name };

const struct cmdrec_protocol cmdrec_block = {
	.name = "block",
	.decode = decode,
	.raw = fill_raw,
};
