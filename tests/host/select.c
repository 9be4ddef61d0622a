// SPDX-License-Identifier: GPL-2.0-or-later
/* Every selection option, and the command lines that are refused. */
#include "expect.h"

/* An entry is known by its CPU, which counts from 1 in order of time. */
static struct cmdrec_record *numbered(struct cmdrec_record *rec)
{
	static uint16_t count;

	rec->cpu = ++count;
	rec->tag = count + 100;
	return rec;
}

static struct synth *machine(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *old = synth_scsi(s, "sda", 2, 9),
				  *sda = synth_scsi(s, "sda", 2, 0);
	struct cmdrec_device_info *sdb = synth_scsi(s, "sdb", 2, 1), *sdc = synth_ata(s, "sdc", 1);
	struct cmdrec_device_info *ns = synth_nvme(s, "nvme0n1", 0);
	struct cmdrec_device_info *controller = synth_nvme_controller(s, 0);
	struct cmdrec_record *rec;

	synth_scsi(s, "", 2, 5)->flags = CMDREC_DEV_PHANTOM;
	old->removed_ns = 15 * SEC;
	sdb->block_size = 4096;
	numbered(synth_cdb(s, old, 10 * SEC, "12 00 00 00 24 00"));
	numbered(synth_io(s, sda, CMDREC_OP_READ, 100 * SEC, MS, 100, 8));
	rec = numbered(synth_io(s, sdb, CMDREC_OP_WRITE, 200 * SEC, 60 * MS, 3901269, 1));
	rec->pid = 611;
	memcpy(rec->comm, "a-very-long-nam", sizeof(rec->comm));
	numbered(synth_io(s, sda, CMDREC_OP_WRITE, 300 * SEC, MS, 108, 8));
	rec = numbered(synth_io(s, sda, CMDREC_OP_READ, 400 * SEC, 2 * SEC, 4660, 8));
	synth_fail(s, rec, CMDREC_ERROR, 1);
	numbered(synth_event(s, sda, CMDREC_EV_LUN_RESET, 410 * SEC, rec))->flags = CMDREC_F_BAD;
	numbered(synth_event(s, sda, CMDREC_EV_HOST_RESET, 420 * SEC, rec))->flags = CMDREC_F_BAD;
	numbered(synth_io(s, sda, CMDREC_OP_FLUSH, 500 * SEC, MS, 0, 0))->outcome = CMDREC_REQUEUED;
	numbered(synth_io(s, sdc, CMDREC_OP_READ, 600 * SEC, MS, 5, 1));
	numbered(synth_io(s, ns, CMDREC_OP_DISCARD, 700 * SEC, MS, 96, 5));
	numbered(synth_event(s, controller, CMDREC_EV_CONTROLLER_RESET, 800 * SEC, NULL))->flags =
		CMDREC_F_BAD;
	numbered(synth_admin(s, controller, 810 * SEC, 0x06, 1));
	synth_ring(s, CMDREC_RING_TABLE, 0);
	numbered(synth_io(s, sdb, CMDREC_OP_READ, 900 * SEC, 0, 0, 1));
	return s;
}

