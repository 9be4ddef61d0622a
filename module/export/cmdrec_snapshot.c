// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The ring and brief files. The table is read before the rings, and a slot is freed only after
 * its record is in a ring, so a command that completes meanwhile is seen twice rather than never.
 *
 * The incidents come next and the long rings last, so that a capture that is cut loses history
 * first. Each device is described again at the end, so that every record's device is there.
 */
#include <linux/log2.h>
#include <linux/slab.h>

#include "cmdrec_table.h"
#include "export/cmdrec_export.h"

/* Enough for the whole table on most machines. */
#define TABLE_CELLS 2048

enum part {
	START,
	TABLE,
	INCIDENTS,
	PARTS,
	EARLY, /* from here to HISTORIES, the brief file has nothing */
	CPUS,
	HISTORIES,
	END,
	DONE
};

struct snapshot {
	struct cmdrec_export export;
	bool brief;
	enum part part;
	unsigned int index; /* of the slot, CPU, descriptor or part that comes next */
	unsigned int shard; /* of that descriptor's device */
	u32 device;	    /* its id */
	u64 next, end;	    /* positions in a ring that is going in pieces; else .end is 0 */
};

static void advance(struct snapshot *s)
{
	s->part = s->brief && s->part == PARTS ? END : s->part + 1;
	s->index = 0;
}

static void put_start(struct snapshot *s)
{
	struct cmdrec_ring_info table = { .kind = CMDREC_RING_TABLE };
	struct cmdrec_info info;

	cmdrec_read_info(&info, s->brief ? CMDREC_INFO_BRIEF : 0);
	cmdrec_put_start(&s->export.buffer, &info);
	cmdrec_put_waiters(&s->export.buffer);
	cmdrec_put_section(&s->export.buffer, CMDREC_SEC_RING, &table, sizeof(table));
}

/* This and the next few append one piece, and return true if it was the last of its kind. */
static bool put_slots(struct snapshot *s)
{
	u32 count = 0, room = cmdrec_room(&s->export.buffer);
	union cmdrec_cell *cells = cmdrec_cells(&s->export.buffer, room);

	for (; s->index < cmdrec_root.slot_count && count + 2 <= room; s->index++) {
		union cmdrec_cell *cell = &cells[count];

		if (cmdrec_slot_read(&cmdrec_table.slots[s->index], cell, cell + 1))
			count += cmdrec_slot_has_detail(cell->rec.slot_state) ? 2 : 1;
	}
	cmdrec_put_cells(&s->export.buffer, cells, count);
	return s->index == cmdrec_root.slot_count;
}

/*
 * A ring that is longer than the buffer goes at the pace of user space, and its writers may
 * overtake that. It then begins again as if it were another ring, so that the gap is not mistaken
 * for complete history. Nobody can tell beforehand, so its .head promises only the first piece.
 */
static bool put_ring(struct snapshot *s, const struct cmdrec_ring *ring, enum cmdrec_ring_kind kind,
		     u32 owner)
{
	struct cmdrec_ring_info info = { kind, owner, .skipped = READ_ONCE(ring->skipped) };
	struct cmdrec_buffer *buffer = &s->export.buffer;
	u32 count, room = cmdrec_room(buffer);
	union cmdrec_cell *cells = cmdrec_cells(buffer, room);
	u64 from, head = cmdrec_ring_head(ring);
	bool begins = !s->end;

	if (begins && (ring->capacity <= room || !head)) {
		cmdrec_put_ring(buffer, ring, kind, owner, room);
		return true;
	}
	if (begins) {
		s->next = 0;
		s->end = head;
	}
	from = clamp_t(u64, cmdrec_ring_tail(ring, head), s->next, s->end);
	info.head = min(from + room, s->end);
	count = cmdrec_ring_copy_range(ring, from, info.head, cells);
	if (begins || !count || cells->rec.seq != cmdrec_seq(s->next))
		cmdrec_put_section(buffer, CMDREC_SEC_RING, &info, sizeof(info));
	cmdrec_put_cells(buffer, cells, count);

	s->next = info.head;
	if (s->next == s->end)
		s->end = 0;
	return !s->end;
}

