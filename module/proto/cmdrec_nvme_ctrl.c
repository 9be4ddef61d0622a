// SPDX-License-Identifier: GPL-2.0-or-later
/* What happens to an NVMe controller: its asynchronous events, timeouts and resets. */
#include <linux/suspend.h>

#include "cmdrec_event.h"
#include "proto/cmdrec_nvme.h"

static void on_async_event(void *data, void *ctrl, u32 result)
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
		return;
	}
	cmdrec_event_prepare(&step, dev, CMDREC_EV_CONTROLLER_RESET,
			     pm_suspend_target_state == PM_SUSPEND_ON);
	cmdrec_event_set_task(&step);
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

struct cmdrec_hook cmdrec_nvme_ctrl_hooks[] = {
	{ .name = "nvme timeout handler",
	  .entry = timeout_begins,
	  .by_address = true,
	  .stage = CMDREC_STAGE_WATCH,
	  .sees = "when NVMe commands time out" },
	CMDREC_KPROBE("nvme_change_ctrl_state", state_change_begins, state_change_ends,
		      "NVMe controller resets"),
	CMDREC_UNCHECKED_TRACEPOINT(nvme_async_event, on_async_event, WATCH, "asynchronous events"),
	{}
};

int cmdrec_nvme_find_handlers(struct request_queue *q, struct cmdrec_target *targets)
{
	targets[0] = (struct cmdrec_target){ &cmdrec_nvme_ctrl_hooks[0], q->mq_ops->timeout };
	return !!q->mq_ops->timeout;
}
