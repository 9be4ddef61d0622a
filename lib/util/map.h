/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A hash table from any number to one that is not 0. Zeros are an empty one; free(.slots) ends it. */
#ifndef CMDREC_LIB_MAP_H
#define CMDREC_LIB_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct cmdrec_map_slot {
	uint64_t key;
	uint32_t value;
};

struct cmdrec_map {
	struct cmdrec_map_slot *slots;
	size_t count, mask;
	uint64_t seed;
};

static inline uint64_t cmdrec_mix(uint64_t value)
{
	value *= 0x9e3779b97f4a7c15ULL;
	return (value ^ value >> 32) * 0x9e3779b97f4a7c15ULL >> 32;
}

static inline struct cmdrec_map_slot *cmdrec_map_slot(const struct cmdrec_map *map, uint64_t key)
{
	size_t at = cmdrec_mix(key + map->seed) & map->mask;

	while (map->slots[at].value && map->slots[at].key != key)
		at = (at + 1) & map->mask;
	return &map->slots[at];
}

/* 0 if it is not there. */
static inline uint32_t cmdrec_map_get(const struct cmdrec_map *map, uint64_t key)
{
	return map->slots ? cmdrec_map_slot(map, key)->value : 0;
}

/* @key is not there yet. False if out of memory. */
bool cmdrec_map_add(struct cmdrec_map *map, uint64_t key, uint32_t value);

#endif
