// SPDX-License-Identifier: GPL-2.0-or-later
/* What the next boot finds in reserved RAM: after any instruction, in any size, and decayed. */
#include "analysis/triage.h"
#include "rig-tools.h"

#define KIB  1024
#define CPUS 2

static struct rig_disk *disk;
static struct rig_bytes previous;
static size_t region_size;

static void load(unsigned int slots)
{
	rig_load((struct rig_sizes){ CPUS, 1024, 256, slots }, NULL);
	disk = rig_add_disk("sda", 1);
}

static int first_boot(size_t size, unsigned int slots)
{
	region_size = size;
	rig_reserve(size);
	load(slots);
	return rig_mirror_open("first", &previous);
}

static int reset(const char *boot_id)
{
	memcpy(rig_cached, rig_ram, region_size);
	return rig_mirror_open(boot_id, &previous);
}

static struct cmdrec_capture *after_reset(void)
{
	if (reset("second"))
		errx(1, "the reset left nothing");
	return parse(&previous);
}

static void add_reads(struct rig_disk *on, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++) {
		rig_run_on(i % CPUS);
		good_read(on, 1000 + i);
	}
	rig_run_on(0);
}

static enum cmdrec_verdict verdict_of(struct cmdrec_capture *cap)
{
	struct cmdrec_query query = { 0 };
	struct cmdrec_triage triage;
	enum cmdrec_verdict verdict;
	struct cmdrec_error error;
	struct cmdrec_view view;

	if (cmdrec_view_init(&view, &query, cap, &error) ||
	    cmdrec_triage_init(&triage, &view, &error))
		errx(1, "triage: %s", error.text);
	verdict = triage.verdict;
	cmdrec_triage_deinit(&triage);
	cmdrec_view_deinit(&view);
	return verdict;
}

static void test_idle(void)
{
	struct rig_request rq;
	struct cmdrec_capture *cap;
	struct cmdrec_item item;

	rig_time_ns = 1ULL << 40;
	tap_ok(first_boot(1024 * KIB, 64) == -ENODATA, "RAM that is all zeros holds no capture");
	rq = read_of(disk, 7);
	rig_mirror(0, NULL);
	rig_time_ns += RIG_S;
	tap_num(rig_mirror(0, NULL), 1, "nothing is copied while nothing changes");
	send(&rq);
	tap_num(rig_mirror(0, NULL), 2, "a command that is only issued is a change");
	rig_time_ns += 20 * RIG_S;
	tap_num(rig_mirror(0, NULL), 2, "and its hanging is none");

	cap = after_reset();
	tap_num(cap->info.time_ns, rig_time_ns, "yet the capture is dated by the last look");
	tap_ok(find_item(cap, id_of(&rq), &item) && item.outcome == CMDREC_IN_FLIGHT &&
		       item.rec->latency_ns == rig_time_ns - rq.time_ns,
	       "and the command is that old");
	tap_num(cap->info.flags, CMDREC_INFO_MIRROR, "with no ending, and nothing left out");
	cmdrec_capture_free(cap);
	tap_ok(reset("third") == -ENODATA, "two boots on, it does not pass for the last boot's");
}

static void test_reload(void)
{
	struct cmdrec_capture *cap;
	struct cmdrec_id ids[2];
	bool kept = true;

	first_boot(256 * KIB, 64);
	ids[0] = bad_read(disk, 1);
	rig_mirror(CMDREC_INFO_PANICKED, NULL);
	load(64);
	reset("second");
	for (int passes = 0; passes < 3; passes++) {
		for (int i = 0; i <= passes; i++) {
			ids[1] = good_read(disk, 2);
			rig_mirror(0, NULL);
		}
		rig_mirror_close(&previous);
		kept &= !rig_mirror_open("second", &previous);
		cap = parse(&previous);
		kept &= cmdrec_find(cap, ids[0]) >= 0 && cap->info.flags & CMDREC_INFO_PANICKED;
		cmdrec_capture_free(cap);
	}
	tap_ok(kept, "reloading the module keeps the last boot's capture");

	rig_mirror_close(&previous);
	reset("third");
	cap = parse(&previous);
	tap_ok(cmdrec_find(cap, ids[0]) < 0 && cmdrec_find(cap, ids[1]) >= 0 &&
		       cap->info.flags & CMDREC_INFO_UNLOADED,
	       "but the boot after an unload finds what was recorded until then");
	cmdrec_capture_free(cap);

	first_boot(256 * KIB, 64);
	rig_mirror(0, NULL);
	rig_mirror_close(&previous);
	tap_ok(rig_mirror_open("first", &previous) == -ENODATA,
	       "and a boot's own capture is never its previous one");
}

/* The region at each instruction that changed it: with the cache written back, and without. */
#define SMALL (64 * KIB)

static char (*images)[SMALL];
static size_t image_count, image_room, last_image[2];

