// SPDX-License-Identifier: GPL-2.0-or-later
/* The JSON objects for the capture, its losses and its devices. */
#include "format/json.h"
#include "proto/util.h"

static const char *const drivers[CMDREC_DRIVERS] = { "block", "scsi", "ata", "nvme" };

static void put_parameters(struct cmdrec_out *out, const struct cmdrec_info *info)
{
	cmdrec_printf(out, ",\"parameters\":{\"depth\":%u", info->depth);
	cmdrec_json_number(out, "device_depth", info->device_depth);
	cmdrec_json_number(out, "slow_ms", info->slow_ms);
	cmdrec_json_bool(out, "enabled", info->started_ns && !info->stopped_ns);
	cmdrec_json_number(out, "slots", info->slots);
	cmdrec_json_number(out, "max_devices", info->max_devices);
	cmdrec_json_number(out, "device_mb", info->device_mb);
	cmdrec_puts(out, "}");
}

static void put_hooks(struct cmdrec_out *out, const struct cmdrec_capture *cap)
{
	static const char *const states[] = { "waiting", "attached", "missing", "off" };
	const char *comma = "";

	cmdrec_puts(out, ",\"hooks\":[");
	for (size_t i = 0; i < cap->hook_count; i++) {
		const struct cmdrec_hook_info *hook = &cap->hooks[i];
		char buf[4 * sizeof(*hook)];

		cmdrec_puts(out, i ? ",{\"name\":" : "{\"name\":");
		cmdrec_put_quoted(out, cmdrec_clean_string(buf, hook->name, sizeof(hook->name)));
		cmdrec_json_string(out, "driver", LOOKUP(drivers, hook->driver));
		cmdrec_json_string(out, "state", LOOKUP(states, hook->state));
		cmdrec_json_bool(out, "optional", hook->optional);
		cmdrec_json_string(out, "sees",
				   cmdrec_clean_string(buf, hook->sees, sizeof(hook->sees)));
		cmdrec_puts(out, "}");
	}
	cmdrec_puts(out, "],\"late_drivers\":[");
	for (size_t i = 0; i < CMDREC_DRIVERS; i++) {
		if (cap->info.late_drivers >> i & 1) {
			cmdrec_printf(out, "%s\"%s\"", comma, drivers[i]);
			comma = ",";
		}
	}
	cmdrec_puts(out, "]");
}

static void put_times(struct cmdrec_out *out, const struct cmdrec_capture *cap)
{
	const struct cmdrec_info *info = &cap->info;
	bool window = cap->since_ns <= cap->until_ns;

	cmdrec_json_number(out, "time_ns", info->time_ns);
	cmdrec_json_number(out, "wall_ns", info->clocks.wall_ns);
	cmdrec_json_number(out, "dmesg_ns", info->clocks.dmesg_ns);
	cmdrec_json_maybe(out, "complete_since_ns", window, cap->since_ns);
	cmdrec_json_maybe(out, "complete_until_ns", window, cap->until_ns);
	cmdrec_json_number(out, "loaded_ns", info->loaded_ns);
	cmdrec_json_maybe(out, "started_ns", info->started_ns, info->started_ns);
	cmdrec_json_maybe(out, "stopped_ns", info->stopped_ns, info->stopped_ns);
	cmdrec_json_maybe(out, "cleared_ns", info->cleared_ns, info->cleared_ns);
}

static const char *source_of(const struct cmdrec_info *info)
{
	if (info->flags & CMDREC_INFO_DUMP)
		return "dump";
	if (info->flags & CMDREC_INFO_STREAM)
		return "stream";
	return info->flags & CMDREC_INFO_BRIEF ? "brief" : "ring";
}

void cmdrec_json_loss(struct cmdrec_out *out, enum cmdrec_loss loss, uint64_t count)
{
	cmdrec_json_open(out, "loss");
	cmdrec_json_string(out, "kind", cmdrec_loss_name(loss));
	cmdrec_json_number(out, "count", count);
	cmdrec_json_string(out, "text", cmdrec_loss_words(loss));
	cmdrec_json_close(out);
}

