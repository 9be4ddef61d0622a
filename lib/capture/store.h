/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The inside of a capture, for the files that build one:
 *
 *	reader.c	finds the sections in a run of bytes
 *	sections.c	checks them, and puts their contents here
 *	context.c	does the same for waiters, parts and mount points
 *	merge.c		sorts the records, drops copies and what was cleared, and finds the windows
 *	link.c		ties records to each other; incident.c numbers them
 */
#ifndef CMDREC_LIB_STORE_H
#define CMDREC_LIB_STORE_H

#include "capture/item.h"
#include "util/map.h"
#include "util/strings.h"

/* Descriptors are recycled, so records can name more devices than the module holds at once. */
#define CMDREC_IDS_MAX (4 * CMDREC_DEVICES_MAX)

/* A record may be in several rings. The merge keeps the copy whose .copy_rank is highest. */
enum cmdrec_rank {
	CMDREC_RANK_IN_FLIGHT,
	CMDREC_RANK_TABLE,
	CMDREC_RANK_NO_TAIL, /* from a ring, but its tail was damaged */
	CMDREC_RANK_RING,
};

/* What a record cannot say by itself. After the merge, its .note_number leads here, or is 0. */
struct cmdrec_note {
	const struct cmdrec_detail *detail;
	const struct cmdrec_device *device; /* to show it under, if not its own */
	struct cmdrec_id retry_of, next, cause;
	uint32_t counted; /* of the attempts skipped before it, those that others stand for */
	uint32_t incident;
	uint32_t next_unnumbered; /* incident.c */
	unsigned int inferred;
};

struct cmdrec_stored_device {
	struct cmdrec_device device;
	char *strings;
	uint64_t wwid_hash; /* 0 if it has no WWID; redaction leaves it alone */
	uint64_t shards_ns; /* from when its history rings are complete */
	bool has_shards;
	bool has_records, has_paths;
	uint32_t next_head; /* device.c: the index, plus one, of the next head that has its name */

	/* incident.c: the run of bad records so far. */
	uint64_t run_start_ns, run_end_ns;
	uint32_t run_number, last_number, unnumbered;
};

struct cmdrec_capture_private {
	struct cmdrec_vector blocks; /* of pointers to the memory that holds the records */
	char *block;		     /* the last of them */
	size_t block_used;
	/* Of struct cmdrec_entry: commands and events, their details, and kinds of a later release. */
	struct cmdrec_vector entries, details, unknown;
	struct cmdrec_vector notes, devices;
	/* stack.c: the parts that have a holder, in order of their disk and of their holder. */
	struct cmdrec_vector uses_up, uses_down;
	struct cmdrec_map device_ids;	    /* to an index, plus one */
	struct cmdrec_map wwids;	    /* from a hash to its placeholder's number */
	struct cmdrec_map portals, remotes; /* likewise */
	struct cmdrec_map mount_keys;	    /* context.c: a hash of each mount */
	struct cmdrec_strings secrets;	    /* the words that redaction blots out of texts */
	struct cmdrec_recent *recent;	    /* link.c: what a later batch may refer to */
	char *strings;

	uint64_t origin_ns;
	uint64_t rings_ns; /* from when the CPU rings, or the saved one, are complete */
	uint64_t skipped;  /* records of a later release, so far */
	bool following;
	bool has_gaps;	/* records are missing, and nobody knows which */
	bool has_holes; /* a ring lacks records that its writer cannot have left out */
	bool devices_changed;
};

static inline struct cmdrec_stored_device *cmdrec_stored(const struct cmdrec_device *device)
{
	return (struct cmdrec_stored_device *)device;
}

/* The records are the capture's own, and const only to its users. */
static inline struct cmdrec_record *cmdrec_writable(const struct cmdrec_record *rec)
{
	return (struct cmdrec_record *)rec;
}

static inline struct cmdrec_note *cmdrec_note_at(const struct cmdrec_capture *cap, uint32_t number)
{
	return (struct cmdrec_note *)cap->priv->notes.data + number - 1;
}

/* A merged record's note, or one of zeros. */
static inline const struct cmdrec_note *cmdrec_note_of(const struct cmdrec_capture *cap,
						       const struct cmdrec_record *rec)
{
	static const struct cmdrec_note none;

	return rec->note_number ? cmdrec_note_at(cap, rec->note_number) : &none;
}

/* store.c. What returns NULL for want of memory sets .out_of_memory too. */
struct cmdrec_capture *cmdrec_capture_create(void);
/* cmdrec_vector_push(), for one of the capture's vectors. */
void *cmdrec_store_push(struct cmdrec_capture *cap, struct cmdrec_vector *vector, size_t size);
/* Room that lasts as long as the capture's entries. */
union cmdrec_cell *cmdrec_store_cells(struct cmdrec_capture *cap, size_t count);
/* A record's note, made if need be. It moves when the next is made. */
struct cmdrec_note *cmdrec_note(struct cmdrec_capture *cap, const struct cmdrec_record *rec);
void cmdrec_count_skipped(struct cmdrec_capture *cap, size_t records);
/* Forgets the records, between the batches of a stream. */
void cmdrec_store_empty(struct cmdrec_capture *cap);

/* device.c. A device is made if need be; NULL past CMDREC_IDS_MAX too. */
struct cmdrec_device *cmdrec_device_get(struct cmdrec_capture *cap, uint32_t id);
void cmdrec_device_update(struct cmdrec_capture *cap, struct cmdrec_device *device,
			  const struct cmdrec_device_info *info);
/* These two make the cleaned strings from the raw ones. */
void cmdrec_device_describe(struct cmdrec_capture *cap, struct cmdrec_device *device);
void cmdrec_capture_describe(struct cmdrec_capture *cap);
void cmdrec_devices_arrange(struct cmdrec_capture *cap);
/* FNV-1a, and 0 for an empty string. */
uint64_t cmdrec_hash_text(const char *text);

/* context.c. @path ends at a NUL or after @size bytes. False if it is not valid, or one too many. */
bool cmdrec_add_mount(struct cmdrec_capture *cap, const struct cmdrec_mount_info *info,
		      const char *path, size_t size);
void cmdrec_forget_mounts(struct cmdrec_capture *cap);

/* stack.c */
void cmdrec_stack_arrange(struct cmdrec_capture *cap);

/* sort.c. By time alone. False if out of memory. */
bool cmdrec_sort(struct cmdrec_entry *entries, size_t count);

/* clock.c */
void cmdrec_anchors_arrange(struct cmdrec_capture *cap);

/* merge.c. Makes the stored records the capture's entries. */
void cmdrec_merge(struct cmdrec_capture *cap);

/* link.c and incident.c. @marked lists the entries that are more than a plain success. */
void cmdrec_link(struct cmdrec_capture *cap, const uint32_t *marked, size_t count);
void cmdrec_number_incidents(struct cmdrec_capture *cap, const uint32_t *marked, size_t count);

#endif
