// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * synth-fleet DIR HOSTS NIGHTS
 *
 * Writes DIR/webH/N-C.cmdrec: four captures C of each night N, which is one boot, for each host H.
 * A boot has a read of sda each minute from 02:00 UTC, 100 in all. A capture is taken after every
 * 25, and holds the last 35 and all the failures. What fails goes by H, modulo 5:
 *
 *	0	2 (N + 1) reads on night N, at most 8, each at a new block
 *	1	one read each night, always at the same block
 *	2, 3	a timeout each night at 03:30, 20 s apart. These disks have the firmware B2.
 *	4	nothing
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "../host/synth.h"

#define MINUTE	    (60 * SEC)
#define FIRST_NIGHT (1772330400 * SEC) /* 2026-03-01 02:00:00 UTC */
#define CAPTURES    4
#define EVERY	    25
#define DEPTH	    35

struct boot {
	unsigned int host, night;
	uint64_t start_ns; /* of its first read */
};

static bool fails(const struct boot *boot, unsigned int minute)
{
	switch (boot->host % 5) {
	case 0:
		return minute % 10 == 1 && minute / 10 < MIN(2 * (boot->night + 1), 8);
	case 1:
		return minute == 15;
	case 4:
		return false;
	default:
		return minute == 90;
	}
}

static void add_read(struct synth *s, const struct boot *boot, struct cmdrec_device_info *sda,
		     unsigned int minute)
{
	uint64_t time_ns = boot->start_ns + minute * MINUTE + (boot->host % 5 == 3) * 20 * SEC;
	uint32_t lba = 8000 * (boot->host % 5 ? minute : 100 * boot->night + minute);
	struct cmdrec_record *rec = synth_io(s, sda, CMDREC_OP_READ, time_ns, MS, lba, 8);
	bool times_out = boot->host % 5 > 1;
	struct cmdrec_detail *detail;

	if (!fails(boot, minute))
		return;
	detail = synth_fail(s, rec, times_out ? CMDREC_TIMEOUT : CMDREC_ERROR,
			    sda->incident.number + 1);
	sda->incident.number = detail->incident;
	sda->incident.end_ms = cmdrec_end_ns(rec) / MS;
	if (!times_out)
		synth_fill_medium_error(rec, detail, lba + 3);
	sda->errors[cmdrec_error_class(rec)]++;
}

static void describe(struct synth *s, const struct boot *boot, struct cmdrec_device_info *sda,
		     unsigned int minutes)
{
	struct cmdrec_info *info = &s->info;

	info->time_ns = boot->start_ns + minutes * MINUTE - SEC;
	info->clocks.dmesg_ns = info->time_ns;
	info->clocks.wall_ns = FIRST_NIGHT + (boot->night * 1440ULL + minutes) * MINUTE - SEC;
	info->loaded_ns = info->started_ns = sda->first_ns = boot->start_ns - MINUTE;
	info->device_depth = 0;
	snprintf(info->host, sizeof(info->host), "web%u", boot->host);
	snprintf(info->boot_id, sizeof(info->boot_id), "%08x-%04x", boot->host, boot->night);
	snprintf(sda->serial, sizeof(sda->serial), "ZA%05u", boot->host);
	snprintf(sda->wwid, sizeof(sda->wwid), "naa.5000c500%08x", boot->host);
	snprintf(sda->revision, sizeof(sda->revision), boot->host % 5 / 2 == 1 ? "B2" : "A1");
}

static void write_capture(const char *dir, const struct boot *boot, unsigned int number)
{
	unsigned int end = EVERY * (number + 1), first = end > DEPTH ? end - DEPTH : 0;
	struct synth *s = synth_create();
	struct cmdrec_device_info *sda = synth_scsi(s, "sda", 0, 0);
	char path[4096];

	synth_watch(s);
	describe(s, boot, sda, end);
	synth_ring(s, CMDREC_RING_BAD, sda->id);
	for (unsigned int minute = 0; minute < first; minute++)
		if (fails(boot, minute))
			add_read(s, boot, sda, minute);
	synth_ring(s, CMDREC_RING_CPU, 0)->head = first;
	for (unsigned int minute = first; minute < end; minute++)
		add_read(s, boot, sda, minute);
	snprintf(path, sizeof(path), "%s/%u-%u.cmdrec", dir, boot->night, number);
	synth_save(s, path);
	synth_destroy(s);
}

int main(int argc, char **argv)
{
	char dir[2048];

	if (argc != 4 || (mkdir(argv[1], 0777) && errno != EEXIST)) {
		fprintf(stderr, "usage: synth-fleet DIR HOSTS NIGHTS\n");
		return 2;
	}
	for (unsigned int host = 0; host < strtoul(argv[2], NULL, 10); host++) {
		snprintf(dir, sizeof(dir), "%s/web%u", argv[1], host);
		mkdir(dir, 0777);
		for (unsigned int night = 0; night < strtoul(argv[3], NULL, 10); night++) {
			struct boot boot = { host, night, 100 * SEC + host * US + night };

			for (unsigned int number = 0; number < CAPTURES; number++)
				write_capture(dir, &boot, number);
		}
	}
	return 0;
}
