// SPDX-License-Identifier: GPL-2.0-or-later
/* The reader on cut, damaged, hostile and future input, and on a stream. */
#include <errno.h>

#include "expect.h"
#include "capture/stream.h"
#include "capture/writer.h"

#define SECTION_SIZE(cells) (sizeof(struct cmdrec_section) + (cells) * sizeof(struct cmdrec_record))

static struct synth *reads(size_t count)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 0, 0);

	for (size_t i = 0; i < count; i++)
		synth_io(s, sda, CMDREC_OP_READ, 10 * SEC + i * MS, 100 * US, i, 1);
	return s;
}

/* Reads it, and returns the status. *@count is how many entries it had. */
static enum cmdrec_status count_entries(const void *bytes, size_t size, size_t *count)
{
	struct cmdrec_capture *cap;
	struct cmdrec_error err;
	enum cmdrec_status status = synth_read(&cap, bytes, size, &err);

	*count = cap ? cap->count : 0;
	if (cap && status && cap->since_ns <= cap->until_ns)
		status = CMDREC_DONE; /* damage must leave no window */
	cmdrec_capture_free(cap);
	return status;
}

static void test_cuts_and_flips(void)
{
	struct synth *s = reads(3);
	size_t size, count, unnoticed = 0, invented = 0;
	uint8_t *bytes = synth_bytes(s, &size);

	tap_ok(!count_entries(bytes, size, &count) && count == 3, "a whole capture is read");
	for (size_t cut = 0; cut < size; cut++) {
		enum cmdrec_status status = count_entries(bytes, cut, &count);

		unnoticed += status != CMDREC_FAILED && status != CMDREC_DAMAGED;
	}
	tap_num(unnoticed, 0, "cut at any length, it is refused or damaged");
	tap_num(count, 3, "cut in its end marker, it gives all its records");
	for (size_t at = 0; at < size; at++) {
		bytes[at] ^= 1 << at % 8;
		unnoticed += count_entries(bytes, size, &count) == CMDREC_DONE;
		invented += count != 0 && count != 3;
		bytes[at] ^= 1 << at % 8;
	}
	tap_num(unnoticed, 0, "a flipped bit in any byte is noticed");
	tap_num(invented, 0, "and costs a whole section or nothing");
	expect_result(synth_run_bytes(bytes, size - 20, ""), CMDREC_DAMAGED, "cut short at byte",
		      "a cut says so");
	free(bytes);
	synth_destroy(s);
}

static void test_recovery(void)
{
	struct synth *s = reads(3 * CMDREC_SECTION_CELLS);
	size_t size, count;
	uint8_t *bytes = synth_bytes(s, &size);
	size_t second = size - SECTION_SIZE(0) - 2 * SECTION_SIZE(CMDREC_SECTION_CELLS);
	const size_t places[] = { second, second + 5, second + 8, second + 999 };

	for (size_t i = 0; i < sizeof(places) / sizeof(places[0]); i++) {
		bytes[places[i]] ^= 0x20;
		tap_ok(count_entries(bytes, size, &count) == CMDREC_DAMAGED &&
			       count == 2 * CMDREC_SECTION_CELLS,
		       "damage at byte %zu of a section costs that one alone", places[i] - second);
		bytes[places[i]] ^= 0x20;
	}
	memmove(bytes + second + 100, bytes + second + 103, size - second - 103);
	tap_ok(count_entries(bytes, size - 3, &count) == CMDREC_DAMAGED &&
		       count == 2 * CMDREC_SECTION_CELLS,
	       "so do three missing bytes");
	expect_result(synth_run_bytes(bytes, size - 3, "-n 0"), CMDREC_DAMAGED,
		      "no complete window", "the heading then promises nothing");
	free(bytes);
	synth_destroy(s);
}

/* Drops the full section that starts @back sections before END. */
static void expect_dropped(const uint8_t *bytes, size_t size, size_t back, const char *what)
{
	const size_t section = SECTION_SIZE(CMDREC_SECTION_CELLS);
	size_t at = size - SECTION_SIZE(0) - back * section, count;
	uint8_t *rest = malloc(size);

	memcpy(mempcpy(rest, bytes, at), bytes + at + section, size - at - section);
	tap_ok(count_entries(rest, size - section, &count) == CMDREC_DAMAGED &&
		       count == 2 * CMDREC_SECTION_CELLS,
	       "a lost %s is damage", what);
	free(rest);
}

