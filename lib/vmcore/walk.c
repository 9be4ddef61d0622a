// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The walker. It follows the root to every ring, and makes the sections of the module's ring
 * file one at a time, as the parser asks for them, so that a large history is never held twice.
 *
 * What cannot be read, or cannot be true, is counted as lost, and the walk goes on.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "vmcore/peek.h"

#define STRIDE_MAX   4096
#define DEVICE_RINGS (CMDREC_SHARDS_MAX + 4)

struct ring {
	struct cmdrec_ring_info info;
	uint64_t cells;
	uint32_t capacity;
	uint64_t position;   /* the next to read */
	uint64_t holes_left; /* cells that may be invalid without damage */
	bool begun;
};

struct cmdrec_walk {
	struct cmdrec_peeker peeker;
	struct cmdrec_root root;
	uint64_t lost;
	bool has_cpu_ring;
	uint64_t latest_ns;
	struct cmdrec_record anchor; /* the latest */

	size_t stage;
	uint32_t index;			 /* within the stage */
	struct ring rings[DEVICE_RINGS]; /* to be written before the stage goes on */
	size_t ring_count, ring_next;

	const char *unread;
	size_t unread_size;
	struct cmdrec_section section;
	union {
		union cmdrec_cell cells[CMDREC_SECTION_CELLS];
		char bytes[CMDREC_SECTION_CELLS * sizeof(union cmdrec_cell)];
	} payload;
};

/* Reads one record, slot or descriptor, or counts it as lost. */
static bool get(struct cmdrec_walk *walk, uint64_t address, void *buf, size_t size)
{
	if (cmdrec_peeker_get(&walk->peeker, address, buf, size))
		return true;
	walk->lost++;
	return false;
}

/* @data may be the payload itself. */
static void emit(struct cmdrec_walk *walk, uint32_t type, const void *data, size_t length)
{
	memmove(&walk->payload, data, length);
	walk->section.type = type;
	walk->section.length = length;
	walk->section.checksum = cmdrec_checksum(type, &walk->payload, length);
	walk->unread = (char *)walk + offsetof(struct cmdrec_walk, section);
	walk->unread_size = sizeof(walk->section) + length;
	walk->peeker.found += walk->unread_size;
}

static void emit_cells(struct cmdrec_walk *walk, size_t count)
{
	if (count)
		emit(walk, CMDREC_SEC_RECORDS, &walk->payload, count * sizeof(union cmdrec_cell));
}

/* The dump was taken no earlier than anything that is in it. */
static void note_time(struct cmdrec_walk *walk, const struct cmdrec_record *rec, bool ended)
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
 * A dump may give zeros for a page that it lacks. In a ring, that shows as more holes than
 * interrupted writers can have left.
 */
static uint64_t holes_allowed(const struct cmdrec_walk *walk, const struct ring *ring)
{
	if (ring->info.kind == CMDREC_RING_CPU)
		return 2;
	if (ring->info.kind == CMDREC_RING_CLOCK)
		return ring->info.head >= ring->capacity; /* the oldest, being overwritten */
	return MIN(ring->info.skipped, CMDREC_DEPTH_MAX) + 2ULL * walk->root.info.cpus;
}

static void queue_ring(struct cmdrec_walk *walk, enum cmdrec_ring_kind kind, uint32_t owner,
		       const struct cmdrec_ring *from)
{
	struct ring ring = {
		.info = { kind, owner, from->head, from->skipped, 0 },
		.cells = from->cells,
		.capacity = from->capacity,
		.position = from->head - MIN(from->head, from->capacity),
	};
	uint64_t size = from->capacity * sizeof(union cmdrec_cell);

	/* Even a ring that was never written has room. */
	if (!from->capacity || from->capacity > CMDREC_DEPTH_MAX + 1 ||
	    (from->head && !cmdrec_peeker_claim(&walk->peeker, from->cells, size))) {
		walk->lost++;
		return;
	}
	if (!from->head && kind >= CMDREC_RING_HISTORY)
		return;
	ring.holes_left = holes_allowed(walk, &ring);
	walk->rings[walk->ring_count++] = ring;
}

/* Takes the ring's next position. False if it holds no record. */
static bool take_cell(struct cmdrec_walk *walk, struct ring *ring, union cmdrec_cell *cell)
{
	uint64_t position = ring->position++;

	if (!get(walk, ring->cells + position % ring->capacity * sizeof(*cell), cell,
		 sizeof(*cell)))
		return false;
	if (cell->rec.seq == cmdrec_seq(position) && cell->rec.kind != CMDREC_KIND_NONE) {
		note_time(walk, &cell->rec, true);
		return true;
	}
	if (ring->holes_left)
		ring->holes_left--;
	else
		walk->lost++;
	return false;
}

