/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Writing the capture format into memory. None of this sleeps, allocates or takes a lock. The
 * caller sees to it that there is room, except where a function says otherwise.
 */
#ifndef CMDREC_BUFFER_H
#define CMDREC_BUFFER_H

#include "device/cmdrec_device.h"

struct cmdrec_buffer {
	void *data;
	size_t size, length;
};

/* What a cell takes while it is being framed: itself, a copy of its tail, and a share of headers. */
#define CMDREC_CELL_ROOM (sizeof(union cmdrec_cell) + sizeof(struct cmdrec_tail) + 1)

/* The bytes that are free, and how many cells of one ring could be appended in them. */
static inline size_t cmdrec_space(const struct cmdrec_buffer *buffer)
{
	return buffer->size - buffer->length;
}

u32 cmdrec_room(const struct cmdrec_buffer *buffer);

void cmdrec_read_info(struct cmdrec_info *info, u32 flags);
void cmdrec_put_section(struct cmdrec_buffer *buffer, u32 type, const void *payload, u32 length);
void cmdrec_put_info(struct cmdrec_buffer *buffer, const struct cmdrec_info *info);
void cmdrec_put_start(struct cmdrec_buffer *buffer, const struct cmdrec_info *info);
void cmdrec_put_waiters(struct cmdrec_buffer *buffer);
bool cmdrec_put_parts(struct cmdrec_buffer *buffer, unsigned int *next);
void cmdrec_put_device(struct cmdrec_buffer *buffer, const struct cmdrec_descriptor *dev,
		       u64 complete_ns);

/* Cells are gathered where cmdrec_cells() says, and cmdrec_put_cells() then frames them. */
union cmdrec_cell *cmdrec_cells(struct cmdrec_buffer *buffer, size_t capacity);
void cmdrec_put_cells(struct cmdrec_buffer *buffer, const union cmdrec_cell *cells, u32 count);
void cmdrec_put_ring(struct cmdrec_buffer *buffer, const struct cmdrec_ring *ring,
		     enum cmdrec_ring_kind kind, u32 owner, u32 most);

#endif