static void test_lost_sections(void)
{
	struct synth *s = reads(3 * CMDREC_SECTION_CELLS);
	const struct synth_result *saved = synth_run(s, "--format bin");
	struct cmdrec_device_info *sdb;
	struct cmdrec_capture *cap;
	size_t size;
	uint8_t *bytes = synth_bytes(s, &size);

	expect_dropped(bytes, size, 2, "middle of a CPU ring");
	expect_dropped(bytes, size, 1, "end of a CPU ring");
	expect_dropped((uint8_t *)saved->text, saved->size, 3, "start of a saved ring");
	expect_dropped((uint8_t *)saved->text, saved->size, 2, "middle of a saved ring");
	expect_dropped((uint8_t *)saved->text, saved->size, 1, "end of a saved ring");
	s->ring->head++;
	tap_num(synth_run(s, "-n 0")->status, CMDREC_DONE, "a write in progress is not");

	s->info.device_depth = 256;
	sdb = synth_scsi(s, "sdb", 0, 1);
	synth_ring(s, CMDREC_RING_CPU, 1)->head = 5000;
	synth_io(s, sdb, CMDREC_OP_READ, 900 * SEC, MS, 0, 1);
	synth_ring(s, CMDREC_RING_HISTORY, sdb->id);
	synth_io(s, sdb, CMDREC_OP_READ, 100 * SEC, MS, 0, 1);
	s->ring->head += CMDREC_SECTION_CELLS;
	synth_io(s, sdb, CMDREC_OP_READ, 800 * SEC, MS, 0, 1);
	cap = synth_capture(s);
	tap_num(cap->devices[1]->complete_ns, 800 * SEC + MS,
		"a long hole ends a shared ring's window");
	cmdrec_capture_free(cap);
	free(bytes);
	synth_destroy(s);
}

static void expect_refused_record(void (*spoil)(struct cmdrec_record *), const char *what)
{
	struct synth *s = reads(2);
	struct cmdrec_device_info *sdb = synth_scsi(s, "sdb", 0, 1);

	spoil(synth_io(s, sdb, CMDREC_OP_READ, 20 * SEC, MS, 777, 1));
	synth_io(s, sdb, CMDREC_OP_READ, 21 * SEC, MS, 888, 1);
	expect_result(synth_run(s, "-d sdb"), CMDREC_DAMAGED, "1 of 3 commands", what);
	synth_destroy(s);
}

#define SPOILER(name, change)                       \
	static void name(struct cmdrec_record *rec) \
	{                                           \
		rec->change;                        \
	}

SPOILER(no_kind, kind = 0)
SPOILER(odd_outcome, outcome = 9)
SPOILER(long_cdb, cdb_len = 33)
SPOILER(torn, seq |= 1)
SPOILER(repeated, seq -= 2)
SPOILER(late, time_ns = UINT64_MAX - 5)

static void test_invalid(void)
{
	struct synth *s = reads(1);

	expect_refused_record(no_kind, "a record of no kind is refused, alone");
	expect_refused_record(odd_outcome, "an unknown outcome");
	expect_refused_record(long_cdb, "a CDB longer than its field");
	expect_refused_record(torn, "a record that was being written");
	expect_refused_record(repeated, "a sequence number that does not count up");
	expect_refused_record(late, "a time that would overflow");
	s->info.hz = 0;
	expect_result(synth_run(s, ""), CMDREC_FAILED, "first section", "a clock rate of 0");
	synth_destroy(s);
}

#define NEW_KIND    15
#define NEW_RING    77
#define NEW_SECTION 99

/* A section of @length bytes that begins with the @size at @start. What it has beyond is not 0. */
static void *resized(struct synth *s, uint32_t type, const void *start, size_t size, size_t length)
{
	return memcpy(memset(synth_section(s, type, length), 0xa5, length), start,
		      MIN(size, length));
}

