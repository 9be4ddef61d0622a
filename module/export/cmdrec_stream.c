// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The stream file: batches of what is new in the per-CPU rings. Probes know nothing of its
 * readers. Each has a timer that looks for news, and is told how much it was too slow for.
 */
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "export/cmdrec_export.h"

#define LOOK_INTERVAL_MS 25

enum part {
	START,
	PARTS,
	WAIT,
	CPUS,
	DEVICES
};

struct stream {
	struct cmdrec_export export;
	struct delayed_work look;
	struct wait_queue_head wait;
	bool has_news;

	enum part part;
	unsigned int index;		   /* of the part, CPU or descriptor that comes next */
	struct cmdrec_info info;	   /* as of the start of this batch */
	u64 devices_sent, devices_sending; /* in terms of cmdrec_devices_changed */
	u32 last_id_sent, last_id_seen;
	u64 missed;
	u64 end;    /* where this batch ends in the ring that it has begun on, or 0 */
	u64 next[]; /* for each CPU, the position that comes next */
};

static u64 head_of(unsigned int cpu)
{
	const struct cmdrec_ring *ring = cmdrec_ring_of_cpu(cpu);

	return ring ? cmdrec_ring_head(ring) : 0;
}

static void look(struct work_struct *work)
{
	struct stream *s = container_of(work, struct stream, look.work);
	bool news = READ_ONCE(cmdrec_devices_changed) != READ_ONCE(s->devices_sent);

	for (unsigned int cpu = 0; !news && cpu < nr_cpu_ids; cpu++)
		news = head_of(cpu) != READ_ONCE(s->next[cpu]);
	if (news) {
		WRITE_ONCE(s->has_news, true);
		wake_up_interruptible(&s->wait);
	}
	queue_delayed_work(cmdrec_wq, &s->look, msecs_to_jiffies(LOOK_INTERVAL_MS));
}

static void begin_batch(struct stream *s)
{
	cmdrec_read_info(&s->info, CMDREC_INFO_STREAM);
	s->devices_sending = READ_ONCE(cmdrec_devices_changed);
	s->part = CPUS;
	s->index = 0;
}

/* Appends as much of a CPU's news as fits. Returns true when the batch has all of it. */
static bool put_cpu_ring(struct stream *s, unsigned int cpu)
{
	struct cmdrec_ring_info info = { .kind = CMDREC_RING_CPU, .owner = cpu };
	const struct cmdrec_ring *ring = cmdrec_ring_of_cpu(cpu);
	struct cmdrec_buffer *buffer = &s->export.buffer;
	u32 count, room = cmdrec_room(buffer);
	union cmdrec_cell *cells = cmdrec_cells(buffer, room);
	u64 from, head = head_of(cpu);

	if (head == s->next[cpu] || !ring)
		return true;
	s->end = s->end ?: head;
	from = clamp_t(u64, cmdrec_ring_tail(ring, head), s->next[cpu], s->end);
	info.head = min(from + room, s->end);
	count = cmdrec_ring_copy_range(ring, from, info.head, cells);
	s->missed += info.head - s->next[cpu] - count;
	if (info.head == s->end)
		s->end = 0;
	/* A detail waits for its command. */
	if (count && cells[count - 1].rec.kind == CMDREC_KIND_DETAIL) {
		count--;
		info.head--;
	}
	WRITE_ONCE(s->next[cpu], info.head);
	cmdrec_put_section(buffer, CMDREC_SEC_RING, &info, sizeof(info));
	cmdrec_put_cells(buffer, cells, count);
	return !s->end;
}

/* Devices come after the records, so that every device that those name is among them. */
static void put_device_or_close(struct stream *s)
{
	const struct cmdrec_descriptor *dev;

	while ((dev = cmdrec_next_device(s->index))) {
		s->index = dev - cmdrec_devices.all + 1;
		s->last_id_seen = max(s->last_id_seen, dev->info.id);
		if (dev->info.id > s->last_id_sent || dev->changed > s->devices_sent) {
			cmdrec_put_device(&s->export.buffer, dev, 0);
			return;
		}
	}

	s->info.losses[CMDREC_LOSS_STREAM] = s->missed;
	cmdrec_put_section(&s->export.buffer, CMDREC_SEC_INFO, &s->info, sizeof(s->info));
	s->last_id_sent = s->last_id_seen;
	WRITE_ONCE(s->devices_sent, s->devices_sending);
	WRITE_ONCE(s->part, WAIT);
}

static int wait_for_news(struct stream *s, bool nonblock)
{
	if (nonblock && !READ_ONCE(s->has_news))
		return -EAGAIN;
	if (wait_event_interruptible(s->wait, READ_ONCE(s->has_news)))
		return -ERESTARTSYS;
	WRITE_ONCE(s->has_news, false);
	begin_batch(s);
	return 0;
}

static int produce(struct cmdrec_export *export, bool nonblock)
{
	struct stream *s = container_of(export, struct stream, export);
	int err = 0;

	switch (s->part) {
	case START:
		begin_batch(s);
		cmdrec_put_start(&export->buffer, &s->info);
		s->part = PARTS;
		break;
	case PARTS:
		err = cmdrec_export_parts(export, &s->index);
		if (err > 0) {
			s->part = CPUS;
			s->index = 0;
		}
		break;
	case WAIT:
		return wait_for_news(s, nonblock);
	case CPUS:
		if (put_cpu_ring(s, s->index) && ++s->index == nr_cpu_ids) {
			s->part = DEVICES;
			s->index = 0;
		}
		break;
	case DEVICES:
		err = mutex_lock_killable(&cmdrec_devices_lock);
		if (err)
			break;
		put_device_or_close(s);
		mutex_unlock(&cmdrec_devices_lock);
		break;
	}
	return min(err, 0);
}

__poll_t cmdrec_stream_poll(struct file *file, struct poll_table_struct *table)
{
	struct stream *s = container_of(file->private_data, struct stream, export);

	poll_wait(file, &s->wait, table);
	if (READ_ONCE(s->has_news) || READ_ONCE(s->part) != WAIT ||
	    READ_ONCE(s->export.offset) != READ_ONCE(s->export.buffer.length))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

int cmdrec_stream_open(struct inode *inode, struct file *file)
{
	struct stream *s = kvzalloc(struct_size(s, next, nr_cpu_ids), GFP_KERNEL);

	if (!s || cmdrec_export_init(&s->export, cmdrec_root.info.depth + 1, produce)) {
		kvfree(s);
		return -ENOMEM;
	}
	cmdrec_upkeep_for_reader();

	init_waitqueue_head(&s->wait);
	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++)
		s->next[cpu] = head_of(cpu);
	file->private_data = &s->export;

	INIT_DELAYED_WORK(&s->look, look);
	queue_delayed_work(cmdrec_wq, &s->look, 0);
	return stream_open(inode, file);
}

int cmdrec_stream_release(struct inode *inode, struct file *file)
{
	struct stream *s = container_of(file->private_data, struct stream, export);

	cancel_delayed_work_sync(&s->look);
	return cmdrec_export_release(inode, file);
}
