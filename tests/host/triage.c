// SPDX-License-Identifier: GPL-2.0-or-later
/* The triage picks the right first failure, says only what it knows, and fits one screen. */
#include <errno.h>

#include "triage.h"

static void test_healthy(void)
{
	start();
	triage("a healthy machine", "--triage");
	says("NOTHING WRONG");
	says("IN FLIGHT      none");
	says("HEALTHY        sda, sdb");
	tap_ok(strstr(synth_run(s, "--triage --format json")->text, "\"first_failure\":null"),
	       "its first failure is null");
	tap_num(synth_run(s, "--check")->status, CMDREC_DONE, "--check passes");
}

static void test_doubts(void)
{
	start();
	triage("a filtered view", "--triage --op write");
	says("CANNOT TELL");
	says("filtered");
	omits("HEALTHY");

	s->info.stopped_ns = 900 * SEC;
	s->info.losses[CMDREC_LOSS_SLOT] = 3;
	triage("a stopped recorder", "--triage");
	says("Recording has been off since 03:18:20");
	says("IN FLIGHT      not known");
	says("Losses: slot 3");

	start();
	s->hooks[s->hook_count++] = (struct cmdrec_hook_info){ "scsi_eh", .optional = 1,
							       .state = CMDREC_HOOK_MISSING };
	triage("an optional hook that is missing", "--triage");
	says("NOTHING WRONG");
	says("what is seen by scsi_eh (the hook could not attach)");
	s->hooks[0].optional = 0;
	triage("a required one", "--triage");
	says("CANNOT TELL");

	start();
	s->info.cleared_ns = SYNTH_NOW - 5 * SEC;
	read_at(sda, SYNTH_NOW - SEC, MS);
	triage("a history just cleared", "--triage");
	says("too short");
	omits("NOTHING WRONG");

	start();
	sda->incident = (union cmdrec_incident_state){ .number = 1, .end_ms = T / MS };
	triage("an incident with no records", "--triage");
	says("sda at 03:11:40");
	says("HEALTHY        sdb");
	tap_num(synth_run(s, "--check")->status, CMDREC_TROUBLE, "--check believes the count");
	tap_num(synth_run(s, "--check -d sdb")->status, CMDREC_DONE, "but not for another disk");
	sda->cleared_ns = T + SEC;
	tap_num(synth_run(s, "--check")->status, CMDREC_DONE, "nor once it is cleared");
	triage("a cleared disk", "--triage");
	says("CLEARED        sda at 03:11:41");
}

static void test_damaged(void)
{
	size_t size;
	void *bytes;

	start();
	bytes = synth_bytes(s, &size);
	tap_ok(strstr(synth_run_bytes(bytes, size - 8, "--triage")->text, "damaged or cut"),
	       "a cut capture is said to be");
	free(bytes);
	medium_error(sda, T, 1);
	bytes = synth_bytes(s, &size);
	tap_num(synth_run_bytes(bytes, size - 8, "--check")->status, CMDREC_TROUBLE,
		"trouble comes before damage in the exit status");
	free(bytes);
}

static void test_medium_error(void)
{
	struct cmdrec_record *smart;

	start();
	for (int i = 1; i <= 100; i++)
		read_at(sda, T - i * MS * 10, i == 50 ? 4 * MS : MS);
	smart = synth_cdb(s, sda, T - 2 * SEC, "85 08 0e 00 d0 00 01 00 00 00 4f 00 c2 00 b0 00");
	smart->flags = CMDREC_F_MANAGEMENT;
	strcpy(smart->comm, "smartd");
	synth_io(s, sda, CMDREC_OP_OTHER, T - 1500 * MS, MS, 0, 0);
	first_is(medium_error(sda, T, 1), "a medium error");
	triage("a medium error", "--triage");
	says("FIRST FAILURE  03:11:40.000  sda (2:0:0:0");
	says("READ(10) 4660+8 by postgres[4211], after 900ms");
	says("at 4660 -> ENODATA The request failed.");
	says("64 commands, all ok, slowest 4.00ms");
	says("SMART READ DATA] by smartd");
	says("HEALTHY        sdb");
	tap_num(synth_run(s, "--check")->status, CMDREC_TROUBLE, "--check fails");
	tap_num(synth_run(s, "--check --since 1m")->status, CMDREC_DONE, "but not since then");
}

