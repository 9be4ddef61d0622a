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

/* A WWID becomes a number, so that the paths to one disk can still be told to belong together. */
static void redact_device(struct cmdrec_capture *cap, struct cmdrec_stored_device *stored)
{
	struct cmdrec_device_info *info = &stored->device.info;
	struct cmdrec_map *wwids = &cap->priv->wwids;

	WIPE(info->serial);
	WIPE(info->wwid);
	if (stored->wwid_hash) {
		if (!cmdrec_map_get(wwids, stored->wwid_hash))
			cap->out_of_memory |= !cmdrec_map_add(wwids, stored->wwid_hash,
							      wwids->count + 1);
		snprintf(info->wwid, sizeof(info->wwid), "redacted-%u",
			 cmdrec_map_get(wwids, stored->wwid_hash));
	}
	cmdrec_device_describe(cap, &stored->device);
	stored->device.redacted = true;
}

void cmdrec_redact(struct cmdrec_capture *cap)
{
	cap->info.flags |= CMDREC_INFO_REDACTED;
	WIPE(cap->info.host);
	WIPE(cap->info.boot_id);
	cmdrec_capture_describe(cap);
	for (size_t i = 0; i < cap->device_count; i++)
		if (!cap->devices[i]->redacted)
			redact_device(cap, cmdrec_stored(cap->devices[i]));
	cmdrec_devices_arrange(cap);
	for (size_t i = 0; i < cap->count; i++)
		redact_record(cap, cmdrec_writable(cap->entries[i].rec));
}
