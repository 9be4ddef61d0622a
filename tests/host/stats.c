// SPDX-License-Identifier: GPL-2.0-or-later
/* The statistics and the metrics, on captures whose figures are known. */
#include <stdlib.h>

#include "synth.h"
#include "tap.h"

#define T (500 * SEC)

static void prints(const struct synth *s, const char *args, const char *words, const char *what)
{
	const char *text = synth_run(s, args)->text;

	if (!tap_ok(strstr(text, words), "%s", what))
		printf("# no '%s' in:\n%s", words, text);
}

static void test_percentiles(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);

	/* 1 to 1,000 us, out of order, and never two at once. */
	for (uint64_t i = 0; i < 1000; i++)
		synth_io(s, sda, CMDREC_OP_READ, T + i * 2 * MS, (i * 377 % 1000 + 1) * US, i, 8);
	for (uint64_t i = 0; i < 4; i++)
		strcpy(synth_io(s, sda, CMDREC_OP_WRITE, 2 * T - 9 * SEC + i, 5 * MS, 0, 128)->comm,
		       "backup");
	synth_fail(s, synth_io(s, sda, CMDREC_OP_WRITE, T - SEC, 5 * MS, 0, 128), CMDREC_ERROR, 1);

	prints(s, "--stats --format json",
	       "\"count\":1000,\"errors\":0,\"bytes\":4096000,\"latency_ns\":{\"min\":1000,"
	       "\"mean\":500500,\"p50\":500000,\"p90\":900000,\"p99\":990000,\"p999\":999000,"
	       "\"max\":1000000}",
	       "percentiles are exact");
	prints(s, "--stats --format json", "\"count\":5,\"errors\":1,\"bytes\":262144",
	       "a failed write moves no bytes");
	prints(s, "--stats --format json", "\"p99\":995000,\"p999\":5000000",
	       "the device's percentiles are over all its opcodes");
	prints(s, "--stats --format json", "{\"up_to\":512000,\"count\":256}", "the histogram");
	prints(s, "--stats --format json", "\"max\":4}", "queue depth");
	prints(s, "--stats --format json", "},{\"comm\":\"backup\",\"pid\":4211,\"count\":4,",
	       "processes, the busiest first");
	prints(s, "--stats --op write", "filtered", "a filter is pointed out");
	synth_destroy(s);
}

static void test_outcomes(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);

	/* Each takes a millisecond more than the last. */
	for (uint64_t i = CMDREC_OK; i < CMDREC_IN_FLIGHT; i++)
		synth_io(s, sda, CMDREC_OP_READ, T + i * SEC, (i + 1) * MS, 0, 8)->outcome = i;
	synth_ring(s, CMDREC_RING_TABLE, 0);
	synth_io(s, sda, CMDREC_OP_READ, SYNTH_NOW - SEC, 0, 0, 8);
	prints(s, "--stats --format json", "\"count\":8,\"errors\":4,\"bytes\":4096,",
	       "four of the outcomes are errors");
	prints(s, "--stats --format json", "\"max\":4000000}",
	       "only what was sent and has ended has a latency");
	synth_destroy(s);
}

static void test_depth(void)
{
	/* At each issue, 1 2 3 3 3 4 1 are outstanding. */
	static const uint64_t ends_ms[] = { 95, 35, 25, 75, 65, 55, 105 };
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);

	for (uint64_t i = 0; i < 7; i++) {
		uint64_t issue_ms = i < 6 ? 10 * i : 100;

		synth_io(s, sda, CMDREC_OP_READ, T + issue_ms * MS, (ends_ms[i] - issue_ms) * MS, 0,
			 8);
	}
	prints(s, "--stats --format json", "\"queue_depth\":{\"mean\":2.43,\"max\":4}",
	       "commands leave the queue as they end, in any order");
	synth_destroy(s);
}

