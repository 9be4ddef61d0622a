// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Checks what each section holds, and stores it. Past here, times, lengths and a record's kind and
 * outcome are in range. Other codes, such as an event's type, may be those of a later release.
 */
#include <stdlib.h>
#include <string.h>

#include "capture/sections.h"

#define PERIPHERAL_TYPE 0x1f
#define SEQ_STEP	2
#define PENDING_MAX	256 /* writes in progress, side by side in a shared ring */

/* A later release may have added to the end. */
static bool copy_struct(void *to, size_t size, const void *payload, size_t length)
{
	if (length >= size)
		memcpy(to, payload, size);
	return length >= size;
}

bool cmdrec_take_info(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	struct cmdrec_info info;

	if (!copy_struct(&info, sizeof(info), payload, length) || !info.hz ||
	    info.cpus > CMDREC_CPUS_MAX || info.clocks.wall_ns > INT64_MAX)
		return false;
	if ((info.time_ns | info.clocks.dmesg_ns | info.loaded_ns | info.started_ns |
	     info.stopped_ns | info.cleared_ns | info.last_loss_ns) >= CMDREC_TIME_MAX)
		return false;
	if (!cap->info.hz)
		cap->priv->origin_ns = info.time_ns;
	cap->info = info;
	return true;
}

bool cmdrec_take_hooks(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	size_t count = length / sizeof(*cap->hooks);

	if (length % sizeof(*cap->hooks))
		return false;
	free(cap->hooks);
	cap->hook_count = 0;
	cap->hooks = calloc(count + 1, sizeof(*cap->hooks));
	if (!cap->hooks) {
		cap->priv->out_of_memory = true;
		return true;
	}
	memcpy(cap->hooks, payload, length);
	cap->hook_count = count;
	return true;
}

bool cmdrec_take_device(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	struct cmdrec_device_info info;
	struct cmdrec_device *device;

	if (!copy_struct(&info, sizeof(info), payload, length) || !info.id || !info.kind ||
	    (info.first_ns | info.removed_ns | info.cleared_ns) >= CMDREC_TIME_MAX ||
	    (info.complete_ns >= CMDREC_TIME_MAX && info.complete_ns != CMDREC_NEVER))
		return false;
	if (info.type > PERIPHERAL_TYPE)
		info.type = CMDREC_TYPE_UNKNOWN;
	device = cmdrec_device_get(cap, info.id);
	if (device)
		cmdrec_device_update(cap, device, &info);
	/* A stream that outlives the limit goes on, without names for the newcomers. */
	return device || cap->priv->following;
}

/* How many positions follow the last record. */
static uint32_t missing_at_end(const struct cmdrec_ring_reader *ring)
{
	int32_t step = (int32_t)(cmdrec_seq(ring->info.head - 1) - ring->seq);

	return ring->info.head && step > 0 ? step / SEQ_STEP : 0;
}

/* These have one writer. A stream and a dump count what they lose themselves. */
static bool lacks_records(const struct cmdrec_capture *cap, const struct cmdrec_ring_reader *ring)
{
	if (ring->info.kind == CMDREC_RING_SAVED)
		return ring->hole || missing_at_end(ring);
	return ring->info.kind == CMDREC_RING_CPU && ring->started &&
	       !(cap->info.flags & (CMDREC_INFO_STREAM | CMDREC_INFO_DUMP)) &&
	       (ring->hole || missing_at_end(ring) > 2);
}