static void test_lead_up(void)
{
	start();
	medium_error(sda, T, 1);
	medium_error(sda, T + 5 * SEC, 1);
	triage("a selection that begins inside an incident", "--triage --since 502");
	says("1 command, 1 failed or slow");

	start();
	read_at(sda, SYNTH_NOW - 990 * MS, MS)->outcome = CMDREC_UNKNOWN;
	read_at(sda, SYNTH_NOW - 980 * MS, 2 * MS)->outcome = CMDREC_REQUEUED;
	medium_error(sda, SYNTH_NOW - 950 * MS, 1);
	synth_ring(s, CMDREC_RING_TABLE, 0);
	read_at(sda, SYNTH_NOW - 960 * MS, 0);
	triage("an error that overtook other commands", "--triage");
	says("1 harmlessly refused or requeued, 2 with no known result, slowest 2.00ms");
}

static void test_what_followed(void)
{
	struct cmdrec_record *inquiry;

	start();
	inquiry = ends(synth_cdb(s, sda, T, "12 00 00 00 24 00"), CMDREC_TIMEOUT);
	inquiry->flags |= CMDREC_F_MANAGEMENT;
	inquiry->error = EIO;
	medium_error(sda, T + SEC, 1);
	step(sdb, CMDREC_EV_OFFLINE, T + 2 * SEC, CMDREC_OK);
	triage("a failed INQUIRY, a failed read, and a disk set offline", "--triage");
	says("I/O ERROR      03:11:41.000  sda");
	says("sdb, 03:11:42: went offline");

	start();
	step(sdb, CMDREC_EV_HOST_RESET, T, CMDREC_OK);
	medium_error(sdb, T + 20 * SEC, 2);
	step(sdb, CMDREC_EV_HOST_RESET, T + 40 * SEC, CMDREC_OK)->event.incident = 3;
	triage("a neighbour's resets", "--triage -d sda");
	says("LATEST         03:12:20.000  sdb");
	omits("left no record");
}

static void test_culprit(void)
{
	struct cmdrec_record *reset;

	start();
	ends(read_at(sdb, T, 2 * SEC), CMDREC_ABORTED);
	reset = step(sda, CMDREC_EV_HOST_RESET, T + SEC, CMDREC_OK);
	first_is(reset, "a reset comes before what it aborted");
	ends(read_at(sda, T + MS, 1500 * MS), CMDREC_OK);
	first_is(medium_error(sda, T + 2 * MS, 1), "a failure comes before what it delayed");

	start();
	first_is(ends(read_at(sda, T, 2 * SEC), CMDREC_OK), "a slow command can be first");
	medium_error(sda, T + 5 * SEC, 1);
	triage("a slow command, then an error", "--triage");
	says("The request succeeded");
	says("I/O ERROR      03:11:45.000  sda");
}

