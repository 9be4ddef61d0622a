// SPDX-License-Identifier: GPL-2.0-or-later
/* The list of protocols. */
#include "proto/util.h"

const struct cmdrec_protocol *const cmdrec_protocols[16] = {
	[CMDREC_KIND_SCSI] = &cmdrec_scsi,	 [CMDREC_KIND_ATA] = &cmdrec_ata,
	[CMDREC_KIND_NVME] = &cmdrec_nvme_io,	 [CMDREC_KIND_NVME_ADMIN] = &cmdrec_nvme_admin,
	[CMDREC_KIND_REQUEST] = &cmdrec_unbuilt,
};

bool cmdrec_is_abort(const struct cmdrec_record *rec)
{
	const struct cmdrec_protocol *protocol = cmdrec_protocol_of(rec);
	uint32_t handle;

	return protocol && protocol->aborts && protocol->aborts(rec, &handle);
}

bool cmdrec_command_exists(bool (*matches)(const char *, const char *), const char *wanted)
{
	for (size_t kind = 0; kind < TABLE_SIZE(cmdrec_protocols); kind++) {
		const struct cmdrec_protocol *protocol = cmdrec_protocols[kind];

		if (protocol && protocol->has_name && protocol->has_name(matches, wanted))
			return true;
	}
	return false;
}

const char *cmdrec_protocol_name(const struct cmdrec_item *item)
{
	struct cmdrec_address at;

	if (item->protocol->name)
		return item->protocol->name;
	cmdrec_address_of(item->device_info, &at);
	return at.protocol;
}

void cmdrec_raw_of(const struct cmdrec_item *item, struct cmdrec_raw *raw)
{
	*raw = (struct cmdrec_raw){ 0 };
	if (item->protocol->raw)
		item->protocol->raw(item, raw);
}
