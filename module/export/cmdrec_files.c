// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The same files in debugfs and in procfs, since either may be absent. They are read-only, which
 * is all that lockdown allows. An open file keeps the module loaded.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

#include "export/cmdrec_mirror.h"

static int status_open(struct inode *inode, struct file *file)
{
	cmdrec_upkeep_for_reader();
	return single_open(file, cmdrec_status_show, NULL);
}

static const struct file_operations ring_ops = {
	.owner = THIS_MODULE,
	.open = cmdrec_ring_open,
	.read = cmdrec_export_read,
	.release = cmdrec_export_release,
};

static const struct file_operations brief_ops = {
	.owner = THIS_MODULE,
	.open = cmdrec_brief_open,
	.read = cmdrec_export_read,
	.release = cmdrec_export_release,
};

static const struct file_operations stream_ops = {
	.owner = THIS_MODULE,
	.open = cmdrec_stream_open,
	.read = cmdrec_export_read,
	.poll = cmdrec_stream_poll,
	.release = cmdrec_stream_release,
};

static const struct file_operations previous_ops = {
	.owner = THIS_MODULE,
	.open = cmdrec_previous_open,
	.read = cmdrec_previous_read,
	.llseek = default_llseek,
};

static const struct file_operations status_ops = {
	.owner = THIS_MODULE,
	.open = status_open,
	.read = seq_read,
	.llseek = seq_lseek,
	.release = single_release,
};

static struct proc_dir_entry *proc_dir;
static struct dentry *debugfs_dir;

/* Unlike debugfs, procfs takes no reference to the module. */
static int proc_open(struct inode *inode, struct file *file)
{
	const struct file_operations *ops = pde_data(inode);
	int err;

	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	err = ops->open(inode, file);
	if (err)
		module_put(THIS_MODULE);
	return err;
}

/* proc_remove() waits for this to return, so the module outlasts its last reference. */
static int proc_release(struct inode *inode, struct file *file)
{
	const struct file_operations *ops = pde_data(inode);

	if (ops->release)
		ops->release(inode, file);
	module_put(THIS_MODULE);
	return 0;
}

#define PROC_OPS(read, lseek, poll)                                                 \
	{                                                                           \
		.proc_open = proc_open, .proc_read = (read), .proc_lseek = (lseek), \
		.proc_poll = (poll), .proc_release = proc_release                   \
	}

static const struct proc_ops snapshot_proc_ops = PROC_OPS(cmdrec_export_read, noop_llseek, NULL);
static const struct proc_ops stream_proc_ops = PROC_OPS(cmdrec_export_read, noop_llseek,
							cmdrec_stream_poll);
static const struct proc_ops previous_proc_ops = PROC_OPS(cmdrec_previous_read, default_llseek,
							  NULL);
static const struct proc_ops status_proc_ops = PROC_OPS(seq_read, seq_lseek, NULL);

static void add(const char *name, const struct file_operations *ops, const struct proc_ops *proc)
{
	debugfs_create_file(name, 0400, debugfs_dir, NULL, ops);
	if (proc_dir)
		proc_create_data(name, 0400, proc_dir, proc, (void *)ops);
}

/* Never fails: a file may be open by then, and a vmcore needs none. */
int cmdrec_files_init(void)
{
	proc_dir = proc_mkdir("cmdrec", NULL);
	debugfs_dir = debugfs_create_dir("cmdrec", NULL);
	if (!proc_dir && IS_ERR(debugfs_dir))
		pr_warn("neither procfs nor debugfs is there, so only a dump can be read\n");
	add("ring", &ring_ops, &snapshot_proc_ops);
	add("brief", &brief_ops, &snapshot_proc_ops);
	add("stream", &stream_ops, &stream_proc_ops);
	add("previous", &previous_ops, &previous_proc_ops);
	add("status", &status_ops, &status_proc_ops);
	return 0;
}

void cmdrec_files_exit(void)
{
	debugfs_remove(debugfs_dir);
	proc_remove(proc_dir);
}
