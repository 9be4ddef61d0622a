// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Saved logs: each form that people save, which boot is taken, and which lines. The capture is of
 * web17, which booted at 03:03:20 UTC, and a read fails 900.5 s later.
 */
#include "expect.h"
#include "log/read.h"

#define AT   (900 * SEC + 500 * MS)
#define MD   "md/raid1:md0: sda: rescheduling sector 8"
#define OURS "6b1e2f0c55aa4c1d9e073d8f41a2b7c9"

static struct synth *s;

static void begin(void)
{
	struct cmdrec_device_info *sda;
	struct cmdrec_record *rec;

	if (s)
		synth_destroy(s);
	s = synth_create();
	sda = synth_scsi(s, "sda", 0, 0);
	strcpy(sda->adapter, "0000:03:00.0");
	rec = synth_io(s, sda, CMDREC_OP_READ, AT - 2 * MS, MS, 16, 8);
	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 16);
	use_time_zone("UTC");
}

/* Each line as "SECONDS <LEVEL> TEXT", and then the note, or else the error. */
static const char *read_log(const char *text)
{
	static char got[2048];
	struct cmdrec_words words = { got, sizeof(got), 0 };
	struct cmdrec_capture *cap = synth_capture(s);
	char note[CMDREC_LOG_NOTE_MAX];
	struct cmdrec_error err;

	got[0] = '\0';
	if (cmdrec_log_read_text(cap, text, strlen(text), CMDREC_LOG_OF_USER, &err))
		cmdrec_words_add(&words, "", "%s", err.text);
	for (size_t i = 0; i < cap->log.count; i++) {
		const struct cmdrec_log_line *line = &cap->log.lines[i];

		cmdrec_words_add(&words, " | ", "%.3f%s", (double)line->time_ns / SEC,
				 line->coarse ? "?" : "");
		if (line->level != CMDREC_LOG_NO_LEVEL)
			cmdrec_words_add(&words, " ", "<%u>", line->level);
		cmdrec_words_add(&words, " ", "%s", line->text);
	}
	if (cmdrec_log_note(note, &cap->log))
		cmdrec_words_add(&words, " | ", "%s", note + strlen("the kernel's log "));
	cmdrec_capture_free(cap);
	return got;
}

static void expect_log(const char *text, const char *want, const char *what)
{
	tap_str(read_log(text), want, what);
}

#define EXACT	 "900.500 " MD
#define LEVELLED "900.500 <3> " MD
#define NO_ZONE	 "names no time zone, so TZ was used"
#define COARSE	 "900.000? " MD " | has times only to the second"
#define NO_LINE	 "has no line from this boot, up to the time of the capture"

static void test_forms(void)
{
	static const char *const forms[][2] = {
		{ "[  900.500000] ", EXACT },
		{ "[  900.500000][  T811] ", EXACT },
		{ "[  900.500000 <    0.000123>] ", EXACT },
		{ "<3>[  900.500000] ", LEVELLED },
		{ "[  900.500000] <3>", LEVELLED },
		{ "kern  :err   : [  900.500000] ", LEVELLED },
		{ "3,77,900500000,-,caller=T811;", LEVELLED },
		{ "\033[32m[  900.500000] \033[0m\033[33m", EXACT },
		{ "\xef\xbb\xbf[  900.500000] ", EXACT },
		{ "    [  900.500000] ", EXACT },
		{ "2026-03-01T03:18:20,500000+00:00 ", EXACT },
		{ "2026-03-01T08:48:20,500000+0530 ", EXACT },
		{ "[Sun Mar  1 03:18:20 2026] ", COARSE "; it " NO_ZONE },
		{ "[Sun Mar  1 03:18:20 2026 <    0.000123>] ", COARSE "; it " NO_ZONE },
		{ "[Sun Mar  1 03:18:20 UTC 2026] ", COARSE },
		{ "Mar 01 03:18:20 web17 kernel: ", COARSE "; it " NO_ZONE },
		{ "Mar 01 03:18:20 kernel: ", COARSE "; it " NO_ZONE },
		{ "Mar 01 03:18:20.500000 web17 kernel: ", EXACT " | " NO_ZONE },
		{ "2026-02-28T22:18:20-0500 web17 kernel: ", COARSE },
		{ "2026-03-01T03:18:20.500000Z web17.example.org kernel: ", EXACT },
		{ "Sun 2026-03-01 03:18:20 UTC web17 kernel: ", COARSE },
		{ "[  900.500000] web17 kernel: ", EXACT },
		{ "1772335100.500000 web17 kernel: ", EXACT },
		{ "Mar  1 03:18:21 web17 kernel: [  900.500000] ", EXACT },
		{ "Mar  1 08:48:20 web17 kernel: [  900.500000] ", EXACT },
		{ "2026-03-01T03:18:20.612345+00:00 web17 kernel: [  900.500000] ", EXACT },
	};
	char text[256], name[256];

	begin();
	for (size_t i = 0; i < sizeof(forms) / sizeof(forms[0]); i++) {
		snprintf(text, sizeof(text), "%s" MD "\r\n", forms[i][0]);
		expect_log(text, forms[i][1], cmdrec_clean_string(name, forms[i][0], 63));
	}
	tap_ok(strstr(read_log("[Mar 1 03:18] " MD "\n[  +0.000123] " MD), "without -H"),
	       "a log with no usable times is refused");
	expect_log("-- No entries --\n", NO_LINE, "an empty one is not");
}

