// SPDX-License-Identifier: GPL-2.0-or-later
#include "vmcore/paging.h"

#define ENTRY_HUGE    0x80
#define ENTRY_ADDRESS 0x000ffffffffff000ULL

uint64_t cmdrec_paging_follow(const struct cmdrec_paging *paging, uint64_t entry,
			      unsigned int shift, uint64_t address)
{
	for (uint64_t span = 1ULL << shift; entry & CMDREC_ENTRY_PRESENT; span /= CMDREC_ENTRIES) {
		uint64_t base = entry & ENTRY_ADDRESS & ~paging->encrypted;
		uint64_t offset = address % span;

		if (span == CMDREC_PAGE || entry & ENTRY_HUGE)
			return base / span * span + offset;
		if (!paging->read(paging->context,
				  base + offset / (span / CMDREC_ENTRIES) * sizeof(entry), &entry))
			break;
	}
	return CMDREC_NO_ADDRESS;
}
