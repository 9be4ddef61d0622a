// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * synth-capture COMMANDS DEVICES [CPUS] >FILE
 *
 * Writes a capture as a busy machine would: SCSI, SATA and NVMe disks in turn, CPU rings in order
 * of completion with some dozens of commands outstanding, and each disk's last commands again in
 * its own ring. One command in 10,000 fails. The same arguments give the same bytes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "../host/synth.h"
#include "util/output.h"
#include "capture/writer.h"

#define DEVICE_DEPTH 256
#define FAIL_EVERY   10000
#define STEP_NS	     (10 * US) /* from one command's end to the next */

static uint64_t commands, devices, cpus;
static struct cmdrec_device_info **disks;
static struct cmdrec_ring_writer ring;

static uint64_t scramble(uint64_t n)
{
	n = (n + 1) * 0x9e3779b97f4a7c15ULL;
	return (n ^ n >> 31) * 0xbf58476d1ce4e5b9ULL >> 16;
}

/* Command number @n, which is the nth to end. Returns whether it failed. */
static bool make_command(uint64_t n, struct cmdrec_record *rec, struct cmdrec_detail *detail)
{
	uint64_t chance = scramble(n), lba = (chance >> 16) % (1 << 27) * 8;
	/* The remainder keeps any two issue times apart. */
	uint64_t latency_ns = (8 + chance % 32) * STEP_NS + n % 64;
	bool fails = n % FAIL_EVERY == FAIL_EVERY / 2;

	*rec = (struct cmdrec_record){ .time_ns = 10 * SEC + n * STEP_NS - latency_ns,
				       .latency_ns = latency_ns,
				       .cpu = scramble(~n) % cpus,
				       .tag = n % 32 };
	synth_fill_io(rec, disks[n % devices],
		      fails || chance >> 8 & 3 ? CMDREC_OP_READ : CMDREC_OP_WRITE, lba, 8);
	if (fails) {
		*detail = (struct cmdrec_detail){ .device = rec->device,
						  .time_ns = rec->time_ns,
						  .cpu = rec->cpu,
						  .kind = CMDREC_KIND_DETAIL };
		synth_fill_medium_error(rec, detail, lba);
	}
	return fails;
}

static void write_cpu_ring(struct cmdrec_out *out, uint32_t cpu)
{
	struct cmdrec_detail detail;
	struct cmdrec_record rec;
	uint64_t position = 0;

	cmdrec_write_ring(&ring, out, &(struct cmdrec_ring_info){ CMDREC_RING_CPU, cpu, 0, 0, 0 });
	for (uint64_t n = 0; n < commands; n++) {
		if (scramble(~n) % cpus != cpu)
			continue;
		if (make_command(n, &rec, &detail)) {
			detail.seq = cmdrec_seq(position++);
			cmdrec_write_cell(&ring, &(union cmdrec_cell){ .detail = detail });
		}
		rec.seq = cmdrec_seq(position++);
		cmdrec_write_cell(&ring, &(union cmdrec_cell){ .rec = rec });
	}
	cmdrec_write_ring_end(&ring);
}

static void write_history(struct cmdrec_out *out, uint64_t disk)
{
	uint64_t head = (commands + devices - 1 - disk) / devices;
	struct cmdrec_detail detail;
	struct cmdrec_record rec;

	cmdrec_write_ring(&ring, out,
			  &(struct cmdrec_ring_info){ CMDREC_RING_HISTORY, disks[disk]->id, head, 0,
						      0 });
	for (uint64_t at = head > DEVICE_DEPTH ? head - DEVICE_DEPTH : 0; at < head; at++) {
		make_command(at * devices + disk, &rec, &detail);
		rec.seq = cmdrec_seq(at);
		cmdrec_write_cell(&ring, &(union cmdrec_cell){ .rec = rec });
	}
	cmdrec_write_ring_end(&ring);
}

static struct cmdrec_device_info *add_disk(struct synth *s, uint32_t number)
{
	char name[32], *letter = name + sizeof(name) - 1;

	if (number % 3 == 2) {
		snprintf(name, sizeof(name), "nvme%un1", number / 3);
		return synth_nvme(s, name, number / 3);
	}
	*letter = '\0';
	for (uint32_t n = number - number / 3 + 1; n; n = (n - 1) / 26)
		*--letter = (char)('a' + (n - 1) % 26);
	*--letter = 'd';
	*--letter = 's';
	return number % 3 ? synth_ata(s, letter, number / 3 + 1) :
			    synth_scsi(s, letter, 0, number / 3);
}

int main(int argc, char **argv)
{
	static int fd = STDOUT_FILENO;
	static struct cmdrec_out out = { .write = cmdrec_fd_write, .context = &fd };
	struct synth *s;

	commands = argc > 2 ? strtoull(argv[1], NULL, 10) : 0;
	devices = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
	cpus = argc > 3 ? strtoull(argv[3], NULL, 10) : 2 + commands / CMDREC_DEPTH_MAX;
	if (!devices || devices > CMDREC_DEVICES_MAX || !cpus || cpus > CMDREC_CPUS_MAX ||
	    isatty(fd)) {
		fputs("Usage: synth-capture COMMANDS DEVICES [CPUS] >FILE\n", stderr);
		return 2;
	}
	disks = calloc(devices, sizeof(*disks));
	if (!disks)
		return 1;
	s = synth_create();
	s->info.cpus = cpus;
	s->info.depth = CMDREC_DEPTH_MAX;
	s->info.device_depth = DEVICE_DEPTH;
	s->info.time_ns = s->info.clocks.dmesg_ns = 11 * SEC + commands * STEP_NS;
	for (uint32_t i = 0; i < devices; i++)
		disks[i] = add_disk(s, i);
	synth_write_body(s, &out);
	for (uint32_t cpu = 0; cpu < cpus; cpu++)
		write_cpu_ring(&out, cpu);
	for (uint32_t i = 0; i < devices; i++)
		write_history(&out, i);
	cmdrec_write_section(&out, CMDREC_SEC_END, NULL, 0);
	synth_destroy(s);
	free(disks);
	return !!cmdrec_flush(&out);
}
