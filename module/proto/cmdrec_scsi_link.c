// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a transport does to a SCSI device: it blocks it, takes it offline, resets its USB port or
 * unplugs it. Kprobes see a change as it happens, and the tick notices any that they miss.
 */
#include <linux/usb.h>

#include "cmdrec_event.h"
#include "device/cmdrec_identity.h"
#include "proto/cmdrec_ata.h"

enum link {
	RUNNING,
	BLOCKED,
	OFFLINE
};

/* Places in cmdrec_scsi_link_hooks. */
enum {
	ON_PRE_RESET,
	ON_POST_RESET
};

/* The states of a scan, a suspend and a removal say nothing of the link. */
static enum link link_in(enum scsi_device_state state, enum link otherwise)
{
	if (state == SDEV_OFFLINE || state == SDEV_TRANSPORT_OFFLINE)
		return OFFLINE;
	if (state == SDEV_BLOCK)
		return BLOCKED;
	return state == SDEV_RUNNING ? RUNNING : otherwise;
}

void cmdrec_scsi_init_link(struct cmdrec_descriptor *dev, const struct scsi_device *sdev)
{
	dev->link = link_in(sdev->sdev_state, RUNNING);
}

static enum cmdrec_event_type event_for(enum link old, enum link new)
{
	if (new == RUNNING)
		return old == BLOCKED ? CMDREC_EV_UNBLOCKED : CMDREC_EV_ONLINE;
	return new == BLOCKED ? CMDREC_EV_BLOCKED : CMDREC_EV_OFFLINE;
}

/* Records a change, once, though a kprobe and the tick may both see it. */
static void note_link(struct cmdrec_descriptor *dev, const struct scsi_device *sdev, bool from_tick)
{
	/* Pairs with the cmpxchg below, so that the state read next is no older than this. */
	u8 old = smp_load_acquire(&dev->link), new = link_in(READ_ONCE(sdev->sdev_state), old);
	struct cmdrec_attempt event;

	if (new == old || cmpxchg(&dev->link, old, new) != old)
		return;
	WRITE_ONCE(dev->reset_ns, cmdrec_now());
	cmdrec_event_prepare(&event, dev, event_for(old, new), new == OFFLINE);
	event.rec.event.reason = new == BLOCKED ? CMDREC_REASON_BLOCKED : cmdrec_scsi_reason(sdev);
	if (from_tick)
		event.rec.flags |= CMDREC_F_INFERRED;
	else
		cmdrec_event_set_task(&event);
	cmdrec_attempt_finish(&event);
}

static bool is_unplugged(struct device *interface)
{
	return to_usb_device(interface->parent)->state == USB_STATE_NOTATTACHED;
}

/* To unplug a USB disk is routine, unless it is mounted or otherwise in use. */
static void note_removal(struct cmdrec_descriptor *dev, struct scsi_device *sdev)
{
	struct device *usb = READ_ONCE(dev->usb);
	struct gendisk *disk = READ_ONCE(sdev->request_queue->disk);
	struct cmdrec_attempt event;

	if (!usb || !is_unplugged(usb) || READ_ONCE(dev->removal))
		return;
	WRITE_ONCE(dev->removal, CMDREC_REASON_USB);
	if (!disk || !disk_openers(disk))
		return;
	cmdrec_event_prepare(&event, dev, CMDREC_EV_CONNECTION_LOST, true);
	event.rec.outcome = CMDREC_ERROR;
	event.rec.event.reason = CMDREC_REASON_USB;
	cmdrec_attempt_finish(&event);
}

/* Both functions take the device and its new state. */
static int state_change_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct scsi_device *sdev = cmdrec_argument(regs, 0);
	enum scsi_device_state state = regs_get_kernel_argument(regs, 1);
	struct cmdrec_descriptor *dev = cmdrec_descriptor_of(sdev->request_queue);

	if (dev && (state == SDEV_CANCEL || state == SDEV_DEL))
		note_removal(dev, sdev);
	/* A tape has no disk, and so no descriptor before its first command. */
	if (!dev && link_in(state, RUNNING) != RUNNING)
		dev = cmdrec_scsi_device(sdev);
	cmdrec_call_of(call)->object = sdev;
	return !dev || link_in(state, dev->link) == dev->link;
}

static int state_change_ends(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct scsi_device *sdev = cmdrec_call_of(call)->object;

	note_link(cmdrec_scsi_device(sdev), sdev, false);
	return 0;
}

