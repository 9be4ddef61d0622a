// SPDX-License-Identifier: GPL-2.0-or-later
/* The options that judge an entry by itself. */
#include <fnmatch.h>
#include <string.h>

#include "query/select.h"

#define SECTOR_SIZE 512

bool cmdrec_has_filters(const struct cmdrec_query *query)
{
	return query->errors || query->bad || query->in_flight || query->has_slower ||
	       query->has_waited || query->ops.count || query->comms.count || query->lba.given ||
	       query->sector.given || query->tag.given || query->pid.given;
}

static bool is_error(const struct cmdrec_item *item)
{
	if (cmdrec_is_recovery(item->rec) || cmdrec_is_event(item->rec, CMDREC_EV_STALL))
		return true;
	return item->outcome != CMDREC_OK && item->outcome != CMDREC_REQUEUED &&
	       item->outcome != CMDREC_IN_FLIGHT;
}

static bool has_wanted_outcome(const struct cmdrec_query *query, const struct cmdrec_item *item)
{
	if (!query->errors && !query->bad && !query->in_flight)
		return true;
	return (query->errors && is_error(item)) || (query->bad && item->bad) ||
	       (query->in_flight && item->outcome == CMDREC_IN_FLIGHT);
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

/* If the device's description is gone, a transfer's length tells. */
static uint64_t block_size_of(const struct cmdrec_item *item)
{
	uint64_t size = item->device->info.block_size;

	if (!size && item->extent.blocks &&
	    (item->op == CMDREC_OP_READ || item->op == CMDREC_OP_WRITE))
		size = item->rec->bytes / item->extent.blocks;
	return MAX(size, SECTOR_SIZE);
}

/* Of a failed request that is about the whole device, the kernel logs sector 0, or -1. */
static bool is_logged_in(const struct cmdrec_span *span, const struct cmdrec_item *item)
{
	return (item->op == CMDREC_OP_FLUSH || item->all_zones) && !item->has_extent &&
	       (item->rec->error || item->bad) && (!span->first || span->last == UINT64_MAX);
}

/* @span counts in units of @unit bytes, or in the device's blocks if that is 0. */
static bool overlaps(const struct cmdrec_span *span, const struct cmdrec_item *item,
		     unsigned int unit)
{
	__uint128_t first = span->first, last = span->last;
	uint64_t blocks = item->extent.blocks ? item->extent.blocks : 1;

	if (!span->given || is_logged_in(span, item))
		return true;
	if (unit && item->device) {
		first = first * unit / block_size_of(item);
		last = last * unit / block_size_of(item);
	}
	if (item->has_failing_lba && item->failing_lba >= first && item->failing_lba <= last)
		return true;
	return item->has_extent && item->extent.lba <= last &&
	       first < (__uint128_t)item->extent.lba + blocks;
}

static bool within(const struct cmdrec_span *span, uint64_t value)
{
	return value >= span->first && value <= span->last;
}

static bool has_tag(const struct cmdrec_span *span, const struct cmdrec_item *item)
{
	if (item->is_event)
		return false;
	return (item->rec->tag != CMDREC_NO_TAG && within(span, item->rec->tag)) ||
	       (item->log_tag && within(span, item->log_tag));
}

bool cmdrec_matches(const struct cmdrec_query *query, const struct cmdrec_item *item)
{
	if (!has_wanted_outcome(query, item))
		return false;
	if (query->has_slower && !(item->has_latency && item->latency_ns > query->slower_ns))
		return false;
	if (query->has_waited && item->wait_ns <= query->waited_ns)
		return false;
	if (query->tag.given && !has_tag(&query->tag, item))
		return false;
	if (query->pid.given &&
	    !((item->rec->pid || item->comm[0]) && within(&query->pid, item->rec->pid)))
		return false;
	return overlaps(&query->lba, item, 0) && overlaps(&query->sector, item, SECTOR_SIZE) &&
	       is_any(&query->ops, item, cmdrec_is_op) && is_any(&query->comms, item, is_comm);
}
