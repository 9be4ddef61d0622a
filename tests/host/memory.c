// SPDX-License-Identifier: GPL-2.0-or-later
/* The walker, on made-up memory: whole, with pages missing, forged, and of other releases. */
#include <stdlib.h>

#include "capture/item.h"
#include "vmcore/memory.h"
#include "util/out.h"
#include "tap.h"

#define BASE	0xffffffffc0123000ULL
#define SECOND	1000000000ULL
#define WALL	(1700000000 * SECOND)
#define DEPTH	1025
#define WRITTEN 1500
#define PARTS	300

#define ON_A_PAGE __attribute__((aligned(CMDREC_PAGE)))

static struct {
	struct cmdrec_root root ON_A_PAGE;
	uint64_t cpu_rings[2] ON_A_PAGE;
	struct cmdrec_ring cpu_ring;
	union cmdrec_cell now[2], history[2][4], bad[8], details[8], unwritten[1];
	struct cmdrec_slot_head slots[8] ON_A_PAGE;
	struct cmdrec_device_rings rings;
	struct cmdrec_shard shards[2];
	struct cmdrec_descriptor_head devices[4] ON_A_PAGE;
	union cmdrec_cell cells[DEPTH] ON_A_PAGE;
	struct cmdrec_waiter waiters[CMDREC_WAITERS_MAX] ON_A_PAGE;
	struct cmdrec_part parts[PARTS] ON_A_PAGE;
	char spare[256 << 10] ON_A_PAGE; /* for the structures of a later release */

	char end ON_A_PAGE;
} mem;

static const void *missing; /* a page that the dump lacks */
static bool aliased;	    /* every 16 MiB of addresses maps the same pages */
static uint64_t peeks;
static size_t spare_used;
static struct cmdrec_capture *cap;
static struct cmdrec_error err;

static uint64_t address_of(const void *object)
{
	return BASE + ((const char *)object - (const char *)&mem);
}

static void *object_at(uint64_t address)
{
	return (char *)&mem + (address - BASE);
}

static bool peek(void *context, uint64_t address, void *page)
{
	uint64_t offset = aliased ? (address - BASE) % (1 << 24) : address - BASE;

	(void)context;
	peeks++;
	if (offset >= sizeof(mem) || (char *)&mem + offset == missing)
		return false;
	memcpy(page, (char *)&mem + offset, CMDREC_PAGE);
	return true;
}

static union cmdrec_cell command(uint64_t time_ns, enum cmdrec_outcome outcome)
{
	return (union cmdrec_cell){ .rec = { .device = 7,
					     .time_ns = time_ns,
					     .kind = CMDREC_KIND_SCSI,
					     .outcome = outcome,
					     .latency_ns = 500,
					     .cdb_len = 10,
					     .cdb = { 0x28 } } };
}

static void init_ring(struct cmdrec_ring *ring, union cmdrec_cell *cells, uint32_t capacity)
{
	*ring = (struct cmdrec_ring){ .capacity = capacity, .cells = address_of(cells) };
}

static void push(struct cmdrec_ring *ring, union cmdrec_cell cell)
{
	union cmdrec_cell *cells = object_at(ring->cells);

	cell.rec.seq = cmdrec_seq(ring->head);
	cells[ring->head++ % ring->capacity] = cell;
}

static void build_root(void)
{
	union cmdrec_cell anchor = { .rec = { .time_ns = 9 * SECOND,
					      .kind = CMDREC_KIND_ANCHOR,
					      .anchor = { WALL, 9 * SECOND } } };

	mem.root = (struct cmdrec_root){
		.magic = CMDREC_ROOT_MAGIC,
		.self = BASE,
		CMDREC_ROOT_LAYOUT,
		.slot_count = 8,
		.slot_stride = sizeof(*mem.slots),
		.descriptor_stride = sizeof(*mem.devices),
		.shard_stride = sizeof(*mem.shards),
		.cpu_rings = address_of(mem.cpu_rings),
		.slots = address_of(mem.slots),
		.slot_details = address_of(mem.details),
		.descriptors = address_of(mem.devices),
		.info = { .started_ns = 1,
			  .hz = 250,
			  .cpus = 2,
			  .depth = DEPTH - 1,
			  .device_depth = 4,
			  .max_devices = 4 },
	};
	init_ring(&mem.root.clock, mem.unwritten, 1);
	init_ring(&mem.root.early, mem.unwritten, 1);
	init_ring(&mem.root.now, mem.now, 2);
	push(&mem.root.now, anchor);
}