void cmdrec_scsi_examine_wait(struct cmdrec_descriptor *dev, struct gendisk *disk,
			      struct cmdrec_progress *facts)
{
	struct scsi_device *sdev = disk->queue->queuedata;
	const struct ata_device *ata = READ_ONCE(dev->owner);

	if (!cmdrec_queue_enter(dev))
		return;
	note_link(dev, sdev, true);
	if (scsi_device_blocked(sdev))
		facts->reason = CMDREC_REASON_BLOCKED;
	else if (scsi_host_in_recovery(sdev->host))
		facts->reason = CMDREC_REASON_RECOVERY;
	else if (blk_queue_pm_only(disk->queue))
		facts->reason = CMDREC_REASON_SUSPENDED;

	/* A drive may lose power while it is suspended. */
	if (facts->reason == CMDREC_REASON_SUSPENDED)
		WRITE_ONCE(dev->reset_ns, cmdrec_now());
	/* libata resumes a port in its error handler, and waits there for the drive to spin up. */
	if (facts->reason == CMDREC_REASON_RECOVERY && ata && cmdrec_ata_is_routine(ata->link->ap))
		facts->patience_ms = CMDREC_ROUTINE_MS;
	cmdrec_queue_leave(dev);
}

static int usb_reset_begins(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct usb_interface *interface = cmdrec_argument(regs, 0);
	struct cmdrec_descriptor *dev;
	struct cmdrec_attempt step;

	/* A card reader has several disks, and the first stands for all. */
	cmdrec_for_each_device(dev) {
		if (READ_ONCE(dev->usb) != &interface->dev || READ_ONCE(dev->removal) ||
		    READ_ONCE(dev->state) != CMDREC_DEVICE_LIVE)
			continue;
		cmdrec_event_prepare(&step, dev, CMDREC_EV_TRANSPORT_RESET, true);
		cmdrec_event_set_task(&step);
		step.rec.event.reason = CMDREC_REASON_USB;
		if (cmdrec_hook_attached(&cmdrec_scsi_link_hooks[ON_POST_RESET]))
			cmdrec_step_begin(&step, interface);
		break;
	}
	return 1;
}

static int usb_reset_ends(struct kretprobe_instance *call, struct pt_regs *regs)
{
	struct usb_interface *interface = cmdrec_argument(regs, 0);
	struct cmdrec_attempt step;

	if (cmdrec_attempt_take(&step, interface)) {
		cmdrec_scsi_expect_resets(step.dev);
		step.rec.outcome = is_unplugged(&interface->dev) ? CMDREC_ERROR : CMDREC_OK;
		cmdrec_attempt_finish(&step);
	}
	return 1;
}

/* The USB core calls these two of usb-storage or uas around each reset of the port. */
int cmdrec_usb_find_handlers(struct cmdrec_descriptor *dev, struct cmdrec_target *targets)
{
	struct device_driver *bound = dev->usb ? READ_ONCE(dev->usb->driver) : NULL;
	const struct usb_driver *driver = bound ? to_usb_driver(bound) : NULL;

	if (!driver || !driver->pre_reset || !driver->post_reset)
		return 0;
	targets[0] = (struct cmdrec_target){ &cmdrec_scsi_link_hooks[ON_POST_RESET],
					     driver->post_reset };
	targets[1] = (struct cmdrec_target){ &cmdrec_scsi_link_hooks[ON_PRE_RESET],
					     driver->pre_reset };
	return 2;
}

CMDREC_CHECK_CALL(CMDREC_ANY(usb_driver)->pre_reset(CMDREC_ANY(usb_interface)));
CMDREC_CHECK_CALL(CMDREC_ANY(usb_driver)->post_reset(CMDREC_ANY(usb_interface)));
CMDREC_CHECK_CALL(scsi_device_set_state(CMDREC_ANY(scsi_device), SDEV_RUNNING));
CMDREC_CHECK_CALL(scsi_internal_device_unblock_nowait(CMDREC_ANY(scsi_device), SDEV_RUNNING));

struct cmdrec_hook cmdrec_scsi_link_hooks[] = {
	[ON_PRE_RESET] = CMDREC_KPROBE("USB pre_reset", usb_reset_begins, NULL, "USB port resets",
				       .by_address = true),
	[ON_POST_RESET] = CMDREC_KPROBE("USB post_reset", usb_reset_ends, NULL, "USB port resets",
					.by_address = true),
	CMDREC_KPROBE("scsi_device_set_state", state_change_begins, state_change_ends,
		      "when devices go offline"),
	CMDREC_KPROBE("scsi_internal_device_unblock_nowait", state_change_begins, state_change_ends,
		      "when devices are unblocked"),
	{}
};
