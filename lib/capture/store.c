// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory of a capture. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "capture/store.h"

#define HUGE_PAGE (2UL << 20)

struct cmdrec_chunk {
	struct cmdrec_chunk *older;
	size_t count, room;
	union cmdrec_cell cells[];
};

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

	if (!rec->note_number) {
		if (!cmdrec_vector_push(notes, sizeof(struct cmdrec_note))) {
			cap->priv->out_of_memory = true;
			return NULL;
		}
		cmdrec_writable(rec)->note_number = notes->count;
	}
	return cmdrec_note_at(cap, rec->note_number);
}

struct cmdrec_device *cmdrec_device_by_id(const struct cmdrec_capture *cap, uint32_t id)
{
	uint32_t number = cmdrec_map_get(&cap->priv->device_ids, id);

	return number ? cap->devices[number - 1] : NULL;
}

const struct cmdrec_device *cmdrec_device_of(const struct cmdrec_capture *cap,
					     const struct cmdrec_record *rec)
{
	if (cmdrec_note_of(cap, rec)->device)
		return cmdrec_note_of(cap, rec)->device;
	return rec->device || cmdrec_is_command(rec) ? cmdrec_device_by_id(cap, rec->device) : NULL;
}

bool cmdrec_device_is_redacted(const struct cmdrec_device *device)
{
	return cmdrec_stored(device)->redacted;
}

bool cmdrec_is_later_batch(const struct cmdrec_capture *cap)
{
	return cap->priv->batches;
}

bool cmdrec_out_of_memory(const struct cmdrec_capture *cap)
{
	return cap->priv->out_of_memory;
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
