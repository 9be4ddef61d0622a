/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the reader does with a section once its checksum is right. */
#ifndef CMDREC_LIB_SECTIONS_H
#define CMDREC_LIB_SECTIONS_H

#include "capture/store.h"

/* The ring whose records are being read. */
struct cmdrec_ring_reader {
	struct cmdrec_ring_info info; /* .kind is 0 before the first, and if it is not known */
	bool started;		      /* .seq is that of a record */
	bool undated_gap; /* records are missing, and .complete_ns does not cover that yet */
	uint32_t hole;	  /* the most positions that are missing in a row, after the first record */
	uint32_t seq;
	uint64_t complete_ns;
	bool tails_lost;   /* those of the next section's records were damaged */
	size_t tail_count; /* of the section just read, which are for the next one's records */
	uint64_t tails[CMDREC_SECTION_MAX / sizeof(struct cmdrec_record)];
};

/* These return false for what the module could not have written. */
bool cmdrec_take_info(struct cmdrec_capture *cap, const void *payload, size_t length);
bool cmdrec_take_hooks(struct cmdrec_capture *cap, const void *payload, size_t length);
bool cmdrec_take_device(struct cmdrec_capture *cap, const void *payload, size_t length);
bool cmdrec_take_ring(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring,
		      const void *payload, size_t length);
bool cmdrec_take_waiters(struct cmdrec_capture *cap, const void *payload, size_t length);
bool cmdrec_take_parts(struct cmdrec_capture *cap, const void *payload, size_t length);
bool cmdrec_take_mount(struct cmdrec_capture *cap, const void *payload, size_t length);
bool cmdrec_take_tails(struct cmdrec_ring_reader *ring, const void *payload, size_t length);
/* Returns how many of the @count cells were refused. */
size_t cmdrec_take_records(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring,
			   const void *payload, size_t count);
void cmdrec_close_ring(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring);
bool cmdrec_ring_is_known(const struct cmdrec_ring_reader *ring);
/* Keeps a section of an unknown type for --format bin, if it may be copied. */
void cmdrec_keep_section(struct cmdrec_capture *cap, const struct cmdrec_section *section,
			 const void *payload);

/* sniff.c. It judges by this many bytes, if there are as many. */
#define CMDREC_SNIFF_SIZE 4096
bool cmdrec_begins_capture(const uint8_t *start, size_t size);
/* Says what an input is, from its start, when that is not a capture's. */
enum cmdrec_status cmdrec_refuse(const uint8_t *start, size_t size, struct cmdrec_error *err);
/* The same for what follows a capture's end. */
const char *cmdrec_trailing_words(const uint8_t *start, size_t size);

#endif
