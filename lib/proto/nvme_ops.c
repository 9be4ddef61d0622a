// SPDX-License-Identifier: GPL-2.0-or-later
/* NVMe's tables of operations: one for the I/O queues, and one for the admin queue. */
#include "proto/util.h"
#include "proto/wire.h"

#define STATUS_ABORT_REQUESTED 0x007
#define RESULT_NOT_ABORTED     0x01
#define FIRST_VENDOR_ID	       0xc0 /* of log pages and features */

static bool is_admin(const struct cmdrec_record *rec)
{
	return rec->kind == CMDREC_KIND_NVME_ADMIN;
}

void cmdrec_nvme_bytes(const struct cmdrec_record *rec, uint8_t command[CMDREC_NVME_CMD_SIZE])
{
	memset(command, 0, CMDREC_NVME_CMD_SIZE);
	memcpy(command, &rec->nvme, 8);
	memcpy(command + 40, rec->nvme.cdw, 8);
	if (!(rec->flags & CMDREC_F_EXTENT))
		memcpy(command + 48, rec->nvme.cdw + 2, 16);
}

struct cmdrec_code cmdrec_nvme_result(const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	bool detail_lost = rec->flags & CMDREC_F_DETAIL && !item->detail;

	if (!cmdrec_has_status(rec))
		return cmdrec_code(false, 0);
	if (item->detail && item->detail->has_result)
		return cmdrec_code(true, item->detail->result);
	/* The module keeps the result of a management command that succeeded, unless it is 0. */
	return cmdrec_code(!detail_lost && !cmdrec_nvme_status(rec) &&
				   (is_admin(rec) || rec->flags & CMDREC_F_MANAGEMENT),
			   0);
}

static void decode(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint8_t command[CMDREC_NVME_CMD_SIZE];
	bool admin = is_admin(rec);

	cmdrec_nvme_bytes(rec, command);
	item->opcode = rec->nvme.opcode;
	item->name = cmdrec_nvme_name(command, admin, item->name_buf);
	item->has_extent = cmdrec_nvme_extent(command, admin, &item->extent);
	/* Linux keeps a count of the tag's uses in the top four bits of a command id. */
	item->log_tag = rec->nvme.id >> 12 ? rec->nvme.id : 0;
	item->all_zones = !admin && item->opcode == NVME_ZONE_SEND && !item->has_extent;
	item->op = admin ? CMDREC_OP_OTHER : cmdrec_nvme_op(&rec->nvme);
	if (item->op == CMDREC_OP_OTHER)
		item->about = cmdrec_nvme_detail(command, admin, item->about_buf);
	if (rec->flags & CMDREC_F_EXTENT)
		cmdrec_decode_range(item);
}

static void decode_admin(struct cmdrec_item *item)
{
	decode(item);
	item->is_poll = item->opcode == NVME_KEEP_ALIVE;
	item->is_abort = item->opcode == NVME_ABORT;
	/* A drive may answer that it has not aborted a command, and then do so. */
	item->aborted_nothing = item->is_abort && !item->victim_aborted &&
				cmdrec_nvme_result(item).value & RESULT_NOT_ABORTED;
}

void cmdrec_nvme_event_decode(struct cmdrec_item *item)
{
	item->about = cmdrec_nvme_event_name(item->rec->event.arg[0], item->about_buf);
}

static void result_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	const struct cmdrec_record *rec = item->rec;
	uint16_t status = cmdrec_nvme_status(rec);
	char buf[CMDREC_NAME_MAX];

	if (status && cmdrec_has_status(rec))
		cmdrec_words_add(words, ", ", "%s",
				 cmdrec_nvme_status_name(status, rec->nvme.opcode, is_admin(rec),
							 buf));
	else if (item->aborted_nothing)
		cmdrec_words_add(words, ", ", "aborted nothing");
	else if (item->is_abort && cmdrec_nvme_result(item).known)
		cmdrec_words_add(words, ", ", "aborted the command%s",
				 cmdrec_nvme_result(item).value & RESULT_NOT_ABORTED ? " later" :
										       "");
}

static void fill_raw(const struct cmdrec_item *item, struct cmdrec_raw *raw)
{
	const struct cmdrec_record *rec = item->rec;

	cmdrec_nvme_bytes(rec, raw->command);
	raw->command_len = CMDREC_NVME_CMD_SIZE;
	raw->queue = cmdrec_code(true, rec->queue);
	raw->cid = cmdrec_code(true, rec->nvme.id);
	raw->nsid = cmdrec_code(true, rec->nvme.nsid);
	raw->status = cmdrec_code(cmdrec_has_status(rec), cmdrec_nvme_status(rec));
	raw->result = cmdrec_nvme_result(item);
}