/* Three commands that can be shown, and three records that cannot. */
static struct synth *later_release(void)
{
	struct synth *s = reads(1);
	struct cmdrec_device_info *sdb = synth_scsi(s, "sdb", 0, 1), *longer;
	struct cmdrec_ring_info bad = { .kind = CMDREC_RING_BAD, .owner = sdb->id };
	struct cmdrec_record *novel = synth_io(s, sdb, CMDREC_OP_READ, 19 * SEC, MS, 6, 1);

	novel->kind = NEW_KIND;
	novel->outcome = 15;
	strcpy(synth_section(s, NEW_SECTION, 4096), "stands alone");
	longer = resized(s, CMDREC_SEC_DEVICE, sdb, sizeof(*sdb), sizeof(*sdb) + 64);
	strcpy(longer->name, "sdz");
	synth_io(s, sdb, CMDREC_OP_READ, 20 * SEC, MS, 7, 1)->flags |= 0x8000;
	strcpy(synth_section(s, NEW_SECTION | CMDREC_SEC_ATTACHED, 16), "adds to those");
	synth_event(s, sdb, 500, 21 * SEC, NULL);
	s->ring = resized(s, CMDREC_SEC_RING, &bad, sizeof(bad), sizeof(bad) + 16);
	synth_copy(s, novel);
	synth_io(s, sdb, CMDREC_OP_READ, 22 * SEC, MS, 8, 1);
	synth_ring(s, NEW_RING, 0);
	synth_io(s, sdb, CMDREC_OP_READ, 23 * SEC, MS, 9, 1);
	synth_io(s, sdb, CMDREC_OP_READ, 24 * SEC, MS, 10, 1);
	s->info.flags |= 0x4000;
	s->info.losses[15] = 2;
	resized(s, CMDREC_SEC_INFO, &s->info, sizeof(s->info), sizeof(s->info) + 64);
	return s;
}

static void test_later_release(void)
{
	struct synth *s = later_release();
	size_t size;
	uint8_t *bytes = synth_bytes(s, &size);

	expect_column(s, "", "time_ns", "10000000000 20000000000 21000000000 22000000000",
		      "a later release's capture is read");
	expect_column(s, "-d sdz", "lba", "7 null 8", "with the name from its longer DEVICE");
	expect(s, "", "history complete since", "and is complete");
	expect(s, "", "# loss: 3 records were skipped", "new kinds and rings are counted, once");
	expect(s, "", "unknown event", "an unknown event is shown as such");
	expect(s, "", "# loss: 2 losses", "and so is an unknown loss");
	bytes[12] = 2;
	expect_result(synth_run_bytes(bytes, size, ""), CMDREC_FAILED, "format 2, newer",
		      "a newer version is refused");
	free(bytes);
	synth_destroy(s);
}

static void test_saving_later_release(void)
{
	struct synth *s = later_release();
	const struct synth_result *saved = synth_run(s, "--format bin");
	size_t size = saved->size;
	void *bytes = memcpy(malloc(size), saved->text, size);

	tap_ok(memmem(bytes, size, "stands alone", 12), "--format bin keeps a new section");
	expect_result(synth_run_bytes(bytes, size, ""), CMDREC_DONE, "3 records were skipped",
		      "in a sound capture, which tells what was skipped");
	expect_not(s, "--format bin", "adds to those", "but not one that is tied to its place");
	expect_not(s, "--format bin --redact", "stands alone", "nor when redacting");
	expect_not(s, "--format bin -d sda", "stands alone", "nor in a selection");
	free(bytes);
	synth_destroy(s);
}

