// SPDX-License-Identifier: GPL-2.0-or-later
/* Frames sections, and gathers cells into them. */
#include "capture/writer.h"

void cmdrec_write_header(struct cmdrec_out *out)
{
	static const struct cmdrec_file_header header = {
		.magic = CMDREC_CAPTURE_MAGIC,
		.version = CMDREC_CAPTURE_VERSION,
	};

	cmdrec_put(out, &header, sizeof(header));
}

void cmdrec_write_section(struct cmdrec_out *out, uint32_t type, const void *payload,
			  uint32_t length)
{
	struct cmdrec_section section = { type, length, cmdrec_checksum(type, payload, length) };

	cmdrec_put(out, &section, sizeof(section));
	if (length)
		cmdrec_put(out, payload, length);
}

void cmdrec_write_ring(struct cmdrec_ring_writer *ring, struct cmdrec_out *out,
		       const struct cmdrec_ring_info *info)
{
	ring->out = out;
	ring->has_tails = false;
	ring->count = 0;
	cmdrec_write_section(out, CMDREC_SEC_RING, info, sizeof(*info));
}

void cmdrec_write_cell(struct cmdrec_ring_writer *ring, const union cmdrec_cell *cell)
{
	ring->records[ring->count] = cell->rec;
	ring->tails[ring->count] = cell->word[CMDREC_WORD_TAIL];
	ring->has_tails |= cell->word[CMDREC_WORD_TAIL] != 0;
	if (++ring->count == CMDREC_SECTION_CELLS)
		cmdrec_write_ring_end(ring);
}

void cmdrec_write_ring_end(struct cmdrec_ring_writer *ring)
{
	if (ring->has_tails)
		cmdrec_write_section(ring->out, CMDREC_SEC_TAILS, ring->tails,
				     ring->count * sizeof(*ring->tails));
	if (ring->count)
		cmdrec_write_section(ring->out, CMDREC_SEC_RECORDS, ring->records,
				     ring->count * sizeof(*ring->records));
	ring->count = 0;
	ring->has_tails = false;
}
