// SPDX-License-Identifier: GPL-2.0-or-later
/* One list from many rings: order, copies, the table, windows, links and incidents. */
#include "expect.h"

static struct synth *s;
static struct cmdrec_device_info *sda, *sdb;

static void start(void)
{
	if (s)
		synth_destroy(s);
	s = synth_create();
	sda = synth_scsi(s, "sda", 0, 0);
	sdb = synth_scsi(s, "sdb", 0, 1);
}

/* Its LBA is its second. */
static struct cmdrec_record *read_at(const struct cmdrec_device_info *device, uint64_t second)
{
	return synth_io(s, device, CMDREC_OP_READ, second * SEC, MS, second, 1);
}

static void test_order(void)
{
	struct cmdrec_capture *cap;
	size_t disordered = 0;

	start();
	for (uint32_t cpu = 0; cpu < 7; cpu++) {
		synth_ring(s, CMDREC_RING_CPU, cpu);
		for (uint64_t i = 0; i < 2000; i++)
			synth_io(s, sda, CMDREC_OP_READ, SEC + i * 7919 % 1000, 1, 0, 1)->cpu = 6 -
												cpu;
	}
	cap = synth_capture(s);
	for (size_t i = 0; i < cap->count; i++)
		disordered += cap->entries[i].time_ns != SEC + i / 7 ||
			      cmdrec_find(cap, (struct cmdrec_id){ SEC + i / 7, i % 7 }) !=
				      (ssize_t)i;
	tap_num(cap->count, 7000, "each command is listed once, though CPUs share a time");
	tap_num(disordered, 0, "in order of time and CPU");
	cmdrec_capture_free(cap);
}

static void test_table(void)
{
	struct cmdrec_record *rec;

	start();
	synth_ring(s, CMDREC_RING_TABLE, 0);
	read_at(sda, 10);
	rec = read_at(sda, 900);
	rec->seq |= CMDREC_SLOT_OWNED | CMDREC_SLOT_TIMED_OUT;
	rec->outcome = 15;
	rec->flags = CMDREC_F_SENSE | CMDREC_F_RETRIED;
	rec->error = 5;
	rec = read_at(sdb, 20);
	rec->seq = CMDREC_SLOT_ENDED;
	synth_fail(s, rec, CMDREC_ERROR, 0);
	read_at(synth_ata(s, "sdc", 1), 1001);
	synth_ring(s, CMDREC_RING_CPU, 0);
	read_at(sda, 10);
	expect_column(s, "", "outcome", "ok error in-flight in-flight",
		      "a ring's copy beats the table's");
	expect_column(s, "--in-flight", "latency_ns", "100000000000 0",
		      "what is in flight has its age");
	expect_column(s, "--in-flight", "timed_out", "true false", "and knows that it timed out");
	expect_column(s, "--in-flight", "errno", "null null", "but has no half-written result");
	expect_column(s, "--in-flight", "protocol", "scsi scsi", "nor a taskfile before libata's");
	s->info.cleared_ns = 950 * SEC;
	expect_column(s, "", "lba", "900 1001", "clear forgets all but what is in flight");
}

