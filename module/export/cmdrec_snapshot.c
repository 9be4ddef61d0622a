// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The ring and brief files. The table is read before the rings, and a slot is freed only after
 * its record is in a ring, so a command that completes meanwhile is seen twice rather than never.
 */
#include <linux/slab.h>

#include "export/cmdrec_export.h"
#include "cmdrec_table.h"

/* Enough for the whole table on most machines. */
#define TABLE_CELLS 2048

enum part {
	START,
	TABLE,
	CPUS,
	EARLY,
	DEVICES,
	END,
	DONE
};

struct snapshot {
	struct cmdrec_reader reader;
	bool brief;
	enum part part;
	unsigned int index; /* of the slot, CPU or descriptor that comes next */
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
	int err = cmdrec_reserve(&s->reader, cmdrec_root.clock.capacity + TABLE_CELLS);
	struct cmdrec_info info;

	if (err)
		return err;
	cmdrec_read_info(&info, s->brief ? CMDREC_INFO_BRIEF : 0);
	cmdrec_put_start(&s->reader, &info);
	cmdrec_put_section(&s->reader, CMDREC_SEC_RING, &table, sizeof(table));
	return 0;
}

static void put_slots(struct snapshot *s)
{
	union cmdrec_cell *cells = cmdrec_cells(&s->reader, TABLE_CELLS);
	u32 count = 0;

	for (; s->index < cmdrec_root.slot_count && count + 2 <= TABLE_CELLS; s->index++) {
		union cmdrec_cell *cell = &cells[count];

		if (cmdrec_slot_read(&cmdrec_table.slots[s->index], cell, cell + 1))
			count += cmdrec_is_out(cell) ? 1 : 2;
	}
	cmdrec_put_cells(&s->reader, cells, count);

	s->part = TABLE;
	if (s->index == cmdrec_root.slot_count)
		advance(s, s->brief ? DEVICES : CPUS);
}

static int put_lone_ring(struct snapshot *s, const struct cmdrec_ring *ring,
			 enum cmdrec_ring_kind kind, u32 owner)
{
	int err = cmdrec_reserve(&s->reader, ring ? ring->capacity : 0);

	if (!err && ring)
		cmdrec_put_ring(&s->reader, ring, kind, owner);
	return err;
}

static int put_cpu_ring(struct snapshot *s)
{
	int err = put_lone_ring(s, cmdrec_ring_of_cpu(s->index), CMDREC_RING_CPU, s->index);

	if (!err && ++s->index == nr_cpu_ids)
		advance(s, EARLY);
	return err;
}

static int put_device_head(struct snapshot *s, const struct cmdrec_device *dev)
{
	const struct cmdrec_store *store = s->brief ? NULL : dev->store;
	int err = cmdrec_reserve(&s->reader,
				 store ? store->management.capacity + store->bad.capacity +
						 store->first.capacity + store->latest.capacity :
					 0);

	if (err)
		return err;
	s->device = dev->info.id;
	cmdrec_put_device(&s->reader, dev);
	if (store) {
		cmdrec_put_ring(&s->reader, &store->management, CMDREC_RING_MANAGEMENT, s->device);
		cmdrec_put_ring(&s->reader, &store->bad, CMDREC_RING_BAD, s->device);
		cmdrec_put_ring(&s->reader, &store->first, CMDREC_RING_FIRST, s->device);
		cmdrec_put_ring(&s->reader, &store->latest, CMDREC_RING_LATEST, s->device);
	}
	return 0;
}

/* A device's info and small rings, or one of its shards. It may be recycled between two pieces. */
static int put_device_piece(struct snapshot *s)
{
	const struct cmdrec_device *dev = cmdrec_next_device(s->index);
	int err;

	if (!dev) {
		advance(s, END);
		return 0;
	}
	if (dev->info.id != s->device)
		s->shard = 0;
	if (s->shard)
		err = put_lone_ring(s, &dev->store->shards[s->shard - 1].history,
				    CMDREC_RING_HISTORY, s->device);
	else
		err = put_device_head(s, dev);
	if (err)
		return err;

	s->index = dev - cmdrec_devices.all;
	if (!s->brief && cmdrec_root.info.device_depth && dev->store &&
	    s->shard <= dev->store->shard_mask)
		s->shard++;
	else
		s->index++;
	return 0;
}

static int produce(struct cmdrec_reader *reader, bool nonblock)
{
	struct snapshot *s = container_of(reader, struct snapshot, reader);
	int err = 0;

	switch (s->part) {
	case START:
	case TABLE:
		err = s->part == START ? put_start(s) : cmdrec_reserve(reader, TABLE_CELLS);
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
	case END:
		err = cmdrec_reserve(reader, 0);
		if (err)
			break;
		cmdrec_put_section(reader, CMDREC_SEC_END, NULL, 0);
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
	cmdrec_reader_init(&s->reader, produce);
	file->private_data = &s->reader;

	cmdrec_learn_boot_id();
	if (!brief)
		cmdrec_upkeep_now();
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
