// SPDX-License-Identifier: GPL-2.0-or-later
/* SCSI commands, from the midlayer's tracepoints. SATA commands begin and succeed here too. */
#include <trace/events/scsi.h>

#include "cmdrec_event.h"
#include "cmdrec_verdict.h"
#include "proto/cmdrec_scsi.h"

static __always_inline void describe_read_write(struct cmdrec_record *rec, void *source)
{
	struct scsi_cmnd *cmd = source;
	struct request *rq = scsi_cmd_to_rq(cmd);

	cmdrec_describe(rec, CMDREC_KIND_SCSI, rq->mq_hctx->queue_num, rq->tag, blk_rq_bytes(rq),
			rq->timeout);
	rec->retry = min_t(unsigned int, cmd->retries, U8_MAX);
	/* The midlayer clears all of it before it builds a read or a write. */
	cmdrec_scsi_copy_cdb(rec, cmd, blk_rq_is_passthrough(rq));
	cmdrec_set_wait(rec, rq);
}

static void describe_command(struct cmdrec_record *rec, void *source)
{
	struct scsi_cmnd *cmd = source;
	struct request *rq = scsi_cmd_to_rq(cmd);
	/* Not cmd->device, which a command that fails unsent has not been given. */
	const struct scsi_device *sdev = rq->q->queuedata;

	describe_read_write(rec, cmd);
	if (cmdrec_is_read_write(rq))
		return;

	rec->cdb_len = min_t(size_t, rec->cdb_len, sizeof(rec->cdb));
	memset(rec->cdb + rec->cdb_len, 0, sizeof(rec->cdb) - rec->cdb_len);
	if (cmdrec_scsi_op(rec->cdb, sdev->type) == CMDREC_OP_OTHER)
		rec->flags |= CMDREC_F_MANAGEMENT;
	else if (rec->cdb[0] == UNMAP && !blk_rq_is_passthrough(rq))
		cmdrec_set_extent(rec, rq);
}

/* A device gets its names from the commands of a scan, and of an upper driver's probe. */
static void expect_new_identity(struct cmdrec_descriptor *dev, struct scsi_cmnd *cmd)
{
	if (READ_ONCE(dev->scanning) && !scsi_device_created(cmd->device))
		WRITE_ONCE(dev->scanning, false);
	if (!READ_ONCE(dev->scanning))
		cmdrec_device_mark_stale(dev);
}

static noinline void start_command(struct scsi_cmnd *cmd)
{
	struct cmdrec_descriptor *dev = cmdrec_scsi_device(cmd->device);
	struct request *rq = scsi_cmd_to_rq(cmd);

	if (blk_rq_is_passthrough(rq))
		expect_new_identity(dev, cmd);
	cmdrec_issued(rq, dev, describe_command, cmd, 0);
}

static notrace void on_start(void *data, struct scsi_cmnd *cmd)
{
	struct request *rq = scsi_cmd_to_rq(cmd);
	struct cmdrec_descriptor *dev = cmdrec_descriptor_of(rq->q);

	if (unlikely(!dev || !cmdrec_is_read_write(rq) ||
		     !cmdrec_try_issued(rq, dev, describe_read_write, cmd)))
		start_command(cmd);
}

/* Newer kernels let a driver send its own requests, such as aborts, through a pseudo device. */
static bool is_drivers_own(struct scsi_cmnd *cmd)
{
	return blk_mq_is_reserved_rq(scsi_cmd_to_rq(cmd));
}

static noinline void complete_command(struct scsi_cmnd *cmd)
{
	struct cmdrec_scsi_result result = cmdrec_scsi_result_of(cmd);
	struct cmdrec_completion completion = {
		.protocol = &cmdrec_scsi_protocol,
		.result = &result,
		/* After a short transfer, the midlayer sends the request again for the rest. */
		.good = !cmd->result &&
			!(result.residue && !blk_rq_is_passthrough(scsi_cmd_to_rq(cmd))),
		.from_host = result.host,
		.only_if_issued = is_drivers_own(cmd),
	};

	cmdrec_completed(scsi_cmd_to_rq(cmd), &completion);
}

static notrace void on_done(void *data, struct scsi_cmnd *cmd)
{
	if (unlikely(cmd->result | scsi_get_resid(cmd) ||
		     !cmdrec_try_completed(scsi_cmd_to_rq(cmd))))
		complete_command(cmd);
}

/* The driver was busy. On SATA, that is routine while a flush waits for the queued commands. */
static void on_refused(void *data, struct scsi_cmnd *cmd, int reason)
{
	cmdrec_refused(scsi_cmd_to_rq(cmd));
}

/* For a command whose issue was not seen. This counts its earlier attempts against it. */
static bool is_overdue(struct scsi_cmnd *cmd)
{
	return time_after_eq(jiffies, cmd->jiffies_at_alloc + scsi_cmd_to_rq(cmd)->timeout);
}

