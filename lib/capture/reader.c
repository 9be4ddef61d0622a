// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Finds the sections in a run of untrusted bytes. After damage it looks, byte by byte, for the
 * next section whose checksum is right. docs/format.md states the limits.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "capture/sections.h"
#include "capture/stack.h"
#include "capture/stream.h"

#define MIB (1ULL << 20)

#define RECORDS_MAX	  (1ULL << 30)
#define BATCH_MAX	  (1ULL << 20) /* records; a longer batch of a stream is split */
#define REFUSED_MAX	  4096	       /* records and sections that no module wrote */
#define SKIPPED_MAX	  (16 * MIB)   /* of damage */
#define SEARCH_MAX	  (256 * MIB)  /* of checksums that fail, in search of a section */
#define UNKNOWN_MAX	  (64 * MIB)
#define OVERHEAD_MAX	  (96 * MIB) /* of sections other than RECORDS */
#define OVERHEAD_PER_BYTE 16	     /* more, for each byte of records */
#define COPIES_MAX	  64	     /* of one RECORDS section */
#define COPY_SLOTS	  4096

#define PLAUSIBLE_TYPE_MAX 15

#define READ_SIZE (2 * CMDREC_SECTION_MAX)

enum phase {
	AT_HEADER,
	AT_SECTIONS,
	AT_END,
	STOPPED
};

struct cmdrec_reader {
	struct cmdrec_capture *cap;
	struct cmdrec_ring_reader ring;
	cmdrec_batch_fn *batch;
	void *context;
	uint64_t missed; /* as the batch function was last told */

	enum phase phase;
	enum cmdrec_status status;
	struct cmdrec_error error; /* the first damage, or why it stopped */

	uint64_t offset;		 /* in the input, of buf[start] */
	uint64_t gap;			 /* bytes skipped since the last good section */
	struct cmdrec_section gap_start; /* what stood where the next header should have */
	bool had_gaps, was_damaged;	 /* before that */
	uint64_t records, refused, skipped, searched, unknown, overhead;
	struct {
		uint64_t checksum;
		uint32_t count;
	} copies[COPY_SLOTS];

	size_t start, end;
	uint8_t buf[sizeof(struct cmdrec_section) + CMDREC_SECTION_MAX + READ_SIZE];
};

static void stop_reading(struct cmdrec_reader *reader, const char *cause)
{
	bool usable = reader->cap->info.hz; /* without the first INFO, there is nothing to show */

	reader->status = cmdrec_fail(&reader->error, usable ? CMDREC_DAMAGED : CMDREC_FAILED,
				     "%s; %s", cause,
				     usable ? "only what came before was read" :
					      "nothing can be read, so copy it again");
	reader->cap->damaged = true;
	reader->cap->priv->has_gaps = true;
	reader->phase = STOPPED;
}

static void stop(struct cmdrec_reader *reader, const char *cause)
{
	struct cmdrec_error where;

	cmdrec_fail(&where, CMDREC_FAILED, "%s at byte %" PRIu64, cause, reader->offset);
	stop_reading(reader, where.text);
}

static void note_damage(struct cmdrec_reader *reader, const char *cause)
{
	if (!reader->cap->info.hz) {
		stop(reader, "damaged in its first section,");
		return;
	}
	if (reader->status == CMDREC_DONE)
		reader->status = cmdrec_fail(&reader->error, CMDREC_DAMAGED,
					     "%s at byte %" PRIu64
					     "; the rest was read, but copy it again if you can",
					     cause, reader->offset);
	reader->cap->damaged = true;
	reader->cap->priv->has_gaps = true;
}

static void refuse(struct cmdrec_reader *reader, size_t count, const char *cause)
{
	reader->refused += count;
	if (reader->refused > REFUSED_MAX)
		stop(reader, "damaged: over 4096 invalid records and sections,");
	else if (count)
		note_damage(reader, cause);
}

static void advance(struct cmdrec_reader *reader, size_t size)
{
	reader->start += size;
	reader->offset += size;
}

