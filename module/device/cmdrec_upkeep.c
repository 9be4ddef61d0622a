// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What probes cannot do for a device: give it rings, read its identity, notice its removal and
 * recycle its descriptor. One work item does it all, when a probe asks and once a second.
 */
#include <linux/irq_work.h>
#include <linux/sizes.h>
#include <linux/tracepoint.h>
#include <linux/utsname.h>
#include <linux/workqueue.h>

#include "cmdrec_event.h"
#include "cmdrec_hooks.h"
#include "device/cmdrec_identity.h"
#include "device/cmdrec_stack.h"
#include "device/cmdrec_watch.h"

/* Removed devices without an incident that are kept even when there is room for more. */
#define REMOVED_MAX 256

static bool ticked;

/* The order in which removed devices are forgotten; the longest removed first in each class. */
enum worth {
	PHANTOM, /* or any other device that never had a record */
	HEALTHY,
	FAILED,
	WORTHS
};

static enum worth worth_of(const struct cmdrec_descriptor *dev)
{
	if (dev->info.flags & CMDREC_DEV_PHANTOM || !dev->wants_rings)
		return PHANTOM;
	return dev->info.incident.end_ms ? FAILED : HEALTHY;
}

/* Forgets the removed device that is worth least, from @least to @most. */
static bool recycle(enum worth least, enum worth most)
{
	struct cmdrec_descriptor *dev, *best = NULL;

	cmdrec_for_each_device(dev) {
		enum worth worth = worth_of(dev);

		if (dev->state != CMDREC_DEVICE_REMOVED || worth < least || worth > most)
			continue;
		if (!best || worth < worth_of(best) ||
		    (worth == worth_of(best) && dev->info.removed_ns < best->info.removed_ns))
			best = dev;
	}
	if (!best)
		return false;
	/* The mirror does not take cmdrec_devices_lock. Hide the device, and let it finish. */
	WRITE_ONCE(best->state, CMDREC_DEVICE_FREE);
	cmdrec_mirror_synchronize();
	cmdrec_parts_forget(best);
	cmdrec_device_free(best);
	return true;
}

/* Probes cannot recycle, so an eighth of the descriptors is kept free for them. */
static void keep_room(void)
{
	unsigned int limit = cmdrec_root.info.max_devices - cmdrec_root.info.max_devices / 8;
	unsigned int used = 0, healthy = 0;
	struct cmdrec_descriptor *dev;

	cmdrec_for_each_device(dev) {
		used++;
		healthy += dev->state == CMDREC_DEVICE_REMOVED && worth_of(dev) == HEALTHY;
	}
	for (; healthy > REMOVED_MAX && recycle(HEALTHY, HEALTHY); healthy--)
		used--;
	while (used > limit && recycle(PHANTOM, FAILED))
		used--;
}

static bool fits(size_t bytes)
{
	return cmdrec_pool_bytes(CMDREC_POOL_DEVICE_RINGS) + PAGE_ALIGN(bytes) <=
	       (size_t)cmdrec_root.info.device_mb * SZ_1M;
}

/* Makes room, if it must, at the cost of removed devices up to the worth @most. */
static struct cmdrec_device_rings *try_rings(u32 shards, u32 depth, enum worth most)
{
	while (!fits(cmdrec_device_rings_bytes(shards, depth))) {
		if (!recycle(HEALTHY, most))
			return NULL;
	}
	return cmdrec_device_rings_create(shards, depth);
}

/* Shards spare CPUs each other's cache lines, but are not worth a large share of the budget. */
static u32 shards_for(const struct cmdrec_descriptor *dev, u32 depth)
{
	size_t share = (size_t)cmdrec_root.info.device_mb * SZ_1M / 16;
	u32 shards = 1;

	/* An adapter with one queue may still interrupt every CPU. */
	if (dev->has_media)
		shards = dev->queue && dev->queue->nr_hw_queues > 1 ? CMDREC_SHARDS_MAX : 2;
	shards = min_t(u32, shards, roundup_pow_of_two(num_present_cpus()));
	while (shards > 1 && cmdrec_device_rings_bytes(shards, depth) > share)
		shards /= 2;
	return shards;
}

