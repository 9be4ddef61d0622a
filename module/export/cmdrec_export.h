/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An open binary file, which makes its capture a piece at a time, as it is read. */
#ifndef CMDREC_EXPORT_H
#define CMDREC_EXPORT_H

#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/poll.h>
#include <linux/seq_file.h>

#include "device/cmdrec_device.h"

struct cmdrec_export {
	struct mutex lock;
	/* Appends the next piece, which may be empty. Returns 0, 1 at the end, or an errno. */
	int (*produce)(struct cmdrec_export *export, bool nonblock);
	void *buffer;
	size_t size, length, offset;
};

void cmdrec_export_init(struct cmdrec_export *export,
			int (*produce)(struct cmdrec_export *export, bool nonblock));
ssize_t cmdrec_export_read(struct file *file, char __user *to, size_t size, loff_t *position);
int cmdrec_export_release(struct inode *inode, struct file *file);

/* Empties the buffer, and makes room for @cells and a few sections. The rest cannot fail. */
int cmdrec_reserve(struct cmdrec_export *export, size_t cells);

/* Where the next section's payload will be, for one that is built in place. */
static inline void *cmdrec_next_payload(struct cmdrec_export *export)
{
	return export->buffer + export->length + sizeof(struct cmdrec_section);
}

void cmdrec_read_info(struct cmdrec_info *info, u32 flags);
void cmdrec_put_section(struct cmdrec_export *export, u32 type, const void *payload, u32 length);
void cmdrec_put_start(struct cmdrec_export *export, const struct cmdrec_info *info);
void cmdrec_put_waiters(struct cmdrec_export *export);
int cmdrec_put_parts(struct cmdrec_export *export, unsigned int *next);
void cmdrec_put_device(struct cmdrec_export *export, const struct cmdrec_descriptor *dev);

/* Cells are gathered where cmdrec_cells() says, and cmdrec_put_cells() then frames them. */
union cmdrec_cell *cmdrec_cells(struct cmdrec_export *export, size_t capacity);
void cmdrec_put_cells(struct cmdrec_export *export, const union cmdrec_cell *cells, u32 count);
void cmdrec_put_ring(struct cmdrec_export *export, const struct cmdrec_ring *ring,
		     enum cmdrec_ring_kind kind, u32 owner);

int cmdrec_ring_open(struct inode *inode, struct file *file);
int cmdrec_brief_open(struct inode *inode, struct file *file);
int cmdrec_stream_open(struct inode *inode, struct file *file);
int cmdrec_stream_release(struct inode *inode, struct file *file);
__poll_t cmdrec_stream_poll(struct file *file, struct poll_table_struct *table);
int cmdrec_status_show(struct seq_file *file, void *unused);

void cmdrec_learn_boot_id(void);

#endif
