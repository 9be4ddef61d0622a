// SPDX-License-Identifier: GPL-2.0-or-later
/* Rings that are longer than a reader's buffer, and captures that are cut on their way. */
#include "rig-tools.h"

#define DEPTH 100000

static struct rig_disk *disk;
static struct rig_bytes bytes;
static struct rig_request pending;
static uint32_t next_lba;
static size_t most_buffered, act_at;

static void add_reads(uint32_t count)
{
	while (count--)
		good_read(disk, next_lba++);
}

static void start(unsigned int device_depth, uint32_t reads)
{
	rig_load((struct rig_sizes){ 1, DEPTH, device_depth, 64 }, NULL);
	disk = rig_add_disk("sda", 1);
	next_lba = 0;
	add_reads(reads);
}

/* Counts the reads issued from @since_ns to the capture's time; -1 if one of them is missing. */
static long count_unbroken(const struct cmdrec_capture *cap, uint64_t since_ns, uint32_t reads)
{
	struct cmdrec_item item;
	long count = 0;

	for (size_t i = cap->count; i-- && cap->entries[i].time_ns >= since_ns;) {
		cmdrec_decode(cap, i, &item);
		count += item.time_ns <= cap->until_ns;
		if (count && item.extent.lba != reads - (uint32_t)count)
			return -1;
	}
	return count;
}

static void note_buffers(size_t so_far __attribute__((unused)))
{
	most_buffered = MAX(most_buffered, rig_buffer_bytes());
}

static void test_whole(void)
{
	struct cmdrec_capture *cap;

	start(256, DEPTH + 5000);
	rig_snapshot_slowly(&bytes, note_buffers);
	cap = parse(&bytes);
	tap_num(count_unbroken(cap, cap->since_ns, DEPTH + 5000), DEPTH,
		"a ring that goes in pieces is complete for its whole depth");
	tap_ok(most_buffered && most_buffered < 2 << 20, "through a buffer of under 2 MiB");
	tap_num(rig_buffer_bytes(), 0, "which is given back");
	cmdrec_capture_free(cap);
}

/* Once, the writer gets ahead of the reader by a few records. */
static void overtake(size_t so_far)
{
	if (so_far > act_at) {
		add_reads(DEPTH / 6 + 100);
		act_at = SIZE_MAX;
	}
}

static void lap(size_t so_far)
{
	if (so_far > act_at) {
		add_reads(2 * DEPTH);
		act_at = SIZE_MAX;
	}
}

static void test_overtaken(void)
{
	struct cmdrec_capture *cap;
	long count;

	start(0, DEPTH);
	act_at = 100000;
	rig_snapshot_slowly(&bytes, overtake);
	cap = parse(&bytes);
	count = count_unbroken(cap, cap->since_ns, DEPTH);
	tap_ok(count_unbroken(cap, 0, DEPTH) < 0,
	       "a writer that overtakes the reader leaves a gap");
	tap_ok(count > DEPTH * 3 / 4, "and the complete window begins after it");
	cmdrec_capture_free(cap);

	start(0, DEPTH);
	act_at = 100000;
	rig_snapshot_slowly(&bytes, lap);
	cap = parse(&bytes);
	tap_ok(cap->since_ns > cap->until_ns, "one that overwrites all the rest leaves no window");
	cmdrec_capture_free(cap);
}

static size_t reads_seen;

/* Fails a command that was out, and then buries it in the CPU's ring and the disk's history. */
static void end_pending(size_t so_far __attribute__((unused)))
{
	if (reads_seen++ != act_at)
		return;
	set_sense(&pending, MEDIUM_ERROR, 0x11, 0, 0);
	rig_scsi_fail(&pending, SAM_STAT_CHECK_CONDITION, DID_OK, false);
	rig_end_request(&pending, ENODATA);
	add_reads(DEPTH + 1);
}

static void test_never_missed(void)
{
	unsigned int missed = 0;

	for (act_at = 0; !act_at || act_at < reads_seen; act_at++) {
		struct cmdrec_capture *cap;

		start(256, 10);
		pending = read_of(disk, 1 << 30);
		send(&pending);
		reads_seen = 0;
		rig_snapshot_slowly(&bytes, end_pending);
		cap = parse(&bytes);
		missed += cmdrec_find(cap, id_of(&pending)) < 0;
		cmdrec_capture_free(cap);
	}
	tap_ok(act_at > 4 && !missed, "a command is there, between whichever two reads it ends");
}

static void test_cut(void)
{
	struct cmdrec_reader *reader = cmdrec_reader_create(NULL, NULL);
	struct cmdrec_id lead_up, failure;
	struct cmdrec_capture *cap;
	struct cmdrec_error error;
	struct cmdrec_item item;

	start(4096, 0);
	lead_up = good_read(disk, 1);
	failure = bad_read(disk, 2);
	add_reads(DEPTH);
	rig_snapshot(&bytes);
	cmdrec_reader_feed(reader, bytes.data, 8192, &error);
	tap_num(cmdrec_reader_finish(reader, &cap, &error), CMDREC_DAMAGED,
		"a capture that is cut after 8 KiB says so");
	tap_ok(find_item(cap, failure, &item) && !strcmp(item.device->name, "sda") &&
		       cmdrec_find(cap, lead_up) >= 0,
	       "and has the incident, its lead-up and its disk");
	cmdrec_capture_free(cap);
	cmdrec_reader_destroy(reader);
}

static enum cmdrec_status count_batch(void *context, struct cmdrec_capture *cap, uint64_t missed,
				      struct cmdrec_error *err __attribute__((unused)))
{
	uint64_t *counts = context;

	counts[0] += cap->count;
	counts[1] += missed;
	return CMDREC_DONE;
}

static void test_stream(void)
{
	uint64_t counts[2] = { 0 };
	struct cmdrec_reader *reader = cmdrec_reader_create(count_batch, counts);
	struct cmdrec_error error;

	start(0, 0);
	rig_stream_open();
	add_reads(DEPTH + 11);
	rig_stream_read(&bytes);
	rig_stream_close();
	cmdrec_reader_feed(reader, bytes.data, bytes.size, &error);
	tap_num(counts[0], DEPTH + 1, "a stream's batch has all that the ring held");
	tap_num(counts[1], 10, "and counts the rest");
	cmdrec_reader_destroy(reader);
}

int main(void)
{
	test_whole();
	test_overtaken();
	test_never_missed();
	test_cut();
	test_stream();
	free(bytes.data);
	return tap_done();
}
