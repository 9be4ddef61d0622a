// SPDX-License-Identifier: GPL-2.0-or-later
/* Writing the capture format into a reader's buffer, and handing that to user space. */
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/uuid.h>

#include "device/cmdrec_watch.h"
#include "export/cmdrec_export.h"

/* For whatever a piece has besides cells: the header, info, hooks and waiters, or a device. */
#define SLACK SZ_16K

void cmdrec_export_init(struct cmdrec_export *export,
			int (*produce)(struct cmdrec_export *export, bool nonblock))
{
	mutex_init(&export->lock);
	export->produce = produce;
}

/* The file's private data is an allocation that begins with its struct cmdrec_export. */
int cmdrec_export_release(struct inode *inode, struct file *file)
{
	struct cmdrec_export *export = file->private_data;

	kvfree(export->buffer);
	kvfree(export);
	return 0;
}

static ssize_t deliver(struct cmdrec_export *export, char __user *to, size_t size, bool nonblock)
{
	while (export->offset == export->length) {
		int result = export->produce(export, nonblock);

		if (result)
			return min(result, 0);
		cond_resched();
	}
	size = min(size, export->length - export->offset);
	if (copy_to_user(to, export->buffer + export->offset, size))
		return -EFAULT;
	export->offset += size;
	return size;
}

ssize_t cmdrec_export_read(struct file *file, char __user *to, size_t size, loff_t *position)
{
	struct cmdrec_export *export = file->private_data;
	ssize_t result;

	if (!size)
		return 0;
	if (mutex_lock_interruptible(&export->lock))
		return -ERESTARTSYS;
	result = deliver(export, to, size, file->f_flags & O_NONBLOCK);
	mutex_unlock(&export->lock);
	return result;
}

/* The headers that go before and between this many cells, and room to move a section's tails to. */
static size_t framing(size_t cells)
{
	return (3 + 2 * (cells / CMDREC_SECTION_CELLS)) * sizeof(struct cmdrec_section) +
	       sizeof(struct cmdrec_ring_info) + CMDREC_SECTION_CELLS * sizeof(struct cmdrec_tail);
}

