// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The report's rows, packed so that a million fit in a mail.
 *
 * A chunk holds each column in turn: a byte that gives its width, then the lowest byte of every
 * value, then the next byte of every value, and so on, which deflates well. Strings are numbers
 * in one table. Beside each chunk is what -v says of its rows, with a NUL after each, which the
 * page inflates only on demand. report/data.js unpacks all this.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "format/html.h"
#include "format/text.h"
#include "util/strings.h"

#define CHUNK_ROWS 65536
#define EXACT_MAX  (1ULL << 53) /* JavaScript rounds what is larger */

/*
 * What -v says is twice the size of the rest, so of ordinary commands only the latest have it,
 * and any that is the slowest so far.
 */
#define DETAILED_MAX 100000

enum column {
	GAP,
	LATENCY,
	WAIT,
	TAIL, /* from its end to that of its loop, or of its request */
	LBA,
	BLOCKS,
	DEVICE,
	FLAGS,
	KIND,
	MARK,
	NAME,
	PROCESS,
	RESULT,
	COLUMNS
};

/* The FLAGS column holds these, and the op in its lowest three bits. */
enum row_flag {
	ROW_EVENT = 0x008, /* or a line of the kernel's */
	ROW_BAD = 0x010,
	ROW_AGAIN = 0x020, /* a later attempt of its request */
	ROW_IN_FLIGHT = 0x040,
	ROW_LATENCY = 0x080,
	ROW_EXTENT = 0x100,
	ROW_FOLDED = 0x200,  /* an earlier row stands for it in the list */
	ROW_ROUTINE = 0x400, /* a line that any healthy machine logs, or that repeats a record */
	ROW_SHARED = 0x800,  /* an event that hits other devices too, as a host reset does */
	ROW_TIME_INFERRED = 0x1000,
	ROW_DEVICE_INFERRED = 0x2000,
};

/* What gives a row its colour and its symbol. */
enum row_kind {
	KIND_ORDINARY,
	KIND_FAILED,
	KIND_SLOW,
	KIND_FLYING,
	KIND_RECOVERY,
	KIND_NOTICE,
	KIND_STALL,
	KIND_LOOP,
	KIND_LOG,
};

struct packer {
	struct cmdrec_report *report;
	struct cmdrec_out *out;
	struct cmdrec_strings strings;
	uint64_t last_ns;
	uint64_t slowest_ns; /* of the commands so far */
	size_t count;	     /* of rows in this chunk */
	uint64_t columns[COLUMNS][CHUNK_ROWS];
	uint8_t packed[COLUMNS * (1 + sizeof(uint64_t) * CHUNK_ROWS)];
	struct cmdrec_out details; /* which collects in the next */
	struct cmdrec_vector detail_bytes;
};

static uint8_t *pack_column(uint8_t *end, const uint64_t *values, size_t rows)
{
	uint8_t *width = end++;
	uint64_t bits = 0;

	for (size_t row = 0; row < rows; row++)
		bits |= values[row];
	for (*width = 0; bits; bits >>= 8, ++*width) {
		for (size_t row = 0; row < rows; row++)
			*end++ = values[row] >> 8 * *width;
	}
	return end;
}

static int collect(void *context, const void *data, size_t size)
{
	struct cmdrec_vector *bytes = context;
	void *room = cmdrec_vector_room(bytes, size, 1);

	if (!room)
		return -ENOMEM;
	memcpy(room, data, size);
	bytes->count += size;
	return 0;
}

static void put_chunk(struct packer *p)
{
	uint8_t *end = p->packed;

	for (int column = 0; column < COLUMNS; column++)
		end = pack_column(end, p->columns[column], p->count);
	if (cmdrec_flush(&p->details))
		cmdrec_out_of_memory(p->out);
	cmdrec_html_blob(p->out, "rows", p->count, p->packed, end - p->packed);
	cmdrec_html_blob(p->out, "details-from", p->report->rows - p->count, p->detail_bytes.data,
			 p->detail_bytes.count);
	p->count = p->detail_bytes.count = 0;
}