static void build_device(void)
{
	mem.devices[2].rings = address_of(&mem.rings);
	mem.devices[2].info = (struct cmdrec_device_info){
		.id = 7, .kind = CMDREC_DEV_SCSI, .name = "sda", .counts.outcome[CMDREC_OK] = 1
	};
	mem.rings.shards = address_of(mem.shards);
	mem.rings.shard_mask = 1;
	for (int i = 0; i < 2; i++) {
		init_ring(&mem.shards[i].history, mem.history[i], 4);
		push(&mem.shards[i].history, command(SECOND + i, CMDREC_OK));
		mem.shards[i].counts.outcome[CMDREC_OK] = 10 << i;
	}
	init_ring(&mem.rings.management, mem.unwritten, 1);
	init_ring(&mem.rings.first, mem.unwritten, 1);
	init_ring(&mem.rings.latest, mem.unwritten, 1);
	init_ring(&mem.rings.bad, mem.bad, 8);
	push(&mem.rings.bad, command(2 * SECOND, CMDREC_ERROR));
}

/* One slot in each phase. The one in flight has a stale latency, which must not move the clock. */
static void build_table(void)
{
	for (int phase = CMDREC_SLOT_IDLE; phase <= CMDREC_SLOT_RETRYING; phase++) {
		mem.slots[phase].state = phase | CMDREC_SLOT_GENERATION;
		mem.slots[phase].cell = command(3 * SECOND + phase, CMDREC_ERROR);
		mem.slots[phase].cell.rec.flags = phase > CMDREC_SLOT_ISSUED ? CMDREC_F_DETAIL : 0;
		mem.details[phase].detail = (struct cmdrec_detail){ .device = 7,
								    .time_ns = 3 * SECOND + phase,
								    .kind = CMDREC_KIND_DETAIL,
								    .result = 42 };
	}
	mem.slots[CMDREC_SLOT_ISSUED].cell.rec.latency_ns = 1000 * SECOND;
}

/* The CPU's ring, two shards, one bad record and three slots. */
#define ENTRIES (DEPTH + 2 + 1 + 3)

static void build(void)
{
	memset(&mem, 0, sizeof(mem));
	missing = NULL;
	aliased = false;
	spare_used = 0;
	build_root();
	build_device();
	build_table();
	mem.cpu_rings[0] = address_of(&mem.cpu_ring);
	init_ring(&mem.cpu_ring, mem.cells, DEPTH);
	for (uint64_t i = 1; i <= WRITTEN; i++)
		push(&mem.cpu_ring, command(10 * SECOND + i * 1000, CMDREC_OK));
}

static enum cmdrec_status walk(void)
{
	struct cmdrec_memory memory = { peek, NULL, BASE, sizeof(mem) };

	if (cap)
		cmdrec_capture_free(cap);
	cap = NULL;
	peeks = 0;
	return cmdrec_memory_capture(&cap, &memory, &err);
}

static void test_whole(void)
{
	const uint64_t end_ns = 10 * SECOND + WRITTEN * 1000ULL + 500;
	struct cmdrec_memory memory = { .peek = peek };
	struct cmdrec_item item;

	build();
	tap_ok(cmdrec_memory_find(&memory) && memory.root == BASE, "the root is found");
	tap_num(walk(), CMDREC_DONE, "whole memory reads");
	tap_num(cap->count, ENTRIES, "with every record");
	tap_num(cap->info.flags, CMDREC_INFO_DUMP, "flagged as a dump");
	tap_num(cap->info.time_ns, end_ns, "taken when its last command ended");
	tap_num(cap->info.clocks.wall_ns, WALL + end_ns - 9 * SECOND, "by the wall clock too");
	tap_num(cap->devices[0]->info.counts.outcome[CMDREC_OK], 31, "shards add to the counts");
	cmdrec_decode(cap, 3, &item);
	tap_num(item.outcome, CMDREC_IN_FLIGHT, "an issued slot is in flight");
	cmdrec_decode(cap, 4, &item);
	tap_ok(item.detail && item.detail->result == 42, "an ended slot has its detail");

	mem.root.info.device_depth = 0;
	tap_ok(!walk() && cap->count == ENTRIES - 2, "device_depth 0 hides the history");
	build();
	mem.cells[WRITTEN % DEPTH].rec.seq |= 1;
	tap_ok(!walk() && cap->count == ENTRIES - 1, "a write in progress is no damage");
	build();
	memset(mem.slots, 0, sizeof(mem.slots));
	tap_ok(!walk() && cap->count == ENTRIES - 3, "a table of zeros is empty");
}