static void test_timeouts(void)
{
	struct cmdrec_record *oldest;
	struct cmdrec_detail *detail;

	start();
	read_at(sda, T - SEC, MS);
	oldest = read_at(sda, T, 31 * SEC);
	detail = synth_fail(s, oldest, CMDREC_TIMEOUT, 1);
	oldest->flags |= CMDREC_F_RETRIED;
	detail->next_ns = read_at(sda, T + 45 * SEC, MS)->time_ns;
	for (int i = 1; i <= 11; i++)
		ends(read_at(sda, T + i * MS, 31 * SEC), CMDREC_TIMEOUT);
	step(sda, CMDREC_EV_TIMEOUT, T + 30 * SEC, CMDREC_OK);
	step(sda, CMDREC_EV_ABORT, T + 31 * SEC, CMDREC_OK);
	step(sda, CMDREC_EV_ABORT, T + 32 * SEC, CMDREC_ERROR);
	step(sda, CMDREC_EV_LUN_RESET, T + 33 * SEC, CMDREC_ERROR);
	step(sda, CMDREC_EV_OFFLINE, T + 46 * SEC, CMDREC_OK);
	first_is(oldest, "of a dozen timeouts, the oldest");
	triage("a dozen timeouts", "--triage");
	says("Retried once; the request succeeded");
	says("11 later commands waited too; last success at 03:11:39.001");
	says("12 timeouts, 2 aborts (1 failed), 1 LUN reset (failed), went offline");
	says("OFFLINE        sda at 03:12:26");
	omits("TOGETHER");
	medium_error(sdb, T + SEC, 1);
	triage("two disks at once", "--triage");
	says("First: Medium Error");
	says("2 of 2 devices behind host2 failed within 1.00s");
}

static void test_gap(void)
{
	start();
	medium_error(sda, T, 1);
	medium_error(sda, T + 10900 * MS, 2);
	triage("errors a gap apart, however they are numbered", "--triage");
	says("sda, 03:11:40 for 11.8s: 2 errors");
	omits("LATEST");
	medium_error(sda, T + 21801 * MS, 3);
	triage("an error just past the gap", "--triage");
	says("LATEST         03:12:01.801");
}

static void test_nvme_abort(void)
{
	struct cmdrec_device_info *disk;
	struct cmdrec_detail *detail;
	struct cmdrec_record *abort;

	start();
	disk = synth_nvme(s, "nvme0n1", 0);
	ends(read_at(disk, T, 31 * SEC), CMDREC_TIMEOUT);
	read_at(disk, T + SEC, MS);
	read_at(disk, T + 2 * SEC, MS);
	abort = synth_admin(s, synth_nvme_controller(s, 0), T + 30 * SEC, 0x08, 0);
	abort->flags |= CMDREC_F_RECOVERY;
	detail = synth_fail(s, abort, CMDREC_OK, 1);
	detail->has_result = 1;
	triage("one command that hung alone", "--triage");
	says("Meanwhile 2 others succeeded.");
	says("1 abort (ok)");
	detail->result = 1;
	triage("an Abort that aborted nothing", "--triage");
	says("1 abort (failed)");
}

static void test_paths(void)
{
	start();
	medium_error(sda, T, 1);
	read_at(sda, T + SEC, MS);
	triage("a read repeated on its own path", "--triage");
	omits("another path");

	start();
	memcpy(sdb->wwid, sda->wwid, sizeof(sdb->wwid));
	medium_error(sda, T, 1);
	read_at(sdb, T + SEC, MS);
	synth_nvme(s, "nvme0n1", 0);
	synth_nvme(s, "nvme1n1", 1);
	step(synth_nvme_controller(s, 0), CMDREC_EV_CONTROLLER_RESET, T + 2 * SEC, CMDREC_OK);
	triage("two paths and a controller reset", "--triage");
	says("then succeeded on sdb, another path (inferred)");
	says("HEALTHY        sdb, nvme1n1");
}

static void test_in_flight(void)
{
	start();
	synth_ring(s, CMDREC_RING_TABLE, 0);
	read_at(sdb, SYNTH_NOW - 3 * MS, 0);
	triage("a young command", "--triage");
	says("NOTHING WRONG");
	says("1 command on 1 device, none stuck");
	first_is(read_at(sda, SYNTH_NOW - 94 * SEC, 0), "a stuck command can be first");
	triage("a stuck command", "--triage");
	says("IN FLIGHT      sda: READ(10) 4660+8 by postgres[4211], 94.0s old");
	tap_num(synth_run(s, "--check --since 10s")->status, CMDREC_TROUBLE, "it is trouble now");
}