/* Fills in the columns that every row has, and adds it. Its details have been written. */
static void add_row(struct packer *p, uint64_t row[COLUMNS], uint64_t time_ns,
		    const struct cmdrec_device *device)
{
	struct cmdrec_report *report = p->report;

	if (!report->rows++)
		report->origin_ns = p->last_ns = time_ns;
	row[GAP] = time_ns - p->last_ns;
	row[DEVICE] = device ? device->index : report->view->cap->device_count;
	report->devices[row[DEVICE]].shown = true;
	p->last_ns = time_ns;
	for (int column = 0; column < COLUMNS; column++)
		p->columns[column][p->count] = row[column];
	cmdrec_putc(&p->details, '\0');
	if (++p->count == CHUNK_ROWS)
		put_chunk(p);
}

/* The number of @text in the table of strings, to which it is added if it is new. */
static uint32_t intern(struct packer *p, const char *text)
{
	ssize_t number = cmdrec_strings_add(&p->strings, text);

	if (number < 0)
		cmdrec_out_of_memory(p->out);
	return number;
}

static bool has_exact_extent(const struct cmdrec_item *item)
{
	return item->has_extent && item->extent.lba < EXACT_MAX;
}

static void fill_words(struct packer *p, uint64_t row[COLUMNS], const struct cmdrec_item *item,
		       enum cmdrec_fold fold, const struct cmdrec_loop *loop)
{
	struct cmdrec_fields fields;

	cmdrec_text_fields(&fields, p->report->view, item, fold, loop);
	if (item->has_extent && !has_exact_extent(item))
		sprintf(strchr(fields.command, '\0'), " %" PRIu64 "+%" PRIu64, item->extent.lba,
			item->extent.blocks);
	row[MARK] = (unsigned char)fields.mark;
	row[NAME] = intern(p, fields.command);
	row[PROCESS] = intern(p, fields.process);
	row[RESULT] = intern(p, fields.result);
}

static enum row_kind kind_of(const struct cmdrec_item *item, uint64_t mark, enum cmdrec_fold fold)
{
	if (cmdrec_is_event(item->rec, CMDREC_EV_STALL) ||
	    cmdrec_is_event(item->rec, CMDREC_EV_CONNECTION_LOST))
		return KIND_STALL;
	if (mark == '>')
		return KIND_FLYING;
	if (mark == '*')
		return item->bad || cmdrec_is_recovery(item->rec) ? KIND_RECOVERY : KIND_NOTICE;
	if (mark == '!')
		return item->slow && item->outcome == CMDREC_OK ? KIND_SLOW : KIND_FAILED;
	return fold == CMDREC_FOLD_FIRST ? KIND_LOOP : KIND_ORDINARY;
}

static uint32_t flags_of(const struct cmdrec_item *item, enum cmdrec_fold fold)
{
	bool again = !item->is_event && (item->rec->retry || item->retry_of.time_ns ||
					 item->request_flags & CMDREC_RQ_REPEAT);
	bool shared = item->is_event &&
		      cmdrec_event_class(item->rec->event.type)->scope != CMDREC_SCOPE_DEVICE;

	return item->op | (item->is_event ? ROW_EVENT : 0) | (item->bad ? ROW_BAD : 0) |
	       (again ? ROW_AGAIN : 0) | (item->outcome == CMDREC_IN_FLIGHT ? ROW_IN_FLIGHT : 0) |
	       (item->has_latency ? ROW_LATENCY : 0) | (has_exact_extent(item) ? ROW_EXTENT : 0) |
	       (fold == CMDREC_FOLD_REST ? ROW_FOLDED : 0) | (shared ? ROW_SHARED : 0) |
	       (item->inferred & CMDREC_INFERRED_TIME ? ROW_TIME_INFERRED : 0) |
	       (item->inferred & CMDREC_INFERRED_DEVICE ? ROW_DEVICE_INFERRED : 0);
}

static void put_details(struct packer *p, const struct cmdrec_item *item)
{
	cmdrec_put_particulars(p->report->view, &p->details, item);
	if (item->protocol && item->protocol->raw_lines)
		item->protocol->raw_lines(item, false, &p->details);
}