void cmdrec_close_ring(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring)
{
	const struct cmdrec_ring_info *info = &ring->info;
	struct cmdrec_device *device = cmdrec_device_by_id(cap, info->owner);
	uint64_t ns = ring->complete_ns;

	/* Nothing in it says when its gap ended. A lone missing record is one being written. */
	if (ring->seeking || (!ring->started && info->head > 1) ||
	    missing_at_end(ring) > PENDING_MAX ||
	    (info->skipped && ring->seq != cmdrec_seq(info->head - 1)))
		ns = CMDREC_NEVER;
	if (lacks_records(cap, ring))
		cap->priv->has_holes = cap->priv->has_gaps = true;

	if (info->kind == CMDREC_RING_SAVED) {
		cap->priv->rings_ns = cmdrec_max(cap->priv->rings_ns, info->complete_ns);
		cap->priv->origin_ns = cmdrec_min(cap->priv->origin_ns, info->complete_ns);
	} else if (info->kind == CMDREC_RING_CPU && !(cap->info.flags & CMDREC_INFO_STREAM)) {
		cap->priv->rings_ns = cmdrec_max(cap->priv->rings_ns, ns);
	} else if (info->kind == CMDREC_RING_HISTORY && device) {
		cmdrec_stored(device)->shards_ns = cmdrec_max(cmdrec_stored(device)->shards_ns, ns);
		cmdrec_stored(device)->has_shards = true;
	}
	memset(ring, 0, sizeof(*ring));
}

bool cmdrec_take_ring(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring,
		      const void *payload, size_t length)
{
	const struct cmdrec_device *device;

	cmdrec_close_ring(cap, ring);
	if (!copy_struct(&ring->info, sizeof(ring->info), payload, length))
		return false;
	if (ring->info.complete_ns >= CMDREC_TIME_MAX)
		ring->info.complete_ns = CMDREC_NEVER;
	/* Past 2^31 positions, .seq starts again. */
	ring->seeking = ring->info.head > INT32_MAX;
	device = cmdrec_device_by_id(cap, ring->info.owner);
	if (ring->info.kind == CMDREC_RING_HISTORY && device &&
	    device->info.flags & CMDREC_DEV_LATE_RINGS)
		ring->seeking = true;
	return true;
}

static inline __attribute__((always_inline)) bool is_valid(const union cmdrec_cell *cell)
{
	const struct cmdrec_record *rec = &cell->rec;

	if (!rec->time_ns || rec->time_ns >= CMDREC_TIME_MAX || rec->cpu >= CMDREC_CPUS_MAX)
		return false;
	switch (rec->kind) {
	case CMDREC_KIND_SCSI:
	case CMDREC_KIND_ATA:
		if (rec->cdb_len > sizeof(rec->ata.cdb) &&
		    (rec->cdb_len > sizeof(rec->cdb) || rec->kind == CMDREC_KIND_ATA))
			return false;
		return rec->outcome < CMDREC_OUTCOMES;
	case CMDREC_KIND_NVME:
	case CMDREC_KIND_NVME_ADMIN:
	case CMDREC_KIND_REQUEST:
		return rec->outcome < CMDREC_OUTCOMES && rec->cdb_len <= sizeof(rec->cdb);
	case CMDREC_KIND_EVENT:
		return rec->outcome < CMDREC_OUTCOMES && rec->event.cause_ns < CMDREC_TIME_MAX;
	case CMDREC_KIND_DETAIL:
		return cell->detail.sense_len <= sizeof(cell->detail.sense) &&
		       cell->detail.next_ns < CMDREC_TIME_MAX;
	case CMDREC_KIND_ANCHOR:
		return rec->anchor.dmesg_ns < CMDREC_TIME_MAX;
	default:
		return false;
	}
}

/* Wipes what a completion may have been writing when the slot was copied. */
static void keep_issue_alone(struct cmdrec_record *rec)
{
	uint32_t state = rec->seq;

	rec->outcome = CMDREC_IN_FLIGHT;
	rec->latency_ns = 0;
	rec->error = 0;
	memset(&rec->scsi, 0, sizeof(rec->scsi));
	if (rec->kind == CMDREC_KIND_EVENT)
		return;
	rec->flags &= CMDREC_ISSUE_FLAGS;
	if (state & CMDREC_SLOT_TIMED_OUT)
		rec->flags |= CMDREC_F_TIMED_OUT;
	if (rec->kind != CMDREC_KIND_ATA)
		return;
	rec->ata.replied = 0;
	rec->ata.status = 0;
	rec->ata.error = 0;
	if (rec->cdb_len && !(state & CMDREC_SLOT_TASKFILE)) {
		rec->kind = CMDREC_KIND_SCSI;
		memset(rec->ata.taskfile, 0, sizeof(rec->ata.taskfile));
	}
}

