// SPDX-License-Identifier: GPL-2.0-or-later
/* NVMe commands and controller events, on any transport. */
#include <linux/suspend.h>

#include "proto/cmdrec_block.h"
#include "cmdrec_hooks.h"
#include "proto/cmdrec_nvme.h"
#include "cmdrec_verdict.h"

static void introduce(struct cmdrec_descriptor *dev, void *source)
{
	struct request *rq = source;
	struct cmdrec_device_info *info = &dev->info;
	const struct device *ctrl;

	dev->owner = cmdrec_nvme_ctrl(rq);
	ctrl = cmdrec_nvme_ctrl_device(dev->owner);
	if (ctrl && sscanf(dev_name(ctrl), "nvme%u", &info->host) != 1)
		info->host = CMDREC_NO_HOST;

	if (rq->q->queuedata && rq->q->disk) {
		info->kind = CMDREC_DEV_NVME_NAMESPACE;
		info->type = 0;
		info->flags = CMDREC_DEV_DISK;
		cmdrec_nvme_name(info, rq->q->disk);
	} else {
		info->kind = CMDREC_DEV_NVME_CONTROLLER;
		strscpy(info->name, ctrl ? dev_name(ctrl) : "", sizeof(info->name));
	}
}

struct cmdrec_descriptor *cmdrec_nvme_device(struct request *rq)
{
	return cmdrec_descriptor_of(rq->q) ?: cmdrec_queue_claim(rq->q, introduce, rq);
}

static void classify(struct cmdrec_record *rec, struct request *rq)
{
	struct cmdrec_nvme_command *command = &rec->nvme;

	if (rq->q->queuedata) {
		if (cmdrec_nvme_op(command) == CMDREC_OP_OTHER)
			rec->flags |= CMDREC_F_MANAGEMENT;
		else if (req_op(rq) == REQ_OP_DISCARD && command->opcode == nvme_cmd_dsm)
			cmdrec_set_extent(rec, rq);
		return;
	}

	rec->kind = CMDREC_KIND_NVME_ADMIN;
	rec->queue = 0;
	rec->flags |= command->opcode == nvme_admin_abort_cmd ? CMDREC_F_RECOVERY :
								CMDREC_F_MANAGEMENT;
	/* Dwords 13 and 14 of this one are a DMA address. */
	if (command->opcode == nvme_admin_set_features &&
	    (u8)command->cdw[0] == NVME_FEAT_HOST_MEM_BUF) {
		command->cdw[3] = 0;
		command->cdw[4] = 0;
	}
}

/* Enough for a read or a write. */
static __always_inline void describe(struct cmdrec_record *rec, struct request *rq,
				     const struct nvme_command *cmd, u8 retries)
{
	/* The request gets its timeout only when it is started. */
	cmdrec_describe(rec, CMDREC_KIND_NVME, rq->mq_hctx->queue_num + 1, rq->tag,
			blk_rq_bytes(rq), rq->timeout ?: rq->q->rq_timeout);
	rec->retry = retries;
	rec->cdb_len = 0;
	memcpy(&rec->nvme, cmd, offsetof(struct cmdrec_nvme_command, cdw));
	memcpy(rec->nvme.cdw, (const void *)cmd + offsetof(struct nvme_common_command, cdw10),
	       sizeof(rec->nvme.cdw));
}

static void describe_any(struct cmdrec_record *rec, struct request *rq,
			 const struct nvme_command *cmd, u8 retries)
{
	describe(rec, rq, cmd, retries);
	if (!cmdrec_is_read_write(rq))
		classify(rec, rq);
}

/* From the request alone, whose command must be its own. Fails if that cannot be found. */
bool cmdrec_nvme_describe(struct cmdrec_record *rec, struct request *rq)
{
	const struct cmdrec_nvme_request *request = cmdrec_nvme_request(rq);

	if (request)
		describe_any(rec, rq, request->cmd, request->retries);
	return request;
}

/* Returns false if the command was not built, and holds the bytes of an earlier one. */
static bool look_closer(struct request *rq, struct cmdrec_descriptor *dev)
{
	if (dev->info.kind == CMDREC_DEV_NVME_CONTROLLER)
		cmdrec_device_touch(dev);
	return req_op(rq) != REQ_OP_DISCARD || rq->rq_flags & RQF_SPECIAL_PAYLOAD;
}

static noinline void start_command(struct request *rq, struct nvme_command *cmd)
{
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);
	bool known = READ_ONCE(cmdrec_nvme_layout_known) || cmdrec_nvme_learn_layout(rq, cmd);
	struct cmdrec_descriptor *dev = cmdrec_nvme_device(rq);
	struct cmdrec_hold hold;

	if (!cmdrec_is_read_write(rq) && !look_closer(rq, dev))
		return;
	hold = cmdrec_issue(rq, dev);
	if (!hold.slot)
		return;
	describe_any(&hold.slot->cell.rec, rq, cmd, known ? request->retries : 0);
	cmdrec_issued(hold);
}

