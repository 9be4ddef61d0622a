// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The walker. It follows the root to every ring, and writes what the module's ring file would have
 * held. What cannot be read, or cannot be true, is counted as lost, and the walk goes on.
 */
#include <inttypes.h>
#include <string.h>

#include "capture/writer.h"
#include "vmcore/peek.h"

/* As many as the root's page has room for. */
#define HOOKS_MAX (CMDREC_PAGE / sizeof(struct cmdrec_hook_info))

#define PARTS_AT_ONCE 256

struct walk {
	struct cmdrec_peeker peeker;
	struct cmdrec_root root;
	struct cmdrec_out *out;
	struct cmdrec_ring_writer writer;
	uint64_t lost;
	uint64_t latest_ns;
	struct cmdrec_record anchor; /* the latest */
};

/* Reads a structure that is stored in @length bytes, cut or extended to @size, or counts it as lost. */
static bool get_sized(struct walk *walk, uint64_t address, size_t length, void *buf, size_t size)
{
	memset(buf, 0, size);
	if (cmdrec_peeker_get(&walk->peeker, address, buf, MIN(length, size)))
		return true;
	walk->lost++;
	return false;
}

static bool get(struct walk *walk, uint64_t address, void *buf, size_t size)
{
	return get_sized(walk, address, size, buf, size);
}

static bool get_cell(struct walk *walk, uint64_t address, union cmdrec_cell *cell)
{
	return get_sized(walk, address, walk->root.layout.cell_size, cell, sizeof(*cell));
}

static void put_section(struct walk *walk, uint32_t type, const void *data, size_t length)
{
	cmdrec_write_section(walk->out, type, data, length);
	walk->peeker.found += length;
}

static void put_cell(struct walk *walk, const union cmdrec_cell *cell)
{
	cmdrec_write_cell(&walk->writer, cell);
	walk->peeker.found += sizeof(*cell);
}

/* The dump was taken no earlier than anything that is in it. */
static void note_time(struct walk *walk, const struct cmdrec_record *rec, bool ended)
{
	uint64_t time_ns = rec->time_ns;

	if (time_ns >= CMDREC_TIME_MAX)
		return; /* the parser will refuse it */
	if (rec->kind == CMDREC_KIND_ANCHOR && time_ns >= walk->anchor.time_ns)
		walk->anchor = *rec;
	if (ended && (cmdrec_is_command(rec) || rec->kind == CMDREC_KIND_EVENT))
		time_ns = cmdrec_end_ns(rec);
	walk->latest_ns = MAX(walk->latest_ns, time_ns);
}

/*
 * How many cells of a ring interrupted writers can have left invalid. Any more are lost: a dump may
 * give zeros for a page that it lacks.
 */
static uint64_t holes_allowed(const struct walk *walk, enum cmdrec_ring_kind kind,
			      const struct cmdrec_ring *ring)
{
	if (kind == CMDREC_RING_CPU)
		return 2;
	if (kind == CMDREC_RING_CLOCK)
		return ring->head >= ring->capacity; /* the oldest, being overwritten */
	return MIN(ring->skipped, CMDREC_DEPTH_MAX) + 2ULL * walk->root.info.cpus;
}

/* A true ring has room even if it was never written, and shares it with no other. */
static bool claim_ring(struct walk *walk, const struct cmdrec_ring *ring)
{
	uint64_t size = (uint64_t)ring->capacity * walk->root.layout.cell_size;

	if (ring->capacity && ring->capacity <= CMDREC_DEPTH_MAX + 1 &&
	    (!ring->head || cmdrec_peeker_claim(&walk->peeker, ring->cells, size)))
		return true;
	walk->lost++;
	return false;
}