static void test_missing(void)
{
	char taken[CMDREC_VALUE_MAX];

	build();
	missing = (char *)mem.cells + CMDREC_PAGE;
	tap_num(walk(), CMDREC_DAMAGED, "a missing page is damage");
	tap_num(cap->info.losses[CMDREC_LOSS_DUMP], 40, "its records are counted");
	tap_num(cap->count, ENTRIES - 40, "and the others kept");
	tap_ok(cap->since_ns >= cap->until_ns, "no time is said to be complete");
	tap_ok(strstr(cmdrec_taken_words(taken, cap), "2023-11-"), "but the date is known");

	build();
	missing = mem.cpu_rings;
	tap_ok(walk() == CMDREC_DAMAGED && strstr(cmdrec_taken_words(taken, cap), "clock lost"),
	       "without the page of its clocks, a dump is not said to be from 1970");

	build();
	missing = mem.devices;
	tap_ok(walk() == CMDREC_DAMAGED && cap->count == ENTRIES - 3,
	       "without descriptors, only the devices' own rings are lost");
}

static void zeroed(void *object, size_t size, const char *what)
{
	memset(object, 0, size);
	tap_ok(walk() == CMDREC_DAMAGED && cap->since_ns > cap->until_ns,
	       "zeros in place of %s are damage", what);
	build();
}

static void test_zeros(void)
{
	build();
	zeroed(&mem.cells[100], 42 * sizeof(*mem.cells), "a CPU's records");
	zeroed(&mem.cpu_ring, sizeof(mem.cpu_ring), "a CPU's ring");
	zeroed(mem.cpu_rings, sizeof(mem.cpu_rings), "the list of those rings");
	zeroed(&mem.shards[1], sizeof(*mem.shards), "a shard");
	zeroed(mem.now, sizeof(mem.now), "the clock");
	for (int i = 1; i < 8; i++)
		push(&mem.rings.bad, command(2 * SECOND + i, CMDREC_ERROR));
	mem.bad[7].rec.seq |= 1;
	tap_num(walk(), CMDREC_DONE, "a bad record may be half written");
	zeroed(mem.bad, sizeof(mem.bad), "all of them");

	push(&mem.root.now, mem.now[0]);
	mem.now[0].rec.seq = cmdrec_seq(2) + 1;
	tap_num(walk(), CMDREC_DONE, "a tick may be half written");
}

static void refused(const char *words)
{
	tap_ok(walk() == CMDREC_FAILED && strstr(err.text, words), "the root is rejected: %s",
	       words);
	build();
}

static void test_root(void)
{
	build();
	missing = &mem.root;
	refused("lacks the page");
	mem.root.magic = CMDREC_ROOT_UNLOADED;
	refused("unloaded");
	mem.root.self += CMDREC_PAGE;
	refused("no running cmdrec");
	mem.root.version++;
	refused("newer tools");
	mem.root.hook_count = CMDREC_HOOKS_MAX + 1;
	refused("number of hooks");
	mem.root.slot_count = UINT32_MAX;
	refused("number of slots");
	mem.root.info.cpus = UINT32_MAX;
	refused("number of CPUs");
	mem.root.info.max_devices = UINT32_MAX;
	refused("number of devices");
	mem.root.slot_stride = 0;
	refused("slot size");
	mem.root.layout.cell_size = 88;
	refused("cell size");
	mem.root.layout.info_size = CMDREC_PAGE;
	refused("info size");
	mem.root.layout.hook_size = 0;
	refused("hook size");
}

static void test_forged(void)
{
	build();
	mem.rings.first = mem.cpu_ring;
	tap_ok(walk() == CMDREC_DAMAGED && cap->count == ENTRIES, "a ring is read only once");
	build();
	mem.rings.bad.capacity = 0;
	tap_num(walk(), CMDREC_DAMAGED, "a ring without room is damage");
	build();
	mem.rings.shard_mask = UINT32_MAX;
	tap_num(walk(), CMDREC_DAMAGED, "so are too many shards");
	build();
	mem.bad[0].rec.outcome = CMDREC_OUTCOMES;
	tap_ok(walk() == CMDREC_DAMAGED && strstr(err.text, "the dump is damaged"),
	       "and an invalid record, which is blamed on the dump");
}

