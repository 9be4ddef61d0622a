// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Ties the lines of mountinfo (see proc(5)) to a capture's devices. It goes by numbers and names
 * alone, since asking a file system anything could hang on the very disk that is in trouble.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "capture/mountinfo.h"
#include "capture/stack.h"
#include "capture/store.h"
#include "util/strings.h"

struct line {
	char *devt, *root, *path, *type, *source;
};

/* A disk or a partition. */
struct place {
	const struct cmdrec_device *device;
	uint32_t number;
};

struct finder {
	struct cmdrec_capture *cap;
	cmdrec_members_fn *btrfs_members;
	struct cmdrec_strings keys; /* "8:1", "sda1", "mapper/vg-lv"; each numbers one of .places */
	struct cmdrec_vector places;
	struct cmdrec_map mounted; /* the device numbers of the file systems that have been added */
};

/* The kernel writes a space, a tab, a newline or a backslash as three octal digits: \040. */
static char *unescape(char *field)
{
	char *to = field;

	for (const char *from = field; *from; from++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to++ = (char)((from[1] - '0') << 6 | (from[2] - '0') << 3 |
				       (from[3] - '0'));
			from += 3;
		} else {
			*to++ = *from;
		}
	}
	*to = '\0';
	return field;
}

static bool parse_line(char *text, struct line *line)
{
	char *tail = strstr(text, " - ");

	if (!tail)
		return false;
	*tail = '\0';
	tail += strlen(" - ");
	strsep(&text, " "); /* its id, and its parent's */
	strsep(&text, " ");
	line->devt = strsep(&text, " ");
	line->root = strsep(&text, " ");
	line->path = strsep(&text, " ");
	line->type = strsep(&tail, " ");
	line->source = strsep(&tail, " ");
	return line->path && line->source && *unescape(line->path) && unescape(line->source);
}

static void add_key(struct finder *finder, const char *key, struct place place)
{
	ssize_t number = cmdrec_strings_add(&finder->keys, key);

	if (number < 0 || ((size_t)number == finder->places.count &&
			   !cmdrec_vector_push(&finder->places, sizeof(place))))
		finder->cap->out_of_memory = true;
	else
		((struct place *)finder->places.data)[number] = place;
}

static void add_place(struct finder *finder, struct place place, uint32_t major, uint32_t minor)
{
	char key[CMDREC_PARTITION_NAME_MAX + 4 * sizeof(place.device->info.dm_name)];

	snprintf(key, sizeof(key), "%u:%u", major, minor);
	add_key(finder, key, place);
	add_key(finder, cmdrec_partition_name(key, place.device, place.number), place);
	snprintf(key, sizeof(key), "mapper/%s", place.device->dm_name);
	if (!place.number && *place.device->dm_name)
		add_key(finder, key, place);
}

static void list_places(struct finder *finder)
{
	const struct cmdrec_capture *cap = finder->cap;

	for (size_t i = 0; i < cap->device_count && !cap->out_of_memory; i++) {
		const struct cmdrec_device *device = cap->devices[i];
		const struct cmdrec_part *part = NULL;

		if (device->info.removed_ns || device->head || !device->info.major)
			continue;
		add_place(finder, (struct place){ device, 0 }, device->info.major,
			  device->info.minor);
		while ((part = cmdrec_next_partition(cap, device, cap->info.time_ns, part)))
			add_place(finder, (struct place){ device, part->number },
				  cmdrec_part_major(part), cmdrec_part_minor(part));
	}
}

static const struct place *find_place(const struct finder *finder, const char *key)
{
	ssize_t number = cmdrec_strings_find(&finder->keys, key);

	return number < 0 ? NULL : (const struct place *)finder->places.data + number;
}

static void add_mount(struct finder *finder, const struct line *line, const struct place *place)
{
	struct cmdrec_mount_info info = { 0 };

	if (!place)
		return;
	info.device = place->device->info.id;
	info.number = place->number;
	memcpy(info.type, line->type, strnlen(line->type, sizeof(info.type)));
	cmdrec_add_mount(finder->cap, &info, line->path, strlen(line->path));
}

/* btrfs has a device number of its own, and names only one of its devices. */
static void add_btrfs(struct finder *finder, const struct line *line)
{
	const char *name = strncmp(line->source, "/dev/", 5) ? "" : line->source + 5;
	const struct place *place = find_place(finder, name);
	struct cmdrec_strings members = { 0 };
	char buf[CMDREC_PARTITION_NAME_MAX];

	if (!place)
		return;
	add_mount(finder, line, place);
	finder->btrfs_members(cmdrec_partition_name(buf, place->device, place->number), &members);
	for (size_t i = 0; i < members.texts.count; i++)
		add_mount(finder, line, find_place(finder, ((char **)members.texts.data)[i]));
	cmdrec_strings_free(&members);
}

/* A host of containers has thousands of bind mounts. They count only where nothing else does. */
static void take_line(struct finder *finder, const struct line *line, bool binds)
{
	uint64_t devt = cmdrec_hash_text(line->devt);
	bool is_btrfs = !strcmp(line->type, "btrfs");
	bool is_bind = !is_btrfs && strcmp(line->root, "/") != 0;
	bool is_known = cmdrec_map_get(&finder->mounted, devt);

	if (is_bind != binds || (is_bind && is_known))
		return;
	if (!is_known)
		finder->cap->out_of_memory |= !cmdrec_map_add(&finder->mounted, devt, 1);
	if (is_btrfs)
		add_btrfs(finder, line);
	else
		add_mount(finder, line, find_place(finder, line->devt));
}

static void take_lines(struct finder *finder, const char *text, bool binds)
{
	char *copy = strdup(text), *rest = copy;
	struct line line;

	finder->cap->out_of_memory |= !copy;
	while (rest && !finder->cap->out_of_memory)
		if (parse_line(strsep(&rest, "\n"), &line))
			take_line(finder, &line, binds);
	free(copy);
}

void cmdrec_take_mountinfo(struct cmdrec_capture *cap, const char *text,
			   cmdrec_members_fn *btrfs_members)
{
	struct finder finder = { .cap = cap, .btrfs_members = btrfs_members };

	list_places(&finder);
	take_lines(&finder, text, false);
	take_lines(&finder, text, true);
	cmdrec_strings_free(&finder.keys);
	free(finder.places.data);
	free(finder.mounted.slots);
}
