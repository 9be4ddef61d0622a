// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of cmdrec's own codes. Those that JSON uses are kept for ever. */
#include "capture/item.h"

enum event_class {
	NOTICE,
	ALARM, /* what sets recovery off, or ends it */
	STEP
};

static const struct event {
	const char *kind, *name;
	enum event_class class;
} events[CMDREC_EVENT_TYPES] = {
	[CMDREC_EV_NONE] = { "unknown", "unknown event", NOTICE },
	[CMDREC_EV_STOPPED] = { "stopped", "recording stopped", NOTICE },
	[CMDREC_EV_STARTED] = { "started", "recording started", NOTICE },
	[CMDREC_EV_REMOVED] = { "removed", "device removed", NOTICE },
	[CMDREC_EV_OFFLINE] = { "offline", "device offline", ALARM },
	[CMDREC_EV_ONLINE] = { "online", "device online", NOTICE },
	[CMDREC_EV_TIMEOUT] = { "timeout", "timeout", ALARM },
	[CMDREC_EV_HANDLER] = { "error-handler", "error handler woken", ALARM },
	[CMDREC_EV_ABORT] = { "abort", "abort", STEP },
	[CMDREC_EV_LUN_RESET] = { "lun-reset", "LUN reset", STEP },
	[CMDREC_EV_TARGET_RESET] = { "target-reset", "target reset", STEP },
	[CMDREC_EV_BUS_RESET] = { "bus-reset", "bus reset", STEP },
	[CMDREC_EV_HOST_RESET] = { "host-reset", "host reset", STEP },
	[CMDREC_EV_RESET] = { "reset", "reset", STEP },
	[CMDREC_EV_FREEZE] = { "freeze", "port frozen", ALARM },
	[CMDREC_EV_HARD_RESET] = { "hard-reset", "link hard reset", STEP },
	[CMDREC_EV_SOFT_RESET] = { "soft-reset", "link soft reset", STEP },
	[CMDREC_EV_CONTROLLER_RESET] = { "controller-reset", "controller reset", STEP },
	[CMDREC_EV_ASYNC] = { "async-event", "asynchronous event", NOTICE },
};

static const struct loss {
	const char *name, *words;
} losses[CMDREC_LOSSES + 1] = {
	[CMDREC_LOSS_SLOT] = { "slot",
			       "commands found the in-flight table full, and have no issue time" },
	[CMDREC_LOSS_DEVICE] = { "device", "records name no device, for want of a descriptor" },
	[CMDREC_LOSS_RING] = { "ring", "records were made on a CPU that had no ring" },
	[CMDREC_LOSS_STATUS] = { "status", "NVMe completions had a status that could not be read" },
	[CMDREC_LOSS_ERRNO] = { "errno", "failed requests lack their errno" },
	[CMDREC_LOSS_LAPPED] = { "lapped", "records were not copied to their device's own ring" },
	[CMDREC_LOSS_STEP] = { "step", "recovery steps were not recorded" },
	[CMDREC_LOSS_STREAM] = { "stream", "records were overwritten before the stream was read" },
	[CMDREC_LOSS_DUMP] = { "dump",
			       "records, slots or devices are on pages that the dump lacks" },
	[CMDREC_LOSSES] = { "unknown", "losses are of a kind that only a newer cmdrec knows" },
};

static const struct event *event_of(enum cmdrec_event_type type)
{
	return &events[type < CMDREC_EVENT_TYPES ? type : CMDREC_EV_NONE];
}

const char *cmdrec_event_kind(enum cmdrec_event_type type)
{
	return event_of(type)->kind;
}

const char *cmdrec_event_name(enum cmdrec_event_type type)
{
	return event_of(type)->name;
}

bool cmdrec_event_is_step(enum cmdrec_event_type type)
{
	return event_of(type)->class == STEP;
}

bool cmdrec_is_recovery(const struct cmdrec_record *rec)
{
	if (cmdrec_is_command(rec))
		return rec->flags & CMDREC_F_RECOVERY;
	return event_of(rec->event.type)->class != NOTICE;
}

const char *cmdrec_loss_name(enum cmdrec_loss loss)
{
	return losses[loss < CMDREC_LOSSES ? loss : CMDREC_LOSSES].name;
}

const char *cmdrec_loss_words(enum cmdrec_loss loss)
{
	return losses[loss < CMDREC_LOSSES ? loss : CMDREC_LOSSES].words;
}

const char *cmdrec_outcome_name(enum cmdrec_outcome outcome)
{
	static const char *const names[CMDREC_OUTCOMES] = {
		"ok",	    "error",	 "timeout", "aborted",
		"requeued", "abandoned", "unknown", "in-flight",
	};

	return names[outcome < CMDREC_OUTCOMES ? outcome : CMDREC_UNKNOWN];
}

const char *cmdrec_op_name(enum cmdrec_op op)
{
	static const char *const names[CMDREC_OPS] = { "other", "read", "write", "flush",
						       "discard" };

	return names[op < CMDREC_OPS ? op : CMDREC_OP_OTHER];
}

/* A request that never became a command, like an event, has its device's. */
const char *cmdrec_protocol_name(const struct cmdrec_item *item)
{
	const struct cmdrec_device_info *info = item->device ? &item->device->info : NULL;

	if (cmdrec_is_nvme(item->rec))
		return "nvme";
	if (item->rec->kind == CMDREC_KIND_ATA)
		return "ata";
	if (item->rec->kind == CMDREC_KIND_SCSI || !info)
		return "scsi";
	if (info->kind == CMDREC_DEV_NVME_NAMESPACE || info->kind == CMDREC_DEV_NVME_CONTROLLER)
		return "nvme";
	return info->ata_port ? "ata" : "scsi";
}
