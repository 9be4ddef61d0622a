// SPDX-License-Identifier: GPL-2.0-or-later
/* Two captures of one boot become one that claims no more than they do together. */
#include "capture/join.h"
#include "expect.h"

static struct synth *early, *late;
static struct cmdrec_device_info *early_sda, *late_sda;
static struct cmdrec_capture *cap;

/* The first is taken at 500 s, and the second at 1000 s. */
static void start(void)
{
	if (early) {
		synth_destroy(early);
		synth_destroy(late);
	}
	early = synth_create();
	late = synth_create();
	early->info.time_ns = 500 * SEC;
	early->info.clocks.wall_ns = SYNTH_WALL - 500 * SEC;
	early->info.device_depth = late->info.device_depth = 0;
	early_sda = synth_scsi(early, "sda", 0, 0);
	late_sda = synth_scsi(late, "sda", 0, 0);
}

static struct cmdrec_record *add_read(struct synth *s, uint64_t second)
{
	return synth_io(s, s == early ? early_sda : late_sda, CMDREC_OP_READ, second * SEC, MS,
			second, 1);
}

/* The later capture's ring has wrapped, and begins with a read at @second. */
static void wrap_at(uint64_t second)
{
	synth_ring(late, CMDREC_RING_CPU, 0)->head = 100;
	add_read(late, second);
}

static void join(unsigned int redacted)
{
	struct cmdrec_joiner *joiner = cmdrec_joiner_create();

	for (unsigned int i = 0; i < 2; i++) {
		struct cmdrec_capture *part = synth_capture(i ? late : early);

		if (redacted >> i & 1)
			cmdrec_redact(part, CMDREC_REDACT_ALL);
		cmdrec_joiner_add(joiner, part);
		cmdrec_capture_free(part);
	}
	cmdrec_capture_free(cap);
	cap = cmdrec_joiner_finish(joiner);
}

static struct cmdrec_item item_at(size_t index)
{
	struct cmdrec_item item;

	cmdrec_decode(cap, index, &item);
	return item;
}

static void test_windows(void)
{
	start();
	add_read(early, 100);
	add_read(early, 400);
	wrap_at(400);
	add_read(late, 900);
	join(0);
	tap_num(cap->count, 3, "a record that both have is there once");
	tap_num(cap->since_ns, 1 * SEC, "windows that overlap become one");
	tap_num(cap->devices[0]->complete_ns, 1 * SEC, "for the device too");
	tap_num(cap->until_ns, SYNTH_NOW, "up to the later capture");

	early->info.flags |= CMDREC_INFO_SELECTED;
	join(0);
	tap_num(cap->since_ns, 400 * SEC + MS, "an earlier selection adds nothing to the window");
	tap_ok(!(cap->info.flags & CMDREC_INFO_SELECTED), "and takes nothing from it");
	early->info.flags = 0;
	late->info.flags |= CMDREC_INFO_SELECTED;
	join(0);
	tap_ok(cap->info.flags & CMDREC_INFO_SELECTED, "a later one makes the whole a selection");
	late->info.flags = CMDREC_INFO_BRIEF;
	join(0);
	tap_num(cap->since_ns, CMDREC_NEVER, "a later capture with no history leaves no window");

	start();
	add_read(early, 100);
	wrap_at(600);
	join(0);
	tap_num(cap->count, 2, "across a gap, the records are kept");
	tap_num(cap->since_ns, 600 * SEC + MS, "but the gap is not complete");
	tap_num(cap->devices[0]->complete_ns, 600 * SEC + MS, "nor for the device");

	start();
	add_read(early, 100);
	late->info.cleared_ns = 700 * SEC;
	add_read(late, 800);
	join(0);
	tap_num(cap->count, 2, "what was saved before a clearing is kept");
	tap_num(cap->since_ns, 700 * SEC, "and the window begins at the clearing");
}

static void hang_at(struct synth *s, uint64_t second)
{
	synth_ring(s, CMDREC_RING_TABLE, 0);
	add_read(s, second);
}

static void test_in_flight(void)
{
	struct cmdrec_record *rec;

	start();
	hang_at(early, 450);
	rec = add_read(late, 450);
	synth_fill_medium_error(rec, synth_fail(late, rec, CMDREC_ERROR, 1), 450);
	join(0);
	tap_ok(cap->count == 1 && item_at(0).outcome == CMDREC_ERROR && item_at(0).detail,
	       "a command in flight takes its end from the later capture");

	start();
	hang_at(early, 450);
	hang_at(late, 450);
	join(0);
	tap_num(item_at(0).outcome, CMDREC_IN_FLIGHT, "one that hangs in both still hangs");
	tap_num(item_at(0).latency_ns, 550 * SEC, "for all that time");

	start();
	hang_at(early, 450);
	synth_io(early, early_sda, CMDREC_OP_READ, 500 * SEC - MS, 0, 0, 1);
	wrap_at(600);
	join(0);
	tap_ok(item_at(0).outcome == CMDREC_UNKNOWN && !item_at(0).has_latency,
	       "one that ended in a gap has an unknown end");
	tap_ok(item_at(0).bad, "and stays bad if it was slow already");
	tap_ok(item_at(1).outcome == CMDREC_UNKNOWN && !item_at(1).bad, "but does not become so");
}

static void test_the_rest(void)
{
	struct cmdrec_record *rec;

	start();
	rec = add_read(early, 100);
	synth_fill_medium_error(rec, synth_fail(early, rec, CMDREC_ERROR, 1), 100);
	synth_copy(late, rec);
	synth_scsi(early, "sdb", 0, 1);
	synth_log(early, 100 * SEC, 3, "sd 0:0:0:0: [sda] Unrecovered read error");
	synth_log(late, 100 * SEC, 3, "sd 0:0:0:0: [sda] Unrecovered read error");
	synth_log(late, 900 * SEC, 3, "sd 0:0:0:0: [sda] Unrecovered read error");
	join(0);
	tap_ok(item_at(0).detail, "sense data that only the earlier has is kept");
	tap_num(cap->log.count, 2, "a line of the log that both have is there once");
	tap_ok(cap->devices[1]->info.removed_ns, "a disk that the later has forgotten is gone");

	join(2);
	tap_str(cap->devices[0]->serial, "SERIAL1", "a later redacted copy hides no serial");
	tap_str(item_at(0).comm, "postgres", "nor a process");
	tap_ok(!(cap->info.flags & CMDREC_INFO_REDACTED),
	       "and the whole does not pass for redacted");
	join(3);
	tap_ok(cap->info.flags & CMDREC_INFO_REDACTED, "unless both are");
}

int main(void)
{
	test_windows();
	test_in_flight();
	test_the_rest();
	cmdrec_capture_free(cap);
	synth_destroy(early);
	synth_destroy(late);
	return tap_done();
}
