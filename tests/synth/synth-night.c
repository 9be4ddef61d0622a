// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * synth-night FILE
 *
 * Writes the capture of a bad night, with one of everything that an output format must cope with:
 * an incident three days before the complete history, each way of not being answered, a stall of a
 * volume, odd CDBs and sense data, and strings that try to be markup.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "../host/synth.h"

#define START (3 * 86400 * SEC)
#define NOW   (START + 60 * SEC)

static struct cmdrec_device_info *sda, *sdb, *sdc, *nvme0n1, *nvme0, *st0;
static struct synth *s;

static void add_devices(void)
{
	sda = synth_scsi(s, "sda", 0, 0);
	sdb = synth_ata(s, "sdb", 1);
	sdc = synth_scsi(s, "sdc", 0, 1);
	nvme0n1 = synth_nvme(s, "nvme0n1", 0);
	nvme0 = synth_nvme_controller(s, 0);
	st0 = synth_scsi(s, "st0", 0, 2);
	st0->type = 0x01;
	st0->flags = 0;
	strcpy(s->info.host, "</title><script>hacked=1</script>{{x}}");
	strcpy(sdc->model, "<img src=x onerror=hacked=1>\033[2J\xff");
	strcpy(sdc->serial, "</script><!--\"'&amp;");
}

static void add_old_incident(void)
{
	struct cmdrec_record *rec;

	synth_ring(s, CMDREC_RING_FIRST, sda->id);
	for (uint64_t i = 0; i < 8; i++)
		synth_io(s, sda, CMDREC_OP_READ, 100 * SEC + i * 5 * MS, MS, 4592 + 8 * i, 8);
	rec = synth_io(s, sda, CMDREC_OP_READ, 100 * SEC + 40 * MS, 1930 * MS, 4656, 8);
	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 4660);
}

/* A command every 10 ms on each of three disks, which overlap and end out of order. */
static void add_traffic(void)
{
	const struct cmdrec_device_info *disks[] = { sda, sdb, nvme0n1 };

	for (uint64_t i = 0; i < 1500; i++) {
		uint64_t latency_ns = (100 + i * 7919 % 400) * US * (i % 41 ? 1 : 100);
		struct cmdrec_record *rec =
			synth_io(s, disks[i % 3], i % 5 ? CMDREC_OP_READ : CMDREC_OP_WRITE,
				 START + i * 10 * MS / 3, latency_ns, 8 * i, 8 << i % 4);

		if (rec->kind == CMDREC_KIND_NVME) {
			rec->nvme.id = i % 64;
			rec->queue = 1 + i % 2;
		}
	}
	synth_io(s, sda, CMDREC_OP_FLUSH, START + 6 * SEC, MS, 0, 0);
	synth_io(s, sda, CMDREC_OP_DISCARD, START + 6 * SEC + 2 * MS, MS, 2048, 2048);
	synth_io(s, nvme0n1, CMDREC_OP_DISCARD, START + 6 * SEC + 4 * MS, MS, 2048, 2048);
}

static void add_oddities(uint64_t t)
{
	struct cmdrec_record *rec;

	synth_cdb(s, st0, t += SEC, "11 01 00 00 02 00");
	synth_cdb(s, sdc, t += 2 * MS, "12 01 80 00 40 00")->bytes = 64;
	synth_cdb(
		s, sdc, t += 2 * MS,
		"7f 00 00 00 00 00 00 18 00 09 00 00 00 00 00 00 00 00 12 34 00 00 00 00 00 00 00 00 00 00 00 08");
	strcpy(synth_io(s, sdc, CMDREC_OP_READ, t += 2 * MS, MS, 1ULL << 60, 8)->comm,
	       "</script><b>\xc3");
	synth_taskfile(s, sdb, t += 2 * MS, "ec/00:01:00:00:00/00:00:00:00:00/40");
	synth_admin(s, nvme0, t += 2 * MS, 0x06, 1);

	/* Descriptor sense data, cut within its third descriptor. */
	rec = synth_cdb(s, sdc, t += 2 * MS, "1a 00 3f 00 04 00");
	rec->outcome = CMDREC_ERROR;
	synth_sense(
		rec, synth_detail(s, rec),
		"72 05 24 00 00 00 00 30 00 0a 80 00 00 00 00 00 00 00 00 00 01 0a 00 00 00 00 00 00 00 00 00 00 80 16 00 00 00 00 00 00 00 00 00 00");

	/* Sense whose detail was not kept, and a command whose issue was not seen. */
	rec = synth_cdb(s, sdc, t += 2 * MS, "00 00 00 00 00 00");
	rec->outcome = CMDREC_ERROR;
	synth_sense(rec, &(struct cmdrec_detail){ 0 }, "72 06 29 00 00 00 00 00");
	synth_io(s, sdc, CMDREC_OP_READ, t + 2 * MS, 0, 64, 8)->flags |= CMDREC_F_NO_ISSUE;
}

