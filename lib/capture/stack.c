// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The stack is a list of struct cmdrec_part, kept in two orders, so that a walk can go either way.
 * It is not trusted to be a tree: a walk visits each device once.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/stack.h"
#include "capture/store.h"

#define SECTOR_SIZE 512
/* Far more than any machine has above or below one device. It bounds what a forged stack costs. */
#define LAYERS_MAX  4096
/* A holder may be in use a moment before the module has described it. */
#define NOTICE_NS   CMDREC_NS_PER_S

static int by_disk(const void *a, const void *b)
{
	const struct cmdrec_part *x = a, *y = b;

	return cmdrec_order(x->device, y->device)	  ?:
		       cmdrec_order(x->holder, y->holder) ?:
		       cmdrec_order(x->number, y->number) ?:
							    memcmp(x, y, sizeof(*x));
}

static int by_holder(const void *a, const void *b)
{
	const struct cmdrec_part *x = a, *y = b;

	return cmdrec_order(x->holder, y->holder) ?: by_disk(a, b);
}

static void sort_parts(struct cmdrec_vector *vector, int (*order)(const void *, const void *))
{
	struct cmdrec_part *parts = vector->data;
	size_t kept = 1;

	if (!vector->count)
		return;
	qsort(parts, vector->count, sizeof(*parts), order);
	for (size_t i = 1; i < vector->count; i++)
		if (order(&parts[i], &parts[kept - 1]))
			parts[kept++] = parts[i];
	vector->count = kept;
}