static void add_item(struct packer *p, const struct cmdrec_item *item, bool is_recent)
{
	struct cmdrec_loop loop;
	enum cmdrec_fold fold = cmdrec_fold(p->report->view, item, &loop);
	uint64_t last_ns = fold == CMDREC_FOLD_FIRST ? item->time_ns + loop.duration_ns :
						       item->request_end_ns;
	uint64_t row[COLUMNS] = {
		[LATENCY] = item->has_latency ? item->latency_ns : 0,
		[WAIT] = item->wait_ns,
		[LBA] = has_exact_extent(item) ? item->extent.lba : 0,
		[BLOCKS] = has_exact_extent(item) ? item->extent.blocks : 0,
		[FLAGS] = flags_of(item, fold),
	};

	fill_words(p, row, item, fold, &loop);
	row[KIND] = kind_of(item, row[MARK], fold);
	if (row[KIND] && last_ns > item->time_ns + row[LATENCY])
		row[TAIL] = last_ns - item->time_ns - row[LATENCY];
	if (is_recent || row[KIND] || row[FLAGS] & ROW_AGAIN || item->outcome != CMDREC_OK ||
	    row[LATENCY] > p->slowest_ns)
		put_details(p, item);
	if (!item->is_event) {
		p->slowest_ns = MAX(p->slowest_ns, row[LATENCY]);
		p->report->devices[item->device->index].commands += 1 + (uint64_t)item->skipped;
	}
	add_row(p, row, item->time_ns, item->device);
}

static void add_line(struct packer *p, const struct cmdrec_log_line *line)
{
	const struct cmdrec_view *view = p->report->view;
	const struct cmdrec_device *device = line->device;
	uint64_t row[COLUMNS] = {
		[FLAGS] = ROW_EVENT | (line->routine ? ROW_ROUTINE : 0) |
			  (line->coarse ? ROW_TIME_INFERRED : 0),
		[KIND] = KIND_LOG,
		[MARK] = '|',
		[NAME] = intern(p, "kernel:"),
		[PROCESS] = intern(p, ""),
		[RESULT] = intern(p, line->text),
	};

	cmdrec_printf(&p->details, "a line of the kernel's log, of level %s%s\n",
		      cmdrec_log_level_name(line->level) ?: "unknown",
		      line->coarse ? "; its time is only to the second" : "");
	add_row(p, row, line->time_ns,
		device && view->device_selected[device->index] ? device : NULL);
}

/* Adds the selected lines from @next on, that are before @until_ns. Returns the first that it left. */
static size_t add_lines(struct packer *p, size_t next, uint64_t until_ns)
{
	const struct cmdrec_view *view = p->report->view;
	const struct cmdrec_log *log = &view->cap->log;

	for (; next < log->count && log->lines[next].time_ns < until_ns; next++)
		if (view->line_selected[next])
			add_line(p, &log->lines[next]);
	return next;
}

static void put_strings(const struct packer *p, struct cmdrec_out *out)
{
	struct cmdrec_json json = { .out = out };

	cmdrec_puts(out, "<script type=\"application/json\" id=\"strings\">");
	cmdrec_json_array(&json, NULL);
	for (size_t i = 0; i < p->strings.texts.count; i++) {
		cmdrec_json_wrap(&json);
		cmdrec_json_text(&json, NULL, ((const char **)p->strings.texts.data)[i]);
	}
	cmdrec_json_end(&json);
	cmdrec_puts(out, "</script>\n");
}

void cmdrec_html_rows(struct cmdrec_report *report, struct cmdrec_out *out)
{
	const struct cmdrec_view *view = report->view;
	struct packer *p = calloc(1, sizeof(*p));
	struct cmdrec_item item;
	size_t line = 0;

	if (!p) {
		cmdrec_out_of_memory(out);
		return;
	}
	p->report = report;
	p->out = out;
	p->details.write = collect;
	p->details.context = &p->detail_bytes;
	for (size_t i = 0; i < view->count && !out->error; i++) {
		cmdrec_decode(view->cap, view->selected[i], &item);
		line = add_lines(p, line, item.time_ns);
		report->row_of[i] = report->rows;
		add_item(p, &item, view->count - i <= DETAILED_MAX);
	}
	if (!out->error)
		add_lines(p, line, UINT64_MAX);
	if (p->count)
		put_chunk(p);
	put_strings(p, out);
	cmdrec_strings_free(&p->strings);
	free(p->detail_bytes.data);
	free(p);
}
