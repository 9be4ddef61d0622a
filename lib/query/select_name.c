// SPDX-License-Identifier: GPL-2.0-or-later
/* Which devices a name given to -d stands for, as tools, logs and people spell them. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "capture/stack.h"
#include "query/select.h"

static const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) ? NULL : text + strlen(prefix);
}

static bool ends_with(const char *text, const char *end)
{
	size_t len = strlen(text), end_len = strlen(end);

	return end_len && len >= end_len && !strcasecmp(text + len - end_len, end);
}

static const char *without_folder(const char *given)
{
	static const char *const folders[] = {
		"/dev/disk/by-id/dm-name-",
		"/dev/disk/by-id/",
		"/dev/mapper/",
		"/dev/block/",
		"/dev/bsg/",
		"/dev/",
		"mapper/",
	};

	for (size_t i = 0; i < sizeof(folders) / sizeof(*folders); i++)
		if (after_prefix(given, folders[i]))
			return after_prefix(given, folders[i]);
	return given;
}

/* Takes off what stands around a name in the kernel's log or in lsscsi: [sda], 0:0:0:0:, (sda1): */
static void strip_punctuation(char *text)
{
	size_t start = strspn(text, "[("), end = strlen(text);

	while (end > start && strchr("]):,", text[end - 1]))
		end--;
	memmove(text, text + start, end - start);
	text[end - start] = '\0';
}

/* Only * and ? are wildcards. */
static void make_pattern(char *pattern, const char *text)
{
	for (; *text; text++) {
		if (*text == '[' || *text == '\\')
			*pattern++ = '\\';
		*pattern++ = *text;
	}
	*pattern = '\0';
}

void cmdrec_name_init(struct cmdrec_name *name, const char *given)
{
	const char *bare = without_folder(given);
	size_t length;

	name->given = bare;
	name->is_mount = *bare == '/';
	name->is_mapped = strstr(given, "mapper/");
	snprintf(name->text, sizeof(name->text), "%s", bare);
	length = strlen(name->text);
	while (name->is_mount && length > 1 && name->text[length - 1] == '/')
		name->text[--length] = '\0';
	if (!name->is_mount)
		strip_punctuation(name->text);
	name->is_pattern = strpbrk(name->text, "*?");
	make_pattern(name->pattern, name->text);
}

static bool is(const struct cmdrec_name *name, const char *text)
{
	if (!*text)
		return false;
	return !strcmp(name->text, text) || !strcmp(name->given, text) ||
	       (name->is_pattern && !fnmatch(name->pattern, text, 0));
}

static bool is_devt(const struct cmdrec_name *name, uint32_t major, uint32_t minor)
{
	char devt[CMDREC_VALUE_MAX];

	snprintf(devt, sizeof(devt), "%u:%u", major, minor);
	return major && !strcmp(name->text, devt);
}

/* Tools spell one WWID as naa.5000c5..., 0x5000c5..., 35000c5... and wwn-0x5000c5... */
static bool is_wwid(const struct cmdrec_device *device, const char *text)
{
	const char *digits = strchr(device->wwid, '.');

	return (*text && !strcasecmp(text, device->wwid)) ||
	       (digits && strlen(digits + 1) >= 16 && ends_with(text, digits + 1));
}

/* udev's ata-MODEL_SERIAL, nvme-MODEL_SERIAL and virtio-SERIAL */
static bool is_serial_link(const struct cmdrec_device *device, const char *text)
{
	size_t before = strlen(text) - strlen(device->serial);

	return ends_with(text, device->serial) && before &&
	       (text[before - 1] == '_' || after_prefix(text, "virtio-") == text + before);
}

/* ng0n1 is the character device of nvme0n1. */
static bool is_generic(const struct cmdrec_device *device, const char *text)
{
	const char *wanted = after_prefix(text, "ng"), *own = after_prefix(device->name, "nvme");

	return wanted && own && strchr(own, 'n') && !strcmp(wanted, own);
}

