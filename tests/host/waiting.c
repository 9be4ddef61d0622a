// SPDX-License-Identifier: GPL-2.0-or-later
/* I/O that waits, in the list and the formats: requests' own times, loops, stalls and other disks. */
#include <errno.h>

#include "expect.h"

#define T (500 * SEC)

static size_t count_in(const struct synth_result *result, const char *text)
{
	size_t count = 0;

	for (const char *at = result->text; (at = strstr(at, text)); at++)
		count++;
	return count;
}

/* What --format bin saves gives the same as the capture that it was saved from. */
static void expect_saved_alike(const struct synth *s, const char *args, const char *what)
{
	char *direct = strdup(synth_run(s, args)->text);
	const struct synth_result *saved = synth_run(s, "--format bin");

	tap_str(synth_run_bytes(saved->text, saved->size, args)->text, direct, what);
	free(direct);
}

/* A write that a lost link holds for 14 s, and one that fails 30 s after its last attempt. */
static void test_request_times(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);
	struct cmdrec_record *rec;

	synth_watch(s);
	rec = synth_io(s, sda, CMDREC_OP_READ, T, MS, 100, 8);
	synth_cell(rec)->tail = (struct cmdrec_tail){ 20 * US, CMDREC_RQ_READAHEAD };
	rec = synth_io(s, sda, CMDREC_OP_WRITE, T + SEC, 8 * MS, 200, 8);
	synth_cell(rec)->tail = (struct cmdrec_tail){ 14 * SEC, CMDREC_RQ_SYNC | CMDREC_RQ_FUA };
	rec = synth_io(s, sda, CMDREC_OP_WRITE, SYNTH_NOW - 35 * SEC, MS, 300, 8);
	synth_cell(synth_fail(s, rec, CMDREC_ERROR, 1))->detail_tail.ended_us = 30 * SEC / US;
	rec->error = EIO;
	synth_ring(s, CMDREC_RING_TABLE, 0);
	rec = synth_io(s, sda, CMDREC_OP_READ, SYNTH_NOW - 20 * SEC, MS, 400, 8);
	rec->outcome = CMDREC_REQUEUED;
	rec->slot_state = CMDREC_SLOT_RETRYING;

	expect_column(s, "", "wait_ns", "20000 14000000000 null null", "a wait, where it is known");
	expect_column(s, "", "request_end_ns", "500001000000 501008000000 995001000000 null",
		      "a request ends with its last attempt, later, or not yet");
	expect(s, "--format json", "\"flags\":[\"sync\",\"fua\"]", "a request's flags");
	expect(s, "-v", "readahead, waited 20us", "-v has them, and any wait");
	expect(s, "", "ok (waited 14.0s)\n", "the list remarks on a long wait");
	expect_not(s, "", "waited 20us", "and not on a short one");
	expect(s, "--waited 1us", "(waited 20us)", "unless it was asked about");
	expect(s, "", "EIO (its request failed 30.0s later)", "and on a late failure");
	expect_column(s, "--waited 1s", "lba", "200", "--waited");
	expect_column(s, "--waited 14s", "lba", "", "is for longer waits only");
	expect_column(s, "--slower 1s", "lba", "", "--slower does not count the wait");
	expect_column(s, "--since 10s", "lba", "300", "--since keeps a request that failed in it");
	expect_column(s, "--since 4s", "lba", "", "and not one that failed before");
	tap_num(synth_run(s, "--check --since 10s")->status, CMDREC_TROUBLE, "so --check sees it");
	expect(s, "--stats", "Wait before issue 2 7.00s 20us 14.0s 14.0s 14.0s 14.0s",
	       "--stats has the waits that are known");
	expect(s, "--stats --format json --op read", "\"wait_ns\":{\"min\":20000,\"mean\":20000,",
	       "in JSON too");
	expect_saved_alike(s, "--format json", "a saved capture keeps all of this");
	synth_destroy(s);
}

static void test_first_release(void)
{
	struct synth *s = synth_create();

	synth_io(s, synth_scsi(s, "sda", 2, 0), CMDREC_OP_READ, T, MS, 100, 8);
	expect(s, "--format json", "\"wait_ns\":null,\"request_end_ns\":null,\"flags\":null",
	       "what release 1.0 did not record is null");
	expect(s, "--format json", "\"partitions\":null,\"watched\":null", "for a device too");
	expect_not(s, "--stats", "Wait", "and has no figures");
	synth_destroy(s);
}

