// SPDX-License-Identifier: GPL-2.0-or-later
/* Committing anything but a plain success, which cmdrec_commit.h does inline. */
#include "cmdrec_commit.h"
#include "cmdrec_incident.h"

DEFINE_PER_CPU(u64, cmdrec_last_stamp);
DEFINE_PER_CPU(struct cmdrec_ring *, cmdrec_cpu_ring);

static bool says_something(const union cmdrec_cell *cell)
{
	const struct cmdrec_detail *detail = &cell->detail;

	return detail->incident || detail->next_ns || detail->sense_len || detail->ata_err_mask ||
	       detail->has_registers || detail->has_result || cell->word[CMDREC_WORD_TAIL];
}

static void count(struct cmdrec_descriptor *dev, const struct cmdrec_record *rec)
{
	struct cmdrec_device_rings *rings = cmdrec_device_rings_of(dev);

	/* A command whose end was not seen has an age, which is no latency. */
	cmdrec_count(rings ? &cmdrec_this_shard(rings)->counts : &dev->info.counts, rec->outcome,
		     rec->outcome == CMDREC_UNKNOWN ? 0 : rec->latency_ns);
}

/* For a command that is not worth a place in the rings. */
void cmdrec_count_only(struct cmdrec_descriptor *dev, const struct cmdrec_record *rec)
{
	unsigned long flags;

	local_irq_save(flags);
	count(dev, rec);
	local_irq_restore(flags);
}

static void push_to_cpu(const union cmdrec_cell *cell, const union cmdrec_cell *detail)
{
	struct cmdrec_ring *ring = __this_cpu_read(cmdrec_cpu_ring);

	if (!ring) {
		cmdrec_lose(CMDREC_LOSS_RING, 1);
		return;
	}
	if (detail)
		cmdrec_ring_push(ring, detail);
	cmdrec_ring_push(ring, cell);
}

static void push_to_device(struct cmdrec_descriptor *dev, const union cmdrec_cell *cell,
			   const union cmdrec_cell *detail)
{
	const struct cmdrec_record *rec = &cell->rec;
	struct cmdrec_device_rings *rings = cmdrec_device_rings_of(dev);

	if (rings) {
		cmdrec_device_rings_keep(rings, cell, detail);
	} else if (!(READ_ONCE(dev->info.flags) & CMDREC_DEV_NO_RINGS)) {
		cmdrec_device_ask_for_rings(dev);
		if (detail)
			cmdrec_ring_push_shared(&cmdrec_root.early, detail);
		cmdrec_ring_push_shared(&cmdrec_root.early, cell);
	}

	if (cmdrec_is_counted_error(rec))
		atomic_inc((atomic_t *)&dev->info.errors[cmdrec_error_class(rec)]);
	if (!cmdrec_is_command(rec))
		return;
	count(dev, rec);
	if (!dev->info.id)
		cmdrec_lose(CMDREC_LOSS_DEVICE, 1);
}

/**
 * cmdrec_commit() - commit a command or an event
 * @dev: its device
 * @cell: the record
 * @detail: a command's detail, which is written only if it says something; NULL for an event
 * @cause_ns: when the command that is being recovered was issued, or 0. However long recovery
 *            takes, it is all one incident.
 */
void cmdrec_commit(struct cmdrec_descriptor *dev, union cmdrec_cell *cell,
		   union cmdrec_cell *detail, u64 cause_ns)
{
	u64 later_ns = detail ? (u64)detail->detail_tail.ended_us * NSEC_PER_USEC : 0;
	u32 incident = cmdrec_incident_assign(dev, &cell->rec, cause_ns,
					      cmdrec_end_ns(&cell->rec) + later_ns);
	unsigned long flags;

	if (detail) {
		detail->detail.incident = incident;
		if (says_something(detail))
			cell->rec.flags |= CMDREC_F_DETAIL;
		else
			detail = NULL;
	} else {
		cell->rec.event.incident = incident;
	}

	local_irq_save(flags);
	push_to_cpu(cell, detail);
	push_to_device(dev, cell, detail);
	local_irq_restore(flags);
}
