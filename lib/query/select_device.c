// SPDX-License-Identifier: GPL-2.0-or-later
/* What -d means: the devices that a name stands for, and what else concerns them. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "query/select.h"

#define KNOWN_MAX 640 /* bytes of names, in a message */

static const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool ends_with(const char *text, const char *end)
{
	size_t len = strlen(text), end_len = strlen(end);

	return end_len && len >= end_len && !strcasecmp(text + len - end_len, end);
}

/* Tools spell one WWID as naa.5000c5..., 0x5000c5..., 35000c5... and wwn-0x5000c5... */
static bool is_wwid(const struct cmdrec_device *device, const char *name)
{
	const char *digits = strchr(device->wwid, '.');

	return !strcasecmp(name, device->wwid) ||
	       (digits && strlen(digits + 1) >= 16 && ends_with(name, digits + 1));
}

/* udev's ata-MODEL_SERIAL and nvme-MODEL_SERIAL */
static bool is_serial(const struct cmdrec_device *device, const char *name)
{
	size_t before = strlen(name) - strlen(device->serial);

	return !strcmp(name, device->serial) ||
	       (ends_with(name, device->serial) && before && name[before - 1] == '_');
}

static bool is_named(const struct cmdrec_device *device, const char *name)
{
	const char *in_port = after_prefix(device->ata, name);

	if (!*name)
		return false;
	return !strcmp(name, device->name) || !strcmp(name, device->path) ||
	       !strcmp(name, device->path_name) || !strcmp(name, device->host) ||
	       (in_port && (!*in_port || *in_port == '.')) || is_serial(device, name) ||
	       is_wwid(device, name);
}

static const char *without_folder(const char *given)
{
	return after_prefix(given, "/dev/disk/by-id/") ?: after_prefix(given, "/dev/") ?: given;
}

/* A stream's device stays selected after redaction has taken the name that selected it. */
static bool answers_to(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
		       const char *given)
{
	return is_named(device, without_folder(given)) ||
	       (cap->later_batch && device->redacted && device->was_selected);
}

static bool select_named(struct cmdrec_view *view, const char *given)
{
	bool found = false;

	for (size_t i = 0; i < view->cap->device_count; i++) {
		if (answers_to(view->cap, view->cap->devices[i], given)) {
			view->device_selected[i] = found = true;
			view->cap->devices[i]->was_selected = true;
		}
	}
	return found;
}

/* The disk of sda1, nvme0n1p2 or wwn-0x5000-part1; else NULL. */
static const struct cmdrec_device *disk_of(const struct cmdrec_capture *cap, const char *name)
{
	size_t len = strlen(name);
	char disk[CMDREC_NAME_MAX];

	while (len && isdigit((unsigned char)name[len - 1]))
		len--;
	if (!name[len])
		return NULL;
	snprintf(disk, sizeof(disk), "%.*s", (int)len, name);
	if (ends_with(disk, "-part"))
		disk[strlen(disk) - strlen("-part")] = '\0';
	else if (after_prefix(disk, "nvme") && ends_with(disk, "p"))
		disk[strlen(disk) - 1] = '\0';
	for (size_t i = 0; i < cap->device_count; i++)
		if (is_named(cap->devices[i], disk))
			return cap->devices[i];
	return NULL;
}

static void list_known(const struct cmdrec_capture *cap, char list[KNOWN_MAX])
{
	size_t used = 0, more = 0;

	*list = '\0';
	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];
		char word[CMDREC_NAME_MAX];
		size_t len = snprintf(word, sizeof(word), " %s ", device->label);

		if (device->info.flags & CMDREC_DEV_PHANTOM || !device->info.kind ||
		    strstr(list, word))
			continue;
		if (used + len >= KNOWN_MAX - CMDREC_VALUE_MAX)
			more++;
		else
			used = stpcpy(list + used, word) - list - 1;
	}
	list[used] = '\0';
	if (more)
		snprintf(list + used, KNOWN_MAX - used, " and %zu more (see --devices)", more);
}

static enum cmdrec_status refuse_name(const struct cmdrec_capture *cap, const char *given,
				      struct cmdrec_error *err)
{
	const char *name = without_folder(given);
	const struct cmdrec_device *disk = disk_of(cap, name);
	bool stacked = after_prefix(name, "md") || after_prefix(name, "dm-") ||
		       after_prefix(name, "mapper/");
	char known[KNOWN_MAX];

