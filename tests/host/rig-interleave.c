// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Races that threads meet only by luck, met on purpose. One CPU is single-stepped, and another
 * does its whole part after the first instruction; then again after the second, and so on.
 */
#include "rig-tools.h"

#define DEPTH	8
#define SLOTS	16 /* one window, so that any request can take any slot */
#define HISTORY 64
#define LAP	(HISTORY * 3 / 2) /* leaves a stalled writer's cell in the middle of the history */

struct race {
	const char *what;
	void (*prepare)(void);
	void (*stepped)(void);
	void (*rival)(void);
	bool (*held)(const struct cmdrec_capture *cap);
};

static const struct race *race;
static unsigned int countdown;

static struct rig_disk *disk, *other_disk;
static struct rig_request rq, others[SLOTS];
static struct cmdrec_id first;
static union cmdrec_cell original, copy;
static unsigned int successes;
static bool done_too_soon;

static bool stop(const uint8_t *next __attribute__((unused)))
{
	if (--countdown)
		return true;
	rig_run_on(1);
	rig_run_as(2, "rival");
	race->rival();
	return false;
}

static void start(void)
{
	rig_load((struct rig_sizes){ 2, DEPTH, HISTORY, SLOTS }, NULL);
	rig_run_as(1, "stepped");
	disk = rig_add_disk("sda", 1);
	other_disk = rig_add_disk("sdb", 1);
	rq = read_of(disk, 4660);
	for (int i = 0; i < SLOTS; i++)
		others[i] = read_of(other_disk, i);
	successes = 0;
	done_too_soon = false;
}

static void run(const struct race *which)
{
	unsigned int delay = 0;
	bool held = true;

	race = which;
	while (held) {
		struct cmdrec_capture *cap;

		start();
		race->prepare();
		countdown = ++delay;
		rig_single_step(race->stepped, stop);
		if (countdown)
			break;
		cap = read_dump();
		held = race->held(cap);
		cmdrec_capture_free(cap);
	}
	tap_ok(held && delay > 10, "%s (%u interleavings)", race->what, delay);
}

static bool is(const struct cmdrec_capture *cap, struct cmdrec_id id, enum cmdrec_outcome outcome)
{
	struct cmdrec_item item;

	return find_item(cap, id, &item) && item.outcome == outcome;
}

static void send_one(void)
{
	send(&rq);
	first = id_of(&rq);
}

static void complete(void)
{
	bool won = rig_complete(&rq);

	__sync_fetch_and_add(&successes, won);
}

static bool closed_once(const struct cmdrec_capture *cap)
{
	return successes == 1 && is(cap, first, CMDREC_OK) &&
	       cap->devices[0]->info.counts.outcome[CMDREC_OK] == 1;
}

static void time_out(void)
{
	rig_time_out(&rq);
}

static void complete_and_reuse(void)
{
	complete();
	send(&rq);
}

static bool mark_stayed_behind(const struct cmdrec_capture *cap)
{
	struct cmdrec_item item;

	/* The handler may also have begun late enough to see the new command. */
	for (size_t i = 0; i < cap->count; i++)
		if (cap->entries[i].rec->kind == CMDREC_KIND_EVENT &&
		    cap->entries[i].rec->event.cause_ns == rq.time_ns)
			return closed_once(cap);
	return closed_once(cap) && find_item(cap, id_of(&rq), &item) &&
	       !(item.rec->flags & CMDREC_F_TIMED_OUT);
}

/* Leaves the request's own slot as the only one that can be taken over. */
static void fill_table(void)
{
	send(&rq);
	rig_complete(&rq);
	for (int i = 1; i < SLOTS; i++)
		send(&others[i]);
	rig_time_ns += 1000;
}

static void issue(void)
{
	rig_issue(&rq);
}

static void issue_other(void)
{
	rig_issue(others);
}

static bool one_got_the_slot(const struct cmdrec_capture *cap)
{
	const struct rig_request *winner = rq.has_slot ? &rq : others;
	struct cmdrec_item item;

	return rq.has_slot != others->has_slot && cap->info.losses[CMDREC_LOSS_SLOT] == 1 &&
	       find_item(cap, id_of(winner), &item) && item.rec->tag == winner->tag &&
	       rig_slots_of(winner) == 1;
}

static void read_slot(void)
{
	successes = rig_read_slot(&rq, &copy);
}

static void reuse_for_another(void)
{
	rig_complete(&rq);
	rq = read_of(disk, 77);
	send(&rq);
}

static bool slot_copy_is_whole(const struct cmdrec_capture *cap __attribute__((unused)))
{
	bool is_first = copy.rec.time_ns == first.time_ns;

	return !successes || (copy.rec.pid == (is_first ? 1 : 2) &&
			      copy.rec.cdb[5] == (is_first ? 4660 % 256 : 77));
}

