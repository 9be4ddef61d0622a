// SPDX-License-Identifier: GPL-2.0-or-later
/* The triage of I/O that waits, of stacked devices, and of what is not watched. */
#include <errno.h>

#include "triage.h"

#define LATE (SYNTH_NOW - 94 * SEC)

static struct cmdrec_device_info *md0, *root;

/* ext4 on LVM on RAID1, on the second partition of both disks. */
static void start_mirror(void)
{
	start();
	strcpy(sda->revision, "SN04");
	md0 = synth_md(s, "md0");
	root = synth_dm(s, "dm-0", "vg-root");
	for (struct cmdrec_device_info *disk = sda; disk; disk = disk == sda ? sdb : NULL) {
		synth_partition(s, disk, 1, 34, 2014);
		synth_partition(s, disk, 2, 2048, 1 << 20);
		synth_holder(s, disk, 2, md0);
	}
	synth_holder(s, md0, 0, root);
	synth_mount(s, sda, 1, "/boot");
	synth_mount(s, root, 0, "/srv");
}

static void test_no_path(void)
{
	struct cmdrec_device_info *mpath;
	struct cmdrec_record *stall;

	start();
	mpath = synth_dm(s, "dm-0", "mpatha");
	root = synth_dm(s, "dm-1", "vg-data");
	synth_holder(s, sda, 0, mpath);
	synth_holder(s, mpath, 0, root);
	synth_mount(s, root, 0, "/srv");
	synth_waiter(s, 425, "dd", LATE + SEC, 0);
	synth_ring(s, CMDREC_RING_TABLE, 0);
	synth_stall(s, root, CMDREC_REASON_UNANSWERED, LATE - 1, 0, 1);
	stall = synth_stall(s, mpath, CMDREC_REASON_NO_PATH, LATE, 0, 1);
	first_is(stall, "of two stalled devices, the lower is first");
	triage("multipath with no path", "--triage");
	says("dm-0 (mpatha) I/O stalled for 94.0s, and still is: no path");
	says("AFFECTED       vg/data (dm-1), which stalled too; mounted at /srv");
	says("WAITING        dd[425] for 93.0s (in folio_wait_bit_common)");
	omits("STALLED");
	suspect_is("fabric", "no path is the fabric's fault");
	json_says("", "'affected':[{'device':'dm-1'");
	json_says("", "'reason':'no-path','lowest':true");
	json_says("", "'reason':'unanswered','lowest':false");
	json_says("", "'pid':425,'comm':'dd'");
	tap_num(synth_run(s, "--check --since 1s")->status, CMDREC_TROUBLE, "it is trouble now");
	tap_ok(strstr(synth_run(s, "--format prometheus")->text,
		      "cmdrec_stalled{device=\"dm-0\",path=\"\",id=\"3\"} 1\n"),
	       "Prometheus has the stall");
	tap_ok(strstr(synth_run(s, "--format prometheus")->text, "\ncmdrec_waiting_tasks 1\n"),
	       "and the task");

	synth_ring(s, CMDREC_RING_CPU, 0);
	step(sda, CMDREC_EV_OFFLINE, LATE - SEC, CMDREC_OK);
	triage("the same after its last path went offline", "--triage");
	says("STALLED        mpatha (dm-0): I/O stalled for 94.0s");
	suspect_is("fabric", "the stall above tells what an offline path does not");
}

static void test_past_stall(void)
{
	start_mirror();
	ends(read_at(sdb, T + SEC, 2 * SEC), CMDREC_OK);
	first_is(synth_stall(s, root, CMDREC_REASON_SUSPENDED, T, 20 * SEC, 1),
		 "a suspended device is no victim of a slow disk");
	synth_waiter(s, 425, "dd", T, T + 20 * SEC);
	synth_waiter(s, 426, "cat", 10 * SEC, 20 * SEC);
	triage("a stall that is over", "--triage");
	says("I/O stalled for 20.0s: suspended");
	says("WAITED         dd[425] for 20.0s");
	omits("cat[426]");
	suspect_is("host", "suspended is this host's doing");
	tap_num(synth_run(s, "--check")->status, CMDREC_TROUBLE, "it stays an incident");
}