/* Fills the payload from the ring, and returns the number of cells. */
static size_t take_cells(struct cmdrec_walk *walk, struct ring *ring)
{
	size_t count = 0;

	while (ring->position != ring->info.head && count < CMDREC_SECTION_CELLS) {
		if (cmdrec_peeker_spent(&walk->peeker)) {
			walk->lost += ring->info.head - ring->position;
			ring->position = ring->info.head;
		} else {
			count += take_cell(walk, ring, &walk->payload.cells[count]);
		}
	}
	return count;
}

static void step_ring(struct cmdrec_walk *walk)
{
	struct ring *ring = &walk->rings[walk->ring_next];

	if (ring->begun)
		emit_cells(walk, take_cells(walk, ring));
	else
		emit(walk, CMDREC_SEC_RING, &ring->info, sizeof(ring->info));
	ring->begun = true;
	if (ring->position == ring->info.head && ++walk->ring_next == walk->ring_count)
		walk->ring_next = walk->ring_count = 0;
}

/* Copies a slot that is worth exporting, with its detail if it has one. Returns the cells used. */
static size_t take_slot(struct cmdrec_walk *walk, uint64_t index, union cmdrec_cell cell[2])
{
	const struct cmdrec_root *root = &walk->root;
	struct cmdrec_slot_head slot;
	unsigned int phase;

	if (!get(walk, root->slots + index * root->slot_stride, &slot, sizeof(slot)))
		return 0;
	phase = slot.state & CMDREC_SLOT_PHASE;
	if (phase < CMDREC_SLOT_ISSUED || phase > CMDREC_SLOT_RETRYING || !slot.cell.rec.kind)
		return 0;
	cell[0] = slot.cell;
	cell[0].rec.seq = slot.state;
	note_time(walk, &cell[0].rec, phase != CMDREC_SLOT_ISSUED);

	if (phase == CMDREC_SLOT_ISSUED ||
	    !get(walk, root->slot_details + index * sizeof(*cell), &cell[1], sizeof(*cell)))
		return 1;
	cell[1].detail.seq = slot.state;
	return 1 + (cell[1].detail.kind == CMDREC_KIND_DETAIL &&
		    cell[1].detail.time_ns == cell[0].rec.time_ns &&
		    cell[1].detail.cpu == cell[0].rec.cpu);
}

static void add_counts(struct cmdrec_counts *sum, const struct cmdrec_counts *counts)
{
	for (int i = 0; i < CMDREC_OUTCOMES; i++)
		sum->outcome[i] += counts->outcome[i];
	for (int i = 0; i < CMDREC_TAIL_BUCKETS; i++)
		sum->tail[i] += counts->tail[i];
}

static void queue_device_rings(struct cmdrec_walk *walk, uint64_t address,
			       struct cmdrec_device_info *info)
{
	struct cmdrec_device_rings rings;
	struct cmdrec_shard shard;

	if (!get(walk, address, &rings, sizeof(rings)))
		return;
	if (rings.shard_mask >= CMDREC_SHARDS_MAX ||
	    !cmdrec_peeker_claim(&walk->peeker, address, sizeof(rings))) {
		walk->lost++;
		return;
	}
	for (uint64_t i = 0; i <= rings.shard_mask; i++) {
		if (!get(walk, rings.shards + i * walk->root.shard_stride, &shard, sizeof(shard)))
			continue;
		add_counts(&info->counts, &shard.counts);
		if (walk->root.info.device_depth)
			queue_ring(walk, CMDREC_RING_HISTORY, info->id, &shard.history);
	}
	queue_ring(walk, CMDREC_RING_MANAGEMENT, info->id, &rings.management);
	queue_ring(walk, CMDREC_RING_BAD, info->id, &rings.bad);
	queue_ring(walk, CMDREC_RING_FIRST, info->id, &rings.first);
	queue_ring(walk, CMDREC_RING_LATEST, info->id, &rings.latest);
}

/* Each stage makes at most one section a call, and returns whether it has finished. */

static bool stage_header(struct cmdrec_walk *walk)
{
	static const struct cmdrec_file_header header = { CMDREC_CAPTURE_MAGIC,
							  CMDREC_CAPTURE_VERSION };

	walk->unread = (const char *)&header;
	walk->unread_size = sizeof(header);
	return true;
}

