// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reads each disk's partitions, what it is stacked on, and the names that only sysfs has. Nothing
 * announces a change to these, so a cheap hash of each disk says when to read them again.
 */
#include <linux/ctype.h>
#include <linux/jhash.h>
#include <linux/workqueue.h>

#include "device/cmdrec_identity.h"
#include "device/cmdrec_stack.h"

#define FOUND_MAX 512

/* One disk, while it is being read without cmdrec_devices_lock. */
static struct survey {
	u32 id;
	char name[DISK_NAME_LEN];
	char dm_name[sizeof_field(struct cmdrec_device_info, dm_name)];
	bool is_stacked;
	unsigned int count;
	struct cmdrec_part found[FOUND_MAX];
} survey;

/* Guards the survey. Taken before cmdrec_devices_lock. */
static DEFINE_MUTEX(survey_lock);

/* The block layer adds each new lower device at the head of this list. NULL if it has none. */
static void *newest_lower(struct gendisk *disk)
{
#ifdef CONFIG_BLOCK_HOLDER_DEPRECATED
	if (!list_empty(&disk->slave_bdevs))
		return READ_ONCE(disk->slave_bdevs.next);
#endif
	return NULL;
}

/* Never 0. It misses a rename, and some removals of a lower device: see cmdrec_stack_kick(). */
static u32 hash_of(struct gendisk *disk)
{
	u32 hash = (unsigned long)newest_lower(disk);
	struct block_device *part;
	unsigned long number;

	xa_for_each(&disk->part_tbl, number, part)
		hash = jhash_3words(number, part->bd_start_sect, bdev_nr_sectors(part), hash);
	return hash ?: 1;
}

static void add_found(struct cmdrec_part part)
{
	if (survey.count < FOUND_MAX)
		survey.found[survey.count++] = part;
}

/* Whether @name is the disk, or its partition @number: sda1 of sda, but md1p1 of md1. */
static bool is_on_disk(const char *name, const char *disk, u32 *number)
{
	size_t length = strlen(disk);
	const char *rest = name + length;

	*number = 0;
	if (!length || strncmp(name, disk, length))
		return false;
	if (!*rest)
		return true;
	if (isdigit(rest[-1]) && *rest++ != 'p')
		return false;
	return !kstrtou32(rest, 10, number);
}

static void add_lower(const char *name, void *unused)
{
	struct cmdrec_part part = { .holder = survey.id };
	const struct cmdrec_descriptor *dev;

	rcu_read_lock();
	cmdrec_for_each_device(dev) {
		const struct gendisk *disk = cmdrec_disk_of(dev);

		if (!disk || test_bit(GD_DEAD, &disk->state) ||
		    !is_on_disk(name, disk->disk_name, &part.number))
			continue;
		part.device = dev->info.id;
		add_found(part);
		break;
	}
	rcu_read_unlock();
}

/* Returns the disk's new hash, or 0 if it has not changed. */
static u32 begin_survey(const struct cmdrec_descriptor *dev)
{
	struct gendisk *disk = cmdrec_disk_of(dev);
	struct block_device *part;
	unsigned long number;
	u32 hash;

	/* One that is going keeps what it had, until its removal ends that. */
	if (!disk || !disk_live(disk) || test_bit(GD_DEAD, &disk->state))
		return 0;
	hash = hash_of(disk);
	if (hash == READ_ONCE(dev->stack_hash))
		return 0;

	survey.id = dev->info.id;
	survey.is_stacked = newest_lower(disk);
	survey.count = 0;
	strscpy(survey.name, disk->disk_name, sizeof(survey.name));
	xa_for_each_start(&disk->part_tbl, number, part, 1)
		add_found((struct cmdrec_part){ .device = survey.id,
						.number = number,
						.devt = part->bd_dev,
						.start = part->bd_start_sect,
						.sectors = bdev_nr_sectors(part) });
	return hash;
}

static bool is_still(const struct cmdrec_descriptor *dev, u32 id)
{
	return dev->state == CMDREC_DEVICE_LIVE && dev->info.id == id;
}

static void learn(struct cmdrec_descriptor *dev, char *field, size_t size, const char *text)
{
	if (!*text || !strncmp(field, text, size))
		return;
	cmdrec_learn_string(field, size, text);
	dev->changed = ++cmdrec_devices_changed;
}

