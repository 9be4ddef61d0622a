// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes out what identifies a machine. It changes the capture, so that no format can forget to. */
#include <stdio.h>
#include <string.h>

#include "capture/store.h"

#define WIPE(field) memset(field, 0, sizeof(field))

static void redact_record(struct cmdrec_capture *cap, struct cmdrec_record *rec)
{
	const struct cmdrec_detail *detail = cmdrec_detail_of(cap, rec);
	const struct cmdrec_protocol *protocol = cmdrec_protocol_of(rec);
	bool vendor = false;

	WIPE(rec->comm);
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

static void redact_device(struct cmdrec_capture *cap, struct cmdrec_stored_device *stored)
{
	struct cmdrec_device *device = &stored->device;
	struct cmdrec_device_info *info = &device->info;
	struct cmdrec_capture_private *priv = cap->priv;

	WIPE(info->serial);
	replace_name(cap, &priv->wwids, stored->wwid_hash, info->wwid, sizeof(info->wwid));
	replace_name(cap, &priv->portals, cmdrec_hash_text(device->portal), info->portal,
		     sizeof(info->portal));
	/* A dm device's name is in the same place, and is only wiped. A USB port identifies nothing. */
	if (strcmp(device->transport, "usb") != 0 || *device->dm_name)
		replace_name(cap, &priv->remotes, cmdrec_hash_text(device->remote), info->remote,
			     sizeof(info->remote));
	cmdrec_device_describe(cap, &stored->device);
	stored->device.redacted = true;
}

void cmdrec_redact(struct cmdrec_capture *cap)
{
	cap->info.flags |= CMDREC_INFO_REDACTED;
	WIPE(cap->info.host);
	WIPE(cap->info.boot_id);
	cmdrec_capture_describe(cap);
	cmdrec_log_redact(&cap->log);
	for (size_t i = 0; i < cap->device_count; i++)
		if (!cap->devices[i]->redacted)
			redact_device(cap, cmdrec_stored(cap->devices[i]));
	cmdrec_devices_arrange(cap);
	cmdrec_forget_mounts(cap);
	for (size_t i = 0; i < cap->waiter_count; i++) {
		WIPE(cap->waiters[i].info.comm);
		WIPE(cap->waiters[i].comm);
	}
	for (size_t i = 0; i < cap->count; i++)
		redact_record(cap, cmdrec_writable(cap->entries[i].rec));
}
