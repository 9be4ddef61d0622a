// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reading /sys/block, for what the kernel tells in no other way. This has a mount of its own, so it
 * works before user space has mounted anything, and sysfs guards against a disk that goes away.
 */
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/sched/mm.h>

#include "device/cmdrec_stack.h"

static struct vfsmount *sysfs;

static struct file *open_in_disk(const char *disk, const char *name, int flags)
{
	char path[DISK_NAME_LEN + 32];

	if (!sysfs)
		return ERR_PTR(-ENODEV);
	snprintf(path, sizeof(path), "block/%s/%s", disk, name);
	return file_open_root_mnt(sysfs, path, O_RDONLY | flags, 0);
}

/* Returns whether it has any text. That is trimmed, and padded with zeros. */
bool cmdrec_sysfs_read(const char *disk, const char *attribute, char *text, size_t size)
{
	/* Reclaim must not wait for the very disk that is in trouble. */
	unsigned int scope = memalloc_noio_save();
	struct file *file = open_in_disk(disk, attribute, 0);
	loff_t position = 0;

	memset(text, 0, size);
	if (!IS_ERR(file)) {
		if (kernel_read(file, text, size - 1, &position) > 0)
			strim(text);
		filp_close(file, NULL);
	}
	memalloc_noio_restore(scope);
	return *text;
}

struct listing {
	struct dir_context position;
	cmdrec_entry_fn *take;
	void *context;
};

static cmdrec_filldir_result take_entry(struct dir_context *position, const char *entry, int length,
					loff_t offset, u64 inode, unsigned int type)
{
	struct listing *listing = container_of(position, struct listing, position);
	char name[DISK_NAME_LEN + 8];

	snprintf(name, sizeof(name), "%.*s", length, entry);
	if (type == DT_LNK)
		listing->take(name, listing->context);
	return CMDREC_FILLDIR_GO_ON;
}

/* Calls @take for each link in one of a disk's directories. */
int cmdrec_sysfs_list(const char *disk, const char *directory, cmdrec_entry_fn *take, void *context)
{
	struct listing listing = { .position.actor = take_entry, .take = take, .context = context };
	unsigned int scope = memalloc_noio_save();
	struct file *file = open_in_disk(disk, directory, O_DIRECTORY);
	int err = PTR_ERR_OR_ZERO(file);

	if (!err) {
		err = iterate_dir(file, &listing.position);
		filp_close(file, NULL);
	}
	memalloc_noio_restore(scope);
	return err;
}

/* Never fails: without sysfs, recording goes on and captures only lack holders. */
int cmdrec_sysfs_init(void)
{
	struct file_system_type *type = get_fs_type("sysfs");

	sysfs = type ? kern_mount(type) : NULL;
	if (IS_ERR(sysfs))
		sysfs = NULL;
	return 0;
}

void cmdrec_sysfs_exit(void)
{
	if (sysfs)
		kern_unmount(sysfs);
}
