// SPDX-License-Identifier: GPL-2.0-or-later
/* --devices: what each device is, and what it has been asked since the module was loaded. */
#include <stdlib.h>

#include "capture/stack.h"
#include "format/json.h"

#define INDENT "    "

static void put_field(struct cmdrec_out *out, const char *before, const char *value)
{
	if (*value)
		cmdrec_printf(out, "%s%s", before, value);
}

static void put_identity(struct cmdrec_out *out, const struct cmdrec_device *device)
{
	const struct cmdrec_device_info *info = &device->info;
	char size[CMDREC_VALUE_MAX];
	struct cmdrec_address at;
	uint64_t bytes;

	cmdrec_address_of(info, &at);
	cmdrec_printf(out, "%s: %s", device->name,
		      info->flags & CMDREC_DEV_PHANTOM ? "scanned, and nothing was there" :
							 at.words);
	if (strcmp(device->path, device->name) != 0)
		put_field(out, " at ", device->path);
	put_field(out, ", ", device->path_name);
	put_field(out, ", ", device->ata);
	put_field(out, " ", device->dm_name);
	put_field(out, ", on ", cmdrec_class_of(info)->is_stacked ? "" : device->driver);
	put_field(out, device->driver[0] ? " " : ", on ", device->adapter);
	if (info->blocks && !__builtin_mul_overflow(info->blocks, info->block_size, &bytes) &&
	    bytes)
		put_field(out, ", ", cmdrec_size_words(size, bytes));
	if (info->block_size)
		cmdrec_printf(out, ", %u-byte blocks", info->block_size);
	put_field(out, "\n" INDENT "model     ", device->model);
	put_field(out, device->model[0] ? ", revision " : "\n" INDENT "revision  ",
		  device->revision);
	put_field(out, "\n" INDENT "serial    ", device->serial);
	put_field(out, "\n" INDENT "WWID      ", device->wwid);
	put_field(out, "\n" INDENT "transport ", device->transport);
	put_field(out, device->transport[0] ? ", " : "\n" INDENT "target    ", device->target);
	cmdrec_puts(out, "\n");
}

static void put_name(struct cmdrec_out *out, const char *before, const struct cmdrec_device *device,
		     uint32_t partition)
{
	char name[CMDREC_PARTITION_NAME_MAX];

	put_field(out, before,
		  partition ? cmdrec_partition_name(name, device, partition) :
			      cmdrec_layer_name(device));
	if (*device->dm_name)
		cmdrec_printf(out, " (%s)", device->dm_name);
}

static void put_members(struct cmdrec_out *out, const struct cmdrec_vector *layers)
{
	const struct cmdrec_layer *layer = layers->data;

	for (size_t i = 0; i < layers->count && layer[i].distance == 1; i++)
		put_name(out, i ? ", " : INDENT "made of   ", layer[i].device, layer[i].partition);
	if (layers->count)
		cmdrec_puts(out, "\n");
}

/* "md0, dm-0 (vg-lv), /srv", after @before. False if there is nothing to say. */
static bool put_users(struct cmdrec_out *out, const char *before, const struct cmdrec_capture *cap,
		      const struct cmdrec_device *device, uint32_t partition)
{
	uint64_t time_ns = cmdrec_latest_ns(cap, device);
	struct cmdrec_vector layers = { 0 }, mounts = { 0 };
	size_t said = 0;

	if (!cmdrec_stack_above(cap, device, partition, time_ns, &layers) ||
	    !cmdrec_mounts_above(cap, device, partition, time_ns, &mounts))
		cmdrec_out_of_memory(out);
	for (size_t i = 0; i < layers.count; i++) {
		const struct cmdrec_device *upper = ((struct cmdrec_layer *)layers.data)[i].device;

		if (upper != device->head)
			put_name(out, said++ ? ", " : before, upper, 0);
	}
	for (size_t i = 0; i < mounts.count; i++)
		put_field(out, said++ ? ", " : before,
			  ((const struct cmdrec_mount **)mounts.data)[i]->path);
	free(layers.data);
	free(mounts.data);
	return said;
}

static void put_stack(struct cmdrec_out *out, const struct cmdrec_capture *cap,
		      const struct cmdrec_device *device)
{
	uint64_t time_ns = cmdrec_latest_ns(cap, device);
	char name[CMDREC_PARTITION_NAME_MAX], size[CMDREC_VALUE_MAX];
	const struct cmdrec_part *part = NULL;
	struct cmdrec_vector layers = { 0 };

	if (!cmdrec_stack_below(cap, device, time_ns, &layers))
		cmdrec_out_of_memory(out);
	put_members(out, &layers);
	free(layers.data);
	if (put_users(out, INDENT "used by   ", cap, device, 0))
		cmdrec_puts(out, "\n");
	while ((part = cmdrec_next_partition(cap, device, time_ns, part))) {
		cmdrec_printf(out, INDENT "partition %s, %s from sector %llu",
			      cmdrec_partition_name(name, device, part->number),
			      cmdrec_size_words(size, part->sectors * 512), part->start);
		put_users(out, ", used by ", cap, device, part->number);
		cmdrec_puts(out, "\n");
	}
}

