// SPDX-License-Identifier: GPL-2.0-or-later
/* Where the triage says to look, and what it leads with, for faults that QEMU cannot provoke. */
#include <errno.h>

#include "triage.h"

#define HOUR (3600 * SEC)

static void sense(struct cmdrec_record *rec, enum cmdrec_outcome outcome, const char *code)
{
	char hex[64];

	snprintf(hex, sizeof(hex), "72 %s 00 00 00 00", code);
	synth_sense(rec, synth_fail(s, rec, outcome, 1), hex);
}

static struct cmdrec_record *host_error(const struct cmdrec_device_info *device, uint64_t time_ns,
					enum cmdrec_outcome outcome, uint8_t host)
{
	struct cmdrec_record *rec = ends(read_at(device, time_ns, 5 * MS), outcome);

	rec->scsi.host = host;
	return rec;
}

static struct cmdrec_record *timeout(const struct cmdrec_device_info *device, uint64_t time_ns)
{
	return ends(read_at(device, time_ns, 31 * SEC), CMDREC_TIMEOUT);
}

/* The key, ASC and ASCQ; what SPC-5 calls them; the suspect if the drive is local, and if not. */
static const struct {
	const char *code, *name, *local, *remote;
} senses[] = {
	{ "03 11 00", "Unrecovered read error", "medium", "unknown" },
	{ "03 0c 02", "Write error - auto reallocation failed", "medium", "unknown" },
	{ "01 18 05", "recommend reassignment", "medium", "unknown" },
	{ "04 44 00", "Internal target failure", "drive", "unknown" },
	{ "01 5d 10", "Hardware impending failure", "drive", "drive" },
	{ "06 5d 00", "Failure prediction threshold exceeded", "drive", "drive" },
	{ "01 5d ff", "(false)", "unknown", "unknown" },
	{ "01 0b 01", "specified temperature exceeded", "drive", "unknown" },
	{ "01 0b 02", "enclosure degraded", "unknown", "unknown" },
	{ "01 0b 03", "background self-test failed", "drive", "unknown" },
	{ "01 0b 08", "power loss expected", "power", "unknown" },
	{ "06 29 00", "Power on, reset", "power", "unknown" },
	{ "06 29 01", "Power on occurred", "power", "unknown" },
	{ "06 29 02", "bus reset occurred", "unknown", "unknown" },
	{ "06 29 04", "Device internal reset", "drive", "unknown" },
	{ "06 29 07", "nexus loss", "fabric", "fabric" },
	{ "0b 47 03", "iuCRC error", "link", "fabric" },
	{ "0b 4b 04", "NAK received", "link", "fabric" },
	{ "0b 10 01", "guard check failed", "unknown", "unknown" },
	{ "0b 00 00", "Aborted Command", "unknown", "unknown" },
	{ "02 04 0c", "target port in unavailable state", "fabric", "fabric" },
	{ "07 27 07", "Space allocation failed", "capacity", "capacity" },
	{ "07 27 00", "Write protected", "access", "access" },
	{ "05 20 00", "Invalid command operation code", "unsupported", "unsupported" },
	{ "05 21 00", "out of range", "unknown", "unknown" },
};

static void test_senses(void)
{
	for (size_t i = 0; i < sizeof(senses) / sizeof(*senses); i++) {
		start();
		sense(read_at(sda, T, MS), senses[i].code[1] == '1' ? CMDREC_OK : CMDREC_ERROR,
		      senses[i].code);
		tap_ok(strcasestr(synth_run(s, "--bad")->text, senses[i].name), "%s is '%s'",
		       senses[i].code, senses[i].name);
		suspect_is(senses[i].local, "on a local drive");
		synth_target(sda, "iscsi", "192.0.2.1:3260", "iqn.2026-01.example:a");
		suspect_is(senses[i].remote, "on a target");
	}
}

static void test_nvme(void)
{
	static const struct {
		const char *status, *part;
	} statuses[] = {
		{ "81 42", "medium" },	 { "80 02", "medium" },	     { "06 00", "drive" },
		{ "81 00", "capacity" }, { "83 00", "access" },	     { "20 00", "access" },
		{ "05 00", "power" },	 { "01 40", "unsupported" }, { "82 02", "unknown" },
		{ "04 00", "unknown" },
	};
	struct cmdrec_device_info *disk, *nvme0;

	for (size_t i = 0; i < sizeof(statuses) / sizeof(*statuses); i++) {
		start();
		synth_hex(ends(read_at(synth_nvme(s, "nvme0n1", 0), T, MS), CMDREC_ERROR)
				  ->nvme_status,
			  statuses[i].status);
		suspect_is(statuses[i].part, statuses[i].status);
	}
	start();
	step(synth_nvme_controller(s, 0), CMDREC_EV_ASYNC, T, CMDREC_OK)->event.arg[0] = 0x020201;
	suspect_is("drive", "spare below threshold");

	start();
	disk = synth_nvme(s, "nvme0n1", 0);
	nvme0 = synth_nvme_controller(s, 0);
	timeout(disk, T);
	timeout(synth_nvme(s, "nvme0n2", 0), T + MS);
	suspect_is("drive", "two namespaces are one drive");
	json_says("", "'together':null");
	step(nvme0, CMDREC_EV_CONTROLLER_RESET, T + 30 * SEC, CMDREC_ERROR);
	suspect_is("link", "a PCIe device that does not even answer a reset");

	start();
	disk = synth_nvme_head(s, "nvme0n1");
	strcpy(synth_nvme_path(s, disk, 0)->transport, "pcie");
	synth_io_error(s, disk, CMDREC_OP_READ, T, 8, 1);
	triage("a drive that is pulled from under its head", "--triage");
	says("nvme0n1 (Synthetic disk, serial SERIAL4)");
	suspect_is("link", "its one path was a slot");

	start();
	ends(read_at(synth_nvme(s, "nvme0n1", 0), T, 30 * SEC), CMDREC_OK)->flags |=
		CMDREC_F_TIMED_OUT | CMDREC_F_POLLED;
	suspect_is("unknown", "a lost interrupt is not the drive's silence");
}

