// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A command's footprint. Locked instructions are counted by single-stepping. Cache lines are
 * found by comparing all of the module's memory before and after each probe, and one is shared
 * if it also changes while another CPU runs commands of its own on the same device.
 */
#include <err.h>

#include "native.h"

#define CPUS	(2 * SHARDS)
#define SAMPLES 64
#define LAP	1024 /* commands that take every ring of this machine round */
#define LOCK	0xf0

enum part {
	TABLE,
	CPU_RING,
	PER_CPU,
	SHARD_HEAD,
	SHARD_CELLS,
	OTHER,
	PARTS
};

/* A row for CPU 0 itself, and one for each CPU that it is compared with. */
enum {
	OWN,
	OTHER_SHARD,
	SAME_SHARD,
	WRITERS
};

static const unsigned int cpu_of[WRITERS] = { 0, 1, SHARDS };

struct region {
	char *memory, *copy;
	size_t lines;
	u8 *writers; /* for each line, a bit for each of the above */
};

/* Globals are watched too, so none of these may change while a sample is taken. */
static struct region *regions;
static struct request *requests;
static unsigned int locked;

#define REGIONS 2

static void watch(struct region *region, char *start, const char *end)
{
	region->memory = start - (unsigned long)start % SMP_CACHE_BYTES;
	region->lines = DIV_ROUND_UP(end - region->memory, SMP_CACHE_BYTES);
	region->copy = calloc(region->lines, SMP_CACHE_BYTES);
	region->writers = calloc(region->lines, 1);
	if (!region->copy || !region->writers)
		err(1, "calloc");
}

static void begin(unsigned int writer)
{
	rig_run_on(cpu_of[writer]);
	for (struct region *r = regions; r < regions + REGIONS; r++) {
		memcpy(r->copy, r->memory, r->lines * SMP_CACHE_BYTES);
		for (size_t i = 0; i < r->lines; i++)
			r->writers[i] &= ~(1 << writer);
	}
}

static void note_changes(unsigned int writer)
{
	for (struct region *r = regions; r < regions + REGIONS; r++)
		for (size_t i = 0, at = 0; i < r->lines; i++, at += SMP_CACHE_BYTES)
			if (memcmp(r->copy + at, r->memory + at, SMP_CACHE_BYTES))
				r->writers[i] |= 1 << writer;
}

static bool within(const char *line, const void *start, size_t size)
{
	return line + SMP_CACHE_BYTES > (char *)start && line < (char *)start + size;
}

static enum part part_of(const char *line)
{
	const struct cmdrec_shard *shard = dev_of(requests->rq.disk)->rings->shards;

	if (within(line, cmdrec_table.slots, cmdrec_table_bytes()))
		return TABLE;
	if (within(line, cmdrec_ring_of_cpu(0), cmdrec_cpu_ring_bytes()))
		return CPU_RING;
	if (within(line, shim_percpu, sizeof(shim_percpu)))
		return PER_CPU;
	if (within(line, shard, sizeof(*shard)))
		return SHARD_HEAD;
	if (within(line, shard->history.cells, shard->history.capacity * sizeof(union cmdrec_cell)))
		return SHARD_CELLS;
	return OTHER;
}

/* A comparison cannot see a store of the same value, so no two commands are alike. */
static void vary(struct rig_request *rq)
{
	u64 lba = counted_clock();

	memcpy(rq->cdb + 2, &lba, sizeof(u32));
}

static void run_command(struct rig_request *rq)
{
	vary(rq);
	rig_submit(rq);
	rig_issue(rq);
	rig_complete(rq);
}

static void run_lap(unsigned int writer)
{
	begin(writer);
	for (int i = 0; i < LAP + 1; i++)
		run_command(&requests[writer].rq);
	note_changes(writer);
}

static void sample(unsigned int lines[PARTS + 1][WRITERS])
{
	begin(OWN);
	rig_submit(&requests->rq);
	note_changes(OWN);
	vary(&requests->rq);
	rig_issue(&requests->rq);
	note_changes(OWN);
	rig_complete(&requests->rq);
	note_changes(OWN);

	for (struct region *r = regions; r < regions + REGIONS; r++) {
		for (size_t i = 0; i < r->lines; i++) {
			for (int w = 0; r->writers[i] & 1 << OWN && w < WRITERS; w++) {
				lines[part_of(r->memory + i * SMP_CACHE_BYTES)][w] +=
					r->writers[i] >> w & 1;
				lines[PARTS][w] += r->writers[i] >> w & 1;
			}
		}
	}
}

static void print_lines(void)
{
	static const char *const names[PARTS + 1] = {
		"in-flight table",
		"this CPU's ring",
		"per-CPU variables",
		"shard's head and counts",
		"shard's cells",
		"anything else",
		"all",
	};
	unsigned int lines[PARTS + 1][WRITERS] = {};

	run_lap(OTHER_SHARD);
	run_lap(SAME_SHARD);
	for (int i = 0; i < SAMPLES; i++)
		sample(lines);

	printf("Cache lines written per command, on a device with %d shards:\n\n"
	       "| Memory | Written | Also by a CPU of another shard "
	       "| Also by a CPU of the same shard |\n|---|--:|--:|--:|\n",
	       SHARDS);
	for (int part = 0; part <= PARTS; part++) {
		printf("| %s |", names[part]);
		for (int w = 0; w < WRITERS; w++)
			printf(" %.1f |", (double)lines[part][w] / SAMPLES);
		putchar('\n');
	}
}

/* An exchange with memory is locked without a prefix. */
static bool count_locked(const uint8_t *next)
{
	const uint8_t *opcode = next + (next[0] >> 4 == 4); /* past a REX prefix */

	locked += next[0] == LOCK || (next[0] == 0x66 && next[1] == LOCK) ||
		  ((opcode[0] | 1) == 0x87 && opcode[1] >> 6 != 3);
	return true;
}

static void submit(void)
{
	rig_submit(&requests->rq);
}

static void issue(void)
{
	rig_issue(&requests->rq);
}

static void complete(void)
{
	rig_complete(&requests->rq);
}

static void print_locked(void)
{
	void (*const probes[])(void) = { submit, issue, complete };
	unsigned int all = 0;

	printf("Locked instructions per command:\n\n"
	       "| Submit | Issue | Complete | All |\n|--:|--:|--:|--:|\n");
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		locked = 0;
		rig_single_step(probes[i], count_locked);
		printf("| %u ", locked);
		all += locked;
	}
	printf("| %u |\n\n", all);
}

/* The bounds of this program's globals, the module's among them. */
extern char __data_start[], _end[];

void print_footprint(void)
{
	struct region watched[REGIONS];

	rig_load((struct rig_sizes){ CPUS, LAP, DEVICE_DEPTH, SLOTS }, counted_clock);
	requests = make_requests(rig_add_disk("sda", SHARDS), WRITERS);
	regions = watched;
	watch(&watched[0], shim_arena, shim_arena + shim_arena_used);
	watch(&watched[1], __data_start, _end);

	run_lap(OWN);
	print_locked();
	print_lines();
}
