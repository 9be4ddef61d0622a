// SPDX-License-Identifier: GPL-2.0-or-later
/* The devices of a capture, and the names that they and the machine go by. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/out.h"
#include "capture/stack.h"
#include "capture/store.h"

/* A raw field, and where to point at its cleaned copy. */
struct field {
	const char **cleaned;
	const char *raw;
	size_t size;
};

#define FIELD(cleaned, raw)                  \
	{                                    \
		&(cleaned), raw, sizeof(raw) \
	}

/* Puts them all in one block, which replaces *@block. */
static void clean_fields(struct cmdrec_capture *cap, char **block, const struct field *fields,
			 size_t count)
{
	char buf[8 * sizeof(struct cmdrec_device_info)], *copy; /* some fields are there twice */
	size_t used = 0;

	for (size_t i = 0; i < count; i++)
		used += strlen(cmdrec_clean_string(buf + used, fields[i].raw, fields[i].size)) + 1;
	copy = malloc(used);
	free(*block);
	*block = copy;
	if (copy)
		memcpy(copy, buf, used);
	else
		cap->out_of_memory = true;
	for (size_t i = 0; i < count; i++) {
		*fields[i].cleaned = copy ? copy : "";
		if (copy)
			copy += strlen(copy) + 1;
	}
}

void cmdrec_capture_describe(struct cmdrec_capture *cap)
{
	const struct field fields[] = {
		FIELD(cap->host, cap->info.host),	FIELD(cap->release, cap->info.release),
		FIELD(cap->machine, cap->info.machine), FIELD(cap->version, cap->info.version),
		FIELD(cap->boot_id, cap->info.boot_id),
	};

	clean_fields(cap, &cap->priv->strings, fields, sizeof(fields) / sizeof(fields[0]));
}

/* For a device that never had a name. */
static void spell_stand_in(char name[CMDREC_VALUE_MAX], const struct cmdrec_device_info *info,
			   const struct cmdrec_address *at)
{
	if (at->name[0] || at->path[0])
		snprintf(name, CMDREC_VALUE_MAX, "%s", at->name[0] ? at->name : at->path);
	else if (info->id)
		snprintf(name, CMDREC_VALUE_MAX, "#%u", info->id);
	else
		snprintf(name, CMDREC_VALUE_MAX, "unknown");
}

/* LVM joins the two names with a dash, and doubles the dashes within them. */
static void spell_volume(char *volume, const char *dm_name, size_t size)
{
	char *to = volume, *slash = NULL;
	size_t joints = 0;

	for (size_t i = 0; i < size && dm_name[i]; i++) {
		if (dm_name[i] != '-') {
			*to++ = dm_name[i];
		} else if (i + 1 < size && dm_name[i + 1] == '-') {
			*to++ = dm_name[i++];
		} else {
			slash = to;
			*to++ = '/';
			joints++;
		}
	}
	*to = '\0';
	if (joints != 1 || slash == volume || !slash[1])
		*volume = '\0';
}

static void spell_target(char *target, size_t size, const struct cmdrec_device_info *info)
{
	bool is_port = info->remote[0] && !strncmp(info->transport, "usb", sizeof(info->transport));

	snprintf(target, size, "%s%.*s%s%.*s", is_port ? "port " : "", (int)sizeof(info->remote),
		 info->remote, info->remote[0] && info->portal[0] ? " at " : "",
		 (int)sizeof(info->portal), info->portal);
}

void cmdrec_device_describe(struct cmdrec_capture *cap, struct cmdrec_device *device)
{
	const struct cmdrec_device_info *info = &device->info;
	char name[CMDREC_VALUE_MAX] = "", volume[sizeof(info->dm_name) + 1] = "";
	char target[sizeof(info->remote) + sizeof(info->portal) + 16] = "";
	bool is_mapped = cmdrec_class_of(info)->is_mapped;
	struct cmdrec_address at;
	const struct field fields[] = {
		FIELD(device->name, name),
		FIELD(device->path, at.path),
		FIELD(device->host, at.host),
		FIELD(device->ata, at.ata),
		FIELD(device->path_name, info->path_name),
		FIELD(device->driver, info->driver),
		FIELD(device->adapter, info->adapter),
		FIELD(device->model, info->model),
		FIELD(device->revision, info->revision),
		FIELD(device->serial, info->serial),
		FIELD(device->wwid, info->wwid),
		FIELD(device->transport, info->transport),
		FIELD(device->portal, info->portal),
		{ &device->remote, info->remote, is_mapped ? 0 : sizeof(info->remote) },
		FIELD(device->target, target),
		{ &device->dm_name, info->dm_name, is_mapped ? sizeof(info->dm_name) : 0 },
		FIELD(device->volume, volume),
	};

	cmdrec_address_of(info, &at);
	if (is_mapped)
		spell_volume(volume, info->dm_name, sizeof(info->dm_name));
	else
		spell_target(target, sizeof(target), info);
	if (info->name[0])
		memcpy(name, info->name, sizeof(info->name));
	else
		spell_stand_in(name, info, &at);
	clean_fields(cap, &cmdrec_stored(device)->strings, fields,
		     sizeof(fields) / sizeof(fields[0]));
	device->label = device->name;
	cap->priv->devices_changed = true;
}

uint64_t cmdrec_hash_text(const char *text)
{
	uint64_t hash = *text ? 0xcbf29ce484222325ULL : 0;

	for (; *text; text++)
		hash = (hash ^ (uint8_t)*text) * 0x100000001b3ULL;
	return hash;
}

