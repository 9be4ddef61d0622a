// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's log in a capture: which device each line is about, and how it is shown and saved. */
#include "expect.h"

#define AT (900 * SEC)

static struct synth *three_disks(void)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_ata(s, "sda", 1),
				  *sdaa = synth_scsi(s, "sdaa", 2, 5);

	strcpy(sda->adapter, "0000:00:1f.2");
	sda->major = 8;
	strcpy(sdaa->driver, "mpt3sas");
	strcpy(synth_nvme(s, "nvme0n1", 0)->adapter, "0000:01:00.0");
	return s;
}

/* The devices that @text is about, then the one that it is shown under. */
static void expect_about(const char *text, const char *want)
{
	struct synth *s = three_disks();
	const struct cmdrec_log_line *line;
	struct cmdrec_capture *cap;
	char got[128] = "";
	struct cmdrec_words words = { got, sizeof(got), 0 };

	synth_log(s, AT, 3, text);
	cap = synth_capture(s);
	for (size_t i = 0; i < cap->device_count; i++)
		if (cmdrec_log_about(cap, cap->devices[i], AT, AT, &line, 1))
			cmdrec_words_add(&words, " ", "%s", cap->devices[i]->name);
	if (cap->log.lines[0].device)
		cmdrec_words_add(&words, " ", "(%s)", cap->log.lines[0].device->name);
	tap_str(got, want, text);
	cmdrec_capture_free(cap);
	synth_destroy(s);
}

static void test_names(void)
{
	expect_about("ata1.00: exception Emask 0x0 SAct 0x0 SErr 0x0 action 0x0", "sda (sda)");
	expect_about("ata1: hard resetting link", "sda");
	expect_about("ata10: hard resetting link", "");
	expect_about("ata1.01: disable device", "");
	expect_about("ahci 0000:00:1f.2: port does not support device sleep", "sda");
	expect_about("EXT4-fs (sda1): Remounting filesystem read-only", "sda (sda)");
	expect_about("Aborting journal on device sdaa12-8.", "sdaa (sdaa)");
	expect_about("md/raid1:md0: Disk failure on sdaa1, disabling device.", "sdaa (sdaa)");
	expect_about("device-mapper: multipath: 253:0: Failing path 8:0.", "sda (sda)");
	expect_about("device-mapper: multipath: 253:0: Failing path 8:16.", "");
	expect_about("sd 2:0:5:0: Power-on or device reset occurred", "sdaa (sdaa)");
	expect_about("sd 2:0:6:0: Power-on or device reset occurred", "");
	expect_about("scsi target2:0:5: handle(0x000a), phy(1)", "sdaa");
	expect_about("rport-2:0-1: blocked FC remote port time out: removing target", "sdaa");
	expect_about("mpt3sas_cm0: log_info(0x31110d00): originator(PL), code(0x11)", "sdaa");
	expect_about("nvme nvme0: controller is down; will reset: CSTS=0xffffffff", "nvme0n1");
	expect_about("nvme nvme1: controller is down; will reset: CSTS=0xffffffff", "");
	expect_about("XFS (nvme0n1p2): log I/O error -5", "nvme0n1 (nvme0n1)");
	expect_about("XFS (nvme0n12): log I/O error -5", "");
	expect_about("nvme 0000:01:00.0: PCIe Bus Error: severity=Corrected", "nvme0n1");
	expect_about("pcieport 0000:00:1c.0: pciehp: Slot(0): Link Down", "sda sdaa nvme0n1");
	expect_about("INFO: task dd:81 blocked for more than 120 seconds.", "sda sdaa nvme0n1");
}