static bool check_memory(struct cmdrec_reader *reader)
{
	if (!reader->cap->out_of_memory)
		return true;
	reader->status = cmdrec_fail(&reader->error, CMDREC_FAILED,
				     "out of memory; reading takes 1.5 times the capture's size");
	reader->phase = STOPPED;
	return false;
}

static void close_batch(struct cmdrec_reader *reader)
{
	struct cmdrec_capture *cap = reader->cap;
	uint64_t missed = MAX(cap->info.losses[CMDREC_LOSS_STREAM], reader->missed);
	struct cmdrec_error err = { "" };
	enum cmdrec_status status;

	cmdrec_merge(cap);
	if (!check_memory(reader))
		return;
	status = reader->batch(reader->context, cap, missed - reader->missed, &err);
	if (status != CMDREC_DONE) {
		reader->status = status;
		reader->error = err;
		reader->phase = STOPPED;
		reader->batch = NULL;
	}
	reader->missed = missed;
	reader->records = 0;
	reader->overhead = 0;
	reader->unknown = 0;
	cap->later_batch = true;
	cmdrec_store_empty(cap);
}

/* A record is in a few rings at most. Far more copies are what a compression bomb is made of. */
static bool is_repeated(struct cmdrec_reader *reader, uint64_t checksum)
{
	size_t slot = cmdrec_mix(checksum) % COPY_SLOTS;

	if (reader->copies[slot].checksum != checksum) {
		reader->copies[slot].checksum = checksum;
		reader->copies[slot].count = 0;
	}
	return ++reader->copies[slot].count > COPIES_MAX;
}

static void take_records(struct cmdrec_reader *reader, const struct cmdrec_section *section,
			 const void *payload)
{
	size_t count = section->length / sizeof(struct cmdrec_record);

	if (!count || section->length % sizeof(struct cmdrec_record) || !reader->ring.info.kind) {
		refuse(reader, 1, "damaged: records without a ring");
	} else if (!cmdrec_ring_is_known(&reader->ring)) {
		reader->unknown += sizeof(*section) + section->length;
		cmdrec_count_skipped(reader->cap, count);
	} else if (is_repeated(reader, section->checksum)) {
		stop(reader, "damaged: the same records over and over,");
	} else if (reader->records + count > RECORDS_MAX) {
		stop(reader, "past the limit of 2^30 records");
	} else {
		reader->records += count;
		refuse(reader, cmdrec_take_records(reader->cap, &reader->ring, payload, count),
		       "damaged: an invalid record in the section");
		if (reader->batch && reader->records >= BATCH_MAX)
			close_batch(reader);
	}
}

static bool take_info(struct cmdrec_reader *reader, const void *payload, size_t length)
{
	bool first = !reader->cap->info.hz;

	if (!cmdrec_take_info(reader->cap, payload, length))
		return false;
	if (!first && reader->batch)
		close_batch(reader);
	return true;
}

static bool take_other(struct cmdrec_reader *reader, const struct cmdrec_section *section,
		       const void *payload)
{
	switch (section->type) {
	case CMDREC_SEC_INFO:
		return take_info(reader, payload, section->length);
	case CMDREC_SEC_HOOKS:
		return cmdrec_take_hooks(reader->cap, payload, section->length);
	case CMDREC_SEC_DEVICE:
		return cmdrec_take_device(reader->cap, payload, section->length);
	case CMDREC_SEC_RING:
		return cmdrec_take_ring(reader->cap, &reader->ring, payload, section->length);
	case CMDREC_SEC_TAILS:
		return cmdrec_take_tails(&reader->ring, payload, section->length);
	case CMDREC_SEC_WAITERS:
		return cmdrec_take_waiters(reader->cap, payload, section->length);
	case CMDREC_SEC_PARTS:
		return cmdrec_take_parts(reader->cap, payload, section->length);
	case CMDREC_SEC_MOUNT:
		return cmdrec_take_mount(reader->cap, payload, section->length);
	case CMDREC_SEC_LOG:
		return cmdrec_take_log(reader->cap, payload, section->length);
	case CMDREC_SEC_END:
		reader->phase = AT_END;
		return true;
	default:
		reader->unknown += sizeof(*section) + section->length;
		cmdrec_keep_section(reader->cap, section, payload);
		return true;
	}
}

