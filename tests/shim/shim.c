// SPDX-License-Identifier: GPL-2.0-or-later
#include <err.h>
#include <sys/mman.h>

#define ARENA_BYTES (256UL << 20)

unsigned int nr_cpu_ids;
__thread unsigned int shim_cpu;
__thread struct task_struct shim_task;
char shim_percpu[SHIM_CPUS][SHIM_PERCPU_BYTES] __aligned(SMP_CACHE_BYTES);
u64 (*shim_clock)(void);
struct work_struct *shim_work;
char *shim_arena;
size_t shim_arena_used;

void shim_reset(void)
{
	if (!shim_arena)
		shim_arena = mmap(NULL, ARENA_BYTES, PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (shim_arena == MAP_FAILED)
		err(1, "mmap");
	shim_arena_used = 0;
	memset(shim_percpu, 0, sizeof(shim_percpu));
}

void *shim_vmalloc(size_t size)
{
	char *memory = shim_arena + shim_arena_used;

	if (size > ARENA_BYTES - shim_arena_used)
		return NULL;
	shim_arena_used += PAGE_ALIGN(size);
	return memset(memory, 0, PAGE_ALIGN(size));
}
