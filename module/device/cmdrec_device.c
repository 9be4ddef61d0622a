// SPDX-License-Identifier: GPL-2.0-or-later
/* The array of device descriptors, and how a probe claims one. */
#include <linux/bitmap.h>

#include "device/cmdrec_device.h"

/* Holds the first records of new devices until upkeep has given them rings of their own. */
#define EARLY_CELLS 2048

/* For this long, a management command is likely to be followed by a name or a size. */
#define YOUTH_NS (10 * NSEC_PER_SEC)

static_assert(offsetof(struct cmdrec_descriptor, rings) ==
	      offsetof(struct cmdrec_descriptor_head, rings));
static_assert(offsetof(struct cmdrec_descriptor, info) ==
	      offsetof(struct cmdrec_descriptor_head, info));

struct cmdrec_devices cmdrec_devices __read_mostly;
struct cmdrec_descriptor cmdrec_nobody[CMDREC_DRIVERS];
DEFINE_MUTEX(cmdrec_devices_lock);
u64 cmdrec_devices_changed;

static atomic_t last_id;

struct cmdrec_descriptor *cmdrec_next_device(unsigned int index)
{
	for_each_set_bit_from(index, cmdrec_devices.used, cmdrec_root.info.max_devices) {
		struct cmdrec_descriptor *dev = &cmdrec_devices.all[index];

		/* Pairs with the release in cmdrec_device_claim(). */
		if (smp_load_acquire(&dev->state) != CMDREC_DEVICE_FREE)
			return dev;
	}
	return NULL;
}

static struct cmdrec_descriptor *take_free(void)
{
	unsigned int index;

	for_each_clear_bit(index, cmdrec_devices.used, cmdrec_root.info.max_devices) {
		/* Pairs with the clear_bit_unlock() in cmdrec_device_free(). */
		if (!test_and_set_bit_lock(index, cmdrec_devices.used))
			return &cmdrec_devices.all[index];
	}
	return NULL;
}

/* Frees a descriptor and its rings. Nothing else may be using them. */
void cmdrec_device_free(struct cmdrec_descriptor *dev)
{
	struct cmdrec_device_rings *rings = dev->rings;

	/* A vmcore must not show half a device. */
	WRITE_ONCE(dev->info.id, 0);
	barrier();
	memset(dev, 0, sizeof(*dev));
	cmdrec_device_rings_destroy(rings);
	clear_bit_unlock(dev - cmdrec_devices.all, cmdrec_devices.used);
}

/**
 * cmdrec_device_claim() - get a descriptor for a device that has none
 * @home: where it is to be found from now on
 * @q: the device's queue, kept alive by the caller's request; or NULL
 * @protocol: its protocol
 * @source: what that protocol's .init_device() takes
 *
 * Return: the descriptor, which another CPU may just have made; or a stand-in, if none is free.
 */
struct cmdrec_descriptor *cmdrec_device_claim(struct cmdrec_descriptor **home,
					      struct request_queue *q,
					      const struct cmdrec_protocol *protocol, void *source)
{
	struct cmdrec_descriptor *dev = take_free(), *rival;

	if (!dev)
		return &cmdrec_nobody[protocol->driver];

	dev->protocol = protocol;
	dev->home = home;
	dev->stale = true;
	dev->wants_rings = true;
	dev->early_position = cmdrec_ring_head(&cmdrec_root.early);
	dev->info.first_ns = cmdrec_now();
	dev->info.type = CMDREC_TYPE_UNKNOWN;
	dev->info.host = CMDREC_NO_HOST;
	protocol->init_device(dev, source);
	WRITE_ONCE(dev->info.id, atomic_inc_return(&last_id));

	/* Publishes it; pairs with the read in cmdrec_descriptor_of(). */
	rival = cmpxchg(home, NULL, dev);
	if (rival) {
		cmdrec_device_free(dev);
		return rival;
	}

	/* Only the winner takes a reference: dropping one may sleep, which a probe must not. */
	if (!q || blk_get_queue(q)) {
		dev->queue = q;
	} else {
		WRITE_ONCE(*home, NULL);
		dev->gone = true;
	}
	/* Hands it to upkeep; pairs with the acquire in cmdrec_next_device(). */
	smp_store_release(&dev->state, CMDREC_DEVICE_LIVE);
	cmdrec_upkeep_kick();
	return dev;
}

static struct cmdrec_descriptor *claim_in(struct cmdrec_descriptor **map, struct request_queue *q,
					  const struct cmdrec_protocol *protocol, void *source)
{
	if ((unsigned int)q->id >= cmdrec_devices.queue_ids || blk_queue_dying(q))
		return &cmdrec_nobody[protocol->driver];
	return cmdrec_device_claim(&map[q->id], q, protocol, source);
}