static notrace void on_setup(void *data, struct request *rq, struct nvme_command *cmd)
{
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);
	struct cmdrec_descriptor *dev = cmdrec_descriptor_of(rq->q);
	struct cmdrec_slot *slot;

	if (unlikely(!dev || !READ_ONCE(cmdrec_nvme_layout_known) || !cmdrec_is_read_write(rq) ||
		     !cmdrec_try_issue(rq, dev, &slot))) {
		start_command(rq, cmd);
		return;
	}
	describe(&slot->cell.rec, rq, cmd, request->retries);
	cmdrec_issued_now(slot);
}

static void set_status(struct cmdrec_record *rec, u16 status)
{
	rec->nvme_status[0] = status;
	rec->nvme_status[1] = status >> 8;
	rec->flags &= ~CMDREC_F_NO_STATUS;
}

static void take_result(struct cmdrec_attempt *a, struct request *rq,
			const struct cmdrec_nvme_request *request)
{
	struct cmdrec_record *rec = &a->rec;
	u16 status = request->status;
	bool answered = (status & 0x7fe) != CMDREC_NVME_NO_PATH;
	/* The flag is cleared when the handler sends an Abort and waits again; the age is not. */
	bool overdue = rec->timeout && rec->latency_ns >= cmdrec_timeout_ns(rec, HZ);

	set_status(rec, status);
	if (rq->rq_flags & RQF_TIMED_OUT)
		rec->flags |= CMDREC_F_TIMED_OUT;
	/* A reset reaps real completions too, before it cancels the rest. */
	if (rq->rq_flags & RQF_TIMED_OUT && answered && !(request->flags & CMDREC_NVME_GIVEN_UP))
		rec->flags |= CMDREC_F_POLLED;
	rec->outcome = cmdrec_nvme_outcome(rec, overdue);

	/* The result is stale if the controller did not answer. */
	if (answered && (status || (request->result.u32 &&
				    rec->flags & (CMDREC_F_MANAGEMENT | CMDREC_F_RECOVERY)))) {
		a->detail.has_result = true;
		a->detail.result = le32_to_cpu(request->result.u32);
	}
	if (rec->flags & CMDREC_F_RECOVERY)
		rec->flags |= CMDREC_F_BAD;
}

/* Ends a command that has no slot, or that a controller that is not ready has failed unbuilt. */
static bool adopt(struct cmdrec_attempt *a, struct request *rq,
		  const struct cmdrec_nvme_request *request)
{
	struct cmdrec_descriptor *dev;

	if (!READ_ONCE(cmdrec_recording))
		return false;
	if (!request) {
		cmdrec_lose(CMDREC_LOSS_STATUS, 1);
		return false;
	}

	dev = cmdrec_nvme_device(rq);
	if (request->status == CMDREC_NVME_NO_PATH) {
		cmdrec_abandon(a, rq, dev);
		if (a->rec.kind == CMDREC_KIND_REQUEST)
			a->rec.extent.reason = CMDREC_REASON_TRANSPORT;
		else
			set_status(&a->rec, request->status);
	} else {
		cmdrec_attempt_adopt(a, rq, dev);
		cmdrec_nvme_describe(&a->rec, rq);
		a->rec.flags |= CMDREC_F_NO_ISSUE;
		take_result(a, rq, request);
	}
	return true;
}

static noinline void end_command(struct request *rq, struct cmdrec_hold hold,
				 const struct cmdrec_nvme_request *request)
{
	struct cmdrec_attempt a;

	if (!cmdrec_attempt_load(&a, hold)) {
		if (!adopt(&a, rq, request))
			return;
	} else if (!cmdrec_attempt_was_out(&a)) {
		/* Its retry was never built, so this attempt is the last and gets the errno. */
	} else if (request) {
		take_result(&a, rq, request);
	} else {
		a.rec.outcome = CMDREC_UNKNOWN;
		a.rec.flags |= CMDREC_F_NO_STATUS;
		cmdrec_lose(CMDREC_LOSS_STATUS, 1);
	}

	if (a.rec.outcome == CMDREC_OK)
		cmdrec_attempt_finish(&a);
	else
		cmdrec_attempt_park(&a, CMDREC_SLOT_ENDED);
}

static noinline void complete_command(struct request *rq, struct cmdrec_slot *slot)
{
	const struct cmdrec_nvme_request *request = cmdrec_nvme_request(rq);
	struct cmdrec_hold hold = cmdrec_take_rest(rq, slot);

	if (!request || request->status || !cmdrec_succeed(hold))
		end_command(rq, hold, request);
}

static notrace void on_complete(void *data, struct request *rq)
{
	const struct cmdrec_nvme_request *request = blk_mq_rq_to_pdu(rq);
	struct cmdrec_slot *slot = NULL;

	if (unlikely(!READ_ONCE(cmdrec_nvme_layout_known) || request->status ||
		     !cmdrec_try_succeed(rq, &slot)))
		complete_command(rq, slot);
}

