// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * usage: rig-race [RECORDS [SEED]]
 *
 * Threads race through the module's table and rings. Each takes whichever request it finds ready
 * and moves it one stage on, and now and then reads a file, so none ever waits for another.
 *
 * The test hands out the times, and all that an attempt holds is a function of its time. So any
 * copy of any record can be checked alone, and sums of hashes show that each was written once.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>

#include "rig-tools.h"

#define CPUS	 6
#define DISKS	 2
#define REQUESTS 48
#define SLOTS	 32 /* too few, so that slots are taken over and run out */
#define DEPTH	 1024
#define TICK_NS	 16

#define COMM_MASK 0xfefefefefefefefe /* from a name's first half to its second */

#define SNAPSHOT_ODDS 300000 /* of a thread's moves */
#define STREAM_ODDS   20000

enum stage {
	BUSY, /* a thread is moving it */
	FREE,
	READY,
	OUT,
	CONTESTED, /* out, with one closer at work and room for a second */
	FAILED,
};

static struct lane {
	struct rig_request rq;
	atomic_int stage;
	atomic_int closers_left, closers_won;
	atomic_ulong out_id; /* time << 4 | CPU, of an attempt that is known to be in the table */
	uint64_t origin_ns, issue_ns;
} lanes[REQUESTS];

/* What the threads did, and what was found of it. Each thread has its own. */
struct tally {
	uint64_t issued, issued_sum, slotless, contests, timeouts, retries, linked;
	uint64_t commands, commands_sum, cells, links;
	uint64_t snapshots, sought;
};

static struct worker {
	pthread_t thread;
	unsigned int cpu;
	uint64_t random;
	struct tally tally;
	struct rig_bytes bytes;
} __attribute__((aligned(64))) workers[CPUS];

static struct rig_disk *disks[DISKS];
static atomic_ulong ticks = 1;
static __thread uint64_t now_ns = 1;
static uint64_t quota; /* of commands */
static atomic_ulong progress;

static pthread_mutex_t stream_lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t streamed, stream_missed, stream_next[CPUS];

#define REQUIRE(condition) require(condition, #condition, __LINE__)

static void require(bool condition, const char *text, int line)
{
	if (condition)
		return;
	tap_ok(false, "line %d: %s", line, text);
	_Exit(1);
}

static uint64_t hash(uint64_t x)
{
	x *= 0x9e3779b97f4a7c15;
	x = (x ^ x >> 32) * 0xd6e8feb86659fd93;
	return x ^ x >> 32;
}

static bool one_in(struct worker *w, unsigned int odds)
{
	return hash(++w->random) % odds == 0;
}

static __u64 thread_clock(void)
{
	return now_ns;
}

static uint64_t tick(void)
{
	now_ns = atomic_fetch_add_explicit(&ticks, 1, memory_order_relaxed) * TICK_NS;
	return now_ns;
}

/* An attempt's content. The command has its issue time, and when its request was submitted. */
static void make_cdb(uint64_t words[4], uint64_t issue_ns, uint64_t origin_ns)
{
	words[0] = hash(issue_ns) << 8 | READ_16;
	words[1] = issue_ns;
	words[2] = origin_ns;
	words[3] = hash(issue_ns ^ hash(origin_ns));
}

static void make_comm(uint64_t comm[2], uint64_t time_ns)
{
	comm[0] = hash(time_ns) | 0x0101010101010101; /* no NUL */
	comm[1] = comm[0] ^ COMM_MASK;
}

static void become(uint64_t time_ns)
{
	uint64_t comm[2];

	make_comm(comm, time_ns);
	rig_run_as(comm[0], (char *)comm);
}

static bool fails(uint64_t issue_ns)
{
	return (hash(issue_ns) >> 40) % 16 == 0;
}

static uint64_t latency_of(uint64_t issue_ns)
{
	return hash(issue_ns) >> 54;
}

