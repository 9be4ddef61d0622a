// SPDX-License-Identifier: GPL-2.0-or-later
/* What outlives the traffic, with the clock in the test's hands. Each is read live and dumped. */
#include "rig-tools.h"

#define CPUS	8
#define DEPTH	64
#define LEAD_UP 64
#define QUEUED	32

static struct rig_disk *disk;

static void start(unsigned int shards)
{
	rig_load((struct rig_sizes){ CPUS, DEPTH, 256, 64 }, NULL);
	disk = shards ? rig_add_disk("sda", shards) : rig_claim("sda", CMDREC_DEV_SCSI);
}

/* Wraps the ring of every CPU, and the history of @on. */
static void flood(struct rig_disk *on)
{
	for (int i = 0; i < CPUS * 512; i++) {
		rig_run_on(i % CPUS);
		good_read(on, i);
	}
	rig_run_on(0);
}

/* Checks that @want of the @count commands are there, each in @incident. */
static void expect(const struct cmdrec_id *ids, size_t count, size_t want, uint32_t incident,
		   const char *what)
{
	struct cmdrec_capture *caps[] = { read_live(), read_dump() };
	size_t found[2] = { 0 }, misplaced = 0;
	struct cmdrec_item item;

	for (size_t c = 0; c < COUNT(caps); c++) {
		for (size_t i = 0; i < count; i++) {
			if (!find_item(caps[c], ids[i], &item))
				continue;
			found[c]++;
			misplaced += item.incident != incident;
		}
		cmdrec_capture_free(caps[c]);
	}
	if (!tap_ok(found[0] == want && found[1] == want && !misplaced, "%s", what))
		printf("# %zu live, %zu dumped, %zu in another incident\n", found[0], found[1],
		       misplaced);
}

static void kept(struct cmdrec_id id, uint32_t incident, const char *what)
{
	expect(&id, 1, 1, incident, what);
}

static void gone(struct cmdrec_id id, const char *what)
{
	expect(&id, 1, 0, 0, what);
}

/* The module keeps an incident's end in milliseconds, rounded up. */
static void test_gap(void)
{
	struct rig_request rq;

	start(1);
	kept(bad_read(disk, 1), 1, "a first failure begins incident 1");
	rig_time_ns += 10 * RIG_S - 1000;
	kept(bad_read(disk, 2), 1, "one issued 10 s after it ended continues it");
	rig_time_ns += 10 * RIG_S + RIG_MS;
	kept(bad_read(disk, 3), 2, "one issued 10.001 s after begins the next");

	rq = read_of(disk, 4);
	send(&rq);
	rig_time_ns += 30 * RIG_S;
	rig_scsi_fail(&rq, 0, DID_TIME_OUT, true);
	rig_end_request(&rq, EIO);
	kept(id_of(&rq), 2, "the gap is measured to a command's issue, however late it ends");
	rig_time_ns += 9 * RIG_S;
	kept(bad_read(disk, 5), 2, "and from its end");
}

/* The culprit is committed last, after an abort of each command and all the bystanders. */
static struct cmdrec_id fail_among_bystanders(void)
{
	static struct rig_request queue[QUEUED];

	for (int i = 0; i < QUEUED; i++) {
		queue[i] = read_of(disk, i);
		send(&queue[i]);
	}
	for (int i = 0; i < QUEUED; i++) {
		rig_step_begin(disk, CMDREC_EV_ABORT, &queue[i]);
		rig_step_end(disk, CMDREC_OK);
	}
	for (int i = QUEUED - 1; i >= 0; i--) {
		rig_scsi_fail(&queue[i], 0, i ? DID_RESET : DID_ERROR, true);
		rig_end_request(&queue[i], EIO);
	}
	return id_of(queue);
}

struct story {
	struct cmdrec_id older, lead_up[LEAD_UP], failures[8];
};

