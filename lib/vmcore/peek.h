/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads untrusted kernel memory, with a bound on the work that it can be made to do. */
#ifndef CMDREC_LIB_MEMORY_PEEK_H
#define CMDREC_LIB_MEMORY_PEEK_H

#include "vmcore/memory.h"

struct cmdrec_peeker {
	struct cmdrec_memory memory;
	uint64_t peeks;
	uint64_t found;	  /* bytes of capture so far, which the user of the peeker adds to */
	void *claims;	  /* a tsearch(3) tree of address ranges */
	uint64_t address; /* of the page that was last asked for */
	bool present;
	char page[CMDREC_PAGE];
};

/* False if a part is missing, or if the peeker is spent. */
bool cmdrec_peeker_get(struct cmdrec_peeker *peeker, uint64_t address, void *buf, size_t size);

/* Whether to give up: too many reads found nothing, or more was found than the dump can hold. */
bool cmdrec_peeker_spent(const struct cmdrec_peeker *peeker);

/* False if the range is impossible, or overlaps one that was claimed before. */
bool cmdrec_peeker_claim(struct cmdrec_peeker *peeker, uint64_t address, uint64_t size);

void cmdrec_peeker_deinit(struct cmdrec_peeker *peeker);

#endif