static void test_loops(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);
	char want[64];

	/* Two requests for the same blocks, told apart only by when they were submitted. */
	synth_requeue_loop(s, sda, T, 100 * MS, 1801, 4660);
	synth_requeue_loop(s, sda, T + SEC + 1, 100 * MS, 11, 4660);
	synth_requeue_loop(s, sda, T + 200 * SEC, MS, 3, 77);

	expect(s, "", "requeued, Busy (1800 attempts in 180s)\n", "a loop is one line");
	expect(s, "", "requeued, Busy (10 attempts in 1.00s)\n", "and so is one inside it");
	expect(s, "", "ok (sent again) (waited 180s)\n", "its end has a line of its own");
	tap_num(count_in(synth_run(s, "--lba 4660"), "READ(10)"), 4, "with nothing else");
	tap_num(count_in(synth_run(s, "--lba 77"), "READ(10)"), 3, "two repeats are not folded");
	tap_num(count_in(synth_run(s, "--lba 4660 -v"), "READ(10)"), 10,
		"-v has all that was kept");
	expect(s, "-v", "(after 1796 more requeued, not kept)", "and says what was not");
	expect(s, "--waited 1m", "(after 1796 more requeued, not kept)", "as does a selection");
	expect_column(s, "--lba 4660", "skipped", "0 0 0 0 0 0 0 0 6 1796", "JSON does not fold");
	snprintf(want, sizeof(want), "%llu-0", T + 300 * MS);
	expect_column(s, "--waited 1m", "retry_of", want, "the link crosses the gap");
	expect_column(s, "--waited 1m", "inferred", "[\"retry_of\"]", "and is marked as inferred");
	expect(s, "--stats --format json", "\"count\":1815,\"errors\":0,\"bytes\":12288,",
	       "--stats counts every attempt");
	expect(s, "--stats --format json", "\"requeued\":1812,", "by its outcome");
	tap_num(count_in(synth_run(s, "--format fio"), " read "), 3,
		"fio repeats each request once");
	tap_num(synth_run(s, "--format fio --waited 1m")->status, CMDREC_USAGE,
		"and never takes a repeat for a request");
	expect_saved_alike(s, "", "a saved capture folds alike");
	synth_destroy(s);
}

/* The table is read before the rings, so it may hold an attempt that the last one counts again. */
static void test_loop_caught_in_flight(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);
	struct cmdrec_record *rec;

	synth_requeue_loop(s, sda, T, MS, 101, 4660);
	synth_ring(s, CMDREC_RING_TABLE, 0);
	rec = synth_io(s, sda, CMDREC_OP_READ, T + 50 * MS, 0, 4660, 8);
	synth_cell(rec)->tail = (struct cmdrec_tail){ 10 * US + 50 * MS, CMDREC_RQ_REPEAT };
	synth_cell(synth_detail(s, rec))->detail_tail =
		(struct cmdrec_detail_tail){ 0, 46, CMDREC_REQUEUED };
	expect_column(s, "", "skipped", "0 0 0 0 46 49", "no attempt is counted twice");
	expect(s, "--stats --format json", "\"count\":101,", "so the count is that of the loop");
	expect_saved_alike(s, "--format json", "nor after it is saved");
	synth_destroy(s);
}

