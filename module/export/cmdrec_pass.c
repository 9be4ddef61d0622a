// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One pass of the mirror: a look at whether anything has changed, and if so a capture. It goes in
 * steps of bounded length, and its stages are in order of worth, since any of them may find the
 * half full. As in the ring file, the table is read before the rings.
 *
 * What is left out must not pass for what never happened. So a device's history counts as
 * incomplete until its rings are in, and whatever else does not fit is counted as a loss.
 */
#include "cmdrec_table.h"
#include "device/cmdrec_watch.h"
#include "export/cmdrec_mirror.h"

#define STEP_SLOTS 1024
#define STEP_CELLS 2048 /* a disk's history, or all the CPUs' together, is cut to this */

/* About a minute. A capture is written that often anyway, in case the wall clock has been set. */
#define REFRESH_SHIFT 36

#define SECTION_BYTES(type) (sizeof(struct cmdrec_section) + sizeof(type))
#define DEVICE_BYTES	    SECTION_BYTES(struct cmdrec_device_info)
#define RING_BYTES	    SECTION_BYTES(struct cmdrec_ring_info)
#define END_BYTES	    (RING_BYTES + sizeof(struct cmdrec_section))
#define NEVER		    (~0ULL)

#define GOING_DOWN (CMDREC_INFO_PANICKED | CMDREC_INFO_REBOOTED | CMDREC_INFO_HALTED)

enum stage {
	IDLE,
	LOOK_AT_TABLE,
	LOOK_AT_DEVICES,
	START,
	TABLE,
	DEVICES,
	FIRST,
	LATEST,
	BAD,
	PARTS,
	EARLY,
	HISTORIES,
	CPUS,
	END
};

static void note(struct cmdrec_pass *pass, u64 value)
{
	pass->fingerprint = (pass->fingerprint ^ pass->fingerprint >> 32) * GOLDEN_RATIO_64 + value;
}

static void leave_out(struct cmdrec_pass *pass, u32 what, u64 count)
{
	pass->info.flags |= what;
	pass->info.losses[CMDREC_LOSS_MIRROR] += count;
	pass->info.last_loss_ns = pass->info.last_loss_ns ?: pass->info.time_ns;
}

/* Begins the stage again, for only what matters most. Returns false if that has been tried. */
static bool turn_picky(struct cmdrec_pass *pass)
{
	if (pass->is_picky)
		return false;
	pass->is_picky = true;
	pass->buffer.length = pass->mark;
	pass->index = 0;
	return true;
}

/* Each stage has a function that takes one step, and returns true when the stage is over. */

static bool look_at_table(struct cmdrec_pass *pass)
{
	u32 end = min(pass->index + STEP_SLOTS, cmdrec_root.slot_count);
	u64 sum = 0;

	/* A slot's state counts its rewrites. */
	for (u32 i = pass->index; i < end; i++)
		sum += READ_ONCE(cmdrec_table.slots[i].state);
	note(pass, sum);
	pass->index = end;
	return end == cmdrec_root.slot_count;
}

static void look_at_device(struct cmdrec_pass *pass, const struct cmdrec_descriptor *dev)
{
	note(pass, READ_ONCE(dev->changed));
	note(pass, READ_ONCE(dev->stack_hash));
	note(pass, READ_ONCE(dev->info.cleared_ns));
	note(pass, READ_ONCE(dev->info.incident.word));
}

static void look_at_rest(struct cmdrec_pass *pass)
{
	const struct cmdrec_root *root = &cmdrec_root;

	for (unsigned int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		const struct cmdrec_ring *ring = cmdrec_ring_of_cpu(cpu);

		note(pass, ring ? cmdrec_ring_head(ring) : 0);
		pass->cpus += !!ring;
	}
	note(pass, cmdrec_ring_head(&root->clock));
	note(pass, cmdrec_checksum(0, root->hooks, root->hook_count * sizeof(*root->hooks)));
	note(pass, cmdrec_checksum(0, root->waiters, CMDREC_WAITERS_MAX * sizeof(*root->waiters)));
	note(pass, pass->info.time_ns >> REFRESH_SHIFT);
	note(pass, pass->info.flags);
}

