// SPDX-License-Identifier: GPL-2.0-or-later
/* All recording memory: zeroed, accounted, and in vmalloc space, which dump filters leave alone. */
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/vmalloc.h>

#include "cmdrec.h"

static atomic64_t pool_bytes[CMDREC_POOLS];

static void account(enum cmdrec_pool pool, s64 bytes)
{
	atomic64_add(bytes, &pool_bytes[pool]);
	atomic64_add(bytes, cmdrec_atomic(&cmdrec_root.info.memory_bytes));
}

/* Fails rather than kill a process, or wait in reclaim for the very disk that is in trouble. */
static void *alloc_gently(size_t size)
{
	unsigned int scope = memalloc_noio_save();
	void *memory = __vmalloc(size, GFP_KERNEL | __GFP_ZERO | __GFP_NORETRY | __GFP_NOWARN);

	memalloc_noio_restore(scope);
	return memory;
}

/* With a @node, for a CPU that is coming online, it insists as the rest of the kernel does. */
void *cmdrec_alloc(enum cmdrec_pool pool, size_t size, int node)
{
	void *memory = node == NUMA_NO_NODE ? alloc_gently(size) : vzalloc_node(size, node);

	if (memory)
		account(pool, PAGE_ALIGN(size));
	return memory;
}

void cmdrec_free(enum cmdrec_pool pool, void *memory, size_t size)
{
	if (memory)
		account(pool, -(s64)PAGE_ALIGN(size));
	vfree(memory);
}

size_t cmdrec_pool_bytes(enum cmdrec_pool pool)
{
	return atomic64_read(&pool_bytes[pool]);
}
