// SPDX-License-Identifier: GPL-2.0-or-later
/* The names of cmdrec's own codes. Those that JSON uses never change. */
#include "capture/event.h"

static const struct cmdrec_event_class events[CMDREC_EVENT_TYPES] = {
	[CMDREC_EV_NONE] = { "unknown", "unknown event", .role = CMDREC_EVENT_NOTICE },
	[CMDREC_EV_STOPPED] = { "stopped", "recording stopped", .role = CMDREC_EVENT_NOTICE },
	[CMDREC_EV_STARTED] = { "started", "recording started", .role = CMDREC_EVENT_NOTICE },
	[CMDREC_EV_REMOVED] = { "removed", "device removed", CMDREC_EVENT_NOTICE,
				.decode = cmdrec_decode_reason,
				.result_words = cmdrec_target_words },
	[CMDREC_EV_OFFLINE] = { "offline", "device offline", CMDREC_EVENT_ALARM,
				.decode = cmdrec_decode_reason,
				.result_words = cmdrec_target_words },
	[CMDREC_EV_ONLINE] = { "online", "device online", .role = CMDREC_EVENT_NOTICE },
	[CMDREC_EV_TIMEOUT] = { "timeout", "timeout", .role = CMDREC_EVENT_ALARM },
	[CMDREC_EV_HANDLER] = { "error-handler", "error handler woken",
				.role = CMDREC_EVENT_ALARM },
	[CMDREC_EV_ABORT] = { "abort", "abort", .role = CMDREC_EVENT_STEP },
	[CMDREC_EV_LUN_RESET] = { "lun-reset", "LUN reset", .role = CMDREC_EVENT_STEP },
	[CMDREC_EV_TARGET_RESET] = { "target-reset", "target reset", CMDREC_EVENT_STEP,
				     .scope = CMDREC_SCOPE_TARGET },
	[CMDREC_EV_BUS_RESET] = { "bus-reset", "bus reset", CMDREC_EVENT_STEP,
				  .scope = CMDREC_SCOPE_BUS },
	[CMDREC_EV_HOST_RESET] = { "host-reset", "host reset", CMDREC_EVENT_STEP,
				   .scope = CMDREC_SCOPE_HOST },
	[CMDREC_EV_RESET] = { "reset", "reset", .role = CMDREC_EVENT_STEP },
	[CMDREC_EV_FREEZE] = { "freeze", "port frozen", CMDREC_EVENT_ALARM,
			       .scope = CMDREC_SCOPE_PORT, .result_words = cmdrec_ata_event_words },
	[CMDREC_EV_HARD_RESET] = { "hard-reset", "link hard reset", CMDREC_EVENT_STEP,
				   .scope = CMDREC_SCOPE_PORT,
				   .result_words = cmdrec_ata_event_words },
	[CMDREC_EV_SOFT_RESET] = { "soft-reset", "link soft reset", CMDREC_EVENT_STEP,
				   .scope = CMDREC_SCOPE_PORT,
				   .result_words = cmdrec_ata_event_words },
	[CMDREC_EV_CONTROLLER_RESET] = { "controller-reset", "controller reset", CMDREC_EVENT_STEP,
					 .scope = CMDREC_SCOPE_HOST },
	[CMDREC_EV_ASYNC] = { "async-event", "asynchronous event", CMDREC_EVENT_NOTICE,
			      .scope = CMDREC_SCOPE_HOST, .decode = cmdrec_nvme_event_decode },
	[CMDREC_EV_STALL] = { "stall", "stall", CMDREC_EVENT_STEP, .is_trouble = true,
			      .decode = cmdrec_decode_reason, .outcome_words = cmdrec_stall_words },
	[CMDREC_EV_BLOCKED] = { "blocked", "device blocked", CMDREC_EVENT_NOTICE,
				.decode = cmdrec_decode_reason,
				.result_words = cmdrec_target_words },
	[CMDREC_EV_UNBLOCKED] = { "unblocked", "device unblocked", CMDREC_EVENT_NOTICE,
				  .decode = cmdrec_decode_reason,
				  .result_words = cmdrec_target_words },
	[CMDREC_EV_CONNECTION_LOST] = { "connection-lost", "connection lost", CMDREC_EVENT_STEP,
					CMDREC_SCOPE_HOST, .is_trouble = true,
					.decode = cmdrec_decode_connection,
					.outcome_words = cmdrec_connection_words,
					.result_words = cmdrec_target_words },
	[CMDREC_EV_RECONNECT] = { "reconnect", "reconnect", CMDREC_EVENT_ALARM, CMDREC_SCOPE_HOST,
				  .outcome_words = cmdrec_reconnect_words },
	[CMDREC_EV_IO_ERROR] = { "io-error", "I/O error", CMDREC_EVENT_NOTICE, .is_trouble = true,
				 .decode = cmdrec_decode_io_error,
				 .outcome_words = cmdrec_io_error_words },
	[CMDREC_EV_TRANSPORT_RESET] = { "transport-reset", "transport reset", CMDREC_EVENT_STEP,
					.decode = cmdrec_decode_reason,
					.result_words = cmdrec_target_words },
};