static void add_step(enum cmdrec_event_type type, uint64_t t, uint64_t latency_ns,
		     const struct cmdrec_record *cause)
{
	struct cmdrec_record *step = synth_event(s, sdc, type, t, cause);

	step->flags |= CMDREC_F_BAD;
	step->latency_ns = latency_ns;
	step->outcome = type == CMDREC_EV_OFFLINE ? CMDREC_OK : CMDREC_ERROR;
	step->event.incident = 1;
}

static void add_timeout(uint64_t t)
{
	struct cmdrec_record *rec = synth_io(s, sdc, CMDREC_OP_READ, t, 30 * SEC, 777000, 8);

	synth_fail(s, rec, CMDREC_TIMEOUT, 1);
	add_step(CMDREC_EV_ABORT, t + 30 * SEC, 2 * SEC, rec);
	add_step(CMDREC_EV_LUN_RESET, t + 33 * SEC, 5 * SEC, rec);
	rec = synth_io(s, sdc, CMDREC_OP_READ, t + 39 * SEC, MS, 777000, 8);
	synth_fail(s, rec, CMDREC_ERROR, 1);
	rec->retry = 1;
	rec->scsi.host = 0x01; /* DID_NO_CONNECT */
	rec->error = EIO;
	add_step(CMDREC_EV_OFFLINE, t + 40 * SEC, 0, NULL);
	rec = synth_copy(s, &(struct cmdrec_record){
				    .device = sdc->id,
				    .time_ns = t + 41 * SEC,
				    .kind = CMDREC_KIND_REQUEST,
				    .error = EIO,
				    .extent = { .lba = 888000, .blocks = 8, .op = CMDREC_OP_READ },
			    });
	synth_fail(s, rec, CMDREC_ABANDONED, 1);
}

static void add_errors(uint64_t t)
{
	struct cmdrec_record *rec = synth_io(s, sdb, CMDREC_OP_READ, t, 700 * MS, 20000, 8);

	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 20003);
	rec = synth_io(s, nvme0n1, CMDREC_OP_READ, t + SEC, 9 * MS, 20000, 8);
	synth_fill_medium_error(rec, synth_fail(s, rec, CMDREC_ERROR, 1), 0);
	rec = synth_io(s, nvme0n1, CMDREC_OP_READ, t + 2 * SEC, SEC, 21000, 8);
	synth_fail(s, rec, CMDREC_ABORTED, 1);
	synth_hex(rec->nvme_status, "71 03");
	rec = synth_io(s, nvme0n1, CMDREC_OP_READ, t + 4 * SEC, 1500 * MS, 21000, 8);
	synth_fail(s, rec, CMDREC_OK, 1);
	rec->flags |= CMDREC_F_SLOW;
	rec->retry = 1;
}

/* The volume on the disk that hangs at the end. Its stall is not over, and a task waits on it. */
static void add_stall(uint64_t t)
{
	struct cmdrec_device_info *volume = synth_dm(s, "dm-0", "vg-<i>data");

	synth_holder(s, sdb, 0, volume);
	synth_mount(s, volume, 0, "/srv/<b>data");
	synth_waiter(s, 4212, "<u>sync", t, 0);
	synth_stall(s, volume, CMDREC_REASON_UNANSWERED, t, 0, 1);
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("Usage: synth-night FILE\n", stderr);
		return 2;
	}
	s = synth_create();
	s->info.time_ns = NOW;
	s->info.clocks.dmesg_ns = NOW;
	s->info.device_depth = 0;
	add_devices();
	add_old_incident();
	synth_ring(s, CMDREC_RING_CPU, 0)->head = 1000000;
	add_traffic();
	add_oddities(START + 7 * SEC);
	add_timeout(START + 10 * SEC);
	add_errors(START + 20 * SEC);
	synth_ring(s, CMDREC_RING_TABLE, 0);
	synth_io(s, sdb, CMDREC_OP_WRITE, START + 35 * SEC, 0, 22222, 8)->seq |=
		CMDREC_SLOT_TASKFILE;
	add_stall(START + 36 * SEC);
	synth_save(s, argv[1]);
	synth_destroy(s);
	return 0;
}