static void refresh(struct cmdrec_descriptor *dev)
{
	u32 hash;

	rcu_read_lock();
	hash = begin_survey(dev);
	rcu_read_unlock();
	if (!hash ||
	    (survey.is_stacked && cmdrec_sysfs_list(survey.name, "slaves", add_lower, NULL)))
		return;
	survey.dm_name[0] = '\0';
	if (str_has_prefix(survey.name, "dm-"))
		cmdrec_sysfs_read(survey.name, "dm/name", survey.dm_name, sizeof(survey.dm_name));

	mutex_lock(&cmdrec_devices_lock);
	if (is_still(dev, survey.id)) {
		cmdrec_parts_replace(dev, survey.found, survey.count);
		learn(dev, dev->info.dm_name, sizeof(dev->info.dm_name), survey.dm_name);
		WRITE_ONCE(dev->stack_hash, hash);
	}
	mutex_unlock(&cmdrec_devices_lock);
}

/* Makes the next refresh read the device again, whatever its hash. */
static void distrust_hash(struct cmdrec_descriptor *dev)
{
	rcu_read_lock();
	if (cmdrec_disk_of(dev) && dev->info.kind == CMDREC_DEV_BLOCK)
		WRITE_ONCE(dev->stack_hash, 0);
	rcu_read_unlock();
}

/* Readers call this too. It waits for no disk. */
void cmdrec_stack_refresh(void)
{
	struct cmdrec_descriptor *dev;

	mutex_lock(&survey_lock);
	cmdrec_for_each_device(dev) {
		refresh(dev);
		cond_resched();
	}
	mutex_unlock(&survey_lock);
}

static void read_stacks(struct work_struct *work)
{
	cmdrec_stack_refresh();
}

/* virtio-blk sends a request to learn its serial, which can hang. Only unloading waits for this work. */
static void read_serial(struct cmdrec_descriptor *dev)
{
	char name[sizeof(dev->info.name)], serial[sizeof(dev->info.serial)],
		model[sizeof(dev->info.model)];
	u32 id;

	mutex_lock(&cmdrec_devices_lock);
	id = dev->info.id;
	dev->wants_serial = false;
	strscpy(name, dev->info.name, sizeof(name));
	mutex_unlock(&cmdrec_devices_lock);

	if (!cmdrec_sysfs_read(name, "serial", serial, sizeof(serial)))
		cmdrec_sysfs_read(name, "device/serial", serial, sizeof(serial));
	if (!cmdrec_sysfs_read(name, "device/model", model, sizeof(model)))
		cmdrec_sysfs_read(name, "device/name", model, sizeof(model));

	mutex_lock(&cmdrec_devices_lock);
	if (is_still(dev, id)) {
		learn(dev, dev->info.serial, sizeof(dev->info.serial), serial);
		learn(dev, dev->info.model, sizeof(dev->info.model), model);
	}
	mutex_unlock(&cmdrec_devices_lock);
}

static void read_serials(struct work_struct *work)
{
	struct cmdrec_descriptor *dev;

	/* A disk has a size here only once it has been added, and so has its attributes. */
	cmdrec_for_each_device(dev) {
		if (READ_ONCE(dev->wants_serial) && READ_ONCE(dev->info.blocks))
			read_serial(dev);
	}
}

static DECLARE_WORK(stacks_work, read_stacks);
static DECLARE_WORK(serials_work, read_serials);

/* At each @tick one more disk is read in any case, for the changes that its hash misses. */
void cmdrec_stack_kick(bool tick)
{
	static unsigned int next;

	if (tick) {
		struct cmdrec_descriptor *dev = cmdrec_next_device(next);

		next = dev ? dev - cmdrec_devices.all + 1 : 0;
		if (dev)
			distrust_hash(dev);
		queue_work(cmdrec_wq, &stacks_work);
	}
	if (READ_ONCE(cmdrec_recording))
		queue_work(cmdrec_wq, &serials_work);
}

/* Upkeep has stopped by now. */
void cmdrec_stack_stop(void)
{
	cancel_work_sync(&stacks_work);
	cancel_work_sync(&serials_work);
}