/* libata and libsas also get here on purpose, long before the command's time is up. */
static void on_timeout(void *data, struct scsi_cmnd *cmd)
{
	struct request *rq = scsi_cmd_to_rq(cmd);
	union cmdrec_cell cause;

	if (!cmdrec_table_peek(rq, &cause)) {
		if (!is_drivers_own(cmd) && is_overdue(cmd))
			cmdrec_timed_out(rq, cmdrec_scsi_device(cmd->device), NULL);
	} else if (cmdrec_is_in_flight(&cause) &&
		   cmdrec_is_overdue(&cause.rec, cmdrec_now() - cause.rec.time_ns)) {
		cmdrec_timed_out(rq, cmdrec_scsi_device(cmd->device), &cause.rec);
	}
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
	cmdrec_event_set_cause(&event, &cause.rec);
	cmdrec_attempt_finish(&event);
}

static struct cmdrec_hook hooks[] = {
	CMDREC_TRACEPOINT(scsi_dispatch_cmd_done, on_done, CLOSE, "SCSI completions"),
	CMDREC_TRACEPOINT(scsi_dispatch_cmd_error, on_refused, CLOSE, "busy SCSI drivers"),
	CMDREC_TRACEPOINT(scsi_dispatch_cmd_timeout, on_timeout, WATCH, "SCSI timeouts"),
	CMDREC_TRACEPOINT(scsi_eh_wakeup, on_handler_wakeup, WATCH, "the SCSI error handler"),
	CMDREC_TRACEPOINT(scsi_dispatch_cmd_start, on_start, ISSUE, "SCSI commands"),
	{}
};

static struct cmdrec_descriptor *device_of(struct request *rq)
{
	return cmdrec_scsi_device(rq->q->queuedata);
}

static void describe(struct cmdrec_record *rec, struct request *rq)
{
	describe_command(rec, blk_mq_rq_to_pdu(rq));
}

/* Only a pass-through comes with its command already built. */
static void describe_unsent(struct cmdrec_record *rec, struct request *rq)
{
	if (blk_rq_is_passthrough(rq))
		describe(rec, rq);
	else
		cmdrec_describe_request(rec, rq, cmdrec_scsi_reason(rq->q->queuedata));
}

/* The ALUA handler fails the requests for such a path without sending them. */
static bool is_passive_path(const struct scsi_device *sdev)
{
	u8 state = READ_ONCE(sdev->access_state) & SCSI_ACCESS_STATE_MASK;

	return sdev->sdev_state == SDEV_RUNNING &&
	       (state == SCSI_ACCESS_STATE_STANDBY || state == SCSI_ACCESS_STATE_UNAVAILABLE ||
		state == SCSI_ACCESS_STATE_TRANSITIONING);
}

static void examine_return(struct request *rq, struct cmdrec_return *facts)
{
	const struct scsi_device *sdev = rq->q->queuedata;
	struct scsi_cmnd *cmd = blk_mq_rq_to_pdu(rq);

	cmdrec_scsi_end_borrowed(cmd);
	facts->silent_recovery = true;
	facts->driver_failed = cmd->result;
	facts->overdue = is_overdue(cmd);
	facts->sense = cmd->sense_buffer;
	facts->expected |= facts->cloned && !facts->started && is_passive_path(sdev);
	/* sd flushes a disk that is being removed, even if that is because it has been unplugged. */
	facts->expected |= facts->passthrough && cmdrec_scsi_reason(sdev) == CMDREC_REASON_REMOVED;
}

void cmdrec_scsi_print_command(struct cmdrec_line *line, const struct cmdrec_record *rec)
{
	if (rec->cdb_len)
		cmdrec_line_add(line, " CDB %*ph", rec->cdb_len, rec->cdb);
	else
		cmdrec_line_add(line, " taskfile %12ph", rec->ata.taskfile);
}

void cmdrec_scsi_print_status(struct cmdrec_line *line, const struct cmdrec_record *rec)
{
	if (rec->kind == CMDREC_KIND_ATA && rec->ata.replied)
		cmdrec_line_add(line, ", ATA %02x/%02x", rec->ata.status, rec->ata.error);
	else if (rec->flags & CMDREC_F_SENSE)
		cmdrec_line_add(line, ", sense %02x/%02x/%02x", rec->scsi.key, rec->scsi.asc,
				rec->scsi.ascq);
	else if (!(rec->flags & CMDREC_F_NO_STATUS))
		cmdrec_line_add(line, ", status %02x, host %02x", rec->scsi.status, rec->scsi.host);
}

const struct cmdrec_protocol cmdrec_scsi_protocol = {
	.driver = CMDREC_DRIVER_SCSI,
	.module = "scsi_mod",
	.hooks = { hooks, cmdrec_scsi_eh_hooks, cmdrec_scsi_link_hooks },
	.find_handlers = cmdrec_scsi_find_handlers,
	.device_of_disk = cmdrec_scsi_device_of_disk,
	.examine_wait = cmdrec_scsi_examine_wait,
	.device_of = device_of,
	.init_device = cmdrec_scsi_init_device,
	.identify = cmdrec_scsi_identify,
	.print_address = cmdrec_scsi_print_address,
	.address_is_unique = true,
	.describe = describe,
	.describe_unsent = describe_unsent,
	.examine_return = examine_return,
	CMDREC_SCSI_VERDICTS,
	.print_command = cmdrec_scsi_print_command,
	.print_status = cmdrec_scsi_print_status,
};