static void take_section(struct cmdrec_reader *reader, const struct cmdrec_section *section,
			 const void *payload)
{
	if (!reader->cap->info.hz && section->type != CMDREC_SEC_INFO &&
	    section->type <= CMDREC_SEC_END) {
		note_damage(reader, "damaged");
	} else if (section->type == CMDREC_SEC_RECORDS) {
		take_records(reader, section, payload);
	} else {
		reader->overhead += sizeof(*section) + section->length;
		refuse(reader, !take_other(reader, section, payload),
		       "damaged: an invalid section");
	}
	if (section->type != CMDREC_SEC_TAILS)
		reader->ring.tail_count = 0;
	reader->ring.tails_lost = false;
	if (reader->phase == STOPPED || !check_memory(reader))
		return;
	if (reader->unknown > UNKNOWN_MAX)
		stop(reader, "past the limit of 64 MiB of unknown sections");
	else if (reader->overhead >
		 OVERHEAD_MAX + reader->records * sizeof(struct cmdrec_record) * OVERHEAD_PER_BYTE)
		stop(reader, "past the limit of 96 MiB of sections that hold no records");
}

/* Whether the damaged stretch was the TAILS section of @next, and nothing more. */
static bool gap_was_tails(const struct cmdrec_reader *reader, const struct cmdrec_section *next)
{
	size_t length = next->length / sizeof(struct cmdrec_record) * sizeof(struct cmdrec_tail);

	if (next->type != CMDREC_SEC_RECORDS || reader->gap != sizeof(*next) + length)
		return false;
	/* If its type was hit, go by its length, unless another section could have had that. */
	return reader->gap_start.type == CMDREC_SEC_TAILS ||
	       (reader->gap_start.length == length && length != sizeof(struct cmdrec_ring_info) &&
		length % sizeof(struct cmdrec_record));
}

/* No record is missing, so the capture's window stands. */
static void lose_tails(struct cmdrec_reader *reader)
{
	reader->ring.tails_lost = true;
	reader->cap->priv->has_gaps = reader->had_gaps;
	if (!reader->was_damaged)
		cmdrec_fail(&reader->error, CMDREC_DAMAGED,
			    "damaged at byte %" PRIu64
			    ", where some commands' waits were; copy it again if you can",
			    reader->offset - reader->gap);
}

/*
 * Decides whose the records after a damaged stretch are. Unless it has the size of one RECORDS
 * section, it may have held a RING section. That does no harm between two rings, whose records are
 * read alike, but the table's are read differently, and so are refused until the next RING.
 */
static void close_gap(struct cmdrec_reader *reader, const struct cmdrec_section *next)
{
	struct cmdrec_ring_reader *ring = &reader->ring;

	if (gap_was_tails(reader, next)) {
		lose_tails(reader);
	} else if (reader->gap % sizeof(struct cmdrec_record) != sizeof(struct cmdrec_section)) {
		if (ring->info.kind == CMDREC_RING_TABLE)
			ring->info.kind = 0;
		ring->started = false;
	}
	ring->tail_count = 0;
	reader->gap = 0;
}

static void skip_byte(struct cmdrec_reader *reader)
{
	if (!reader->gap) {
		memcpy(&reader->gap_start, reader->buf + reader->start, sizeof(reader->gap_start));
		reader->had_gaps = reader->cap->priv->has_gaps;
		reader->was_damaged = reader->status != CMDREC_DONE;
		note_damage(reader, "damaged: a section fails its checksum");
	}
	reader->gap++;
	if (++reader->skipped > SKIPPED_MAX || reader->searched > SEARCH_MAX)
		stop(reader, "damaged: no section found for a long way,");
	advance(reader, 1);
}

/* In a search, a type that no release is likely to have is not worth a checksum. */
static bool is_plausible(uint32_t type)
{
	return type <= PLAUSIBLE_TYPE_MAX || type == CMDREC_SEC_TAILS;
}