static void check_task(const struct cmdrec_record *rec, uint64_t issue_ns, uint64_t origin_ns)
{
	uint64_t comm[2];

	make_comm(comm, origin_ns);
	/* A retry inherits what was known of the attempt before it, which may be nothing. */
	if ((rec->flags & CMDREC_F_NO_ISSUE || rec->retry) && !rec->pid && !rec->comm[0])
		return;
	if (rec->flags & CMDREC_F_TASK_INFERRED && rec->retry)
		memcpy(comm, rec->comm, sizeof(*comm));
	else if (rec->flags & CMDREC_F_TASK_INFERRED)
		make_comm(comm, issue_ns);
	comm[1] = comm[0] ^ COMM_MASK;
	REQUIRE(rec->pid == (uint32_t)comm[0] && !memcmp(rec->comm, comm, sizeof(rec->comm)));
}

/* Returns when it was issued. */
static uint64_t check_command(const union cmdrec_cell *cell, bool ended)
{
	const struct cmdrec_record *rec = &cell->rec;
	uint64_t issue_ns = cell->word[9], origin_ns = cell->word[10], words[4];

	make_cdb(words, issue_ns, origin_ns);
	REQUIRE(!memcmp(rec->cdb, words, sizeof(words)) && rec->cdb_len == sizeof(words));
	REQUIRE(rec->bytes == (uint32_t)words[3] && rec->queue == (uint16_t)(words[3] >> 32));
	REQUIRE(rec->tag == words[3] >> 48 && rec->device == 1 + hash(origin_ns) % DISKS);
	REQUIRE(rec->time_ns == issue_ns || rec->flags & CMDREC_F_NO_ISSUE);
	check_task(rec, issue_ns, origin_ns);
	if (!ended)
		return issue_ns;
	REQUIRE(rec->outcome == (fails(issue_ns) ? CMDREC_ERROR : CMDREC_OK));
	REQUIRE(rec->scsi.key == (fails(issue_ns) ? MEDIUM_ERROR : 0));
	REQUIRE(rec->latency_ns == (rec->flags & CMDREC_F_NO_ISSUE ? 0 : latency_of(issue_ns)));
	return issue_ns;
}

/* The sense data has the issue time of its command. */
static uint32_t check_detail(const struct cmdrec_detail *detail)
{
	uint32_t info;

	memcpy(&info, detail->sense + 3, sizeof(info));
	REQUIRE(!detail->next_ns || detail->next_ns > detail->time_ns);
	REQUIRE(!detail->sense_len || detail->sense[12] == (uint8_t)hash(be32toh(info)));
	return be32toh(info);
}

static void check_cell(const union cmdrec_cell *cell, bool in_table)
{
	const struct cmdrec_record *rec = &cell->rec;

	if (rec->kind == CMDREC_KIND_DETAIL)
		check_detail(&cell->detail);
	else if (rec->kind == CMDREC_KIND_EVENT)
		REQUIRE(rec->event.type == CMDREC_EV_TIMEOUT && rec->event.cause_ns < rec->time_ns);
	else if (rec->kind != CMDREC_KIND_ANCHOR)
		check_command(cell, !in_table || (rec->slot_state & CMDREC_SLOT_PHASE) !=
							 CMDREC_SLOT_ISSUED);
}

/* Every cell that this CPU writes is read back before it can be overwritten. */
static void read_back(struct worker *w)
{
	union cmdrec_cell cell, previous = { 0 };
	struct tally *t = &w->tally;

	for (uint64_t head = rig_written(w->cpu); t->cells < head; previous = cell) {
		uint64_t issue_ns;

		REQUIRE(rig_read_cell(w->cpu, t->cells++, &cell));
		if (!cmdrec_is_command(&cell.rec))
			continue;
		issue_ns = check_command(&cell, true);
		t->commands++;
		t->commands_sum += hash(issue_ns);
		if (!(cell.rec.flags & CMDREC_F_DETAIL))
			continue;
		REQUIRE(previous.rec.kind == CMDREC_KIND_DETAIL);
		REQUIRE(previous.rec.time_ns == cell.rec.time_ns);
		REQUIRE(check_detail(&previous.detail) ==
			(fails(issue_ns) ? (uint32_t)issue_ns : 0));
		t->links += previous.detail.next_ns ? hash(issue_ns) ^ previous.detail.next_ns : 0;
	}
}

