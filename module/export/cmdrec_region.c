// SPDX-License-Identifier: GPL-2.0-or-later
/* Finding the RAM that was reserved for the mirror, and making sure that nothing else has it. */
#include <linux/io.h>
#include <linux/ioport.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/of.h>
#include <linux/of_reserved_mem.h>

#include "export/cmdrec_mirror.h"

#ifdef CMDREC_HAVE_E820__MAPPED_RAW_ANY
#include <asm/e820/api.h>
#endif

/* It is parsed later, since a mistake in it must not keep the module from recording. */
static char *persist = "";
module_param(persist, charp, 0444);
MODULE_PARM_DESC(persist, "SIZE@ADDRESS of RAM reserved with memmap=, to outlive a reset in");

static int intersects(const struct cmdrec_region *region, unsigned long flags, unsigned long kind)
{
	return region_intersects(region->address, region->size, flags, kind);
}

/* Each function that returns a string returns the reason for a refusal, or NULL. */
static const char *check_shape(struct cmdrec_region *region)
{
	if (region->size < CMDREC_REGION_MIN)
		return "it is too small: the least is 64K";
	if (!PAGE_ALIGNED(region->address | region->size))
		return "its size and address must be multiples of the page size";
	if (region->address + region->size < region->address)
		return "it goes past the last address";
	region->size = min_t(u64, region->size, CMDREC_REGION_MAX);
	return NULL;
}

#ifdef CMDREC_HAVE_E820__MAPPED_RAW_ANY
/* Firmware's own areas are "Reserved" as well, but only memmap= reserves what firmware calls RAM. */
static const char *check_address(const struct cmdrec_region *region)
{
	u64 end = region->address + region->size;

	if (region->address < SZ_1M)
		return "the first megabyte belongs to the firmware";
	for (u64 at = region->address; at < end; at += PAGE_SIZE) {
		if (!e820__mapped_raw_any(at, at + 1, E820_TYPE_RAM) ||
		    !e820__mapped_raw_any(at + PAGE_SIZE - 1, at + PAGE_SIZE, E820_TYPE_RAM))
			return "not all of it is RAM in the firmware's map";
	}
	if (e820__mapped_raw_any(region->address, end, E820_TYPE_RESERVED))
		return "the firmware has reserved some of it";
	if (intersects(region, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) != REGION_DISJOINT)
		return "the kernel is using that RAM: reserve it with memmap=SIZE$ADDRESS";
	/* Its driver may not have claimed it yet. */
	if (intersects(region, IORESOURCE_MEM, IORES_DESC_PERSISTENT_MEMORY_LEGACY) !=
	    REGION_DISJOINT)
		return "it is set aside for a pmem disk";
	return NULL;
}
#else
static const char *check_address(const struct cmdrec_region *region)
{
	return "this kernel lets no module check an address: use reserve_mem= or the device tree";
}
#endif

static const char *claim_address(struct cmdrec_region *region)
{
	const char *refusal;
	char *at, *end;

	region->size = memparse(persist, &at);
	if (at == persist || *at != '@')
		return "persist takes SIZE@ADDRESS, as in 8M@0x10000000";
	region->address = memparse(at + 1, &end);
	if (end == at + 1 || *end)
		return "persist takes SIZE@ADDRESS, as in 8M@0x10000000";

	refusal = check_shape(region) ?: check_address(region);
	if (refusal)
		return refusal;
	region->is_claimed = request_mem_region(region->address, region->size, "cmdrec");
	return region->is_claimed ? NULL : "a driver is using it: see /proc/iomem";
}

static bool find_on_command_line(struct cmdrec_region *region)
{
	phys_addr_t address = 0, size = 0;
	bool found = cmdrec_find_reserved("cmdrec", &address, &size);

	region->address = address;
	region->size = size;
	return found;
}

/* The kernel lends a reusable region to others, so that will not do. */
static bool find_in_device_tree(struct cmdrec_region *region)
{
	struct device_node *parent = of_find_node_by_path("/reserved-memory");
	struct device_node *node = parent ? of_get_child_by_name(parent, "cmdrec") : NULL;
	const struct reserved_mem *reserved = NULL;

	if (node && of_device_is_available(node) && !of_property_read_bool(node, "reusable"))
		reserved = of_reserved_mem_lookup(node);
	if (reserved) {
		region->address = reserved->base;
		region->size = reserved->size;
	} else if (node) {
		region->refusal = "its node in the device tree reserves nothing, or is reusable";
	}
	of_node_put(node);
	of_node_put(parent);
	return reserved;
}

static const char *map(struct cmdrec_region *region)
{
	if (!IS_ENABLED(CONFIG_ARCH_HAS_PMEM_API))
		return "this kernel cannot write the cache back: it lacks ARCH_HAS_PMEM_API";
	if (intersects(region, IORESOURCE_SYSTEM_RAM, IORES_DESC_NONE) != REGION_MIXED)
		region->memory = memremap(region->address, region->size, MEMREMAP_WB);
	return region->memory ? NULL : "it cannot be mapped";
}

void cmdrec_region_get(struct cmdrec_region *region)
{
	if (*persist && strcmp(persist, "none"))
		region->refusal = claim_address(region) ?: map(region);
	else if (find_on_command_line(region) || find_in_device_tree(region))
		region->refusal = check_shape(region) ?: map(region);
	if (!region->memory)
		cmdrec_region_put(region);
}

void cmdrec_region_put(struct cmdrec_region *region)
{
	if (region->memory)
		memunmap(region->memory);
	if (region->is_claimed)
		release_mem_region(region->address, region->size);
	region->memory = NULL;
	region->is_claimed = false;
}