static void lap(void)
{
	for (int i = 0; i < LAP; i++)
		good_read(disk, i);
}

static void write_one(void)
{
	send_one();
	rig_complete(&rq);
	rig_read_cell(0, 0, &original);
}

static void read_cell(void)
{
	successes = rig_read_cell(0, 0, &copy);
}

static void lap_that_cpu(void)
{
	rig_run_on(0);
	lap();
}

static bool cell_copy_is_whole(const struct cmdrec_capture *cap __attribute__((unused)))
{
	return !successes || !memcmp(&copy, &original, sizeof(copy));
}

/* Only the writer on CPU 0 sends LBA 4660. A gap in the rival's commands must be admitted. */
static bool history_is_whole(const struct cmdrec_capture *cap)
{
	unsigned int in_window = 0, expected = 0;
	uint64_t since_ns = cap->devices[0]->complete_ns;

	for (size_t i = 0; i < cap->count; i++) {
		struct cmdrec_item item;

		cmdrec_decode(cap, i, &item);
		if ((item.extent.lba == 4660) != (item.rec->cpu == 0) ||
		    item.rec->pid != item.rec->cpu + 1U)
			return false;
		in_window += item.rec->cpu && item.time_ns > since_ns;
	}
	for (int i = 0; i < LAP; i++)
		expected += rig_time_ns - 1000 - 2000 * i > since_ns;
	return in_window == expected && cap->count >= HISTORY - 1 && is(cap, first, CMDREC_OK);
}

static void send_before_wrap(void)
{
	for (int i = 0; i < 2 * HISTORY; i++) {
		rig_run_on(i < HISTORY);
		rig_run_as(1 + (i < HISTORY), "earlier");
		good_read(disk, i < HISTORY ? i : 4660);
	}
	rig_age(disk, HISTORY / 2);
	send_one();
}

static void fail_both(void)
{
	send_one();
	others->disk = disk;
	send(others);
	rig_scsi_fail(&rq, 0, DID_ERROR, false);
	rig_scsi_fail(others, 0, DID_ERROR, false);
}

static void end_request(void)
{
	rig_end_request(&rq, EIO);
}

static void end_other_request(void)
{
	rig_end_request(others, EIO);
}

static bool one_incident(const struct cmdrec_capture *cap)
{
	struct cmdrec_item a, b;

	return find_item(cap, first, &a) && find_item(cap, id_of(others), &b) && a.incident == 1 &&
	       b.incident == 1 && cap->devices[0]->info.incident.number == 1 && !rig_ended();
}

/* The disks of one host share its requests. */
static void strand(void)
{
	send_one();
	rq.disk = other_disk;
}

static void remove_disk(void)
{
	done_too_soon = rig_remove(disk) && !rig_written(0) && !rig_written(1);
}

static bool reuse_is_found(const struct cmdrec_capture *cap)
{
	return is(cap, first, CMDREC_UNKNOWN) && !done_too_soon && rig_slots_of(&rq) <= 1 &&
	       rig_complete(&rq);
}

/* With an argument, only the races that have it in their names. */
int main(int argc, char **argv)
{
	static const struct race races[] = {
		{ "of two closers, one records", send_one, complete, complete, closed_once },
		{ "a timeout mark does not foil a completion", send_one, complete, time_out,
		  closed_once },
		{ "nor land on the request's next command", send_one, time_out, complete_and_reuse,
		  mark_stayed_behind },
		{ "a request loses its slot, or keeps it", fill_table, issue, issue_other,
		  one_got_the_slot },
		{ "a takeover wins, or is counted", fill_table, issue_other, issue,
		  one_got_the_slot },
		{ "a slot's reader notices reuse", send_one, read_slot, reuse_for_another,
		  slot_copy_is_whole },
		{ "a ring's reader notices being lapped", write_one, read_cell, lap_that_cpu,
		  cell_copy_is_whole },
		{ "a lapped writer spoils nothing", send_one, complete, lap, history_is_whole },
		{ "nor as sequence numbers wrap", send_before_wrap, complete, lap,
		  history_is_whole },
		{ "two failures make one incident", fail_both, end_request, end_other_request,
		  one_incident },
		{ "a sweep leaves a reused request one slot", strand, remove_disk, issue,
		  reuse_is_found },
		{ "a sweep is not done while a probe has the device", strand, issue, remove_disk,
		  reuse_is_found },
	};

	for (size_t i = 0; i < COUNT(races); i++)
		if (argc < 2 || strstr(races[i].what, argv[1]))
			run(&races[i]);
	return tap_done();
}