int cmdrec_reserve(struct cmdrec_export *export, size_t cells)
{
	size_t size = cells * sizeof(union cmdrec_cell) + framing(cells) + SLACK;
	unsigned int scope;

	export->length = 0;
	export->offset = 0;
	if (size <= export->size)
		return 0;

	kvfree(export->buffer);
	/* The reader may be here because a disk is hanging, and must not wait for it. */
	scope = memalloc_noio_save();
	export->buffer = kvmalloc(size, GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	memalloc_noio_restore(scope);
	export->size = export->buffer ? size : 0;
	return export->buffer ? 0 : -ENOMEM;
}

/* Appends a section. Its @payload may have been gathered further on in the same buffer. */
void cmdrec_put_section(struct cmdrec_export *export, u32 type, const void *payload, u32 length)
{
	struct cmdrec_section *section = export->buffer + export->length;

	if (length && payload != section + 1)
		memmove(section + 1, payload, length);
	*section = (struct cmdrec_section){ type, length,
					    cmdrec_checksum(type, section + 1, length) };
	export->length += sizeof(*section) + length;
}

/*
 * The kernel offers the boot id only through procfs, which may not have been mounted when the
 * module loaded. So each reader tries again until it is known.
 */
void cmdrec_learn_boot_id(void)
{
	char id[UUID_STRING_LEN];
	struct file *file;
	loff_t position = 0;

	if (READ_ONCE(cmdrec_root.info.boot_id[0]))
		return;
	file = filp_open("/proc/sys/kernel/random/boot_id", O_RDONLY, 0);
	if (IS_ERR(file))
		return;
	if (kernel_read(file, id, sizeof(id), &position) == sizeof(id) && uuid_is_valid(id))
		memcpy(cmdrec_root.info.boot_id, id, sizeof(id));
	filp_close(file, NULL);
}

void cmdrec_read_info(struct cmdrec_info *info, u32 flags)
{
	union cmdrec_cell now;

	cmdrec_clock_read(&now);
	*info = cmdrec_root.info;
	info->time_ns = now.rec.time_ns;
	info->clocks = now.rec.anchor;
	info->flags = flags;
}

/* What every capture begins with. The buffer needs room for the cells of the clock's ring. */
void cmdrec_put_start(struct cmdrec_export *export, const struct cmdrec_info *info)
{
	static const struct cmdrec_file_header header = {
		.magic = CMDREC_CAPTURE_MAGIC,
		.version = CMDREC_CAPTURE_VERSION,
	};

	memcpy(export->buffer, &header, sizeof(header));
	export->length = sizeof(header);
	cmdrec_put_section(export, CMDREC_SEC_INFO, info, sizeof(*info));
	cmdrec_put_section(export, CMDREC_SEC_HOOKS, cmdrec_root.hooks,
			   cmdrec_root.hook_count * sizeof(cmdrec_root.hooks[0]));
	cmdrec_put_ring(export, &cmdrec_root.clock, CMDREC_RING_CLOCK, 0);
}

/* Appends the parts from entry @next on, as far as one section reaches. Returns an errno. */
int cmdrec_put_parts(struct cmdrec_export *export, unsigned int *next)
{
	int err = cmdrec_reserve(export, CMDREC_SECTION_CELLS);
	struct cmdrec_part *parts;
	u32 count = 0;

	err = err ?: mutex_lock_killable(&cmdrec_devices_lock);
	if (err)
		return err;
	parts = cmdrec_next_payload(export);
	for (; *next < cmdrec_root.part_count && count < CMDREC_SECTION_CELLS; ++*next)
		if (cmdrec_root.parts[*next].device)
			parts[count++] = cmdrec_root.parts[*next];
	mutex_unlock(&cmdrec_devices_lock);
	if (count)
		cmdrec_put_section(export, CMDREC_SEC_PARTS, parts, count * sizeof(*parts));
	return 0;
}

void cmdrec_put_waiters(struct cmdrec_export *export)
{
	struct cmdrec_waiter *waiters = cmdrec_next_payload(export);
	u32 count = 0;

	for (int i = 0; i < CMDREC_WAITERS_MAX; i++)
		count += cmdrec_waiter_read(i, &waiters[count]);
	if (count)
		cmdrec_put_section(export, CMDREC_SEC_WAITERS, waiters, count * sizeof(*waiters));
}

void cmdrec_put_device(struct cmdrec_export *export, const struct cmdrec_descriptor *dev)
{
	struct cmdrec_device_info *info = cmdrec_next_payload(export);

	cmdrec_device_report(dev, info);
	cmdrec_put_section(export, CMDREC_SEC_DEVICE, info, sizeof(*info));
}

union cmdrec_cell *cmdrec_cells(struct cmdrec_export *export, size_t capacity)
{
	return export->buffer + export->length + framing(capacity);
}

/* Appends a section that has @size bytes from each of @count cells, beginning at @first. */
static void put_column(struct cmdrec_export *export, u32 type, const void *first, size_t size,
		       u32 count)
{
	void *payload = cmdrec_next_payload(export);

	for (u32 i = 0; i < count; i++)
		memmove(payload + i * size, first + i * sizeof(union cmdrec_cell), size);
	cmdrec_put_section(export, type, payload, count * size);
}

void cmdrec_put_cells(struct cmdrec_export *export, const union cmdrec_cell *cells, u32 count)
{
	while (count) {
		u32 some = min_t(u32, count, CMDREC_SECTION_CELLS);

		put_column(export, CMDREC_SEC_TAILS, &cells->tail, sizeof(cells->tail), some);
		put_column(export, CMDREC_SEC_RECORDS, &cells->rec, sizeof(cells->rec), some);
		cells += some;
		count -= some;
		cond_resched();
	}
}

/* Copies a whole ring at once: writers would overtake a copy made at the pace of user space. */
void cmdrec_put_ring(struct cmdrec_export *export, const struct cmdrec_ring *ring,
		     enum cmdrec_ring_kind kind, u32 owner)
{
	struct cmdrec_ring_info info = { .kind = kind, .owner = owner };
	union cmdrec_cell *cells = cmdrec_cells(export, ring->capacity);
	u32 count = cmdrec_ring_copy(ring, 0, cells, &info.head);

	if (!info.head && kind != CMDREC_RING_CPU)
		return;
	info.skipped = READ_ONCE(ring->skipped);
	cmdrec_put_section(export, CMDREC_SEC_RING, &info, sizeof(info));
	cmdrec_put_cells(export, cells, count);
}
