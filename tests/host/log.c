// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's log in a capture: which lines are kept, and which device each is about. */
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
	const struct cmdrec_log_line *chosen[2];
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
	tap_num(chosen[0]->time_ns, AT + 2, "not what is routine, nor what is less grave");
	tap_num(chosen[1]->time_ns, AT + 4, "nor a repeat");
	cmdrec_capture_free(cap);
	synth_destroy(s);
}

int main(void)
{
	test_names();
	test_choice();
	return tap_done();
}