static void test_hung_disk(void)
{
	struct cmdrec_record *read;

	start_mirror();
	synth_ring(s, CMDREC_RING_TABLE, 0);
	synth_stall(s, root, CMDREC_REASON_UNANSWERED, LATE - 2, 0, 1);
	synth_stall(s, md0, CMDREC_REASON_UNANSWERED, LATE - 1, 0, 1);
	read = read_at(sda, LATE + MS, 0);
	synth_stall(s, sda, CMDREC_REASON_UNANSWERED, LATE, 0, 1)->event.cause_ns = read->time_ns;
	first_is(read, "the command that hangs is first, and not the stalls that it causes");
	triage("a hung disk under RAID", "--triage");
	says("The disk stalled for 94.0s, and still is: no answer.");
	says("md0, vg/root (dm-0), which stalled too; mounted at /boot, /srv");
	says("WAITING        postgres[4211] for 93.9s on sda");
	omits("IN ALL");
	omits("no error reached");
	suspect_is("drive", "a drive that hangs alone");

	start();
	medium_error(sda, T, 1);
	synth_stall(s, sda, CMDREC_REASON_UNANSWERED, T + 5 * SEC, 6 * SEC, 1);
	triage("a stall some seconds after an error", "--triage");
	says("From 03:11:45 the disk stalled for 6.00s");
}

static void test_requeue_loop(void)
{
	struct cmdrec_record *stall, *last;

	start();
	read_at(sda, T - SEC, MS);
	stall = synth_stall(s, sda, CMDREC_REASON_BUSY, T - 1, 180 * SEC, 1);
	stall->event.cause_ns = T;
	synth_requeue_loop(s, sda, T, 4 * MS, 45000, 800);
	first_is(stall, "a loop is a stall");
	triage("a request that is sent back for minutes", "--triage");
	says("Retried 44999 times; the request succeeded.");
	says("BEFORE IT      1 command, ok");
	suspect_is("drive", "a drive that stays busy");

	start();
	read_at(sda, T - SEC, MS);
	last = synth_requeue_loop(s, sda, T, 4 * MS, 1000, 800);
	last->outcome = CMDREC_ERROR;
	last->flags |= CMDREC_F_BAD;
	last->error = EIO;
	triage("a loop too short for a stall, which fails", "--triage");
	says("It had been sent back 999 times in 3.99s. The request failed.");
	says("BEFORE IT      1 command, ok");
}

static void test_late_failure(void)
{
	struct cmdrec_record *write;
	struct cmdrec_detail *detail;

	start();
	synth_watch(s);
	synth_target(sda, "iscsi", "192.0.2.1:3260", "iqn.2026-01.example:a");
	write = synth_io(s, sda, CMDREC_OP_WRITE, SYNTH_NOW - 35 * SEC, MS, 8, 8);
	detail = synth_fail(s, write, CMDREC_ERROR, 1);
	write->scsi.host = 0x0e;
	write->error = EIO;
	synth_cell(detail)->detail_tail.ended_us = 30000000;
	triage("a request that failed long after its attempt", "--triage");
	says("iscsi iqn.2026-01.example:a at 192.0.2.1:3260");
	says("The request failed at 03:19:55.001.");
	suspect_is("fabric", "a transport's error");
	tap_num(synth_run(s, "--check --since 10s")->status, CMDREC_TROUBLE,
		"it is dated when it failed");
}

static void test_blocked(void)
{
	struct cmdrec_record *stall;

	start();
	synth_watch(s);
	synth_target(sda, "iscsi", "192.0.2.1:3260", "iqn.2026-01.example:a");
	synth_event(s, sda, CMDREC_EV_BLOCKED, LATE, NULL);
	triage("a disk that is blocked while idle", "--triage");
	says("BLOCKED        sda at 03:18:26");
	says("HEALTHY        sdb");
	tap_num(synth_run(s, "--check")->status, CMDREC_DONE, "that alone is no incident");
	synth_ring(s, CMDREC_RING_TABLE, 0);
	read_at(sda, LATE - SEC, 0);
	stall = synth_stall(s, sda, CMDREC_REASON_BLOCKED, LATE + 1, 0, 1);
	first_is(stall, "being blocked comes before the command that it caught");
	suspect_is("fabric", "a blocked session");
}

