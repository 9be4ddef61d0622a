// SPDX-License-Identifier: GPL-2.0-or-later
/* How a command or an event ended, in words. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "capture/item.h"
#include "util/out.h"

#define ASCQ_ATA_REGISTERS 0x1d
#define ATA_ERR		   0x01
#define ABORT_MISSED	   0x01

struct words {
	char *buf;
	size_t used;
};

static __attribute__((format(printf, 3, 4))) void add(struct words *words, const char *separator,
						      const char *format, ...)
{
	size_t room;
	va_list args;

	if (words->used + strlen(separator) + 1 >= CMDREC_WORDS_MAX)
		return;
	if (words->used)
		words->used = stpcpy(words->buf + words->used, separator) - words->buf;
	room = CMDREC_WORDS_MAX - words->used;
	va_start(args, format);
	vsnprintf(words->buf + words->used, room, format, args);
	va_end(args);
	words->used += strlen(words->buf + words->used);
}

static void add_errno(struct words *words, const char *separator, int error)
{
	const char *name = strerrorname_np(error);

	if (name)
		add(words, separator, "%s", name);
	else
		add(words, separator, "errno %d", error);
}

static void add_sense(struct words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	char buf[CMDREC_NAME_MAX];

	/* A pass-through that asked for the registers gets them this way. */
	if (item->outcome == CMDREC_OK && !rec->scsi.asc && rec->scsi.ascq == ASCQ_ATA_REGISTERS)
		return;
	add(words, ", ", "%s", cmdrec_sense_key_name(rec->scsi.key, buf));
	if (rec->scsi.asc || rec->scsi.ascq)
		add(words, ": ", "%s", cmdrec_asc_name(rec->scsi.asc, rec->scsi.ascq, buf));
}

static void add_scsi(struct words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	char buf[CMDREC_NAME_MAX];

	if (rec->scsi.host)
		add(words, ", ", "%s", cmdrec_scsi_host_name(rec->scsi.host, buf));
	if (rec->flags & CMDREC_F_SENSE)
		add_sense(words, item);
	else if (rec->scsi.status)
		add(words, ", ", "%s", cmdrec_scsi_status_name(rec->scsi.status, buf));
}

/* A deferred error, such as that of a cached write, is reported to whichever command comes next. */
static void add_place(struct words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_detail *detail = item->detail;
	struct cmdrec_sense sense;

	if (item->has_failing_lba)
		add(words, " ", "%sat %" PRIu64, words->used ? "" : "error ", item->failing_lba);
	if (detail && cmdrec_sense_parse(detail->sense, detail->sense_len, &sense) &&
	    sense.deferred)
		add(words, ", ", "deferred from an earlier command");
}

static void add_ata(struct words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	char status[CMDREC_NAME_MAX], error[CMDREC_NAME_MAX];

	if (item->outcome != CMDREC_ERROR && item->outcome != CMDREC_REQUEUED)
		return;
	if (cmdrec_has_status(rec))
		add_scsi(words, item);
	add_place(words, item);
	if (rec->ata.replied && rec->ata.status & ATA_ERR)
		add(words, ", ", "ATA %02x/%02x (%s: %s)", rec->ata.status, rec->ata.error,
		    cmdrec_ata_status_bits(rec->ata.status, status),
		    cmdrec_ata_error_bits(rec->ata.error, error));
	else if (item->detail && item->detail->ata_err_mask)
		add(words, ", ", "%s",
		    cmdrec_ata_err_mask_names(item->detail->ata_err_mask, error));
}

static void add_nvme(struct words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint16_t status = cmdrec_nvme_status(rec);
	char buf[CMDREC_NAME_MAX];
	uint32_t result;

	if (status)
		add(words, ", ", "%s",
		    cmdrec_nvme_status_name(status, rec->nvme.opcode,
					    rec->kind == CMDREC_KIND_NVME_ADMIN, buf));
	else if (cmdrec_is_nvme_abort(rec) && cmdrec_nvme_result(item, &result))
		add(words, ", ",
		    !(result & ABORT_MISSED) ? "aborted the command" :
		    item->aborted_later	     ? "aborted the command later" :
					       "aborted nothing");
}

static void add_status(struct words *words, const struct cmdrec_item *item)
{
	if (item->rec->kind == CMDREC_KIND_ATA) {
		add_ata(words, item);
	} else if (!cmdrec_has_status(item->rec)) {
		/* ATAPI, before or without sense data */
		if (item->outcome == CMDREC_ERROR && item->detail && item->detail->has_registers)
			add(words, "", "error, ATA %02x/%02x", item->detail->registers[0],
			    item->detail->registers[1]);
	} else {
		if (cmdrec_is_nvme(item->rec))
			add_nvme(words, item);
		else
			add_scsi(words, item);
		add_place(words, item);
	}
}