static enum stage submit(struct lane *lane)
{
	lane->origin_ns = tick();
	lane->rq.disk = disks[hash(lane->origin_ns) % DISKS];
	lane->rq.retry = 0;
	lane->rq.has_slot = false;
	become(lane->origin_ns);
	rig_submit(&lane->rq);
	return READY;
}

static enum stage issue(struct worker *w, struct lane *lane)
{
	struct rig_request *rq = &lane->rq;
	uint64_t issue_ns = tick(), words[4];

	/* An attempt that is waiting in its slot will be linked to this one. */
	w->tally.linked += rq->has_slot ? hash(lane->issue_ns) ^ issue_ns : 0;
	lane->issue_ns = issue_ns;
	make_cdb(words, issue_ns, lane->origin_ns);
	memcpy(rq->cdb, words, sizeof(words));
	rq->bytes = words[3];
	rq->queue = words[3] >> 32;
	rq->tag = words[3] >> 48;
	if (fails(issue_ns))
		set_sense(rq, MEDIUM_ERROR, hash((uint32_t)issue_ns), 0, issue_ns);

	become(issue_ns);
	rig_issue(rq);
	w->tally.issued++;
	w->tally.issued_sum += hash(issue_ns);
	w->tally.slotless += !rq->has_slot;
	if (rq->has_slot)
		atomic_store_explicit(&lane->out_id, issue_ns << 4 | w->cpu, memory_order_release);
	return OUT;
}

static bool end_attempt(struct lane *lane)
{
	atomic_store_explicit(&lane->out_id, 0, memory_order_relaxed);
	now_ns = lane->rq.has_slot ? lane->issue_ns + latency_of(lane->issue_ns) : tick();
	if (fails(lane->issue_ns))
		return rig_scsi_fail(&lane->rq, SAM_STAT_CHECK_CONDITION, DID_OK, false);
	return rig_complete(&lane->rq);
}

static enum stage after_end(const struct lane *lane)
{
	return fails(lane->issue_ns) ? FAILED : FREE;
}

/* One of two rivals: a closer, or the timeout handler. The last to finish moves the lane on. */
static enum stage contend(struct worker *w, struct lane *lane, bool closes)
{
	if (closes) {
		lane->closers_won += end_attempt(lane);
	} else {
		tick();
		rig_time_out(&lane->rq);
		w->tally.timeouts++;
	}
	if (--lane->closers_left)
		return BUSY;
	REQUIRE(lane->closers_won == 1);
	return after_end(lane);
}

static enum stage close_lane(struct worker *w, struct lane *lane)
{
	int offered = CONTESTED;

	if (!lane->rq.has_slot || !one_in(w, 4)) {
		REQUIRE(end_attempt(lane));
		return after_end(lane);
	}
	lane->closers_won = 0;
	lane->closers_left = 2;
	lane->stage = CONTESTED;
	if (one_in(w, 8))
		return contend(w, lane, true);
	if (contend(w, lane, true) != BUSY)
		return after_end(lane);
	/* Nobody came. */
	return atomic_compare_exchange_strong(&lane->stage, &offered, BUSY) ?
		       contend(w, lane, true) :
		       BUSY;
}

static enum stage decide(struct worker *w, struct lane *lane)
{
	struct rig_request *rq = &lane->rq;
	bool had_slot = rq->has_slot;

	if (one_in(w, 2)) {
		REQUIRE(rig_end_request(rq, EIO) || !had_slot);
		return FREE;
	}
	rq->has_slot = rig_requeue(rq);
	REQUIRE(rq->has_slot || !had_slot);
	rq->retry++;
	w->tally.retries++;
	return READY;
}

