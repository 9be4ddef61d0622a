// SPDX-License-Identifier: GPL-2.0-or-later
/* When the module calls a wait a stall, and what it keeps of a request that is repeated. */
#include "rig-tools.h"

#define LOOPS 5000

static struct rig_disk *disk;
static struct cmdrec_capture *cap;

static void start(void)
{
	rig_load((struct rig_sizes){ 2, 1024, 256, 64 }, NULL);
	rig_set_slow_ms(0);
	disk = rig_add_disk("sda", 1);
}

static void ticks(int count, struct rig_progress progress)
{
	while (count--) {
		rig_time_ns += RIG_S;
		rig_tick(disk, progress);
	}
}

/* Ticks on a disk that completes other requests all the while. */
static void busy_ticks(int count)
{
	static uint32_t completed;

	while (count--)
		ticks(1, (struct rig_progress){ .completed = ++completed, .in_flight = 400 });
}

static void take(struct cmdrec_capture *(*reader)(void))
{
	cmdrec_capture_free(cap);
	cap = reader();
}

/* Returns how many stalls a new capture has, and the last in @stall. */
static int stalls(struct cmdrec_capture *(*reader)(void), const struct cmdrec_record **stall)
{
	static const struct cmdrec_record none;
	int count = 0;

	take(reader);
	*stall = &none;
	for (size_t i = 0; i < cap->count; i++) {
		const struct cmdrec_record *rec = cap->entries[i].rec;

		if (rec->kind == CMDREC_KIND_EVENT && rec->event.type == CMDREC_EV_STALL) {
			*stall = rec;
			count++;
		}
	}
	return count;
}

static void expect_stalls(int count, const char *what)
{
	const struct cmdrec_record *stall;

	tap_num(stalls(read_live, &stall), count, what);
}

static void test_life(void)
{
	const struct rig_progress blocked = { .in_flight = 3, .reason = CMDREC_REASON_BLOCKED };
	const struct cmdrec_record *stall;
	uint64_t noticed_ns = rig_time_ns + RIG_S;

	start();
	ticks(5, blocked);
	expect_stalls(0, "four seconds without progress are no stall");
	ticks(1, blocked);
	tap_ok(stalls(read_dump, &stall) == 1 && stall->outcome == CMDREC_IN_FLIGHT &&
		       stall->flags & CMDREC_F_BAD && stall->event.incident == 1,
	       "five are, and a dump shows it as an incident while it lasts");
	tap_ok(stall->time_ns == noticed_ns && stall->event.reason == CMDREC_REASON_BLOCKED &&
		       stall->event.arg[0] == 3,
	       "with its beginning, its reason and what waits");
	ticks(60, blocked);
	ticks(1, (struct rig_progress){ .completed = 3 });
	tap_ok(stalls(read_live, &stall) == 1 && stall->outcome == CMDREC_OK &&
		       stall->latency_ns == 66 * RIG_S && stall->event.incident == 1,
	       "it ends with the first completion, as one incident");
	tap_num(rig_lines, 2, "its beginning and its end are logged");
}

static void test_late_reason(void)
{
	const struct cmdrec_record *stall;

	start();
	ticks(6, (struct rig_progress){ .in_flight = 1 });
	ticks(1, (struct rig_progress){ .in_flight = 1, .reason = CMDREC_REASON_BLOCKED });
	ticks(1, (struct rig_progress){ .in_flight = 1, .reason = CMDREC_REASON_RECOVERY });
	tap_ok(stalls(read_live, &stall) == 1 && stall->event.reason == CMDREC_REASON_BLOCKED,
	       "a stall takes its reason from a transport that notices late");
}

static void test_healthy(void)
{
	start();
	busy_ticks(60);
	expect_stalls(0, "a deep queue that makes progress is no stall");
	ticks(60, (struct rig_progress){ .reason = CMDREC_REASON_BLOCKED });
	expect_stalls(0, "nor is a state with no I/O");
	ticks(2, (struct rig_progress){ .in_flight = 1 });
	rig_time_ns += 3600 * RIG_S;
	ticks(2, (struct rig_progress){ .in_flight = 1 });
	expect_stalls(0, "an hour in which no tick ran adds nothing");
	rig_set_stall_ms(0);
	ticks(60, (struct rig_progress){ .held = true });
	expect_stalls(0, "stall_ms 0 is off");
	tap_num(rig_lines, 0, "and nothing was logged");
}

static void test_patience(void)
{
	static struct rig_request format;

	start();
	format = (struct rig_request){ .disk = disk,
				       .kind = CMDREC_KIND_SCSI,
				       .flags = CMDREC_F_MANAGEMENT,
				       .timeout_s = 60,
				       .cdb_len = 6,
				       .cdb = { 0x04 } };
	send(&format);
	ticks(30, (struct rig_progress){ .in_flight = 1 });
	expect_stalls(0, "I/O may wait behind a management command");
	ticks(1, (struct rig_progress){ .in_flight = 1 });
	expect_stalls(1, "for half of its timeout");

	start();
	format.disk = disk;
	format.cdb[0] = TEST_UNIT_READY;
	send(&format);
	ticks(6, (struct rig_progress){ .in_flight = 1 });
	expect_stalls(1, "a path checker's query is no such excuse");
}

