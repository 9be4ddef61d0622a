// SPDX-License-Identifier: GPL-2.0-or-later
/* SCSI's table of operations. ATAPI commands are SCSI commands too. */
#include <inttypes.h>
#include <sys/param.h>

#include "proto/util.h"
#include "proto/wire.h"

#define TEST_UNIT_READY	   0x00
#define FORMAT_UNIT	   0x04
#define REASSIGN_BLOCKS	   0x07
#define SEND_DIAGNOSTIC	   0x1d
#define GET_EVENT_STATUS   0x4a
#define ZBC_OUT		   0x94
#define ASCQ_ATA_REGISTERS 0x1d

/* "SMART READ LOG, log 0x06 (SMART Self-Test)" */
static void describe_passthrough(struct cmdrec_item *item, const struct cmdrec_taskfile *tf)
{
	char name[CMDREC_NAME_MAX], detail_buf[CMDREC_NAME_MAX];
	const char *detail = cmdrec_ata_detail(tf, detail_buf);

	item->about = cmdrec_namef(item->about_buf, "%s%s%s", cmdrec_ata_name(tf, name),
				   detail ? ", " : "", detail ? detail : "");
	item->op = cmdrec_ata_opcodes[tf->command].op;
	item->has_extent = cmdrec_ata_extent(tf, &item->extent);
}

/*
 * Some devices mark the information field as valid whatever the command was, and leave it 0. It is
 * an LBA only if the command works on blocks, or if the error is an earlier command's.
 */
static bool names_block(const struct cmdrec_item *item, const struct cmdrec_sense *sense)
{
	if (sense->deferred)
		return true;
	if (item->has_extent)
		return sense->info || !item->extent.lba;
	return sense->info && (item->op != CMDREC_OP_OTHER || item->opcode == FORMAT_UNIT ||
			       item->opcode == REASSIGN_BLOCKS || item->opcode == SEND_DIAGNOSTIC);
}

static void find_failing_lba(struct cmdrec_item *item, uint8_t type)
{
	const struct cmdrec_detail *detail = item->detail;
	struct cmdrec_taskfile tf;
	struct cmdrec_sense sense;
	bool passthrough = cmdrec_scsi_ata_passthrough(item->rec->cdb, item->rec->cdb_len, type,
						       &tf);

	if (!cmdrec_sense_parse(detail->sense, detail->sense_len, passthrough, &sense))
		return;
	if (sense.has_lba) {
		item->has_failing_lba = names_block(item, &sense);
		item->failing_lba = sense.info;
	} else if (passthrough && sense.has_ata && !sense.ata_partial) {
		item->has_failing_lba = cmdrec_ata_result_lba(&tf, &sense.ata, &item->failing_lba);
	}
}

static void decode(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint8_t type = item->device_info->type;
	struct cmdrec_taskfile tf;

	item->name = cmdrec_scsi_name(rec->cdb, rec->cdb_len, type, item->name_buf);
	item->has_extent = cmdrec_scsi_extent(rec->cdb, rec->cdb_len, type, &item->extent);
	if (rec->cdb_len) {
		item->opcode = rec->cdb[0];
		item->op = cmdrec_scsi_op(rec->cdb, type);
	}
	if (item->op == CMDREC_OP_OTHER) {
		item->all_zones = item->opcode == ZBC_OUT && !item->has_extent;
		item->is_poll = item->opcode == TEST_UNIT_READY || item->opcode == GET_EVENT_STATUS;
		if (cmdrec_scsi_ata_passthrough(rec->cdb, rec->cdb_len, type, &tf))
			describe_passthrough(item, &tf);
		else
			item->about = cmdrec_scsi_detail(rec->cdb, rec->cdb_len, item->about_buf);
	}
	if (rec->flags & CMDREC_F_EXTENT)
		cmdrec_decode_range(item);
	if (item->detail && cmdrec_scsi_has_lbas(type))
		find_failing_lba(item, type);
	if (item->detail && item->detail->has_result && item->outcome == CMDREC_OK)
		item->residue = MIN(item->detail->result, rec->bytes);
}

static void add_sense(struct cmdrec_words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	char buf[CMDREC_NAME_MAX];

	/* A pass-through that asked for the registers gets them this way. */
	if (item->outcome == CMDREC_OK && !rec->scsi.asc && rec->scsi.ascq == ASCQ_ATA_REGISTERS)
		return;
	cmdrec_words_add(words, ", ", "%s", cmdrec_sense_key_name(rec->scsi.key, buf));
	if (rec->scsi.asc || rec->scsi.ascq)
		cmdrec_words_add(words, ": ", "%s",
				 cmdrec_asc_name(rec->scsi.asc, rec->scsi.ascq, buf));
}

static void add_status(struct cmdrec_words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	char buf[CMDREC_NAME_MAX];

	if (rec->scsi.host)
		cmdrec_words_add(words, ", ", "%s", cmdrec_scsi_host_name(rec->scsi.host, buf));
	if (rec->flags & CMDREC_F_SENSE)
		add_sense(words, item);
	else if (rec->scsi.status)
		cmdrec_words_add(words, ", ", "%s", cmdrec_scsi_status_name(rec->scsi.status, buf));
}

