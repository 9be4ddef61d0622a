// SPDX-License-Identifier: GPL-2.0-or-later
/* Committing anything but a plain success, and numbering incidents. */
#include <linux/preempt.h>

#include "cmdrec_commit.h"

DEFINE_PER_CPU(u64, cmdrec_last_stamp);
DEFINE_PER_CPU(struct cmdrec_ring *, cmdrec_cpu_ring);

static bool continues(union cmdrec_incident_state state, u64 time_ns)
{
	return state.end_ms &&
	       time_ns <= (u64)state.end_ms * NSEC_PER_MSEC + CMDREC_INCIDENT_GAP_NS;
}

static union cmdrec_incident_state incident_state(const struct cmdrec_descriptor *dev)
{
	return (union cmdrec_incident_state){ .word = READ_ONCE(dev->info.incident.word) };
}

/* Whether something bad that began at @time_ns would belong to the device's latest incident. */
bool cmdrec_in_incident(const struct cmdrec_descriptor *dev, u64 time_ns)
{
	return continues(incident_state(dev), time_ns);
}

/* Makes a span of trouble part of the latest incident, or begins the next. Returns its number. */
u32 cmdrec_join_incident(struct cmdrec_descriptor *dev, u64 begin_ns, u64 end_ns)
{
	union cmdrec_incident_state old = incident_state(dev), new;

	do {
		new = old;
		if (!continues(old, begin_ns))
			new.number++;
		new.end_ms = max_t(u64, old.end_ms, DIV_ROUND_UP(end_ns, NSEC_PER_MSEC));
	} while (!try_cmpxchg(&dev->info.incident.word, &old.word, new.word));
	return new.number;
}

/* The next bad record begins an incident, which is kept as the first. Numbers go on counting. */
void cmdrec_forget_incidents(struct cmdrec_descriptor *dev)
{
	union cmdrec_incident_state keep = { .number = ~0U >> 8 };

	atomic64_and(keep.word, cmdrec_atomic(&dev->info.incident.word));
	if (dev->rings)
		cmdrec_device_rings_clear(dev->rings);
}

/* Recovery's own commands are kept with an open incident, but neither begin nor prolong one. */
static u32 incident_of(struct cmdrec_descriptor *dev, const struct cmdrec_record *rec, u64 cause_ns)
{
	/* It was waiting in its slot when history was cleared, and must not become the first. */
	if (cmdrec_end_ns(rec) < READ_ONCE(cmdrec_root.info.cleared_ns) ||
	    cmdrec_end_ns(rec) < READ_ONCE(dev->info.cleared_ns))
		return 0;
	if (rec->flags & CMDREC_F_BAD)
		return cmdrec_join_incident(dev, cause_ns ?: rec->time_ns, cmdrec_end_ns(rec));
	if (rec->flags & CMDREC_F_RECOVERY && cmdrec_in_incident(dev, rec->time_ns))
		return incident_state(dev).number;
	return 0;
}

static bool worth_a_cell(const struct cmdrec_detail *detail)
{
	return detail->incident || detail->next_ns || detail->sense_len || detail->ata_err_mask ||
	       detail->has_registers || detail->has_result;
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
		if (detail)
			cmdrec_ring_push_shared(&cmdrec_root.early, detail);
		cmdrec_ring_push_shared(&cmdrec_root.early, cell);
	}

	if (!cmdrec_is_command(rec))
		return;
	/* A command whose end was not seen has an age, which is no latency. */
	cmdrec_count(rings ? &cmdrec_this_shard(rings)->counts : &dev->info.counts, rec->outcome,
		     rec->outcome == CMDREC_UNKNOWN ? 0 : rec->latency_ns);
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
	u32 incident = incident_of(dev, &cell->rec, cause_ns);
	unsigned long flags;

	if (detail) {
		detail->detail.incident = incident;
		if (worth_a_cell(&detail->detail))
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

/**
 * cmdrec_file_early() - file what a device did before it had a store
 * @dev: the device
 * @rings: its new store
 * @last_pass: probes have all seen the store, so nothing of the device's is still pending
 *
 * The first pass comes before the store is published, so that records are filed in their order.
 */
void cmdrec_file_early(struct cmdrec_descriptor *dev, struct cmdrec_device_rings *rings,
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
