// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * synth-stalls FILE
 *
 * Writes the capture of a night with trouble of each kind that is not just a failed command, a
 * minute apart: a bad sector that RAID absorbs, a SATA reset, a requeue loop, a blocked iSCSI disk,
 * a lost NVMe connection, a virtio disk's error, and a multipath device that still has no path.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../host/synth.h"

#define START (SYNTH_NOW - 480 * SEC)

static struct cmdrec_device_info *sda, *sdb, *sdc, *sdd, *ata2, *nvme0n1, *nvme0, *vda, *mpatha;
static struct synth *s;

static void add_devices(void)
{
	struct cmdrec_device_info *md0, *data;

	sda = synth_scsi(s, "sda", 0, 0);
	sdb = synth_ata(s, "sdb", 2);
	ata2 = synth_ata_port(s, 2);
	sdc = synth_scsi(s, "sdc", 4, 0);
	sdd = synth_scsi(s, "sdd", 5, 0);
	nvme0n1 = synth_nvme(s, "nvme0n1", 0);
	nvme0 = synth_nvme_controller(s, 0);
	vda = synth_block(s, "vda", "virtio_blk");
	md0 = synth_md(s, "md0");
	data = synth_dm(s, "dm-0", "vg-data");
	mpatha = synth_dm(s, "dm-1", "mpatha");
	synth_target(sdd, "iscsi", "192.0.2.1:3260", "iqn.2026-01.example:shelf");
	synth_target(nvme0, "tcp", "192.0.2.2:4420", "nqn.2026-01.example:pool");
	synth_partition(s, sda, 1, 2048, 1 << 24);
	synth_partition(s, sdb, 1, 2048, 1 << 24);
	synth_holder(s, sda, 1, md0);
	synth_holder(s, sdb, 1, md0);
	synth_holder(s, md0, 0, data);
	synth_mount(s, data, 0, "/srv/data");
	synth_mount(s, mpatha, 0, "/mnt/<img src=x onerror=hacked=1>");
}

/* Each disk reads or writes every quarter of a second, except while it is in trouble. */
static void add_traffic(void)
{
	const struct cmdrec_device_info *disks[] = { sda, sdb, sdc, sdd, nvme0n1, vda };
	const uint64_t pause_s[] = { 0, 34, 20, 14, 22, 0 };

	for (uint64_t i = 0; i < 6 * 4 * 479; i++) {
		uint64_t disk = i % 6, since_ns = i * SEC / 24 + MS,
			 trouble_ns = (disk + 1) * 60 * SEC;
		uint64_t latency_ns = (disk < 2 ? 20 : 2) * (90 + i * 7919 % 397) * US;
		struct cmdrec_record *rec;

		if (since_ns > trouble_ns && since_ns < trouble_ns + pause_s[disk] * SEC)
			continue;
		rec = synth_io(s, disks[disk], i % 7 > 1 ? CMDREC_OP_READ : CMDREC_OP_WRITE,
			       START + since_ns, latency_ns, 100000 * (disk + 1) + 8 * i, 8);
		synth_cell(rec)->tail = (struct cmdrec_tail){ 5 * US + i % 50 * US, 0 };
		if (disks[disk] == vda) {
			strcpy(rec->comm, "rsync");
			rec->pid = 977;
		}
	}
}

static void add_bad_sector(uint64_t t)
{
	struct cmdrec_record *rec = synth_io(s, sda, CMDREC_OP_READ, t, 1930 * MS, 4656, 8);

	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 4660);
	synth_log(s, t + 1931 * MS, 3,
		  "critical medium error, dev sda, sector 4660 op 0x0:(READ) flags 0x0 phys_seg 1");
	synth_log(s, t + 1932 * MS, 3, "md/raid1:md0: sda1: rescheduling sector 2608");
	synth_log(s, t + 1990 * MS, 6,
		  "md/raid1:md0: redirecting sector 2608 to other mirror: sdb1");
}

