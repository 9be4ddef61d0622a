// SPDX-License-Identifier: GPL-2.0-or-later
#include "vmcore/memory.h"

/* Modules follow the kernel's image, which has 1 GiB with KASLR built in, and half that without. */
static const struct {
	uint64_t start, end;
} module_space[] = {
	{ 0xffffffffc0000000, 0xffffffffff000000 },
	{ 0xffffffffa0000000, 0xffffffffc0000000 },
};

static bool is_root(const struct cmdrec_memory *memory, uint64_t address)
{
	union {
		struct cmdrec_root root;
		char bytes[CMDREC_PAGE];
	} page;

	return memory->peek(memory->context, address, &page) && page.root.self == address &&
	       (page.root.magic == CMDREC_ROOT_MAGIC || page.root.magic == CMDREC_ROOT_UNLOADED);
}

bool cmdrec_memory_find(struct cmdrec_memory *memory)
{
	for (size_t i = 0; i < sizeof(module_space) / sizeof(*module_space); i++) {
		for (uint64_t at = module_space[i].start; at < module_space[i].end;
		     at += CMDREC_PAGE) {
			if (is_root(memory, at)) {
				memory->root = at;
				return true;
			}
		}
	}
	return false;
}
