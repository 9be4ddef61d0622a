// SPDX-License-Identifier: GPL-2.0-or-later
/* What the events about waiting and about transports say, beyond their names. */
#include "capture/event.h"

#define SECTOR_SIZE 512

/* "stall: no path". A reason that only repeats the event's name is left out. */
void cmdrec_decode_reason(struct cmdrec_item *item)
{
	const char *words = cmdrec_reason_words(item->rec->event.reason);

	item->reason = item->rec->event.reason;
	if (words && !strstr(item->name, words))
		item->about = words;
}

/* For a USB disk this is an instant: what comes back is another device. */
void cmdrec_decode_connection(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;

	cmdrec_decode_reason(item);
	if (item->reason == CMDREC_REASON_RECONNECTING)
		item->about = NULL;
	item->has_latency = rec->latency_ns || rec->outcome == CMDREC_IN_FLIGHT;
}

/* It gets the op and the extent that a command would have, so that the same options find it. */
void cmdrec_decode_io_error(struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	uint32_t size = MAX(item->device ? item->device->info.block_size : 0, SECTOR_SIZE);

	item->reason = rec->event.reason;
	item->op = rec->event.io_error.op < CMDREC_OPS ? rec->event.io_error.op : CMDREC_OP_OTHER;
	item->has_extent = item->device && item->op != CMDREC_OP_FLUSH &&
			   (rec->bytes || item->op != CMDREC_OP_OTHER);
	item->extent = (struct cmdrec_extent){ rec->event.io_error.sector / (size / SECTOR_SIZE),
					       rec->bytes / size };
	item->request_flags = cmdrec_cell_of(rec)->tail.flags;
	item->wait_ns = cmdrec_cell_of(rec)->tail.wait_ns;
	if (item->request_flags & CMDREC_RQ_READAHEAD)
		item->about = "readahead";
	else if (item->op != CMDREC_OP_OTHER)
		item->about = cmdrec_op_name(item->op);
}

void cmdrec_step_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	if (item->outcome == CMDREC_ERROR)
		cmdrec_words_add(words, "", "failed");
	else if (item->outcome == CMDREC_IN_FLIGHT)
		cmdrec_words_add(words, "", "in progress");
	else if (item->outcome != CMDREC_OK ||
		 cmdrec_event_class(item->rec->event.type)->role == CMDREC_EVENT_STEP)
		cmdrec_words_add(words, "", "%s", cmdrec_outcome_name(item->outcome));
}

void cmdrec_target_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	const struct cmdrec_device *device = item->device;

	if (device && *device->target)
		cmdrec_words_add(words, "; ", "%s%s%s", device->transport,
				 *device->transport ? " " : "", device->target);
}

/* That a stall is over does not say that its I/O succeeded. */
void cmdrec_stall_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	uint32_t waiting = item->rec->event.arg[0];

	if (item->outcome == CMDREC_IN_FLIGHT)
		cmdrec_words_add(words, "", "still stalled");
	else if (item->outcome == CMDREC_UNKNOWN)
		cmdrec_words_add(words, "", "its end was not seen");
	else
		cmdrec_words_add(words, "",
				 item->outcome == CMDREC_OK ? "ended" : "ended in failure");
	if (waiting)
		cmdrec_words_add(words, ", ", "%u request%s held up", waiting,
				 waiting > 1 ? "s" : "");
}

void cmdrec_connection_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	if (item->outcome == CMDREC_IN_FLIGHT)
		cmdrec_words_add(words, "", "reconnecting");
	else if (item->outcome == CMDREC_UNKNOWN)
		cmdrec_words_add(words, "", "its end was not seen");
	else if (item->has_latency)
		cmdrec_words_add(words, "", item->outcome == CMDREC_OK ? "regained" : "given up");
}

void cmdrec_reconnect_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	if (item->rec->event.arg[0])
		cmdrec_words_add(words, "", "attempt %u", item->rec->event.arg[0]);
	cmdrec_words_add(words, " ", "failed");
}

void cmdrec_io_error_words(const struct cmdrec_item *item, struct cmdrec_words *words)
{
	cmdrec_words_add(words, "", "failed");
	if (cmdrec_reason_words(item->reason))
		cmdrec_words_add(words, ", ", "%s", cmdrec_reason_words(item->reason));
	if (item->rec->error)
		cmdrec_words_add_errno(words, " -> ", item->rec->error);
}