static void test_lost_connection(void)
{
	struct cmdrec_device_info *head, *path, *nvme0;
	struct cmdrec_record *lost;

	start();
	head = synth_nvme_head(s, "nvme0n1");
	path = synth_nvme_path(s, head, 0);
	nvme0 = synth_nvme_controller(s, 0);
	synth_target(nvme0, "tcp", "192.0.2.1:4420", "nqn.2026-01.example:a");
	synth_target(path, "tcp", "192.0.2.1:4420", "nqn.2026-01.example:a");
	synth_mount(s, head, 0, "/srv");
	ends(read_at(path, T - 4 * SEC, 4 * SEC + MS), CMDREC_TIMEOUT);
	lost = synth_lasting(s, nvme0, CMDREC_EV_CONNECTION_LOST, CMDREC_REASON_TRANSPORT, T,
			     15 * SEC, 1);
	lost->outcome = CMDREC_ERROR;
	synth_event(s, nvme0, CMDREC_EV_RECONNECT, T + 14 * SEC, lost)->event.arg[0] = 3;
	synth_stall(s, head, CMDREC_REASON_NO_PATH, T - SEC, 16 * SEC, 1);
	synth_io_error(s, head, CMDREC_OP_READ, T + 15 * SEC + MS, 4660, 1);
	first_is(lost, "a lost connection comes before the read that it cut off");
	triage("a target that goes for good", "--triage");
	says("tcp nqn.2026-01.example:a at 192.0.2.1:4420");
	says("connection lost, and given up after 15.0s 3 attempts to reconnect failed.");
	says("An error came out of nvme0n1");
	omits("HEALTHY        sda, sdb,");
	suspect_is("fabric", "a lost connection");

	lost->outcome = CMDREC_OK;
	lost->latency_ns = SEC;
	suspect_is("unknown", "a connection that was only dropped to recover from a timeout");
}

static void test_mirror(void)
{
	struct cmdrec_record *error;

	start_mirror();
	error = medium_error(sda, T, 1);
	synth_log(s, T + SEC, 3, "md/raid1:md0: sda2: rescheduling sector 564");
	synth_log(s, T - 100 * SEC, 3, "md/raid1:md0: long before");
	triage("a bad sector under RAID1", "--triage");
	says("Synthetic disk, firmware SN04, serial SERIAL1");
	says("sda2, at its sector 2612; above it md0, vg/root (dm-0); mounted at /srv.");
	says("md0 absorbed it: no error reached the file system.");
	says("KERNEL LOG     03:11:41  md/raid1:md0: sda2: rescheduling sector 564");
	omits("long before");
	omits("/boot");
	json_says("", "'mounts':['/srv'],'partition':{'name':'sda2','sector':2612},"
		      "'errors':'absorbed'");
	s->info.losses[CMDREC_LOSS_RING] = 1;
	json_says("", "'errors':null");
	s->info.losses[CMDREC_LOSS_RING] = 0;

	medium_error(sdb, T + SEC, 1);
	synth_io_error(s, md0, CMDREC_OP_READ, T + 2 * SEC, 564, 1);
	synth_io_error(s, root, CMDREC_OP_READ, T + 2 * SEC + 1, 52, 1);
	first_is(error, "errors above a failing disk are its effects");
	triage("the same sector on both members", "--triage -d sda");
	says("An error came out of vg/root (dm-0)");
	omits("no error reached");
	suspect_is("medium", "two bad sectors are not the adapter's fault");

	start_mirror();
	medium_error(sda, T, 1);
	error = synth_io(s, sda, CMDREC_OP_READ, T + SEC, MS, 100, 8);
	synth_fill_medium_error(error, synth_fail(s, error, CMDREC_ERROR, 1), 100);
	triage("another in a partition that is not mirrored", "--triage");
	says("/boot");
	omits("no error reached");
}

static void test_readahead(void)
{
	start();
	synth_watch(s);
	synth_cell(medium_error(sda, T, 1))->tail.flags = CMDREC_RQ_READAHEAD;
	triage("a failed readahead", "--triage");
	says("Only readahead failed: no error reached the file system.");
	medium_error(sda, T + SEC, 1);
	json_says("", "'errors':'reached-top'");

	start();
	medium_error(sda, T, 1);
	json_says("", "'errors':null");
}

