// SPDX-License-Identifier: GPL-2.0-or-later
/* SCSI commands, from the midlayer's tracepoints. SATA commands begin and succeed here too. */
#include <scsi/scsi_cmnd.h>
#include <scsi/scsi_device.h>
#include <scsi/scsi_host.h>
#include <trace/events/scsi.h>

#include "proto/cmdrec_block.h"
#include "cmdrec_hooks.h"
#include "cmdrec_verdict.h"

static void introduce(struct cmdrec_descriptor *dev, void *source)
{
	struct scsi_device *sdev = source;
	const struct Scsi_Host *host = sdev->host;
	const char *driver = host->hostt->proc_name ?: host->hostt->name;
	struct cmdrec_device_info *info = &dev->info;

	dev->scanning = scsi_device_created(sdev);
	info->kind = CMDREC_DEV_SCSI;
	info->host = host->host_no;
	info->channel = sdev->channel;
	info->target = sdev->id;
	info->lun = sdev->lun;
	strscpy(info->driver, driver ?: "", sizeof(info->driver));
	if (host->dma_dev)
		strscpy(info->adapter, dev_name(host->dma_dev), sizeof(info->adapter));
}

struct cmdrec_descriptor *cmdrec_scsi_device(struct scsi_device *sdev)
{
	struct request_queue *q = sdev->request_queue;

	return cmdrec_descriptor_of(q) ?: cmdrec_queue_claim(q, introduce, sdev);
}

enum cmdrec_reason cmdrec_scsi_reason(const struct scsi_device *sdev)
{
	switch (sdev->sdev_state) {
	case SDEV_OFFLINE:
		return CMDREC_REASON_OFFLINE;
	case SDEV_TRANSPORT_OFFLINE:
		return CMDREC_REASON_TRANSPORT;
	case SDEV_CANCEL:
	case SDEV_DEL:
		return CMDREC_REASON_REMOVED;
	default:
		return CMDREC_REASON_UNKNOWN;
	}
}

static void classify(struct cmdrec_record *rec, struct scsi_cmnd *cmd)
{
	struct request *rq = scsi_cmd_to_rq(cmd);

	rec->cdb_len = min_t(size_t, cmd->cmd_len, sizeof(rec->cdb));
	memset(rec->cdb + rec->cdb_len, 0, sizeof(rec->cdb) - rec->cdb_len);
	if (cmdrec_scsi_op(rec->cdb, cmd->device->type) == CMDREC_OP_OTHER)
		rec->flags |= CMDREC_F_MANAGEMENT;
	else if (rec->cdb[0] == UNMAP && !blk_rq_is_passthrough(rq))
		cmdrec_set_extent(rec, rq);
}

/* Enough for a read or a write. */
static __always_inline void describe(struct cmdrec_record *rec, struct scsi_cmnd *cmd)
{
	struct request *rq = scsi_cmd_to_rq(cmd);

	cmdrec_describe(rec, CMDREC_KIND_SCSI, rq->mq_hctx->queue_num, rq->tag, blk_rq_bytes(rq),
			rq->timeout);
	rec->retry = min_t(unsigned int, cmd->retries, U8_MAX);
	rec->cdb_len = cmd->cmd_len;
	/* The midlayer clears all of it before it builds a read or a write. */
	memcpy(rec->cdb, cmd->cmnd, sizeof(rec->cdb));
}

void cmdrec_scsi_describe(struct cmdrec_record *rec, struct scsi_cmnd *cmd)
{
	describe(rec, cmd);
	if (!cmdrec_is_read_write(scsi_cmd_to_rq(cmd)))
		classify(rec, cmd);
}

/* The commands of a scan, and of an upper driver's probe, are what gives a device its names. */
static void note_management(struct cmdrec_descriptor *dev, struct scsi_cmnd *cmd)
{
	if (READ_ONCE(dev->scanning) && !scsi_device_created(cmd->device))
		WRITE_ONCE(dev->scanning, false);
	if (!READ_ONCE(dev->scanning))
		cmdrec_device_touch(dev);
}