/* A change after the look is seen by the next one, even if this capture has it already. */
static bool start(struct cmdrec_pass *pass)
{
	struct cmdrec_ring_info table = { .kind = CMDREC_RING_TABLE };

	look_at_rest(pass);
	if (pass->written.count && pass->fingerprint == pass->written.fingerprint) {
		cmdrec_half_vouch((pass->info.time_ns - pass->written.time_ns) / NSEC_PER_MSEC);
		pass->stage = IDLE;
		return false;
	}
	cmdrec_half_begin(&pass->buffer);
	pass->size = pass->buffer.size - END_BYTES;
	cmdrec_put_start(&pass->buffer, &pass->info);
	cmdrec_put_waiters(&pass->buffer);
	cmdrec_put_section(&pass->buffer, CMDREC_SEC_RING, &table, sizeof(table));
	return true;
}

/* What matters most here is a stall, a step of recovery, and a command that is a second old. */
static bool put_slots(struct cmdrec_pass *pass)
{
	u32 end = min(pass->index + STEP_SLOTS, cmdrec_root.slot_count), count = 0;
	u32 room = min_t(u32, cmdrec_room(&pass->buffer), 2 * STEP_SLOTS);
	union cmdrec_cell *cells = cmdrec_cells(&pass->buffer, room), copy[2];

	for (u32 i = pass->index; i < end; i++) {
		const struct cmdrec_slot *slot = &cmdrec_table.slots[i];
		u32 needed;

		if (likely(!cmdrec_holds_command(cmdrec_slot_state(slot))) ||
		    !cmdrec_slot_read(slot, &copy[0], &copy[1]))
			continue;
		needed = cmdrec_slot_has_detail(copy->rec.slot_state) ? 2 : 1;
		if (count + needed > room && turn_picky(pass))
			return false;
		if (count + needed > room ||
		    (pass->is_picky && cmdrec_is_command(&copy->rec) &&
		     copy->rec.time_ns + NSEC_PER_SEC > pass->info.time_ns)) {
			leave_out(pass, CMDREC_INFO_LACKS_IN_FLIGHT, 1);
			continue;
		}
		memcpy(&cells[count], copy, needed * sizeof(*copy));
		count += needed;
	}
	cmdrec_put_cells(&pass->buffer, cells, count);
	pass->index = end;
	return end == cmdrec_root.slot_count;
}

static const struct cmdrec_device_rings *rings_of(const struct cmdrec_descriptor *dev)
{
	return READ_ONCE(dev->rings); /* the address dependency pairs with attach_rings() */
}

/* And here, a device that has had an incident. */
static void describe(struct cmdrec_pass *pass, const struct cmdrec_descriptor *dev)
{
	bool has_records = READ_ONCE(dev->wants_rings), has_rings = rings_of(dev);
	bool fits = cmdrec_space(&pass->buffer) >= DEVICE_BYTES;

	if (!fits && turn_picky(pass)) {
		pass->histories = 0;
		return;
	}
	pass->histories += has_rings;
	pass->needs_early |= READ_ONCE(dev->copying_early) ||
			     (has_records && !has_rings &&
			      !(dev->info.flags & (CMDREC_DEV_PHANTOM | CMDREC_DEV_NO_RINGS)));
	if (fits && (!pass->is_picky || dev->info.incident.number))
		cmdrec_put_device(&pass->buffer, dev,
				  has_records && cmdrec_root.info.device_depth ? NEVER : 0);
	else
		leave_out(pass, CMDREC_INFO_LACKS_DEVICES, 1);
}

/* Whole or not at all, since a part of an incident would name the wrong first failure. */
static void put_whole(struct cmdrec_pass *pass, const struct cmdrec_ring *ring,
		      enum cmdrec_ring_kind kind, u32 owner)
{
	u32 count = min_t(u64, cmdrec_ring_head(ring), ring->capacity);
	u32 room = cmdrec_room(&pass->buffer);