/* The lead-up is spread unevenly over the shards. */
static void suffer(struct story *story, bool bystanders)
{
	rig_time_ns += 60 * RIG_S;
	story->older = good_read(disk, 0);
	for (int i = 0; i < LEAD_UP; i++) {
		rig_run_on(i < 24 ? i % CPUS : i < 50 ? 5 : i * i % CPUS);
		story->lead_up[i] = good_read(disk, i);
	}
	for (size_t i = 0; i < COUNT(story->failures); i++)
		story->failures[i] = bystanders && !i ? fail_among_bystanders() : bad_read(disk, i);
	for (int i = 0; i < 10000; i++)
		bad_read(disk, i);
}

static void test_storm(void)
{
	struct story first, middle, latest;
	struct cmdrec_id neighbour;

	start(CMDREC_SHARDS_MAX);
	neighbour = bad_read(rig_add_disk("sdb", 1), 7);
	suffer(&first, true);
	suffer(&middle, false);
	suffer(&latest, true);
	flood(disk);

	expect(first.failures, 8, 8, 1,
	       "the first incident keeps its failures, past 31 bystanders");
	expect(first.lead_up, LEAD_UP, LEAD_UP, 0, "and its lead-up, from 8 shards");
	gone(first.older, "and nothing older");
	expect(latest.failures, 8, 8, 3, "the latest incident keeps its failures");
	expect(latest.lead_up, LEAD_UP, LEAD_UP, 0, "and its lead-up");
	gone(middle.failures[0], "the incident between them has made room");
	kept(neighbour, 1, "another disk keeps its own");
}

static void test_clear(void)
{
	struct story before, after, latest;
	struct cmdrec_id neighbour;
	struct rig_request hung;

	start(1);
	neighbour = bad_read(rig_add_disk("sdb", 1), 7);
	suffer(&before, false);
	hung = read_of(disk, 9);
	send(&hung);
	rig_clear(disk);
	expect(before.failures, 8, 0, 0, "clear forgets an incident");
	expect(before.lead_up, LEAD_UP, 0, 0, "and its lead-up");
	kept(id_of(&hung), 0, "but not what is in flight");
	kept(neighbour, 1, "nor another disk");
	rig_complete(&hung);

	after.failures[0] = bad_read(disk, 1);
	suffer(&latest, false);
	suffer(&latest, false);
	flood(disk);
	kept(after.failures[0], 2, "the next failure, however soon, is kept as the first incident");
}

static void test_early(void)
{
	struct cmdrec_id lead_up[10], failure;
	struct cmdrec_capture *cap;
	struct rig_request inquiry;
	struct cmdrec_item item;

	start(0);
	inquiry = read_of(disk, 0);
	inquiry.cdb[0] = INQUIRY;
	inquiry.flags = CMDREC_F_MANAGEMENT;
	send(&inquiry);
	rig_complete(&inquiry);
	for (size_t i = 0; i < COUNT(lead_up); i++)
		lead_up[i] = good_read(disk, i);
	failure = bad_read(disk, 4660);
	rig_give_rings(disk, 1);
	flood(rig_claim("sdb", CMDREC_DEV_SCSI)); /* through the early ring */
	flood(disk);

	kept(id_of(&inquiry), 0, "a command from before the disk's rings is copied to them");
	kept(failure, 1, "so is a failure");
	expect(lead_up, COUNT(lead_up), COUNT(lead_up), 0, "with its lead-up");
	cap = read_live();
	tap_ok(find_item(cap, failure, &item) && item.has_failing_lba && item.failing_lba == 4661,
	       "and its detail");
	tap_num(cap->devices[0]->info.counts.outcome[CMDREC_OK], 1 + COUNT(lead_up) + CPUS * 512,
		"each is counted once");
	cmdrec_capture_free(cap);
}

static void test_early_overflow(void)
{
	struct cmdrec_capture *cap;
	struct cmdrec_id lost;

	start(0);
	lost = good_read(disk, 1);
	flood(rig_claim("sdb", CMDREC_DEV_SCSI));
	good_read(disk, 2);
	rig_give_rings(disk, 1);
	cap = read_live();
	tap_ok(cmdrec_find(cap, lost) < 0 && cap->devices[0]->complete_ns > lost.time_ns,
	       "what the early ring lost lies outside the disk's complete window");
	cmdrec_capture_free(cap);
}

int main(void)
{
	test_gap();
	test_storm();
	test_clear();
	test_early();
	test_early_overflow();
	return tap_done();
}
