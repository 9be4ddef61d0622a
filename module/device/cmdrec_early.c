// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A probe cannot allocate, so a new device has no rings of its own until upkeep gives it some.
 * Meanwhile its records go to the early ring, which all devices share. This copies them from there.
 */
#include <linux/preempt.h>

#include "device/cmdrec_device.h"

/* Other CPUs' records may lie between a command and the detail that went in just before it. */
static bool find_detail(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec,
			u64 position, union cmdrec_cell *found)
{
	const struct cmdrec_ring *early = &cmdrec_root.early;
	u64 tail = cmdrec_ring_tail(early, position);

	while (rec->flags & CMDREC_F_DETAIL && position-- > tail) {
		if (cmdrec_ring_read(early, position, found) == CMDREC_READ_OK &&
		    found->rec.kind == CMDREC_KIND_DETAIL && found->rec.device == dev->info.id &&
		    found->rec.time_ns == rec->time_ns && found->rec.cpu == rec->cpu)
			return true;
	}
	return false;
}

/* While a device has no records, what the early ring overwrites is no loss to it. */
void cmdrec_early_skip(struct cmdrec_descriptor *dev)
{
	u64 head = cmdrec_ring_head(&cmdrec_root.early);

	if (!READ_ONCE(dev->wants_rings))
		dev->early_position = head;
}

/**
 * cmdrec_early_copy() - copy a device's records from the early ring to its own
 * @dev: the device
 * @rings: its new rings
 * @last_pass: every probe has seen @rings, so none is still writing to the early ring for it
 *
 * The first pass comes before probes can see @rings, so that the records keep their order.
 */
void cmdrec_early_copy(struct cmdrec_descriptor *dev, struct cmdrec_device_rings *rings,
		       bool last_pass)
{
	const struct cmdrec_ring *early = &cmdrec_root.early;
	u64 head = cmdrec_ring_head(early);
	u64 position = max(dev->early_position, cmdrec_ring_tail(early, head));
	bool lost = position != dev->early_position;
	union cmdrec_cell cell, detail;

	for (; position < head; position++) {
		enum cmdrec_read result = cmdrec_ring_read(early, position, &cell);
		bool has_detail;

		if (result == CMDREC_READ_PENDING && !last_pass)
			break;
		lost |= result == CMDREC_READ_GONE;
		if (result != CMDREC_READ_OK || cell.rec.device != dev->info.id ||
		    cell.rec.kind == CMDREC_KIND_DETAIL)
			continue;

		has_detail = find_detail(dev, &cell.rec, position, &detail);
		preempt_disable();
		cmdrec_device_rings_keep(rings, &cell, has_detail ? &detail : NULL);
		preempt_enable();
	}
	dev->early_position = position;
	if (lost)
		WRITE_ONCE(dev->info.flags, dev->info.flags | CMDREC_DEV_LATE_RINGS);
}
