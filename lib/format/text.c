// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The list, one line for each entry. A line is built in the output's own buffer over a run of
 * spaces, so that padding is only a matter of moving on. A long field pushes the next ones along.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "util/spell.h"
#include "format/text.h"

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

#define GAP	  2
#define LINE_ROOM 4096

struct text {
	bool hex;
	uint64_t lines;
	uint64_t second; /* of the wall clock, for which these two hold */
	char clock[CMDREC_VALUE_MAX], date[CMDREC_VALUE_MAX];
};

/* Blanks for the next field, which is to start in @column if there is room. */
static inline char *start_at(char *line, char *to, size_t column, size_t gap)
{
	memset(to, ' ', 48);
	return to + gap > line + column ? to + gap : line + column;
}

static inline char *end_at(char *line, char *to, size_t column, size_t len)
{
	return start_at(line, to, column > len ? column - len : 0, GAP);
}

/* For a word of a few bytes, this beats a call. */
static inline char *copy(char *to, const char *text)
{
	while (*text)
		*to++ = *text++;
	return to;
}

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
	char buf[CMDREC_VALUE_MAX];
	size_t len;

	if (view->style->clock == CMDREC_CLOCK_WALL) {
		memcpy(line + TIME, text->clock, 8);
		line[TIME + 8] = '.';
		return cmdrec_spell_digits(line + TIME + 9, wall_ns % CMDREC_NS_PER_S / 1000, 6);
	}
	len = strlen(cmdrec_time_words(buf, view->cap, view->style->clock, time_ns, 6));
	return mempcpy(start_at(line, line + 1, len < TIME_END ? TIME_END - len : 0, 1), buf, len);
}

static char mark_of(const struct cmdrec_item *item)
{
	if (item->outcome == CMDREC_IN_FLIGHT)
		return '>';
	if (item->is_event || item->rec->flags & CMDREC_F_RECOVERY)
		return '*';
	return item->bad ? '!' : ' ';
}

static char *spell_command(char *to, const struct cmdrec_item *item)
{
	to = stpcpy(to, item->name);
	if (item->is_passthrough)
		to = copy(to, " (pass-through)");
	return item->about ? stpcpy(copy(to, ": "), item->about) : to;
}

static char *spell_extent(char *line, char *to, const struct cmdrec_extent *extent)
{
	unsigned int lba = cmdrec_digits(extent->lba), blocks = cmdrec_digits(extent->blocks);

	to = cmdrec_spell_digits(end_at(line, to, EXTENT_END, lba + 1 + blocks), extent->lba, lba);
	*to++ = '+';
	return cmdrec_spell_digits(to, extent->blocks, blocks);
}

/* Spelt in place, because moving bytes that were just written stalls the CPU. */
static char *spell_took(char *line, char *to, uint64_t ns)
{
	char buf[CMDREC_VALUE_MAX];
	size_t len;

	if (ns >= 1000 && ns < 1000000)
		len = cmdrec_digits(ns / 1000) + strlen("us");
	else
		len = cmdrec_spell_duration(buf, ns) - buf;
	return cmdrec_spell_duration(end_at(line, to, TOOK_END, len), ns);
}

static char *spell_process(char *to, const struct cmdrec_item *item)
{
	memcpy(to, item->comm, sizeof(item->comm));
	to += strlen(item->comm);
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
	to = copy(copy(to, to[-1] == ' ' ? "for " : ", for "), cause.name);
	if (cause.has_extent) {
		to = cmdrec_spell_number(copy(to, " "), cause.extent.lba);
		to = cmdrec_spell_number(copy(to, "+"), cause.extent.blocks);
	}
	if (cause.device && cause.device != item->device)
		to = copy(copy(to, " on "), cause.device->label);
	return to;
}

static char *spell_remarks(char *to, const struct cmdrec_view *view, const struct cmdrec_item *item)
{
	char buf[CMDREC_VALUE_MAX];

	if (item->cause.time_ns)
		to = spell_cause(to, view, item);
	if (item->is_event)
		return to;
	if (item->rec->retry)
		to = copy(cmdrec_spell_number(copy(to, " (retry "), item->rec->retry), ")");
	else if (item->inferred & CMDREC_INFERRED_RETRY_OF)
		to = copy(to, " (after failover?)");
	else if (item->retry_of.time_ns)
		to = copy(to, " (sent again)");
	if (item->timeout_ns && item->outcome == CMDREC_IN_FLIGHT && item->bad)
		to = copy(copy(copy(to, " (timeout "),
			       cmdrec_duration_words(buf, item->timeout_ns)),
			  ")");
	if (item->rec->flags & CMDREC_F_NO_ISSUE && item->outcome != CMDREC_ABANDONED)
		to = copy(to, " (the time is its end)");
	return to;
}

