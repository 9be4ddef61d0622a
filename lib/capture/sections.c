// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Checks what each section holds, and stores it. Later code can trust that times, lengths and a
 * record's kind and outcome are in range. Other codes, such as an event's type, may be those of a
 * later release.
 */
#include <stdlib.h>
#include <string.h>

#include "capture/sections.h"

#define PERIPHERAL_TYPE 0x1f
#define SEQ_STEP	2
#define PENDING_MAX	256 /* writes in progress, side by side in a shared ring */

/* An earlier release's structure may be shorter than ours, and a later one's longer. */
static void copy_struct(void *to, size_t size, const void *payload, size_t length)
{
	memset(to, 0, size);
	memcpy(to, payload, MIN(size, length));
}

bool cmdrec_take_info(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	struct cmdrec_info info;

	copy_struct(&info, sizeof(info), payload, length);
	if (!info.hz || info.cpus > CMDREC_CPUS_MAX || info.clocks.wall_ns > INT64_MAX)
		return false;
	if ((info.time_ns | info.clocks.dmesg_ns | info.loaded_ns | info.started_ns |
	     info.stopped_ns | info.cleared_ns | info.last_loss_ns) >= CMDREC_TIME_MAX)
		return false;
	if (!cap->info.hz)
		cap->priv->origin_ns = info.time_ns;
	info.losses[CMDREC_LOSS_SKIPPED] += cap->priv->skipped;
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
		cap->out_of_memory = true;
		return true;
	}
	memcpy(cap->hooks, payload, length);
	cap->hook_count = count;
	return true;
}

bool cmdrec_lacks_required_hook(const struct cmdrec_capture *cap)
{
	for (size_t i = 0; i < cap->hook_count; i++)
		if (cap->hooks[i].state == CMDREC_HOOK_MISSING && !cap->hooks[i].optional)
			return true;
	return false;
}

