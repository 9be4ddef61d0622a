// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The steps of SCSI error handling, which has no tracepoints. Aborts and resets are probed in the
 * low-level driver's own handlers: unlike the midlayer's helpers, those are never inlined, and a
 * step that the driver does not have is not reported as having failed.
 */
#include <scsi/scsi.h>
#include <scsi/scsi_eh.h>

#include "cmdrec_event.h"
#include "cmdrec_incident.h"
#include "cmdrec_verdict.h"
#include "proto/cmdrec_scsi.h"

/* Places in cmdrec_scsi_eh_hooks. */
enum {
	ON_ABORT,
	ON_LUN,
	ON_TARGET,
	ON_BUS,
	ON_HOST,
	ON_DONE,
	ON_RESTORE,
	ON_PREPARE
};

/*
 * The error handler borrows a failed command's structure to send commands of its own. The failed
 * command still has its slot, so these need another key.
 */
static const void *borrowed_key(const struct scsi_cmnd *cmd)
{
	return &cmd->eh_entry;
}

static void finish_borrowed(struct cmdrec_attempt *a, struct scsi_cmnd *cmd)
{
	union cmdrec_cell cause;

	if (cmdrec_table_peek(scsi_cmd_to_rq(cmd), &cause))
		a->cause_ns = cause.rec.time_ns;
	if (a->rec.cdb[0] != REQUEST_SENSE)
		a->rec.flags |= CMDREC_F_BAD;
	cmdrec_attempt_finish(a);
}

/*
 * The handler has given @cmd back, so its own command, if still out, was refused by a busy driver
 * or never answered. Some builds inline scsi_eh_restore_cmnd(), so whatever happens to @cmd next
 * comes here too.
 */
void cmdrec_scsi_end_borrowed(struct scsi_cmnd *cmd)
{
	struct cmdrec_attempt a;

	if (!cmdrec_attempt_take(&a, borrowed_key(cmd)))
		return;
	a.rec.flags |= CMDREC_F_NO_STATUS;
	if (cmd->device->host->eh_action)
		a.rec.outcome = CMDREC_REQUEUED;
	else if (cmdrec_is_overdue(&a.rec, a.rec.latency_ns))
		a.rec.outcome = CMDREC_TIMEOUT;
	else
		a.rec.outcome = CMDREC_UNKNOWN;
	finish_borrowed(&a, cmd);
}

/* Names the command that a step is for: the failed one, or the handler's own in its structure. */
static void set_cause(struct cmdrec_attempt *step, struct scsi_cmnd *cmd)
{
	union cmdrec_cell cause;

	if (cmdrec_table_peek(scsi_cmd_to_rq(cmd), &cause))
		cmdrec_event_set_cause(step, &cause.rec);
	if (!cmdrec_table_peek(borrowed_key(cmd), &cause))
		return;
	if (cause.rec.cdb[0] != cmd->cmnd[0]) {
		cmdrec_scsi_end_borrowed(cmd);
		return;
	}
	/* It is the handler's own command that has timed out now, in the same incident. */
	cmdrec_incident_join(step->dev, step->cause_ns ?: cause.rec.time_ns, step->rec.time_ns);
	cmdrec_event_set_cause(step, &cause.rec);
}

static int step_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct scsi_cmnd *cmd = cmdrec_argument(regs, 0);
	u16 type = cmdrec_kprobe_event(call);
	struct cmdrec_attempt step;

	/* Some drivers call their own handlers, without a command. */
	if (!cmd || !cmd->device)
		return 1;

	cmdrec_event_prepare(&step, cmdrec_scsi_device(cmd->device), type, true);
	cmdrec_event_set_task(&step);
	set_cause(&step, cmd);
	cmdrec_call_of(call)->value = (type == CMDREC_EV_BUS_RESET ||
				       type == CMDREC_EV_HOST_RESET) &&
				      !cmd->device->host->hostt->skip_settle_delay;
	cmdrec_scsi_expect_resets(step.dev);
	cmdrec_step_begin(&step, call);
	return 0;
}

/* The command may have been freed by now. */
static int step_ends(struct kretprobe_instance *call, struct pt_regs *regs)
{
	int result = regs_return_value(regs);
	struct cmdrec_attempt step;

	if (!cmdrec_attempt_take(&step, call))
		return 0;
	cmdrec_scsi_expect_resets(step.dev);
	step.rec.outcome = result == SUCCESS ? CMDREC_OK : CMDREC_ERROR;
	step.rec.event.arg[0] = result;
	step.rec.event.arg[1] = result == SUCCESS && cmdrec_call_of(call)->value;
	cmdrec_attempt_finish(&step);
	return 0;
}

int cmdrec_scsi_find_handlers(struct cmdrec_descriptor *dev, struct cmdrec_target *targets)
{
	const struct scsi_device *sdev = dev->queue->queuedata;
	const struct scsi_host_template *template = sdev->host->hostt;
	void *handlers[] = {
		[ON_ABORT] = template->eh_abort_handler,
		[ON_LUN] = template->eh_device_reset_handler,
		[ON_TARGET] = template->eh_target_reset_handler,
		[ON_BUS] = template->eh_bus_reset_handler,
		[ON_HOST] = template->eh_host_reset_handler,
	};
	int count = 0;

	for (int i = 0; i < ARRAY_SIZE(handlers); i++) {
		struct cmdrec_hook *hook = &cmdrec_scsi_eh_hooks[i];

		if (!handlers[i])
			continue;
		targets[count] = (struct cmdrec_target){ hook, handlers[i], hook->event };
		for (int j = 0; j < ARRAY_SIZE(handlers); j++)
			if (j != i && handlers[j] == handlers[i])
				targets[count].event = CMDREC_EV_RESET;
		count++;
	}
	return count + cmdrec_usb_find_handlers(dev, targets + count);
}