/* Points @count CPUs at copies of @ring, each at an address of its own. */
static void forge_cpus(struct cmdrec_ring ring, uint32_t count)
{
	struct cmdrec_ring *rings = (void *)&mem.cells[DEPTH / 2];
	__u64 *addresses = (void *)(rings + count);

	mem.root.info.cpus = count;
	mem.root.cpu_rings = address_of(addresses);
	for (uint32_t i = 0; i < count; i++) {
		ring.cells -= 1ULL << 30;
		rings[i] = ring;
		addresses[i] = address_of(&rings[i]);
	}
}

static void test_bounds(void)
{
	build();
	forge_cpus((struct cmdrec_ring){ UINT64_MAX, CMDREC_DEPTH_MAX, 0, BASE, 0 }, 1000);
	tap_num(walk(), CMDREC_DAMAGED, "a thousand huge rings that are not there");
	tap_ok(peeks < 200000, "take a bounded number of reads");

	build();
	aliased = true;
	forge_cpus((struct cmdrec_ring){ WRITTEN, DEPTH, 0, address_of(mem.cells), 0 }, 1000);
	tap_num(walk(), CMDREC_DAMAGED, "a thousand mappings of one ring");
	tap_ok(peeks < 2000, "give no more than the dump can hold");
}

/* In the later release, every structure has this much more at its end, and none of it is 0. */
#define GROWTH	    32
#define LATER_HOOKS 50

/* Copies an array to spare memory with elements of @new_size, and returns the copy's address. */
static uint64_t resized(uint64_t array, size_t size, size_t new_size, size_t count)
{
	char *copy = memset(mem.spare + spare_used, 0xa5, count * new_size);

	for (size_t i = 0; i < count; i++)
		memcpy(copy + i * new_size, object_at(array + i * size), MIN(size, new_size));
	spare_used += count * new_size;
	return address_of(copy);
}

static void resize_arrays(size_t cell_size, size_t device_info_size)
{
	struct cmdrec_root *root = &mem.root;
	struct cmdrec_ring *rings[] = { &root->now, &mem.cpu_ring, &mem.rings.bad,
					&mem.shards[0].history, &mem.shards[1].history };

	root->layout.cell_size = cell_size;
	root->layout.device_info_size = device_info_size;
	root->slot_stride = offsetof(struct cmdrec_slot_head, cell) + cell_size;
	root->descriptor_stride = offsetof(struct cmdrec_descriptor_head, info) + device_info_size;

	for (size_t i = 0; i < sizeof(rings) / sizeof(*rings); i++)
		rings[i]->cells = resized(rings[i]->cells, sizeof(*mem.cells), cell_size,
					  rings[i]->capacity);
	root->slots = resized(root->slots, sizeof(*mem.slots), root->slot_stride, root->slot_count);
	root->slot_details = resized(root->slot_details, sizeof(*mem.details), cell_size,
				     root->slot_count);
	root->descriptors = resized(root->descriptors, sizeof(*mem.devices),
				    root->descriptor_stride, root->info.max_devices);
}

static void grow_arrays(void)
{
	struct cmdrec_root *root = &mem.root;
	struct cmdrec_descriptor_head *device;

	resize_arrays(sizeof(*mem.cells) + GROWTH, sizeof(mem.devices->info) + GROWTH);
	device = object_at(root->descriptors + 2UL * root->descriptor_stride);
	root->shard_stride += GROWTH;
	root->layout.device_rings_size += GROWTH;
	mem.rings.shards = resized(mem.rings.shards, sizeof(*mem.shards), root->shard_stride, 2);
	device->rings = resized(device->rings, sizeof(mem.rings), root->layout.device_rings_size,
				1);
}

/* The root gets a new ring, and its hooks and info move up to the end of its page. */
static void grow_root(void)
{
	struct cmdrec_layout *layout = &mem.root.layout;
	struct cmdrec_info info = mem.root.info;
	struct cmdrec_ring *new_ring = object_at(BASE + layout->root_size);

	memset(new_ring, 0xa5, CMDREC_PAGE - layout->root_size);
	*new_ring = mem.cpu_ring;
	layout->hooks_offset = layout->root_size += sizeof(*new_ring);
	layout->info_size += GROWTH;
	layout->info_offset = CMDREC_PAGE - layout->info_size;
	memcpy(object_at(BASE + layout->info_offset), &info, sizeof(info));
}