/* Returns false if it needs more bytes. At the end of the input, no length is waited for. */
static bool parse_section(struct cmdrec_reader *reader, bool last)
{
	const uint8_t *payload = reader->buf + reader->start + sizeof(struct cmdrec_section);
	size_t have = reader->end - reader->start;
	struct cmdrec_section section;

	if (have < sizeof(section))
		return false;
	memcpy(&section, reader->buf + reader->start, sizeof(section));
	if (cmdrec_begins_capture(reader->buf + reader->start, have)) {
		/* Its records would pass for those of this machine's devices. */
		stop(reader, "cut short, and another capture begins");
	} else if (!section.type || section.length % 8 || section.length > CMDREC_SECTION_MAX ||
		   (reader->gap && !is_plausible(section.type))) {
		skip_byte(reader);
	} else if (have - sizeof(section) < section.length) {
		if (!last)
			return false;
		skip_byte(reader);
	} else if (cmdrec_checksum(section.type, payload, section.length) != section.checksum) {
		reader->searched += section.length;
		skip_byte(reader);
	} else {
		if (reader->gap)
			close_gap(reader, &section);
		take_section(reader, &section, payload);
		advance(reader, sizeof(section) + section.length);
	}
	return true;
}

static void parse_header(struct cmdrec_reader *reader, bool last)
{
	static const struct cmdrec_file_header good = { .magic = CMDREC_CAPTURE_MAGIC };
	struct cmdrec_file_header header;
	size_t have = reader->end;

	if (memcmp(reader->buf, good.magic, MIN(have, sizeof(good.magic))) != 0 || !have) {
		if (have >= CMDREC_SNIFF_SIZE || last) {
			reader->status = cmdrec_refuse(reader->buf, have, &reader->error);
			reader->phase = STOPPED;
		}
		return;
	}
	if (have < sizeof(header))
		return;
	memcpy(&header, reader->buf, sizeof(header));
	advance(reader, sizeof(header));
	reader->phase = AT_SECTIONS;
	if (!header.version) {
		stop(reader, "damaged: no format version");
	} else if (header.version > CMDREC_CAPTURE_VERSION) {
		reader->status = cmdrec_fail(
			&reader->error, CMDREC_FAILED,
			"a capture in format %u, newer than this program's %u; use a newer cmdrec",
			header.version, CMDREC_CAPTURE_VERSION);
		reader->phase = STOPPED;
	}
}

/* Bytes after END are damage. But every section has been read, so the capture's window stands. */
static void parse_trailing(struct cmdrec_reader *reader, bool last)
{
	size_t have = reader->end - reader->start;

	if (!have || (have < CMDREC_SNIFF_SIZE && !last))
		return;
	if (reader->status == CMDREC_DONE)
		reader->status =
			cmdrec_fail(&reader->error, CMDREC_DAMAGED,
				    "trailing data after the capture's end at byte %" PRIu64 "; %s",
				    reader->offset,
				    cmdrec_trailing_words(reader->buf + reader->start, have));
	reader->cap->damaged = true;
	reader->phase = STOPPED;
}

static void parse(struct cmdrec_reader *reader, bool last)
{
	if (reader->phase == AT_HEADER)
		parse_header(reader, last);
	while (reader->phase == AT_SECTIONS && parse_section(reader, last))
		;
	if (reader->phase == AT_END)
		parse_trailing(reader, last);
	reader->end -= reader->start;
	memmove(reader->buf, reader->buf + reader->start, reader->end);
	reader->start = 0;
}

static enum cmdrec_status status_so_far(const struct cmdrec_reader *reader,
					struct cmdrec_error *err)
{
	if (reader->phase != STOPPED)
		return CMDREC_DONE;
	*err = reader->error;
	return reader->status;
}

struct cmdrec_reader *cmdrec_reader_create(cmdrec_batch_fn *batch, void *context)
{
	struct cmdrec_reader *reader = calloc(1, sizeof(*reader));

	if (!reader)
		return NULL;
	reader->cap = cmdrec_capture_create();
	if (!reader->cap) {
		free(reader);
		return NULL;
	}
	reader->batch = batch;
	reader->context = context;
	reader->cap->priv->following = batch;
	return reader;
}

