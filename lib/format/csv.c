// SPDX-License-Identifier: GPL-2.0-or-later
/* The list, for a spreadsheet. A column that has the name of a JSON key has its meaning. */
#include <inttypes.h>
#include <stdio.h>

#include "format/format.h"
#include "util/csv.h"

static const char heading[] =
	"type,time,wall_ns,host,boot_id,device,path,serial,result_text,id,protocol,op,name,about,"
	"lba,blocks,bytes,latency_ns,wait_ns,outcome,errno,bad,incident,retry,skipped,pid,comm\n";

#define ITEM_COLUMNS 18 /* from id on */

/* The columns that every type of row has. */
static void begin_row(struct cmdrec_csv *csv, const struct cmdrec_view *view, const char *type,
		      uint64_t time_ns, const struct cmdrec_device *device)
{
	char date[CMDREC_VALUE_MAX], time[CMDREC_VALUE_MAX];
	const struct cmdrec_capture *cap = view->cap;

	cmdrec_csv_plain(csv, type);
	cmdrec_time_words(time, cap, view->style->clock, time_ns, 6);
	if (view->style->clock == CMDREC_CLOCK_WALL) {
		cmdrec_csv_plain(csv, cmdrec_date_words(date, cap, time_ns));
		cmdrec_putc(csv->out, ' ');
		cmdrec_puts(csv->out, time);
	} else {
		cmdrec_csv_plain(csv, time + (*time == '+'));
	}
	cmdrec_csv_number(csv, true, cmdrec_wall_ns(cap, time_ns));
	cmdrec_csv_text(csv, cap->host);
	cmdrec_csv_text(csv, cap->boot_id);
	cmdrec_csv_text(csv, device ? device->name : NULL);
	cmdrec_csv_text(csv, device ? device->path : NULL);
	cmdrec_csv_text(csv, device ? device->serial : NULL);
}

static void put_pair(struct cmdrec_csv *csv, bool applies, uint64_t first, uint32_t second)
{
	char pair[CMDREC_VALUE_MAX];

	snprintf(pair, sizeof(pair), "%" PRIu64 "-%u", first, second);
	cmdrec_csv_plain(csv, applies ? pair : "");
}

static void csv_item(const struct cmdrec_listing *list, const struct cmdrec_item *item)
{
	struct cmdrec_csv *csv = &(struct cmdrec_csv){ .out = list->out };
	const struct cmdrec_record *rec = item->rec;
	bool is_command = !item->is_event;
	bool is_request = is_command || cmdrec_is_event(rec, CMDREC_EV_IO_ERROR);
	char words[CMDREC_WORDS_MAX];

	begin_row(csv, list->view, is_command ? "command" : "event", item->time_ns, item->device);
	cmdrec_csv_text(csv, cmdrec_result_words(item, words));
	put_pair(csv, true, rec->time_ns, rec->cpu);
	cmdrec_csv_text(csv, is_command ? cmdrec_protocol_name(item) : NULL);
	cmdrec_csv_text(csv, is_request ? cmdrec_op_name(item->op) : NULL);
	cmdrec_csv_text(csv, item->name);
	cmdrec_csv_text(csv, item->about);
	cmdrec_csv_number(csv, item->has_extent, item->extent.lba);
	cmdrec_csv_number(csv, item->has_extent, item->extent.blocks);
	cmdrec_csv_number(csv, is_request, rec->bytes);
	cmdrec_csv_number(csv, item->has_latency, item->latency_ns);
	cmdrec_csv_number(csv, item->wait_ns, item->wait_ns);
	cmdrec_csv_plain(csv, cmdrec_outcome_name(item->outcome));
	cmdrec_csv_number(csv, is_request && rec->error, rec->error);
	cmdrec_csv_plain(csv, item->bad ? "true" : "false");
	put_pair(csv, item->incident, rec->device, item->incident);
	cmdrec_csv_number(csv, is_command, rec->retry);
	cmdrec_csv_number(csv, is_command, item->skipped);
	cmdrec_csv_number(csv, rec->pid || item->comm[0], rec->pid);
	cmdrec_csv_text(csv, item->comm);
	cmdrec_csv_end_row(csv);
}

static void put_remark(const struct cmdrec_listing *list, const char *type, uint64_t time_ns,
		       const struct cmdrec_device *device, const char *text)
{
	struct cmdrec_csv csv = { .out = list->out };

	begin_row(&csv, list->view, type, time_ns, device);
	cmdrec_csv_text(&csv, text);
	for (int i = 0; i < ITEM_COLUMNS; i++)
		cmdrec_csv_plain(&csv, "");
	cmdrec_csv_end_row(&csv);
}

static void csv_line(const struct cmdrec_listing *list, const struct cmdrec_log_line *line)
{
	put_remark(list, "log", line->time_ns, line->device, line->text);
}

static void put_loss(const struct cmdrec_listing *list, enum cmdrec_loss loss, uint64_t count)
{
	char text[CMDREC_WORDS_MAX];

	snprintf(text, sizeof(text), "%" PRIu64 " %s", count, cmdrec_loss_class(loss)->words);
	put_remark(list, "loss", list->view->cap->info.time_ns, NULL, text);
}

static void csv_loss(const struct cmdrec_listing *list, uint64_t count)
{
	put_loss(list, CMDREC_LOSS_STREAM, count);
}

static void csv_begin(const struct cmdrec_listing *list)
{
	const struct cmdrec_info *info = &list->view->cap->info;

	if (!list->view->style->boot_number)
		cmdrec_puts(list->out, heading);
	for (size_t i = 0; i < sizeof(info->losses) / sizeof(*info->losses); i++)
		if (info->losses[i])
			put_loss(list, i, info->losses[i]);
}

static void csv_end(const struct cmdrec_listing *list)
{
	(void)list;
}

const struct cmdrec_format cmdrec_format_csv = {
	.name = "csv",
	.state_size = 1,
	.begin = csv_begin,
	.item = csv_item,
	.line = csv_line,
	.loss = csv_loss,
	.end = csv_end,
};