static bool put_cpu_ring(struct snapshot *s)
{
	const struct cmdrec_ring *ring = cmdrec_ring_of_cpu(s->index);

	s->index += !ring || put_ring(s, ring, CMDREC_RING_CPU, s->index);
	return s->index == nr_cpu_ids;
}

static bool put_incidents(struct snapshot *s, const struct cmdrec_descriptor *dev)
{
	const struct cmdrec_device_rings *rings = s->brief ? NULL : dev->rings;
	struct cmdrec_buffer *buffer = &s->export.buffer;
	u32 id = dev->info.id;

	cmdrec_put_device(buffer, dev, 0);
	if (rings) {
		cmdrec_put_ring(buffer, &rings->first, CMDREC_RING_FIRST, id, U32_MAX);
		cmdrec_put_ring(buffer, &rings->latest, CMDREC_RING_LATEST, id, U32_MAX);
		cmdrec_put_ring(buffer, &rings->bad, CMDREC_RING_BAD, id, U32_MAX);
		cmdrec_put_ring(buffer, &rings->management, CMDREC_RING_MANAGEMENT, id, U32_MAX);
	}
	return true;
}

static bool put_history(struct snapshot *s, const struct cmdrec_descriptor *dev)
{
	const struct cmdrec_device_rings *rings = dev->rings;

	if (dev->info.id != s->device) {
		s->device = dev->info.id;
		s->shard = 0;
		s->end = 0;
		cmdrec_put_device(&s->export.buffer, dev, 0);
	}
	if (!rings || !cmdrec_root.info.device_depth)
		return true;
	s->shard += put_ring(s, &rings->shards[s->shard].history, CMDREC_RING_HISTORY, s->device);
	return s->shard > rings->shard_mask;
}

/* A descriptor may be recycled between two pieces. Returns 0, 1 after the last, or an errno. */
static int put_device_piece(struct snapshot *s,
			    bool (*put)(struct snapshot *s, const struct cmdrec_descriptor *dev))
{
	const struct cmdrec_descriptor *dev;
	int err = mutex_lock_killable(&cmdrec_devices_lock);

	if (err)
		return err;
	dev = cmdrec_next_device(s->index);
	if (dev)
		s->index = dev - cmdrec_devices.all + put(s, dev);
	mutex_unlock(&cmdrec_devices_lock);
	return !dev;
}

static int put_piece(struct snapshot *s)
{
	switch (s->part) {
	case START:
		put_start(s);
		advance(s);
		return put_slots(s);
	case TABLE:
		return put_slots(s);
	case INCIDENTS:
		return put_device_piece(s, put_incidents);
	case PARTS:
		return cmdrec_export_parts(&s->export, &s->index);
	case EARLY:
		return put_ring(s, &cmdrec_root.early, CMDREC_RING_EARLY, 0);
	case CPUS:
		return put_cpu_ring(s);
	case HISTORIES:
		return put_device_piece(s, put_history);
	default:
		cmdrec_put_section(&s->export.buffer, CMDREC_SEC_END, NULL, 0);
		return 1;
	}
}

static int produce(struct cmdrec_export *export, bool nonblock)
{
	struct snapshot *s = container_of(export, struct snapshot, export);
	int result;

	if (s->part == DONE)
		return 1;
	result = put_piece(s);
	if (result > 0)
		advance(s);
	return min(result, 0);
}

static int open_snapshot(struct inode *inode, struct file *file, bool brief)
{
	const struct cmdrec_info *info = &cmdrec_root.info;
	u32 longest = max_t(u32, info->depth + 1, roundup_pow_of_two(info->device_depth ?: 2));
	u32 cells = max_t(u32, cmdrec_root.clock.capacity + TABLE_CELLS, brief ? 0 : longest);
	struct snapshot *s = kzalloc(sizeof(*s), GFP_KERNEL);

	if (!s || cmdrec_export_init(&s->export, cells, produce)) {
		kvfree(s);
		return -ENOMEM;
	}
	s->brief = brief;
	file->private_data = &s->export;

	if (!brief)
		cmdrec_upkeep_for_reader();
	return nonseekable_open(inode, file);
}

int cmdrec_ring_open(struct inode *inode, struct file *file)
{
	return open_snapshot(inode, file, false);
}

int cmdrec_brief_open(struct inode *inode, struct file *file)
{
	return open_snapshot(inode, file, true);
}
