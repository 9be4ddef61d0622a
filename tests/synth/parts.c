// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts of a synthetic capture: its devices, its rings and its sections. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../host/synth.h"
#include "cmdrec_version.h"
#include "capture/writer.h"

#define SET(field, ...) snprintf(field, sizeof(field), __VA_ARGS__)

/* A section, or one cell of a RECORDS section. */
struct synth_part {
	struct synth_part *next;
	uint32_t type, length;
	uint64_t payload[];
};

void *synth_section(struct synth *s, uint32_t type, uint32_t length)
{
	struct synth_part *part = calloc(1, sizeof(*part) + length);

	assert(part);
	part->type = type;
	part->length = length;
	*s->next = part;
	s->next = &part->next;
	return part->payload;
}

struct synth *synth_create(void)
{
	struct synth *s = calloc(1, sizeof(*s));

	assert(s);
	s->next = &s->first;
	s->info = (struct cmdrec_info){
		.time_ns = SYNTH_NOW,
		.clocks = { SYNTH_WALL, SYNTH_NOW },
		.loaded_ns = SEC,
		.started_ns = SEC,
		.hz = 250,
		.cpus = 2,
		.depth = 10000,
		.slow_ms = 1000,
		.slots = 4096,
		.max_devices = 4096,
		.version = CMDREC_VERSION,
		.boot_id = "6b1e2f0c-55aa-4c1d-9e07-3d8f41a2b7c9",
		.host = "web17",
		.release = "6.12.0",
		.machine = "x86_64",
	};
	return s;
}

void synth_destroy(struct synth *s)
{
	while (s->first) {
		struct synth_part *next = s->first->next;

		free(s->first);
		s->first = next;
	}
	free(s);
}

static struct cmdrec_device_info *add_device(struct synth *s, enum cmdrec_device_kind kind,
					     uint32_t host)
{
	struct cmdrec_device_info *info = synth_section(s, CMDREC_SEC_DEVICE, sizeof(*info));

	info->id = ++s->device_count;
	info->kind = kind;
	info->type = CMDREC_TYPE_UNKNOWN;
	info->host = host;
	info->first_ns = 2 * SEC;
	return info;
}

static struct cmdrec_device_info *add_disk(struct synth *s, enum cmdrec_device_kind kind,
					   const char *name, uint32_t host)
{
	struct cmdrec_device_info *info = add_device(s, kind, host);

	info->type = 0;
	info->flags = CMDREC_DEV_DISK;
	info->block_size = 512;
	info->blocks = 1ULL << 32;
	SET(info->name, "%s", name);
	SET(info->model, "Synthetic disk");
	SET(info->serial, "SERIAL%u", info->id);
	SET(info->wwid, "naa.5000c500%08x", info->id);
	return info;
}

struct cmdrec_device_info *synth_scsi(struct synth *s, const char *name, uint32_t host,
				      uint32_t target)
{
	struct cmdrec_device_info *info = add_disk(s, CMDREC_DEV_SCSI, name, host);

	info->target = target;
	return info;
}

struct cmdrec_device_info *synth_ata(struct synth *s, const char *name, uint32_t port)
{
	struct cmdrec_device_info *info = synth_scsi(s, name, 10 + port, 0);

	info->ata_port = port;
	return info;
}

struct cmdrec_device_info *synth_nvme(struct synth *s, const char *name, uint32_t controller)
{
	struct cmdrec_device_info *info = add_disk(s, CMDREC_DEV_NVME_NAMESPACE, name, controller);

	info->lun = 1;
	return info;
}

struct cmdrec_device_info *synth_ata_port(struct synth *s, uint32_t port)
{
	struct cmdrec_device_info *info = add_device(s, CMDREC_DEV_ATA_PORT, 10 + port);

	info->ata_port = port;
	SET(info->name, "ata%u", port);
	return info;
}

struct cmdrec_device_info *synth_nvme_controller(struct synth *s, uint32_t controller)
{
	struct cmdrec_device_info *info = add_device(s, CMDREC_DEV_NVME_CONTROLLER, controller);

	SET(info->name, "nvme%u", controller);
	return info;
}

struct cmdrec_ring_info *synth_ring(struct synth *s, enum cmdrec_ring_kind kind, uint32_t owner)
{
	s->ring = synth_section(s, CMDREC_SEC_RING, sizeof(*s->ring));
	s->ring->kind = kind;
	s->ring->owner = owner;
	return s->ring;
}

struct cmdrec_info *synth_batch(struct synth *s, uint64_t time_ns)
{
	struct cmdrec_info *info = synth_section(s, CMDREC_SEC_INFO, sizeof(*info));

	*info = s->info;
	info->time_ns = time_ns;
	info->clocks.wall_ns += time_ns - s->info.time_ns;
	info->clocks.dmesg_ns += time_ns - s->info.time_ns;
	return info;
}

struct cmdrec_record *synth_copy(struct synth *s, const void *cell)
{
	struct cmdrec_ring_info *ring = s->ring ? s->ring : synth_ring(s, CMDREC_RING_CPU, 0);
	struct cmdrec_record *rec = synth_section(s, CMDREC_SEC_RECORDS, sizeof(union cmdrec_cell));

	memcpy(rec, cell, sizeof(*rec));
	rec->seq = ring->kind == CMDREC_RING_TABLE ? CMDREC_SLOT_ISSUED : cmdrec_seq(ring->head++);
	return rec;
}

void synth_write_body(const struct synth *s, struct cmdrec_out *out)
{
	struct cmdrec_ring_writer ring = { .out = out };

	cmdrec_write_header(out);
	cmdrec_write_section(out, CMDREC_SEC_INFO, &s->info, sizeof(s->info));
	cmdrec_write_section(out, CMDREC_SEC_HOOKS, s->hooks, s->hook_count * sizeof(s->hooks[0]));
	for (const struct synth_part *part = s->first; part; part = part->next) {
		if (part->type == CMDREC_SEC_RECORDS && part->length == sizeof(union cmdrec_cell)) {
			cmdrec_write_cell(&ring, (const union cmdrec_cell *)part->payload);
			continue;
		}
		cmdrec_write_ring_end(&ring);
		cmdrec_write_section(out, part->type, part->payload, part->length);
	}
	cmdrec_write_ring_end(&ring);
}
