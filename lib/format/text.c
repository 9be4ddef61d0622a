// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The list: one line for each entry, in columns. A long field pushes the next ones along.
 *
 * A capture may hold millions of entries, so a line is put together without printf(). Each
 * spell_*() function writes at @to, and returns the end of what it wrote.
 */
#include <inttypes.h>
#include <stdio.h>

#include "format/colour.h"
#include "format/text.h"
#include "query/fold.h"

/* Where each column starts, or ends if it is aligned to the right. */
enum column {
	TIME = 2,
	TIME_END = 17,
	DEVICE = 19,
	COMMAND = 29,
	EXTENT_END = 64,
	TOOK_END = 72,
	PROCESS = 74,
	RESULT = 97
};

#define GAP	  2    /* the least space between two of the later fields */
#define LINE_ROOM 4096 /* more than the longest of every field together */

/* A wait, or a delay before a request failed, is worth a remark from this length on. */
#define NOTABLE_NS (CMDREC_NS_PER_S / 2)

struct text {
	uint64_t lines;
	/* The last entry's second on the wall clock, and its words: localtime() is slow. */
	uint64_t second;
	char clock[CMDREC_VALUE_MAX], date[CMDREC_VALUE_MAX];
};

/* Adds spaces up to @column, and at least @gap of them. */
static char *pad(const char *line, char *to, size_t column, size_t gap)
{
	size_t used = to - line, count = used + gap > column ? gap : column - used;

	memset(to, ' ', count);
	return to + count;
}

/* Adds the field from @field to @end so that it ends in @column, if there is room. */
static char *align_right(const char *line, char *to, size_t column, size_t gap, const char *field,
			 const char *end)
{
	size_t len = end - field;

	return mempcpy(pad(line, to, column > len ? column - len : 0, gap), field, len);
}

/* Also writes a line with the date, whenever that changes. */
static void start_second(const struct cmdrec_view *view, struct cmdrec_out *out, struct text *text,
			 uint64_t time_ns)
{
	char date[CMDREC_VALUE_MAX];

	cmdrec_time_words(text->clock, view->cap, CMDREC_CLOCK_WALL, time_ns, 0);
	if (strcmp(cmdrec_date_words(date, view->cap, time_ns), text->date) != 0)
		cmdrec_printf(out, "# %s\n", date);
	memcpy(text->date, date, sizeof(date));
}

static char *spell_time(char *line, const struct cmdrec_view *view, const struct text *text,
			uint64_t time_ns, uint64_t wall_ns)
{
	char buf[CMDREC_VALUE_MAX], *to;

	if (view->style->clock == CMDREC_CLOCK_WALL) {
		to = mempcpy(pad(line, line + 1, TIME, 1), text->clock, strlen("00:00:00"));
		return cmdrec_spell_digits(stpcpy(to, "."), wall_ns / 1000 % 1000000, 6);
	}
	cmdrec_time_words(buf, view->cap, view->style->clock, time_ns, 6);
	return align_right(line, line + 1, TIME_END, 1, buf, buf + strlen(buf));
}

static char mark_of(const struct cmdrec_item *item)
{
	if (item->outcome == CMDREC_IN_FLIGHT)
		return '>';
	if (item->is_event && item->bad && cmdrec_event_class(item->rec->event.type)->is_trouble)
		return '!';
	if (item->is_event || item->rec->flags & CMDREC_F_RECOVERY)
		return '*';
	return item->bad ? '!' : ' ';
}

static char *spell_command(char *to, const struct cmdrec_item *item)
{
	to = stpcpy(to, item->name);
	if (item->is_passthrough)
		to = stpcpy(to, " (pass-through)");
	return item->about ? stpcpy(stpcpy(to, ": "), item->about) : to;
}

static char *spell_extent(char *to, const struct cmdrec_extent *extent)
{
	to = cmdrec_spell_number(to, extent->lba);
	*to++ = '+';
	return cmdrec_spell_number(to, extent->blocks);
}