static void set_flags(struct cmdrec_descriptor *dev, u16 clear, u16 set)
{
	u16 flags = (dev->info.flags & ~clear) | set;

	if (flags != dev->info.flags)
		dev->changed = ++cmdrec_devices_changed;
	WRITE_ONCE(dev->info.flags, flags);
}

static void attach_rings(struct cmdrec_descriptor *dev)
{
	u32 most = dev->info.flags & CMDREC_DEV_UNRECORDED ? 0 : dev->has_media ? U32_MAX : 256;
	u32 depth = min(cmdrec_root.info.device_depth, most);
	struct cmdrec_device_rings *rings = try_rings(shards_for(dev, depth), depth, HEALTHY);

	if (!rings) {
		rings = try_rings(1, CMDREC_LEAD_UP, FAILED);
		if (!rings) {
			set_flags(dev, 0, CMDREC_DEV_NO_RINGS);
			return;
		}
		set_flags(dev, 0, depth > CMDREC_LEAD_UP ? CMDREC_DEV_SHORT_HISTORY : 0);
	}
	if (dev->info.flags & CMDREC_DEV_NO_RINGS)
		set_flags(dev, CMDREC_DEV_NO_RINGS, CMDREC_DEV_LATE_RINGS);

	cmdrec_early_copy(dev, rings, false);
	/* Pairs with the address dependency in cmdrec_device_rings_of(). */
	smp_store_release(&dev->rings, rings);
	dev->copying_early = true;
	dev->changed = ++cmdrec_devices_changed;
}

/* A scan makes a device for every address that it tries. A phantom has nothing behind it. */
static bool may_be_phantom(const struct cmdrec_descriptor *dev)
{
	return READ_ONCE(dev->scanning) && !dev->info.incident.number;
}

static bool has_left(const struct cmdrec_descriptor *dev)
{
	struct request_queue *q = dev->queue;

	if (!q)
		return READ_ONCE(dev->gone);
	/* A disk that was never added is released without its queue being marked as dying. */
	if (dev->queue_is_disks && !READ_ONCE(q->disk))
		return true;
	return blk_queue_dying(q) && percpu_ref_is_zero(&q->q_usage_counter);
}

static void start_removal(struct cmdrec_descriptor *dev)
{
	struct cmdrec_attempt event;

	cmpxchg(dev->home, dev, NULL);
	WRITE_ONCE(dev->state, CMDREC_DEVICE_LEAVING);
	dev->info.removed_ns = cmdrec_now();
	dev->changed = ++cmdrec_devices_changed;
	cmdrec_parts_end(dev);

	if (may_be_phantom(dev)) {
		set_flags(dev, 0, CMDREC_DEV_PHANTOM);
	} else if (READ_ONCE(cmdrec_recording) && READ_ONCE(dev->wants_rings)) {
		cmdrec_event_prepare(&event, dev, CMDREC_EV_REMOVED, false);
		event.rec.flags |= CMDREC_F_INFERRED;
		event.rec.event.reason = READ_ONCE(dev->removal);
		cmdrec_attempt_finish(&event);
	}
}

/*
 * A command is often followed by a change that no other command follows, such as a size being
 * set. So what is read on a probe's request is read once more at the next tick.
 */
static void refresh(struct cmdrec_descriptor *dev, bool tick)
{
	bool stale = READ_ONCE(dev->stale);

	if (stale || (tick && (dev->recheck || cmdrec_is_resized(dev)))) {
		WRITE_ONCE(dev->stale, false);
		dev->recheck = !cmdrec_identify(dev) || stale;
	}
	if (!may_be_phantom(dev))
		cmdrec_hooks_probe_driver(dev);
}

static bool awaits_rings(const struct cmdrec_descriptor *dev)
{
	return !dev->rings && READ_ONCE(dev->wants_rings) && !may_be_phantom(dev);
}

static void note_watched(struct cmdrec_descriptor *dev)
{
	set_flags(dev, CMDREC_DEV_UNWATCHED, cmdrec_can_watch(dev) ? 0 : CMDREC_DEV_UNWATCHED);
}

static void tend(struct cmdrec_descriptor *dev, bool tick)
{
	bool failed_before = dev->info.flags & CMDREC_DEV_NO_RINGS;

	refresh(dev, tick);
	note_watched(dev);
	cmdrec_early_skip(dev);
	if (awaits_rings(dev) && (tick || !failed_before))
		attach_rings(dev);
	if (has_left(dev))
		start_removal(dev);
}

