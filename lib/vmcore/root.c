// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds the root of the module's memory, and reads it in the layout of any release. */
#include <string.h>

#include "vmcore/memory.h"

#define STRIDE_MAX 4096

/* What a root of version 1 would say, if it described itself. */
static const struct cmdrec_layout layout_1 = {
	.root_size = 168,
	.cell_size = 96,
	.hooks_offset = 168,
	.hook_size = 64,
	.info_offset = 2728,
	.info_size = 440,
	.device_info_size = 648,
	.device_rings_size = 192,
};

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

/* Copies a structure that is stored as @length bytes at @offset, as far as the page reaches. */
static void copy_part(void *to, size_t size, const char *page, size_t offset, size_t length)
{
	offset = MIN(offset, CMDREC_PAGE);
	memset(to, 0, size);
	memcpy(to, page + offset, MIN(MIN(size, length), CMDREC_PAGE - offset));
}

static enum cmdrec_status check_sizes(const struct cmdrec_root *root, struct cmdrec_error *err)
{
	const struct cmdrec_layout *layout = &root->layout;
	const struct {
		const char *name;
		uint32_t value, min, max;
	} sizes[] = {
		{ "root size", layout->root_size, layout_1.root_size, layout->hooks_offset },
		{ "info's offset", layout->info_offset, layout->hooks_offset, CMDREC_PAGE },
		{ "info size", layout->info_size, 1, CMDREC_PAGE - layout->info_offset },
		{ "hook size", layout->hook_size, 1, STRIDE_MAX },
		{ "cell size", layout->cell_size, layout_1.cell_size, STRIDE_MAX },
		{ "device info size", layout->device_info_size, 1, STRIDE_MAX },
		{ "device rings size", layout->device_rings_size, 1, STRIDE_MAX },
		{ "number of CPUs", root->info.cpus, 1, CMDREC_CPUS_MAX },
		{ "number of hooks", root->hook_count, 0,
		  (layout->info_offset - layout->hooks_offset) / (layout->hook_size ?: 1) },
		{ "number of slots", root->slot_count, 0, CMDREC_SLOTS_MAX },
		{ "number of devices", root->info.max_devices, 0, CMDREC_DEVICES_MAX },
		{ "number of parts", root->part_count, 0, CMDREC_PARTS_MAX },
		{ "part size", root->part_size, root->parts ? 1 : 0, STRIDE_MAX },
		{ "waiter size", root->waiter_size, root->waiters ? 1 : 0, STRIDE_MAX },
		{ "slot size", root->slot_stride,
		  offsetof(struct cmdrec_slot_head, cell) + layout->cell_size, STRIDE_MAX },
		{ "shard size", root->shard_stride, sizeof(struct cmdrec_ring), STRIDE_MAX },
		{ "descriptor size", root->descriptor_stride,
		  offsetof(struct cmdrec_descriptor_head, info) + layout->device_info_size,
		  STRIDE_MAX },
	};

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
		if (sizes[i].value < sizes[i].min || sizes[i].value > sizes[i].max)
			return cmdrec_fail(err, CMDREC_FAILED,
					   "cmdrec's memory is corrupt: its %s is %u, not %u to %u",
					   sizes[i].name, sizes[i].value, sizes[i].min,
					   sizes[i].max);
	return CMDREC_DONE;
}

enum cmdrec_status cmdrec_root_parse(struct cmdrec_root *root, const char page[CMDREC_PAGE],
				     struct cmdrec_error *err)
{
	struct cmdrec_layout layout;

	memcpy(root, page, sizeof(*root));
	if (!root->version || root->version > CMDREC_MEMORY_VERSION)
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"cmdrec's memory has format %u, and this reads %d; use newer tools",
			root->version, CMDREC_MEMORY_VERSION);
	layout = root->version == 1 ? layout_1 : root->layout;
	copy_part(root, offsetof(struct cmdrec_root, hooks), page, 0, layout.root_size);
	copy_part(&root->info, sizeof(root->info), page, layout.info_offset, layout.info_size);
	root->layout = layout;
	return check_sizes(root, err);
}