static char *spell_process(char *to, const struct cmdrec_item *item)
{
	to = stpcpy(to, item->comm);
	*to++ = '[';
	to = cmdrec_spell_number(to, item->rec->pid);
	*to++ = ']';
	if (item->inferred & CMDREC_INFERRED_TASK)
		*to++ = '?';
	return to;
}

/* "for READ(10) 4660+8", so that a timeout or an abort can be read without looking for its cause. */
static char *spell_cause(char *to, const struct cmdrec_view *view, const struct cmdrec_item *item)
{
	ssize_t index = cmdrec_find(view->cap, item->cause);
	struct cmdrec_item cause;

	if (index < 0)
		return to;
	cmdrec_decode(view->cap, index, &cause);
	/* A reconnect can have no other cause, so naming it would say nothing. */
	if (cmdrec_is_event(item->rec, CMDREC_EV_RECONNECT) &&
	    cmdrec_is_event(cause.rec, CMDREC_EV_CONNECTION_LOST))
		return to;
	to += sprintf(to, "%sfor %s", to[-1] == ' ' ? "" : ", ", cause.name);
	if (cause.has_extent)
		to = spell_extent(stpcpy(to, " "), &cause.extent);
	if (cause.device && cause.device != item->device)
		to += sprintf(to, " on %s", cause.device->label);
	return to;
}

static char *spell_remarks(char *to, const struct cmdrec_view *view, const struct cmdrec_item *item)
{
	char buf[CMDREC_VALUE_MAX];

	if (item->cause.time_ns)
		to = spell_cause(to, view, item);
	if (item->device && *item->device->dm_name)
		to += sprintf(to, " (%s)", item->device->dm_name);
	if (item->is_event && item->device && cmdrec_class_of(&item->device->info)->is_head)
		to = stpcpy(to, " (multipath head)");
	if (item->is_event)
		return to;
	if (item->rec->retry)
		to += sprintf(to, " (retry %u)", item->rec->retry);
	else if (item->inferred & CMDREC_INFERRED_RETRY_OF &&
		 !(item->request_flags & CMDREC_RQ_REPEAT))
		to = stpcpy(to, " (after failover?)");
	else if (item->retry_of.time_ns || item->request_flags & CMDREC_RQ_REPEAT)
		to = stpcpy(to, " (sent again)");
	if (item->timeout_ns && item->outcome == CMDREC_IN_FLIGHT && item->bad)
		to += sprintf(to, " (timeout %s)", cmdrec_timeout_words(buf, item));
	if (item->rec->flags & CMDREC_F_NO_ISSUE && item->outcome != CMDREC_ABANDONED)
		to = stpcpy(to, " (the time is its end)");
	return to;
}

/* What became of its request before and after it. */
static char *spell_request(char *to, const struct cmdrec_view *view, const struct cmdrec_item *item,
			   enum cmdrec_fold fold, const struct cmdrec_loop *loop)
{
	uint64_t end_ns = cmdrec_end_ns(item->rec);
	char buf[CMDREC_VALUE_MAX];

	if (item->skipped && fold != CMDREC_FOLD_AFTER)
		to += sprintf(to, " (after %u more %s, not kept)", item->skipped,
			      cmdrec_outcome_name(item->skipped_outcome));
	if (fold == CMDREC_FOLD_FIRST)
		to += sprintf(to, " (%s)", cmdrec_loop_words(buf, loop));
	if (item->wait_ns >= NOTABLE_NS || (item->wait_ns && view->query->has_waited))
		to += sprintf(to, " (waited %s)", cmdrec_duration_words(buf, item->wait_ns));
	if (item->request_end_ns >= end_ns + NOTABLE_NS)
		to += sprintf(to, " (its request %s %s later)",
			      item->rec->error ? "failed" : "ended",
			      cmdrec_duration_words(buf, item->request_end_ns - end_ns));
	return to;
}

