// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The same files in debugfs and in procfs, since either may be absent. They are read-only, which
 * is all that lockdown allows. An open file keeps the module loaded.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/proc_fs.h>

#include "cmdrec_export.h"

static int status_open(struct inode *inode, struct file *file)
{
	cmdrec_upkeep_now();
	return single_open(file, cmdrec_status_show, NULL);
}

static const struct cmdrec_file {
	const char *name;
	struct file_operations ops;
} files[] = {
	{ "ring",
	  { .owner = THIS_MODULE,
	    .open = cmdrec_ring_open,
	    .read = cmdrec_reader_read,
	    .release = cmdrec_reader_release } },
	{ "brief",
	  { .owner = THIS_MODULE,
	    .open = cmdrec_brief_open,
	    .read = cmdrec_reader_read,
	    .release = cmdrec_reader_release } },
	{ "stream",
	  { .owner = THIS_MODULE,
	    .open = cmdrec_stream_open,
	    .read = cmdrec_reader_read,
	    .poll = cmdrec_stream_poll,
	    .release = cmdrec_stream_release } },
	{ "status",
	  { .owner = THIS_MODULE,
	    .open = status_open,
	    .read = seq_read,
	    .llseek = seq_lseek,
	    .release = single_release } },
};

static struct proc_ops proc_ops[ARRAY_SIZE(files)];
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

	ops->release(inode, file);
	module_put(THIS_MODULE);
	return 0;
}

static bool add_to_procfs(void)
{
	proc_dir = proc_mkdir("cmdrec", NULL);
	for (int i = 0; proc_dir && i < ARRAY_SIZE(files); i++) {
		const struct file_operations *ops = &files[i].ops;

		proc_ops[i] = (struct proc_ops){
			.proc_open = proc_open,
			.proc_read = ops->read,
			.proc_poll = ops->poll,
			.proc_lseek = ops->llseek ?: noop_llseek,
			.proc_release = proc_release,
		};
		if (!proc_create_data(files[i].name, 0400, proc_dir, &proc_ops[i], (void *)ops))
			return false;
	}
	return proc_dir;
}

int cmdrec_files_init(void)
{
	if (!add_to_procfs() && IS_ENABLED(CONFIG_PROC_FS)) {
		proc_remove(proc_dir);
		return -ENOMEM;
	}
	debugfs_dir = debugfs_create_dir("cmdrec", NULL);
	for (int i = 0; i < ARRAY_SIZE(files); i++)
		debugfs_create_file(files[i].name, 0400, debugfs_dir, NULL, &files[i].ops);
	return 0;
}

void cmdrec_files_exit(void)
{
	debugfs_remove(debugfs_dir);
	proc_remove(proc_dir);
}