static const struct {
	const char *args, *want;
} selections[] = {
	{ "-d sda", "1 2 4 5 6 7 8" },
	{ "-d /dev/sdb", "3 7 13" },
	{ "-d /dev/sdb1", "3 7 13" },
	{ "-d 2:0:0:0 --op write", "4" },
	{ "-d host2 --op write", "3 4" },
	{ "-d ata1.00 -d ata1", "9" },
	{ "-d nvme0n1", "10 11" },
	{ "-d nvme0n1p2", "10 11" },
	{ "-d nvme0", "10 11 12" },
	{ "-d SERIAL4", "9" },
	{ "-d SERIAL4 --redact", "9" },
	{ "-d naa.5000c50000000004", "9" },
	{ "-d /dev/disk/by-id/wwn-0x5000C50000000004", "9" },
	{ "-d /dev/disk/by-id/ata-Synthetic_disk_SERIAL4", "9" },
	{ "--errors", "5 6 7 11" },
	{ "--bad", "5 6 7 11 13" },
	{ "--in-flight", "13" },
	{ "--errors --in-flight -d sdb", "7 13" },
	{ "--slower 50ms", "3 5 13" },
	{ "--slower 1m30.5s", "13" },
	{ "--op read", "2 5 9 13" },
	{ "--op flush --op discard", "8 10" },
	{ "--op other", "1 12" },
	{ "--op 0x2a", "3 4" },
	{ "--op inquiry --op identify", "1 12" },
	{ "--op READ(10)", "2 5 9 13" },
	{ "--op read_fpdma_queued", "9" },
	{ "--op synchronize-cache", "8" },
	{ "--op lun-reset", "6" },
	{ "--lba 107", "2" },
	{ "--lba 108", "4" },
	{ "--lba 99-100", "2 10" },
	{ "--sector 31210152", "3" },
	{ "--sector 31210159", "3" },
	{ "--sector 31210160", "" },
	{ "--tag 104", "4" },
	{ "--pid 611", "3" },
	{ "--comm a-very-long-name-indeed", "3" },
	{ "--comm a-* --redact", "3" },
	{ "--since 5m", "10 11 12 13" },
	{ "--since 10s", "13" },
	{ "--since 401 --until 410", "5 6" },
	{ "--since 03:13:20 --until 03:15", "9 10" },
	{ "--since 03:18 --until 04:00", "13" },
	{ "--until 2026-03-01T03:05:00", "1 2" },
	{ "--until 2026-03-01T04:05:00+01:00", "1 2" },
	{ "--until 03:25 -d sdb", "3 7 13" },
	{ "--until 03:00", "" },
	{ "--until 2026-02-28", "" },
	{ "-n 2", "12 13" },
	{ "-n 0", "" },
	{ "--lba 4660 -B 2", "2 4 5" },
	{ "--lba 4660 -A 9", "5 8" },
	{ "--op write -n 1 -B 1", "2 4" },
}, refusals[] = {
	{ "-d sdq", "unknown device 'sdq'; the known ones are: sda sdb sdc nvme0n1 nvme0" },
	{ "-d md0", "name the disks under it" },
	{ "--slower 50", "--slower takes a duration such as 50ms, not '50'" },
	{ "--lba 9-3", "--lba takes a number, or a range" },
	{ "--lba 99999999999999999999", "--lba takes" },
	{ "-n -1", "--last takes a count" },
	{ "--op 2a", "such as 0x2a" },
	{ "--op raed", "no command or event is called 'raed'" },
	{ "--op read --op bogus", "no command or event is called 'bogus'" },
	{ "--since soon", "--since takes an age" },
	{ "--since 2026-02-30", "--since takes an age" },
	{ "--since 1m --until 5m", "is later than" },
	{ "--format xml", "--format takes text, hex, json" },
	{ "--clock utc", "wall, dmesg or relative" },
	{ "--frobnicate", "option --frobnicate" },
	{ "-x", "unknown option -x" },
	{ "--errors=1", "--errors takes no value" },
	{ "-d", "-d needs a value" },
	{ "-f a b", "one FILE" },
	{ "--live a", "take no FILE" },
	{ "--stats --triage", "choose one" },
	{ "--devices --format bin", "text or json only" },
	{ "--interval 1s", "needs --stats" },
	{ "--max-files 3", "need --watch" },
	{ "-f --format bin", "-f needs a format" },
	{ "-f -n 5", "do not apply" },
};

/* Each reset is on a device of its own, and only the last shares a host with sda. */
static void test_many_resets(void)
{
	struct synth *s = synth_create();

	synth_scsi(s, "sda", 60000, 0);
	for (uint32_t i = 1; i <= 60000; i++)
		synth_event(s, synth_scsi(s, "", i, 1), CMDREC_EV_HOST_RESET, SEC + i, NULL)->cpu =
			i == 60000;
	expect_column(s, "-d sda", "cpu", "1", "-d among 60,000 devices that have events");
	synth_destroy(s);
}

static void test_impossible_steps(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 2, 0);

	synth_cdb(s, sda, 2 * SEC, "88 00 00 00 00 00 00 00 00 00 ff ff ff ff 00 00");
	synth_cdb(s, sda, 3 * SEC, "88 00 00 00 00 00 ff ff ff ff 00 00 00 02 00 00");
	synth_cdb(s, sda, 4 * SEC, "88 00 00 00 00 00 ff ff ff ff 00 00 00 01 00 00");
	expect(s, "--format fio", "open\n1 TARGET read 2199023255040 512\n1 TARGET close",
	       "a log leaves out what is too long, or ends past the device");
	synth_destroy(s);
}

int main(void)
{
	struct synth *s = machine();

	use_time_zone("UTC");
	for (size_t i = 0; i < sizeof(selections) / sizeof(selections[0]); i++)
		expect_column(s, selections[i].args, "cpu", selections[i].want, selections[i].args);
	for (size_t i = 0; i < sizeof(refusals) / sizeof(refusals[0]); i++)
		expect_result(synth_run(s, refusals[i].args), CMDREC_USAGE, refusals[i].want,
			      refusals[i].args);
	expect(s, "-d sdc --in-flight", "# none: nothing matches", "none is an answer");
	expect(s, "--errors", "# a selection: 4 of 13", "a selection says that it is one");
	expect(s, "--devices", "removed 2026-03-01 03:03:35", "--devices shows a removed device");
	expect_not(s, "--devices", "2:0:5:0", "and hides a phantom");
	expect(s, "--devices -v", "2:0:5:0: scanned, and nothing was there", "but for -v");
	expect(s, "--devices -d 2:0:5:0", "# -v adds 1 that", "which -d on one suggests");
	expect(s, "--devices -d sdb --format json", "\"block_size\":4096", "it has JSON too");
	synth_destroy(s);
	test_many_resets();
	test_impossible_steps();
	return tap_done();
}
