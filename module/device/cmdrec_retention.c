// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Retention. Each kind of evidence has a ring that other kinds cannot flood:
 *
 *   history     every command, in shards so that CPUs do not all meet on one cache line
 *   management  management commands
 *   bad         the latest bad records, with the events and recovery commands among them
 *   first       the lead-up and first records of the first incident
 *   latest      the same for each later incident
 */
#include <linux/log2.h>
#include <linux/numa.h>

#include "device/cmdrec_retention.h"

#define MANAGEMENT_CELLS 64 /* 32 commands, each with a detail */
#define BAD_CELLS	 128
#define INCIDENT_CELLS	 128

/*
 * An incident keeps its first records of each of these classes. They are counted apart, because one
 * failure can be preceded by 31 aborted bystanders and as many timeout events, and because a stall
 * is written last, when it ends.
 */
enum record_class {
	FAILURE,
	LASTING,
	OTHER,
	CLASSES
};

#define QUOTA	      15
#define LASTING_QUOTA 3

static_assert(1 + CMDREC_LEAD_UP + 2 * 2 * QUOTA + LASTING_QUOTA <= INCIDENT_CELLS);

/* The incident being kept, in one word so that racing failures agree. 0 before the first. */
union kept_incident {
	struct {
		u32 number;
		u8 is_first;
		u8 kept[CLASSES];
	};
	u64 word;
};

static u32 history_cells(u32 depth)
{
	return roundup_pow_of_two(max_t(u32, depth, CMDREC_LEAD_UP));
}

size_t cmdrec_device_rings_bytes(u32 shards, u32 depth)
{
	size_t cells = MANAGEMENT_CELLS + BAD_CELLS + 2 * INCIDENT_CELLS +
		       (size_t)shards * history_cells(depth);

	return sizeof(struct cmdrec_device_rings) + shards * sizeof(struct cmdrec_shard) +
	       cells * sizeof(union cmdrec_cell);
}

static union cmdrec_cell *carve(struct cmdrec_ring *ring, union cmdrec_cell *cells, u32 capacity)
{
	cmdrec_ring_init(ring, cells, capacity);
	return cells + capacity;
}

/* @shards is a power of two. Each holds @depth commands, since one CPU may complete them all. */
struct cmdrec_device_rings *cmdrec_device_rings_create(u32 shards, u32 depth)
{
	size_t bytes = cmdrec_device_rings_bytes(shards, depth);
	struct cmdrec_device_rings *rings = cmdrec_alloc(CMDREC_POOL_DEVICE_RINGS, bytes,
							 NUMA_NO_NODE);
	union cmdrec_cell *cells;

	if (!rings)
		return NULL;
	rings->bytes = bytes;
	rings->shard_mask = shards - 1;
	rings->shards = (struct cmdrec_shard *)(rings + 1);

	cells = (union cmdrec_cell *)(rings->shards + shards);
	cells = carve(&rings->management, cells, MANAGEMENT_CELLS);
	cells = carve(&rings->bad, cells, BAD_CELLS);
	cells = carve(&rings->first, cells, INCIDENT_CELLS);
	cells = carve(&rings->latest, cells, INCIDENT_CELLS);
	for (u32 i = 0; i < shards; i++)
		cells = carve(&rings->shards[i].history, cells, history_cells(depth));
	return rings;
}

void cmdrec_device_rings_destroy(struct cmdrec_device_rings *rings)
{
	if (rings)
		cmdrec_free(CMDREC_POOL_DEVICE_RINGS, rings, rings->bytes);
}

static noinline void push(struct cmdrec_ring *ring, const union cmdrec_cell *cell,
			  const union cmdrec_cell *detail)
{
	if (detail)
		cmdrec_ring_push_shared(ring, detail);
	cmdrec_ring_push_shared(ring, cell);
}

/* A request that was sent back again says nothing of what led to the trouble. */
static bool is_requeued_repeat(const union cmdrec_cell *cell)
{
	return cell->rec.outcome == CMDREC_REQUEUED && cell->tail.flags & CMDREC_RQ_REPEAT;
}

/* Steps back from @position to a command that can be read, and returns when it ended, or 0. */
static u64 step_back(const struct cmdrec_ring *ring, u64 *position, union cmdrec_cell *cell)
{
	for (int passed = 0; *position && passed < 4 * CMDREC_LEAD_UP; passed++) {
		enum cmdrec_read result = cmdrec_ring_read(ring, --*position, cell);

		if (result == CMDREC_READ_OK && !is_requeued_repeat(cell))
			return cmdrec_end_ns(&cell->rec);
		if (result == CMDREC_READ_GONE)
			break;
	}
	return 0;
}