	if (disk)
		return cmdrec_fail(
			err, CMDREC_USAGE,
			"'%s' is a partition, and commands go to the whole disk; use -d %s", given,
			disk->name);
	list_known(cap, known);
	return cmdrec_fail(err, CMDREC_USAGE, "unknown device '%.128s'%s%s; %s%s", given,
			   cap->damaged ? " in this damaged or cut input" : "",
			   stacked ? " (name the disks under it, which 'lsblk -s' shows)" : "",
			   *known ? "the known ones are:" : "the capture has no devices", known);
}

bool cmdrec_device_exists(const struct cmdrec_capture *cap, const char *given,
			  struct cmdrec_error *why)
{
	for (size_t i = 0; i < cap->device_count; i++)
		if (answers_to(cap, cap->devices[i], given))
			return true;
	refuse_name(cap, given, why);
	return false;
}

enum cmdrec_status cmdrec_select_devices(struct cmdrec_view *view, const struct cmdrec_query *query,
					 struct cmdrec_error *err)
{
	const struct cmdrec_list *names = &query->devices;
	const struct cmdrec_capture *cap = view->cap;
	/* A stream goes on when a device changes its name. */
	bool must_exist = !query->await_devices && !cap->later_batch;

	for (size_t i = 0; !names->count && i < cap->device_count; i++)
		view->device_selected[i] = query->phantoms ||
					   !(cap->devices[i]->unlisted ||
					     cap->devices[i]->info.flags & CMDREC_DEV_PHANTOM);
	for (size_t i = 0; i < names->count; i++)
		if (!select_named(view, names->arg[i]) && must_exist)
			return refuse_name(cap, names->arg[i], err);
	return CMDREC_DONE;
}

/*
 * A reset that is recorded on one device also hits the others on its target, bus, host or port.
 * This names that part of @device's address, as in "host2:0". False if it has no such part.
 */
static bool name_scope(char name[CMDREC_NAME_MAX], const struct cmdrec_device *device,
		       enum cmdrec_scope scope)
{
	const struct cmdrec_device_info *info = &device->info;

	if (scope == CMDREC_SCOPE_PORT)
		snprintf(name, CMDREC_NAME_MAX, "ata%u", info->ata_port);
	else if (scope == CMDREC_SCOPE_TARGET)
		snprintf(name, CMDREC_NAME_MAX, "%s:%u:%u", device->host, info->channel,
			 info->target);
	else if (scope == CMDREC_SCOPE_BUS)
		snprintf(name, CMDREC_NAME_MAX, "%s:%u", device->host, info->channel);
	else
		snprintf(name, CMDREC_NAME_MAX, "%s", device->host);
	return scope == CMDREC_SCOPE_PORT ? info->ata_port : scope && *device->host;
}

bool cmdrec_find_scopes(const struct cmdrec_view *view, struct cmdrec_strings *scopes)
{
	char name[CMDREC_NAME_MAX];

	for (size_t i = 0; i < view->cap->device_count; i++)
		for (int scope = CMDREC_SCOPE_TARGET; scope <= CMDREC_SCOPE_PORT; scope++)
			if (view->device_selected[i] &&
			    name_scope(name, view->cap->devices[i], scope) &&
			    cmdrec_strings_add(scopes, name) < 0)
				return false;
	return true;
}

bool cmdrec_concerns_selected(const struct cmdrec_view *view, const struct cmdrec_item *item,
			      const struct cmdrec_strings *scopes)
{
	const struct cmdrec_capture *cap = view->cap;
	ssize_t index = item->is_event ? -1 : cmdrec_find(cap, item->cause);
	const struct cmdrec_record *victim = index < 0 ? NULL : cap->entries[index].rec;
	enum cmdrec_scope scope = item->is_abort ? CMDREC_SCOPE_HOST : CMDREC_SCOPE_DEVICE;
	char name[CMDREC_NAME_MAX];

	/* An abort concerns its victim's device. In a forged stream, that id may be an event's. */
	if (victim && cmdrec_is_command(victim))
		return view->device_selected[cmdrec_device_of(cap, victim)->index];
	if (item->is_event)
		scope = cmdrec_event_class(item->rec->event.type)->scope;
	return name_scope(name, item->device, scope) && cmdrec_strings_find(scopes, name) >= 0;
}
