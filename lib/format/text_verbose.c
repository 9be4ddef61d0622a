// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines that -v and --format hex add under an entry. */
#include <inttypes.h>
#include <string.h>

#include "format/text.h"

#define INDENT "      "

static void put_id(struct cmdrec_out *out, const char *what, struct cmdrec_id id, bool inferred)
{
	if (id.time_ns)
		cmdrec_printf(out, "%s %" PRIu64 "-%u%s", what, id.time_ns, id.cpu,
			      inferred ? "?" : "");
}

static void put_command(struct cmdrec_out *out, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	char buf[CMDREC_VALUE_MAX];

	if (rec->kind != CMDREC_KIND_REQUEST)
		cmdrec_printf(out, ", queue %u", (unsigned int)rec->queue);
	if (rec->tag != CMDREC_NO_TAG)
		cmdrec_printf(out, ", tag %u", rec->tag);
	if (cmdrec_is_nvme(rec))
		cmdrec_printf(out, ", cid 0x%04x", rec->nvme.id);
	if (rec->bytes)
		cmdrec_printf(out, ", %u bytes", rec->bytes);
	if (rec->flags & CMDREC_F_EXTENT && rec->kind != CMDREC_KIND_ATA && rec->extent.ranges > 1)
		cmdrec_printf(out, ", %u ranges", rec->extent.ranges);
	if (item->timeout_ns)
		cmdrec_printf(out, ", timeout %s", cmdrec_duration_words(buf, item->timeout_ns));
	put_id(out, ", retry of", item->retry_of, item->inferred & CMDREC_INFERRED_RETRY_OF);
}

void cmdrec_put_particulars(const struct cmdrec_view *view, struct cmdrec_out *out,
			    const struct cmdrec_item *item)
{
	put_id(out, INDENT "id", (struct cmdrec_id){ item->time_ns, item->rec->cpu }, false);
	if (item->device && item->device->path[0])
		cmdrec_printf(out, ", on %s", item->device->path);
	cmdrec_printf(out, ", cpu %u", item->rec->cpu);
	if (!item->is_event)
		put_command(out, item);
	put_id(out, ", for", item->cause, false);
	if (item->incident)
		cmdrec_printf(out, ", incident %u%s", item->incident,
			      item->inferred & CMDREC_INFERRED_INCIDENT ? "?" : "");
	if (view->cap->info.flags & CMDREC_INFO_DUMP && item->outcome == CMDREC_IN_FLIGHT)
		cmdrec_puts(out, ", its age is a lower bound");
	cmdrec_puts(out, "\n");
}

static void put_bytes(struct cmdrec_out *out, const char *label, const void *bytes, size_t size)
{
	if (!size)
		return;
	cmdrec_printf(out, INDENT "%-9s", label);
	cmdrec_put_hex(out, bytes, size);
	cmdrec_puts(out, "\n");
}

static void put_taskfile(struct cmdrec_out *out, const char *label, const void *registers)
{
	char buf[CMDREC_NAME_MAX];

	cmdrec_printf(out, INDENT "%-9s%s\n", label, cmdrec_ata_format(registers, buf));
}

static void put_nvme_command(struct cmdrec_out *out, const struct cmdrec_record *rec,
			     bool every_byte)
{
	uint8_t command[CMDREC_NVME_CMD_SIZE];
	uint32_t cdw[6];

	cmdrec_nvme_bytes(rec, command);
	if (every_byte) {
		put_bytes(out, "command", command, sizeof(command) / 2);
		put_bytes(out, "", command + sizeof(command) / 2, sizeof(command) / 2);
		return;
	}
	memcpy(cdw, command + sizeof(command) - sizeof(cdw), sizeof(cdw));
	cmdrec_printf(out,
		      INDENT "opcode   0x%02x, nsid 0x%x, cdw10-15 %08x %08x %08x %08x %08x %08x\n",
		      rec->nvme.opcode, rec->nvme.nsid, cdw[0], cdw[1], cdw[2], cdw[3], cdw[4],
		      cdw[5]);
}

static void put_nvme_status(struct cmdrec_out *out, const struct cmdrec_item *item)
{
	uint32_t result = 0;
	bool has_result = cmdrec_nvme_result(item, &result);

	if (!cmdrec_has_status(item->rec) || !(cmdrec_nvme_status(item->rec) || result))
		return;
	cmdrec_printf(out, INDENT "status   0x%04x", cmdrec_nvme_status(item->rec));
	if (has_result)
		cmdrec_printf(out, ", result 0x%08x", result);
	cmdrec_puts(out, "\n");
}

static void put_scsi(struct cmdrec_out *out, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	put_bytes(out, "cdb", rec->cdb, rec->cdb_len);
	if (rec->kind == CMDREC_KIND_ATA)
		put_taskfile(out, "taskfile", rec->ata.taskfile);
	if (item->detail && item->detail->has_registers)
		put_taskfile(out, "reply", item->detail->registers);
	if (cmdrec_has_status(rec) && (rec->scsi.status || rec->scsi.host))
		cmdrec_printf(out, INDENT "status   0x%02x, host 0x%02x\n", rec->scsi.status,
			      rec->scsi.host);
	if (item->detail)
		put_bytes(out, "sense", item->detail->sense, item->detail->sense_len);
}

void cmdrec_put_raw(struct cmdrec_out *out, const struct cmdrec_item *item, bool every_byte)
{
	if (cmdrec_is_nvme(item->rec)) {
		put_nvme_command(out, item->rec, every_byte);
		put_nvme_status(out, item);
	} else if (!item->is_event && item->rec->kind != CMDREC_KIND_REQUEST) {
		put_scsi(out, item);
	}
}