bool cmdrec_take_device(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	struct cmdrec_device_info info;
	struct cmdrec_device *device;

	copy_struct(&info, sizeof(info), payload, length);
	if (!info.id || !info.kind ||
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

void cmdrec_keep_section(struct cmdrec_capture *cap, const struct cmdrec_section *section,
			 const void *payload)
{
	size_t size = sizeof(*section) + section->length;
	char *copy;

	if (section->type & CMDREC_SEC_ATTACHED || cap->priv->following)
		return;
	copy = cmdrec_vector_room(&cap->unknown_sections, size, 1);
	cap->out_of_memory |= !copy;
	if (!copy)
		return;
	memcpy(mempcpy(copy, section, sizeof(*section)), payload, section->length);
	cap->unknown_sections.count += size;
}

bool cmdrec_ring_is_known(const struct cmdrec_ring_reader *ring)
{
	switch ((enum cmdrec_ring_kind)ring->info.kind) {
	case CMDREC_RING_TABLE:
	case CMDREC_RING_CPU:
	case CMDREC_RING_CLOCK:
	case CMDREC_RING_EARLY:
	case CMDREC_RING_HISTORY:
	case CMDREC_RING_MANAGEMENT:
	case CMDREC_RING_BAD:
	case CMDREC_RING_FIRST:
	case CMDREC_RING_LATEST:
	case CMDREC_RING_SAVED:
		return true;
	}
	return false;
}

/* How many positions follow the last record. */
static uint32_t missing_at_end(const struct cmdrec_ring_reader *ring)
{
	int32_t step = (int32_t)(cmdrec_seq(ring->info.head - 1) - ring->seq);

	return ring->info.head && step > 0 ? step / SEQ_STEP : 0;
}

/*
 * Whether a section of the ring went missing. Only a ring with one writer can show that, as it has
 * no holes of its own. A stream and a dump count what they lose themselves.
 */
static bool lacks_records(const struct cmdrec_capture *cap, const struct cmdrec_ring_reader *ring)
{
	if (ring->info.kind == CMDREC_RING_SAVED)
		return ring->hole || missing_at_end(ring);
	return ring->info.kind == CMDREC_RING_CPU && ring->started &&
	       !(cap->info.flags & (CMDREC_INFO_STREAM | CMDREC_INFO_DUMP)) &&
	       (ring->hole || missing_at_end(ring) > 2);
}

/* Notes from when the ring that has been read is complete. */
void cmdrec_close_ring(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring)
{
	const struct cmdrec_ring_info *info = &ring->info;
	struct cmdrec_device *device = cmdrec_device_by_id(cap, info->owner);
	uint64_t ns = ring->complete_ns;

	/* It has a gap, and no later record dates it. One missing record is only being written. */
	if (ring->undated_gap || (!ring->started && info->head > 1) ||
	    missing_at_end(ring) > PENDING_MAX ||
	    (info->skipped && ring->seq != cmdrec_seq(info->head - 1)))
		ns = CMDREC_NEVER;
	if (lacks_records(cap, ring))
		cap->priv->has_holes = cap->priv->has_gaps = true;

	if (info->kind == CMDREC_RING_SAVED) {
		cap->priv->rings_ns = MAX(cap->priv->rings_ns, info->complete_ns);
		cap->priv->origin_ns = MIN(cap->priv->origin_ns, info->complete_ns);
	} else if (info->kind == CMDREC_RING_CPU && !(cap->info.flags & CMDREC_INFO_STREAM)) {
		cap->priv->rings_ns = MAX(cap->priv->rings_ns, ns);
	} else if (info->kind == CMDREC_RING_HISTORY && device) {
		cmdrec_stored(device)->shards_ns = MAX(cmdrec_stored(device)->shards_ns, ns);
		cmdrec_stored(device)->has_shards = true;
	}
	memset(ring, 0, offsetof(struct cmdrec_ring_reader, tails));
}

bool cmdrec_take_ring(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring,
		      const void *payload, size_t length)
{
	const struct cmdrec_device *device;

	cmdrec_close_ring(cap, ring);
	copy_struct(&ring->info, sizeof(ring->info), payload, length);
	if (ring->info.complete_ns >= CMDREC_TIME_MAX)
		ring->info.complete_ns = CMDREC_NEVER;
	/* Past 2^31 positions, .seq starts again. */
	ring->undated_gap = ring->info.head > INT32_MAX;
	device = cmdrec_device_by_id(cap, ring->info.owner);
	if (ring->info.kind == CMDREC_RING_HISTORY && device &&
	    device->info.flags & CMDREC_DEV_LATE_RINGS)
		ring->undated_gap = true;
	return ring->info.kind;
}

static bool is_valid(const union cmdrec_cell *cell)
{
	const struct cmdrec_record *rec = &cell->rec;

	if (!rec->time_ns || rec->time_ns >= CMDREC_TIME_MAX || rec->cpu >= CMDREC_CPUS_MAX)
		return false;
	switch (rec->kind) {
	case CMDREC_KIND_NONE:
		return false;
	case CMDREC_KIND_ATA:
		return rec->outcome < CMDREC_OUTCOMES && rec->cdb_len <= sizeof(rec->ata.cdb);
	case CMDREC_KIND_SCSI:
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
		return true; /* of a later release: it will be counted and skipped */
	}
}

/* Wipes what a completion may have been writing when the slot was copied. */
static void keep_issue_alone(struct cmdrec_record *rec)
{
	uint32_t state = rec->slot_state;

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
	uint32_t phase = rec->slot_state & CMDREC_SLOT_PHASE;
	bool is_detail = rec->kind == CMDREC_KIND_DETAIL;
	bool in_flight = !is_detail && phase == CMDREC_SLOT_ISSUED;

	if (!is_detail && (!cmdrec_slot_has_record(phase) || rec->kind == CMDREC_KIND_ANCHOR))
		return false;
	if (in_flight)
		keep_issue_alone(rec);
	rec->copy_rank = in_flight ? CMDREC_RANK_IN_FLIGHT : CMDREC_RANK_TABLE;
	return is_valid(cell);
}

static bool admit_from_ring(struct cmdrec_ring_reader *ring, union cmdrec_cell *cell)
{
	struct cmdrec_record *rec = &cell->rec;
	int32_t step = (int32_t)(rec->seq - ring->seq);

	if (rec->seq & 1 || (ring->started && step <= 0) || !is_valid(cell))
		return false;
	/*
	 * Positions are missing. Before the first record, the ring has wrapped. After it, a short
	 * hole is only writes in progress, unless the ring says that its writers skipped some.
	 */
	if (step != SEQ_STEP) {
		uint32_t hole = (uint32_t)step / SEQ_STEP - 1;

		ring->undated_gap |= !ring->started || ring->info.skipped || hole > PENDING_MAX;
		if (ring->started || ring->info.kind == CMDREC_RING_SAVED)
			ring->hole = MAX(ring->hole, hole);
	}
	ring->started = true;
	ring->seq = rec->seq;
	rec->copy_rank = CMDREC_RANK_RING;

	/*
	 * A plain command is written at the moment that it ends, so it dates the gap before it: all
	 * that is missing had been issued by then. Failed and requeued ones may be written later.
	 */
	if (ring->undated_gap && cmdrec_is_command(rec) && !(rec->flags & CMDREC_F_DETAIL) &&
	    rec->outcome != CMDREC_REQUEUED) {
		ring->complete_ns = MAX(ring->complete_ns, cmdrec_end_ns(rec));
		ring->undated_gap = false;
	}
	return true;
}

/* Puts a valid record on the list for its kind. */
static void list_record(struct cmdrec_capture *cap, const struct cmdrec_record *rec)
{
	struct cmdrec_vector *list = &cap->priv->unknown;
	struct cmdrec_timed_anchor *anchor;
	struct cmdrec_entry *entry;

	if (rec->kind == CMDREC_KIND_ANCHOR) {
		anchor = cmdrec_store_push(cap, &cap->anchors, sizeof(*anchor));
		if (anchor)
			*anchor = (struct cmdrec_timed_anchor){ rec->time_ns, rec->anchor };
		return;
	}
	if (cmdrec_is_command(rec) || rec->kind == CMDREC_KIND_EVENT)
		list = &cap->priv->entries;
	else if (rec->kind == CMDREC_KIND_DETAIL)
		list = &cap->priv->details;
	entry = cmdrec_store_push(cap, list, sizeof(*entry));
	if (entry)
		*entry = (struct cmdrec_entry){ rec->time_ns, rec };
}

bool cmdrec_take_tails(struct cmdrec_ring_reader *ring, const void *payload, size_t length)
{
	ring->tail_count = 0;
	if (length > sizeof(ring->tails))
		return false;
	memcpy(ring->tails, payload, length);
	ring->tail_count = length / sizeof(*ring->tails);
	return true;
}

size_t cmdrec_take_records(struct cmdrec_capture *cap, struct cmdrec_ring_reader *ring,
			   const void *payload, size_t count)
{
	union cmdrec_cell *cells = cmdrec_store_cells(cap, count);
	bool table = ring->info.kind == CMDREC_RING_TABLE;
	size_t refused = 0;

	for (size_t i = 0; cells && i < count; i++) {
		memcpy(&cells[i].rec, (const char *)payload + i * sizeof(cells->rec),
		       sizeof(cells->rec));
		cells[i].word[CMDREC_WORD_TAIL] = ring->tail_count == count ? ring->tails[i] : 0;
		if (table ? admit_from_table(&cells[i]) : admit_from_ring(ring, &cells[i]))
			list_record(cap, &cells[i].rec);
		else
			refused++;
		if (ring->tails_lost && !table)
			cells[i].rec.copy_rank = CMDREC_RANK_NO_TAIL;
		/* Its request has not been seen to end, or what would say so is gone. */
		if ((ring->tails_lost || (table && cap->info.block)) &&
		    cmdrec_is_command(&cells[i].rec))
			cells[i].tail.flags |= CMDREC_RQ_UNFINISHED;
	}
	return refused;
}