static void move(struct worker *w, struct lane *lane, bool may_submit)
{
	int stage = lane->stage;

	if (stage == BUSY || (stage == FREE && !may_submit) ||
	    !atomic_compare_exchange_strong(&lane->stage, &stage, BUSY))
		return;
	w->tally.contests += stage == CONTESTED;
	if (stage == FREE)
		stage = submit(lane);
	else if (stage == READY)
		stage = issue(w, lane);
	else if (stage == OUT)
		stage = close_lane(w, lane);
	else if (stage == CONTESTED)
		stage = contend(w, lane, one_in(w, 2));
	else
		stage = decide(w, lane);
	if (stage != BUSY)
		atomic_store_explicit(&lane->stage, stage, memory_order_release);
	read_back(w);
}

/* The stream gives each position at most once, and in order. */
static void count_streamed(const struct cmdrec_ring_info *ring, const union cmdrec_cell *cell)
{
	uint64_t position = ring->head - 1 - (cmdrec_seq(ring->head - 1) - cell->rec.seq) / 2;

	REQUIRE(position >= stream_next[ring->owner] && position < ring->head);
	stream_next[ring->owner] = position + 1;
	streamed++;
}

/* The library keeps one copy of each record, so this looks at them all. */
static void check_sections(const struct rig_bytes *bytes, bool is_stream)
{
	const char *at = bytes->data, *end = at + bytes->size;
	struct cmdrec_ring_info ring = { 0 };

	if (at < end && *at == *CMDREC_CAPTURE_MAGIC)
		at += sizeof(struct cmdrec_file_header);
	while (at < end) {
		const struct cmdrec_section *section = (const void *)at;
		const struct cmdrec_record *rec = (const void *)(section + 1);

		at = (const char *)rec + section->length;
		if (section->type == CMDREC_SEC_RING)
			memcpy(&ring, rec, sizeof(ring));
		if (section->type == CMDREC_SEC_INFO && is_stream)
			stream_missed = ((struct cmdrec_info *)rec)->losses[CMDREC_LOSS_STREAM];
		for (; section->type == CMDREC_SEC_RECORDS && (const char *)rec < at; rec++) {
			union cmdrec_cell cell = { .rec = *rec };

			check_cell(&cell, ring.kind == CMDREC_RING_TABLE);
			if (is_stream && ring.kind == CMDREC_RING_CPU)
				count_streamed(&ring, &cell);
		}
	}
}

static void read_stream(struct worker *w)
{
	if (pthread_mutex_trylock(&stream_lock))
		return;
	tick();
	rig_stream_read(&w->bytes);
	check_sections(&w->bytes, true);
	pthread_mutex_unlock(&stream_lock);
}

/* What was out before it began must be in it, unless a CPU's ring has gone round since. */
static void take_snapshot(struct worker *w)
{
	uint64_t heads[CPUS], out[REQUESTS];
	struct cmdrec_capture *cap;
	bool lapped = false;

	for (int i = 0; i < CPUS; i++)
		heads[i] = rig_written(i);
	for (int i = 0; i < REQUESTS; i++)
		out[i] = lanes[i].out_id;
	tick();
	rig_snapshot(&w->bytes);
	for (int i = 0; i < CPUS; i++)
		lapped |= rig_written(i) - heads[i] >= DEPTH;

	check_sections(&w->bytes, false);
	cap = parse(&w->bytes);
	for (int i = 0; i < REQUESTS && !lapped; i++) {
		REQUIRE(!out[i] ||
			cmdrec_find(cap, (struct cmdrec_id){ out[i] >> 4, out[i] & 15 }) >= 0);
		w->tally.sought += !!out[i];
	}
	cmdrec_capture_free(cap);
	w->tally.snapshots++;
}

static bool report_progress(struct worker *w, uint64_t *reported)
{
	uint64_t news = w->tally.commands - *reported, total = progress += news;

	*reported += news;
	if (total / 50000000 != (total - news) / 50000000)
		fprintf(stderr, "# %" PRIu64 " million commands\n", total / 1000000);
	return total < quota;
}

static void *work(void *argument)
{
	struct worker *w = argument;
	uint64_t reported = 0;

	rig_run_on(w->cpu);
	do {
		for (int i = 0; i < 1000; i++)
			move(w, &lanes[hash(++w->random) % REQUESTS], true);
		if (one_in(w, STREAM_ODDS / 1000))
			read_stream(w);
		if (one_in(w, SNAPSHOT_ODDS / 1000))
			take_snapshot(w);
	} while (report_progress(w, &reported));
	return NULL;
}

