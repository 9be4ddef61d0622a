// SPDX-License-Identifier: GPL-2.0-or-later
/* In place of the mirror's timer, and of the RAM and the cache that it writes through. */
#include <err.h>

#include "export/cmdrec_mirror.h"
#include "inside.h"

char *rig_cached, *rig_ram;

static size_t region_size;
static struct cmdrec_pass pass;

void arch_wb_cache_pmem(void *memory, size_t size)
{
	size_t at = (char *)memory - rig_cached, end = at + size;

	if (at > region_size || end > region_size)
		errx(1, "a write outside the region");
	for (at -= at % SMP_CACHE_BYTES; at < end; at += SMP_CACHE_BYTES)
		memcpy(rig_ram + at, rig_cached + at, SMP_CACHE_BYTES);
}

void rig_reserve(size_t size)
{
	free(rig_cached);
	free(rig_ram);
	rig_cached = calloc(1, size);
	rig_ram = calloc(1, size);
	region_size = size;
	if (!rig_cached || !rig_ram)
		err(1, "calloc");
}

int rig_mirror_open(const char *boot_id, struct rig_bytes *previous)
{
	struct cmdrec_buffer found = {};
	size_t used = shim_arena_used;
	int result;

	pass = (struct cmdrec_pass){};
	strncpy(cmdrec_root.info.boot_id, boot_id, sizeof(cmdrec_root.info.boot_id) - 1);
	result = cmdrec_halves_open(rig_cached, region_size, &found);
	previous->data = realloc(previous->data, found.length + 1);
	previous->size = found.length;
	if (!previous->data)
		err(1, "realloc");
	if (found.data)
		memcpy(previous->data, found.data, found.length);
	cmdrec_free(CMDREC_POOL_PREVIOUS, found.data, found.size);
	shim_arena_used = used;
	return result;
}

uint64_t rig_mirror(uint32_t ending, void (*between)(void))
{
	cmdrec_pass_begin(&pass, ending);
	while (cmdrec_pass_step(&pass)) {
		if (between)
			between();
	}
	return pass.written.count;
}

void rig_mirror_close(const struct rig_bytes *previous)
{
	rig_mirror(CMDREC_INFO_UNLOADED, NULL);
	cmdrec_halves_keep(&(struct cmdrec_buffer){ previous->size ? previous->data : NULL,
						    previous->size, previous->size });
}
