/* SPDX-License-Identifier: GPL-2.0-or-later */
/* For tests that drive the rig, and read what it recorded through the library. */
#ifndef CMDREC_RIG_TOOLS_H
#define CMDREC_RIG_TOOLS_H

#include <endian.h>
#include <err.h>
#include <errno.h>
#include <stdlib.h>

#include "../rig/rig.h"
#include "../shim/storage.h"
#include "capture/item.h"
#include "vmcore/memory.h"
#include "capture/stream.h"
#include "tap.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))

/* These three end the test if the capture is not whole. */
static inline struct cmdrec_capture *read_dump(void)
{
	struct cmdrec_memory memory = { rig_peek, NULL, rig_root(), UINT32_MAX };
	struct cmdrec_capture *cap;
	struct cmdrec_error error;

	if (cmdrec_memory_capture(&cap, &memory, &error))
		errx(1, "dump: %s", error.text);
	return cap;
}

static inline struct cmdrec_capture *parse(const struct rig_bytes *bytes)
{
	struct cmdrec_reader *reader = cmdrec_reader_create(NULL, NULL);
	struct cmdrec_error error = { "out of memory" };
	struct cmdrec_capture *cap;

	if (!reader || cmdrec_reader_feed(reader, bytes->data, bytes->size, &error) ||
	    cmdrec_reader_finish(reader, &cap, &error))
		errx(1, "snapshot: %s", error.text);
	cmdrec_reader_destroy(reader);
	return cap;
}

static inline struct cmdrec_capture *read_live(void)
{
	static struct rig_bytes bytes;

	rig_snapshot(&bytes);
	return parse(&bytes);
}

static inline struct cmdrec_id id_of(const struct rig_request *rq)
{
	return (struct cmdrec_id){ rq->time_ns, rq->cpu };
}

static inline bool find_item(const struct cmdrec_capture *cap, struct cmdrec_id id,
			     struct cmdrec_item *item)
{
	ssize_t index = cmdrec_find(cap, id);

	if (index >= 0)
		cmdrec_decode(cap, index, item);
	return index >= 0;
}

static inline struct rig_request read_of(struct rig_disk *disk, uint32_t lba)
{
	return (struct rig_request){
		.disk = disk,
		.kind = CMDREC_KIND_SCSI,
		.tag = lba % 32,
		.bytes = 4096,
		.timeout_s = 30,
		.cdb_len = 10,
		.cdb = { READ_10, 0, lba >> 24, lba >> 16, lba >> 8, lba, 0, 0, 8 },
	};
}

/* In fixed format. @info is left out if it is 0. */
static inline void set_sense(struct rig_request *rq, uint8_t key, uint8_t asc, uint8_t ascq,
			     uint32_t info)
{
	const uint8_t sense[18] = {
		info ? 0xf0 : 0x70, 0,	  key, info >> 24, info >> 16,
		info >> 8,	    info, 10,  [12] = asc, ascq,
	};

	memcpy(rq->sense, sense, sizeof(sense));
}

/* The rest move the driven clock on. */
static inline void send(struct rig_request *rq)
{
	rig_time_ns += 1000;
	rig_submit(rq);
	rig_issue(rq);
	rig_time_ns += 1000;
}

static inline struct cmdrec_id good_read(struct rig_disk *disk, uint32_t lba)
{
	static struct rig_request rq;

	rq = read_of(disk, lba);
	send(&rq);
	rig_complete(&rq);
	return id_of(&rq);
}

static inline struct cmdrec_id bad_read(struct rig_disk *disk, uint32_t lba)
{
	static struct rig_request rq;

	rq = read_of(disk, lba);
	send(&rq);
	set_sense(&rq, MEDIUM_ERROR, 0x11, 0, lba + 1);
	rig_scsi_fail(&rq, SAM_STAT_CHECK_CONDITION, DID_OK, false);
	rig_end_request(&rq, ENODATA);
	return id_of(&rq);
}

/* READ FPDMA QUEUED of 8 sectors, in libata's log order. */
static inline void queue_on_ata(struct rig_request *rq)
{
	const uint8_t taskfile[12] = {
		0x60, 8, rq->tag << 3, rq->cdb[5], rq->cdb[4], rq->cdb[3], [11] = 0x40,
	};

	rig_ata_issue(rq, taskfile);
}

#endif
