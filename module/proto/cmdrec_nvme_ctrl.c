// SPDX-License-Identifier: GPL-2.0-or-later
/* What happens to an NVMe controller: its asynchronous events, timeouts, resets and lost connections. */
#include "cmdrec_event.h"
#include "cmdrec_incident.h"
#include "proto/cmdrec_nvme.h"

/* Control-flow integrity compares the names of the types, so this one must have the driver's. */
struct nvme_ctrl;

static void on_async_event(void *data, struct nvme_ctrl *ctrl, u32 result)
{
	struct cmdrec_descriptor *dev = cmdrec_nvme_device_of_ctrl(ctrl) ?:
						&cmdrec_nobody[CMDREC_DRIVER_NVME];
	u8 type = result & 0x7, subtype = result >> 8;
	struct cmdrec_attempt event;

	WRITE_ONCE(dev->activating,
		   type == NVME_AER_NOTICE && subtype == NVME_AER_NOTICE_FW_ACT_STARTING);

	/* The other types tell of namespaces and paths that have changed. */
	cmdrec_event_prepare(&event, dev, CMDREC_EV_ASYNC,
			     type == NVME_AER_ERROR || type == NVME_AER_SMART);
	event.rec.event.arg[0] = result;
	cmdrec_attempt_finish(&event);
}

static int timeout_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct request *rq = cmdrec_argument(regs, 0);
	union cmdrec_cell cause;
	bool known = cmdrec_table_peek(rq, &cause) && cmdrec_is_in_flight(&cause);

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

/* Over a fabric, the driver resets a controller of its own accord only when the link has failed. */
static bool has_lost_connection(const struct cmdrec_descriptor *dev)
{
	return cmdrec_nvme_is_fabric(&dev->info) && (!in_task() || current->flags & PF_KTHREAD);
}

static void begin_reset(void *ctrl)
{
	struct cmdrec_descriptor *dev = cmdrec_nvme_device_of_ctrl(ctrl);
	struct cmdrec_attempt step;

	/* Some kernels bring a controller up with a reset, before it has had any command. */
	if (!dev)
		return;
	/* The driver borrows this state to wait for new firmware, and resets nothing. */
	if (READ_ONCE(dev->activating)) {
		WRITE_ONCE(dev->activating, false);
		WRITE_ONCE(dev->changing_firmware, true);
		return;
	}
	cmdrec_event_prepare(&step, dev, CMDREC_EV_CONTROLLER_RESET, !READ_ONCE(cmdrec_sleeping));
	if (has_lost_connection(dev)) {
		step.rec.event.type = CMDREC_EV_CONNECTION_LOST;
		step.rec.event.reason = CMDREC_REASON_RECONNECTING;
		if (step.rec.flags & CMDREC_F_BAD)
			step.rec.event.incident = cmdrec_incident_begin(dev, step.rec.time_ns);
	} else {
		cmdrec_event_set_task(&step);
	}
	WRITE_ONCE(dev->reconnects, 0);
	cmdrec_step_begin(&step, ctrl);
}

static void end_firmware_change(void *ctrl)
{
	struct cmdrec_descriptor *dev = cmdrec_nvme_device_of_ctrl(ctrl);

	if (dev)
		WRITE_ONCE(dev->changing_firmware, false);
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
	} else {
		end_firmware_change(ctrl);
	}
	return 0;
}

/* A transport asks this before its first attempt to reconnect, and after each one that fails. */
static int asks_to_reconnect(struct kretprobe_instance *call, struct pt_regs *regs)
{
	void *ctrl = cmdrec_argument(regs, 0);
	struct cmdrec_descriptor *dev = cmdrec_nvme_device_of_ctrl(ctrl);
	struct cmdrec_attempt event;
	union cmdrec_cell step;
	u16 failed;

	if (!dev || !cmdrec_table_peek(ctrl, &step))
		return 1;
	failed = dev->reconnects++;
	/* A user's reset, and Fibre Channel, make their first attempt without asking. */
	if (step.rec.event.type != CMDREC_EV_CONNECTION_LOST || !strcmp(dev->info.transport, "fc"))
		failed++;
	if (!failed)
		return 1;
	cmdrec_event_prepare(&event, dev, CMDREC_EV_RECONNECT, step.rec.flags & CMDREC_F_BAD);
	cmdrec_event_set_cause(&event, &step.rec);
	event.rec.outcome = CMDREC_ERROR;
	event.rec.event.arg[0] = failed;
	cmdrec_attempt_finish(&event);
	return 1;
}

struct cmdrec_hook cmdrec_nvme_ctrl_hooks[] = {
	{ .name = "nvme timeout handler",
	  .entry = timeout_begins,
	  .by_address = true,
	  .stage = CMDREC_STAGE_WATCH,
	  .sees = "when NVMe commands time out" },
	CMDREC_KPROBE("nvme_change_ctrl_state", state_change_begins, state_change_ends,
		      "NVMe controller resets"),
	CMDREC_KPROBE("nvmf_should_reconnect", asks_to_reconnect, NULL, "attempts to reconnect",
		      .module = "nvme_fabrics"),
	CMDREC_UNCHECKED_TRACEPOINT(nvme_async_event, on_async_event, WATCH, "asynchronous events"),
	{}
};

CMDREC_CHECK_CALL(CMDREC_ANY(blk_mq_ops)->timeout(CMDREC_ANY(request)));

int cmdrec_nvme_find_handlers(struct cmdrec_descriptor *dev, struct cmdrec_target *targets)
{
	targets[0] = (struct cmdrec_target){ &cmdrec_nvme_ctrl_hooks[0],
					     dev->queue->mq_ops->timeout };
	return !!targets[0].address;
}

/* A namespace waits for whatever its controller is busy with: a reset, a format, new firmware. */
void cmdrec_nvme_examine_wait(struct cmdrec_descriptor *dev, struct gendisk *disk,
			      struct cmdrec_progress *facts)
{
	const struct cmdrec_descriptor *ctrl;

	/* The search is long, so it is left out where nothing can be waiting. */
	if (!dev->owner || (!dev->watch.quiet.ms && !blk_queue_quiesced(disk->queue)))
		return;
	ctrl = cmdrec_nvme_device_of_ctrl(dev->owner);
	if (!ctrl)
		return;
	facts->reason = ctrl->watch.seen.reason;
	facts->patience_ms = ctrl->watch.seen.patience_ms;
	if (READ_ONCE(ctrl->changing_firmware))
		facts->patience_ms = max(facts->patience_ms, CMDREC_ROUTINE_MS);
}