	if (count > room)
		leave_out(pass, CMDREC_INFO_LACKS_INCIDENTS, count);
	else if (count)
		cmdrec_put_ring(&pass->buffer, ring, kind, owner, room);
}

static void put_incident(struct cmdrec_pass *pass, const struct cmdrec_descriptor *dev)
{
	const struct cmdrec_device_rings *rings = rings_of(dev);

	if (rings && pass->stage == FIRST)
		put_whole(pass, &rings->first, CMDREC_RING_FIRST, dev->info.id);
	else if (rings && pass->stage == LATEST)
		put_whole(pass, &rings->latest, CMDREC_RING_LATEST, dev->info.id);
	else if (rings)
		put_whole(pass, &rings->bad, CMDREC_RING_BAD, dev->info.id);
}

static bool put_parts(struct cmdrec_pass *pass)
{
	u32 count = READ_ONCE(cmdrec_root.part_count);

	if (cmdrec_put_parts(&pass->buffer, &pass->index))
		return pass->index >= count;
	leave_out(pass, CMDREC_INFO_LACKS_PARTS, count - pass->index);
	return true;
}

static bool put_early(struct cmdrec_pass *pass)
{
	if (pass->needs_early)
		put_whole(pass, &cmdrec_root.early, CMDREC_RING_EARLY, 0);
	return true;
}

/* The cells for each of @rings, if @takers are to share the room, and each has a @heading first. */
static u32 share_of(const struct cmdrec_pass *pass, u32 takers, size_t heading, u32 rings)
{
	size_t space = cmdrec_space(&pass->buffer);
	/* It is better that some have one record than that all have none. */
	size_t share = min(space, max(space / max(takers, 1U), heading + rings * 5 * RING_BYTES));
	struct cmdrec_buffer each = { .size = share > heading ? (share - heading) / rings : 0 };

	return cmdrec_room(&each);
}

/* The device is described again, and this time its rings say how far back they are complete. */
static void put_history(struct cmdrec_pass *pass, const struct cmdrec_descriptor *dev)
{
	const struct cmdrec_device_rings *rings = rings_of(dev);
	u32 shards, most, id = dev->info.id;

	if (!rings)
		return;
	shards = cmdrec_root.info.device_depth ? rings->shard_mask + 1 : 0;
	most = share_of(pass, pass->histories, DEVICE_BYTES, shards + 1);
	pass->histories -= !!pass->histories;
	if (!most) {
		pass->info.flags |= CMDREC_INFO_LACKS_HISTORY;
		return;
	}
	cmdrec_put_device(&pass->buffer, dev,
			  pass->info.flags & CMDREC_INFO_LACKS_IN_FLIGHT ? NEVER : 0);
	cmdrec_put_ring(&pass->buffer, &rings->management, CMDREC_RING_MANAGEMENT, id, most);
	for (u32 i = 0; i < shards; i++) {
		const struct cmdrec_ring *ring = &rings->shards[i].history;
		u32 wanted = min(ring->capacity, STEP_CELLS / shards);

		if (most < wanted && most < cmdrec_ring_head(ring))
			pass->info.flags |= CMDREC_INFO_LACKS_HISTORY;
		cmdrec_put_ring(&pass->buffer, ring, CMDREC_RING_HISTORY, id, min(most, wanted));
	}
}

static bool put_cpu_ring(struct cmdrec_pass *pass)
{
	const struct cmdrec_ring *ring = cmdrec_ring_of_cpu(pass->index);
	u32 most = share_of(pass, pass->cpus, 0, 1);

	/* Long steps are no harm on a machine that is going down. */
	if (!(pass->info.flags & GOING_DOWN))
		most = min(most, max(STEP_CELLS / num_online_cpus(), 16U));
	if (ring && most)
		cmdrec_put_ring(&pass->buffer, ring, CMDREC_RING_CPU, pass->index, most);
	pass->lacks_cpus |= ring && !most;
	pass->cpus -= ring && pass->cpus;
	return ++pass->index == nr_cpu_ids;
}

