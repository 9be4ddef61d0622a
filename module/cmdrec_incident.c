// SPDX-License-Identifier: GPL-2.0-or-later
/* A device's latest incident is one word, so that failures racing on several CPUs agree on it. */
#include "cmdrec_commit.h"
#include "cmdrec_incident.h"

static bool is_open(union cmdrec_incident_state state, u64 time_ns)
{
	return state.end_ms &&
	       time_ns <= (u64)state.end_ms * NSEC_PER_MSEC + CMDREC_INCIDENT_GAP_NS;
}

static union cmdrec_incident_state latest_incident(const struct cmdrec_descriptor *dev)
{
	return (union cmdrec_incident_state){ .word = READ_ONCE(dev->info.incident.word) };
}

/* Whether something bad that began at @time_ns would belong to the device's latest incident. */
bool cmdrec_incident_is_open(const struct cmdrec_descriptor *dev, u64 time_ns)
{
	return is_open(latest_incident(dev), time_ns);
}

/* Makes a span of trouble part of the latest incident, or begins the next. Returns its number. */
u32 cmdrec_incident_join(struct cmdrec_descriptor *dev, u64 begin_ns, u64 end_ns)
{
	union cmdrec_incident_state old = latest_incident(dev), new;

	do {
		new = old;
		if (!is_open(old, begin_ns))
			new.number++;
		new.end_ms = max_t(u64, old.end_ms, DIV_ROUND_UP(end_ns, NSEC_PER_MSEC));
	} while (!try_cmpxchg(&dev->info.incident.word, &old.word, new.word));
	return new.number;
}

/* Returns the number of the incident that a finished record belongs to, or 0 if there is none. */
u32 cmdrec_incident_assign(struct cmdrec_descriptor *dev, const struct cmdrec_record *rec,
			   u64 cause_ns, u64 end_ns)
{
	/* It failed before the history was cleared, so it must not begin the new first incident. */
	if (end_ns < READ_ONCE(cmdrec_root.info.cleared_ns) ||
	    end_ns < READ_ONCE(dev->info.cleared_ns))
		return 0;
	if (rec->flags & CMDREC_F_BAD)
		return cmdrec_incident_join(dev, cause_ns ?: rec->time_ns, end_ns);
	/* Recovery's own commands are kept with an incident, but neither begin nor prolong one. */
	if (rec->flags & CMDREC_F_RECOVERY && cmdrec_incident_is_open(dev, rec->time_ns))
		return latest_incident(dev).number;
	return 0;
}

/* For trouble that will be committed only when it ends. By then its lead-up would be gone. */
u32 cmdrec_incident_begin(struct cmdrec_descriptor *dev, u64 begin_ns)
{
	u32 number = cmdrec_incident_join(dev, begin_ns, cmdrec_now());
	struct cmdrec_device_rings *rings;
	unsigned long flags;

	cmdrec_device_ask_for_rings(dev);
	local_irq_save(flags);
	rings = cmdrec_device_rings_of(dev);
	if (rings)
		cmdrec_device_rings_keep_lead_up(rings, number);
	local_irq_restore(flags);
	return number;
}

/* The next bad record begins an incident, which is kept as the first. Numbers go on counting. */
void cmdrec_incidents_forget(struct cmdrec_descriptor *dev)
{
	union cmdrec_incident_state keep = { .number = ~0U >> 8 };

	atomic64_and(keep.word, cmdrec_atomic(&dev->info.incident.word));
	if (dev->rings)
		cmdrec_device_rings_clear(dev->rings);
}