static bool keep_images(const uint8_t *next __attribute__((unused)))
{
	const char *const regions[] = { rig_cached, rig_ram };

	for (size_t i = 0; i < COUNT(regions); i++) {
		if (image_count > 1 && !memcmp(images[last_image[i]], regions[i], SMALL))
			continue;
		if (image_count == image_room)
			return false;
		last_image[i] = image_count;
		memcpy(images[image_count++], regions[i], SMALL);
	}
	return true;
}

static void one_pass(void)
{
	rig_mirror(0, NULL);
}

static void test_every_instruction(void)
{
	size_t found[3] = { 0 }, wrong = 0;

	first_boot(SMALL, 16);
	for (int i = 0; i < 3; i++) {
		good_read(disk, i);
		if (i < 2)
			one_pass();
	}
	image_room = 4096;
	images = malloc(image_room * SMALL);
	rig_single_step(one_pass, keep_images);

	for (size_t i = 0; i < image_count; i++) {
		struct cmdrec_capture *cap;

		memcpy(rig_ram, images[i], SMALL);
		cap = after_reset();
		if (cap->count == 2 || cap->count == 3)
			found[cap->count - 2]++;
		else
			wrong++;
		cmdrec_capture_free(cap);
	}
	tap_ok(image_count < image_room && found[0] > 100 && found[1] && !wrong,
	       "a reset at any instruction leaves this capture or the one before, whole");
	free(images);
}

static struct rig_request pending;
static unsigned int steps, end_at;

static void end_pending(void)
{
	if (steps++ == end_at)
		rig_complete(&pending);
}

static void test_never_missed(void)
{
	unsigned int missed = 0;

	for (end_at = 0; !end_at || end_at < steps; end_at++) {
		struct cmdrec_capture *cap;

		first_boot(256 * KIB, 4096);
		pending = read_of(disk, 5);
		send(&pending);
		steps = 0;
		rig_mirror(0, end_pending);
		cap = after_reset();
		missed += cmdrec_find(cap, id_of(&pending)) < 0;
		cmdrec_capture_free(cap);
	}
	tap_ok(end_at > 20 && !missed, "a command is there, between whichever two steps it ends");
}

/* Counts what @live has inside one of @cap's complete windows, and @cap lacks. */
static size_t count_false_absences(const struct cmdrec_capture *cap,
				   const struct cmdrec_capture *live)
{
	size_t count = 0;

	for (size_t i = 0; i < live->count; i++) {
		const struct cmdrec_record *rec = live->entries[i].rec;
		const struct cmdrec_device *device = cmdrec_device_by_id(cap, rec->device);

		if (rec->time_ns >= MIN(cap->since_ns, device ? device->complete_ns : CMDREC_NEVER))
			count += cmdrec_find(cap, (struct cmdrec_id){ rec->time_ns, rec->cpu }) < 0;
	}
	return count;
}

struct night {
	struct cmdrec_id lead_up, failure, hung;
};

/* Sixteen busy disks. The last has failed and hangs; @young commands have only just been issued. */
static struct night bad_night(size_t size, size_t young)
{
	static struct rig_request hung, others[1000];
	struct rig_disk *last = NULL;
	struct night night;

	first_boot(size, 8192);
	for (char name[] = "sdb"; name[2] <= 'p'; name[2]++) {
		last = rig_add_disk(name, CPUS);
		add_reads(last, 600);
	}
	night.lead_up = good_read(last, 1);
	night.failure = bad_read(last, 2);
	add_reads(last, 3000);
	hung = read_of(last, 3);
	send(&hung);
	night.hung = id_of(&hung);
	rig_time_ns += 5 * RIG_S;
	for (size_t i = 0; i < young; i++) {
		others[i] = read_of(disk, i);
		send(&others[i]);
	}
	rig_mirror(0, NULL);
	return night;
}

static void test_sizes(void)
{
	unsigned int lost = 0, untrue = 0, unflagged = 0, seen = 0, flags = 0;

	for (size_t size = SMALL; size < 4096 * KIB; size = (size / 4096 * 5 / 4) * 4096) {
		for (size_t young = 1; young <= 1000; young *= 10) {
			struct night night = bad_night(size, young);
			struct cmdrec_capture *live = read_live(), *cap = after_reset();
			struct cmdrec_item item;

			lost += cmdrec_find(cap, night.lead_up) < 0 ||
				cmdrec_find(cap, night.hung) < 0 ||
				!find_item(cap, night.failure, &item) ||
				strcmp(item.device->name, "sdp");
			untrue += count_false_absences(cap, live);
			flags = cap->info.flags & CMDREC_INFO_LACKS;
			seen |= flags;
			unflagged += !flags && cap->count < 15 * 512 + young;
			cmdrec_capture_free(live);
			cmdrec_capture_free(cap);
		}
	}
	tap_num(lost, 0, "any size keeps the hung read, the failure, its lead-up and its disk");
	tap_num(untrue, 0, "no size claims a window in which a command is missing");
	tap_num(unflagged, 0, "what lacks any disk's last commands says so");
	tap_num(seen,
		CMDREC_INFO_LACKS_IN_FLIGHT | CMDREC_INFO_LACKS_DEVICES | CMDREC_INFO_LACKS_HISTORY,
		"the small ones say what they left out");
	tap_num(flags, 0, "and the largest leaves out nothing");
}

