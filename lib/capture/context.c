// SPDX-License-Identifier: GPL-2.0-or-later
/* Checks and stores what a capture holds beside its records: waiters, parts and mount points. */
#include <stdlib.h>
#include <string.h>

#include "capture/sections.h"

/* Room for what several captures of one boot add up to. */
#define PARTS_MAX (2 * (size_t)CMDREC_PARTS_MAX)

static int by_start(const void *a, const void *b)
{
	const struct cmdrec_waiter *x = &((const struct cmdrec_waiting_task *)a)->info;
	const struct cmdrec_waiter *y = &((const struct cmdrec_waiting_task *)b)->info;

	return cmdrec_order(x->since_ns, y->since_ns) ?: cmdrec_order(x->pid, y->pid);
}

bool cmdrec_take_waiters(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	size_t count = length / sizeof(struct cmdrec_waiter);
	bool valid = true;

	if (length % sizeof(struct cmdrec_waiter))
		return false;
	free(cap->waiters);
	cap->waiter_count = 0;
	cap->waiters = calloc(count + 1, sizeof(*cap->waiters));
	cap->out_of_memory |= !cap->waiters;
	for (size_t i = 0; cap->waiters && i < count; i++) {
		struct cmdrec_waiting_task *task = &cap->waiters[cap->waiter_count];
		struct cmdrec_waiter *info = &task->info;

		memcpy(info, (const char *)payload + i * sizeof(*info), sizeof(*info));
		cmdrec_clean_string(task->comm, info->comm, sizeof(info->comm));
		cmdrec_clean_string(task->function, info->function, sizeof(info->function));
		/* An entry that was being reused may have its predecessor's end. */
		if (info->until_ns < info->since_ns)
			info->until_ns = 0;
		if ((info->since_ns | info->until_ns) >= CMDREC_TIME_MAX)
			valid = false;
		else if (info->since_ns)
			cap->waiter_count++;
	}
	if (cap->waiters)
		qsort(cap->waiters, cap->waiter_count, sizeof(*cap->waiters), by_start);
	return valid;
}

bool cmdrec_take_parts(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	struct cmdrec_part part, *copy;
	bool valid = true;

	if (length % sizeof(part) || cap->parts.count + length / sizeof(part) > PARTS_MAX)
		return false;
	for (size_t at = 0; at < length; at += sizeof(part)) {
		memcpy(&part, (const char *)payload + at, sizeof(part));
		if (!part.device)
			continue;
		if (part.ended_ns >= CMDREC_TIME_MAX) {
			valid = false;
			continue;
		}
		copy = cmdrec_store_push(cap, &cap->parts, sizeof(part));
		if (copy)
			*copy = part;
	}
	cap->priv->devices_changed = true;
	return valid;
}

/* Several captures of one boot have the same mounts. */
static bool is_new_mount(struct cmdrec_capture *cap, const struct cmdrec_mount *mount)
{
	uint64_t key = cmdrec_hash_text(mount->path) ^
		       ((uint64_t)mount->device << 32 | mount->partition);

	if (cmdrec_map_get(&cap->priv->mount_keys, key))
		return false;
	cap->out_of_memory |= !cmdrec_map_add(&cap->priv->mount_keys, key, 1);
	return true;
}

bool cmdrec_add_mount(struct cmdrec_capture *cap, const struct cmdrec_mount_info *info,
		      const char *path, size_t size)
{
	struct cmdrec_mount mount = { .device = info->device, .partition = info->number }, *slot;
	size_t length = strnlen(path, size);

	if (!info->device || !length || length >= CMDREC_MOUNT_PATH_MAX ||
	    cap->mounts.count >= CMDREC_MOUNTS_MAX)
		return false;
	mount.path = malloc(4 * length + 1);
	if (!mount.path) {
		cap->out_of_memory = true;
		return true;
	}
	cmdrec_clean_string(mount.path, path, length);
	cmdrec_clean_string(mount.type, info->type, sizeof(info->type));
	slot = is_new_mount(cap, &mount) ? cmdrec_store_push(cap, &cap->mounts, sizeof(*slot)) :
					   NULL;
	if (slot)
		*slot = mount;
	else
		free(mount.path);
	return true;
}

bool cmdrec_take_mount(struct cmdrec_capture *cap, const void *payload, size_t length)
{
	struct cmdrec_mount_info info;

	if (length <= sizeof(info))
		return false;
	memcpy(&info, payload, sizeof(info));
	return cmdrec_add_mount(cap, &info, (const char *)payload + sizeof(info),
				length - sizeof(info));
}

void cmdrec_forget_mounts(struct cmdrec_capture *cap)
{
	while (cap->mounts.count)
		free(((struct cmdrec_mount *)cap->mounts.data)[--cap->mounts.count].path);
	free(cap->priv->mount_keys.slots);
	cap->priv->mount_keys = (struct cmdrec_map){ 0 };
}
