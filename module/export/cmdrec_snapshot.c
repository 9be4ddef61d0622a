// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The ring and brief files. The table is read before the rings, and a slot is freed only after
 * its record is in a ring, so a command that completes meanwhile is seen twice rather than never.
 */
#include <linux/slab.h>

#include "cmdrec_table.h"
#include "export/cmdrec_export.h"

/* Enough for the whole table on most machines. */
#define TABLE_CELLS 2048

enum part {
	START,
	TABLE,
	CPUS,
	EARLY,
	DEVICES,
	PARTS,
	END,
	DONE
};

struct snapshot {
	struct cmdrec_export export;
	bool brief;
	enum part part;
	unsigned int index; /* of the slot, CPU, descriptor or part that comes next */
	unsigned int shard; /* of that descriptor's device, counted from 1 */
	u32 device;	    /* its id */
};

static void advance(struct snapshot *s, enum part part)
{
	s->part = part;
	s->index = 0;
}

static int put_start(struct snapshot *s)
{
	struct cmdrec_ring_info table = { .kind = CMDREC_RING_TABLE };
	int err = cmdrec_reserve(&s->export, cmdrec_root.clock.capacity + TABLE_CELLS);
	struct cmdrec_info info;

	if (err)
		return err;
	cmdrec_read_info(&info, s->brief ? CMDREC_INFO_BRIEF : 0);
	cmdrec_put_start(&s->export, &info);
	cmdrec_put_waiters(&s->export);
	cmdrec_put_section(&s->export, CMDREC_SEC_RING, &table, sizeof(table));
	return 0;
}

static void put_slots(struct snapshot *s)
{
	union cmdrec_cell *cells = cmdrec_cells(&s->export, TABLE_CELLS);
	u32 count = 0;

	for (; s->index < cmdrec_root.slot_count && count + 2 <= TABLE_CELLS; s->index++) {
		union cmdrec_cell *cell = &cells[count];

		if (cmdrec_slot_read(&cmdrec_table.slots[s->index], cell, cell + 1))
			count += cmdrec_slot_has_detail(cell->rec.slot_state) ? 2 : 1;
	}
	cmdrec_put_cells(&s->export, cells, count);

	s->part = TABLE;
	if (s->index == cmdrec_root.slot_count)
		advance(s, s->brief ? DEVICES : CPUS);
}

static int put_lone_ring(struct snapshot *s, const struct cmdrec_ring *ring,
			 enum cmdrec_ring_kind kind, u32 owner)
{
	int err = cmdrec_reserve(&s->export, ring ? ring->capacity : 0);

	if (!err && ring)
		cmdrec_put_ring(&s->export, ring, kind, owner);
	return err;
}

static int put_cpu_ring(struct snapshot *s)
{
	int err = put_lone_ring(s, cmdrec_ring_of_cpu(s->index), CMDREC_RING_CPU, s->index);

	if (!err && ++s->index == nr_cpu_ids)
		advance(s, EARLY);
	return err;
}

static int put_device_head(struct snapshot *s, const struct cmdrec_descriptor *dev)
{
	const struct cmdrec_device_rings *rings = s->brief ? NULL : dev->rings;
	int err = cmdrec_reserve(&s->export,
				 rings ? rings->management.capacity + rings->bad.capacity +
						 rings->first.capacity + rings->latest.capacity :
					 0);

	if (err)
		return err;
	s->device = dev->info.id;
	cmdrec_put_device(&s->export, dev);
	if (rings) {
		cmdrec_put_ring(&s->export, &rings->management, CMDREC_RING_MANAGEMENT, s->device);
		cmdrec_put_ring(&s->export, &rings->bad, CMDREC_RING_BAD, s->device);
		cmdrec_put_ring(&s->export, &rings->first, CMDREC_RING_FIRST, s->device);
		cmdrec_put_ring(&s->export, &rings->latest, CMDREC_RING_LATEST, s->device);
	}
	return 0;
}

/* A device's info and small rings, or one of its shards. It may be recycled between two pieces. */
static int put_device_piece(struct snapshot *s)
{
	const struct cmdrec_descriptor *dev = cmdrec_next_device(s->index);
	int err;

	if (!dev) {
		advance(s, PARTS);
		return 0;
	}
	if (dev->info.id != s->device)
		s->shard = 0;
	if (s->shard)
		err = put_lone_ring(s, &dev->rings->shards[s->shard - 1].history,
				    CMDREC_RING_HISTORY, s->device);
	else
		err = put_device_head(s, dev);
	if (err)
		return err;

	s->index = dev - cmdrec_devices.all;
	if (!s->brief && cmdrec_root.info.device_depth && dev->rings &&
	    s->shard <= dev->rings->shard_mask)
		s->shard++;
	else
		s->index++;
	return 0;
}

static int produce(struct cmdrec_export *export, bool nonblock)
{
	struct snapshot *s = container_of(export, struct snapshot, export);
	int err = 0;

	switch (s->part) {
	case START:
	case TABLE:
		err = s->part == START ? put_start(s) : cmdrec_reserve(export, TABLE_CELLS);
		if (!err)
			put_slots(s);
		break;
	case CPUS:
		err = put_cpu_ring(s);
		break;
	case EARLY:
		err = put_lone_ring(s, &cmdrec_root.early, CMDREC_RING_EARLY, 0);
		if (!err)
			advance(s, DEVICES);
		break;
	case DEVICES:
		err = mutex_lock_killable(&cmdrec_devices_lock);
		if (err)
			break;
		err = put_device_piece(s);
		mutex_unlock(&cmdrec_devices_lock);
		break;
	case PARTS:
		err = cmdrec_put_parts(export, &s->index);
		if (!err && s->index >= READ_ONCE(cmdrec_root.part_count))
			advance(s, END);
		break;
	case END:
		err = cmdrec_reserve(export, 0);
		if (err)
			break;
		cmdrec_put_section(export, CMDREC_SEC_END, NULL, 0);
		advance(s, DONE);
		break;
	case DONE:
		return 1;
	}
	return err;
}

static int open_snapshot(struct inode *inode, struct file *file, bool brief)
{
	struct snapshot *s = kzalloc(sizeof(*s), GFP_KERNEL);

	if (!s)
		return -ENOMEM;
	s->brief = brief;
	cmdrec_export_init(&s->export, produce);
	file->private_data = &s->export;

	cmdrec_learn_boot_id();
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