static bool finish(struct cmdrec_pass *pass)
{
	struct cmdrec_ring_info no_window = { .kind = CMDREC_RING_SAVED, .complete_ns = NEVER };
	struct cmdrec_buffer beginning = pass->buffer;
	size_t length = pass->buffer.length;

	if (pass->lacks_cpus || pass->info.flags & CMDREC_INFO_LACKS_IN_FLIGHT)
		cmdrec_put_section(&pass->buffer, CMDREC_SEC_RING, &no_window, sizeof(no_window));
	cmdrec_put_section(&pass->buffer, CMDREC_SEC_END, NULL, 0);
	cmdrec_write_back(pass->buffer.data + length, pass->buffer.length - length);
	/* Only now is it known what was left out. */
	cmdrec_put_info(&beginning, &pass->info);
	cmdrec_half_seal(&pass->buffer);

	pass->written = (struct cmdrec_written){ pass->fingerprint, pass->info.time_ns,
						 pass->written.count + 1, pass->buffer.length,
						 pass->info.flags };
	pass->stage = IDLE;
	return false;
}

static const struct {
	bool (*step)(struct cmdrec_pass *pass);
	/* Or, for a stage that takes a step for each device: */
	void (*visit)(struct cmdrec_pass *pass, const struct cmdrec_descriptor *dev);
	bool takes_half; /* of the room at most, since it says little without the stages after it */
} stages[] = {
	[LOOK_AT_TABLE] = { .step = look_at_table },
	[LOOK_AT_DEVICES] = { .visit = look_at_device },
	[START] = { .step = start },
	[TABLE] = { .step = put_slots, .takes_half = true },
	[DEVICES] = { .visit = describe, .takes_half = true },
	[FIRST] = { .visit = put_incident },
	[LATEST] = { .visit = put_incident },
	[BAD] = { .visit = put_incident },
	[PARTS] = { .step = put_parts },
	[EARLY] = { .step = put_early },
	[HISTORIES] = { .visit = put_history },
	[CPUS] = { .step = put_cpu_ring },
	[END] = { .step = finish },
};

static bool visit_next(struct cmdrec_pass *pass)
{
	const struct cmdrec_descriptor *dev = cmdrec_next_device(pass->index);

	if (!dev)
		return true;
	pass->index = dev - cmdrec_devices.all + 1;
	stages[pass->stage].visit(pass, dev);
	return false;
}

static void next_stage(struct cmdrec_pass *pass)
{
	pass->stage++;
	pass->index = 0;
	pass->is_picky = false;
	pass->mark = pass->buffer.length;
	pass->buffer.size = pass->size;
	if (stages[pass->stage].takes_half)
		pass->buffer.size -= cmdrec_space(&pass->buffer) / 2;
}

/* Drops any pass that is under way. @ending is 0, or the flag that says how the boot is ending. */
void cmdrec_pass_begin(struct cmdrec_pass *pass, u32 ending)
{
	memset(pass, 0, offsetof(struct cmdrec_pass, written));
	note(pass, cmdrec_checksum(0, &cmdrec_root.info, sizeof(cmdrec_root.info)));
	cmdrec_read_info(&pass->info, CMDREC_INFO_MIRROR | ending);
	next_stage(pass);
}

/* Returns false when the pass is over. No descriptor may be freed while this runs. */
bool cmdrec_pass_step(struct cmdrec_pass *pass)
{
	size_t length = pass->buffer.length;
	bool is_over = (stages[pass->stage].step ?: visit_next)(pass);

	if (pass->stage != IDLE && pass->buffer.length > length)
		cmdrec_write_back(pass->buffer.data + length, pass->buffer.length - length);
	if (is_over)
		next_stage(pass);
	return pass->stage != IDLE;
}
