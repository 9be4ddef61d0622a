// SPDX-License-Identifier: GPL-2.0-or-later
/* The sections of a capture. cmdrec_buffer.h has the rules. */
#include "device/cmdrec_watch.h"
#include "export/cmdrec_buffer.h"

/* The headers that go before and between this many cells, and room to move a section's tails to. */
static size_t framing(size_t cells)
{
	return (3 + 2 * (cells / CMDREC_SECTION_CELLS)) * sizeof(struct cmdrec_section) +
	       sizeof(struct cmdrec_ring_info) +
	       min_t(size_t, cells, CMDREC_SECTION_CELLS) * sizeof(struct cmdrec_tail);
}

u32 cmdrec_room(const struct cmdrec_buffer *buffer)
{
	size_t space = cmdrec_space(buffer);

	return space > framing(0) ? (space - framing(0)) / CMDREC_CELL_ROOM : 0;
}

/* Where the next section's payload will be, for one that is built in place. */
static void *next_payload(struct cmdrec_buffer *buffer)
{
	return buffer->data + buffer->length + sizeof(struct cmdrec_section);
}

/* Appends a section. Its @payload may have been gathered further on in the same buffer. */
void cmdrec_put_section(struct cmdrec_buffer *buffer, u32 type, const void *payload, u32 length)
{
	struct cmdrec_section *section = buffer->data + buffer->length;

	if (length && payload != section + 1)
		memmove(section + 1, payload, length);
	*section = (struct cmdrec_section){ type, length,
					    cmdrec_checksum(type, section + 1, length) };
	buffer->length += sizeof(*section) + length;
}

void cmdrec_read_info(struct cmdrec_info *info, u32 flags)
{
	union cmdrec_cell now;

	cmdrec_clock_read(&now);
	*info = cmdrec_root.info;
	info->time_ns = now.rec.time_ns;
	info->clocks = now.rec.anchor;
	info->flags |= flags;
}

/* The file's header and its first section, at the start of the buffer. */
void cmdrec_put_info(struct cmdrec_buffer *buffer, const struct cmdrec_info *info)
{
	static const struct cmdrec_file_header header = {
		.magic = CMDREC_CAPTURE_MAGIC,
		.version = CMDREC_CAPTURE_VERSION,
	};

	memcpy(buffer->data, &header, sizeof(header));
	buffer->length = sizeof(header);
	cmdrec_put_section(buffer, CMDREC_SEC_INFO, info, sizeof(*info));
}

/* What every capture begins with. The clock's oldest anchors give way where room is scarce. */
void cmdrec_put_start(struct cmdrec_buffer *buffer, const struct cmdrec_info *info)
{
	cmdrec_put_info(buffer, info);
	cmdrec_put_section(buffer, CMDREC_SEC_HOOKS, cmdrec_root.hooks,
			   cmdrec_root.hook_count * sizeof(cmdrec_root.hooks[0]));
	cmdrec_put_ring(buffer, &cmdrec_root.clock, CMDREC_RING_CLOCK, 0,
			cmdrec_room(buffer) < cmdrec_root.clock.capacity * 2 ? 16 : U32_MAX);
}

/* Appends one section of the parts from entry @next on. Returns false if there is no room. */
bool cmdrec_put_parts(struct cmdrec_buffer *buffer, unsigned int *next)
{
	u32 end = min(READ_ONCE(cmdrec_root.part_count), *next + CMDREC_SECTION_CELLS), count = 0;
	struct cmdrec_part *parts = next_payload(buffer);

	if (*next >= end)
		return true;
	if (cmdrec_space(buffer) < sizeof(struct cmdrec_section) + (end - *next) * sizeof(*parts))
		return false;
	for (; *next < end; ++*next) {
		const struct cmdrec_part *part = &cmdrec_root.parts[*next];

		/* A caller that lacks cmdrec_devices_lock must not keep one that is changing. */
		parts[count] = data_race(*part);
		smp_rmb(); /* pairs with the barriers in write_part() */
		count += parts[count].device && !memcmp(&parts[count], part, sizeof(*part));
	}
	if (count)
		cmdrec_put_section(buffer, CMDREC_SEC_PARTS, parts, count * sizeof(*parts));
	return true;
}

void cmdrec_put_waiters(struct cmdrec_buffer *buffer)
{
	struct cmdrec_waiter *waiters = next_payload(buffer);
	u32 count = 0;

	for (int i = 0; i < CMDREC_WAITERS_MAX; i++)
		count += cmdrec_waiter_read(i, &waiters[count]);
	if (count)
		cmdrec_put_section(buffer, CMDREC_SEC_WAITERS, waiters, count * sizeof(*waiters));
}

/* With a @complete_ns of 0, its rings are to say from when its history is complete. */
void cmdrec_put_device(struct cmdrec_buffer *buffer, const struct cmdrec_descriptor *dev,
		       u64 complete_ns)
{
	struct cmdrec_device_info *info = next_payload(buffer);

	cmdrec_device_report(dev, info);
	info->complete_ns = complete_ns;
	cmdrec_put_section(buffer, CMDREC_SEC_DEVICE, info, sizeof(*info));
}

union cmdrec_cell *cmdrec_cells(struct cmdrec_buffer *buffer, size_t capacity)
{
	return buffer->data + buffer->length + framing(capacity);
}

/*
 * Appends a section that has the words from @first to just before @end of each cell. The cells lie
 * further on in the same buffer, so each word is read before it can be overwritten.
 */
static __always_inline void put_column(struct cmdrec_buffer *buffer, u32 type,
				       const union cmdrec_cell *cells, u32 count, int first,
				       int end)
{
	u64 *payload = next_payload(buffer), *to = payload;

	for (const union cmdrec_cell *cell = cells; cell < cells + count; cell++) {
#pragma GCC unroll 12
		for (int i = first; i < end; i++)
			*to++ = cell->word[i];
	}
	cmdrec_put_section(buffer, type, payload, (to - payload) * sizeof(*to));
}

void cmdrec_put_cells(struct cmdrec_buffer *buffer, const union cmdrec_cell *cells, u32 count)
{
	while (count) {
		u32 some = min_t(u32, count, CMDREC_SECTION_CELLS);

		put_column(buffer, CMDREC_SEC_TAILS, cells, some, CMDREC_WORD_TAIL,
			   ARRAY_SIZE(cells->word));
		put_column(buffer, CMDREC_SEC_RECORDS, cells, some, 0, CMDREC_WORD_TAIL);
		cells += some;
		count -= some;
	}
}

/* Appends a ring, or its latest @most cells if it has more. To a reader it has then wrapped. */
void cmdrec_put_ring(struct cmdrec_buffer *buffer, const struct cmdrec_ring *ring,
		     enum cmdrec_ring_kind kind, u32 owner, u32 most)
{
	struct cmdrec_ring_info info = { kind, owner, cmdrec_ring_head(ring) };
	union cmdrec_cell *cells = cmdrec_cells(buffer, min(most, ring->capacity));
	u32 count;

	if (!info.head && kind != CMDREC_RING_CPU)
		return;
	if (most >= ring->capacity)
		count = cmdrec_ring_copy(ring, 0, cells, &info.head);
	else
		count = cmdrec_ring_copy_range(ring, info.head - min_t(u64, info.head, most),
					       info.head, cells);
	info.skipped = READ_ONCE(ring->skipped);
	cmdrec_put_section(buffer, CMDREC_SEC_RING, &info, sizeof(info));
	cmdrec_put_cells(buffer, cells, count);
}