static char *spell_fields(char *line, char *to, const struct cmdrec_view *view,
			  const struct cmdrec_item *item)
{
	char words[CMDREC_WORDS_MAX], buf[CMDREC_VALUE_MAX];

	if (item->inferred & CMDREC_INFERRED_TIME)
		*to++ = '?';
	to = stpcpy(pad(line, to, DEVICE, 1), item->device ? item->device->label : "-");
	if (item->inferred & CMDREC_INFERRED_DEVICE)
		*to++ = '?';
	to = spell_command(pad(line, to, COMMAND, 1), item);
	if (item->has_extent)
		to = align_right(line, to, EXTENT_END, GAP, buf, spell_extent(buf, &item->extent));
	if (item->has_latency)
		to = align_right(line, to, TOOK_END, GAP, buf,
				 cmdrec_spell_duration(buf, item->latency_ns));
	if (item->rec->pid || item->comm[0])
		to = spell_process(pad(line, to, PROCESS, GAP), item);
	to = stpcpy(pad(line, to, RESULT, GAP), cmdrec_result_words(item, words));
	return spell_remarks(to, view, item);
}

void cmdrec_text_fields(struct cmdrec_fields *fields, const struct cmdrec_view *view,
			const struct cmdrec_item *item, enum cmdrec_fold fold,
			const struct cmdrec_loop *loop)
{
	char words[CMDREC_WORDS_MAX], line[LINE_ROOM], *to;

	fields->mark = mark_of(item);
	*spell_command(fields->command, item) = '\0';
	to = fields->process;
	if (item->rec->pid || item->comm[0])
		to = spell_process(to, item);
	*to = '\0';
	/* The remarks look at what is before them, which in a line is at least a space. */
	to = stpcpy(stpcpy(line, " "), cmdrec_result_words(item, words));
	*spell_request(spell_remarks(to, view, item), view, item, fold, loop) = '\0';
	stpcpy(fields->result, line + strspn(line, " "));
}

/* Colours the line that ends at @end by its mark. */
static char *colour_line(char *line, char *end)
{
	const char *colour = *line == '!' ? CMDREC_RED : *line == '*' ? CMDREC_YELLOW : CMDREC_CYAN;
	size_t len = strlen(colour);

	if (*line == ' ')
		return end;
	memmove(line + len, line, end - line);
	mempcpy(line, colour, len);
	return stpcpy(end + len, CMDREC_PLAIN);
}

static void text_item(const struct cmdrec_listing *list, const struct cmdrec_item *item)
{
	const struct cmdrec_view *view = list->view;
	uint64_t wall_ns = cmdrec_wall_ns(view->cap, item->time_ns);
	bool hex = list->format == &cmdrec_format_hex;
	unsigned int columns = view->style->columns;
	struct cmdrec_out *out = list->out;
	struct text *text = list->state;
	enum cmdrec_fold fold = CMDREC_FOLD_NONE;
	struct cmdrec_loop loop;
	char *line, *to, *fields_end;

	if (!view->style->verbose && !hex)
		fold = cmdrec_fold(view, item, &loop);
	if (fold == CMDREC_FOLD_REST)
		return;
	if (view->style->clock == CMDREC_CLOCK_WALL && wall_ns / CMDREC_NS_PER_S != text->second) {
		text->second = wall_ns / CMDREC_NS_PER_S;
		start_second(view, out, text, item->time_ns);
	}
	line = cmdrec_room(out, LINE_ROOM);
	line[0] = mark_of(item);
	to = spell_fields(line, spell_time(line, view, text, item->time_ns, wall_ns), view, item);
	while (to[-1] == ' ')
		to--;
	fields_end = to;
	to = spell_request(to, view, item, fold, &loop);
	if (columns && to == fields_end && to - line > columns && !item->bad && !item->incident &&
	    !view->style->verbose)
		to = line + cmdrec_fit_line(line, to - line, columns, item);
	if (view->style->colour)
		to = colour_line(line, to);
	*to++ = '\n';
	out->used = to - out->buf;
	text->lines++;

	if (view->style->verbose)
		cmdrec_put_particulars(view, out, item);
	if ((view->style->verbose || hex) && item->protocol && item->protocol->raw_lines)
		item->protocol->raw_lines(item, hex, out);
}

