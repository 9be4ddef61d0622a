// SPDX-License-Identifier: GPL-2.0-or-later
/* Decodes one entry. This runs once a command or more, so it touches only what it must. */
#include <string.h>

#include "util/out.h"
#include "proto/util.h"
#include "capture/store.h"

#define NVME_ABORT_REQUESTED 0x007

#define R CMDREC_OP_READ
#define W CMDREC_OP_WRITE
#define F CMDREC_OP_FLUSH
#define D CMDREC_OP_DISCARD

static const uint8_t ata_ops[256] = {
	[0x20] = R, [0x24] = R, [0x25] = R, [0x29] = R, [0x60] = R, [0xc4] = R, [0xc8] = R,
	[0x30] = W, [0x34] = W, [0x35] = W, [0x39] = W, [0x3d] = W, [0x61] = W, [0xc5] = W,
	[0xca] = W, [0xce] = W, [0xe7] = F, [0xea] = F, [0x06] = D, [0x07] = D,
};

/* "SMART READ LOG, log 0x06 (SMART Self-Test)" */
static void describe_passthrough(struct cmdrec_item *item, const struct cmdrec_taskfile *tf)
{
	char name[CMDREC_NAME_MAX], detail_buf[CMDREC_NAME_MAX];
	const char *detail = cmdrec_ata_detail(tf, detail_buf);

	item->about = cmdrec_namef(item->about_buf, "%s%s%s", cmdrec_ata_name(tf, name),
				   detail ? ", " : "", detail ? detail : "");
	item->op = ata_ops[tf->command];
	item->has_extent = cmdrec_ata_extent(tf, &item->extent);
}

static void decode_scsi(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint8_t type = item->device->info.type;
	struct cmdrec_taskfile tf;

	item->opcode = rec->cdb_len ? rec->cdb[0] : -1;
	item->name = cmdrec_scsi_name(rec->cdb, rec->cdb_len, type, item->name_buf);
	item->op = rec->cdb_len ? cmdrec_scsi_op(rec->cdb, type) : CMDREC_OP_OTHER;
	item->has_extent = cmdrec_scsi_extent(rec->cdb, rec->cdb_len, type, &item->extent);
	if (item->op != CMDREC_OP_OTHER)
		return;
	if (cmdrec_scsi_ata_passthrough(rec->cdb, rec->cdb_len, type, &tf))
		describe_passthrough(item, &tf);
	else
		item->about = cmdrec_scsi_detail(rec->cdb, rec->cdb_len, item->about_buf);
}

static void decode_ata(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	const struct cmdrec_taskfile *tf = (const struct cmdrec_taskfile *)rec->ata.taskfile;
	uint8_t type = item->device->info.type;

	item->opcode = tf->command;
	item->name = cmdrec_ata_name(tf, item->name_buf);
	item->op = ata_ops[tf->command];
	if (item->op == CMDREC_OP_OTHER) {
		item->op = rec->cdb_len ? cmdrec_scsi_op(rec->ata.cdb, type) : CMDREC_OP_OTHER;
		item->about = cmdrec_ata_detail(tf, item->about_buf);
	}
	/* A TRIM has its ranges in its data, but the CDB that it came from has the first. */
	item->has_extent = cmdrec_ata_extent(tf, &item->extent) ||
			   cmdrec_scsi_extent(rec->ata.cdb, rec->cdb_len, type, &item->extent);
}

void cmdrec_nvme_bytes(const struct cmdrec_record *rec, uint8_t command[64])
{
	memset(command, 0, CMDREC_NVME_CMD_SIZE);
	memcpy(command, &rec->nvme, 8);
	memcpy(command + 40, rec->nvme.cdw, 8);
	if (!(rec->flags & CMDREC_F_EXTENT))
		memcpy(command + 48, rec->nvme.cdw + 2, 16);
}

static void decode_nvme(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	bool admin = rec->kind == CMDREC_KIND_NVME_ADMIN;
	uint8_t command[CMDREC_NVME_CMD_SIZE];

	cmdrec_nvme_bytes(rec, command);
	item->opcode = rec->nvme.opcode;
	item->name = cmdrec_nvme_name(command, admin, item->name_buf);
	item->has_extent = cmdrec_nvme_extent(command, admin, &item->extent);
	if (!admin)
		item->op = cmdrec_nvme_op(&rec->nvme);
	if (item->op == CMDREC_OP_OTHER)
		item->about = cmdrec_nvme_detail(command, admin, item->about_buf);
}