static void put_unseen(struct cmdrec_out *out, const struct cmdrec_device *device)
{
	if (!device->watched)
		cmdrec_puts(out, INDENT "unwatched I/O could wait on it unseen\n");
	if (device->info.flags & CMDREC_DEV_OWN_RECOVERY)
		cmdrec_puts(out, INDENT "recovery  its driver aborts and resets unseen\n");
}

/* Most of the counts are kept with the device's rings, which a dump may lack. */
static void put_counts(const struct cmdrec_view *view, struct cmdrec_out *out,
		       const struct cmdrec_device_info *info)
{
	cmdrec_printf(out, INDENT "commands  %s%llu ok",
		      view->cap->info.losses[CMDREC_LOSS_DUMP] ? "at least " : "",
		      info->counts.outcome[CMDREC_OK]);
	for (enum cmdrec_outcome i = CMDREC_ERROR; i < CMDREC_IN_FLIGHT; i++)
		if (info->counts.outcome[i])
			cmdrec_printf(out, ", %llu %s", info->counts.outcome[i],
				      cmdrec_outcome_name(i));
	cmdrec_puts(out, " since load");
}

static void put_activity(const struct cmdrec_view *view, struct cmdrec_out *out,
			 const struct cmdrec_device_info *info)
{
	if (info->flags & CMDREC_DEV_UNRECORDED)
		cmdrec_puts(out, INDENT "requests  not recorded, only stalls and errors");
	else
		put_counts(view, out, info);
	if (info->incident.number)
		cmdrec_printf(out, "; %u incident%s", (unsigned int)info->incident.number,
			      info->incident.number > 1 ? "s" : "");
	cmdrec_puts(out, "\n");
}

static void put_history(const struct cmdrec_view *view, struct cmdrec_out *out,
			const struct cmdrec_device *device)
{
	const struct cmdrec_device_info *info = &device->info;

	cmdrec_put_moment(view, out, INDENT "history   first seen ", info->first_ns);
	if (device->complete_ns > view->cap->until_ns)
		cmdrec_puts(out, ", no complete window");
	else if (device->complete_ns <= info->first_ns)
		cmdrec_puts(out, ", complete since then");
	else
		cmdrec_put_moment(view, out, ", complete since ", device->complete_ns);
	if (info->flags & (CMDREC_DEV_SHORT_HISTORY | CMDREC_DEV_NO_RINGS) &&
	    !(info->flags & (CMDREC_DEV_PHANTOM | CMDREC_DEV_UNRECORDED)))
		cmdrec_puts(out, ", short for want of memory");
	if (info->removed_ns)
		cmdrec_put_moment(view, out, "\n" INDENT "removed   ", info->removed_ns);
	cmdrec_puts(out, "\n");
}

static void put_device(const struct cmdrec_view *view, struct cmdrec_out *out,
		       const struct cmdrec_device *device)
{
	put_identity(out, device);
	if (device->info.kind) {
		put_stack(out, view->cap, device);
		put_unseen(out, device);
		put_activity(view, out, &device->info);
		put_history(view, out, device);
	}
	if (view->style->verbose)
		cmdrec_printf(out, INDENT "id        %u\n", device->info.id);
}

static enum cmdrec_status devices_write(const struct cmdrec_view *view, struct cmdrec_out *out,
					struct cmdrec_error *err)
{
	const struct cmdrec_capture *cap = view->cap;
	size_t shown = 0, hidden = 0;

	(void)err;
	(view->style->json ? cmdrec_json_capture : cmdrec_put_heading)(view, out);
	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];

		if ((view->some_devices && !view->device_selected[i]) ||
		    (device->unlisted && !view->device_selected[i]))
			continue;
		if (!view->style->verbose &&
		    (!device->info.kind || device->info.flags & CMDREC_DEV_PHANTOM)) {
			hidden++;
			continue;
		}
		(view->style->json ? cmdrec_json_device : put_device)(view, out, device);
		shown++;
	}
	if (!view->style->json && !cap->device_count)
		cmdrec_puts(out, "# none: the capture has no devices\n");
	if (!view->style->json && hidden && !(view->some_devices && shown))
		cmdrec_printf(out, "# -v adds %zu that were only scanned, or are forgotten%s\n",
			      hidden, cap->damaged ? " or lost" : "");
	return CMDREC_DONE;
}

const struct cmdrec_format cmdrec_format_devices = {
	.name = "devices",
	.write = devices_write,
};
