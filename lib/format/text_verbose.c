// SPDX-License-Identifier: GPL-2.0-or-later
/* The line that -v adds under an entry: its id, its queue, and its links to others. */
#include <inttypes.h>

#include "format/text.h"

#define INDENT "      "

static void put_id(struct cmdrec_out *out, const char *what, struct cmdrec_id id, bool inferred)
{
	if (id.time_ns)
		cmdrec_printf(out, "%s %" PRIu64 "-%u%s", what, id.time_ns, id.cpu,
			      inferred ? "?" : "");
}

static void put_request(struct cmdrec_out *out, const struct cmdrec_item *item)
{
	char buf[CMDREC_VALUE_MAX];

	for (const struct cmdrec_flag_name *flag = cmdrec_request_flags; flag->name; flag++)
		if (item->request_flags & flag->bit)
			cmdrec_printf(out, ", %s", flag->name);
	if (item->wait_ns)
		cmdrec_printf(out, ", waited %s", cmdrec_duration_words(buf, item->wait_ns));
}

static void put_command(struct cmdrec_out *out, const struct cmdrec_item *item)
{
	const struct cmdrec_record *rec = item->rec;
	char buf[CMDREC_VALUE_MAX];
	struct cmdrec_raw raw;

	cmdrec_raw_of(item, &raw);
	if (raw.queue.known)
		cmdrec_printf(out, ", queue %" PRIu64, raw.queue.value);
	if (rec->tag != CMDREC_NO_TAG)
		cmdrec_printf(out, ", tag %u", rec->tag);
	if (raw.cid.known)
		cmdrec_printf(out, ", cid 0x%04" PRIx64, raw.cid.value);
	if (rec->bytes)
		cmdrec_printf(out, ", %u bytes", rec->bytes);
	if (item->residue)
		cmdrec_printf(out, ", %u not transferred", item->residue);
	if (item->ranges > 1)
		cmdrec_printf(out, ", %u ranges", item->ranges);
	if (item->timeout_ns)
		cmdrec_printf(out, ", timeout %s", cmdrec_timeout_words(buf, item));
	put_id(out, ", retry of", item->retry_of, item->inferred & CMDREC_INFERRED_RETRY_OF);
}

void cmdrec_put_particulars(const struct cmdrec_view *view, struct cmdrec_out *out,
			    const struct cmdrec_item *item)
{
	put_id(out, INDENT "id", (struct cmdrec_id){ item->time_ns, item->rec->cpu }, false);
	if (item->device && item->device->path[0])
		cmdrec_printf(out, ", on %s", item->device->path);
	cmdrec_printf(out, ", cpu %u", item->rec->cpu);
	if (!item->is_event)
		put_command(out, item);
	put_request(out, item);
	put_id(out, ", for", item->cause, false);
	if (item->incident)
		cmdrec_printf(out, ", incident %u-%u%s", item->rec->device, item->incident,
			      item->inferred & CMDREC_INFERRED_INCIDENT ? "?" : "");
	if (view->cap->info.flags & CMDREC_INFO_DUMP && item->outcome == CMDREC_IN_FLIGHT)
		cmdrec_puts(out, ", its age is a lower bound");
	cmdrec_puts(out, "\n");
}