static void test_clocks(void)
{
	begin();
	use_time_zone("CET-1CEST,M3.5.0,M10.5.0/3");
	expect_log("Mar 01 04:18:20.500000 web17 kernel: " MD, EXACT " | " NO_ZONE, "TZ is used");
	s->info.clocks.wall_ns = 1792890000 * SEC; /* 2026-10-25 01:00 UTC, as summer time ends */
	expect_log("Oct 25 02:58:20.500000 web17 kernel: " MD, EXACT " | " NO_ZONE,
		   "in the hour that comes twice");
	s->info.clocks.wall_ns += 3600 * SEC;
	expect_log("Oct 25 02:58:20.500000 web17 kernel: " MD, EXACT " | " NO_ZONE, "both times");

	begin();
	s->info.clocks.wall_ns = 1767225600 * SEC; /* 2026-01-01 */
	expect_log("Dec 31 23:58:20.500000 web17 kernel: " MD, EXACT " | " NO_ZONE,
		   "a date may be of the year before");

	begin();
	s->info.clocks.dmesg_ns += 300 * MS;
	expect_log("[  900.800000] " MD, EXACT, "the drift of the log's clock is undone");
	expect_log("2026-03-01T03:18:20,800000+00:00 " MD, EXACT, "also in dmesg's dates");
	expect_log("2026-03-01T03:18:20.500000+00:00 web17 kernel: " MD, EXACT,
		   "and the journal's have none");

	begin();
	s->info.clocks.wall_ns += 700 * MS;
	expect_log("2026-03-01T03:18:21,200000+00:00 " MD, EXACT,
		   "one dmesg adds all of the boot's time");
	expect_log("2026-03-01T03:18:20,500000+00:00 " MD, EXACT, "and another its whole seconds");
	expect_log("2026-03-01T03:03:20,000000+00:00 Linux version 6.12.0 (gcc)\n"
		   "2026-03-01T03:03:25,000000+00:00 " MD,
		   "5.000 " MD, "which the first line shows too");
}

static void test_boots(void)
{
	begin();
	expect_log("Feb 27 10:00:00 web17 kernel: [  900.400000] md: earlier\n"
		   "Mar  1 03:03:29 web17 kernel: [    0.000000] Linux version 6.12.0 (gcc)\n"
		   "Mar  1 03:18:20 web17 kernel: [  900.500000] " MD "\n"
		   "Mar  1 03:25:00 web17 kernel: [    2.000000] md: later\n",
		   EXACT, "dates choose the boot");
	expect_log("[  900.400000] web17 kernel: md: earlier\n-- Boot " OURS " --\n"
		   "[  900.500000] web17 kernel: " MD "\n"
		   "-- Boot 0123456789abcdef0123456789abcdef --\n"
		   "[  900.600000] web17 kernel: md: later\n",
		   EXACT, "and so do ids");
	expect_log("[  900.500000] " MD "\n[    2.000000] md: later\n", EXACT,
		   "or else a line beside the failure");
	expect_log("1772335100.500000 web17 kernel: " MD "\n"
		   "1772335260.000000 web17 kernel: Linux version 6.12.0 (gcc)\n"
		   "1772335262.000000 web17 kernel: md: later\n",
		   EXACT, "the next boot's lines are not this one's last");
	expect_log("2026-02-27T10:00:00+0000 web17 kernel: " MD, NO_LINE,
		   "an earlier log has none");
	expect_log("2026-03-02T10:00:00+0000 web17 kernel: " MD, NO_LINE, "nor has a later");
	expect_log("Feb 27 10:00:00 web17 kernel: [  900.500000] " MD, NO_LINE,
		   "whatever its stamps say");
	expect_log("[    0.000000] Linux version 6.1.0 (gcc)\n[  900.500000] " MD, NO_LINE,
		   "nor has another kernel's");
	expect_log("[    2.000000] " MD, "2.000 " MD " | has no dates, and may be of another boot",
		   "a guess is called one");
	expect_log("[  900.400000] db2 kernel: md: db2's\n[  900.500000] web17 kernel: " MD "\n"
		   "[    1.000000] db2 kernel: md: db2's\n",
		   EXACT, "other hosts are left out");
	expect_log("[  900.500000] db2 kernel: " MD, EXACT " | bears another host's name",
		   "unless there is no other");
}