void cmdrec_json_capture(const struct cmdrec_view *view, struct cmdrec_out *out)
{
	const struct cmdrec_capture *cap = view->cap;

	cmdrec_json_open(out, "capture");
	cmdrec_json_string(out, "version", cap->version);
	cmdrec_json_string(out, "host", cap->host);
	cmdrec_json_string(out, "release", cap->release);
	cmdrec_json_string(out, "machine", cap->machine);
	cmdrec_json_string(out, "boot_id", cap->boot_id);
	cmdrec_json_string(out, "source", source_of(&cap->info));
	cmdrec_json_bool(out, "selection", cmdrec_view_is_partial(view));
	cmdrec_json_bool(out, "redacted", cap->info.flags & CMDREC_INFO_REDACTED);
	cmdrec_json_bool(out, "damaged", cap->damaged);
	put_times(out, cap);
	cmdrec_json_number(out, "cpus", cap->info.cpus);
	cmdrec_json_number(out, "memory_bytes", cap->info.memory_bytes);
	put_parameters(out, &cap->info);
	put_hooks(out, cap);
	cmdrec_json_close(out);
	for (size_t i = 0; i < TABLE_SIZE(cap->info.losses); i++)
		if (cap->info.losses[i])
			cmdrec_json_loss(out, i, cap->info.losses[i]);
}

static void put_counts(struct cmdrec_out *out, const struct cmdrec_counts *counts)
{
	cmdrec_printf(out, ",\"counts\":{\"ok\":%llu", counts->outcome[CMDREC_OK]);
	for (enum cmdrec_outcome i = CMDREC_ERROR; i < CMDREC_IN_FLIGHT; i++)
		cmdrec_json_number(out, cmdrec_outcome_name(i), counts->outcome[i]);
	cmdrec_puts(out, "},\"tail\":");
	for (size_t i = 0; i < CMDREC_TAIL_BUCKETS; i++) {
		cmdrec_puts(out, i ? "," : "[");
		cmdrec_put_number(out, counts->tail[i]);
	}
	cmdrec_puts(out, "]");
}

static void put_names(struct cmdrec_out *out, const struct cmdrec_device *device)
{
	static const char *const kinds[] = { NULL, "scsi", "ata-port", "nvme-namespace",
					     "nvme-controller" };

	cmdrec_json_string(out, "device", device->name);
	cmdrec_json_number(out, "device_id", device->info.id);
	cmdrec_json_string(out, "name", device->name);
	cmdrec_json_string(out, "kind", LOOKUP(kinds, device->info.kind));
	cmdrec_json_string(out, "path", device->path);
	cmdrec_json_string(out, "path_name", device->path_name);
	cmdrec_json_string(out, "host", device->host);
	cmdrec_json_string(out, "ata", device->ata);
	cmdrec_json_string(out, "driver", device->driver);
	cmdrec_json_string(out, "adapter", device->adapter);
	cmdrec_json_string(out, "model", device->model);
	cmdrec_json_string(out, "revision", device->revision);
	cmdrec_json_string(out, "serial", device->serial);
	cmdrec_json_string(out, "wwid", device->wwid);
}

void cmdrec_json_device(const struct cmdrec_view *view, struct cmdrec_out *out,
			const struct cmdrec_device *device)
{
	const struct cmdrec_device_info *info = &device->info;

	cmdrec_json_open(out, "device");
	put_names(out, device);
	cmdrec_json_maybe(out, "nsid", info->kind == CMDREC_DEV_NVME_NAMESPACE, info->lun);
	cmdrec_json_maybe(out, "scsi_type",
			  info->kind == CMDREC_DEV_SCSI && info->type != CMDREC_TYPE_UNKNOWN,
			  info->type);
	cmdrec_json_maybe(out, "block_size", info->block_size, info->block_size);
	cmdrec_json_maybe(out, "blocks", info->blocks, info->blocks);
	cmdrec_json_bool(out, "phantom", info->flags & CMDREC_DEV_PHANTOM);
	cmdrec_json_bool(out, "removed", info->removed_ns);
	cmdrec_json_maybe(out, "first_ns", info->kind, info->first_ns);
	cmdrec_json_maybe(out, "removed_ns", info->removed_ns, info->removed_ns);
	cmdrec_json_maybe(out, "cleared_ns", info->cleared_ns, info->cleared_ns);
	cmdrec_json_maybe(out, "complete_since_ns", device->complete_ns <= view->cap->until_ns,
			  device->complete_ns);
	cmdrec_json_number(out, "incidents", info->incident.number);
	put_counts(out, &info->counts);
	cmdrec_json_close(out);
}
