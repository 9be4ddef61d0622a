// SPDX-License-Identifier: GPL-2.0-or-later
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "memory_reader.h"

/*
 * Reading is paid for by what it finds. The allowance covers the largest table and all the
 * descriptors, which may well be empty, and hundreds of megabytes that are missing.
 */
#define FREE_PEEKS     (1 << 17)
#define BYTES_PER_PEEK 128

/* Section headers make a capture somewhat larger than the memory that it comes from. */
#define FRAMING_MAX (1 << 20)

struct range {
	uint64_t start, end;
};

bool cmdrec_reader_spent(const struct cmdrec_reader *reader)
{
	return reader->peeks > FREE_PEEKS + reader->found / BYTES_PER_PEEK ||
	       (reader->found > FRAMING_MAX && reader->found - FRAMING_MAX > reader->memory.size);
}

static bool load_page(struct cmdrec_reader *reader, uint64_t address)
{
	if (reader->state == CMDREC_PAGE_NONE || reader->address != address) {
		bool present = !cmdrec_reader_spent(reader) &&
			       reader->memory.peek(reader->memory.context, address, reader->page);

		reader->state = present ? CMDREC_PAGE_PRESENT : CMDREC_PAGE_MISSING;
		reader->address = address;
		reader->peeks++;
	}
	return reader->state == CMDREC_PAGE_PRESENT;
}

bool cmdrec_reader_get(struct cmdrec_reader *reader, uint64_t address, void *buf, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		size_t offset = (address + done) % CMDREC_PAGE;

		if (!load_page(reader, address + done - offset))
			return false;
		part = MIN(size - done, CMDREC_PAGE - offset);
		memcpy((char *)buf + done, reader->page + offset, part);
	}
	return true;
}

/* Ranges that overlap are equal. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (a->start >= b->end) - (a->end <= b->start);
}

bool cmdrec_reader_claim(struct cmdrec_reader *reader, uint64_t address, uint64_t size)
{
	struct range *range, **owner;

	if (!address || address + size <= address)
		return false;
	range = malloc(sizeof(*range));
	if (!range)
		return false;
	*range = (struct range){ address, address + size };
	owner = tsearch(range, &reader->claims, compare_ranges);
	if (owner && *owner == range)
		return true; /* NOLINT(clang-analyzer-unix.Malloc): the tree has it */
	free(range);
	return false;
}

void cmdrec_reader_deinit(struct cmdrec_reader *reader)
{
	tdestroy(reader->claims, free);
}
