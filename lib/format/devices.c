// SPDX-License-Identifier: GPL-2.0-or-later
/* --devices: what each device is, and what it has been asked since the module was loaded. */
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
	put_field(out, ", on ", device->driver);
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
	cmdrec_puts(out, "\n");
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
	    !(info->flags & CMDREC_DEV_PHANTOM))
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
		put_counts(view, out, &device->info);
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

		if (view->some_devices && !view->device_selected[i])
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