/* Notes the time of each record in a ring, oldest first, and with @keep writes it too. */
static void read_cells(struct walk *walk, enum cmdrec_ring_kind kind,
		       const struct cmdrec_ring *ring, bool keep)
{
	uint64_t position = ring->head - MIN(ring->head, ring->capacity), holes = 0;
	union cmdrec_cell cell;

	for (; position != ring->head && !cmdrec_peeker_spent(&walk->peeker); position++) {
		uint64_t offset = position % ring->capacity * walk->root.layout.cell_size;

		if (!get_cell(walk, ring->cells + offset, &cell))
			continue;
		if (cell.rec.seq != cmdrec_seq(position) || cell.rec.kind == CMDREC_KIND_NONE) {
			holes++;
			continue;
		}
		note_time(walk, &cell.rec, true);
		if (keep)
			put_cell(walk, &cell);
	}
	walk->lost += ring->head - position;
	walk->lost += holes - MIN(holes, holes_allowed(walk, kind, ring));
}

static void put_ring(struct walk *walk, enum cmdrec_ring_kind kind, uint32_t owner,
		     const struct cmdrec_ring *ring)
{
	struct cmdrec_ring_info info = { kind, owner, ring->head, ring->skipped, 0 };

	if (!claim_ring(walk, ring) || !ring->head)
		return;
	cmdrec_write_ring(&walk->writer, walk->out, &info);
	read_cells(walk, kind, ring, true);
	cmdrec_write_ring_end(&walk->writer);
}

static void put_slot(struct walk *walk, uint64_t index)
{
	const struct cmdrec_root *root = &walk->root;
	struct cmdrec_slot_head slot;
	union cmdrec_cell cell;
	unsigned int phase;

	if (!get_sized(walk, root->slots + index * root->slot_stride,
		       offsetof(struct cmdrec_slot_head, cell) + root->layout.cell_size, &slot,
		       sizeof(slot)))
		return;
	phase = slot.state & CMDREC_SLOT_PHASE;
	if (!cmdrec_slot_has_record(phase) || !slot.cell.rec.kind)
		return;
	slot.cell.rec.slot_state = slot.state;
	note_time(walk, &slot.cell.rec, phase != CMDREC_SLOT_ISSUED);
	put_cell(walk, &slot.cell);

	if (!cmdrec_slot_has_detail(slot.state) ||
	    !get_cell(walk, root->slot_details + index * root->layout.cell_size, &cell))
		return;
	cell.rec.slot_state = slot.state;
	if (cell.detail.kind == CMDREC_KIND_DETAIL &&
	    cell.detail.time_ns == slot.cell.rec.time_ns && cell.detail.cpu == slot.cell.rec.cpu)
		put_cell(walk, &cell);
}

static void put_table(struct walk *walk)
{
	struct cmdrec_ring_info info = { .kind = CMDREC_RING_TABLE };

	cmdrec_write_ring(&walk->writer, walk->out, &info);
	for (uint32_t i = 0; i < walk->root.slot_count; i++)
		put_slot(walk, i);
	cmdrec_write_ring_end(&walk->writer);
}

static void put_cpus(struct walk *walk)
{
	const struct cmdrec_root *root = &walk->root;
	struct cmdrec_ring ring;
	bool has_ring = false;
	uint64_t address;

	for (uint32_t cpu = 0; cpu < root->info.cpus; cpu++) {
		if (!get(walk, root->cpu_rings + cpu * sizeof(address), &address,
			 sizeof(address)) ||
		    !address)
			continue;
		has_ring = true;
		if (get(walk, address, &ring, sizeof(ring)))
			put_ring(walk, CMDREC_RING_CPU, cpu, &ring);
	}
	/* The CPU that loaded the module has a ring, or has counted what it could not keep. */
	if (!has_ring && !root->info.losses[CMDREC_LOSS_RING])
		walk->lost++;
}

static void add_counts(struct cmdrec_counts *sum, const struct cmdrec_counts *counts)
{
	for (int i = 0; i < CMDREC_OUTCOMES; i++)
		sum->outcome[i] += counts->outcome[i];
	for (int i = 0; i < CMDREC_TAIL_BUCKETS; i++)
		sum->tail[i] += counts->tail[i];
}