static bool stage_now(struct cmdrec_walk *walk)
{
	queue_ring(walk, CMDREC_RING_CLOCK, 0, &walk->root.now);
	if (walk->ring_count)
		take_cells(walk, &walk->rings[--walk->ring_count]);
	return true;
}

static bool stage_info(struct cmdrec_walk *walk)
{
	struct cmdrec_info info = walk->root.info;
	uint64_t elapsed_ns;

	info.time_ns = MAX(MAX(walk->latest_ns, info.started_ns),
			   MAX(info.stopped_ns, info.cleared_ns));
	elapsed_ns = info.time_ns - walk->anchor.time_ns;
	info.clocks.wall_ns = walk->anchor.anchor.wall_ns + elapsed_ns;
	info.clocks.dmesg_ns = walk->anchor.anchor.dmesg_ns + elapsed_ns;
	info.flags = CMDREC_INFO_DUMP;
	info.losses[CMDREC_LOSS_DUMP] = walk->lost;
	if (walk->lost) {
		info.flags |= CMDREC_INFO_DAMAGED;
		info.last_loss_ns = info.time_ns; /* what was lost may be from any time */
	}
	emit(walk, CMDREC_SEC_INFO, &info, sizeof(info));
	return true;
}

static bool stage_hooks(struct cmdrec_walk *walk)
{
	emit(walk, CMDREC_SEC_HOOKS, walk->root.hooks,
	     walk->root.hook_count * sizeof(*walk->root.hooks));
	return true;
}

static bool stage_table(struct cmdrec_walk *walk)
{
	struct cmdrec_ring_info info = { .kind = CMDREC_RING_TABLE };

	emit(walk, CMDREC_SEC_RING, &info, sizeof(info));
	return true;
}

static bool stage_slots(struct cmdrec_walk *walk)
{
	size_t count = 0;

	while (walk->index < walk->root.slot_count && count + 2 <= CMDREC_SECTION_CELLS)
		count += take_slot(walk, walk->index++, &walk->payload.cells[count]);
	emit_cells(walk, count);
	return walk->index == walk->root.slot_count;
}

static bool stage_clock(struct cmdrec_walk *walk)
{
	queue_ring(walk, CMDREC_RING_CLOCK, 0, &walk->root.clock);
	return true;
}

static bool stage_cpus(struct cmdrec_walk *walk)
{
	uint32_t cpu = walk->index++;
	struct cmdrec_ring ring;
	uint64_t address;

	if (cpu == walk->root.info.cpus) {
		/* The CPU that loaded the module has one, or has counted what it could not keep. */
		if (!walk->has_cpu_ring && !walk->root.info.losses[CMDREC_LOSS_RING])
			walk->lost++;
		return true;
	}
	if (!get(walk, walk->root.cpu_rings + cpu * sizeof(address), &address, sizeof(address)) ||
	    !address)
		return false;
	walk->has_cpu_ring = true;
	if (get(walk, address, &ring, sizeof(ring)))
		queue_ring(walk, CMDREC_RING_CPU, cpu, &ring);
	return false;
}

static bool stage_early(struct cmdrec_walk *walk)
{
	queue_ring(walk, CMDREC_RING_EARLY, 0, &walk->root.early);
	return true;
}

static bool stage_devices(struct cmdrec_walk *walk)
{
	const struct cmdrec_root *root = &walk->root;
	struct cmdrec_descriptor_head device;
	uint64_t index = walk->index++;

	if (index == root->info.max_devices)
		return true;
	if (!get(walk, root->descriptors + index * root->descriptor_stride, &device,
		 sizeof(device)) ||
	    !device.info.id)
		return false;
	if (device.rings)
		queue_device_rings(walk, device.rings, &device.info);
	emit(walk, CMDREC_SEC_DEVICE, &device.info, sizeof(device.info));
	return false;
}

static bool stage_end(struct cmdrec_walk *walk)
{
	emit(walk, CMDREC_SEC_END, &walk->payload, 0);
	return true;
}

static bool (*const stages[])(struct cmdrec_walk *walk) = {
	stage_header, stage_now,   stage_info, stage_hooks, stage_table,
	stage_slots,  stage_clock, stage_cpus, stage_early, stage_devices,
	stage_info,   stage_end,   NULL,
};

