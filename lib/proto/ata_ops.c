// SPDX-License-Identifier: GPL-2.0-or-later
/* ATA's table of operations. Unless it is libata's own, a command also has its SCSI original. */
#include "proto/util.h"
#include "proto/wire.h"

#define STATUS_ERR 0x01

static void decode_original(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint8_t type = item->device_info->type;
	struct cmdrec_taskfile tf;

	item->alias = cmdrec_scsi_name(rec->ata.cdb, rec->cdb_len, type, item->alias_buf);
	item->is_passthrough = rec->flags & CMDREC_F_MANAGEMENT &&
			       cmdrec_scsi_ata_passthrough(rec->ata.cdb, rec->cdb_len, type, &tf);
	if (item->op == CMDREC_OP_OTHER)
		item->op = cmdrec_scsi_op(rec->ata.cdb, type);
	/* A TRIM has its ranges in its data, but the CDB that it came from has the first. */
	if (!item->has_extent)
		item->has_extent = cmdrec_scsi_extent(rec->ata.cdb, rec->cdb_len, type,
						      &item->extent);
}

static void decode(struct cmdrec_item *item)
{
	const struct cmdrec_taskfile *tf = cmdrec_taskfile_of(item->rec);
	const struct cmdrec_detail *detail = item->detail;

	item->opcode = tf->command;
	item->name = cmdrec_ata_name(tf, item->name_buf);
	item->op = cmdrec_ata_opcodes[tf->command].op;
	item->has_extent = cmdrec_ata_extent(tf, &item->extent);
	if (item->op == CMDREC_OP_OTHER)
		item->about = cmdrec_ata_detail(tf, item->about_buf);
	if (item->rec->cdb_len)
		decode_original(item);
	item->all_zones = cmdrec_ata_opcodes[tf->command].addressing == ATA_ZONE &&
			  !item->has_extent;
	/* Not from the sense data, which libata makes up from registers that may be stale. */
	if (detail && detail->has_registers)
		item->has_failing_lba = cmdrec_ata_result_lba(tf, (const void *)detail->registers,
							      &item->failing_lba);
}

static void result_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	const struct cmdrec_ata_command *ata = &item->rec->ata;
	char status[CMDREC_NAME_MAX], error[CMDREC_NAME_MAX];

	if (item->outcome != CMDREC_ERROR && item->outcome != CMDREC_REQUEUED)
		return;
	cmdrec_scsi_result_words(item, words);
	if (ata->replied && ata->status & STATUS_ERR)
		cmdrec_words_add(words, ", ", "ATA %02x/%02x (%s: %s)", ata->status, ata->error,
				 cmdrec_ata_status_bits(ata->status, status),
				 cmdrec_ata_error_bits(ata->error, error));
	else if (item->detail && item->detail->ata_err_mask)
		cmdrec_words_add(words, ", ", "%s",
				 cmdrec_ata_err_mask_names(item->detail->ata_err_mask, error));
}

void cmdrec_ata_event_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	const uint32_t *arg = item->rec->event.arg;
	char buf[CMDREC_NAME_MAX];

	if (arg[0] && item->outcome == CMDREC_ERROR)
		cmdrec_words_add_errno(words, ": ", (int)((int32_t)arg[0] < 0 ? -arg[0] : arg[0]));
	if (arg[1])
		cmdrec_words_add(words, "; ", "%s", cmdrec_ata_err_mask_names(arg[1], buf));
	if (arg[2])
		cmdrec_words_add(words, "; ", "SError: %s", cmdrec_ata_serror_names(arg[2], buf));
}

static void fill_raw(const struct cmdrec_item *item, struct cmdrec_raw *raw)
{
	const struct cmdrec_ata_command *ata = &item->rec->ata;

	cmdrec_scsi_raw(item, raw);
	cmdrec_ata_format(cmdrec_taskfile_of(item->rec), raw->taskfile);
	raw->status = cmdrec_code(ata->replied, ata->status);
	raw->ata_error = cmdrec_code(ata->replied, ata->error);
}

static void raw_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	char buf[CMDREC_TASKFILE_TEXT];

	cmdrec_words_add(words, "", "taskfile %s",
			 cmdrec_ata_format(cmdrec_taskfile_of(item->rec), buf));
}

/* A name depends on the command, and on a subcommand in one of two registers. */
static bool has_name(bool (*matches)(const char *, const char *), const char *wanted)
{
	char buf[CMDREC_NAME_MAX];

	for (unsigned int i = 0; i <= UINT16_MAX; i++) {
		struct cmdrec_taskfile tf = { .command = i,
					      .feature = i >> 8,
					      .hob_nsect = i >> 8 };

		if (matches(wanted, cmdrec_ata_name(&tf, buf)))
			return true;
	}
	return false;
}

const struct cmdrec_protocol cmdrec_ata = {
	.name = "ata",
	.decode = decode,
	.result_words = result_words,
	.raw = fill_raw,
	.raw_lines = cmdrec_scsi_raw_lines,
	.raw_words = raw_words,
	.redact = cmdrec_ata_redact,
	.has_name = has_name,
	.wire = &cmdrec_ata_wire,
};