static char *spell_fields(char *line, char *to, const struct cmdrec_view *view,
			  const struct cmdrec_item *item)
{
	char words[CMDREC_WORDS_MAX];

	if (item->inferred & CMDREC_INFERRED_TIME)
		*to++ = '?';
	to = copy(start_at(line, to, DEVICE, 1), item->device ? item->device->label : "-");
	if (item->inferred & CMDREC_INFERRED_DEVICE)
		*to++ = '?';
	to = spell_command(start_at(line, to, COMMAND, 1), item);
	if (item->has_extent)
		to = spell_extent(line, to, &item->extent);
	if (item->has_latency)
		to = spell_took(line, to, item->latency_ns);
	else
		to = start_at(line, to, TOOK_END, 0);
	if (item->rec->pid || item->comm[0])
		to = spell_process(start_at(line, to, PROCESS, GAP), item);
	to = copy(start_at(line, to, RESULT, GAP), cmdrec_result_words(item, words));
	return spell_remarks(to, view, item);
}

static void text_item(const struct cmdrec_view *view, struct cmdrec_out *out, void *state,
		      const struct cmdrec_item *item)
{
	uint64_t wall_ns = cmdrec_wall_ns(view->cap, item->time_ns);
	struct text *text = state;
	char *line, *to;

	if (view->style->clock == CMDREC_CLOCK_WALL && wall_ns / CMDREC_NS_PER_S != text->second) {
		text->second = wall_ns / CMDREC_NS_PER_S;
		start_second(view, out, text, item->time_ns);
	}
	line = cmdrec_room(out, LINE_ROOM);
	line[0] = mark_of(item);
	line[1] = ' ';
	to = spell_fields(line, spell_time(line, view, text, item->time_ns, wall_ns), view, item);
	while (to[-1] == ' ')
		to--;
	if (to - line > CMDREC_TEXT_WIDTH && !item->bad && !item->incident && !view->style->verbose)
		to = line + cmdrec_fit_line(line, to - line, item);
	*to++ = '\n';
	out->used = to - out->buf;
	text->lines++;

	if (view->style->verbose)
		cmdrec_put_particulars(view, out, item);
	if ((view->style->verbose || text->hex) && item->protocol && item->protocol->raw_lines)
		item->protocol->raw_lines(item, text->hex, out);
}

static enum cmdrec_status text_begin(const struct cmdrec_view *view, struct cmdrec_out *out,
				     void **state, struct cmdrec_error *err)
{
	const struct cmdrec_capture *cap = view->cap;
	bool stream = cap->info.flags & CMDREC_INFO_STREAM;
	struct text *text = calloc(1, sizeof(*text));

	*state = text;
	if (!text)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	text->second = UINT64_MAX;
	cmdrec_date_words(text->date, cap, cap->info.time_ns);
	cmdrec_put_heading(view, out);
	if (view->count < cap->count && !stream)
		cmdrec_printf(out, "# a selection: %zu of %zu commands and events\n", view->count,
			      cap->count);
	if (!view->count && !stream)
		return CMDREC_DONE;
	cmdrec_printf(
		out,
		"# marks: ! bad   * recovery or event   > in flight%s   ? inferred, not seen\n",
		cap->info.flags & CMDREC_INFO_DUMP ? ", for at least that long" : "");
	cmdrec_printf(out, "  %-*s%-*s%s%*s%*s  %-*s%s\n", DEVICE - TIME, "ISSUED",
		      COMMAND - DEVICE, "DEVICE", "COMMAND", EXTENT_END - COMMAND - 7, "LBA+BLOCKS",
		      TOOK_END - EXTENT_END, "TOOK", RESULT - PROCESS, "PROCESS", "RESULT");
	return CMDREC_DONE;
}

static enum cmdrec_status hex_begin(const struct cmdrec_view *view, struct cmdrec_out *out,
				    void **state, struct cmdrec_error *err)
{
	enum cmdrec_status status = text_begin(view, out, state, err);

	if (*state)
		((struct text *)*state)->hex = true;
	return status;
}

static void text_loss(const struct cmdrec_view *view, struct cmdrec_out *out, void *state,
		      uint64_t count)
{
	(void)view;
	(void)state;
	cmdrec_printf(out, "# loss: %" PRIu64 " %s\n", count,
		      cmdrec_loss_words(CMDREC_LOSS_STREAM));
}

static const char *why_none(const struct cmdrec_view *view)
{
	if (cmdrec_view_is_partial(view))
		return "nothing matches";
	return view->cap->damaged ? "nothing could be read" : "nothing is recorded";
}

static void text_end(const struct cmdrec_view *view, struct cmdrec_out *out, void *state)
{
	const struct text *text = state;

	if (text && !text->lines)
		cmdrec_printf(out, "# none: %s\n", why_none(view));
	free(state);
}

const struct cmdrec_format cmdrec_format_text = {
	.name = "text",
	.begin = text_begin,
	.item = text_item,
	.loss = text_loss,
	.end = text_end,
};

const struct cmdrec_format cmdrec_format_hex = {
	.name = "hex",
	.begin = hex_begin,
	.item = text_item,
	.loss = text_loss,
	.end = text_end,
};
