// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Fuzzes the memory walker. The input is memory that begins with the root. It appears again every
 * MiB, as forged page tables could arrange, and the pages between are missing.
 */
#include <assert.h>
#include <string.h>
#include <sys/param.h>

#include "vmcore/memory.h"

#define BASE 0xffffffffc0123000ULL

struct input {
	const uint8_t *data;
	size_t size;
};

static bool peek(void *context, uint64_t address, void *page)
{
	const struct input *input = context;
	size_t offset = (address - BASE) % (1 << 20);

	assert(address % CMDREC_PAGE == 0);
	if (offset >= input->size)
		return false;
	memset(page, 0, CMDREC_PAGE);
	memcpy(page, input->data + offset, MIN(CMDREC_PAGE, input->size - offset));
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = { data, size };
	struct cmdrec_memory memory = { peek, &input, BASE, size };
	struct cmdrec_capture *cap;
	struct cmdrec_error err;
	enum cmdrec_status status = cmdrec_memory_capture(&cap, &memory, &err);

	if (status == CMDREC_FAILED)
		return 0;
	assert(cap->info.flags & CMDREC_INFO_DUMP);
	assert(status == CMDREC_DAMAGED || !cap->info.losses[CMDREC_LOSS_DUMP]);
	cmdrec_capture_free(cap);
	return 0;
}
