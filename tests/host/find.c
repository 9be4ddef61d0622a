// SPDX-License-Identifier: GPL-2.0-or-later
/* Going from what the kernel logged to a command: its sector, its device and its time. */
#include <errno.h>

#include "expect.h"

#define T (500 * SEC)

#define HARDWARE_ERROR_AT(lba) "f0 00 04 00 00 00 " lba " 0a 00 00 00 00 44 00"

static struct cmdrec_record *failed(struct synth *s, struct cmdrec_record *rec, const char *sense)
{
	synth_sense(rec, synth_fail(s, rec, CMDREC_ERROR, 1), sense);
	rec->error = EIO;
	return rec;
}

static void test_sectors(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);
	struct cmdrec_device_info forgotten = *sda;

	forgotten.id = 77;
	forgotten.block_size = 4096;
	failed(s, synth_cdb(s, sda, T, "12 00 00 00 24 00"), HARDWARE_ERROR_AT("05"))->cpu = 0;
	failed(s, synth_io(s, sda, CMDREC_OP_FLUSH, T + 1, MS, 0, 0), HARDWARE_ERROR_AT("00"));
	failed(s, synth_io(s, sda, CMDREC_OP_FLUSH, T + 2, MS, 0, 0), HARDWARE_ERROR_AT("63"));
	failed(s, synth_io(s, sda, CMDREC_OP_READ, T + 3, MS, 200, 8), HARDWARE_ERROR_AT("00"));
	failed(s, synth_cdb(s, sda, T + 4, "94 04 0 0 0 0 0 0 0 0 0 0 0 0 01 0"), "70 00 04");
	synth_io(s, sda, CMDREC_OP_FLUSH, T + 5, MS, 0, 0);
	synth_io(s, sda, CMDREC_OP_DISCARD, T + 6, MS, 100008, 8);
	synth_io(s, &forgotten, CMDREC_OP_READ, T + 7, MS, 1000, 1);

	expect_column(s, "--errors", "failing_lba", "null null 99 null null",
		      "the information field is an LBA only where it can be one");
	expect_column(
		s, "--sector 0", "time_ns", "500000000001 500000000002 500000000004",
		"sector 0 is what the kernel logs of a failed flush, or of a reset of all zones");
	expect_column(s, "--sector 99", "time_ns", "500000000002",
		      "the failing block finds a flush");
	expect_column(s, "--sector 8007", "lba", "1000",
		      "a forgotten disk's block size is deduced");
	expect_column(s, "--lba 100000+9", "lba", "100008", "an extent as the list writes it");
	expect_column(s, "--lba 100000+8", "lba", "", "ends before its count");
	expect_result(synth_run(s, "--lba 18446744073709551615+2"), CMDREC_USAGE, "100+8",
		      "and does not wrap");
	expect_column(s, "--op trim", "lba", "100008", "trim is a discard");
	synth_destroy(s);
}

static void test_controller(void)
{
	struct synth *s = synth_create();

	synth_nvme(s, "nvme0n1", 0);
	synth_nvme_controller(s, 1);
	synth_nvme_controller(s, 0);
	expect(s, "-d nvme0n1", "add -d nvme0\n",
	       "a namespace alone says how to add its controller");
	expect_not(s, "-d nvme0", "add -d", "and not once that is there");
	synth_destroy(s);
}

static void add_anchor(struct synth *s, uint64_t time_ns, int64_t off_ns)
{
	synth_copy(s, &(struct cmdrec_record){
			      .kind = CMDREC_KIND_ANCHOR,
			      .time_ns = time_ns,
			      .anchor = { SYNTH_WALL - SYNTH_NOW + time_ns + off_ns, time_ns } });
}

/* The clock read @off_ns more than it does now until 600 s, and a read is at @read_ns. */
static struct synth *stepped(int64_t off_ns, uint64_t read_ns)
{
	struct synth *s = synth_create();

	synth_io(s, synth_scsi(s, "sda", 2, 0), CMDREC_OP_READ, read_ns, MS, 1, 1);
	synth_ring(s, CMDREC_RING_CLOCK, 0);
	add_anchor(s, SEC, off_ns);
	add_anchor(s, 599 * SEC, off_ns);
	add_anchor(s, 600 * SEC, 0);
	return s;
}

static void test_clock_steps(void)
{
	struct synth *s = stepped(-90 * (int64_t)SEC, T);

	expect(s, "", "# the wall clock was stepped 90.0s forward at 03:13:20; earlier times are",
	       "a step of the clock is noted");
	expect(s, "--triage", "clock was stepped 90.0s forward", "in the triage too");
	expect(s, "--format json",
	       "\"clock_step\":{\"count\":1,\"after_ns\":599000000000,\"before_ns\":600000000000,"
	       "\"size_ns\":90000000000,\"forward\":true}",
	       "and in JSON");
	synth_destroy(s);
	s = stepped(SEC, T);
	expect(s, "", "1.00s back", "so is a leap second");
	synth_destroy(s);
	s = stepped(90 * SEC, 700 * SEC);
	expect_not(s, "", "stepped", "but not a step before all that is on record");
	synth_destroy(s);
	s = stepped(3 * MS, T);
	expect_not(s, "", "stepped", "nor jitter");
	synth_destroy(s);
}

int main(void)
{
	use_time_zone("UTC");
	test_sectors();
	test_controller();
	test_clock_steps();
	return tap_done();
}