static void test_shorter_structures(void)
{
	struct synth *s = reads(1);
	struct cmdrec_device_info *sdb = synth_scsi(s, "sdb", 0, 1);
	struct cmdrec_ring_info ring = { .kind = CMDREC_RING_CPU, .owner = 1, .head = 1 };
	struct cmdrec_record *rec;
	struct cmdrec_capture *cap;

	resized(s, CMDREC_SEC_DEVICE, sdb, sizeof(*sdb),
		offsetof(struct cmdrec_device_info, wwid) & ~7);
	resized(s, CMDREC_SEC_RING, &ring, sizeof(ring),
		offsetof(struct cmdrec_ring_info, skipped));
	rec = synth_section(s, CMDREC_SEC_RECORDS, sizeof(*rec));
	synth_fill_io(rec, sdb, CMDREC_OP_READ, 7, 1);
	rec->seq = cmdrec_seq(0);
	rec->time_ns = 20 * SEC;
	resized(s, CMDREC_SEC_INFO, &s->info, sizeof(s->info),
		offsetof(struct cmdrec_info, machine) & ~7);

	cap = synth_capture(s);
	tap_ok(!cap->damaged && cap->count == 2, "shorter structures are read");
	tap_ok(*cap->host && *cap->devices[1]->serial, "with what they have");
	tap_ok(!*cap->machine && !*cap->devices[1]->wwid, "and zeros for what they lack");
	cmdrec_capture_free(cap);
	synth_destroy(s);
}

static int feed(void *reader, const void *data, size_t size)
{
	struct cmdrec_error err;

	return cmdrec_reader_feed(reader, data, size, &err) ? -EBADMSG : 0;
}

/* Feeds one or two sections for ever. Returns how many bytes it took to be refused. */
static size_t bytes_until_refused(uint32_t type, const void *payload, uint32_t length, bool rings)
{
	struct cmdrec_reader *reader = cmdrec_reader_create(NULL, NULL);
	struct cmdrec_out out = { .write = feed, .context = reader };
	struct cmdrec_ring_info ring = { .kind = CMDREC_RING_CPU };
	struct synth *s = reads(1);
	size_t fed = 0;

	synth_write_body(s, &out);
	for (; !out.error && fed < 1 << 30; fed += length + SECTION_SIZE(0)) {
		if (rings)
			cmdrec_write_section(&out, CMDREC_SEC_RING, &ring, sizeof(ring));
		cmdrec_write_section(&out, type, payload, length);
	}
	cmdrec_reader_destroy(reader);
	synth_destroy(s);
	return fed;
}

static void test_bombs(void)
{
	static const char zeros[CMDREC_SECTION_MAX];
	struct cmdrec_record rec = { .seq = 100, .time_ns = SEC, .kind = CMDREC_KIND_SCSI };

	tap_ok(bytes_until_refused(CMDREC_SEC_RECORDS, &rec, sizeof(rec), false) < 1 << 18,
	       "one record over and over is refused at once");
	tap_ok(bytes_until_refused(CMDREC_SEC_RECORDS, &rec, sizeof(rec), true) < 1 << 18,
	       "and one ring over and over");
	tap_ok(bytes_until_refused(99, zeros, sizeof(zeros), false) < 65 << 20,
	       "unknown sections are bounded");
	tap_ok(bytes_until_refused(CMDREC_SEC_HOOKS, zeros, sizeof(zeros), false) < 97 << 20,
	       "and so are known ones that bring no record");
}

struct follower {
	char log[256];
	const struct cmdrec_device *first;
	bool moved;
};

static enum cmdrec_status log_batch(void *context, struct cmdrec_capture *cap, uint64_t missed,
				    struct cmdrec_error *err)
{
	struct follower *follower = context;
	char *end = strchr(follower->log, '\0');

	(void)err;
	follower->moved |= follower->first && follower->first != cap->devices[0];
	follower->first = cap->devices[0];
	for (size_t i = 0; i < cap->count; i++) {
		struct cmdrec_item item;

		cmdrec_decode(cap, i, &item);
		end += sprintf(end, "%s:%d<%d ", item.device->name, (int)(item.time_ns / SEC),
			       (int)(item.retry_of.time_ns / SEC));
	}
	sprintf(end, "missed %d|", (int)missed);
	return CMDREC_DONE;
}

