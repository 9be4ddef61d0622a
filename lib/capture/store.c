// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory of a capture. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "capture/store.h"

#define BLOCK_SIZE (2UL << 20) /* a huge page */

void *cmdrec_store_push(struct cmdrec_capture *cap, struct cmdrec_vector *vector, size_t size)
{
	void *element = cmdrec_vector_push(vector, size);

	cap->out_of_memory |= !element;
	return element;
}

union cmdrec_cell *cmdrec_store_cells(struct cmdrec_capture *cap, size_t count)
{
	struct cmdrec_capture_private *priv = cap->priv;
	size_t size = count * sizeof(union cmdrec_cell);

	if (!priv->blocks.count || priv->block_used + size > BLOCK_SIZE) {
		void **block = cmdrec_store_push(cap, &priv->blocks, sizeof(*block));

		if (!block || posix_memalign(block, BLOCK_SIZE, BLOCK_SIZE)) {
			cap->out_of_memory = true;
			return NULL;
		}
		/* Faulting in small pages takes much of the time to read a large capture. */
		if (priv->blocks.count > 1)
			madvise(*block, BLOCK_SIZE, MADV_HUGEPAGE);
		priv->block = *block;
		priv->block_used = 0;
	}
	priv->block_used += size;
	return (union cmdrec_cell *)(priv->block + priv->block_used - size);
}

struct cmdrec_note *cmdrec_note(struct cmdrec_capture *cap, const struct cmdrec_record *rec)
{
	struct cmdrec_vector *notes = &cap->priv->notes;

	if (!rec->note_number) {
		if (!cmdrec_store_push(cap, notes, sizeof(struct cmdrec_note)))
			return NULL;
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

const struct cmdrec_detail *cmdrec_detail_of(const struct cmdrec_capture *cap,
					     const struct cmdrec_record *rec)
{
	return cmdrec_note_of(cap, rec)->detail;
}

uint64_t cmdrec_last_ns(const struct cmdrec_capture *cap, const struct cmdrec_record *rec)
{
	const struct cmdrec_detail *detail = cmdrec_detail_of(cap, rec);

	if (!detail || rec->outcome == CMDREC_IN_FLIGHT)
		return cmdrec_end_ns(rec);
	return cmdrec_end_ns(rec) + (uint64_t)cmdrec_cell_of(detail)->detail_tail.ended_us * 1000;
}

uint32_t cmdrec_skipped_before(const struct cmdrec_capture *cap, const struct cmdrec_record *rec)
{
	const struct cmdrec_detail *detail = cmdrec_detail_of(cap, rec);

	if (!detail)
		return 0;
	return cmdrec_cell_of(detail)->detail_tail.skipped - cmdrec_note_of(cap, rec)->counted;
}

void cmdrec_count_skipped(struct cmdrec_capture *cap, size_t records)
{
	cap->priv->skipped += records; /* for any INFO section that replaces this one */
	cap->info.losses[CMDREC_LOSS_SKIPPED] += records;
}

void cmdrec_store_empty(struct cmdrec_capture *cap)
{
	struct cmdrec_capture_private *priv = cap->priv;

	while (priv->blocks.count)
		free(((void **)priv->blocks.data)[--priv->blocks.count]);
	priv->unknown.count = 0;
	priv->entries.count = 0;
	priv->details.count = 0;
	priv->notes.count = 0;
	cmdrec_log_clear(&cap->log);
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
	free(priv->blocks.data);
	free(priv->unknown.data);
	free(priv->devices.data);
	free(priv->device_ids.slots);
	free(priv->wwids.slots);
	free(priv->portals.slots);
	free(priv->remotes.slots);
	free(priv->uses_up.data);
	free(priv->uses_down.data);
	cmdrec_strings_free(&priv->secrets);
	free(priv->recent);
	free(priv->strings);
	free(cap->anchors.data);
	free(cap->unknown_sections.data);
	cmdrec_forget_mounts(cap);
	free(cap->mounts.data);
	free(cap->parts.data);
	free(cap->waiters);
	free(cap->hooks);
	free(cap);
}
