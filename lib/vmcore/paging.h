/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The page tables of x86-64, for when whatever opened the dump cannot follow them. */
#ifndef CMDREC_LIB_MEMORY_PAGING_H
#define CMDREC_LIB_MEMORY_PAGING_H

#include "vmcore/memory.h"

#define CMDREC_NO_ADDRESS    UINT64_MAX
#define CMDREC_ENTRIES	     512 /* in a table */
#define CMDREC_ENTRY_PRESENT 0x01

struct cmdrec_paging {
	bool (*read)(const void *context, uint64_t physical, uint64_t *entry);
	const void *context;
	uint64_t encrypted; /* a bit of an entry that is no part of its address */
};

/* The physical address, or CMDREC_NO_ADDRESS. @entry maps the 2^@shift bytes around @address. */
uint64_t cmdrec_paging_follow(const struct cmdrec_paging *paging, uint64_t entry,
			      unsigned int shift, uint64_t address);

#endif