/* @want is NULL for a line that is dropped, and "" for one that is kept as it is. */
static void expect_kept(const char *line, const char *want)
{
	char text[512], expected[512];

	snprintf(text, sizeof(text), "[  900.500000] " MD "\n[  901.000000] %s\n", line);
	snprintf(expected, sizeof(expected), EXACT "%s%s", want ? " | 901.000 " : "",
		 want && !*want ? line :
		 want		?:
				  "");
	expect_log(text, expected, cmdrec_clean_string(text + 256, line, 60));
}

static void test_what_is_kept(void)
{
	static const char *const kept[] = {
		"mpt3sas_cm0: log_info(0x31110d00): originator(PL), code(0x11), sub_code(0x0d00)",
		"pcieport 0000:00:1c.0: AER: Corrected error received: 0000:01:00.0",
		"EXT4-fs (dm-0): Remounting filesystem read-only",
		"INFO: task jbd2/dm-0-8:301 blocked for more than 120 seconds.",
		"usb 2-1: USB disconnect, device number 2",
		"sd 0:0:0:0: [sda] tag#1 CDB: Read(10) 28 00 00 00 12 30 00 00 08 00",
		"nvme nvme0: controller is down; will reset: CSTS=0xffffffff, PCI_STATUS=0xffff",
		"newhba 0000:03:00.0: firmware fault",
	};
	static const char *const dropped[] = {
		"audit: type=1400 apparmor=\"DENIED\" name=\"/dev/sda\"",
		"e1000e 0000:00:19.0 eth0: NIC Link is Up",
		"Command line: root=/dev/sda1 quiet",
		" nvme_timeout+0x1c/0x340 [nvme]",
		" scsi_error_handler+0x3a/0x5f0",
		"RAX: 0000000000000000 RBX: ffff8881003a4000 RCX: 0000000000000000",
		"00000000: 58 46 53 42 00 00 10 00 00 00 00 00 00 04 00 00  XFSB............",
		"pcieport 0000:00:1c.0: AER:   TLP Header: 40000001 0000000f fee00000 00000000",
		"<14>md: a program's words",
		"nvme-box sshd[81]: Accepted password for root",
	};

	begin();
	for (size_t i = 0; i < sizeof(kept) / sizeof(kept[0]); i++)
		expect_kept(kept[i], "");
	for (size_t i = 0; i < sizeof(dropped) / sizeof(dropped[0]); i++)
		expect_kept(dropped[i], NULL);
	expect_kept("ata1.00: cmd 60/08 in\n               res 41/40",
		    "ata1.00: cmd 60/08 in res 41/40");
	expect_kept("ata1.00: cmd 60/08 in#012         res 41/40",
		    "ata1.00: cmd 60/08 in res 41/40");
	expect_kept("ata1.00: cmd 60/08 in\n[  901.000000]          res 41/40",
		    "ata1.00: cmd 60/08 in res 41/40");
	expect_kept("md: one\\x0amd: two\nroot@web17:~# ", "md: one md: two");
	expect_kept("md: \\x1b[2J\033[2J", "md: \\x1b[2J\\x1b[2J");
	expect_kept("sas: task 0xffff8881003a4000 done", "sas: task 0xxxxxxxxxxxxxxxxx done");
	expect_kept("mpt3sas_cm0: pool dma(0xfff00000)", "mpt3sas_cm0: pool dma(0xxxxxxxxx)");
	expect_kept(
		"DMAR: [DMA Read] Request device [03:00.0] fault addr 0xfe000 [fault reason 6]",
		"DMAR: [DMA Read] Request device [03:00.0] fault addr 0xxxxxx [fault reason 6]");
	expect_kept("a driver's words\n SUBSYSTEM=scsi\n DEVICE=+scsi:0:0:0:0", "a driver's words");
	expect_kept("a driver's words\n SUBSYSTEM=net\n DEVICE=n2", NULL);
}

int main(void)
{
	test_forms();
	test_clocks();
	test_boots();
	test_what_is_kept();
	synth_destroy(s);
	return tap_done();
}
