// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The tick that looks at every disk's progress. It matters most when the machine is in trouble, so
 * it takes no mutex, allocates nothing, and has a thread in reserve. It reads descriptors as a
 * probe does, under RCU.
 */
#include <linux/blk-mq.h>
#include <linux/part_stat.h>
#include <linux/workqueue.h>

#include "device/cmdrec_watch.h"

/* A tick that comes later than this was held up with the rest of the machine. */
#define TICK_MAX_MS 1500U

static struct workqueue_struct *watch_wq;
static unsigned long last_tick;

/* The most patience that a waiting drive had at the last tick. Whatever is above it needs as much. */
static u32 drives_patience_ms;

/* Completions add up on the whole disk, but what is in flight stays with each partition. */
static void read_statistics(struct gendisk *disk, struct cmdrec_progress *facts)
{
	struct block_device *part;
	unsigned long index;
	int cpu, in_flight = 0;

	for_each_possible_cpu(cpu) {
		/* Other CPUs are counting meanwhile, and any change is progress. */
		for (int group = 0; group < NR_STAT_GROUPS; group++)
			facts->completed +=
				READ_ONCE(part_stat_get_cpu(disk->part0, ios[group], cpu));
	}
	xa_for_each(&disk->part_tbl, index, part) {
		for_each_possible_cpu(cpu)
			in_flight += part_stat_local_read_cpu(part, in_flight[READ], cpu) +
				     part_stat_local_read_cpu(part, in_flight[WRITE], cpu);
	}
	facts->in_flight = max(in_flight, 0);
}

static u32 sum_answers(const struct cmdrec_counts *counts)
{
	return READ_ONCE(counts->outcome[CMDREC_OK]) + READ_ONCE(counts->outcome[CMDREC_ERROR]);
}

static u32 count_answered(const struct cmdrec_descriptor *dev)
{
	/* The address dependency pairs with the release in attach_rings(). */
	const struct cmdrec_device_rings *rings = READ_ONCE(dev->rings);
	u32 sum = sum_answers(&dev->info.counts);

	for (u32 i = 0; rings && i <= rings->shard_mask; i++)
		sum += sum_answers(&rings->shards[i].counts);
	return sum;
}

/*
 * Whether a request or a submitter is inside the queue. The sum is exact only while the queue is
 * still, which is when it matters. It has the queue's own reference, and a bias in its top bit.
 */
static bool has_users(struct request_queue *q)
{
	unsigned long __percpu *counts;
	unsigned long sum;
	int cpu;

	if (!__ref_is_percpu(&q->q_usage_counter, &counts))
		return !percpu_ref_is_zero(&q->q_usage_counter);
	sum = atomic_long_read(&q->q_usage_counter.data->count);
	for_each_possible_cpu(cpu)
		sum += READ_ONCE(*per_cpu_ptr(counts, cpu));
	return (long)(sum - LONG_MIN) > 1;
}

/*
 * Statistics can be off, older kernels leave requests out of in_flight, and md makes a submitter
 * wait before it counts the bio. A cgroup's throttle can hold a submitter inside a working queue
 * too, so a queue of requests is asked only when it is known to be stopped.
 */
static bool holds_uncounted(struct request_queue *q, const struct cmdrec_progress *facts)
{
	if (queue_is_mq(q) ? facts->reason : blk_queue_io_stat(q) && facts->completed) {
		if (has_users(q))
			return true;
	}
	/* Submitters wait here to enter a frozen queue, and whoever freezes it for it to drain. */
	return waitqueue_active(&q->mq_freeze_wq);
}

static void watch_disk(struct cmdrec_descriptor *dev, struct gendisk *disk, u32 elapsed_ms)
{
	struct cmdrec_progress facts = { .answered = count_answered(dev) };
	u16 flags = READ_ONCE(dev->info.flags);
	struct request_queue *q = disk->queue;

	read_statistics(disk, &facts);
	if (dev->protocol->examine_wait)
		dev->protocol->examine_wait(dev, disk, &facts);
	/* A driver also freezes its queue to recover, and then the recovery is the reason. */
	if (!facts.reason && !dev->watch.seen.reason && !dev->watch.seen.requests &&
	    (READ_ONCE(q->mq_freeze_depth) || blk_queue_quiesced(q)))
		facts.reason = CMDREC_REASON_FROZEN;
	/* With no count of completions, a busy device would look like a stalled one. */
	if (flags & CMDREC_DEV_UNWATCHED)
		facts.in_flight = 0;
	else if (!facts.in_flight && !facts.held)
		facts.held = holds_uncounted(q, &facts);
	facts.empty = dev->watch.seen.requests && !facts.in_flight && !has_users(q);
	if (flags & CMDREC_DEV_UNRECORDED)
		facts.patience_ms = max(facts.patience_ms, drives_patience_ms);
	cmdrec_stall_update(dev, &facts, elapsed_ms);
}

static void watch_all(struct work_struct *work)
{
	u32 elapsed_ms = min(jiffies_to_msecs(jiffies - last_tick), TICK_MAX_MS), patience_ms = 0;
	struct cmdrec_descriptor *dev;
	bool some_quiet = false;

	last_tick = jiffies;
	queue_delayed_work(watch_wq, to_delayed_work(work), HZ);

	rcu_read_lock();
	cmdrec_stall_survey();
	rcu_read_unlock();
	cmdrec_for_each_device(dev) {
		struct gendisk *disk;

		rcu_read_lock();
		disk = cmdrec_disk_of(dev);
		if (disk) {
			watch_disk(dev, disk, elapsed_ms);
			some_quiet |= dev->watch.quiet.ms != 0;
			if (dev->watch.quiet.since_ns && !(dev->info.flags & CMDREC_DEV_UNRECORDED))
				patience_ms = max(patience_ms, dev->watch.patience_ms);
		}
		rcu_read_unlock();
		cond_resched();
	}
	drives_patience_ms = patience_ms;
	cmdrec_waiters_tick(elapsed_ms, some_quiet);
}

static DECLARE_DELAYED_WORK(watch_work, watch_all);

/* Whether I/O that waits on the device would be seen. One with no disk, or no size, has none. */
bool cmdrec_can_watch(const struct cmdrec_descriptor *dev)
{
	struct gendisk *disk;
	bool can;

	if (!(dev->info.flags & CMDREC_DEV_UNRECORDED))
		return true;
	rcu_read_lock();
	disk = cmdrec_disk_of(dev);
	can = !disk || !get_capacity(disk) || dev->protocol->sees_waits(dev, disk);
	rcu_read_unlock();
	return can;
}

void cmdrec_watch_start(void)
{
	last_tick = jiffies;
	queue_delayed_work(watch_wq, &watch_work, HZ);
}

/* The stalls that are in the table stay there, for the sweep that follows. */
void cmdrec_watch_stop(void)
{
	struct cmdrec_descriptor *dev;

	cancel_delayed_work_sync(&watch_work);
	cmdrec_waiters_forget();
	mutex_lock(&cmdrec_devices_lock);
	cmdrec_for_each_device(dev)
		dev->watch = (struct cmdrec_watch){};
	mutex_unlock(&cmdrec_devices_lock);
}

/* It is frozen with the tasks, since I/O waits as a matter of course while devices suspend. */
int cmdrec_watch_init(void)
{
	watch_wq = alloc_ordered_workqueue("cmdrec_watch", WQ_MEM_RECLAIM | WQ_FREEZABLE);
	return watch_wq ? 0 : -ENOMEM;
}

void cmdrec_watch_exit(void)
{
	destroy_workqueue(watch_wq);
}