void cmdrec_device_update(struct cmdrec_capture *cap, struct cmdrec_device *device,
			  const struct cmdrec_device_info *info)
{
	device->info = *info;
	device->updates++;
	cmdrec_device_describe(cap, device);
	cmdrec_stored(device)->wwid_hash = cmdrec_hash_text(device->wwid);
	device->redacted = false;
}

struct cmdrec_device *cmdrec_device_get(struct cmdrec_capture *cap, uint32_t id)
{
	struct cmdrec_capture_private *priv = cap->priv;
	struct cmdrec_device *device = cmdrec_device_by_id(cap, id), **slot;
	struct cmdrec_stored_device *stored;

	/* The stand-in for no device takes the records of those past the limit. */
	if (device || (id && cap->device_count >= CMDREC_IDS_MAX))
		return device;
	slot = cmdrec_vector_room(&priv->devices, 1, sizeof(*slot));
	cap->devices = priv->devices.data;
	stored = calloc(1, sizeof(*stored));
	if (!slot || !stored || !cmdrec_map_add(&priv->device_ids, id, cap->device_count + 1)) {
		cap->out_of_memory = true;
		free(stored);
		return NULL;
	}
	device = &stored->device;
	*slot = device;
	device->index = cap->device_count;
	cap->device_count = ++priv->devices.count;
	device->info.id = id;
	device->info.type = CMDREC_TYPE_UNKNOWN;
	device->info.host = CMDREC_NO_HOST;
	cmdrec_device_describe(cap, device);
	return device;
}

static int by_id(const void *a, const void *b)
{
	return cmdrec_order((*(struct cmdrec_device *const *)a)->info.id,
			    (*(struct cmdrec_device *const *)b)->info.id);
}

/* Under native multipath the paths share a name, which would hide the one that failed. */
static void label_paths(struct cmdrec_capture *cap)
{
	struct cmdrec_map first_paths = { 0 };

	for (size_t i = 0; i < cap->device_count; i++) {
		struct cmdrec_device *device = cap->devices[i], *first;
		uint64_t key = cmdrec_hash_text(device->name);
		uint32_t number = cmdrec_map_get(&first_paths, key);

		if (!device->path_name[0])
			continue;
		if (!number) {
			cap->out_of_memory |= !cmdrec_map_add(&first_paths, key, i + 1);
			continue;
		}
		first = cap->devices[number - 1];
		if (first->label == first->path_name || strcmp(first->path, device->path) != 0) {
			first->label = first->path_name;
			device->label = device->path_name;
		}
	}
	free(first_paths.slots);
}

/* A name may have had several heads, one after another. A path's is the one alive when it came. */
static void find_heads(struct cmdrec_capture *cap)
{
	struct cmdrec_map heads = {
		0
	}; /* from a name, to the earliest head that may still serve */

	for (size_t i = cap->device_count; i--;) {
		struct cmdrec_stored_device *head = cmdrec_stored(cap->devices[i]);
		uint64_t key = cmdrec_hash_text(head->device.name);
		uint32_t next = cmdrec_map_get(&heads, key);

		if (!cmdrec_class_of(&head->device.info)->is_head)
			continue;
		head->next_head = next;
		if (next)
			cmdrec_map_slot(&heads, key)->value = i + 1;
		else
			cap->out_of_memory |= !cmdrec_map_add(&heads, key, i + 1);
	}
	for (size_t i = 0; heads.count && i < cap->device_count; i++) {
		struct cmdrec_device *path = cap->devices[i];
		uint64_t key = cmdrec_hash_text(path->name);
		uint32_t number = path->path_name[0] ? cmdrec_map_get(&heads, key) : 0;

		path->head = NULL;
		if (cmdrec_class_of(&path->info)->is_head)
			continue;
		for (; number; number = cmdrec_stored(cap->devices[number - 1])->next_head) {
			struct cmdrec_device *head = cap->devices[number - 1];

			cmdrec_map_slot(&heads, key)->value = number;
			if (head->info.removed_ns && head->info.removed_ns < path->info.first_ns)
				continue;
			path->head = head;
			cmdrec_stored(head)->has_paths = true;
			break;
		}
	}
	free(heads.slots);
}

static bool is_unlisted(const struct cmdrec_stored_device *stored)
{
	const struct cmdrec_device_info *info = &stored->device.info;
	static const struct cmdrec_counts none;

	if (stored->has_records || info->incident.number)
		return false;
	return stored->has_paths || (cmdrec_class_of(info)->may_be_unused && !info->blocks &&
				     !memcmp(&info->counts, &none, sizeof(none)));
}

static void sort_devices(struct cmdrec_capture *cap)
{
	qsort(cap->devices, cap->device_count, sizeof(*cap->devices), by_id);
	for (size_t i = 0; i < cap->device_count; i++) {
		cap->devices[i]->index = i;
		cmdrec_map_slot(&cap->priv->device_ids, cap->devices[i]->info.id)->value = i + 1;
	}
}

void cmdrec_devices_arrange(struct cmdrec_capture *cap)
{
	if (cap->priv->devices_changed) {
		cap->priv->devices_changed = false;
		/* Ids are handed out in order. A stream's users rely on indexes that stay. */
		if (!cap->later_batch && cap->device_count)
			sort_devices(cap);
		label_paths(cap);
		find_heads(cap);
		cmdrec_stack_arrange(cap);
	}
	for (size_t i = 0; i < cap->device_count; i++) {
		struct cmdrec_device *device = cap->devices[i];

		device->unlisted = is_unlisted(cmdrec_stored(device));
		device->watched = !(cmdrec_disk_of(device)->info.flags & CMDREC_DEV_UNWATCHED) &&
				  !(device->info.flags & CMDREC_DEV_UNWATCHED) &&
				  (cap->info.stall_ms || !cap->info.block);
	}
}
