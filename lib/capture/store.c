// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory of a capture. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>

#include "capture/store.h"

#define HUGE_PAGE (2UL << 20)

struct cmdrec_chunk {
	struct cmdrec_chunk *older;
	size_t count, room;
	union cmdrec_cell cells[];
};

enum cmdrec_status cmdrec_fail(struct cmdrec_error *err, enum cmdrec_status status,
			       const char *format, ...)
{
	char text[sizeof(err->text)]; /* the old text may be one of the arguments */
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	memcpy(err->text, text, strlen(text) + 1);
	return status;
}

void *cmdrec_vector_room(struct cmdrec_vector *vector, size_t more, size_t size)
{
	if (!vector->data || vector->room - vector->count < more) {
		size_t room = cmdrec_max(vector->count + more, 2 * vector->room + 16);
		void *data = reallocarray(vector->data, room, size);

		if (!data)
			return NULL;
		vector->data = data;
		vector->room = room;
	}
	return (char *)vector->data + vector->count * size;
}

void *cmdrec_vector_push(struct cmdrec_vector *vector, size_t size)
{
	void *element = cmdrec_vector_room(vector, 1, size);

	if (!element)
		return NULL;
	vector->count++;
	return memset(element, 0, size);
}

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

/* Page faults would cost as much as all the parsing, so all but a small capture ask for few. */
static struct cmdrec_chunk *chunk_create(struct cmdrec_chunk *older)
{
	size_t size = older ? 4 * HUGE_PAGE : 4 * CMDREC_SECTION_MAX;
	struct cmdrec_chunk *chunk = older ? aligned_alloc(HUGE_PAGE, size) : malloc(size);

	if (!chunk)
		return NULL;
	if (older)
		madvise(chunk, size, MADV_HUGEPAGE);
	chunk->older = older;
	chunk->count = 0;
	chunk->room = (size - sizeof(*chunk)) / sizeof(chunk->cells[0]);
	return chunk;
}

union cmdrec_cell *cmdrec_store_cells(struct cmdrec_capture *cap, const void *cells, size_t count)
{
	struct cmdrec_chunk *chunk = cap->priv->chunks;

	if (!chunk || chunk->room - chunk->count < count) {
		chunk = chunk_create(chunk);
		if (!chunk) {
			cap->priv->out_of_memory = true;
			return NULL;
		}
		cap->priv->chunks = chunk;
	}
	chunk->count += count;
	return memcpy(&chunk->cells[chunk->count - count], cells, count * sizeof(chunk->cells[0]));
}

struct cmdrec_note *cmdrec_note(struct cmdrec_capture *cap, const struct cmdrec_record *rec)
{
	struct cmdrec_vector *notes = &cap->priv->notes;

	if (!rec->seq) {
		if (!cmdrec_vector_push(notes, sizeof(struct cmdrec_note))) {
			cap->priv->out_of_memory = true;
			return NULL;
		}
		cmdrec_writable(rec)->seq = notes->count;
	}
	return cmdrec_note_at(cap, rec->seq);
}

void cmdrec_store_empty(struct cmdrec_capture *cap)
{
	struct cmdrec_capture_private *priv = cap->priv;

	while (priv->chunks) {
		struct cmdrec_chunk *older = priv->chunks->older;

		free(priv->chunks);
		priv->chunks = older;
	}
	priv->entries.count = 0;
	priv->details.count = 0;
	priv->notes.count = 0;
	cap->count = 0;
}

struct cmdrec_capture *cmdrec_capture_create(void)
{
	struct {
		struct cmdrec_capture cap;
		struct cmdrec_capture_private priv;
	} *both = calloc(1, sizeof(*both));

	if (!both)
		return NULL;
	both->cap.priv = &both->priv;
	return &both->cap;
}

void cmdrec_capture_free(struct cmdrec_capture *cap)
{
	struct cmdrec_capture_private *priv;

	if (!cap)
		return;
	priv = cap->priv;
	cmdrec_store_empty(cap);
	for (size_t i = 0; i < cap->device_count; i++) {
		free(cmdrec_stored(cap->devices[i])->strings);
		free(cap->devices[i]);
	}
	free(priv->entries.data);
	free(priv->details.data);
	free(priv->notes.data);
	free(priv->anchors.data);
	free(priv->devices.data);
	free(priv->device_ids.slots);
	free(priv->wwids.slots);
	free(priv->recent);
	free(priv->strings);
	free(cap->hooks);
	free(cap);
}