static const struct {
	const char *name, *words;
} reasons[CMDREC_REASONS] = {
	[CMDREC_REASON_OFFLINE] = { "offline", "offline" },
	[CMDREC_REASON_TRANSPORT] = { "transport", "transport down" },
	[CMDREC_REASON_REMOVED] = { "removed", "removed" },
	[CMDREC_REASON_BLOCKED] = { "blocked", "blocked" },
	[CMDREC_REASON_NO_PATH] = { "no-path", "no path" },
	[CMDREC_REASON_SUSPENDED] = { "suspended", "suspended" },
	[CMDREC_REASON_FROZEN] = { "frozen", "frozen" },
	[CMDREC_REASON_BUSY] = { "busy", "busy" },
	[CMDREC_REASON_RECONNECTING] = { "reconnecting", "reconnecting" },
	[CMDREC_REASON_RECOVERY] = { "recovery", "in recovery" },
	[CMDREC_REASON_UNANSWERED] = { "unanswered", "no answer" },
	[CMDREC_REASON_USB] = { "usb", "USB" },
};

const struct cmdrec_flag_name cmdrec_request_flags[] = {
	{ CMDREC_RQ_READAHEAD, "readahead" },
	{ CMDREC_RQ_METADATA, "metadata" },
	{ CMDREC_RQ_SYNC, "sync" },
	{ CMDREC_RQ_FUA, "fua" },
	{ 0, NULL },
};

static const struct cmdrec_loss_class losses[] = {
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
	[CMDREC_LOSS_DISK] = { "disk", "disks are not watched, for want of a descriptor" },
	[CMDREC_LOSS_MIRROR] = { "mirror", "records or devices did not fit in the reserved RAM" },
	[CMDREC_LOSSES] = { "unknown", "losses are of a kind that only a newer cmdrec knows" },
	[CMDREC_LOSS_SKIPPED] = { "skipped",
				  "records were skipped, as only a newer cmdrec can read them" },
};

const struct cmdrec_event_class *cmdrec_event_class(enum cmdrec_event_type type)
{
	return &events[type < CMDREC_EVENT_TYPES ? type : CMDREC_EV_NONE];
}

bool cmdrec_is_recovery(const struct cmdrec_record *rec)
{
	if (cmdrec_is_command(rec))
		return rec->flags & CMDREC_F_RECOVERY;
	return cmdrec_event_class(rec->event.type)->role != CMDREC_EVENT_NOTICE &&
	       rec->event.type != CMDREC_EV_STALL;
}

const struct cmdrec_loss_class *cmdrec_loss_class(enum cmdrec_loss loss)
{
	return &losses[loss == CMDREC_LOSS_SKIPPED ? loss : MIN(loss, CMDREC_LOSSES)];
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

const char *cmdrec_reason_name(enum cmdrec_reason reason)
{
	return reason < CMDREC_REASONS ? reasons[reason].name : NULL;
}

const char *cmdrec_reason_words(enum cmdrec_reason reason)
{
	return reason < CMDREC_REASONS ? reasons[reason].words : NULL;
}