static void test_choice(void)
{
	struct synth *s = three_disks();
	const struct cmdrec_log_line *chosen[3];
	struct cmdrec_capture *cap;

	synth_log(s, AT - 1, 3, "ata1: too early");
	synth_log(s, AT, 6, "ata1: hard resetting link");
	synth_log(s, AT + 1, 3, "I/O error, dev sda, sector 8 op 0x0:(READ) flags 0x0");
	synth_log(s, AT + 2, 3, "md/raid1:md0: sda1: rescheduling sector 8");
	synth_log(s, AT + 3, 3, "md/raid1:md0: sda1: rescheduling sector 16");
	synth_log(s, AT + 4, 2, "md/raid1:md0: Disk failure on sda1, disabling device.");
	synth_log(s, AT + 5, 3, "ata1: one too many");
	cap = synth_capture(s);
	tap_num(cmdrec_log_about(cap, cap->devices[0], AT, AT + 5, chosen, 2), 2, "two are chosen");
	tap_num(chosen[0]->time_ns, AT + 2, "not what is routine, nor mere news");
	tap_num(chosen[1]->time_ns, AT + 4, "but a decision");
	tap_num(cmdrec_log_about(cap, cap->devices[0], AT + 1, AT + 3, chosen, 3), 1,
		"no repeat is");
	cmdrec_capture_free(cap);
	synth_destroy(s);
}

static void test_stack(void)
{
	struct synth *s = three_disks();
	struct cmdrec_device_info *sdb = synth_scsi(s, "sdb", 3, 0), *md0 = synth_md(s, "md0");

	synth_holder(s, sdb, 0, md0);
	synth_holder(s, md0, 0, synth_dm(s, "dm-1", "vg-lv"));
	synth_log(s, AT, 2, "md/raid1:md0: Operation continuing on 1 devices.");
	synth_log(s, AT, 2, "JBD2: I/O error when updating journal superblock for dm-1-8.");
	synth_log(s, AT, 2, "EXT4-fs (dm-10): Remounting filesystem read-only");
	expect(s, "--log -d sdb", "md0 kernel: md/raid1:md0: Op", "-d has the lines of its array");
	expect(s, "--log -d sdb", "dm-1 kernel: JBD2", "and of the volume on that");
	expect_not(s, "--log -d sdb", "dm-10", "and not those of another");
	expect_not(s, "--log -d sda", "kernel: ", "another disk has none of them");
	synth_destroy(s);
}

static void test_reused_name(void)
{
	struct synth *s = synth_create();

	synth_scsi(s, "sda", 0, 0)->removed_ns = AT;
	synth_scsi(s, "sda", 1, 0)->first_ns = AT + 2 * SEC;
	synth_log(s, AT + SEC, 3, "Buffer I/O error on dev sda1, logical block 0");
	synth_log(s, AT + 3 * SEC, 3, "Buffer I/O error on dev sda1, logical block 1");
	expect(s, "--log --format json", "\"device_id\":1,\"time_ns\":901000000000",
	       "a line is about the disk that had the name");
	expect(s, "--log --format json", "\"device_id\":2,\"time_ns\":903000000000", "at its time");
	synth_destroy(s);
}

static struct synth *one_failure(const char *text)
{
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 0, 0);
	struct cmdrec_record *rec;

	synth_io(s, sda, CMDREC_OP_READ, AT - SEC, MS, 8, 8);
	rec = synth_io(s, sda, CMDREC_OP_READ, AT, MS, 16, 8);
	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 16);
	synth_io(s, sda, CMDREC_OP_READ, AT + 10 * SEC, MS, 24, 8);
	synth_log(s, AT + 2 * MS, 3, text);
	return s;
}