static void add_hooks(uint32_t count)
{
	const struct cmdrec_layout *layout = &mem.root.layout;

	mem.root.hook_count = count;
	for (size_t i = 0; i < count; i++) {
		struct cmdrec_hook_info *hook =
			object_at(BASE + layout->hooks_offset + i * layout->hook_size);

		*hook = (struct cmdrec_hook_info){};
		snprintf(hook->name, sizeof(hook->name), "hook%u", (uint8_t)i);
	}
}

static int write_file(void *file, const void *data, size_t size)
{
	return fwrite(data, size, 1, file) ? 0 : -1;
}

/* A checksum of all that the walker writes, or 0 if it finds fault. */
static uint64_t walker_output(void)
{
	struct cmdrec_memory memory = { peek, NULL, BASE, sizeof(mem) };
	char *bytes;
	size_t size;
	struct cmdrec_out out = { .write = write_file, .context = open_memstream(&bytes, &size) };
	enum cmdrec_status status = cmdrec_memory_write(&memory, &out, &err);
	uint64_t sum;

	cmdrec_flush(&out);
	fclose(out.context);
	sum = status ? 0 : cmdrec_checksum(0, bytes, size);
	free(bytes);
	return sum;
}

static void test_releases(void)
{
	union cmdrec_cell novel = command(4 * SECOND, CMDREC_OK);
	struct cmdrec_info info;
	uint64_t today;

	novel.rec.kind = 15;
	build();
	add_hooks(2);
	today = walker_output();

	/* 1.0 had no .layout: its 40 hooks and its info began at byte 168. */
	info = mem.root.info;
	resize_arrays(96, 648);
	mem.root.version = 1;
	memmove(object_at(BASE + 168), mem.root.hooks, 40 * sizeof(*mem.root.hooks));
	memcpy(object_at(BASE + 2728), &info, 440);
	tap_ok(today && walker_output() == today, "the layout of 1.0 gives the same capture");

	build();
	grow_arrays();
	grow_root();
	mem.root.layout.hook_size += GROWTH;
	add_hooks(2);
	tap_ok(today && walker_output() == today, "so do longer structures, and a new ring");

	build();
	push(&mem.rings.bad, novel);
	grow_arrays();
	grow_root();
	add_hooks(LATER_HOOKS);
	if (!tap_ok(!walk() && cap->count == ENTRIES, "a new kind of record is no damage"))
		return;
	tap_num(cap->info.losses[CMDREC_LOSS_SKIPPED], 1, "and is counted");
	tap_ok(cap->hook_count == LATER_HOOKS &&
		       !strcmp(cap->hooks[LATER_HOOKS - 1].name, "hook49"),
	       "more hooks than today's root has room for are read");
}

static void build_context(void)
{
	build();
	mem.root.waiters = address_of(mem.waiters);
	mem.root.parts = address_of(mem.parts);
	mem.root.part_count = PARTS - 1;
	mem.waiters[CMDREC_WAITERS_MAX - 1] = (struct cmdrec_waiter){ SECOND, .comm = "dd" };
	for (int i = 1; i < PARTS; i++)
		mem.parts[i] = (struct cmdrec_part){ .device = 7, .number = i };
}

static void test_context(void)
{
	build_context();
	tap_ok(!walk() && cap->waiter_count == 1 && !strcmp(cap->waiters[0].comm, "dd"),
	       "the waiters in use are read");
	tap_num(cap->parts.count, PARTS - 2, "and so are the parts, up to their count");
	missing = mem.parts;
	tap_ok(walk() == CMDREC_DAMAGED && cap->count == ENTRIES && cap->parts.count,
	       "a missing page of them costs only its own");

	build_context();
	mem.root.part_count = CMDREC_PARTS_MAX + 1;
	tap_ok(walk() == CMDREC_FAILED && strstr(err.text, "parts"), "too many are refused");
	build_context();
	mem.root.waiter_size = 0;
	tap_ok(walk() == CMDREC_FAILED && strstr(err.text, "waiter"), "as are waiters of no size");
}

int main(void)
{
	test_whole();
	test_missing();
	test_zeros();
	test_root();
	test_forged();
	test_bounds();
	test_releases();
	test_context();
	if (cap)
		cmdrec_capture_free(cap);
	return tap_done();
}
