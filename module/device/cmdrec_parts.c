// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The table of partitions and holders. An entry stays after it has ended, since an array that
 * drops a failing disk is just what a reader will ask about.
 */
#include "device/cmdrec_stack.h"

#define cmdrec_for_each_part(part)                                                            \
	for ((part) = cmdrec_root.parts; (part) < cmdrec_root.parts + cmdrec_root.part_count; \
	     (part)++)

static u32 capacity(void)
{
	return 2 * cmdrec_root.info.max_devices;
}

/* A disk's entries are its partitions, and its own uses of other disks. */
static bool is_of(const struct cmdrec_part *part, const struct cmdrec_descriptor *dev)
{
	return part->device && (part->holder ?: part->device) == dev->info.id;
}

/* A new entry, or else an unused one, or else the one that ended longest ago; or NULL. */
static struct cmdrec_part *find_room(void)
{
	struct cmdrec_part *part, *best = NULL;

	cmdrec_for_each_part(part) {
		if (!part->device)
			return part;
		if (part->ended_ns && (!best || part->ended_ns < best->ended_ns))
			best = part;
	}
	if (cmdrec_root.part_count == capacity())
		return best;
	WRITE_ONCE(cmdrec_root.part_count, cmdrec_root.part_count + 1);
	return part;
}

/* Neither a vmcore nor the mirror may show half an entry. */
static void write_part(struct cmdrec_part *to, struct cmdrec_part from)
{
	u32 device = from.device;

	from.device = 0;
	WRITE_ONCE(to->device, 0);
	smp_wmb(); /* pairs with the smp_rmb() in cmdrec_put_parts() */
	*to = from;
	smp_wmb(); /* pairs with the smp_rmb() in cmdrec_put_parts() */
	WRITE_ONCE(to->device, device);
}

static struct cmdrec_part *find_same(const struct cmdrec_part *part, struct cmdrec_part *among,
				     unsigned int count)
{
	for (; count--; among++)
		if (among->device == part->device && among->holder == part->holder &&
		    among->number == part->number && among->start == part->start)
			return among;
	return NULL;
}

/* Makes @found the disk's entries, and ends its others. It clears those that it knew already. */
void cmdrec_parts_replace(const struct cmdrec_descriptor *dev, struct cmdrec_part *found,
			  unsigned int count)
{
	struct cmdrec_part *part, *same;

	lockdep_assert_held(&cmdrec_devices_lock);
	cmdrec_for_each_part(part) {
		if (!is_of(part, dev))
			continue;
		same = find_same(part, found, count);
		if (same) {
			*part = *same;
			same->device = 0;
		} else if (!part->ended_ns) {
			part->ended_ns = cmdrec_now();
		}
	}
	for (; count--; found++) {
		part = found->device ? find_room() : NULL;
		if (part)
			write_part(part, *found);
	}
}

void cmdrec_parts_end(const struct cmdrec_descriptor *dev)
{
	cmdrec_parts_replace(dev, NULL, 0);
}

/* The descriptor is about to be recycled. */
void cmdrec_parts_forget(const struct cmdrec_descriptor *dev)
{
	struct cmdrec_part *part;

	cmdrec_for_each_part(part) {
		if (part->device == dev->info.id || part->holder == dev->info.id)
			WRITE_ONCE(part->device, 0);
	}
}

int cmdrec_parts_init(void)
{
	cmdrec_root.parts = cmdrec_alloc(CMDREC_POOL_OTHER, capacity() * sizeof(*cmdrec_root.parts),
					 NUMA_NO_NODE);
	return cmdrec_root.parts ? 0 : -ENOMEM;
}

void cmdrec_parts_exit(void)
{
	cmdrec_free(CMDREC_POOL_OTHER, cmdrec_root.parts, capacity() * sizeof(*cmdrec_root.parts));
}