ssize_t cmdrec_walk_read(void *context, void *buf, size_t size)
{
	struct cmdrec_walk *walk = context;

	while (!walk->unread_size) {
		if (walk->ring_count) {
			step_ring(walk);
		} else if (!stages[walk->stage]) {
			return 0;
		} else if (stages[walk->stage](walk)) {
			walk->stage++;
			walk->index = 0;
		}
	}
	size = MIN(size, walk->unread_size);
	memcpy(buf, walk->unread, size);
	walk->unread += size;
	walk->unread_size -= size;
	return size;
}

static enum cmdrec_status check_sizes(const struct cmdrec_root *root, struct cmdrec_error *err)
{
	const struct {
		const char *name;
		uint32_t value, min, max;
	} sizes[] = {
		{ "number of CPUs", root->info.cpus, 1, CMDREC_CPUS_MAX },
		{ "number of hooks", root->hook_count, 0, CMDREC_HOOKS_MAX },
		{ "number of slots", root->slot_count, 0, CMDREC_SLOTS_MAX },
		{ "number of devices", root->info.max_devices, 0, CMDREC_DEVICES_MAX },
		{ "slot size", root->slot_stride, sizeof(struct cmdrec_slot_head), STRIDE_MAX },
		{ "shard size", root->shard_stride, sizeof(struct cmdrec_shard), STRIDE_MAX },
		{ "descriptor size", root->descriptor_stride, sizeof(struct cmdrec_descriptor_head),
		  STRIDE_MAX },
	};

	for (size_t i = 0; i < sizeof(sizes) / sizeof(*sizes); i++)
		if (sizes[i].value < sizes[i].min || sizes[i].value > sizes[i].max)
			return cmdrec_fail(err, CMDREC_FAILED,
					   "cmdrec's memory is corrupt: its %s is %u, not %u to %u",
					   sizes[i].name, sizes[i].value, sizes[i].min,
					   sizes[i].max);
	return CMDREC_DONE;
}

static enum cmdrec_status read_root(struct cmdrec_walk *walk, struct cmdrec_error *err)
{
	uint64_t address = walk->peeker.memory.root;
	struct cmdrec_root *root = &walk->root;

	if (!get(walk, address, root, sizeof(*root)))
		return cmdrec_fail(err, CMDREC_FAILED,
				   "the dump lacks the page of cmdrec's root, at %" PRIx64,
				   address);
	if (root->magic == CMDREC_ROOT_UNLOADED)
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"cmdrec had been unloaded before the dump, and its history freed");
	if (root->magic != CMDREC_ROOT_MAGIC || root->self != address)
		return cmdrec_fail(err, CMDREC_FAILED, "there is no running cmdrec at %" PRIx64,
				   address);
	if (root->version != CMDREC_MEMORY_VERSION)
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"cmdrec's memory has format %u, and this reads %d; use newer tools",
			root->version, CMDREC_MEMORY_VERSION);
	return check_sizes(root, err);
}

enum cmdrec_status cmdrec_walk_open(struct cmdrec_walk **walk, const struct cmdrec_memory *memory,
				    struct cmdrec_error *err)
{
	enum cmdrec_status status;

	*walk = calloc(1, sizeof(**walk));
	if (!*walk)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	(*walk)->peeker.memory = *memory;
	status = read_root(*walk, err);
	if (status) {
		cmdrec_walk_free(*walk);
		*walk = NULL;
	}
	return status;
}

void cmdrec_walk_free(struct cmdrec_walk *walk)
{
	if (walk)
		cmdrec_peeker_deinit(&walk->peeker);
	free(walk);
}

enum cmdrec_status cmdrec_memory_capture(struct cmdrec_capture **cap,
					 const struct cmdrec_memory *memory,
					 struct cmdrec_error *err)
{
	struct cmdrec_walk *walk;
	enum cmdrec_status status = cmdrec_walk_open(&walk, memory, err);

	if (status || !walk)
		return status;
	status = cmdrec_capture_read(cap, cmdrec_walk_read, walk, err);
	if (walk->lost && (status == CMDREC_DONE || status == CMDREC_DAMAGED)) {
		(*cap)->damaged = true;
		status =
			cmdrec_fail(err, CMDREC_DAMAGED,
				    "the dump is cut or damaged: %" PRIu64
				    " of cmdrec's records, slots and descriptors could not be read",
				    walk->lost);
	} else if (status == CMDREC_DAMAGED) {
		/* The parser names a byte of a capture that nobody has seen. */
		cmdrec_fail(err, status, "the dump is damaged: some of cmdrec's memory is invalid");
	}
	cmdrec_walk_free(walk);
	return status;
}