static void test_windows(void)
{
	start();
	s->info.device_depth = 256;
	read_at(sda, 100);
	expect(s, "", "since 03:03:21.000000, when recording began",
	       "unwrapped rings lack nothing");
	synth_ring(s, CMDREC_RING_CPU, 1)->head = 5000;
	synth_fail(s, read_at(sda, 300), CMDREC_ERROR, 1);
	read_at(sda, 400);
	expect(s, "", "history complete since 03:10:00.001000;",
	       "a wrapped ring is whole from the end of its oldest command without a detail");
	synth_ring(s, CMDREC_RING_HISTORY, sda->id)->head = 300;
	read_at(sda, 200);
	s->ring->head++;
	read_at(sda, 250);
	expect(s, "-d sda", "of sda complete since 03:06:40.001",
	       "a device's own ring reaches further");
	s->ring->skipped = 1;
	expect(s, "-d sda", "of sda complete since 03:07:30.001",
	       "as far as a hole that was skipped");
	expect(s, "-d sdb", "of sdb complete since 03:03:21.000", "a quiet device lacks nothing");
	sdb->flags |= CMDREC_DEV_NO_RINGS;
	expect_not(s, "-d sdb", "history of sdb", "unless it has no rings");
	sda->cleared_ns = 500 * SEC;
	expect(s, "", "of sda complete since 03:11:40.000000, when it was cleared",
	       "clear for one device");
	expect(s, "", "# none: nothing is recorded", "forgets its commands");
	s->info.losses[CMDREC_LOSS_RING] = 3;
	s->info.last_loss_ns = 600 * SEC;
	expect(s, "", "history complete since 03:13:20.000", "a lost record moves the window");
	expect(s, "", "# loss: 3 records", "and is counted");
	s->info.stopped_ns = 700 * SEC;
	expect(s, "--format json", "\"complete_until_ns\":700000000000",
	       "it ends when recording did");
	expect(s, "", "# recording is off since 03:15:00", "which the heading says");
}

static void test_incidents(void)
{
	struct cmdrec_record *hung;

	start();
	read_at(sda, 100)->flags |= CMDREC_F_BAD;
	synth_fail(s, read_at(sda, 105), CMDREC_ERROR, 4);
	read_at(sda, 106);
	read_at(sda, 114)->flags |= CMDREC_F_BAD;
	read_at(sda, 200)->flags |= CMDREC_F_BAD;
	hung = read_at(sda, 300);
	synth_fail(s, hung, CMDREC_TIMEOUT, 6);
	synth_event(s, sda, CMDREC_EV_LUN_RESET, 360 * SEC, hung)->flags |= CMDREC_F_BAD;
	sda->incident = (union cmdrec_incident_state){ .number = 6, .end_ms = 360000 };
	synth_ring(s, CMDREC_RING_TABLE, 0);
	read_at(sda, 900);
	expect_column(s, "", "incident", "1-4 1-4 null 1-4 null 1-6 1-6 1-7",
		      "a bad record takes its neighbours' incident, and none where nothing tells");
	expect_column(s, "-n 3", "inferred", "[] [\"incident\"] [\"incident\"]",
		      "marked as inferred");
}

static void test_retries(void)
{
	struct cmdrec_record *first;

	start();
	first = read_at(sda, 10);
	first->flags |= CMDREC_F_RETRIED;
	synth_fail(s, first, CMDREC_ERROR, 1)->next_ns = 12 * SEC;
	read_at(sda, 11);
	read_at(sda, 12)->retry = 1;
	expect_column(s, "", "retry_of", "null null 10000000000-0",
		      "a retry names what it repeats");
	expect(s, "", "error, retried", "text says that one followed");
	expect(s, "", "ok (retry 1)", "and which it is");
}

static void test_failing_lba(void)
{
	struct cmdrec_detail *detail;
	struct cmdrec_record *rec;

	start();
	rec = read_at(sda, 10);
	detail = synth_fail(s, rec, CMDREC_ERROR, 1);
	synth_sense(rec, detail, "f1 00 03 00 00 12 34 0a 00 00 00 00 0c 00");
	expect(s, "", "Write error at 4660, deferred from an earlier command",
	       "a deferred error is not put down to the command that was told of it");
	detail->sense[0] = 0xf0;
	expect_not(s, "", "deferred", "a current one is");
	rec = read_at(synth_ata(s, "sdc", 1), 20);
	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 20);
	rec->flags |= CMDREC_F_NO_STATUS;
	expect(s, "-d sdc", "error at 20, ATA ", "ATA registers alone name an error and its place");
}