/* The first entry that is not before @key. */
static size_t find_part(const struct cmdrec_vector *vector, struct cmdrec_part key,
			int (*order)(const void *, const void *))
{
	const struct cmdrec_part *parts = vector->data;
	size_t low = 0, high = vector->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (order(&parts[middle], &key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void add_use(struct cmdrec_capture *cap, const struct cmdrec_part *use)
{
	struct cmdrec_part *up = cmdrec_store_push(cap, &cap->priv->uses_up, sizeof(*up));
	struct cmdrec_part *down = cmdrec_store_push(cap, &cap->priv->uses_down, sizeof(*down));

	if (up && down)
		*up = *down = *use;
}

void cmdrec_stack_arrange(struct cmdrec_capture *cap)
{
	const struct cmdrec_part *parts = cap->parts.data;

	sort_parts(&cap->parts, by_disk);
	cap->priv->uses_up.count = 0;
	cap->priv->uses_down.count = 0;
	for (size_t i = 0; i < cap->parts.count; i++)
		if (parts[i].holder)
			add_use(cap, &parts[i]);
	/* A path that is lost stays beneath its head, since the head's trouble is about it. */
	for (size_t i = 0; i < cap->device_count; i++)
		if (cap->devices[i]->head)
			add_use(cap,
				&(struct cmdrec_part){ .device = cap->devices[i]->info.id,
						       .holder = cap->devices[i]->head->info.id });
	sort_parts(&cap->priv->uses_up, by_disk);
	sort_parts(&cap->priv->uses_down, by_holder);
}

/* A disk's partitions go before it does, and each is noticed at a tick of its own. */
uint64_t cmdrec_latest_ns(const struct cmdrec_capture *cap, const struct cmdrec_device *device)
{
	uint64_t removed_ns = device->info.removed_ns;

	return removed_ns ? removed_ns - MIN(removed_ns, 2 * NOTICE_NS) : cap->info.time_ns;
}

static bool has_ended(uint64_t ended_ns, uint64_t time_ns)
{
	return ended_ns && ended_ns < time_ns;
}

struct walk {
	const struct cmdrec_capture *cap;
	uint64_t time_ns;
	bool up;
	const struct cmdrec_device *narrowed; /* of this disk, only .partition is of interest */
	uint32_t partition;
	struct cmdrec_map seen;
	struct cmdrec_vector *layers;
	size_t *steps; /* if set, it counts the uses looked at, and LAYERS_MAX does not apply */
	bool out_of_memory;
};

/* The device at the far end of @use, if the walk is to go there. */
static const struct cmdrec_device *follow(const struct walk *walk, const struct cmdrec_part *use)
{
	const struct cmdrec_device *lower = cmdrec_device_by_id(walk->cap, use->device);
	const struct cmdrec_device *upper = cmdrec_device_by_id(walk->cap, use->holder);

	if (!lower || !upper || has_ended(use->ended_ns, walk->time_ns) ||
	    has_ended(upper->info.removed_ns, walk->time_ns) ||
	    (walk->time_ns != CMDREC_EVER && upper->info.first_ns > walk->time_ns + NOTICE_NS))
		return NULL;
	if (lower == walk->narrowed && use->number && use->number != walk->partition)
		return NULL;
	return walk->up ? upper : lower;
}

/* Adds the neighbours of @from that are new. Returns whether it has any, new or not. */
static bool add_neighbours(struct walk *walk, const struct cmdrec_device *from, uint32_t distance)
{
	const struct cmdrec_capture_private *priv = walk->cap->priv;
	const struct cmdrec_vector *vector = walk->up ? &priv->uses_up : &priv->uses_down;
	const struct cmdrec_part *uses = vector->data;
	uint32_t id = from->info.id;
	size_t i = walk->up ? find_part(vector, (struct cmdrec_part){ .device = id }, by_disk) :
			      find_part(vector, (struct cmdrec_part){ .holder = id }, by_holder);
	bool any = false;

	for (; i < vector->count && (walk->up ? uses[i].device : uses[i].holder) == id; i++) {
		const struct cmdrec_device *next = follow(walk, &uses[i]);
		struct cmdrec_layer *layer;

		any |= next != NULL;
		if (walk->steps)
			++*walk->steps;
		else if (any && walk->layers->count == LAYERS_MAX)
			break;
		if (!next || cmdrec_map_get(&walk->seen, next->index))
			continue;
		layer = cmdrec_vector_push(walk->layers, sizeof(*layer));
		if (layer)
			*layer = (struct cmdrec_layer){ next, from, uses[i].number, distance,
							false };
		walk->out_of_memory |= !layer || !cmdrec_map_add(&walk->seen, next->index, 1);
	}
	return any;
}

static bool walk_from(struct walk *walk, const struct cmdrec_device *start)
{
	walk->layers->count = 0;
	if (!walk->cap->priv->uses_up.count)
		return true;
	walk->out_of_memory = !cmdrec_map_add(&walk->seen, start->index, 1);
	add_neighbours(walk, start, 1);
	for (size_t i = 0; i < walk->layers->count && !walk->out_of_memory; i++) {
		struct cmdrec_layer layer = ((struct cmdrec_layer *)walk->layers->data)[i];

		layer.is_last = !add_neighbours(walk, layer.device, layer.distance + 1);
		((struct cmdrec_layer *)walk->layers->data)[i] = layer;
	}
	free(walk->seen.slots);
	return !walk->out_of_memory;
}

bool cmdrec_stack_above(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			uint32_t partition, uint64_t time_ns, struct cmdrec_vector *layers)
{
	return walk_from(&(struct walk){ .cap = cap,
					 .time_ns = time_ns,
					 .up = true,
					 .narrowed = partition ? cmdrec_disk_of(device) : NULL,
					 .partition = partition,
					 .layers = layers },
			 device);
}

bool cmdrec_stack_below(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			uint64_t time_ns, struct cmdrec_vector *layers)
{
	return walk_from(&(struct walk){ .cap = cap, .time_ns = time_ns, .layers = layers },
			 device);
}

bool cmdrec_stack_survey(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			 bool up, struct cmdrec_vector *layers, size_t *steps)
{
	*steps = 0;
	return walk_from(&(struct walk){ .cap = cap, .up = up, .layers = layers, .steps = steps },
			 device);
}

const struct cmdrec_part *cmdrec_next_partition(const struct cmdrec_capture *cap,
						const struct cmdrec_device *device,
						uint64_t time_ns, const struct cmdrec_part *last)
{
	const struct cmdrec_part *parts = cap->parts.data;
	uint32_t id = cmdrec_disk_of(device)->info.id;
	size_t i = last ? (size_t)(last - parts) + 1 :
			  find_part(&cap->parts, (struct cmdrec_part){ .device = id }, by_disk);

	for (; i < cap->parts.count && parts[i].device == id && !parts[i].holder; i++)
		if (parts[i].number && !has_ended(parts[i].ended_ns, time_ns))
			return &parts[i];
	return NULL;
}

/* No entry says when it began, so of two that cover a sector, the one that ended first was there. */
const struct cmdrec_part *cmdrec_partition_at(const struct cmdrec_capture *cap,
					      const struct cmdrec_device *device, uint64_t sector,
					      uint64_t time_ns)
{
	const struct cmdrec_part *part = NULL, *best = NULL;

	while ((part = cmdrec_next_partition(cap, device, time_ns, part)))
		if (sector >= part->start && sector - part->start < part->sectors &&
		    (!best || (part->ended_ns ?: CMDREC_NEVER) < (best->ended_ns ?: CMDREC_NEVER)))
			best = part;
	return best;
}

uint64_t cmdrec_sector_of(const struct cmdrec_device *device, uint64_t lba)
{
	uint64_t sector;

	if (__builtin_mul_overflow(lba, MAX(device->info.block_size / SECTOR_SIZE, 1), &sector))
		return UINT64_MAX;
	return sector;
}

char *cmdrec_partition_name(char buf[CMDREC_PARTITION_NAME_MAX], const struct cmdrec_device *device,
			    uint32_t number)
{
	size_t length = strlen(device->name);
	bool after_digit = length && isdigit((unsigned char)device->name[length - 1]);

	if (number)
		snprintf(buf, CMDREC_PARTITION_NAME_MAX, "%s%s%u", device->name,
			 after_digit ? "p" : "", number);
	else
		snprintf(buf, CMDREC_PARTITION_NAME_MAX, "%s", device->name);
	return buf;
}

/* @ranks leads from a device's id to its place in the walk. */
static int by_nearness(const void *a, const void *b, void *ranks)
{
	const struct cmdrec_mount *x = *(void *const *)a, *y = *(void *const *)b;

	return cmdrec_order(cmdrec_map_get(ranks, x->device), cmdrec_map_get(ranks, y->device)) ?:
		       cmdrec_order((uintptr_t)x, (uintptr_t)y);
}

static bool rank_layers(const struct cmdrec_device *start, const struct cmdrec_vector *layers,
			struct cmdrec_map *ranks)
{
	const struct cmdrec_layer *layer = layers->data;
	bool ok = cmdrec_map_add(ranks, start->info.id, 1);

	for (size_t i = 0; ok && i < layers->count; i++)
		ok = cmdrec_map_add(ranks, layer[i].device->info.id, i + 2);
	return ok;
}

static bool is_on_other_partition(const struct cmdrec_mount *mount,
				  const struct cmdrec_device *device, uint32_t partition)
{
	return partition && mount->partition && mount->partition != partition &&
	       (mount->device == device->info.id ||
		mount->device == cmdrec_disk_of(device)->info.id);
}

bool cmdrec_mounts_above(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			 uint32_t partition, uint64_t time_ns, struct cmdrec_vector *mounts)
{
	const struct cmdrec_mount *all = cap->mounts.data, **slot;
	struct cmdrec_vector layers = { 0 };
	struct cmdrec_map ranks = { 0 };
	bool ok;

	mounts->count = 0;
	if (!cap->mounts.count)
		return true;
	ok = cmdrec_stack_above(cap, device, partition, time_ns, &layers) &&
	     rank_layers(device, &layers, &ranks);
	for (size_t i = 0; ok && i < cap->mounts.count; i++) {
		if (!cmdrec_map_get(&ranks, all[i].device) ||
		    is_on_other_partition(&all[i], device, partition))
			continue;
		slot = cmdrec_vector_push(mounts, sizeof(*slot));
		ok = slot;
		if (ok)
			*slot = &all[i];
	}
	if (mounts->count)
		qsort_r(mounts->data, mounts->count, sizeof(*slot), by_nearness, &ranks);
	free(ranks.slots);
	free(layers.data);
	return ok;
}