/* A device's rings, gathered first because its section precedes them and needs the shards' counts. */
struct device_rings {
	struct cmdrec_device_rings own;
	struct cmdrec_ring history[CMDREC_SHARDS_MAX];
	size_t history_count;
};

static bool get_rings(struct walk *walk, struct cmdrec_descriptor_head *device,
		      struct device_rings *rings)
{
	size_t size = walk->root.layout.device_rings_size, stride = walk->root.shard_stride;
	struct cmdrec_shard shard;

	if (!device->rings ||
	    !get_sized(walk, device->rings, size, &rings->own, sizeof(rings->own)))
		return false;
	if (rings->own.shard_mask >= CMDREC_SHARDS_MAX ||
	    !cmdrec_peeker_claim(&walk->peeker, device->rings, size)) {
		walk->lost++;
		return false;
	}
	for (uint64_t i = 0; i <= rings->own.shard_mask; i++) {
		if (!get_sized(walk, rings->own.shards + i * stride, stride, &shard, sizeof(shard)))
			continue;
		add_counts(&device->info.counts, &shard.counts);
		if (walk->root.info.device_depth)
			rings->history[rings->history_count++] = shard.history;
	}
	return true;
}

static void put_device(struct walk *walk, uint64_t address)
{
	size_t size = offsetof(struct cmdrec_descriptor_head, info) +
		      walk->root.layout.device_info_size;
	struct cmdrec_descriptor_head device;
	struct device_rings rings = {};
	bool has_rings;

	if (!get_sized(walk, address, size, &device, sizeof(device)) || !device.info.id)
		return;
	has_rings = get_rings(walk, &device, &rings);
	put_section(walk, CMDREC_SEC_DEVICE, &device.info, sizeof(device.info));
	if (!has_rings)
		return;
	for (size_t i = 0; i < rings.history_count; i++)
		put_ring(walk, CMDREC_RING_HISTORY, device.info.id, &rings.history[i]);
	put_ring(walk, CMDREC_RING_MANAGEMENT, device.info.id, &rings.own.management);
	put_ring(walk, CMDREC_RING_BAD, device.info.id, &rings.own.bad);
	put_ring(walk, CMDREC_RING_FIRST, device.info.id, &rings.own.first);
	put_ring(walk, CMDREC_RING_LATEST, device.info.id, &rings.own.latest);
}

static void put_info(struct walk *walk)
{
	struct cmdrec_info info = walk->root.info;
	uint64_t elapsed_ns;

	info.time_ns = MAX(MAX(walk->latest_ns, info.started_ns),
			   MAX(info.stopped_ns, info.cleared_ns));
	elapsed_ns = info.time_ns - walk->anchor.time_ns;
	info.clocks.wall_ns = walk->anchor.anchor.wall_ns + elapsed_ns;
	info.clocks.dmesg_ns = walk->anchor.anchor.dmesg_ns + elapsed_ns;
	info.flags = (info.flags & CMDREC_INFO_GOES_WITHOUT) | CMDREC_INFO_DUMP;
	info.losses[CMDREC_LOSS_DUMP] = walk->lost;
	if (walk->lost) {
		info.flags |= CMDREC_INFO_DAMAGED;
		info.last_loss_ns = info.time_ns; /* what was lost may be from any time */
	}
	put_section(walk, CMDREC_SEC_INFO, &info, sizeof(info));
}

static void put_hooks(struct walk *walk)
{
	const struct cmdrec_root *root = &walk->root;
	size_t count = MIN(root->hook_count, HOOKS_MAX), size = root->layout.hook_size;
	struct cmdrec_hook_info hooks[HOOKS_MAX];

	for (size_t i = 0; i < count; i++)
		get_sized(walk, root->self + root->layout.hooks_offset + i * size, size, &hooks[i],
			  sizeof(*hooks));
	put_section(walk, CMDREC_SEC_HOOKS, hooks, count * sizeof(*hooks));
}