static void raw_lines(const struct cmdrec_item *item, bool every_byte, struct cmdrec_out *out)
{
	const struct cmdrec_record *rec = item->rec;
	struct cmdrec_code result = cmdrec_nvme_result(item);
	uint32_t dw[CMDREC_NVME_CMD_SIZE / 4];

	cmdrec_nvme_bytes(rec, (uint8_t *)dw);
	if (every_byte) {
		cmdrec_put_raw_line(out, "command", dw, sizeof(dw) / 2);
		cmdrec_put_raw_line(out, "", dw + 8, sizeof(dw) / 2);
	} else {
		cmdrec_printf(out,
			      RAW_LABEL
			      "0x%02x, nsid 0x%x, cdw10-15 %08x %08x %08x %08x %08x %08x\n",
			      "opcode", rec->nvme.opcode, rec->nvme.nsid, dw[10], dw[11], dw[12],
			      dw[13], dw[14], dw[15]);
	}
	if (!cmdrec_has_status(rec) || !(cmdrec_nvme_status(rec) || result.value))
		return;
	cmdrec_printf(out, RAW_LABEL "0x%04x", "status", cmdrec_nvme_status(rec));
	if (result.known)
		cmdrec_printf(out, ", result 0x%08x", (uint32_t)result.value);
	cmdrec_putc(out, '\n');
}

static void raw_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	cmdrec_words_add(words, "", "opcode 0x%02x, queue %u, id 0x%04x", item->rec->nvme.opcode,
			 (unsigned int)item->rec->queue, item->rec->nvme.id);
}

/* Of a vendor's log page or feature, the number stays. */
static bool redact(struct cmdrec_record *rec, const struct cmdrec_device_info *device)
{
	uint8_t code = rec->nvme.opcode, id = rec->nvme.cdw[0] & 0xff;
	bool vendor_id = is_admin(rec) && id >= FIRST_VENDOR_ID &&
			 (code == NVME_GET_LOG_PAGE || code == NVME_SET_FEATURES ||
			  code == NVME_GET_FEATURES);

	(void)device;
	if (!vendor_id && !cmdrec_nvme_is_vendor(code, is_admin(rec)))
		return false;
	memset(rec->nvme.cdw, 0, sizeof(rec->nvme.cdw));
	rec->nvme.cdw[0] = vendor_id ? id : 0;
	return true;
}

/* A name depends on the queue, the opcode and, for a fabrics command, its type in byte 4. */
static bool has_name(bool (*matches)(const char *, const char *), const char *wanted)
{
	char buf[CMDREC_NAME_MAX];

	for (unsigned int code = 0; code <= UINT8_MAX; code++) {
		const uint8_t plain[CMDREC_NVME_CMD_SIZE] = { code };
		const uint8_t fabrics[CMDREC_NVME_CMD_SIZE] = { NVME_FABRICS, [4] = code };

		if (matches(wanted, cmdrec_nvme_name(plain, false, buf)) ||
		    matches(wanted, cmdrec_nvme_name(plain, true, buf)) ||
		    matches(wanted, cmdrec_nvme_name(fabrics, true, buf)))
			return true;
	}
	return false;
}

/* An Abort names its victim in dword 10, by command id and queue. */
static bool aborts(const struct cmdrec_record *rec, uint32_t *handle)
{
	*handle = rec->nvme.cdw[0];
	return rec->nvme.opcode == NVME_ABORT;
}

static uint32_t handle_of(const struct cmdrec_record *rec)
{
	return (uint32_t)rec->nvme.id << 16 | rec->queue;
}

static bool was_aborted(const struct cmdrec_record *rec)
{
	return cmdrec_has_status(rec) &&
	       (cmdrec_nvme_status(rec) & CMDREC_NVME_STATUS_CODE) == STATUS_ABORT_REQUESTED;
}

const struct cmdrec_protocol cmdrec_nvme_io = {
	.name = "nvme",
	.decode = decode,
	.result_words = result_words,
	.raw = fill_raw,
	.raw_lines = raw_lines,
	.raw_words = raw_words,
	.redact = redact,
	.has_name = has_name,
	.handle = handle_of,
	.was_aborted = was_aborted,
	.fails_over = true,
	.wire = &cmdrec_nvme_wire,
};

const struct cmdrec_protocol cmdrec_nvme_admin = {
	.name = "nvme",
	.decode = decode_admin,
	.result_words = result_words,
	.raw = fill_raw,
	.raw_lines = raw_lines,
	.raw_words = raw_words,
	.redact = redact,
	.aborts = aborts,
	.handle = handle_of,
	.was_aborted = was_aborted,
	.wire = &cmdrec_nvme_wire,
};