static void decode_range(struct cmdrec_item *item)
{
	static const char *const requests[CMDREC_OPS] = {
		[CMDREC_OP_OTHER] = "request", [R] = "read request",	[W] = "write request",
		[F] = "flush request",	       [D] = "discard request",
	};
	const struct cmdrec_range *range = &item->rec->extent;

	item->op = range->op < CMDREC_OPS ? range->op : CMDREC_OP_OTHER;
	item->has_extent = range->blocks;
	item->extent = (struct cmdrec_extent){ range->lba, range->blocks };
	if (item->rec->kind == CMDREC_KIND_REQUEST)
		item->name = requests[item->op];
}

static void find_failing_lba(struct cmdrec_item *item)
{
	const struct cmdrec_detail *detail = item->detail;
	const struct cmdrec_record *rec = item->rec;
	uint8_t type = item->device->info.type;
	struct cmdrec_taskfile tf;
	struct cmdrec_sense sense;

	/* libata makes up its sense data from registers that may be stale. */
	if (rec->kind == CMDREC_KIND_ATA) {
		item->has_failing_lba =
			detail->has_registers &&
			cmdrec_ata_result_lba((const struct cmdrec_taskfile *)rec->ata.taskfile,
					      (const struct cmdrec_taskfile *)detail->registers,
					      &item->failing_lba);
	} else if (rec->kind != CMDREC_KIND_SCSI || !cmdrec_scsi_has_lbas(type)) {
		return;
	} else if (cmdrec_scsi_ata_passthrough(rec->cdb, rec->cdb_len, type, &tf)) {
		item->has_failing_lba = cmdrec_sense_parse_passthrough(detail->sense,
								       detail->sense_len, &sense) &&
					sense.has_ata && !sense.ata_partial &&
					cmdrec_ata_result_lba(&tf, &sense.ata, &item->failing_lba);
	} else if (cmdrec_sense_parse(detail->sense, detail->sense_len, &sense) && sense.has_lba) {
		item->has_failing_lba = true;
		item->failing_lba = sense.info;
	}
}

static void decode_command(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	if (rec->kind == CMDREC_KIND_SCSI)
		decode_scsi(item);
	else if (rec->kind == CMDREC_KIND_ATA)
		decode_ata(item);
	else if (rec->kind != CMDREC_KIND_REQUEST)
		decode_nvme(item);
	if (rec->kind == CMDREC_KIND_REQUEST ||
	    (rec->flags & CMDREC_F_EXTENT && rec->kind != CMDREC_KIND_ATA))
		decode_range(item);
	if (item->detail)
		find_failing_lba(item);
	if (rec->flags & CMDREC_F_INFERRED)
		item->inferred |= CMDREC_INFERRED_OUTCOME;
	item->has_latency = !(rec->flags & CMDREC_F_NO_ISSUE) && rec->outcome != CMDREC_ABANDONED;
}

static void decode_event(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	item->name = cmdrec_event_name(rec->event.type);
	item->cause = (struct cmdrec_id){ rec->event.cause_ns, rec->event.cause_cpu };
	if (rec->event.incident)
		item->incident = rec->event.incident;
	if (rec->event.type == CMDREC_EV_ASYNC)
		item->about = cmdrec_nvme_event_name(rec->event.arg[0], item->about_buf);
	if (rec->flags & CMDREC_F_INFERRED)
		item->inferred |= CMDREC_INFERRED_TIME;
	item->has_latency = (cmdrec_event_is_step(rec->event.type) || rec->latency_ns) &&
			    !(rec->flags & CMDREC_F_NO_ISSUE);
}

/* Nearly every name is plain ASCII, which a loop without branches can tell 16 bytes at once. */
static void clean_comm(char *buf, const struct cmdrec_record *rec)
{
	static const uint8_t in_comm[16] = { 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0 };
	uint8_t bytes[sizeof(in_comm)], unusual = 0;

	memcpy(bytes, (const char *)rec + offsetof(struct cmdrec_record, comm), sizeof(bytes));
	memcpy(buf, bytes, sizeof(bytes));
	buf[sizeof(rec->comm)] = '\0';
	for (size_t i = 0; i < sizeof(bytes); i++)
		unusual |= (bytes[i] != 0) & ((uint8_t)(bytes[i] - ' ') > '~' - ' ') & in_comm[i];
	if (unusual)
		cmdrec_clean_string(buf, rec->comm, sizeof(rec->comm));
}

