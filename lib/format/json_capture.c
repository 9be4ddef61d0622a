// SPDX-License-Identifier: GPL-2.0-or-later
/* The JSON objects for the capture, its losses and its devices. */
#include <stdlib.h>

#include "capture/stack.h"
#include "format/ending.h"
#include "format/json.h"
#include "proto/util.h"

static const char *const drivers[CMDREC_DRIVERS] = { "block", "scsi", "ata", "nvme" };

static void put_parameters(struct cmdrec_json *json, const struct cmdrec_info *info)
{
	static const char *const modes[] = { NULL, "auto", "all", "none" };

	cmdrec_json_object(json, "parameters");
	cmdrec_json_number(json, "depth", info->depth);
	cmdrec_json_number(json, "device_depth", info->device_depth);
	cmdrec_json_number(json, "slow_ms", info->slow_ms);
	cmdrec_json_bool(json, "enabled", info->started_ns && !info->stopped_ns);
	cmdrec_json_number(json, "slots", info->slots);
	cmdrec_json_number(json, "max_devices", info->max_devices);
	cmdrec_json_number(json, "device_mb", info->device_mb);
	if (info->block != CMDREC_BLOCK_UNAWARE) {
		cmdrec_json_number(json, "stall_ms", info->stall_ms);
		cmdrec_json_string(json, "block", LOOKUP(modes, info->block));
	}
	cmdrec_json_end(json);
}