struct cmdrec_descriptor *cmdrec_queue_claim(struct request_queue *q,
					     const struct cmdrec_protocol *protocol, void *source)
{
	return claim_in(cmdrec_devices.by_queue, q, protocol, source);
}

struct cmdrec_descriptor *cmdrec_unrecorded_claim(struct request_queue *q,
						  const struct cmdrec_protocol *protocol,
						  void *source)
{
	return claim_in(cmdrec_devices.unrecorded, q, protocol, source);
}

/* Call before its record goes to the early ring. */
void cmdrec_device_ask_for_rings(struct cmdrec_descriptor *dev)
{
	if (READ_ONCE(dev->wants_rings))
		return;
	WRITE_ONCE(dev->wants_rings, true);
	smp_mb(); /* pairs with the acquire of the early ring's head in cmdrec_early_skip() */
	cmdrec_upkeep_kick();
}

/* Asks for its identity to be read again. */
void cmdrec_device_mark_stale(struct cmdrec_descriptor *dev)
{
	if (READ_ONCE(dev->stale))
		return;
	WRITE_ONCE(dev->stale, true);
	if (cmdrec_now() - dev->info.first_ns < YOUTH_NS)
		cmdrec_upkeep_kick();
}

/* Without cmdrec_devices_lock, an identity that is changing may come out half old and half new. */
void cmdrec_device_report(const struct cmdrec_descriptor *dev, struct cmdrec_device_info *info)
{
	/* The address dependency pairs with the release in attach_rings(). */
	const struct cmdrec_device_rings *rings = READ_ONCE(dev->rings);

	*info = dev->info;
	if (rings)
		cmdrec_device_rings_add_counts(rings, &info->counts);
}

/* The name that tells it from any other device that is there. */
const char *cmdrec_device_label(const struct cmdrec_descriptor *dev, char buf[CMDREC_LABEL_MAX])
{
	const struct cmdrec_device_info *info = &dev->info;

	if (!info->id)
		strscpy(buf, "unknown", CMDREC_LABEL_MAX);
	else if (info->path_name[0])
		snprintf(buf, CMDREC_LABEL_MAX, "%.*s", (int)sizeof(info->path_name),
			 info->path_name);
	else if (info->name[0])
		snprintf(buf, CMDREC_LABEL_MAX, "%.*s", (int)sizeof(info->name), info->name);
	else
		dev->protocol->print_address(info, buf);
	return buf;
}

/* Queues of every driver draw their ids from one pool. */
static unsigned int queue_ids(void)
{
	return 4 * max(cmdrec_root.info.max_devices, 4096U);
}

size_t cmdrec_descriptor_bytes(void)
{
	size_t count = cmdrec_root.info.max_devices;

	return count * sizeof(struct cmdrec_descriptor) + 2 * queue_ids() * sizeof(void *) +
	       BITS_TO_LONGS(count) * sizeof(long);
}

int cmdrec_devices_init(void)
{
	struct cmdrec_devices *devices = &cmdrec_devices;
	int err = cmdrec_ring_create(&cmdrec_root.early, EARLY_CELLS);

	if (err)
		return err;
	devices->all = cmdrec_alloc(CMDREC_POOL_DESCRIPTORS, cmdrec_descriptor_bytes(),
				    NUMA_NO_NODE);
	if (!devices->all) {
		cmdrec_ring_destroy(&cmdrec_root.early);
		return -ENOMEM;
	}
	devices->by_queue =
		(struct cmdrec_descriptor **)(devices->all + cmdrec_root.info.max_devices);
	devices->queue_ids = queue_ids();
	devices->unrecorded = devices->by_queue + devices->queue_ids;
	devices->used = (unsigned long *)(devices->unrecorded + devices->queue_ids);

	for (int driver = 0; driver < CMDREC_DRIVERS; driver++) {
		cmdrec_nobody[driver].protocol = cmdrec_protocols[driver];
		cmdrec_nobody[driver].info.flags = CMDREC_DEV_NO_RINGS;
	}

	cmdrec_root.descriptors = devices->all;
	cmdrec_root.descriptor_stride = sizeof(struct cmdrec_descriptor);
	cmdrec_root.shard_stride = sizeof(struct cmdrec_shard);
	return 0;
}

void cmdrec_devices_exit(void)
{
	struct cmdrec_descriptor *dev;

	cmdrec_for_each_device(dev) {
		if (dev->queue)
			blk_put_queue(dev->queue);
		cmdrec_device_rings_destroy(dev->rings);
	}
	cmdrec_free(CMDREC_POOL_DESCRIPTORS, cmdrec_devices.all, cmdrec_descriptor_bytes());
	cmdrec_ring_destroy(&cmdrec_root.early);
}