static void text_line(const struct cmdrec_listing *list, const struct cmdrec_log_line *logged)
{
	const struct cmdrec_view *view = list->view;
	uint64_t wall_ns = cmdrec_wall_ns(view->cap, logged->time_ns);
	struct text *text = list->state;
	char *line, *to;

	if (view->style->clock == CMDREC_CLOCK_WALL && wall_ns / CMDREC_NS_PER_S != text->second) {
		text->second = wall_ns / CMDREC_NS_PER_S;
		start_second(view, list->out, text, logged->time_ns);
	}
	line = cmdrec_room(list->out, LINE_ROOM);
	line[0] = '|';
	to = spell_time(line, view, text, logged->time_ns, wall_ns);
	if (logged->coarse)
		*to++ = '?';
	to = stpcpy(pad(line, to, DEVICE, 1), logged->device ? logged->device->name : "-");
	to = stpcpy(stpcpy(pad(line, to, COMMAND, 1), "kernel: "), logged->text);
	*to++ = '\n';
	list->out->used = to - list->out->buf;
	text->lines++;
}

static void text_begin(const struct cmdrec_listing *list)
{
	const struct cmdrec_view *view = list->view;
	const struct cmdrec_capture *cap = view->cap;
	bool stream = cap->info.flags & CMDREC_INFO_STREAM;
	struct text *text = list->state;

	text->second = UINT64_MAX;
	cmdrec_date_words(text->date, cap, cap->info.time_ns);
	cmdrec_put_heading(view, list->out);
	if (view->count < cap->count && !stream)
		cmdrec_printf(list->out, "# a selection: %zu of %zu commands and events\n",
			      view->count, cap->count);
	if (!view->count && !stream)
		return;
	cmdrec_printf(
		list->out,
		"# marks: ! bad   * recovery or event   > in flight%s   ? inferred, not seen\n",
		cap->info.flags & CMDREC_INFO_DUMP ? ", for at least that long" : "");
	cmdrec_printf(list->out, "  %-*s%-*s%s%*s%*s  %-*s%s\n", DEVICE - TIME, "ISSUED",
		      COMMAND - DEVICE, "DEVICE", "COMMAND", EXTENT_END - COMMAND - 7, "LBA+BLOCKS",
		      TOOK_END - EXTENT_END, "TOOK", RESULT - PROCESS, "PROCESS", "RESULT");
}

static void text_loss(const struct cmdrec_listing *list, uint64_t count)
{
	cmdrec_printf(list->out, "# loss: %" PRIu64 " %s\n", count,
		      cmdrec_loss_class(CMDREC_LOSS_STREAM)->words);
}

static const char *why_none(const struct cmdrec_view *view)
{
	if (cmdrec_view_is_partial(view))
		return "nothing matches";
	return view->cap->damaged ? "nothing could be read" : "nothing is recorded";
}

static void text_end(const struct cmdrec_listing *list)
{
	const struct text *text = list->state;

	if (!text->lines)
		cmdrec_printf(list->out, "# none: %s\n", why_none(list->view));
}

const struct cmdrec_format cmdrec_format_text = {
	.name = "text",
	.state_size = sizeof(struct text),
	.begin = text_begin,
	.item = text_item,
	.line = text_line,
	.loss = text_loss,
	.end = text_end,
};

const struct cmdrec_format cmdrec_format_hex = {
	.name = "hex",
	.state_size = sizeof(struct text),
	.begin = text_begin,
	.item = text_item,
	.line = text_line,
	.loss = text_loss,
	.end = text_end,
};