static void test_events(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0),
				  *usb = synth_scsi(s, "sdb", 3, 0);
	struct cmdrec_device_info *map = synth_dm(s, "dm-0", "mpatha"), *md = synth_md(s, "md0");
	struct cmdrec_device_info *controller = synth_nvme_controller(s, 0);
	struct cmdrec_record *lost;

	md->block_size = 4096;
	synth_target(sda, "iscsi", "192.0.2.1:3260", "iqn.2026-01.example:a");
	synth_target(usb, "usb", "", "2-1.4");
	synth_target(controller, "tcp", "192.0.2.2:4420", "nqn.2026-01.example:b");
	synth_event(s, sda, CMDREC_EV_BLOCKED, T, NULL)->event.reason = CMDREC_REASON_BLOCKED;
	synth_stall(s, sda, CMDREC_REASON_BLOCKED, T + SEC, 100 * SEC, 1)->event.arg[0] = 3;
	lost = synth_lasting(s, controller, CMDREC_EV_CONNECTION_LOST, CMDREC_REASON_RECONNECTING,
			     T + 2 * SEC, 20 * SEC, 1);
	lost->outcome = CMDREC_ERROR;
	synth_event(s, controller, CMDREC_EV_RECONNECT, T + 3 * SEC, lost)->event.arg[0] = 2;
	synth_lasting(s, usb, CMDREC_EV_CONNECTION_LOST, CMDREC_REASON_USB, T + 4 * SEC, 0, 1)
		->outcome = CMDREC_OK;
	synth_io_error(s, md, CMDREC_OP_WRITE, T + 5 * SEC, 8000, 1);
	synth_ring(s, CMDREC_RING_TABLE, 0);
	synth_stall(s, map, CMDREC_REASON_NO_PATH, T + 6 * SEC, 0, 1);

	expect_column(s, "", "reason", "blocked blocked reconnecting null usb null no-path",
		      "reasons");
	expect(s, "", "sda device blocked iscsi iqn.2026-01.example:a at 192.0.2.1:3260\n",
	       "a blocked device names its target");
	expect(s, "", "! 03:11:41.000000 sda stall: blocked 100s ended, 3 requests held up\n",
	       "a stall has its reason and its length");
	expect(s, "", "dm-0 stall: no path 494s still stalled (mpatha)\n", "or its age");
	expect(s, "", "connection lost 20.0s given up; tcp nqn.2026-01.example:b at 192.0.2.2:4420",
	       "a lost connection");
	expect(s, "", "nvme0 reconnect attempt 2 failed\n", "an attempt to regain it");
	expect(s, "", "sdb connection lost: USB usb port 2-1.4\n",
	       "a USB disconnect takes no time");
	expect(s, "", "md0 I/O error: write 1000+1 failed -> EIO\n",
	       "an error from a stacked device");
	expect(s, "--format json",
	       "\"op\":\"write\",\"sector\":8000,\"lba\":1000,\"blocks\":1,\"bytes\":4096,\"errno\":5",
	       "and in JSON");
	expect_column(s, "--sector 8007", "kind", "io-error", "--sector finds it");
	expect_column(s, "--sector 8008", "kind", "", "and no further");
	expect_column(s, "--lba 1000 --op write", "kind", "io-error", "as do --lba and --op");
	expect_column(s, "--since 450s", "device", "sda dm-0", "--since keeps stalls that lasted");
	expect_column(s, "--errors --op stall", "recovery", "false false",
		      "a stall is an error, and no step of recovery");
	expect(s, "--devices", "transport iscsi, iqn.2026-01.example:a at 192.0.2.1:3260\n",
	       "--devices has the target");
	synth_destroy(s);
}

static void test_other_disks(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *vda = synth_block(s, "vda", "virtio_blk");
	struct cmdrec_record *rec = synth_io(s, vda, CMDREC_OP_READ, T + SEC, MS, 4660, 8);
	const struct synth_result *result;

	synth_block(s, "loop7", "loop")->blocks = 0;
	synth_block(s, "vdb", "virtio_blk")->flags |= CMDREC_DEV_UNWATCHED;
	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 4660);
	synth_io(s, vda, CMDREC_OP_WRITE, T, MS, 16, 8);

	expect_column(s, "", "protocol", "block block", "another driver's requests");
	expect_column(s, "", "status", "null null", "have no status");
	expect_column(s, "--op write-request", "issue_ns", "500000000000", "and were issued");
	expect(s, "", "vda read request 4660+8 1.00ms postgres[4211] error -> EIO\n",
	       "in the list");
	expect(s, "--stats", "vda (virtio_blk): ", "in the statistics");
	expect(s, "--format fio --write",
	       "1 TARGET write 8192 4096\n1000001 TARGET read 2385920 4096", "for fio");
	result = synth_run(s, "--format pcapng");
	tap_ok(memmem(result->text, result->size,
		      "<3>vda: read request 4660+8 by postgres[4211]: error", 52),
	       "and in pcapng, as notes");
	expect(s, "--devices --format json -d vdb", "\"watched\":false",
	       "a disk that is not watched");
	expect(s, "--devices --format json -d vda", "\"watched\":true", "and one that is");
	expect_not(s, "--devices", "loop7", "an unused loop device is not listed");
	expect_not(s, "--format json", "loop7", "in JSON either");
	expect(s, "--devices -v", "loop7", "except with -v");
	synth_destroy(s);
}

static void fail_over(struct synth *s, const struct cmdrec_device_info *path, uint64_t lba)
{
	struct cmdrec_record *rec = synth_io(s, path, CMDREC_OP_READ, T + lba, MS, lba, 8);

	synth_fail(s, rec, CMDREC_ERROR, 1);
	synth_hex(rec->nvme_status, "71 03");
	rec->flags |= CMDREC_F_FAILOVER | CMDREC_F_RETRIED;
}