/* Finishes what had to wait until no probe could still be using the old state of a device. */
static void finish_pending(void)
{
	struct cmdrec_descriptor *dev;
	bool removed = false;

	cmdrec_for_each_device(dev) {
		if (dev->copying_early)
			cmdrec_early_copy(dev, dev->rings, true);
		dev->copying_early = false;
		if (dev->state != CMDREC_DEVICE_UNREACHABLE)
			continue;
		if (dev->queue)
			blk_put_queue(dev->queue);
		dev->queue = NULL;
		cmdrec_stall_removed(dev);
		if (dev->protocol->removed)
			dev->protocol->removed(dev);
		WRITE_ONCE(dev->state, CMDREC_DEVICE_REMOVED);
		removed = true;
	}
	/* From here on they can be recycled, with no further grace period. */
	while (removed && !cmdrec_attempts_sweep(false))
		cond_resched();
}

static void wait_for_probes(void)
{
	mutex_unlock(&cmdrec_devices_lock);
	cmdrec_hooks_synchronize();
	mutex_lock(&cmdrec_devices_lock);
}

static void upkeep(struct work_struct *work)
{
	bool tick = xchg(&ticked, false), pending = false;
	struct cmdrec_descriptor *dev;

	mutex_lock(&cmdrec_devices_lock);
	keep_room();
	cmdrec_for_each_device(dev) {
		if (dev->state == CMDREC_DEVICE_LIVE)
			tend(dev, tick);
		if (dev->state == CMDREC_DEVICE_LEAVING)
			WRITE_ONCE(dev->state, CMDREC_DEVICE_UNREACHABLE);
		pending |= dev->copying_early || dev->state == CMDREC_DEVICE_UNREACHABLE;
		cond_resched();
	}
	if (pending) {
		wait_for_probes();
		finish_pending();
	}
	mutex_unlock(&cmdrec_devices_lock);

	if (tick)
		cmdrec_hooks_tick();
	cmdrec_stack_kick(tick);
}

static DECLARE_WORK(upkeep_work, upkeep);

static void kicked(struct irq_work *work)
{
	queue_work(cmdrec_wq, &upkeep_work);
}

/* A probe cannot call queue_work(), which takes a lock, so it goes by way of an interrupt. */
static DEFINE_IRQ_WORK(kick_work, kicked);

void cmdrec_upkeep_kick(void)
{
	irq_work_queue(&kick_work);
}

/*
 * Brings identities and removals up to date, without waiting for upkeep, which may itself be
 * waiting on a machine that is in trouble.
 */
void cmdrec_upkeep_identities(void)
{
	struct cmdrec_descriptor *dev;

	cmdrec_clock_sync();
	mutex_lock(&cmdrec_devices_lock);
	cmdrec_for_each_device(dev) {
		if (dev->state != CMDREC_DEVICE_LIVE)
			continue;
		cmdrec_identify(dev);
		note_watched(dev);
		if (has_left(dev) && !awaits_rings(dev))
			start_removal(dev);
		cond_resched();
	}
	mutex_unlock(&cmdrec_devices_lock);
}

/* This reads sysfs, so it must not run under sysfs's locks, as a parameter's handler does. */
void cmdrec_upkeep_for_reader(void)
{
	cmdrec_upkeep_identities();
	cmdrec_stack_refresh();
}

static void tick(struct work_struct *work)
{
	struct cmdrec_info *info = &cmdrec_root.info;
	const char *host = init_utsname()->nodename;

	cmdrec_clock_tick();
	if (strncmp(info->host, host, sizeof(info->host)))
		memcpy_and_pad(info->host, sizeof(info->host), host, strnlen(host, __NEW_UTS_LEN),
			       0);

	WRITE_ONCE(ticked, true);
	queue_work(cmdrec_wq, &upkeep_work);
	queue_delayed_work(cmdrec_wq, to_delayed_work(work), round_jiffies_relative(HZ));
}

static DECLARE_DELAYED_WORK(tick_work, tick);

void cmdrec_upkeep_start(void)
{
	tick(&tick_work.work);
}

/* The probes are gone by now. */
void cmdrec_upkeep_stop(void)
{
	cancel_delayed_work_sync(&tick_work);
	irq_work_sync(&kick_work);
	cancel_work_sync(&upkeep_work);
}