static void test_verdicts(void)
{
	static struct rig_request out[1000];
	struct cmdrec_capture *cap;

	for (size_t size = SMALL; size <= 1024 * KIB; size *= 16) {
		first_boot(size, 8192);
		add_reads(disk, 10);
		for (size_t i = 0; i < COUNT(out); i++) {
			out[i] = read_of(disk, i);
			send(&out[i]);
		}
		rig_mirror(0, NULL);
		cap = after_reset();
		tap_num(verdict_of(cap), size == SMALL ? CMDREC_VERDICT_UNKNOWN : CMDREC_VERDICT_OK,
			"a busy machine is called healthy only if all that was in flight fitted");
		cmdrec_capture_free(cap);
	}

	first_boot(SMALL, 64);
	for (char name[] = "sdb"; name[2] <= 'f'; name[2]++) {
		struct rig_disk *failing = rig_add_disk(name, 1);

		add_reads(failing, 100);
		bad_read(failing, 1);
	}
	rig_mirror(0, NULL);
	cap = after_reset();
	tap_ok(cap->info.flags & CMDREC_INFO_LACKS_INCIDENTS &&
		       cap->info.losses[CMDREC_LOSS_MIRROR] &&
		       verdict_of(cap) == CMDREC_VERDICT_TROUBLE,
	       "incidents that do not fit are counted");
	cmdrec_capture_free(cap);
}

/* Returns 0 for a refusal, 1 for a capture that admits damage, 2 for a sound one; -1 if it lies. */
static int judge_decayed(const struct cmdrec_capture *truth)
{
	struct cmdrec_reader *reader;
	struct cmdrec_capture *cap;
	struct cmdrec_error error;
	int result;

	if (reset("second"))
		return 0;
	reader = cmdrec_reader_create(NULL, NULL);
	cmdrec_reader_feed(reader, previous.data, previous.size, &error);
	cmdrec_reader_finish(reader, &cap, &error);
	cmdrec_reader_destroy(reader);
	if (!cap)
		return 0;
	result = cap->damaged ? 1 : 2;
	if (!cap->damaged && (cap->count != truth->count || cap->until_ns != truth->until_ns))
		result = -1;
	for (size_t i = 0; i < cap->count; i++) {
		const struct cmdrec_record *rec = cap->entries[i].rec;
		ssize_t at = cmdrec_find(truth, (struct cmdrec_id){ rec->time_ns, rec->cpu });

		if (at < 0 || memcmp(&rec->device, &truth->entries[at].rec->device,
				     sizeof(*rec) - sizeof(rec->seq)))
			result = -1;
	}
	cmdrec_capture_free(cap);
	return result;
}

static void test_decay(void)
{
	static char sound[SMALL];
	struct cmdrec_capture *truth;
	size_t results[4] = { 0 }, *outcome = results + 1;

	first_boot(SMALL, 64);
	add_reads(disk, 20);
	rig_mirror(0, NULL);
	bad_read(disk, 1);
	rig_mirror(0, NULL);
	rig_time_ns += 100 * RIG_MS;
	rig_mirror(0, NULL);
	memcpy(sound, rig_ram, SMALL);
	truth = after_reset();

	/* One bit of each byte of the labels and what follows them, and of some bytes beyond. */
	for (size_t at = 0; at < SMALL; at += at % (SMALL / 2) < 640 ? 1 : 61) {
		memcpy(rig_ram, sound, SMALL);
		rig_ram[at] ^= 1 << at % 7;
		outcome[judge_decayed(truth)]++;
	}
	tap_ok(!outcome[-1] && outcome[1] > 500 && !outcome[0],
	       "one bit that decays is harmless or admitted, and never costs the whole capture");
	for (unsigned int flips = 2; flips < 100000; flips += flips / 8 + 1) {
		memcpy(rig_ram, sound, SMALL);
		for (unsigned int i = 0; i < flips; i++)
			rig_ram[random() % SMALL] &= ~(1 << random() % 8);
		outcome[judge_decayed(truth)]++;
	}
	tap_ok(!outcome[-1] && outcome[0], "many give damage or nothing, and never a false record");
	cmdrec_capture_free(truth);
}

int main(void)
{
	test_idle();
	test_reload();
	test_every_instruction();
	test_never_missed();
	test_sizes();
	test_verdicts();
	test_decay();
	free(previous.data);
	return tap_done();
}
