// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel offers the boot id only through procfs. This mounts one of its own, since whoever loads
 * the module may have none yet, or may be in a container that shows another id.
 */
#include <linux/fs.h>
#include <linux/mount.h>
#include <linux/uuid.h>

#include "cmdrec.h"

void cmdrec_learn_boot_id(void)
{
	struct file_system_type *type = IS_ENABLED(CONFIG_PROC_FS) ? get_fs_type("proc") : NULL;
	struct vfsmount *proc = type ? kern_mount(type) : NULL;
	char id[UUID_STRING_LEN];
	loff_t position = 0;
	struct file *file;

	if (IS_ERR_OR_NULL(proc))
		return;
	file = file_open_root_mnt(proc, "sys/kernel/random/boot_id", O_RDONLY, 0);
	if (!IS_ERR(file)) {
		if (kernel_read(file, id, sizeof(id), &position) == sizeof(id) && uuid_is_valid(id))
			memcpy(cmdrec_root.info.boot_id, id, sizeof(id));
		filp_close(file, NULL);
	}
	kern_unmount(proc);
}