static void test_window(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);

	sda->counts.outcome[CMDREC_OK] = 50010;
	synth_ring(s, CMDREC_RING_FIRST, sda->id);
	synth_fail(s, synth_io(s, sda, CMDREC_OP_READ, 10 * SEC, 30 * SEC, 0, 8), CMDREC_TIMEOUT,
		   1);
	synth_ring(s, CMDREC_RING_CPU, 0)->head = 50000;
	for (uint64_t i = 0; i < 10; i++)
		synth_io(s, sda, CMDREC_OP_READ, T + i * SEC, MS, 0, 8);
	prints(s, "--stats --format json", "\"count\":9,\"errors\":0",
	       "what is older than the complete window is left out");
	prints(s, "--stats --format json", "\"outcomes\":{\"ok\":50010",
	       "counts since load are apart");
	synth_destroy(s);
}

static void test_bursts(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0),
				  *sdb = synth_scsi(s, "sdb", 2, 1);

	for (uint64_t i = 0; i < 100; i++) {
		synth_io(s, sda, CMDREC_OP_READ, T + i * 100 * MS, 4 * MS, 0, 8);
		synth_io(s, sdb, CMDREC_OP_READ, T + i * 100 * MS + 1, i == 35 ? 400 * MS : 5 * MS,
			 0, 8);
		/* Ninety times the usual, but too short to matter. */
		synth_io(s, sda, CMDREC_OP_WRITE, T + i * 100 * MS + 2, (i == 35 ? 900 : 10) * US,
			 0, 8);
	}
	prints(s, "--stats --interval 1s",
	       "03:11:43.000     10 4.00ms 4.00ms      10  400ms  400ms*\n",
	       "a burst is marked beside its sibling");
	prints(s, "--stats --interval 1s", "device:\n  sdb: read, in 1 of 10 intervals\n\n",
	       "and is the only one");
	synth_destroy(s);
}

static void test_metrics(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *old = synth_scsi(s, "sda", 2, 0),
				  *sda = synth_scsi(s, "sda", 2, 0);
	const char *args = "--format prometheus";

	old->removed_ns = T;
	strcpy(sda->model, "a\"b\\c\n");
	sda->counts = (struct cmdrec_counts){ .outcome = { 90, 10 }, .tail = { 5, 0, 2 } };
	sda->counts.outcome[CMDREC_ABANDONED] = 300;
	sda->counts.outcome[CMDREC_UNKNOWN] = 4000;
	synth_ring(s, CMDREC_RING_TABLE, 0);
	synth_io(s, sda, CMDREC_OP_READ, SYNTH_NOW - 2500 * MS, 0, 0, 8);
	prints(s, args,
	       "present{device=\"sda\",path=\"2:0:0:0\",id=\"1\"} 0\n"
	       "cmdrec_device_present{device=\"sda\",path=\"2:0:0:0\",id=\"2\"} 1\n",
	       "a reused name has series of its own");
	prints(s, args, "model=\"a\\\"b\\\\c\\\\x0a\"", "labels are escaped");
	prints(s, args, "le=\"0.001\"} 93\n", "the first bucket is what the tail leaves");
	prints(s, args, "le=\"0.004\"} 98\n", "buckets add up");
	prints(s, args, "le=\"0.008\"} 100\n", "to the count of those that have a latency");
	prints(s, args, "id=\"2\"} 2.500\n", "the oldest command's age");
	tap_ok(!strstr(synth_run(s, args)->text, "\ncmdrec_errors_total"),
	       "release 1.0 has no errors by class, rather than zeros");
	synth_watch(s);
	sda->errors[CMDREC_ERROR_MEDIUM] = 7;
	strcpy(sda->revision, "SN04");
	prints(s, args, "id=\"2\",class=\"medium\"} 7\n", "a later one has");
	prints(s, args, "firmware=\"SN04\"", "the firmware is a label");
	synth_ata_port(s, 1);
	synth_ata_port(s, 2);
	synth_ata_port(s, 3)->incident.number = 1;
	synth_ata(s, "sdb", 1);
	prints(s, args, "device=\"ata1\"", "a port with a drive has series");
	prints(s, args, "device=\"ata3\"", "as has one with an incident");
	tap_ok(!strstr(synth_run(s, args)->text, "ata2"), "an empty one has none");
	prints(s, "--stats", "sda#1", "the tables tell the two apart too");
	synth_destroy(s);
}

int main(void)
{
	setenv("TZ", "UTC", 1);
	test_percentiles();
	test_outcomes();
	test_depth();
	test_window();
	test_bursts();
	test_metrics();
	return tap_done();
}
