// SPDX-License-Identifier: GPL-2.0-or-later
/* A reader's buffer, and handing what is in it to user space. */
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "export/cmdrec_export.h"

/* A buffer of this many cells holds a ring of the default depth whole. A longer one goes in pieces. */
#define CELLS_MAX 16384

/* All that a reader gets when memory is short. A device's small rings fit in it together. */
#define CELLS_MIN CMDREC_SECTION_CELLS

/* When the readers have this much between them, memory counts as short. */
#define SHARED_MAX SZ_16M

/* For whatever a piece has besides cells: the header, info, hooks and waiters, or a device. */
#define SLACK SZ_16K

static atomic64_t buffer_bytes;

size_t cmdrec_export_bytes(void)
{
	return atomic64_read(&buffer_bytes);
}

static bool allocate(struct cmdrec_buffer *buffer, u32 cells)
{
	/* The reader may be here because a disk is hanging, and must not wait for it. */
	unsigned int scope = memalloc_noio_save();

	buffer->size = PAGE_ALIGN(cells * CMDREC_CELL_ROOM + SLACK);
	buffer->data = kvmalloc(buffer->size, GFP_KERNEL | __GFP_NOWARN | __GFP_RETRY_MAYFAIL);
	memalloc_noio_restore(scope);
	if (buffer->data)
		atomic64_add(buffer->size, &buffer_bytes);
	return buffer->data;
}

/* The buffer is for @cells, if they can be had. Nothing is allocated after this. */
int cmdrec_export_init(struct cmdrec_export *export, u32 cells,
		       int (*produce)(struct cmdrec_export *export, bool nonblock))
{
	mutex_init(&export->lock);
	export->produce = produce;
	if (cmdrec_export_bytes() < SHARED_MAX &&
	    allocate(&export->buffer, clamp_t(u32, cells, CELLS_MIN, CELLS_MAX)))
		return 0;
	return allocate(&export->buffer, CELLS_MIN) ? 0 : -ENOMEM;
}

/* The file's private data is an allocation that begins with its struct cmdrec_export. */
int cmdrec_export_release(struct inode *inode, struct file *file)
{
	struct cmdrec_export *export = file->private_data;

	atomic64_add(-(s64) export->buffer.size, &buffer_bytes);
	kvfree(export->buffer.data);
	kvfree(export);
	return 0;
}

static ssize_t deliver(struct cmdrec_export *export, char __user *to, size_t size, bool nonblock)
{
	while (export->offset == export->buffer.length) {
		int result;

		export->offset = 0;
		export->buffer.length = 0;
		result = export->produce(export, nonblock);
		if (result)
			return min(result, 0);
		cond_resched();
	}
	size = min(size, export->buffer.length - export->offset);
	if (copy_to_user(to, export->buffer.data + export->offset, size))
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

/* Appends a section of the parts from entry @next on. Returns 0, 1 after the last, or an errno. */
int cmdrec_export_parts(struct cmdrec_export *export, unsigned int *next)
{
	int err = mutex_lock_killable(&cmdrec_devices_lock);

	if (err)
		return err;
	cmdrec_put_parts(&export->buffer, next);
	mutex_unlock(&cmdrec_devices_lock);
	return *next >= READ_ONCE(cmdrec_root.part_count);
}
