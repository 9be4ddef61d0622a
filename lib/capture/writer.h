/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Writes the capture format. A failed write is left in the cmdrec_out. */
#ifndef CMDREC_LIB_WRITER_H
#define CMDREC_LIB_WRITER_H

#include "capture/capture.h"
#include "util/out.h"

void cmdrec_write_header(struct cmdrec_out *out);
/* @length is a multiple of 8, and at most CMDREC_SECTION_MAX. */
void cmdrec_write_section(struct cmdrec_out *out, uint32_t type, const void *payload,
			  uint32_t length);

/* The sections for what @cap holds beside records. @wanted is by device index, or NULL for all. */
void cmdrec_write_context(struct cmdrec_out *out, const struct cmdrec_capture *cap,
			  const bool *wanted);

/* One RING section, then as many RECORDS sections as its cells need. */
struct cmdrec_ring_writer {
	struct cmdrec_out *out;
	uint32_t count;
	bool has_tails; /* some of these are not zero */
	struct cmdrec_record records[CMDREC_SECTION_CELLS];
	uint64_t tails[CMDREC_SECTION_CELLS];
};

void cmdrec_write_ring(struct cmdrec_ring_writer *ring, struct cmdrec_out *out,
		       const struct cmdrec_ring_info *info);
/* Copies @cell as it is: .seq is the caller's to set. */
void cmdrec_write_cell(struct cmdrec_ring_writer *ring, const union cmdrec_cell *cell);
void cmdrec_write_ring_end(struct cmdrec_ring_writer *ring);

#endif