static bool admit_from_table(union cmdrec_cell *cell)
{
	struct cmdrec_record *rec = &cell->rec;
	uint32_t phase = rec->seq & CMDREC_SLOT_PHASE;

	if (rec->kind != CMDREC_KIND_DETAIL) {
		if (phase < CMDREC_SLOT_ISSUED || phase > CMDREC_SLOT_RETRYING ||
		    rec->kind == CMDREC_KIND_ANCHOR)
			return false;
		if (phase == CMDREC_SLOT_ISSUED)
			keep_issue_alone(rec);
	}
	rec->seq = rec->kind != CMDREC_KIND_DETAIL && phase == CMDREC_SLOT_ISSUED ?
			   CMDREC_RANK_IN_FLIGHT :
			   CMDREC_RANK_TABLE;
	return is_valid(cell);
}

static bool admit_from_ring(struct cmdrec_ring_reader *ring, union cmdrec_cell *cell)
{
	struct cmdrec_record *rec = &cell->rec;
	int32_t step = (int32_t)(rec->seq - ring->seq);

	if (rec->seq & 1 || (ring->started && step <= 0) || !is_valid(cell))
		return false;
	/* It has wrapped; or here is a hole, which is no write in progress if some were skipped. */
	if (step != SEQ_STEP) {
		uint32_t hole = (uint32_t)step / SEQ_STEP - 1;

		ring->seeking |= !ring->started || ring->info.skipped || hole > PENDING_MAX;
		if (ring->started || ring->info.kind == CMDREC_RING_SAVED)
			ring->hole = cmdrec_max(ring->hole, hole);
	}
	ring->started = true;
	ring->seq = rec->seq;
	rec->seq = CMDREC_RANK_RING;

	/* This one was written as it ended, so all that is missing had been issued by then. */
	if (ring->seeking && cmdrec_is_command(rec) && !(rec->flags & CMDREC_F_DETAIL) &&
	    rec->outcome != CMDREC_REQUEUED) {
		ring->complete_ns = cmdrec_max(ring->complete_ns, cmdrec_end_ns(rec));
		ring->seeking = false;
	}
	return true;
}

static bool store_rare(struct cmdrec_capture_private *priv, const struct cmdrec_record *rec)
{
	struct cmdrec_stored_anchor *anchor;
	struct cmdrec_entry *detail;

	if (rec->kind == CMDREC_KIND_DETAIL) {
		detail = cmdrec_vector_push(&priv->details, sizeof(*detail));
		if (detail)
			*detail = (struct cmdrec_entry){ rec->time_ns, rec };
		return detail;
	}
	anchor = cmdrec_vector_push(&priv->anchors, sizeof(*anchor));
	if (anchor)
		*anchor = (struct cmdrec_stored_anchor){ rec->time_ns, rec->anchor };
	return anchor;
}

size_t cmdrec_take_records(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring,
			   const void *payload, size_t count)
{
	struct cmdrec_capture_private *priv = cap->priv;
	struct cmdrec_entry *entry = cmdrec_vector_room(&priv->entries, count, sizeof(*entry));
	union cmdrec_cell *cell = cmdrec_store_cells(cap, payload, count);
	bool table = ring->info.kind == CMDREC_RING_TABLE;
	size_t refused = 0;

	if (!entry || !cell) {
		priv->out_of_memory = true;
		return 0;
	}
	for (const union cmdrec_cell *end = cell + count; cell < end; cell++) {
		if (table ? !admit_from_table(cell) : !admit_from_ring(ring, cell))
			refused++;
		else if (cell->rec.kind < CMDREC_KIND_DETAIL)
			*entry++ = (struct cmdrec_entry){ cell->rec.time_ns, &cell->rec };
		else if (!store_rare(priv, &cell->rec))
			priv->out_of_memory = true;
	}
	priv->entries.count = entry - (struct cmdrec_entry *)priv->entries.data;
	return refused;
}