static void test_own_error(void)
{
	struct cmdrec_record *error;

	start_mirror();
	ends(read_at(sda, T - 3 * SEC, 2 * SEC), CMDREC_OK);
	error = synth_io_error(s, root, CMDREC_OP_WRITE, T, 800, 1);
	error->error = ENOSPC;
	json_says("", "'incident':'4-1','caused_by':null");
	triage("an error that no command had", "--triage --since 499.5");
	says("I/O error [write] 800+8");
	says("capacity");
}

static void test_throttled(void)
{
	start();
	synth_watch(s);
	synth_waiter(s, 425, "dd", LATE, 0);
	triage("a task that waits while no device is stalled", "--triage");
	says("NOTHING WRONG");
	says("dd[425] for 94.0s");
	says("io.max");
	tap_num(synth_run(s, "--check --strict")->status, CMDREC_DONE, "that is no incident");
	sdb->flags |= CMDREC_DEV_UNWATCHED;
	tap_num(synth_run(s, "--check --strict")->status, CMDREC_UNSURE,
		"but it may wait on a disk that is not watched");
}

static void test_unwatched(void)
{
	struct cmdrec_device_info *vda;

	start();
	vda = synth_block(s, "vda", "virtio_blk");
	triage("a machine that is all watched", "--triage");
	says("HEALTHY        sda, sdb, vda");
	json_says("", "'unwatched':[]");
	vda->flags |= CMDREC_DEV_UNWATCHED;
	sda->flags |= CMDREC_DEV_OWN_RECOVERY;
	triage("one that is not", "--triage");
	says("NOTHING WRONG  No failure, timeout, stall, slow command or recovery in what is");
	says("HEALTHY        sda, sdb NOT WATCHED    stalls of vda");
	says("aborts and resets of sda");
	json_says("", "'unwatched':[{'device':'vda'");
	json_says("-d vda", "'verdict':'unknown'");
	tap_ok(strstr(synth_run(s, "--format prometheus")->text, "\ncmdrec_unwatched_disks 1\n"),
	       "Prometheus counts it");

	vda->flags ^= CMDREC_DEV_UNWATCHED | CMDREC_DEV_UNRECORDED;
	s->info.block = CMDREC_BLOCK_NONE;
	triage("block=none", "--triage");
	says("HEALTHY        sda, sdb NOT WATCHED    the requests of vda");
	s->info.stall_ms = 0;
	triage("stall_ms=0", "--triage");
	says("CANNOT TELL");
	says("stalls (stall_ms is 0)");

	start();
	json_says("", "'verdict':'ok'");
	json_says("", "'what':'release'");
}

static void test_losses(void)
{
	for (int loss = 0; loss < 16; loss++) {
		bool harmless = loss == CMDREC_LOSS_LAPPED;

		start();
		synth_watch(s);
		s->info.losses[loss] = 1;
		tap_num(synth_run(s, "--check --strict")->status,
			harmless ? CMDREC_DONE : CMDREC_UNSURE, cmdrec_loss_class(loss)->name);
	}
	tap_num(synth_run(s, "--check")->status, CMDREC_DONE, "without --strict, doubt passes");
	tap_num(synth_run(s, "--strict")->status, CMDREC_USAGE, "--strict needs --check");

	start();
	s->info.losses[CMDREC_LOSS_STATUS] = 2;
	s->info.last_loss_ns = T;
	json_says("", "'healthy':[{'device':'sda'");
	synth_watch(s);
	triage("lost statuses", "--triage");
	says("CANNOT TELL");
	says("status 2, which could hide an NVMe error");
	json_says("", "'healthy':[]");
	json_says("--since 1m", "'verdict':'ok'");
	medium_error(sda, T, 1);
	tap_num(synth_run(s, "--check --strict")->status, CMDREC_TROUBLE, "trouble is no doubt");
}

int main(void)
{
	setenv("TZ", "UTC", 1);
	test_no_path();
	test_past_stall();
	test_hung_disk();
	test_requeue_loop();
	test_late_failure();
	test_blocked();
	test_lost_connection();
	test_mirror();
	test_readahead();
	test_own_error();
	test_throttled();
	test_unwatched();
	test_losses();
	synth_destroy(s);
	return tap_done();
}
