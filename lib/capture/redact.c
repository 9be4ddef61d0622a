// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes out what identifies a machine. It changes the capture, so that no format can forget to. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "capture/store.h"

#define WIPE(field) memset(field, 0, sizeof(field))

/* No rule finds a path or an address in free text, so those two take the log with them. */
static const struct {
	const char *name;
	unsigned int parts;
} names[] = {
	{ "host", CMDREC_REDACT_HOST },
	{ "serial", CMDREC_REDACT_SERIAL },
	{ "process", CMDREC_REDACT_PROCESS },
	{ "vendor", CMDREC_REDACT_VENDOR },
	{ "log", CMDREC_REDACT_LOG },
	{ "volume", CMDREC_REDACT_VOLUME | CMDREC_REDACT_LOG },
	{ "network", CMDREC_REDACT_NETWORK | CMDREC_REDACT_LOG },
};

const char *cmdrec_parse_redaction(const char *text, unsigned int *parts)
{
	do {
		size_t len = strcspn(text += strspn(text, " "), ", ");
		unsigned int named = 0;

		for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
			if (len == strlen(names[i].name) && !strncasecmp(text, names[i].name, len))
				named = names[i].parts;
		if (!named)
			return "some of host, serial, process, vendor, log, volume and network";
		*parts |= named;
		text += len;
	} while (*text++);
	return NULL;
}

static void redact_vendor_bytes(struct cmdrec_capture *cap, struct cmdrec_record *rec)
{
	const struct cmdrec_detail *detail = cmdrec_detail_of(cap, rec);
	const struct cmdrec_protocol *protocol = cmdrec_protocol_of(rec);
	bool vendor = false;

	if (protocol && protocol->redact)
		vendor = protocol->redact(rec, &cmdrec_device_of(cap, rec)->info);
	if (detail)
		cmdrec_redact_detail((struct cmdrec_detail *)detail, vendor);
}

/* A name becomes a number, so that the devices that share it can still be told to belong together. */
static void replace_name(struct cmdrec_capture *cap, struct cmdrec_map *numbers, uint64_t hash,
			 char *field, size_t size)
{
	memset(field, 0, size);
	if (!hash)
		return;
	if (!cmdrec_map_get(numbers, hash))
		cap->out_of_memory |= !cmdrec_map_add(numbers, hash, numbers->count + 1);
	snprintf(field, size, "redacted-%u", cmdrec_map_get(numbers, hash));
}

static void redact_device(struct cmdrec_capture *cap, struct cmdrec_stored_device *stored,
			  unsigned int parts)
{
	struct cmdrec_device *device = &stored->device;
	struct cmdrec_device_info *info = &device->info;
	struct cmdrec_capture_private *priv = cap->priv;

	if (parts & CMDREC_REDACT_SERIAL) {
		WIPE(info->serial);
		replace_name(cap, &priv->wwids, stored->wwid_hash, info->wwid, sizeof(info->wwid));
	}
	if (parts & CMDREC_REDACT_NETWORK)
		replace_name(cap, &priv->portals, cmdrec_hash_text(device->portal), info->portal,
			     sizeof(info->portal));
	/* A dm device's name is in the same place, and is only wiped. A USB port identifies nothing. */
	if (*device->dm_name ?
		    parts & CMDREC_REDACT_VOLUME :
		    parts & CMDREC_REDACT_NETWORK && strcmp(device->transport, "usb") != 0)
		replace_name(cap, &priv->remotes, cmdrec_hash_text(device->remote), info->remote,
			     sizeof(info->remote));
	cmdrec_device_describe(cap, &stored->device);
	stored->device.redacted = true;
}

static void redact_processes(struct cmdrec_capture *cap)
{
	for (size_t i = 0; i < cap->waiter_count; i++) {
		WIPE(cap->waiters[i].info.comm);
		WIPE(cap->waiters[i].comm);
	}
	for (size_t i = 0; i < cap->count; i++)
		WIPE(cmdrec_writable(cap->entries[i].rec)->comm);
}

void cmdrec_redact(struct cmdrec_capture *cap, unsigned int parts)
{
	cap->info.flags |= CMDREC_INFO_REDACTED;
	if (parts & CMDREC_REDACT_LOG)
		cmdrec_log_redact(&cap->log);
	if (parts & CMDREC_REDACT_VOLUME)
		cmdrec_forget_mounts(cap);
	if (parts != CMDREC_REDACT_ALL)
		cmdrec_blot_mentions(cap, parts);
	if (parts & CMDREC_REDACT_HOST) {
		WIPE(cap->info.host);
		WIPE(cap->info.boot_id);
		cmdrec_capture_describe(cap);
	}
	for (size_t i = 0; i < cap->device_count; i++)
		if (!cap->devices[i]->redacted)
			redact_device(cap, cmdrec_stored(cap->devices[i]), parts);
	cmdrec_devices_arrange(cap);
	if (parts & CMDREC_REDACT_PROCESS)
		redact_processes(cap);
	for (size_t i = 0; parts & CMDREC_REDACT_VENDOR && i < cap->count; i++)
		redact_vendor_bytes(cap, cmdrec_writable(cap->entries[i].rec));
}
