/* SPDX-License-Identifier: GPL-2.0-or-later */
/* An open binary file, which makes its capture a piece at a time, as it is read. */
#ifndef CMDREC_EXPORT_H
#define CMDREC_EXPORT_H

#include <linux/fs.h>
#include <linux/mutex.h>
#include <linux/poll.h>
#include <linux/seq_file.h>

#include "export/cmdrec_buffer.h"

struct cmdrec_export {
	struct mutex lock;
	/* Fills the empty buffer with the next piece, if any. Returns 0, 1 at the end, or an errno. */
	int (*produce)(struct cmdrec_export *export, bool nonblock);
	struct cmdrec_buffer buffer;
	size_t offset; /* of what user space has not had yet */
};

int cmdrec_export_init(struct cmdrec_export *export, u32 cells,
		       int (*produce)(struct cmdrec_export *export, bool nonblock));
ssize_t cmdrec_export_read(struct file *file, char __user *to, size_t size, loff_t *position);
int cmdrec_export_release(struct inode *inode, struct file *file);
int cmdrec_export_parts(struct cmdrec_export *export, unsigned int *next);
size_t cmdrec_export_bytes(void); /* of all open files' buffers */

int cmdrec_ring_open(struct inode *inode, struct file *file);
int cmdrec_brief_open(struct inode *inode, struct file *file);
int cmdrec_stream_open(struct inode *inode, struct file *file);
int cmdrec_stream_release(struct inode *inode, struct file *file);
__poll_t cmdrec_stream_poll(struct file *file, struct poll_table_struct *table);
int cmdrec_status_show(struct seq_file *file, void *unused);

#endif