void cmdrec_scsi_result_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	const struct cmdrec_detail *detail = item->detail;
	struct cmdrec_sense sense;

	if (cmdrec_has_status(item->rec))
		add_status(words, item);
	if (item->has_failing_lba)
		cmdrec_words_add(words, " ", "%sat %" PRIu64, words->used ? "" : "error ",
				 item->failing_lba);
	/* A failure that comes late, such as a cached write's, is reported to the next command. */
	if (detail && cmdrec_sense_parse(detail->sense, detail->sense_len, false, &sense) &&
	    sense.deferred)
		cmdrec_words_add(words, ", ", "deferred from an earlier command");
}

static void result_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	const struct cmdrec_detail *detail = item->detail;

	/* An ATAPI drive reports an error in its registers, before there is any SCSI status. */
	if (cmdrec_has_status(item->rec))
		cmdrec_scsi_result_words(item, words);
	else if (item->outcome == CMDREC_ERROR && detail && detail->has_registers)
		cmdrec_words_add(words, "", "error, ATA %02x/%02x", detail->registers[0],
				 detail->registers[1]);
}

void cmdrec_scsi_raw(const struct cmdrec_item *item, struct cmdrec_raw *raw)
{
	const struct cmdrec_record *rec = item->rec;

	memcpy(raw->command, rec->cdb, rec->cdb_len);
	raw->command_len = rec->cdb_len;
	raw->queue = cmdrec_code(true, rec->queue);
	raw->status = cmdrec_code(cmdrec_has_status(rec), rec->scsi.status);
	raw->host_status = cmdrec_code(cmdrec_has_status(rec) && rec->cdb_len, rec->scsi.host);
	raw->sense_key = cmdrec_code(rec->flags & CMDREC_F_SENSE, rec->scsi.key);
	raw->asc = cmdrec_code(rec->flags & CMDREC_F_SENSE, rec->scsi.asc);
	raw->ascq = cmdrec_code(rec->flags & CMDREC_F_SENSE, rec->scsi.ascq);
	if (!item->detail)
		return;
	raw->sense = item->detail->sense;
	raw->sense_len = item->detail->sense_len;
	if (item->detail->has_registers)
		cmdrec_ata_format((const void *)item->detail->registers, raw->registers);
}

void cmdrec_scsi_raw_lines(const struct cmdrec_item *item, bool every_byte, struct cmdrec_out *out)
{
	const struct cmdrec_record *rec = item->rec;
	struct cmdrec_raw raw;

	(void)every_byte;
	cmdrec_raw_of(item, &raw);
	cmdrec_put_raw_line(out, "cdb", raw.command, raw.command_len);
	if (raw.taskfile[0])
		cmdrec_printf(out, RAW_LABEL "%s\n", "taskfile", raw.taskfile);
	if (raw.registers[0])
		cmdrec_printf(out, RAW_LABEL "%s\n", "reply", raw.registers);
	if (cmdrec_has_status(rec) && (rec->scsi.status || rec->scsi.host))
		cmdrec_printf(out, RAW_LABEL "0x%02x, host 0x%02x\n", "status", rec->scsi.status,
			      rec->scsi.host);
	cmdrec_put_raw_line(out, "sense", raw.sense, raw.sense_len);
}

static void raw_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	const struct cmdrec_record *rec = item->rec;
	size_t kept = rec->flags & CMDREC_F_EXTENT ? sizeof(rec->extent.head) : sizeof(rec->cdb);

	cmdrec_words_add(words, "", "CDB");
	for (size_t i = 0; i < MIN(rec->cdb_len, kept); i++)
		cmdrec_words_add(words, " ", "%02x", rec->cdb[i]);
}

/* A name depends on the opcode, the service action and the type of device. */
static bool has_name(bool (*matches)(const char *, const char *), const char *wanted)
{
	static const uint8_t types[] = { CMDREC_TYPE_DISK, CMDREC_TYPE_TAPE, CMDREC_TYPE_CD,
					 SCSI_TYPE_CHANGER, CMDREC_TYPE_ZONED };
	char buf[CMDREC_NAME_MAX];

	for (unsigned int i = 0; i < 32 * 256; i++) {
		const uint8_t opcode = i % 256, action = i / 256;
		const uint8_t cdb[32] = { opcode, action, [9] = action };

		for (size_t t = 0; t < sizeof(types); t++)
			if (matches(wanted, cmdrec_scsi_name(cdb, sizeof(cdb), types[t], buf)))
				return true;
	}
	return false;
}

const struct cmdrec_protocol cmdrec_scsi = {
	.name = "scsi",
	.decode = decode,
	.result_words = result_words,
	.raw = cmdrec_scsi_raw,
	.raw_lines = cmdrec_scsi_raw_lines,
	.raw_words = raw_words,
	.redact = cmdrec_scsi_redact,
	.has_name = has_name,
	.wire = &cmdrec_scsi_wire,
};