static void test_list(void)
{
	struct synth *s = one_failure("EXT4-fs error (device sda1): comm backup");
	const struct synth_result *saved;

	synth_log(s, AT + 20 * SEC, 6, "md: md0 stopped.");
	expect(s, "--log",
	       "ENODATA\n| 03:18:20.002000 sda kernel: EXT4-fs error (device sda1): "
	       "comm backup\n 03:18:30.000000 sda READ",
	       "a line stands between its commands");
	expect(s, "--log --clock dmesg", "| 920.000000 - kernel: md: md0", "or after the last");
	expect(s, "--log --format json",
	       "\n{\"type\":\"log\",\"device\":\"sda\",\"device_id\":1,\"time_ns\":900002000000,"
	       "\"wall_ns\":1772335100002000000,\"dmesg_ns\":900002000000,\"coarse\":false,"
	       "\"level\":3,\"text\":\"EXT4-fs error (device sda1): comm backup\"}\n",
	       "in JSON too");
	expect_not(s, "", "EXT4", "the list has none without --log");
	expect_not(s, "--format json", "EXT4", "nor has JSON");
	expect_not(s, "--log --since 901", "EXT4", "--since applies");
	expect_not(s, "--log --until 919", "md0", "and --until");
	expect_not(s, "--log -n 1", "EXT4", "and -n");
	expect(s, "--log --incident 1-1", "EXT4", "an incident has what is said just after it");
	expect_not(s, "--log --incident 1-1", "md0", "and no more");

	saved = synth_run(s, "--format bin");
	expect_result(synth_run_bytes(saved->text, saved->size, "--log"), CMDREC_DONE, "EXT4",
		      "a saved capture keeps the lines");
	expect_not(s, "--format bin --since 901", "EXT4", "that were selected");
	synth_destroy(s);

	s = synth_create();
	expect(s, "--log", "log was not saved with this; give it with --log-file",
	       "a capture without a log says so");
	synth_destroy(s);
}

static void test_untrusted(void)
{
	static const char *const outputs[] = { "--format text", "--format hex",
					       "--format json", "--format bin",
					       "--format html", "--format pcapng",
					       "--triage",	"--triage --format json" };
	struct synth *s = one_failure("md0: sda: \033[2J\n\"</script>\xff secret");
	char args[64];

	expect(s, "--log", "sda: \\x1b[2J\\x0a\"</script>\\xff secret\n", "a line is only text");
	for (size_t i = 0; i < sizeof(outputs) / sizeof(outputs[0]); i++) {
		snprintf(args, sizeof(args), "--log %s", outputs[i]);
		expect_not(s, args, "\033[2J", args);
		snprintf(args, sizeof(args), "--log --redact %s", outputs[i]);
		expect_not(s, args, "secret", args);
	}
	expect_not(s, "--format html", "</script>\\", "it cannot end the report's script");
	expect(s, "--log --redact", "# the kernel's log was left out by redaction",
	       "redaction says what it dropped");

	synth_log(s, AT, 3, "md0: too short")->text_len = 17;
	expect_result(synth_run(s, "--log"), CMDREC_DAMAGED, "secret",
		      "a line that overruns its section is damage");
	synth_destroy(s);
}

static void test_limits(void)
{
	struct synth *s = synth_create();
	char text[CMDREC_LOG_TEXT_MAX + 4] = "";
	const struct synth_result *saved;
	struct cmdrec_capture *cap;
	struct cmdrec_error err;

	for (size_t i = 0; i + 3 < sizeof(text); i += 3)
		strcpy(text + i, "\xe2\x82\xac");
	synth_log(s, SEC, 3, text);
	for (uint64_t i = 1; i < 50000; i++)
		synth_log(s, SEC + i, 3, "md: a storm");
	synth_log(s, SEC + 1, 3, "md: a storm");
	saved = synth_run(s, "--format bin");
	tap_num(synth_read(&cap, saved->text, saved->size, &err), CMDREC_DONE, "a storm is saved");
	tap_num(cap->log.count, 20000, "up to the limit");
	tap_num(cap->log.lines[9999].time_ns, SEC + 9999, "with its start, and no line twice");
	tap_num(cap->log.lines[10000].time_ns, SEC + 40000, "and its end");
	tap_num(cap->log.info.omitted, 30000, "and a count of the rest");
	tap_num(strspn(cap->log.lines[0].text, "\xe2\x82\xac"), 510,
		"a long line is cut between two characters");
	cmdrec_capture_free(cap);
	synth_destroy(s);
}

int main(void)
{
	use_time_zone("UTC");
	test_names();
	test_choice();
	test_stack();
	test_reused_name();
	test_list();
	test_untrusted();
	test_limits();
	return tap_done();
}