static void test_virtual(void)
{
	static const char *const disks[][2] = {
		{ "virtio_scsi", "QEMU HARDDISK" },  { "megaraid_sas", "QEMU HARDDISK" },
		{ "mptspi", "VMware Virtual disk" }, { "hv_storvsc", "Msft Virtual Disk" },
		{ "iscsi_tcp", "NETAPP LUN" },	     { "qla2xxx", "NETAPP LUN" },
	};

	for (size_t i = 0; i < sizeof(disks) / sizeof(*disks); i++) {
		start();
		strcpy(sda->driver, disks[i][0]);
		strcpy(sda->model, disks[i][1]);
		medium_error(sda, T, 1);
		suspect_is("unknown", disks[i][0]);
	}
	start();
	ends(read_at(synth_block(s, "vda", "virtio_blk"), T, MS), CMDREC_ERROR)->error = EIO;
	triage("an error of a virtio disk", "--triage");
	says("The cause is unknown: vda failed without saying why; it is a virtual disk");
}

static void test_sata(void)
{
	struct cmdrec_device_info *disk;
	struct cmdrec_record *rec;

	start();
	disk = synth_ata(s, "sdc", 1);
	strcpy(disk->model, "QEMU HARDDISK");
	rec = medium_error(disk, T, 1);
	suspect_is("medium", "UNC, even from QEMU's SATA disk");
	rec->ata.error = 0x84;
	suspect_is("link", "ICRC, whatever sense data libata made of it");
	rec->ata.error = 0x04;
	suspect_is("unknown", "ABRT alone");

	start();
	disk = synth_ata(s, "sdc", 1);
	rec = synth_cdb(s, disk, T - 400 * SEC, "85 06 2c 00 00 00 00 00 00 00 00 00 00 40 e0 00");
	rec->flags = CMDREC_F_MANAGEMENT;
	timeout(disk, T);
	rec = step(disk, CMDREC_EV_FREEZE, T + 30 * SEC, CMDREC_OK);
	rec->event.arg[2] = 0x40000;
	step(disk, CMDREC_EV_HARD_RESET, T + 31 * SEC, CMDREC_OK)->event.arg[2] = 0x4010000;
	suspect_is("drive", "a timeout, with only the SError bits of waking and of a reset");
	rec->event.arg[2] = 0x280100;
	suspect_is("link", "a timeout with CRC errors");
	triage("a bad SATA cable", "--triage");
	says("(SError): bad CRC, 8b/10b error, data error.");
	says("400s earlier: ATA");
	says("[STANDBY IMMEDIATE]");

	start();
	rec = synth_cdb(s, sda, T, "85 06 2c 00 da 00 00 00 00 00 4f 00 c2 00 b0 00");
	rec->flags = CMDREC_F_MANAGEMENT;
	synth_sense(rec, synth_fail(s, rec, CMDREC_OK, 1),
		    "72 01 00 1d 00 00 00 0e 09 0c 00 00 00 00 00 00 00 f4 00 2c 00 50");
	triage("SMART's threshold exceeded", "--triage");
	says("ok, SMART threshold exceeded");
	says("sda predicts its own failure");
}

static void test_bystanders(void)
{
	start();
	host_error(sda, T, CMDREC_ERROR, 0x0b);
	first_is(medium_error(sda, T + MS, 1), "the command with sense data, not DID_SOFT_ERROR");

	start();
	strcpy(sda->driver, "uas");
	host_error(sda, T, CMDREC_ERROR, 0x01);
	first_is(step(sda, CMDREC_EV_CONNECTION_LOST, T + 100 * MS, CMDREC_OK),
		 "a disconnect, not the command that noticed it");
	suspect_is("link", "a cabled drive has no fabric");

	start();
	timeout(sda, T);
	suspect_is("drive", "a timeout on one drive");
	strcpy(sda->transport, "usb");
	suspect_is("unknown", "behind a USB bridge, which hangs as often");

	start();
	ends(read_at(sda, T, 2 * SEC), CMDREC_OK);
	suspect_is("unknown", "one slow command is thin evidence");
}

