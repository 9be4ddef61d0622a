// SPDX-License-Identifier: GPL-2.0-or-later
/* What -d means: the devices that a name stands for, and what else concerns them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/stack.h"
#include "query/select.h"

#define KNOWN_MAX 640 /* bytes of names, in a message */

static void select_device(struct cmdrec_view *view, const struct cmdrec_device *device)
{
	/* A head that has no records adds nothing to its paths. */
	if (device->unlisted && cmdrec_class_of(&device->info)->is_head && !view->query->phantoms)
		return;
	view->device_selected[device->index] = true;
	view->cap->devices[device->index]->was_selected = true;
	/* To a user they are one disk, but the errors and stalls of having no path are the head's. */
	if (device->head && !device->head->unlisted)
		view->device_selected[device->head->index] = true;
}

/* A stacked device stands for itself and for all that is or was beneath it. */
static enum cmdrec_status select_named(struct cmdrec_view *view, const char *given, bool *found,
				       struct cmdrec_error *err)
{
	const struct cmdrec_capture *cap = view->cap;
	struct cmdrec_vector layers = { 0 };
	struct cmdrec_name name;
	bool ok = true;

	cmdrec_name_init(&name, given);
	for (size_t i = 0; ok && i < cap->device_count; i++) {
		if (!cmdrec_answers_to(cap, cap->devices[i], &name))
			continue;
		*found = true;
		select_device(view, cap->devices[i]);
		ok = cmdrec_stack_below(cap, cap->devices[i], CMDREC_EVER, &layers);
		for (size_t j = 0; j < layers.count; j++)
			select_device(view, ((struct cmdrec_layer *)layers.data)[j].device);
	}
	free(layers.data);
	return ok ? CMDREC_DONE : cmdrec_fail(err, CMDREC_FAILED, "out of memory");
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
		    device->unlisted || strstr(list, word))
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
	struct cmdrec_name name;
	char known[KNOWN_MAX];

	cmdrec_name_init(&name, given);
	list_known(cap, known);
	return cmdrec_fail(err, CMDREC_USAGE, "unknown device '%.128s'%s%s; %s%s", given,
			   cap->damaged ? " in this damaged or cut input" : "",
			   cmdrec_name_hint(cap, &name),
			   *known ? "the known ones are:" : "the capture has no devices", known);
}

bool cmdrec_device_exists(const struct cmdrec_capture *cap, const char *given,
			  struct cmdrec_error *why)
{
	struct cmdrec_name name;

	cmdrec_name_init(&name, given);
	for (size_t i = 0; i < cap->device_count; i++)
		if (cmdrec_answers_to(cap, cap->devices[i], &name))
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
	for (size_t i = 0; i < names->count; i++) {
		bool found = false;

		if (select_named(view, names->arg[i], &found, err))
			return CMDREC_FAILED;
		if (!found && must_exist)
			return refuse_name(cap, names->arg[i], err);
	}
	return CMDREC_DONE;
}

const struct cmdrec_device *cmdrec_controller_left_out(const struct cmdrec_capture *cap)
{
	const struct cmdrec_device *found = NULL;
	struct cmdrec_strings hosts = { 0 };

	for (size_t i = 0; i < cap->device_count; i++)
		if (cap->devices[i]->was_selected &&
		    cmdrec_class_of(&cap->devices[i]->info)->has_controller)
			cmdrec_strings_add(&hosts, cap->devices[i]->host);
	for (size_t i = 0; hosts.texts.count && !found && i < cap->device_count; i++)
		if (!cap->devices[i]->was_selected &&
		    cmdrec_class_of(&cap->devices[i]->info)->is_controller &&
		    cmdrec_strings_find(&hosts, cap->devices[i]->host) >= 0)
			found = cap->devices[i];
	cmdrec_strings_free(&hosts);
	return found;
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
