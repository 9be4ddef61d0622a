// SPDX-License-Identifier: GPL-2.0-or-later
/* Synthetic commands, events and failures. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../host/synth.h"

static void fill_command(struct cmdrec_record *rec, const struct cmdrec_device_info *device)
{
	rec->device = device->id;
	rec->timeout = CMDREC_TIMEOUT_SECONDS | 30;
	rec->pid = 4211;
	strcpy(rec->comm, "postgres");
}

static void put_be(uint8_t *to, uint64_t value, size_t size)
{
	for (; size--; value >>= 8)
		to[size] = value;
}

static void fill_cdb(struct cmdrec_record *rec, enum cmdrec_op op, uint64_t lba, uint32_t blocks)
{
	static const uint8_t opcodes[CMDREC_OPS] = { 0x00, 0x28, 0x2a, 0x35, 0x42 };

	rec->kind = CMDREC_KIND_SCSI;
	rec->cdb[0] = opcodes[op];
	rec->cdb_len = op == CMDREC_OP_OTHER ? 6 : 10;
	if (op != CMDREC_OP_READ && op != CMDREC_OP_WRITE)
		return;
	if (lba <= UINT32_MAX && blocks <= UINT16_MAX) {
		put_be(rec->cdb + 2, lba, 4);
		put_be(rec->cdb + 7, blocks, 2);
		return;
	}
	rec->cdb[0] += 0x60;
	rec->cdb_len = 16;
	put_be(rec->cdb + 2, lba, 8);
	put_be(rec->cdb + 10, blocks, 4);
}

static void fill_taskfile(struct cmdrec_record *rec, enum cmdrec_op op, uint64_t lba,
			  uint32_t blocks)
{
	static const uint8_t opcodes[CMDREC_OPS] = { 0xe5, 0x60, 0x61, 0xea, 0x06 };
	struct cmdrec_taskfile tf = {
		.command = opcodes[op],
		.feature = blocks,
		.hob_feature = blocks >> 8,
		.lbal = lba,
		.lbam = lba >> 8,
		.lbah = lba >> 16,
		.hob_lbal = lba >> 24,
		.hob_lbam = lba >> 32,
		.hob_lbah = lba >> 40,
		.device = 0x40,
	};

	if (op == CMDREC_OP_DISCARD) {
		fill_cdb(rec, CMDREC_OP_WRITE, lba, UINT32_MAX);
		rec->cdb[0] = 0x93;
		rec->cdb[1] = 0x08;
		put_be(rec->cdb + 10, blocks, 4);
	}
	rec->kind = CMDREC_KIND_ATA;
	memcpy(rec->ata.taskfile, &tf, sizeof(tf));
}

static void fill_nvme(struct cmdrec_record *rec, enum cmdrec_op op, uint64_t lba, uint32_t blocks)
{
	static const uint8_t opcodes[CMDREC_OPS] = { 0x0e, 0x02, 0x01, 0x00, 0x09 };

	rec->kind = CMDREC_KIND_NVME;
	rec->queue = 1;
	rec->nvme = (struct cmdrec_nvme_command){ .opcode = opcodes[op], .nsid = 1 };
	if (op == CMDREC_OP_DISCARD)
		rec->nvme.cdw[1] = 0x04;
	if (op != CMDREC_OP_READ && op != CMDREC_OP_WRITE)
		return;
	memcpy(rec->nvme.cdw, &lba, sizeof(lba));
	rec->nvme.cdw[2] = blocks - 1;
}

void synth_fill_io(struct cmdrec_record *rec, const struct cmdrec_device_info *device,
		   enum cmdrec_op op, uint64_t lba, uint32_t blocks)
{
	fill_command(rec, device);
	if (op == CMDREC_OP_READ || op == CMDREC_OP_WRITE)
		rec->bytes = blocks * device->block_size;
	if (op == CMDREC_OP_OTHER)
		rec->flags |= CMDREC_F_MANAGEMENT;
	if (device->kind == CMDREC_DEV_BLOCK) {
		rec->kind = CMDREC_KIND_REQUEST;
		rec->flags |= CMDREC_F_ISSUED | CMDREC_F_EXTENT | CMDREC_F_NO_STATUS;
		rec->extent = (struct cmdrec_range){ .lba = lba, .blocks = blocks, .op = op };
		return;
	}
	if (device->kind == CMDREC_DEV_NVME_NAMESPACE)
		fill_nvme(rec, op, lba, blocks);
	else
		fill_cdb(rec, op, lba, blocks);
	if (device->ata_port) {
		fill_taskfile(rec, op, lba, blocks);
	} else if (op == CMDREC_OP_DISCARD) {
		rec->flags |= CMDREC_F_EXTENT;
		rec->extent.lba = lba;
		rec->extent.blocks = blocks;
		rec->extent.ranges = 1;
		rec->extent.op = op;
	}
}

struct cmdrec_record *synth_io(struct synth *s, const struct cmdrec_device_info *device,
			       enum cmdrec_op op, uint64_t time_ns, uint64_t latency_ns,
			       uint64_t lba, uint32_t blocks)
{
	struct cmdrec_record rec = { .time_ns = time_ns, .latency_ns = latency_ns };

	synth_fill_io(&rec, device, op, lba, blocks);
	return synth_copy(s, &rec);
}

size_t synth_hex(void *bytes, const char *hex)
{
	size_t count = 0;

	for (char *end; *hex; hex = end + !!*end)
		((uint8_t *)bytes)[count++] = strtoul(hex, &end, 16);
	return count;
}

static struct cmdrec_record *add_command(struct synth *s, const struct cmdrec_device_info *device,
					 enum cmdrec_kind kind, uint64_t time_ns)
{
	struct cmdrec_record rec = { .time_ns = time_ns, .kind = kind, .latency_ns = MS };

	fill_command(&rec, device);
	return synth_copy(s, &rec);
}

struct cmdrec_record *synth_cdb(struct synth *s, const struct cmdrec_device_info *device,
				uint64_t time_ns, const char *hex)
{
	struct cmdrec_record *rec = add_command(s, device, CMDREC_KIND_SCSI, time_ns);

	rec->cdb_len = synth_hex(rec->cdb, hex);
	return rec;
}

struct cmdrec_record *synth_taskfile(struct synth *s, const struct cmdrec_device_info *device,
				     uint64_t time_ns, const char *hex)
{
	struct cmdrec_record *rec = add_command(s, device, CMDREC_KIND_ATA, time_ns);

	synth_hex(rec->ata.taskfile, hex);
	return rec;
}

struct cmdrec_record *synth_admin(struct synth *s, const struct cmdrec_device_info *device,
				  uint64_t time_ns, uint8_t opcode, uint32_t cdw10)
{
	struct cmdrec_record *rec = add_command(s, device, CMDREC_KIND_NVME_ADMIN, time_ns);

	rec->flags = CMDREC_F_MANAGEMENT;
	rec->nvme.opcode = opcode;
	rec->nvme.cdw[0] = cdw10;
	return rec;
}

struct cmdrec_record *synth_event(struct synth *s, const struct cmdrec_device_info *device,
				  enum cmdrec_event_type type, uint64_t time_ns,
				  const struct cmdrec_record *cause)
{
	return synth_copy(s, &(struct cmdrec_record){
				     .device = device ? device->id : 0,
				     .time_ns = time_ns,
				     .kind = CMDREC_KIND_EVENT,
				     .tag = CMDREC_NO_TAG,
				     .event = { cause ? cause->time_ns : 0, cause ? cause->cpu : 0,
						.type = type },
			     });
}

struct cmdrec_detail *synth_detail(struct synth *s, struct cmdrec_record *rec)
{
	struct cmdrec_detail detail = { .device = rec->device,
					.time_ns = rec->time_ns,
					.cpu = rec->cpu,
					.kind = CMDREC_KIND_DETAIL };

	rec->flags |= CMDREC_F_DETAIL;
	return &((union cmdrec_cell *)synth_copy(s, &detail))->detail;
}

struct cmdrec_detail *synth_fail(struct synth *s, struct cmdrec_record *rec,
				 enum cmdrec_outcome outcome, uint32_t incident)
{
	struct cmdrec_detail *detail = synth_detail(s, rec);

	rec->outcome = outcome;
	rec->flags |= CMDREC_F_BAD;
	if (outcome == CMDREC_TIMEOUT)
		rec->flags |= CMDREC_F_TIMED_OUT | CMDREC_F_NO_STATUS;
	detail->incident = incident;
	return detail;
}

void synth_sense(struct cmdrec_record *rec, struct cmdrec_detail *detail, const char *hex)
{
	struct cmdrec_sense sense;

	detail->sense_len = synth_hex(detail->sense, hex);
	cmdrec_sense_parse(detail->sense, detail->sense_len, false, &sense);
	rec->flags |= CMDREC_F_SENSE;
	rec->scsi.status = 0x02;
	rec->scsi.key = sense.key;
	rec->scsi.asc = sense.asc;
	rec->scsi.ascq = sense.ascq;
}

void synth_fill_medium_error(struct cmdrec_record *rec, struct cmdrec_detail *detail, uint32_t lba)
{
	rec->outcome = CMDREC_ERROR;
	rec->flags |= CMDREC_F_BAD | CMDREC_F_DETAIL;
	rec->error = ENODATA;
	if (rec->kind == CMDREC_KIND_REQUEST) {
		rec->error = EIO;
		return;
	}
	if (rec->kind == CMDREC_KIND_NVME) {
		synth_hex(rec->nvme_status, "81 42");
		return;
	}
	synth_sense(rec, detail, "f0 00 03 00 00 00 00 0a 00 00 00 00 11 00 00 00 00 00");
	put_be(detail->sense + 3, lba, 4);
	if (rec->kind != CMDREC_KIND_ATA)
		return;
	rec->ata.replied = 1;
	rec->ata.status = 0x41;
	rec->ata.error = 0x40;
	detail->has_registers = 1;
	memcpy(detail->registers,
	       &(struct cmdrec_taskfile){ .status = 0x41,
					  .error = 0x40,
					  .lbal = lba,
					  .lbam = lba >> 8,
					  .lbah = lba >> 16,
					  .hob_lbal = lba >> 24,
					  .device = 0x40 },
	       sizeof(detail->registers));
}
