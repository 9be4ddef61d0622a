// SPDX-License-Identifier: GPL-2.0-or-later
/* The report's devices: what each is, what is stacked on it, and the names that find it. */
#include <stdio.h>
#include <stdlib.h>

#include "capture/label.h"
#include "capture/stack.h"
#include "format/html.h"

/* A device, and all that was ever on top of it. */
struct stack {
	const struct cmdrec_capture *cap;
	const struct cmdrec_device *device;
	struct cmdrec_vector layers, mounts;
};

static const struct cmdrec_device *layer_at(const struct stack *stack, size_t i)
{
	return ((const struct cmdrec_layer *)stack->layers.data)[i].device;
}

static const char *mount_at(const struct stack *stack, size_t i)
{
	return ((const struct cmdrec_mount *const *)stack->mounts.data)[i]->path;
}

static void put_name(struct cmdrec_json *json, const char *name)
{
	if (*name)
		cmdrec_json_text(json, NULL, name);
}

static void put_devt(struct cmdrec_json *json, uint32_t major, uint32_t minor)
{
	if (major)
		cmdrec_printf(cmdrec_json_key(json, NULL), "\"%u:%u\"", major, minor);
}

/* The names that stand for the disks beneath @device too. */
static void put_block_names(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
			    struct cmdrec_json *json)
{
	const struct cmdrec_part *part = NULL;
	char name[CMDREC_PARTITION_NAME_MAX];

	put_name(json, device->name);
	put_name(json, device->dm_name);
	put_name(json, device->volume);
	put_devt(json, device->info.major, device->info.minor);
	while ((part = cmdrec_next_partition(cap, device, CMDREC_EVER, part))) {
		put_name(json, cmdrec_partition_name(name, device, part->number));
		put_devt(json, cmdrec_part_major(part), cmdrec_part_minor(part));
	}
}

/* All that -d would select it by, but for spellings that report/names.js works out. */
static void put_names(const struct stack *stack, struct cmdrec_json *json)
{
	const struct cmdrec_device *device = stack->device;
	const char *const own[] = { device->path, device->path_name, device->host,
				    device->ata,  device->serial,    device->wwid };

	cmdrec_json_array(json, "names");
	put_block_names(stack->cap, device, json);
	for (size_t i = 0; i < sizeof(own) / sizeof(*own); i++)
		put_name(json, own[i]);
	for (size_t i = 0; i < stack->layers.count; i++)
		put_block_names(stack->cap, layer_at(stack, i), json);
	for (size_t i = 0; i < stack->mounts.count; i++)
		put_name(json, mount_at(stack, i));
	cmdrec_json_end(json);
}

static void put_stack(const struct stack *stack, struct cmdrec_json *json)
{
	cmdrec_json_array(json, "above");
	for (size_t i = 0; i < stack->layers.count; i++)
		cmdrec_json_number(json, NULL, layer_at(stack, i)->index);
	cmdrec_json_end(json);

	cmdrec_json_array(json, "stack");
	for (size_t i = 0; i < stack->layers.count; i++) {
		const struct cmdrec_device *above = layer_at(stack, i);

		/* To a user, an NVMe head is the same disk as its path. */
		if (above == stack->device->head)
			continue;
		if (*above->dm_name)
			put_name(json, *above->volume ? above->volume : above->dm_name);
		else
			put_name(json, above->name);
	}
	for (size_t i = 0; i < stack->mounts.count; i++)
		put_name(json, mount_at(stack, i));
	cmdrec_json_end(json);
}

/* What it shares with other devices, by which an incident finds the resets that were meant for it. */
static void put_attachment(const struct cmdrec_device *device, struct cmdrec_json *json)
{
	cmdrec_json_array(json, "behind");
	put_name(json, device->host);
	if (device->info.ata_port)
		cmdrec_printf(cmdrec_json_key(json, NULL), "\"ata%u\"", device->info.ata_port);
	cmdrec_json_end(json);
	if (!cmdrec_class_of(&device->info)->is_drive && !cmdrec_is_stacked(device))
		cmdrec_json_bool(json, "controller", true);
}

/* What its lane has beside its name. A head has the same name as its paths. */
static const char *subtitle_of(const struct cmdrec_device *device)
{
	if (cmdrec_class_of(&device->info)->is_head)
		return "multipath head";
	if (*device->dm_name)
		return *device->volume ? device->volume : device->dm_name;
	return device->path;
}

static void put_identity(const struct cmdrec_device *device, struct cmdrec_json *json)
{
	const char *const facts[][2] = {
		{ "", *device->volume ? device->volume : device->dm_name },
		{ "", device->path },
		{ "", device->ata },
		{ "", device->model },
		{ "firmware ", device->revision },
		{ "serial ", device->serial },
		{ "", device->transport },
		{ "", device->target },
	};
	char buf[2 * CMDREC_WORDS_MAX] = "";
	struct cmdrec_words words = { buf, sizeof(buf), 0 };

	for (size_t i = 0; i < sizeof(facts) / sizeof(*facts); i++)
		if (*facts[i][1])
			cmdrec_words_add(&words, ", ", "%s%s", facts[i][0], facts[i][1]);
	cmdrec_json_text(json, "about", buf);
	cmdrec_json_text(json, "path", subtitle_of(device));
	cmdrec_json_text(json, "wwid", device->wwid);
	cmdrec_json_text(json, "serial", device->serial);
}

/* The page hatches what came earlier, where an empty stretch does not mean an idle device. */
static uint64_t complete_since(const struct cmdrec_view *view, const struct cmdrec_device *device)
{
	if (view->some_devices && !view->device_selected[device->index])
		return CMDREC_NEVER;
	return MAX(device->complete_ns, view->since_ns);
}

static void put_device(const struct cmdrec_report *report, const struct stack *stack,
		       struct cmdrec_json *json)
{
	const struct cmdrec_device *device = stack->device;

	cmdrec_json_object(json, NULL);
	cmdrec_json_text(json, "name", report->triage->labels[device->index]);
	put_names(stack, json);
	put_stack(stack, json);
	put_attachment(device, json);
	cmdrec_json_number(json, "commands", report->devices[device->index].commands);
	if (device->info.flags & CMDREC_DEV_PHANTOM)
		cmdrec_json_bool(json, "phantom", true);
	if (device->info.flags & CMDREC_DEV_UNRECORDED)
		cmdrec_json_bool(json, "unrecorded", true);
	put_identity(device, json);
	cmdrec_html_time(report, json, "since", complete_since(report->view, device));
	cmdrec_json_end(json);
}

void cmdrec_html_devices(const struct cmdrec_report *report, struct cmdrec_json *json)
{
	const struct cmdrec_capture *cap = report->view->cap;
	struct stack stack = { .cap = cap };

	cmdrec_json_array(json, "devices");
	for (size_t i = 0; i < cap->device_count; i++) {
		stack.device = cap->devices[i];
		cmdrec_json_wrap(json);
		if (!report->devices[i].shown)
			cmdrec_json_null(json, NULL);
		else if (cmdrec_stack_above(cap, stack.device, 0, CMDREC_EVER, &stack.layers) &&
			 cmdrec_mounts_above(cap, stack.device, 0, CMDREC_EVER, &stack.mounts))
			put_device(report, &stack, json);
		else
			cmdrec_out_of_memory(json->out);
	}
	cmdrec_json_end(json);
	free(stack.layers.data);
	free(stack.mounts.data);
}
