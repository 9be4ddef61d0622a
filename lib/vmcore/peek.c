// SPDX-License-Identifier: GPL-2.0-or-later
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "vmcore/peek.h"

/*
 * Forged memory must not keep the walker busy, so it may read this many pages, and one more for
 * each BYTES_PER_PEEK that it finds. The first figure covers the largest table and all the
 * descriptors, which may well be empty, and hundreds of megabytes that are missing.
 */
#define FREE_PEEKS     (1 << 17)
#define BYTES_PER_PEEK 128

/* Section headers make a capture somewhat larger than the memory that it comes from. */
#define FRAMING_MAX (1 << 20)

struct range {
	uint64_t start, end;
};

bool cmdrec_peeker_spent(const struct cmdrec_peeker *peeker)
{
	return peeker->peeks > FREE_PEEKS + peeker->found / BYTES_PER_PEEK ||
	       (peeker->found > FRAMING_MAX && peeker->found - FRAMING_MAX > peeker->memory.size);
}

static bool load_page(struct cmdrec_peeker *peeker, uint64_t address)
{
	if (!peeker->peeks || peeker->address != address) {
		peeker->present = !cmdrec_peeker_spent(peeker) &&
				  peeker->memory.peek(peeker->memory.context, address,
						      peeker->page);
		peeker->address = address;
		peeker->peeks++;
	}
	return peeker->present;
}

bool cmdrec_peeker_get(struct cmdrec_peeker *peeker, uint64_t address, void *buf, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t offset = (address + done) % CMDREC_PAGE;

		if (!load_page(peeker, address + done - offset))
			return false;
		part = MIN(size - done, CMDREC_PAGE - offset);
		memcpy((char *)buf + done, peeker->page + offset, part);
	}
	return true;
}

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

bool cmdrec_peeker_claim(struct cmdrec_peeker *peeker, uint64_t address, uint64_t size)
{
	struct range *range, **owner;

	if (!address || address + size <= address)
		return false;
	range = malloc(sizeof(*range));
	if (!range)
		return false;
	*range = (struct range){ address, address + size };
	owner = tsearch(range, &peeker->claims, compare_ranges);
	if (owner && *owner == range)
		return true; /* NOLINT(clang-analyzer-unix.Malloc): the tree has it */
	free(range);
	return false;
}

void cmdrec_peeker_deinit(struct cmdrec_peeker *peeker)
{
	tdestroy(peeker->claims, free);
}