static int prepare_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct scsi_cmnd *cmd = cmdrec_argument(regs, 0);

	cmdrec_call_of(call)->object = cmd;
	/* usb-storage borrows commands too, for autosense, and their ends cannot be seen. */
	if (current != cmd->device->host->ehandler)
		return 1;
	cmdrec_scsi_end_borrowed(cmd);
	return !cmdrec_hook_attached(&cmdrec_scsi_eh_hooks[ON_DONE]) ||
	       !cmdrec_hook_attached(&cmdrec_scsi_eh_hooks[ON_RESTORE]);
}

static void describe_borrowed(struct cmdrec_record *rec, void *source)
{
	struct scsi_cmnd *cmd = source;
	struct request *rq = scsi_cmd_to_rq(cmd);

	cmdrec_describe(rec, CMDREC_KIND_SCSI, rq->mq_hctx->queue_num, rq->tag, scsi_bufflen(cmd),
			cmd->cmnd[0] == START_STOP ? rq->q->rq_timeout : cmd->device->eh_timeout);
	rec->flags = CMDREC_F_RECOVERY;
	rec->retry = 0;
	cmdrec_scsi_copy_cdb(rec, cmd, false);
}

static int prepare_ends(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct scsi_cmnd *cmd = cmdrec_call_of(call)->object;

	cmdrec_issued(borrowed_key(cmd), cmdrec_scsi_device(cmd->device), describe_borrowed, cmd,
		      0);
	return 0;
}

static int borrowed_done(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct scsi_cmnd *cmd = cmdrec_argument(regs, 0);
	struct cmdrec_attempt a;

	/* Once the handler has given up waiting, this is the driver answering an abort. */
	if (READ_ONCE(cmd->device->host->eh_action) && cmdrec_attempt_take(&a, borrowed_key(cmd))) {
		struct cmdrec_scsi_result result = cmdrec_scsi_result_of(cmd);

		cmdrec_scsi_take_result(&a, &result);
		finish_borrowed(&a, cmd);
	}
	return 1;
}

static int borrowed_restored(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct scsi_cmnd *cmd = cmdrec_argument(regs, 0);

	/* usb-storage borrows the handler's command in turn, to fetch its sense. */
	if (current == cmd->device->host->ehandler)
		cmdrec_scsi_end_borrowed(cmd);
	return 1;
}

CMDREC_CHECK_CALL(CMDREC_ANY(scsi_host_template)->eh_abort_handler(CMDREC_ANY(scsi_cmnd)));
CMDREC_CHECK_CALL(CMDREC_ANY(scsi_host_template)->eh_device_reset_handler(CMDREC_ANY(scsi_cmnd)));
CMDREC_CHECK_CALL(CMDREC_ANY(scsi_host_template)->eh_target_reset_handler(CMDREC_ANY(scsi_cmnd)));
CMDREC_CHECK_CALL(CMDREC_ANY(scsi_host_template)->eh_bus_reset_handler(CMDREC_ANY(scsi_cmnd)));
CMDREC_CHECK_CALL(CMDREC_ANY(scsi_host_template)->eh_host_reset_handler(CMDREC_ANY(scsi_cmnd)));
CMDREC_CHECK_CALL(scsi_eh_prep_cmnd(CMDREC_ANY(scsi_cmnd), NULL, NULL, 0, 0));
CMDREC_CHECK_CALL(scsi_eh_restore_cmnd(CMDREC_ANY(scsi_cmnd), NULL));

#define STEP(handler, type, what)                                                                \
	{                                                                                        \
		.name = (handler), .entry = step_begins, .leave = step_ends, .by_address = true, \
		.event = (type), .stage = CMDREC_STAGE_WATCH, .sees = what                       \
	}

struct cmdrec_hook cmdrec_scsi_eh_hooks[] = {
	[ON_ABORT] = STEP("eh_abort_handler", CMDREC_EV_ABORT, "SCSI aborts"),
	[ON_LUN] = STEP("eh_device_reset_handler", CMDREC_EV_LUN_RESET, "LUN resets"),
	[ON_TARGET] = STEP("eh_target_reset_handler", CMDREC_EV_TARGET_RESET, "target resets"),
	[ON_BUS] = STEP("eh_bus_reset_handler", CMDREC_EV_BUS_RESET, "bus resets"),
	[ON_HOST] = STEP("eh_host_reset_handler", CMDREC_EV_HOST_RESET, "host resets"),
	[ON_DONE] = CMDREC_KPROBE("scsi_eh_done", borrowed_done, NULL, "recovery's own commands"),
	[ON_RESTORE] = CMDREC_KPROBE("scsi_eh_restore_cmnd", borrowed_restored, NULL,
				     "recovery's own commands"),
	[ON_PREPARE] = CMDREC_KPROBE("scsi_eh_prep_cmnd", prepare_begins, prepare_ends,
				     "recovery's own commands"),
	{}
};