static void race(uint64_t seed)
{
	for (int i = 0; i < CPUS; i++) {
		workers[i].cpu = i;
		workers[i].random = hash(seed + i);
		if (pthread_create(&workers[i].thread, NULL, work, &workers[i]))
			errx(1, "cannot start a thread");
	}
	for (int i = 0; i < CPUS; i++)
		pthread_join(workers[i].thread, NULL);

	take_snapshot(workers);
	for (int i = 0; i < REQUESTS; i++)
		while (lanes[i].stage != FREE)
			move(workers, &lanes[i], false);
	read_stream(workers);
}

static struct tally add_up(void)
{
	union {
		struct tally tally;
		uint64_t word[sizeof(struct tally) / sizeof(uint64_t)];
	} sum = { 0 }, one;

	for (int i = 0; i < CPUS; i++) {
		one.tally = workers[i].tally;
		for (size_t j = 0; j < COUNT(sum.word); j++)
			sum.word[j] += one.word[j];
	}
	return sum.tally;
}

static void check_totals(const struct tally *t, const struct cmdrec_capture *cap)
{
	uint64_t counted = 0, in_flight = 0, doubled = 0;

	for (size_t i = 0; i < cap->device_count; i++)
		for (int j = 0; j < CMDREC_OUTCOMES; j++)
			counted += cap->devices[i]->info.counts.outcome[j];
	for (size_t i = 0; i < cap->count; i++)
		in_flight += cap->entries[i].rec->outcome == CMDREC_IN_FLIGHT;
	for (int i = 0; i < REQUESTS; i++)
		doubled += rig_slots_of(&lanes[i].rq) > 1;

	tap_ok(t->slotless && t->contests && t->timeouts && t->retries && t->sought,
	       "no torn or mispaired record, through full tables, contests, retries and snapshots");
	tap_num(t->commands, t->issued, "as many commands were committed as issued");
	tap_num(t->commands_sum, t->issued_sum, "and they were the same ones");
	tap_num(t->links, t->linked, "each retry is linked to the attempt that it repeats");
	tap_num(counted, t->issued, "the devices counted them all");
	tap_num(cap->info.losses[CMDREC_LOSS_SLOT], t->slotless, "every full table was counted");
	tap_num(streamed + stream_missed, t->cells, "the stream delivered or counted every record");
	tap_num(in_flight, 0, "nothing is left in flight");
	tap_num(rig_ended(), 0, "no attempt is left awaiting its fate");
	tap_num(doubled, 0, "no request has two slots");
}

int main(int argc, char **argv)
{
	uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
	struct cmdrec_capture *cap;
	struct tally t;

	quota = argc > 1 ? strtoull(argv[1], NULL, 10) : 2000000;
	rig_load((struct rig_sizes){ CPUS, DEPTH, 64, SLOTS }, thread_clock);
	disks[0] = rig_add_disk("sda", 1);
	disks[1] = rig_add_disk("sdb", 2);
	for (int i = 0; i < REQUESTS; i++) {
		lanes[i].rq = read_of(NULL, 0);
		lanes[i].rq.cdb_len = sizeof(lanes[i].rq.cdb);
		lanes[i].stage = FREE;
	}
	rig_stream_open();
	read_stream(workers);
	printf("# seed %" PRIu64 "\n", seed);
	race(seed);
	rig_stream_close();

	t = add_up();
	cap = read_dump();
	printf("# %" PRIu64 " commands in %" PRIu64 " records; %" PRIu64 " without a slot, %" PRIu64
	       " contested, %" PRIu64 " retried, %llu lapped; %" PRIu64 " streamed; %" PRIu64
	       " sought in %" PRIu64 " snapshots\n",
	       t.commands, t.cells, t.slotless, t.contests, t.retries,
	       cap->info.losses[CMDREC_LOSS_LAPPED], streamed, t.sought, t.snapshots);
	check_totals(&t, cap);
	cmdrec_capture_free(cap);
	return tap_done();
}