static void test_nvme(void)
{
	struct cmdrec_device_info *a, *b, *controller;
	struct cmdrec_detail *detail;
	struct cmdrec_record *rec;

	start();
	a = synth_nvme(s, "nvme0n1", 0);
	b = synth_nvme(s, "nvme0n1", 1);
	controller = synth_nvme_controller(s, 0);
	strcpy(a->path_name, "nvme0c0n1");
	strcpy(b->path_name, "nvme0c1n1");
	strcpy(b->wwid, a->wwid);
	rec = read_at(a, 10);
	rec->latency_ns = 31 * SEC;
	rec->nvme.id = 0x7009;
	rec->flags |= CMDREC_F_FAILOVER;
	synth_fail(s, rec, CMDREC_TIMEOUT, 1);
	synth_io(s, b, CMDREC_OP_READ, 20 * SEC, MS, 10, 1);
	rec = synth_admin(s, controller, 40 * SEC, 0x08, 0x70090001);
	detail = synth_detail(s, rec);
	detail->has_result = 1;
	detail->result = 1;
	synth_io(s, b, CMDREC_OP_WRITE, 42 * SEC, MS, 10, 1);
	synth_io(s, b, CMDREC_OP_READ, 43 * SEC, MS, 10, 1);
	synth_io(s, b, CMDREC_OP_READ, 44 * SEC, MS, 10, 1);
	expect_column(s, "-d nvme0c1n1", "retry_of", "null null 10000000000-0 null",
		      "after a failover, the next such I/O on another path is the retry");
	expect(s, "", "nvme0c1n1 Read 10+1 1.00ms postgres[4211] ok (after failover?)",
	       "text names the path, and marks the guess");
	expect_column(s, "-d nvme0c0n1", "cause", "null 10000000000-0",
		      "an Abort goes with its victim");
	expect(s, "", "ok, aborted nothing, for Read 10+1 on nvme0c0n1", "and says what it did");
	expect_column(s, "--tag 0x7009", "lba", "10", "--tag takes a command id");
}

static void test_devices(void)
{
	struct cmdrec_device_info *port, gone;

	start();
	port = synth_ata_port(s, 3);
	synth_ata(s, "sdc", 3)->first_ns = 100 * SEC;
	synth_taskfile(s, port, 10 * SEC, "ec/00:00:00:00:00/00:00:00:00:00/a0");
	synth_taskfile(s, port, 99 * SEC, "ec/00:00:00:00:00/00:00:00:00:00/a0");
	synth_taskfile(s, port, 99 * SEC + 1, "ec/00:00:00:00:00/00:00:00:00:00/b0")->queue = 1;
	gone = *sda;
	gone.id = 77;
	read_at(&gone, 200);
	expect_column(
		s, "", "device", "ata3 sdc ata3 #77",
		"libata's first commands go to the disk that followed; a lost device has a stand-in");
	expect(s, "-d sdc", "sdc? IDENTIFY DEVICE", "text marks the inference");
}

static void test_clocks(void)
{
	struct cmdrec_record anchor = { .time_ns = 50 * SEC, .kind = CMDREC_KIND_ANCHOR };

	start();
	anchor.anchor = (struct cmdrec_anchor){ 5 * SEC, 49 * SEC };
	synth_copy(s, &anchor);
	read_at(sda, 60);
	read_at(sda, 900);
	s->info.clocks.dmesg_ns = 800 * SEC;
	expect_column(s, "", "dmesg_ns", "59000000000 700000000000",
		      "dmesg's time is by the nearest anchor");
	expect_column(s, "--since 58.5 --until [59.5]", "lba", "60", "and selects");
	expect(s, "", "03:04:20.000000 sda", "wall time is by the capture's own");
	expect(s, "--clock dmesg", " 59.000000 sda", "--clock dmesg");
	expect(s, "--clock relative", " -940.000000 sda", "--clock relative");
	use_time_zone("XXX+3:10");
	expect(s, "", "# 2026-02-28\n 23:54:20.000000 sda", "another day is announced");
	expect(s, "", "# 2026-03-01\n 00:08:20.000000 sda", "and so is midnight");
}

int main(void)
{
	use_time_zone("UTC");
	test_order();
	test_table();
	test_windows();
	test_incidents();
	test_retries();
	test_failing_lba();
	test_nvme();
	test_devices();
	test_clocks();
	synth_destroy(s);
	return tap_done();
}