/* Copies the commands that ended last, whichever shards they are in, newest first. */
static void keep_lead_up(const struct cmdrec_device_rings *rings, struct cmdrec_ring *to)
{
	u64 position[CMDREC_SHARDS_MAX], end_ns[CMDREC_SHARDS_MAX];
	union cmdrec_cell cell;

	/* An incident can outlive the history of the clocks. */
	cmdrec_clock_read(&cell);
	push(to, &cell, NULL);

	for (u32 i = 0; i <= rings->shard_mask; i++) {
		position[i] = cmdrec_ring_head(&rings->shards[i].history);
		end_ns[i] = step_back(&rings->shards[i].history, &position[i], &cell);
	}
	for (int count = 0; count < CMDREC_LEAD_UP; count++) {
		const struct cmdrec_ring *from;
		u32 best = 0;

		for (u32 i = 1; i <= rings->shard_mask; i++)
			if (end_ns[i] > end_ns[best])
				best = i;
		if (!end_ns[best])
			break;
		from = &rings->shards[best].history;
		if (cmdrec_ring_read(from, position[best], &cell) == CMDREC_READ_OK)
			push(to, &cell, NULL);
		end_ns[best] = step_back(from, &position[best], &cell);
	}
}

static enum record_class class_of(const struct cmdrec_record *rec)
{
	if (cmdrec_is_command(rec))
		return rec->flags & CMDREC_F_BAD && !(rec->flags & CMDREC_F_RECOVERY) &&
				       rec->outcome != CMDREC_ABORTED ?
			       FAILURE :
			       OTHER;
	if (rec->event.type == CMDREC_EV_STALL || rec->event.type == CMDREC_EV_CONNECTION_LOST)
		return LASTING;
	return rec->event.type == CMDREC_EV_IO_ERROR ? FAILURE : OTHER;
}

/*
 * Returns the ring that has room for @count more records of incident @number, or NULL. If the
 * incident is new, its lead-up goes there first.
 */
static struct cmdrec_ring *admit(struct cmdrec_device_rings *rings, u32 number,
				 enum record_class class, u8 count)
{
	union kept_incident old = { .word = READ_ONCE(rings->incident) }, new;
	struct cmdrec_ring *ring;

	do {
		new = old;
		if (number > old.number)
			new = (union kept_incident){ .number = number, .is_first = !old.word };
		new.kept[class] += count;
		if (number < old.number ||
		    new.kept[class] > (class == LASTING ? LASTING_QUOTA : QUOTA))
			return NULL;
	} while (!try_cmpxchg(&rings->incident, &old.word, new.word));

	ring = new.is_first ? &rings->first : &rings->latest;
	if (new.number != old.number)
		keep_lead_up(rings, ring);
	return ring;
}

/* For an incident that has no record yet. Call with preemption off. */
void cmdrec_device_rings_keep_lead_up(struct cmdrec_device_rings *rings, u32 number)
{
	admit(rings, number, LASTING, 0);
}

/* Files a record, and its @detail unless that is NULL. Call with preemption off. */
void cmdrec_device_rings_keep(struct cmdrec_device_rings *rings, const union cmdrec_cell *cell,
			      const union cmdrec_cell *detail)
{
	const struct cmdrec_record *rec = &cell->rec;
	bool is_event = rec->kind == CMDREC_KIND_EVENT;
	u32 incident = is_event ? rec->event.incident : detail ? detail->detail.incident : 0;
	struct cmdrec_ring *ring = incident ? admit(rings, incident, class_of(rec), 1) : NULL;

	if (ring)
		push(ring, cell, detail);
	if (incident || is_event)
		push(&rings->bad, cell, detail);
	if (is_event)
		return;
	if (rec->flags & CMDREC_F_MANAGEMENT)
		push(&rings->management, cell, detail);
	push(&cmdrec_this_shard(rings)->history, cell, NULL);
}

/* Whether one of the last commands was I/O that was issued after @since_ns, and succeeded. */
bool cmdrec_device_rings_show_io(const struct cmdrec_device_rings *rings, u64 since_ns)
{
	union cmdrec_cell cell;

	for (u32 i = 0; i <= rings->shard_mask; i++) {
		const struct cmdrec_ring *history = &rings->shards[i].history;
		u64 position = cmdrec_ring_head(history);

		for (int n = 0;
		     n < CMDREC_LEAD_UP && step_back(history, &position, &cell) > since_ns; n++)
			if (cell.rec.outcome == CMDREC_OK && cell.rec.bytes &&
			    cmdrec_is_io(&cell.rec) && cell.rec.time_ns > since_ns)
				return true;
	}
	return false;
}

/* Makes the next incident the first. */
void cmdrec_device_rings_clear(struct cmdrec_device_rings *rings)
{
	WRITE_ONCE(rings->incident, 0);
}

void cmdrec_device_rings_add_counts(const struct cmdrec_device_rings *rings,
				    struct cmdrec_counts *sum)
{
	for (u32 i = 0; i <= rings->shard_mask; i++) {
		const struct cmdrec_counts *counts = &rings->shards[i].counts;

		for (int j = 0; j < CMDREC_OUTCOMES; j++)
			sum->outcome[j] += READ_ONCE(counts->outcome[j]);
		for (int j = 0; j < CMDREC_TAIL_BUCKETS; j++)
			sum->tail[j] += READ_ONCE(counts->tail[j]);
	}
}