static noinline void start_command(struct scsi_cmnd *cmd)
{
	struct cmdrec_descriptor *dev = cmdrec_scsi_device(cmd->device);
	struct request *rq = scsi_cmd_to_rq(cmd);
	struct cmdrec_hold hold;

	if (blk_rq_is_passthrough(rq))
		note_management(dev, cmd);
	hold = cmdrec_issue(rq, dev);
	if (!hold.slot)
		return;
	cmdrec_scsi_describe(&hold.slot->cell.rec, cmd);
	cmdrec_issued(hold);
}

static notrace void on_start(void *data, struct scsi_cmnd *cmd)
{
	struct request *rq = scsi_cmd_to_rq(cmd);
	struct cmdrec_descriptor *dev = cmdrec_descriptor_of(rq->q);
	struct cmdrec_slot *slot;

	if (unlikely(!dev || !cmdrec_is_read_write(rq) || !cmdrec_try_issue(rq, dev, &slot))) {
		start_command(cmd);
		return;
	}
	describe(&slot->cell.rec, cmd);
	cmdrec_issued_now(slot);
}

/* Takes the result as the driver left it, before the midlayer has decided anything. */
void cmdrec_scsi_result(struct cmdrec_attempt *a, struct scsi_cmnd *cmd)
{
	a->rec.scsi.status = get_status_byte(cmd);
	a->rec.scsi.host = get_host_byte(cmd);
	if (a->rec.scsi.status == SAM_STAT_CHECK_CONDITION)
		cmdrec_scsi_take_sense(&a->rec, &a->detail, cmd->sense_buffer);
	a->rec.outcome = cmdrec_scsi_outcome(&a->rec, scsi_host_in_recovery(cmd->device->host));
	/* How some kernels' libata hands back a command that was still waiting for its turn. */
	if (a->rec.scsi.host == DID_SOFT_ERROR && READ_ONCE(a->dev->owner) &&
	    !(a->hold.state & CMDREC_SLOT_TASKFILE))
		a->rec.outcome = CMDREC_REQUEUED;
	if (a->rec.outcome == CMDREC_ERROR && !a->rec.scsi.host) {
		a->detail.has_result = true;
		a->detail.result = scsi_get_resid(cmd);
	}
}

void cmdrec_scsi_late_sense(struct cmdrec_attempt *a, struct request *rq)
{
	struct scsi_cmnd *cmd = blk_mq_rq_to_pdu(rq);

	cmdrec_scsi_settle(&a->rec, &a->detail, cmd->sense_buffer,
			   a->hold.state & CMDREC_SLOT_TASKFILE);
}

/* Newer kernels let a driver send its own requests, such as aborts, through a pseudo device. */
static bool is_drivers_own(struct scsi_cmnd *cmd)
{
	return blk_mq_is_reserved_rq(scsi_cmd_to_rq(cmd));
}

/* Ends a command that has no slot, or that the midlayer has failed instead of issuing it. */
static bool adopt(struct cmdrec_attempt *a, struct scsi_cmnd *cmd, bool never_sent)
{
	if (!READ_ONCE(cmdrec_recording) || is_drivers_own(cmd))
		return false;
	cmdrec_attempt_adopt(a, scsi_cmd_to_rq(cmd), cmdrec_scsi_device(cmd->device));
	cmdrec_scsi_describe(&a->rec, cmd);
	cmdrec_scsi_result(a, cmd);
	if (never_sent && a->rec.scsi.host)
		a->rec.outcome = CMDREC_ABANDONED;
	else
		a->rec.flags |= CMDREC_F_NO_ISSUE;
	return true;
}

static noinline void end_command(struct scsi_cmnd *cmd, struct cmdrec_hold hold)
{
	struct cmdrec_attempt a;

	if (!cmdrec_attempt_load(&a, hold)) {
		if (!adopt(&a, cmd, cmdrec_phase(hold.state) == CMDREC_SLOT_QUEUED))
			return;
	} else if (cmdrec_attempt_was_out(&a)) {
		cmdrec_scsi_result(&a, cmd);
	} else {
		/* Its retry was never sent, so this attempt is the last and gets the errno. */
		cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
		return;
	}

	if (cmd->result)
		cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
	else
		cmdrec_attempt_finish(&a);
}