static void apply_note(struct cmdrec_item *item, const struct cmdrec_note *note)
{
	if (item->outcome != CMDREC_IN_FLIGHT)
		item->detail = note->detail;
	item->retry_of = note->retry_of;
	item->cause = note->cause;
	item->incident = note->incident;
	item->inferred = note->inferred;
}

/* The module judges a command when it ends. */
static void judge_in_flight(const struct cmdrec_capture *cap, struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint64_t slow_ns = cmdrec_slow_ns(rec, item->device->info.flags & CMDREC_DEV_DISK,
					  cap->info.slow_ms, cap->info.hz);

	item->slow = slow_ns && item->latency_ns > slow_ns;
	item->bad = item->slow || rec->flags & CMDREC_F_TIMED_OUT;
}

/* A drive may answer that it has not aborted a command, and then do so. */
static bool victim_was_aborted(const struct cmdrec_capture *cap, const struct cmdrec_item *item)
{
	ssize_t victim = cmdrec_is_nvme_abort(item->rec) ? cmdrec_find(cap, item->cause) : -1;

	return victim >= 0 && cmdrec_has_status(cap->entries[victim].rec) &&
	       (cmdrec_nvme_status(cap->entries[victim].rec) & CMDREC_NVME_STATUS_CODE) ==
		       NVME_ABORT_REQUESTED;
}

void cmdrec_decode(const struct cmdrec_capture *cap, size_t index, struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = cap->entries[index].rec;
	static const struct cmdrec_note no_note;

	item->rec = rec;
	item->detail = NULL;
	item->device = cmdrec_device_of(cap, rec);
	item->is_event = !cmdrec_is_command(rec);
	item->bad = rec->flags & CMDREC_F_BAD;
	item->slow = rec->flags & CMDREC_F_SLOW;
	item->outcome = rec->outcome;
	item->time_ns = rec->time_ns;
	item->latency_ns = rec->latency_ns;
	item->timeout_ns = item->is_event ? 0 : cmdrec_timeout_ns(rec, cap->info.hz);
	item->op = CMDREC_OP_OTHER;
	item->opcode = -1;
	item->about = NULL;
	item->has_extent = false;
	item->extent = (struct cmdrec_extent){ 0 };
	item->has_failing_lba = false;
	item->failing_lba = 0;
	apply_note(item, rec->note_number ? cmdrec_note_at(cap, rec->note_number) : &no_note);
	item->aborted_later = item->cause.time_ns && victim_was_aborted(cap, item);
	clean_comm(item->comm, rec);
	if (rec->flags & CMDREC_F_TASK_INFERRED)
		item->inferred |= CMDREC_INFERRED_TASK;

	if (item->is_event)
		decode_event(item);
	else
		decode_command(item);
	if (rec->outcome == CMDREC_UNKNOWN && rec->flags & CMDREC_F_INFERRED)
		item->has_latency = false;
	if (rec->outcome == CMDREC_IN_FLIGHT && !item->is_event)
		judge_in_flight(cap, item);
}

bool cmdrec_has_status(const struct cmdrec_record *rec)
{
	return cmdrec_is_command(rec) && rec->kind != CMDREC_KIND_REQUEST &&
	       !(rec->flags & CMDREC_F_NO_STATUS) && rec->outcome != CMDREC_IN_FLIGHT &&
	       rec->outcome != CMDREC_ABANDONED && rec->outcome != CMDREC_UNKNOWN;
}

bool cmdrec_nvme_result(const struct cmdrec_item *item, uint32_t *result)
{
	const struct cmdrec_record *rec = item->rec;

	if (!cmdrec_is_nvme(rec) || !cmdrec_has_status(rec))
		return false;
	*result = item->detail && item->detail->has_result ? item->detail->result : 0;
	if (item->detail && item->detail->has_result)
		return true;
	/* Any other result of a management command that succeeded would have been kept. */
	return (item->detail || !(rec->flags & CMDREC_F_DETAIL)) && !cmdrec_nvme_status(rec) &&
	       (rec->kind == CMDREC_KIND_NVME_ADMIN || rec->flags & CMDREC_F_MANAGEMENT);
}