static struct synth *stream(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *unnamed = synth_scsi(s, "", 0, 0), *named;

	s->info.flags = CMDREC_INFO_STREAM;
	synth_fail(s, synth_io(s, unnamed, CMDREC_OP_READ, 1001 * SEC, MS, 1, 1), CMDREC_ERROR, 1)
		->next_ns = 1002 * SEC;
	synth_batch(s, 1002 * SEC);
	named = synth_section(s, CMDREC_SEC_DEVICE, sizeof(*named));
	*named = *unnamed;
	strcpy(named->name, "sda");
	synth_batch(s, 1003 * SEC)->losses[CMDREC_LOSS_STREAM] = 5;
	synth_ring(s, CMDREC_RING_CPU, 0);
	synth_io(s, named, CMDREC_OP_READ, 1002 * SEC, SEC, 1, 1);
	synth_batch(s, 1004 * SEC)->losses[CMDREC_LOSS_STREAM] = 7;
	return s;
}

static void test_stream(void)
{
	struct follower follower = { 0 };
	struct cmdrec_reader *reader = cmdrec_reader_create(log_batch, &follower);
	struct synth *s = stream();
	struct cmdrec_error err;
	size_t size;
	uint8_t *bytes = synth_bytes(s, &size);

	size -= SECTION_SIZE(0);
	for (size_t i = 0; i < size; i++)
		cmdrec_reader_feed(reader, bytes + i, 1, &err);
	tap_str(follower.log, "0:0:0:0:1001<0 missed 0|missed 5|sda:1002<1001 missed 2|",
		"a stream fed by the byte comes in batches, with names, links and losses");
	tap_ok(!follower.moved, "its devices stay where they are");
	expect_result(synth_run_bytes(bytes, size, ""), CMDREC_DAMAGED,
		      "history complete since 03:20:00",
		      "a saved stream has no end, but is complete from its start");
	expect_result(synth_run_bytes(bytes, size - 100, ""), CMDREC_DAMAGED,
		      "history complete since 03:20:00",
		      "and so is one that is cut inside a section");
	bytes[size - sizeof(struct cmdrec_info) - SECTION_SIZE(0) - SECTION_SIZE(1) + 5] ^= 0x20;
	expect_result(synth_run_bytes(bytes, size, ""), CMDREC_DAMAGED, "no complete window",
		      "but not one whose last records have a damaged length");
	cmdrec_reader_destroy(reader);
	free(bytes);
	synth_destroy(s);
}

static enum cmdrec_status count_on_sda(void *count, struct cmdrec_capture *cap, uint64_t missed,
				       struct cmdrec_error *err)
{
	const struct cmdrec_query query = { .devices = { { "sda" }, 1 } };
	struct cmdrec_view view;
	enum cmdrec_status status = cmdrec_view_init(&view, &query, cap, err);

	(void)missed;
	if (status)
		return status;
	*(size_t *)count += view.count;
	cmdrec_view_deinit(&view);
	return CMDREC_DONE;
}

static void test_reused_id(void)
{
	struct synth *s = reads(1);
	struct cmdrec_device_info *ns = synth_nvme(s, "nvme0n1", 0);
	struct cmdrec_record *victim = synth_io(s, ns, CMDREC_OP_READ, 20 * SEC, SEC, 1, 1);
	size_t size, count = 0;
	struct cmdrec_reader *reader = cmdrec_reader_create(count_on_sda, &count);
	struct cmdrec_error err;
	uint8_t *bytes;

	victim->nvme.id = 9;
	synth_fail(s, victim, CMDREC_TIMEOUT, 1);
	synth_batch(s, 1001 * SEC);
	synth_event(s, NULL, CMDREC_EV_STOPPED, victim->time_ns, NULL);
	synth_admin(s, ns, 21 * SEC, 0x08, 9 << 16 | victim->queue);
	synth_batch(s, 1002 * SEC);
	bytes = synth_bytes(s, &size);
	cmdrec_reader_feed(reader, bytes, size, &err);
	tap_num(count, 2, "an event with the id of an Abort's victim is not taken for it");
	cmdrec_reader_destroy(reader);
	free(bytes);
	synth_destroy(s);
}

int main(void)
{
	use_time_zone("UTC");
	test_cuts_and_flips();
	test_recovery();
	test_lost_sections();
	test_invalid();
	test_later_release();
	test_saving_later_release();
	test_shorter_structures();
	test_bombs();
	test_stream();
	test_reused_id();
	return tap_done();
}