/* libata's recovery sends commands of its own, which succeed. */
static void add_sata_reset(uint64_t t)
{
	struct cmdrec_record *rec = synth_io(s, sdb, CMDREC_OP_WRITE, t, 30 * SEC, 777000, 8);
	struct cmdrec_record *step = synth_event(s, ata2, CMDREC_EV_HARD_RESET, t + 31 * SEC, NULL);

	synth_fail(s, rec, CMDREC_TIMEOUT, 1)->next_ns = t + 33 * SEC;
	rec->flags |= CMDREC_F_RETRIED;
	step->outcome = CMDREC_OK;
	step->latency_ns = 480 * MS;
	synth_log(s, t + 31 * SEC, 6,
		  "ata2: hard resetting link </script><img src=x onerror=hacked=1>");
	synth_taskfile(s, sdb, t + 32 * SEC, "ec/00:01:00:00:00/00:00:00:00:00/40")->flags |=
		CMDREC_F_RECOVERY;
	synth_io(s, sdb, CMDREC_OP_WRITE, t + 33 * SEC, 287999, 777000, 8)->retry = 1;
}

static void add_requeue_loop(uint64_t t)
{
	synth_requeue_loop(s, sdc, t, 13 * MS, 1524, 555000);
	synth_stall(s, sdc, CMDREC_REASON_BUSY, t + 1, 19800 * MS, 1);
}

static void add_blocked(uint64_t t)
{
	struct cmdrec_record *rec;

	synth_event(s, sdd, CMDREC_EV_BLOCKED, t, NULL)->event.reason = CMDREC_REASON_BLOCKED;
	rec = synth_stall(s, sdd, CMDREC_REASON_BLOCKED, t + SEC, 12900 * MS, 1);
	rec->flags |= CMDREC_F_INFERRED;
	synth_event(s, sdd, CMDREC_EV_UNBLOCKED, t + 13800 * MS, NULL);
	rec = synth_io(s, sdd, CMDREC_OP_READ, t + 13890 * MS, 8 * MS, 666000, 8);
	synth_cell(rec)->tail = (struct cmdrec_tail){ 12890 * MS, 0 };
}

static void add_lost_connection(uint64_t t)
{
	synth_lasting(s, nvme0, CMDREC_EV_CONNECTION_LOST, CMDREC_REASON_RECONNECTING, t, 21 * SEC,
		      1);
	synth_event(s, nvme0, CMDREC_EV_RECONNECT, t + 10 * SEC, NULL)->event.arg[0] = 1;
	synth_stall(s, nvme0n1, CMDREC_REASON_RECONNECTING, t + SEC, 20 * SEC, 1);
}

static void add_virtio_error(uint64_t t)
{
	struct cmdrec_record *rec = synth_io(s, vda, CMDREC_OP_WRITE, t, 3 * MS, 888000, 8);

	synth_fail(s, rec, CMDREC_ERROR, 1);
	rec->error = EIO;
	synth_log(s, t + 5 * MS, 2, "EXT4-fs (vda): Remounting filesystem read-only");
}

static void add_no_path(uint64_t t)
{
	synth_io_error(s, mpatha, CMDREC_OP_READ, t, 999000, 1);
	synth_stall(s, mpatha, CMDREC_REASON_NO_PATH, t + SEC, 0, 1);
	synth_waiter(s, 5150, "<b>backup</b>", t + SEC, 0);
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("Usage: synth-stalls FILE\n", stderr);
		return 2;
	}
	s = synth_create();
	s->info.started_ns = START;
	add_devices();
	add_traffic();
	add_bad_sector(START + 60 * SEC);
	add_sata_reset(START + 120 * SEC);
	add_requeue_loop(START + 180 * SEC);
	add_blocked(START + 240 * SEC);
	add_lost_connection(START + 300 * SEC);
	add_virtio_error(START + 360 * SEC);
	add_no_path(START + 420 * SEC);
	synth_save(s, argv[1]);
	synth_destroy(s);
	return 0;
}