static void test_failover(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *head = synth_nvme_head(s, "nvme0n1"), *second;

	fail_over(s, synth_nvme_path(s, head, 0), 100);
	expect(s, "", "handed back to multipath, which had no other path",
	       "a lone path's failover");
	expect_column(s, "", "retried", "false", "was not sent again");
	tap_num(count_in(synth_run(s, "--devices"), "\nnvme0n1: "), 1, "its head is not listed");
	expect(s, "--stats", "\nSince cmdrec", "--stats runs");
	expect_not(s, "--stats", "via", "and does not take the head for a second path");

	second = synth_nvme_path(s, head, 1);
	expect(s, "", "handed back to multipath\n", "with another path, it is still not claimed");
	synth_io(s, second, CMDREC_OP_READ, T + SEC, MS, 100, 8);
	expect(s, "", "failed over\n", "until it is seen there");
	expect_column(s, "", "retried", "true false", "and then JSON says so too");

	synth_io_error(s, head, CMDREC_OP_READ, T + 2 * SEC, 64, 1);
	expect_column(s, "-d SERIAL2", "lba", "100 64", "a drive's serial finds its head's errors");
	expect(s, "", "failed -> EIO (multipath head)\n", "which the list tells from a path's");
	expect(s, "--devices", "made of nvme0c0n1, nvme0c1n1\n", "and the head is listed then");
	synth_destroy(s);
}

static void test_residue(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);
	struct cmdrec_record *inquiry = synth_cdb(s, sda, T + SEC, "12 00 00 00 ff 00");
	struct cmdrec_detail *detail = synth_detail(s, inquiry);

	inquiry->bytes = 255;
	detail->has_result = 1;
	detail->result = 159;
	detail = synth_detail(s, synth_io(s, sda, CMDREC_OP_READ, T, MS, 100, 8));
	detail->has_result = 1;
	detail->result = 1024;
	synth_io(s, sda, CMDREC_OP_READ, T + 2 * SEC, MS, 106, 2);
	expect_column(s, "", "residue", "1024 159 null", "the residue of a short transfer");
	expect(s, "", "ok, short: only 3072 of 4096 bytes transferred\n", "is in a read's words");
	expect(s, "--op inquiry", "postgres[4211] ok\n", "and not in a query's, where it is usual");
	expect(s, "--stats --format json --op read", "\"bytes\":4096,",
	       "nor counted as transferred");
	synth_destroy(s);
}

/* Each byte of the TAILS section in turn, its header too, with the table or a ring behind it. */
static void test_damaged_tails(enum cmdrec_ring_kind kind, const char *what)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);
	const struct cmdrec_section header = { CMDREC_SEC_TAILS, 5 * sizeof(struct cmdrec_tail),
					       0 };
	size_t size, good = 0;
	char *bytes, *tails;

	synth_watch(s);
	synth_ring(s, kind, 0);
	for (int i = 0; i < 5; i++)
		synth_cell(synth_io(s, sda, CMDREC_OP_READ, T + i, MS, i, 1))->tail.wait_ns = SEC;
	bytes = synth_bytes(s, &size);
	tails = memmem(bytes, size, &header, offsetof(struct cmdrec_section, checksum));
	for (size_t i = 0; tails && i < sizeof(header) + header.length; i++) {
		const struct synth_result *result;

		tails[i] ^= 0x40;
		result = synth_run_bytes(bytes, size, "--format json");
		good += result->status == CMDREC_DAMAGED && result_has(result, "waits") &&
			count_in(result, "\"wait_ns\":null,\"request_end_ns\":null") == 5 &&
			!result_has(result, "\"complete_since_ns\":null");
		tails[i] ^= 0x40;
	}
	tap_num(good, sizeof(header) + header.length, what);
	free(bytes);
	synth_destroy(s);
}

static void test_long_timeout(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);

	synth_io(s, sda, CMDREC_OP_READ, T, MS, 1, 1)->timeout = UINT16_MAX;
	synth_io(s, sda, CMDREC_OP_READ, T + 1, MS, 2, 1)->timeout = UINT16_MAX - 1;
	expect(s, "-v --lba 1", "timeout 9h06m or more\n", "a timeout too long for a record");
	expect(s, "-v --lba 2", "timeout 9h06m\n", "and the longest that fits");
	synth_destroy(s);
}

int main(void)
{
	use_time_zone("UTC");
	test_request_times();
	test_first_release();
	test_loops();
	test_loop_caught_in_flight();
	test_events();
	test_other_disks();
	test_failover();
	test_residue();
	test_damaged_tails(CMDREC_RING_CPU, "damage to a ring's tails loses only the waits");
	test_damaged_tails(CMDREC_RING_TABLE, "and so does damage to the table's");
	test_long_timeout();
	return tap_done();
}
