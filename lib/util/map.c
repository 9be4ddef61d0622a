// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdlib.h>
#include <sys/random.h>

#include "util/map.h"

static bool map_grow(struct cmdrec_map *map)
{
	struct cmdrec_map grown = { .count = map->count, .mask = map->mask << 1 | 63 };

	grown.slots = calloc(grown.mask + 1, sizeof(*grown.slots));
	if (!grown.slots)
		return false;
	/* So that no file can be made whose keys all collide. */
	if (getrandom(&grown.seed, sizeof(grown.seed), GRND_NONBLOCK) < 0)
		grown.seed = (uintptr_t)grown.slots;
	for (size_t i = 0; map->slots && i <= map->mask; i++)
		if (map->slots[i].value)
			*cmdrec_map_slot(&grown, map->slots[i].key) = map->slots[i];
	free(map->slots);
	*map = grown;
	return true;
}

bool cmdrec_map_add(struct cmdrec_map *map, uint64_t key, uint32_t value)
{
	if (map->count >= map->mask / 4 && !map_grow(map))
		return false;
	*cmdrec_map_slot(map, key) = (struct cmdrec_map_slot){ key, value };
	map->count++;
	return true;
}