static void put_waiters(struct walk *walk)
{
	const struct cmdrec_root *root = &walk->root;
	struct cmdrec_waiter waiters[CMDREC_WAITERS_MAX];
	size_t count = 0;

	for (uint64_t i = 0; root->waiters && i < CMDREC_WAITERS_MAX; i++)
		if (get_sized(walk, root->waiters + i * root->waiter_size, root->waiter_size,
			      &waiters[count], sizeof(*waiters)) &&
		    waiters[count].since_ns)
			count++;
	if (count)
		put_section(walk, CMDREC_SEC_WAITERS, waiters, count * sizeof(*waiters));
}

static void put_parts(struct walk *walk)
{
	const struct cmdrec_root *root = &walk->root;
	struct cmdrec_part parts[PARTS_AT_ONCE];
	size_t count = 0;

	for (uint64_t i = 0; root->parts && i < root->part_count; i++) {
		if (get_sized(walk, root->parts + i * root->part_size, root->part_size,
			      &parts[count], sizeof(*parts)) &&
		    parts[count].device)
			count++;
		if (count == PARTS_AT_ONCE || (count && i == root->part_count - 1)) {
			put_section(walk, CMDREC_SEC_PARTS, parts, count * sizeof(*parts));
			count = 0;
		}
	}
}

/* The first INFO cannot know the dump's time or its losses yet, so a second replaces it. */
static void put_capture(struct walk *walk)
{
	const struct cmdrec_root *root = &walk->root;

	if (claim_ring(walk, &root->now))
		read_cells(walk, CMDREC_RING_CLOCK, &root->now, false);
	cmdrec_write_header(walk->out);
	put_info(walk);
	put_hooks(walk);
	put_waiters(walk);
	put_parts(walk);
	put_table(walk);
	put_ring(walk, CMDREC_RING_CLOCK, 0, &root->clock);
	put_cpus(walk);
	put_ring(walk, CMDREC_RING_EARLY, 0, &root->early);
	for (uint64_t i = 0; i < root->info.max_devices; i++)
		put_device(walk, root->descriptors + i * root->descriptor_stride);
	put_info(walk);
	put_section(walk, CMDREC_SEC_END, NULL, 0);
}

static enum cmdrec_status read_root(struct walk *walk, struct cmdrec_error *err)
{
	uint64_t address = walk->peeker.memory.root;
	struct cmdrec_root *root = &walk->root;
	char page[CMDREC_PAGE];

	if (!get(walk, address, page, sizeof(page)))
		return cmdrec_fail(err, CMDREC_FAILED,
				   "the dump lacks the page of cmdrec's root, at %" PRIx64,
				   address);
	memcpy(root, page, offsetof(struct cmdrec_root, version));
	if (root->magic == CMDREC_ROOT_UNLOADED)
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"cmdrec had been unloaded before the dump, and its history freed");
	if (root->magic != CMDREC_ROOT_MAGIC || root->self != address)
		return cmdrec_fail(err, CMDREC_FAILED, "there is no running cmdrec at %" PRIx64,
				   address);
	return cmdrec_root_parse(root, page, err);
}

enum cmdrec_status cmdrec_memory_write(const void *memory, struct cmdrec_out *out,
				       struct cmdrec_error *err)
{
	struct walk walk = { .peeker.memory = *(const struct cmdrec_memory *)memory, .out = out };

	if (read_root(&walk, err))
		return CMDREC_FAILED;
	put_capture(&walk);
	cmdrec_peeker_deinit(&walk.peeker);
	if (!walk.lost)
		return CMDREC_DONE;
	return cmdrec_fail(err, CMDREC_DAMAGED,
			   "the dump is cut or damaged: %" PRIu64
			   " of cmdrec's records, slots and descriptors could not be read",
			   walk.lost);
}