void cmdrec_reader_destroy(struct cmdrec_reader *reader)
{
	if (reader)
		cmdrec_capture_free(reader->cap);
	free(reader);
}

enum cmdrec_status cmdrec_reader_feed(struct cmdrec_reader *reader, const void *data, size_t size,
				      struct cmdrec_error *err)
{
	for (size_t done = 0; done < size && reader->phase != STOPPED;) {
		size_t piece = MIN(size - done, READ_SIZE);

		memcpy(reader->buf + reader->end, (const char *)data + done, piece);
		reader->end += piece;
		done += piece;
		parse(reader, false);
	}
	return status_so_far(reader, err);
}

enum cmdrec_status cmdrec_reader_flush(struct cmdrec_reader *reader, struct cmdrec_error *err)
{
	if (reader->batch && reader->cap->info.hz && reader->phase != STOPPED)
		close_batch(reader);
	return status_so_far(reader, err);
}

/* What seemed the start of a cut section may be a damaged length, with whole sections after it. */
static void parse_rest(struct cmdrec_reader *reader)
{
	uint64_t size = reader->offset + reader->end;
	bool only_cut = reader->status == CMDREC_DONE;

	parse(reader, true);
	/* A stop has its message already, but one in the first section may be only a cut. */
	if (reader->phase == AT_END ||
	    (reader->phase == STOPPED &&
	     (reader->cap->info.hz || reader->offset < sizeof(struct cmdrec_file_header))))
		return;
	/* If not all that was skipped is at the end, a good section followed a bad one. */
	only_cut &= reader->skipped == reader->gap;
	if (only_cut && reader->cap->info.flags & CMDREC_INFO_STREAM) {
		/* All that was written before its last INFO is here. */
		reader->status = cmdrec_fail(&reader->error, CMDREC_DAMAGED,
					     "a stream, cut at byte %" PRIu64 " as streams are",
					     size);
		reader->cap->damaged = true;
		reader->cap->priv->has_gaps = false;
		return;
	}
	reader->offset = size;
	stop(reader, only_cut ? "cut short" : "damaged, and with no end");
}

enum cmdrec_status cmdrec_reader_finish(struct cmdrec_reader *reader,
					struct cmdrec_capture **result, struct cmdrec_error *err)
{
	struct cmdrec_capture *cap = reader->cap;

	if (result)
		*result = NULL;
	if (reader->phase != STOPPED)
		parse_rest(reader);
	cmdrec_close_ring(cap, &reader->ring);
	if (reader->status == CMDREC_DONE && cap->priv->has_holes)
		note_damage(reader, "damaged: a ring lacks records, in a capture that ends");
	if (reader->status == CMDREC_DONE && cap->info.flags & CMDREC_INFO_DAMAGED) {
		reader->status =
			cmdrec_fail(&reader->error, CMDREC_DAMAGED,
				    "made from damaged or cut input; records may be missing");
		cap->damaged = true;
	}
	if (reader->status == CMDREC_DONE || reader->status == CMDREC_DAMAGED) {
		if (reader->batch) {
			close_batch(reader);
		} else if (result && !cap->priv->following) {
			cmdrec_merge(cap);
			if (cmdrec_drop_huge_stack(cap) && reader->status == CMDREC_DONE)
				reader->status = cmdrec_fail(&reader->error, CMDREC_DAMAGED,
							     CMDREC_HUGE_STACK);
			if (check_memory(reader)) {
				*result = cap;
				reader->cap = NULL;
			}
		}
	}
	reader->phase = STOPPED;
	if (reader->status != CMDREC_DONE)
		*err = reader->error;
	return reader->status;
}

const struct cmdrec_info *cmdrec_reader_info(const struct cmdrec_reader *reader)
{
	return &reader->cap->info;
}

void cmdrec_reader_fail(struct cmdrec_reader *reader, const char *cause)
{
	if (reader->phase != AT_END && reader->phase != STOPPED)
		stop_reading(reader, cause);
}