static noinline void complete_command(struct scsi_cmnd *cmd, struct cmdrec_slot *slot)
{
	struct cmdrec_hold hold = cmdrec_take_rest(scsi_cmd_to_rq(cmd), slot);

	if (cmd->result || !cmdrec_succeed(hold))
		end_command(cmd, hold);
}

static notrace void on_done(void *data, struct scsi_cmnd *cmd)
{
	struct cmdrec_slot *slot = NULL;

	if (unlikely(cmd->result || !cmdrec_try_succeed(scsi_cmd_to_rq(cmd), &slot)))
		complete_command(cmd, slot);
}

/* The driver was busy. On SATA, that is routine while a flush waits for the queued commands. */
static void on_refused(void *data, struct scsi_cmnd *cmd, int reason)
{
	struct cmdrec_attempt a;

	if (!cmdrec_attempt_take(&a, scsi_cmd_to_rq(cmd)))
		return;
	if (cmdrec_attempt_was_out(&a)) {
		a.rec.outcome = CMDREC_REQUEUED;
		a.rec.flags |= CMDREC_F_NO_STATUS;
	}
	cmdrec_attempt_park(&a, CMDREC_SLOT_RETRYING);
}

/* For a command whose issue was not seen. Its earlier attempts count against it. */
bool cmdrec_scsi_is_overdue(struct scsi_cmnd *cmd)
{
	return time_after_eq(jiffies, cmd->jiffies_at_alloc + scsi_cmd_to_rq(cmd)->timeout);
}

/* Ends nothing: the driver may ask for more time. libata and libsas also get here on purpose. */
static void on_timeout(void *data, struct scsi_cmnd *cmd)
{
	struct request *rq = scsi_cmd_to_rq(cmd);
	union cmdrec_cell cause;
	bool known = cmdrec_table_peek(rq, &cause);

	if (known ? cmdrec_is_out(&cause) &&
			    cmdrec_is_overdue(&cause.rec, cmdrec_now() - cause.rec.time_ns) :
		    !is_drivers_own(cmd) && cmdrec_scsi_is_overdue(cmd))
		cmdrec_timed_out(rq, cmdrec_scsi_device(cmd->device), known ? &cause.rec : NULL);
}

/* The host's lock is held, so its list of failed commands is stable. */
static void on_handler_wakeup(void *data, struct Scsi_Host *host)
{
	struct scsi_cmnd *cmd = list_first_entry_or_null(&host->eh_cmd_q, typeof(*cmd), eh_entry);
	struct cmdrec_attempt event;
	union cmdrec_cell cause;

	if (!cmd || !cmdrec_table_peek(scsi_cmd_to_rq(cmd), &cause))
		return;
	/* For libata, and for fetching sense, the handler is routine. */
	if (cause.rec.slot_state & CMDREC_SLOT_TASKFILE ||
	    !(cause.rec.slot_state & CMDREC_SLOT_TIMED_OUT || cause.rec.flags & CMDREC_F_BAD))
		return;
	cmdrec_event_prepare(&event, cmdrec_scsi_device(cmd->device), CMDREC_EV_HANDLER, true);
	cmdrec_event_disown(&event);
	cmdrec_event_blame(&event, &cause.rec);
	cmdrec_attempt_finish(&event);
}

struct cmdrec_hook cmdrec_scsi_hooks[] = {
	CMDREC_TRACEPOINT(scsi_dispatch_cmd_done, on_done, CLOSE, "SCSI completions"),
	CMDREC_TRACEPOINT(scsi_dispatch_cmd_error, on_refused, CLOSE, "busy SCSI drivers"),
	CMDREC_TRACEPOINT(scsi_dispatch_cmd_timeout, on_timeout, WATCH, "SCSI timeouts"),
	CMDREC_TRACEPOINT(scsi_eh_wakeup, on_handler_wakeup, WATCH, "the SCSI error handler"),
	CMDREC_TRACEPOINT(scsi_dispatch_cmd_start, on_start, ISSUE, "SCSI commands"),
	{}
};
