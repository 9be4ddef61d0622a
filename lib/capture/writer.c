// SPDX-License-Identifier: GPL-2.0-or-later
/* Frames sections, and gathers cells into them. */
#include <string.h>

#include "capture/writer.h"

void cmdrec_write_header(struct cmdrec_out *out)
{
	static const struct cmdrec_file_header header = {
		.magic = CMDREC_CAPTURE_MAGIC,
		.version = CMDREC_CAPTURE_VERSION,
	};

	cmdrec_put(out, &header, sizeof(header));
}

void cmdrec_write_section(struct cmdrec_out *out, enum cmdrec_section_type type,
			  const void *payload, uint32_t length)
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
	ring->count = 0;
	cmdrec_write_section(out, CMDREC_SEC_RING, info, sizeof(*info));
}

void cmdrec_write_cell(struct cmdrec_ring_writer *ring, const void *cell)
{
	memcpy(&ring->cells[ring->count++], cell, sizeof(ring->cells[0]));
	if (ring->count == CMDREC_SECTION_CELLS)
		cmdrec_write_ring_end(ring);
}

void cmdrec_write_ring_end(struct cmdrec_ring_writer *ring)
{
	if (ring->count)
		cmdrec_write_section(ring->out, CMDREC_SEC_RECORDS, ring->cells,
				     ring->count * sizeof(ring->cells[0]));
	ring->count = 0;
}