static const char *abandoned_words(const struct cmdrec_record *rec)
{
	switch (rec->kind == CMDREC_KIND_REQUEST ? rec->extent.reason : CMDREC_REASON_UNKNOWN) {
	case CMDREC_REASON_OFFLINE:
		return "abandoned, device offline";
	case CMDREC_REASON_TRANSPORT:
		return "abandoned, transport or controller not ready";
	case CMDREC_REASON_REMOVED:
		return "abandoned, device removed";
	default:
		return "abandoned, never sent";
	}
}

static void add_outcome(struct words *words, const struct cmdrec_item *item)
{
	char age[CMDREC_VALUE_MAX];

	if (item->outcome == CMDREC_IN_FLIGHT)
		add(words, "", "in flight");
	else if (item->outcome == CMDREC_ABANDONED)
		add(words, "", "%s", abandoned_words(item->rec));
	else if (item->outcome == CMDREC_UNKNOWN && item->rec->flags & CMDREC_F_INFERRED)
		add(words, "", "unknown, last seen in flight after %s",
		    cmdrec_duration_words(age, item->latency_ns));
	else if (item->outcome == CMDREC_UNKNOWN)
		add(words, "", "unknown, its status was not seen");
	else if (item->outcome != CMDREC_ERROR)
		add(words, "", "%s", cmdrec_outcome_name(item->outcome));
}

static void add_command(struct words *words, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	add_outcome(words, item);
	add_status(words, item);
	if (!words->used)
		add(words, "", "error");
	if (item->inferred & CMDREC_INFERRED_OUTCOME && item->outcome != CMDREC_UNKNOWN)
		add(words, " ", "(inferred)");
	if (rec->flags & CMDREC_F_TIMED_OUT && item->outcome != CMDREC_TIMEOUT)
		add(words, ", ", "timed out");
	else if (item->slow && (item->outcome == CMDREC_OK || item->outcome == CMDREC_IN_FLIGHT))
		add(words, ", ", "slow");
	if (rec->flags & CMDREC_F_POLLED)
		add(words, ", ", "completion polled on queue %u", (unsigned int)rec->queue);
	if (rec->flags & CMDREC_F_FAILOVER)
		add(words, ", ", "failed over");
	else if (rec->flags & CMDREC_F_RETRIED && item->outcome != CMDREC_REQUEUED)
		add(words, ", ", "retried");
	if (rec->error)
		add_errno(words, " -> ", rec->error);
}

static void add_ata_event(struct words *words, const struct cmdrec_item *item)
{
	const uint32_t *arg = item->rec->event.arg;
	char buf[CMDREC_NAME_MAX];

	if (arg[0] && item->outcome == CMDREC_ERROR)
		add_errno(words, ": ", (int)((int32_t)arg[0] < 0 ? -arg[0] : arg[0]));
	if (arg[1])
		add(words, "; ", "%s", cmdrec_ata_err_mask_names(arg[1], buf));
	if (arg[2])
		add(words, "; ", "SError: %s", cmdrec_ata_serror_names(arg[2], buf));
}

static void add_event(struct words *words, const struct cmdrec_item *item)
{
	enum cmdrec_event_type type = item->rec->event.type;

	if (item->outcome == CMDREC_ERROR)
		add(words, "", "failed");
	else if (item->outcome == CMDREC_IN_FLIGHT)
		add(words, "", "in progress");
	else if (item->outcome != CMDREC_OK || cmdrec_event_is_step(type))
		add(words, "", "%s", cmdrec_outcome_name(item->outcome));
	if (type == CMDREC_EV_FREEZE || type == CMDREC_EV_HARD_RESET ||
	    type == CMDREC_EV_SOFT_RESET)
		add_ata_event(words, item);
}

const char *cmdrec_result_words(const struct cmdrec_item *item, char buf[CMDREC_WORDS_MAX])
{
	const unsigned int remarks = CMDREC_F_SLOW | CMDREC_F_TIMED_OUT | CMDREC_F_POLLED |
				     CMDREC_F_RETRIED | CMDREC_F_FAILOVER | CMDREC_F_SENSE |
				     CMDREC_F_INFERRED;
	const struct cmdrec_record *rec = item->rec;
	struct words words = { buf, 0 };

	if (item->outcome == CMDREC_OK && !item->is_event && !(rec->flags & remarks) &&
	    !(rec->error | rec->scsi.status | rec->scsi.host) && !cmdrec_is_nvme_abort(rec))
		return memcpy(buf, "ok", sizeof("ok"));
	buf[0] = '\0';
	if (item->is_event)
		add_event(&words, item);
	else
		add_command(&words, item);
	return buf;
}