static void put_hooks(struct cmdrec_json *json, const struct cmdrec_capture *cap)
{
	static const char *const states[] = { "waiting", "attached", "missing", "off" };

	cmdrec_json_array(json, "hooks");
	for (size_t i = 0; i < cap->hook_count; i++) {
		const struct cmdrec_hook_info *hook = &cap->hooks[i];
		char buf[4 * sizeof(*hook)];

		cmdrec_json_object(json, NULL);
		cmdrec_json_text(json, "name",
				 cmdrec_clean_string(buf, hook->name, sizeof(hook->name)));
		cmdrec_json_string(json, "driver", LOOKUP(drivers, hook->driver));
		cmdrec_json_string(json, "state", LOOKUP(states, hook->state));
		cmdrec_json_bool(json, "optional", hook->optional);
		cmdrec_json_string(json, "sees",
				   cmdrec_clean_string(buf, hook->sees, sizeof(hook->sees)));
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
	cmdrec_json_array(json, "late_drivers");
	for (size_t i = 0; i < CMDREC_DRIVERS; i++)
		if (cap->info.late_drivers >> i & 1)
			cmdrec_json_text(json, NULL, drivers[i]);
	cmdrec_json_end(json);
}

static void put_times(struct cmdrec_json *json, const struct cmdrec_capture *cap)
{
	const struct cmdrec_info *info = &cap->info;
	bool window = cap->since_ns <= cap->until_ns;

	cmdrec_json_number(json, "time_ns", info->time_ns);
	cmdrec_json_number(json, "wall_ns", info->clocks.wall_ns);
	cmdrec_json_number(json, "dmesg_ns", info->clocks.dmesg_ns);
	cmdrec_json_maybe(json, "complete_since_ns", window, cap->since_ns);
	cmdrec_json_maybe(json, "complete_until_ns", window, cap->until_ns);
	cmdrec_json_number(json, "loaded_ns", info->loaded_ns);
	cmdrec_json_maybe(json, "started_ns", info->started_ns, info->started_ns);
	cmdrec_json_maybe(json, "stopped_ns", info->stopped_ns, info->stopped_ns);
	cmdrec_json_maybe(json, "cleared_ns", info->cleared_ns, info->cleared_ns);
}

static void put_clock_step(struct cmdrec_json *json, const struct cmdrec_capture *cap)
{
	struct cmdrec_clock_step step;
	size_t count = cmdrec_clock_steps(cap, &step);

	if (!cmdrec_json_maybe_object(json, "clock_step", count))
		return;
	cmdrec_json_number(json, "count", count);
	cmdrec_json_number(json, "after_ns", step.after_ns);
	cmdrec_json_number(json, "before_ns", step.before_ns);
	cmdrec_json_number(json, "size_ns", step.size_ns);
	cmdrec_json_bool(json, "forward", step.forward);
	cmdrec_json_end(json);
}

static const char *source_of(const struct cmdrec_info *info)
{
	if (info->flags & CMDREC_INFO_DUMP)
		return "dump";
	if (info->flags & CMDREC_INFO_MIRROR)
		return "previous";
	if (info->flags & CMDREC_INFO_STREAM)
		return "stream";
	return info->flags & CMDREC_INFO_BRIEF ? "brief" : "ring";
}

void cmdrec_json_loss(struct cmdrec_out *out, enum cmdrec_loss loss, uint64_t count)
{
	struct cmdrec_json *json = &(struct cmdrec_json){ .out = out };

	cmdrec_json_open(json, NULL, "loss");
	cmdrec_json_string(json, "kind", cmdrec_loss_class(loss)->name);
	cmdrec_json_number(json, "count", count);
	cmdrec_json_string(json, "text", cmdrec_loss_class(loss)->words);
	cmdrec_json_end_line(json);
}

void cmdrec_json_capture(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = view->cap;
	struct cmdrec_json *json = &(struct cmdrec_json){ .out = out };

	cmdrec_json_open(json, NULL, "capture");
	cmdrec_json_string(json, "version", cap->version);
	cmdrec_json_string(json, "host", cap->host);
	cmdrec_json_string(json, "release", cap->release);
	cmdrec_json_string(json, "machine", cap->machine);
	cmdrec_json_string(json, "boot_id", cap->boot_id);
	cmdrec_json_string(json, "source", source_of(&cap->info));
	cmdrec_json_bool(json, "selection", cmdrec_view_is_partial(view));
	cmdrec_json_bool(json, "redacted", cap->info.flags & CMDREC_INFO_REDACTED);
	cmdrec_json_bool(json, "damaged", cap->damaged);
	cmdrec_json_ending(json, &cap->info);
	put_times(json, cap);
	put_clock_step(json, cap);
	cmdrec_json_number(json, "cpus", cap->info.cpus);
	cmdrec_json_number(json, "memory_bytes", cap->info.memory_bytes);
	put_parameters(json, &cap->info);
	put_hooks(json, cap);
	cmdrec_json_end_line(json);
	for (size_t i = 0; i < TABLE_SIZE(cap->info.losses); i++)
		if (cap->info.losses[i])
			cmdrec_json_loss(out, i, cap->info.losses[i]);
}

void cmdrec_json_outcomes(struct cmdrec_json *json, const char *key, const uint32_t *counts)
{
	cmdrec_json_object(json, key);
	for (int i = 0; i < CMDREC_OUTCOMES; i++)
		cmdrec_json_number(json, cmdrec_outcome_name(i), counts[i]);
	cmdrec_json_end(json);
}

void cmdrec_json_counts(struct cmdrec_json *json, const char *key,
			const struct cmdrec_counts *counts)
{
	cmdrec_json_object(json, key);
	for (enum cmdrec_outcome i = CMDREC_OK; i < CMDREC_IN_FLIGHT; i++)
		cmdrec_json_number(json, cmdrec_outcome_name(i), counts->outcome[i]);
	cmdrec_json_end(json);
	cmdrec_json_array(json, "tail");
	for (size_t i = 0; i < CMDREC_TAIL_BUCKETS; i++)
		cmdrec_json_number(json, NULL, counts->tail[i]);
	cmdrec_json_end(json);
}

static void put_names(struct cmdrec_json *json, const struct cmdrec_device *device)
{
	cmdrec_json_string(json, "device", device->name);
	cmdrec_json_number(json, "device_id", device->info.id);
	cmdrec_json_string(json, "name", device->name);
	cmdrec_json_string(json, "kind", cmdrec_class_of(&device->info)->name);
	cmdrec_json_string(json, "path", device->path);
	cmdrec_json_string(json, "path_name", device->path_name);
	cmdrec_json_string(json, "host", device->host);
	cmdrec_json_string(json, "ata", device->ata);
	cmdrec_json_string(json, "driver", device->driver);
	cmdrec_json_string(json, "adapter", device->adapter);
	cmdrec_json_string(json, "model", device->model);
	cmdrec_json_string(json, "revision", device->revision);
	cmdrec_json_string(json, "serial", device->serial);
	cmdrec_json_string(json, "wwid", device->wwid);
	cmdrec_json_string(json, "transport", device->transport);
	cmdrec_json_string(json, "target", device->target);
	cmdrec_json_string(json, "portal", device->portal);
	cmdrec_json_string(json, "target_name", device->remote);
	cmdrec_json_string(json, "dm_name", device->dm_name);
}

static void put_devt(struct cmdrec_json *json, uint32_t major, uint32_t minor)
{
	cmdrec_json_maybe(json, "major", major, major);
	cmdrec_json_maybe(json, "minor", major, minor);
}

/* The names of @layers, up to @distance. A head has the name of its paths, and is not counted. */
static void put_layers(struct cmdrec_json *json, const char *key,
		       const struct cmdrec_device *device, const struct cmdrec_vector *layers,
		       uint32_t distance)
{
	const struct cmdrec_layer *layer = layers->data;

	cmdrec_json_array(json, key);
	for (size_t i = 0; i < layers->count; i++)
		if (layer[i].distance <= distance && layer[i].device != device->head)
			cmdrec_json_text(json, NULL, cmdrec_layer_name(layer[i].device));
	cmdrec_json_end(json);
}

static void put_mounts(struct cmdrec_json *json, const struct cmdrec_capture *cap,
		       const struct cmdrec_device *device, uint32_t partition)
{
	struct cmdrec_vector mounts = { 0 };

	if (!cmdrec_mounts_above(cap, device, partition, cmdrec_latest_ns(cap, device), &mounts))
		cmdrec_out_of_memory(json->out);
	cmdrec_json_array(json, "mounts");
	for (size_t i = 0; i < mounts.count; i++)
		cmdrec_json_text(json, NULL, ((const struct cmdrec_mount **)mounts.data)[i]->path);
	cmdrec_json_end(json);
	free(mounts.data);
}

static void put_above(struct cmdrec_json *json, const struct cmdrec_capture *cap,
		      const struct cmdrec_device *device, uint32_t partition)
{
	struct cmdrec_vector layers = { 0 };

	if (!cmdrec_stack_above(cap, device, partition, cmdrec_latest_ns(cap, device), &layers))
		cmdrec_out_of_memory(json->out);
	put_layers(json, "holders", device, &layers, device->head ? 2 : 1);
	put_layers(json, "above", device, &layers, UINT32_MAX);
	put_mounts(json, cap, device, partition);
	free(layers.data);
}

static void put_stack(struct cmdrec_json *json, const struct cmdrec_capture *cap,
		      const struct cmdrec_device *device)
{
	static const char *const keys[] = { "holders", "above", "mounts", "members", "partitions" };
	uint64_t time_ns = cmdrec_latest_ns(cap, device);
	char name[CMDREC_PARTITION_NAME_MAX];
	const struct cmdrec_part *part = NULL;
	struct cmdrec_vector layers = { 0 };

	if (!cap->info.block) {
		for (size_t i = 0; i < TABLE_SIZE(keys); i++)
			cmdrec_json_null(json, keys[i]);
		return;
	}
	put_above(json, cap, device, 0);
	if (!cmdrec_stack_below(cap, device, time_ns, &layers))
		cmdrec_out_of_memory(json->out);
	put_layers(json, "members", device, &layers, 1);
	free(layers.data);
	cmdrec_json_array(json, "partitions");
	while ((part = cmdrec_next_partition(cap, device, time_ns, part))) {
		cmdrec_json_object(json, NULL);
		cmdrec_json_text(json, "name", cmdrec_partition_name(name, device, part->number));
		cmdrec_json_number(json, "number", part->number);
		put_devt(json, cmdrec_part_major(part), cmdrec_part_minor(part));
		cmdrec_json_number(json, "start", part->start);
		cmdrec_json_number(json, "sectors", part->sectors);
		put_above(json, cap, device, part->number);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

void cmdrec_json_device(const struct cmdrec_view *view, struct cmdrec_out *out,
			const struct cmdrec_device *device)
{
	const struct cmdrec_device_info *info = &device->info;
	struct cmdrec_address at;
	struct cmdrec_json *json = &(struct cmdrec_json){ .out = out };

	cmdrec_json_open(json, NULL, "device");
	put_names(json, device);
	cmdrec_address_of(info, &at);
	cmdrec_json_maybe(json, "nsid", at.nsid.known, at.nsid.value);
	cmdrec_json_maybe(json, "scsi_type", at.scsi_type.known, at.scsi_type.value);
	cmdrec_json_maybe(json, "block_size", info->block_size, info->block_size);
	cmdrec_json_maybe(json, "blocks", info->blocks, info->blocks);
	put_devt(json, cmdrec_disk_of(device)->info.major, cmdrec_disk_of(device)->info.minor);
	put_stack(json, view->cap, device);
	if (view->cap->info.block)
		cmdrec_json_bool(json, "watched", device->watched);
	else
		cmdrec_json_null(json, "watched");
	cmdrec_json_bool(json, "recorded", !(info->flags & CMDREC_DEV_UNRECORDED));
	cmdrec_json_bool(json, "phantom", info->flags & CMDREC_DEV_PHANTOM);
	cmdrec_json_bool(json, "removed", info->removed_ns);
	cmdrec_json_maybe(json, "first_ns", info->kind, info->first_ns);
	cmdrec_json_maybe(json, "removed_ns", info->removed_ns, info->removed_ns);
	cmdrec_json_maybe(json, "cleared_ns", info->cleared_ns, info->cleared_ns);
	cmdrec_json_maybe(json, "complete_since_ns", device->complete_ns <= view->cap->until_ns,
			  device->complete_ns);
	cmdrec_json_number(json, "incidents", info->incident.number);
	cmdrec_json_counts(json, "counts", &info->counts);
	cmdrec_json_end_line(json);
}