static void test_together(void)
{
	struct cmdrec_device_info *again, *nvme[2];

	start();
	host_error(sda, T, CMDREC_ABORTED, 0x08);
	suspect_is("unknown", "one command that a reset ended");
	host_error(sdb, T + MS, CMDREC_ABORTED, 0x08);
	triage("an adapter that resets itself", "--triage");
	says("TOGETHER       2 of 2 devices behind host2");
	suspect_is("adapter", "it ends commands on all its disks");
	strcpy(sda->driver, "virtio_scsi");
	suspect_is("unknown", "a virtual adapter is not a part");

	start();
	timeout(sda, T);
	step(sda, CMDREC_EV_HOST_RESET, T + 31 * SEC, CMDREC_OK);
	ends(read_at(sdb, T + 29 * SEC, 3 * SEC), CMDREC_ABORTED)->scsi.host = 0x08;
	json_says("", "'together':null");
	suspect_is("drive", "a neighbour that recovery hit has not failed");
	timeout(sdb, T + MS);
	suspect_is("adapter", "one that timed out too has");
	json_says("-d sda", "'part':'adapter'");

	start();
	again = synth_scsi(s, "sdc", 2, 0);
	sda->removed_ns = again->first_ns = T + 2 * SEC;
	medium_error(sda, T, 1);
	medium_error(again, T + 3 * SEC, 1);
	json_says("", "'together':null");

	start();
	for (int i = 0; i < 2; i++) {
		nvme[i] = synth_nvme(s, i ? "nvme1n1" : "nvme0n1", i);
		strcpy(nvme[i]->driver, "tcp");
		strcpy(nvme[i]->adapter, "ctl");
		timeout(nvme[i], T + i);
	}
	json_says("", "'together':null");
	for (int i = 0; i < 2; i++)
		synth_target(nvme[i], "tcp", "192.0.2.1:4420", "nqn.2026-01.example:a");
	triage("two disks of one target", "--triage");
	says("2 of 2 devices behind one target (nqn.2026-01.example:a)");

	start();
	memcpy(sdb->wwid, sda->wwid, sizeof(sdb->wwid));
	timeout(sda, T)->error = EIO;
	read_at(sdb, T + 32 * SEC, MS);
	suspect_is("fabric", "the same I/O succeeds on another path");
}

static void test_present_trouble(void)
{
	struct cmdrec_record *old, *now;

	start();
	s->info.time_ns += 500 * HOUR;
	old = host_error(sdb, 5 * SEC, CMDREC_ERROR, 0x07);
	triage("a hiccup at boot, weeks ago", "--triage");
	says("QUIET NOW      There has been no trouble for 20d20h.");
	now = medium_error(sda, 499 * HOUR, 1);
	medium_error(sda, 500 * HOUR, 2);
	triage("and a bad sector now", "--triage");
	tap_ok(strstr(text, "  sda (2:0:0:0") < strstr(text, "EARLIER        sdb"), "now leads");
	omits("QUIET NOW");
	first_is(old, "the first failure stays the earliest");
	tap_num(time_of("\"current_failure\""), now->time_ns, "the current one begins its run");
	suspect_is("medium", "the suspect is about that one");
	now->time_ns -= SEC;
	tap_num(time_of("\"current_failure\""), 500 * HOUR, "a pause of an hour ends a run");
}

static void test_selection(void)
{
	start();
	for (uint64_t i = 1; i <= 100; i++)
		read_at(sda, T - i * MS, MS / 2);
	medium_error(sda, T, 1);
	read_at(sda, T + 50 * SEC, MS);
	medium_error(sda, T + 100 * SEC, 2);
	medium_error(sdb, T + 100 * SEC + 1, 1);
	triage("one incident", "--triage --incident 1-2");
	says("Selection: incident 1-2; only sda");
	says("FIRST FAILURE  03:13:20.000  sda");
	tap_ok(strstr(synth_run(s, "--incident 1-1")->text, "a selection: 65 of"),
	       "it has 64 commands of lead-up");
	tap_ok(strstr(synth_run(s, "--incident 1-2")->text, "a selection: 2 of"),
	       "which stops at the incident before");
	tap_num(synth_run(s, "--incident 1-3")->status, CMDREC_USAGE, "an unknown one is refused");
	tap_num(synth_run(s, "--incident 1")->status, CMDREC_USAGE, "as is half an id");
	tap_num(synth_run(s, "--incident 1-1 -d sdb")->status, CMDREC_USAGE, "or another disk");

	triage("a selection that is redacted", "--triage -d SERIAL2 --comm postgres --redact");
	says("Selection: only sdb; only by some processes; redacted");
	omits("SERIAL");
	omits("postgres");
	triage("a time with no trouble", "--triage --since 1m --op read");
	says("Selection: since 03:19:00; only the op read");
}

int main(void)
{
	setenv("TZ", "UTC", 1);
	test_senses();
	test_nvme();
	test_virtual();
	test_sata();
	test_bystanders();
	test_together();
	test_present_trouble();
	test_selection();
	synth_destroy(s);
	return tap_done();
}