static bool is_device(const struct cmdrec_name *name, const struct cmdrec_device *device)
{
	const char *const names[] = { device->name, device->path,    device->path_name,
				      device->host, device->ata,     device->serial,
				      device->wwid, device->dm_name, device->volume };
	const char *in_port = after_prefix(device->ata, name->text);

	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
		if (is(name, names[i]))
			return true;
	return (in_port && *in_port == '.') || is_serial_link(device, name->text) ||
	       is_wwid(device, name->text) || is_generic(device, name->text) ||
	       is_devt(name, device->info.major, device->info.minor);
}

static bool is_partition(const struct cmdrec_name *name, const struct cmdrec_capture *cap,
			 const struct cmdrec_device *device)
{
	const struct cmdrec_part *part = NULL;
	char buf[CMDREC_PARTITION_NAME_MAX];

	while ((part = cmdrec_next_partition(cap, device, CMDREC_EVER, part)))
		if (is(name, cmdrec_partition_name(buf, device, part->number)) ||
		    is_devt(name, cmdrec_part_major(part), cmdrec_part_minor(part)))
			return true;
	return false;
}

/*
 * Goes by the spelling alone: for udev's wwn-0x5000-part1, and for sda1 where the partitions are
 * not all on record. Release 1.0 recorded none, and a stream has only those from before it began.
 */
static bool looks_like_partition(const struct cmdrec_name *name, const struct cmdrec_capture *cap,
				 const struct cmdrec_device *device)
{
	size_t length = strlen(name->text);
	char buf[CMDREC_PARTITION_NAME_MAX];

	while (length && isdigit((unsigned char)name->text[length - 1]))
		length--;
	if (!name->text[length] || length >= sizeof(buf))
		return false;
	snprintf(buf, sizeof(buf), "%.*s", (int)length, name->text);
	if (ends_with(buf, "-part")) {
		buf[length - strlen("-part")] = '\0';
		return is_wwid(device, buf) || is_serial_link(device, buf);
	}
	return (!cap->info.block || cap->info.flags & CMDREC_INFO_STREAM) &&
	       device->info.flags & CMDREC_DEV_DISK &&
	       is(name, cmdrec_partition_name(buf, device, strtoul(name->text + length, NULL, 10)));
}

static bool is_mount_point(const struct cmdrec_name *name, const struct cmdrec_capture *cap,
			   const struct cmdrec_device *device)
{
	const struct cmdrec_mount *mounts = cap->mounts.data;

	for (size_t i = 0; i < cap->mounts.count; i++)
		if (mounts[i].device == device->info.id && is(name, mounts[i].path))
			return true;
	return false;
}

bool cmdrec_answers_to(const struct cmdrec_capture *cap, const struct cmdrec_device *device,
		       const struct cmdrec_name *name)
{
	/* A stream's device stays selected after redaction has taken the name that selected it. */
	if (cap->later_batch && device->redacted && device->was_selected)
		return true;
	if (name->is_mount)
		return is_mount_point(name, cap, device);
	if (name->is_pattern && (device->unlisted || device->info.flags & CMDREC_DEV_PHANTOM))
		return false;
	return is_device(name, device) || is_partition(name, cap, device) ||
	       looks_like_partition(name, cap, device);
}

const char *cmdrec_name_hint(const struct cmdrec_capture *cap, const struct cmdrec_name *name)
{
	const char *text = name->text, *number = after_prefix(text, "sg");

	if (name->is_mount && !cap->mounts.count)
		return " (mount points are known only when cmdrec-dump reads the live machine)";
	if (name->is_mount)
		return " (no disk is mounted exactly there)";
	if (number && isdigit((unsigned char)*number))
		return " (a capture has no sg numbers; give the address that 'lsscsi -g' shows)";
	if (cap->info.block)
		return "";
	if (after_prefix(text, "md") || after_prefix(text, "dm-") || strchr(text, '/') ||
	    name->is_mapped)
		return " (name the disks under it, which 'lsblk -s' shows)";
	return fnmatch("+([0-9]):+([0-9])", text, FNM_EXTMATCH) ?
		       "" :
		       " (release 1.0 recorded no device numbers)";
}