static void test_old_storm(void)
{
	const uint64_t days = 3 * 86400 * SEC;

	start();
	s->info.time_ns += days;
	s->info.clocks.wall_ns += days;
	synth_ring(s, CMDREC_RING_CPU, 1)->head = 50000;
	read_at(sdb, days, MS);
	synth_ring(s, CMDREC_RING_FIRST, sda->id);
	medium_error(sda, T, 1);
	synth_ring(s, CMDREC_RING_BAD, sda->id)->head = 9000;
	medium_error(sda, T + 3600 * SEC, 1);
	medium_error(sda, days + T, 5);
	triage("an old storm whose middle is gone", "--triage");
	says("FIRST FAILURE  03:11:40.000");
	says("EARLIER        sda, 2026-03-01 03:11:40 for 1h00m");
	says("at least 2 errors");
	says("3 more incidents left no record");
}

static void test_times(void)
{
	start();
	s->info.started_ns = 2 * SEC;
	triage("a time before the recording", "--triage --until 1");
	says("CANNOT TELL");
	says("outside the recording");
	triage("a time after the capture", "--triage --since 2000");
	says("CANNOT TELL");
	omits("HEALTHY");

	sda->complete_ns = 400 * SEC;
	sda->incident = (union cmdrec_incident_state){ .number = 9, .end_ms = 450900 };
	medium_error(sda, 100 * SEC, 1);
	medium_error(sda, 450 * SEC, 9);
	triage("a time whose incidents are gone", "--triage --since 150 --until 350");
	says("CANNOT TELL");
	says("overwritten");
	triage("that time on another disk", "--triage --since 150 --until 350 -d sdb");
	says("NOTHING WRONG");
	triage("a time before the first", "--triage --until 90");
	says("NOTHING WRONG");
	triage("a time of complete history", "--triage --since 410 --until 440");
	says("NOTHING WRONG");

	step(sdb, CMDREC_EV_OFFLINE, T, CMDREC_OK);
	triage("a disk that went offline earlier", "--triage --since 1ms");
	says("OFFLINE        sdb");
	omits("sda, sdb");
	triage("a disk that went offline later", "--triage --until 90");
	omits("OFFLINE");
}

static void test_crowd(void)
{
	start();
	sdb->removed_ns = T;
	s->info.flags = CMDREC_INFO_DUMP;
	s->info.losses[CMDREC_LOSS_DUMP] = 7;
	for (int i = 0; i < 300; i++) {
		char name[16];
		struct cmdrec_device_info *disk;

		sprintf(name, "sdx%d", i);
		disk = synth_scsi(s, name, 7, i);
		memset(disk->model, 'M', sizeof(disk->model));
		memset(disk->serial, '\033', sizeof(disk->serial));
		if (i >= 200)
			continue;
		synth_ring(s, CMDREC_RING_BAD, disk->id);
		for (int j = 0; j < 20; j++)
			medium_error(disk, (j + 1) * 40 * SEC + i * MS, j + 1);
		synth_ring(s, CMDREC_RING_TABLE, 0);
		read_at(disk, 900 * SEC + i, 0);
	}
	triage("4,000 incidents on 200 disks", "--triage");
	says("200 of 300 devices behind host7 failed within 199ms");
	says("REMOVED        sdb");
	omits("\033");
	tap_ok(strstr(synth_run(s, "--triage -v")->text, "sdx299"), "-v leaves nothing out");
}

int main(void)
{
	setenv("TZ", "UTC", 1);
	test_healthy();
	test_doubts();
	test_damaged();
	test_medium_error();
	test_lead_up();
	test_what_followed();
	test_culprit();
	test_timeouts();
	test_gap();
	test_nvme_abort();
	test_paths();
	test_in_flight();
	test_old_storm();
	test_times();
	test_crowd();
	synth_destroy(s);
	return tap_done();
}