/* Its admin queue if that has been seen, else one of its namespaces, else NULL. */
static struct cmdrec_descriptor *device_of_ctrl(const void *ctrl)
{
	struct cmdrec_descriptor *dev, *found = NULL;

	cmdrec_for_each_device(dev) {
		/* A live descriptor keeps its queue for a grace period. */
		if (READ_ONCE(dev->owner) != ctrl || READ_ONCE(dev->state) != CMDREC_DEVICE_LIVE ||
		    !dev->queue || blk_queue_dying(dev->queue))
			continue;
		if (dev->info.kind == CMDREC_DEV_NVME_CONTROLLER)
			return dev;
		found = dev;
	}
	return found;
}

static void on_async_event(void *data, void *ctrl, u32 result)
{
	struct cmdrec_descriptor *dev = device_of_ctrl(ctrl) ?: &cmdrec_nobody;
	u8 type = result & 0x7, subtype = result >> 8;
	struct cmdrec_attempt event;

	WRITE_ONCE(dev->activating,
		   type == NVME_AER_NOTICE && subtype == NVME_AER_NOTICE_FW_ACT_STARTING);

	/* The other types tell of namespaces and paths that have changed. */
	cmdrec_event_prepare(&event, dev, CMDREC_EV_ASYNC,
			     type == NVME_AER_ERROR || type == NVME_AER_SMART);
	cmdrec_event_disown(&event);
	event.rec.event.arg[0] = result;
	cmdrec_attempt_finish(&event);
}

static int timeout_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct request *rq = cmdrec_argument(regs, 0);
	union cmdrec_cell cause;
	bool known = cmdrec_table_peek(rq, &cause) && cmdrec_is_out(&cause);

	cmdrec_timed_out(rq, cmdrec_nvme_device(rq), known ? &cause.rec : NULL);
	return 1;
}

static int state_change_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	*cmdrec_call_of(call) = (struct cmdrec_call){
		.object = cmdrec_argument(regs, 0),
		.value = regs_get_kernel_argument(regs, 1),
	};
	return 0;
}

static void begin_reset(void *ctrl)
{
	struct cmdrec_descriptor *dev = device_of_ctrl(ctrl);
	struct cmdrec_attempt step;

	/* Some kernels bring a controller up with a reset, before it has had any command. */
	if (!dev)
		return;
	/* The driver borrows this state to wait for new firmware, and resets nothing. */
	if (READ_ONCE(dev->activating)) {
		WRITE_ONCE(dev->activating, false);
		return;
	}
	cmdrec_event_prepare(&step, dev, CMDREC_EV_CONTROLLER_RESET,
			     pm_suspend_target_state == PM_SUSPEND_ON);
	cmdrec_step_begin(&step, ctrl);
}

static int state_change_ends(struct kretprobe_instance *call, struct pt_regs *regs)
{
	void *ctrl = cmdrec_call_of(call)->object;
	int state = cmdrec_call_of(call)->value;
	struct cmdrec_attempt step;

	/* It returns whether the change was allowed. */
	if (!(u8)regs_return_value(regs) || state == CMDREC_NVME_CONNECTING)
		return 0;

	if (state == CMDREC_NVME_RESETTING) {
		begin_reset(ctrl);
	} else if (cmdrec_attempt_take(&step, ctrl)) {
		if (state != CMDREC_NVME_LIVE) {
			step.rec.outcome = CMDREC_ERROR;
			step.rec.flags |= CMDREC_F_BAD;
		}
		cmdrec_attempt_finish(&step);
	}
	return 0;
}

/* The driver's tracepoints are declared in a header that is not shipped. */
struct cmdrec_hook cmdrec_nvme_hooks[] = {
	{ .name = "nvme timeout handler",
	  .entry = timeout_begins,
	  .by_address = true,
	  .stage = CMDREC_STAGE_WATCH,
	  .sees = "when NVMe commands time out" },
	CMDREC_KPROBE("nvme_change_ctrl_state", state_change_begins, state_change_ends,
		      "NVMe controller resets"),
	CMDREC_UNCHECKED_TRACEPOINT(nvme_complete_rq, on_complete, CLOSE, "NVMe completions"),
	CMDREC_UNCHECKED_TRACEPOINT(nvme_async_event, on_async_event, WATCH, "asynchronous events"),
	CMDREC_UNCHECKED_TRACEPOINT(nvme_setup_cmd, on_setup, ISSUE, "NVMe commands"),
	{}
};

int cmdrec_nvme_targets(struct request_queue *q, struct cmdrec_target *targets)
{
	targets[0] = (struct cmdrec_target){ &cmdrec_nvme_hooks[0], q->mq_ops->timeout };
	return !!q->mq_ops->timeout;
}