static void test_stuck(void)
{
	static struct rig_request rq;

	start();
	rq = read_of(disk, 8);
	send(&rq);
	busy_ticks(20);
	expect_stalls(0, "one command that hangs among others is no stall");
	tap_num(rig_lines, 1, "but is logged, once");
	rig_complete(&rq);
	busy_ticks(1);
	tap_num(rig_lines, 2, "and again when it ends");
}

static void requeue(struct rig_request *rq, int times)
{
	while (times--) {
		rig_scsi_fail(rq, SAM_STAT_BUSY, DID_OK, false);
		rig_requeue(rq);
		rig_time_ns += 1000;
		rig_issue(rq);
	}
}

static void test_one_requeue(void)
{
	static struct rig_request rq;
	const struct cmdrec_record *stall;

	start();
	rq = read_of(disk, 8);
	send(&rq);
	requeue(&rq, 1);
	busy_ticks(20);
	expect_stalls(0, "a command that hangs among others after one requeue is no loop");
	ticks(7, (struct rig_progress){ .in_flight = 1 });
	tap_ok(stalls(read_live, &stall) == 1 && stall->event.reason == CMDREC_REASON_UNANSWERED,
	       "and when they stop too, the device is not called busy");
}

static void test_clones(void)
{
	static struct rig_request rq;

	start();
	rq = read_of(disk, 8);
	send(&rq);
	rig_requeue(&rq);
	ticks(20, (struct rig_progress){ .empty = true });
	expect_stalls(0, "an attempt whose request was freed does not stall an idle path");
	rig_issue(&rq);
	for (uint32_t i = 1; i < 8; i++)
		ticks(1, (struct rig_progress){
				 .completed = i, .in_flight = 1, .only_refusals = true });
	expect_stalls(1, "clones that a silent path turns away are no progress");
}

/* Every attempt at @lba that the capture has, or says that it skipped. */
static size_t count_attempts(uint32_t lba, size_t *kept)
{
	struct cmdrec_item item;
	size_t skipped = 0;

	*kept = 0;
	for (size_t i = 0; i < cap->count; i++) {
		cmdrec_decode(cap, i, &item);
		if (item.is_event || item.extent.lba != lba)
			continue;
		++*kept;
		skipped += item.skipped;
	}
	return *kept + skipped;
}

static void test_loop(void)
{
	static struct rig_request rq;
	const struct cmdrec_record *stall;
	struct cmdrec_id before, first;
	struct cmdrec_item item;
	size_t kept;

	start();
	before = good_read(disk, 1);
	rq = read_of(disk, 800);
	rq.submitted_ns = rig_time_ns;
	send(&rq);
	first = id_of(&rq);
	for (int second = 0; second < 10; second++) {
		requeue(&rq, LOOPS / 10);
		busy_ticks(1);
	}
	tap_ok(stalls(read_dump, &stall) == 1 && stall->event.reason == CMDREC_REASON_BUSY &&
		       stall->event.cause_ns == first.time_ns,
	       "a requeue loop is a stall that names its first attempt, though others complete");
	tap_num(count_attempts(800, &kept), LOOPS + 1, "a dump counts every attempt so far");
	take(read_live);
	tap_num(count_attempts(800, &kept), LOOPS + 1, "and so does a snapshot");

	rig_complete(&rq);
	busy_ticks(1);
	tap_ok(stalls(read_live, &stall) == 1 && stall->outcome == CMDREC_OK,
	       "it ends with the request");
	tap_num(count_attempts(800, &kept), LOOPS + 1, "whose last attempt has the count");
	tap_num(kept, 5, "the first four and the last are kept");
	tap_num(cap->devices[0]->info.counts.outcome[CMDREC_REQUEUED], LOOPS,
		"the device counts them all");
	tap_ok(find_item(cap, before, &item) && cap->since_ns <= before.time_ns,
	       "what came before is not pushed out");
	tap_ok(find_item(cap, id_of(&rq), &item) &&
		       cmdrec_cell_of(item.rec)->tail.wait_ns == rq.time_ns - rq.submitted_ns,
	       "the last attempt's wait counts from the submission");
}

static void test_late_failure(void)
{
	static struct rig_request rq;
	struct cmdrec_item item;

	start();
	rq = read_of(disk, 8);
	send(&rq);
	rig_scsi_fail(&rq, SAM_STAT_GOOD, DID_REQUEUE, false);
	rig_requeue(&rq);
	rig_time_ns += 30 * RIG_S;
	rig_end_request(&rq, EIO);
	take(read_live);
	tap_ok(find_item(cap, id_of(&rq), &item) && item.detail &&
		       cmdrec_cell_of(item.detail)->detail_tail.ended_us == 30 * RIG_S / 1000,
	       "a request that fails 30 s after its last attempt says so");
	tap_num(cmdrec_cell_of(item.rec)->tail.wait_ns, 0,
		"with no start time, its wait is not known");
	tap_ok(cap->devices[0]->info.incident.end_ms >= rig_time_ns / RIG_MS,
	       "its incident lasts until then");
}

int main(void)
{
	test_life();
	test_late_reason();
	test_healthy();
	test_patience();
	test_stuck();
	test_one_requeue();
	test_clones();
	test_loop();
	test_late_failure();
	cmdrec_capture_free(cap);
	return tap_done();
}
