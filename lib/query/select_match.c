// SPDX-License-Identifier: GPL-2.0-or-later
/* The options that judge an entry by itself. */
#include <fnmatch.h>
#include <string.h>

#include "query/select.h"

#define SECTOR_SIZE 512

bool cmdrec_has_filters(const struct cmdrec_options *opts)
{
	return opts->errors || opts->bad || opts->in_flight || opts->has_slower ||
	       opts->ops.count || opts->comms.count || opts->lba.given || opts->sector.given ||
	       opts->tag.given || opts->pid.given;
}

static bool is_error(const struct cmdrec_item *item)
{
	if (cmdrec_is_recovery(item->rec))
		return true;
	return item->outcome != CMDREC_OK && item->outcome != CMDREC_REQUEUED &&
	       item->outcome != CMDREC_IN_FLIGHT;
}

static bool has_wanted_outcome(const struct cmdrec_options *opts, const struct cmdrec_item *item)
{
	if (!opts->errors && !opts->bad && !opts->in_flight)
		return true;
	return (opts->errors && is_error(item)) || (opts->bad && item->bad) ||
	       (opts->in_flight && item->outcome == CMDREC_IN_FLIGHT);
}

/* The kernel keeps only the start of a long name. */
static bool is_comm(const char *wanted, const struct cmdrec_item *item)
{
	return !strncmp(wanted, item->rec->comm, sizeof(item->rec->comm)) ||
	       (item->comm[0] && !fnmatch(wanted, item->comm, FNM_NOESCAPE));
}

static bool is_any(const struct cmdrec_list *list, const struct cmdrec_item *item,
		   bool (*is)(const char *wanted, const struct cmdrec_item *item))
{
	for (size_t i = 0; i < list->count; i++)
		if (is(list->arg[i], item))
			return true;
	return !list->count;
}

/* @span counts in units of @unit bytes, or in the device's blocks if that is 0. */
static bool overlaps(const struct cmdrec_span *span, const struct cmdrec_item *item,
		     unsigned int unit)
{
	__uint128_t first = span->first, last = span->last;
	uint64_t blocks = item->extent.blocks ? item->extent.blocks : 1;

	if (!span->given || !item->has_extent)
		return !span->given;
	if (unit && item->device->info.block_size) {
		first = first * unit / item->device->info.block_size;
		last = last * unit / item->device->info.block_size;
	}
	return item->extent.lba <= last && first < (__uint128_t)item->extent.lba + blocks;
}

static bool within(const struct cmdrec_span *span, uint64_t value)
{
	return value >= span->first && value <= span->last;
}

static bool has_tag(const struct cmdrec_span *span, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	if (item->is_event)
		return false;
	return (rec->tag != CMDREC_NO_TAG && within(span, rec->tag)) ||
	       (cmdrec_is_nvme(rec) && cmdrec_nvme_cid_generation(rec->nvme.id) &&
		within(span, rec->nvme.id));
}

bool cmdrec_matches(const struct cmdrec_options *opts, const struct cmdrec_item *item)
{
	if (!has_wanted_outcome(opts, item))
		return false;
	if (opts->has_slower && !(item->has_latency && item->latency_ns > opts->slower_ns))
		return false;
	if (opts->tag.given && !has_tag(&opts->tag, item))
		return false;
	if (opts->pid.given &&
	    !((item->rec->pid || item->comm[0]) && within(&opts->pid, item->rec->pid)))
		return false;
	return overlaps(&opts->lba, item, 0) && overlaps(&opts->sector, item, SECTOR_SIZE) &&
	       is_any(&opts->ops, item, cmdrec_is_op) && is_any(&opts->comms, item, is_comm);
}
