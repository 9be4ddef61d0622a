// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The report's rows, packed so that a million fit in a mail.
 *
 * A chunk holds each column in turn: a byte that gives its width, then the lowest byte of every
 * value, then the next byte of every value, and so on, which deflates well. Strings are numbers
 * in one table. report/data.js unpacks all this.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

#include "format/html.h"
#include "util/json.h"
#include "util/strings.h"

#define CHUNK_ROWS 65536
#define EXACT_MAX  (1ULL << 53) /* JavaScript rounds what is larger */

enum column {
	GAP,
	LATENCY,
	LBA,
	BLOCKS,
	DEVICE,
	FLAGS,
	NAME,
	PROCESS,
	RESULT,
	DETAIL,
	COLUMNS
};

/* The FLAGS column holds these, and the op in its lowest three bits. */
enum row_flag {
	ROW_EVENT = 0x008,
	ROW_BAD = 0x010,
	ROW_OK = 0x020,
	ROW_IN_FLIGHT = 0x040,
	ROW_LATENCY = 0x080,
	ROW_EXTENT = 0x100,
};

#define PACKED_MAX (COLUMNS * (1 + sizeof(uint64_t) * CHUNK_ROWS))

struct packer {
	const struct cmdrec_view *view;
	uint64_t last_ns;
	bool *shown;
	struct cmdrec_strings strings;
	bool failed;
	uint64_t columns[COLUMNS][CHUNK_ROWS];
	uint8_t packed[PACKED_MAX], deflated[2 * PACKED_MAX];
};

/* The number of @text in the table of strings, to which it is added if it is new. */
static uint32_t intern(struct packer *p, const char *text)
{
	ssize_t number = cmdrec_strings_add(&p->strings, text);

	p->failed |= number < 0;
	return number;
}

static bool has_exact_extent(const struct cmdrec_item *item)
{
	return item->has_extent && item->extent.lba < EXACT_MAX;
}

static uint32_t intern_name(struct packer *p, const struct cmdrec_item *item)
{
	char words[CMDREC_WORDS_MAX];

	if (item->has_extent && !has_exact_extent(item))
		snprintf(words, sizeof(words), "%s %" PRIu64 "+%" PRIu64, item->name,
			 item->extent.lba, item->extent.blocks);
	else if (item->about)
		snprintf(words, sizeof(words), "%s: %s", item->name, item->about);
	else
		return intern(p, item->name);
	return intern(p, words);
}

static uint32_t intern_process(struct packer *p, const struct cmdrec_item *item)
{
	char words[sizeof(item->comm) + 32] = "";

	if (*item->comm)
		snprintf(words, sizeof(words), "%s[%u]%s", item->comm, item->rec->pid,
			 item->inferred & CMDREC_INFERRED_TASK ? " (inferred)" : "");
	return intern(p, words);
}

/* The bytes that a vendor will ask for. Only what went wrong has them, to keep the file small. */
static uint32_t intern_detail(struct packer *p, const struct cmdrec_item *item)
{
	char buf[CMDREC_WORDS_MAX], timeout[CMDREC_VALUE_MAX];
	struct cmdrec_words words = { buf, sizeof(buf), 0 };

	if (item->is_event || !item->protocol->raw_words ||
	    (!item->bad && item->outcome == CMDREC_OK))
		return intern(p, "");
	item->protocol->raw_words(item, &words);
	if (item->rec->retry)
		cmdrec_words_add(&words, "; ", "retry %u", item->rec->retry);
	if (item->timeout_ns)
		cmdrec_words_add(&words, "; ", "timeout %s",
				 cmdrec_duration_words(timeout, item->timeout_ns));
	return intern(p, buf);
}

static uint32_t row_flags(const struct cmdrec_item *item)
{
	return (item->is_event ? ROW_EVENT : item->op) | (item->bad ? ROW_BAD : 0) |
	       (item->outcome == CMDREC_OK ? ROW_OK : 0) |
	       (item->outcome == CMDREC_IN_FLIGHT ? ROW_IN_FLIGHT : 0) |
	       (item->has_latency ? ROW_LATENCY : 0) | (has_exact_extent(item) ? ROW_EXTENT : 0);
}

static void add_row(struct packer *p, size_t row, const struct cmdrec_item *item)
{
	char words[CMDREC_WORDS_MAX];

	p->columns[GAP][row] = item->time_ns - p->last_ns;
	p->columns[LATENCY][row] = item->has_latency ? item->latency_ns : 0;
	p->columns[LBA][row] = has_exact_extent(item) ? item->extent.lba : 0;
	p->columns[BLOCKS][row] = has_exact_extent(item) ? item->extent.blocks : 0;
	p->columns[DEVICE][row] = item->device ? item->device->index : p->view->cap->device_count;
	p->columns[FLAGS][row] = row_flags(item);
	p->columns[NAME][row] = intern_name(p, item);
	p->columns[PROCESS][row] = intern_process(p, item);
	p->columns[RESULT][row] = intern(p, cmdrec_result_words(item, words));
	p->columns[DETAIL][row] = intern_detail(p, item);
	p->last_ns = item->time_ns;
	p->shown[p->columns[DEVICE][row]] = true;
}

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

static void put_base64(struct cmdrec_out *out, const uint8_t *data, size_t size)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

	for (size_t at = 0; at < size; at += 3) {
		size_t len = MIN(size - at, 3);
		char group[4] = { '=', '=', '=', '=' };
		uint32_t bits = 0;

		for (size_t i = 0; i < len; i++)
			bits |= data[at + i] << (16 - 8 * i);
		for (size_t i = 0; i <= len; i++)
			group[i] = digits[bits >> (18 - 6 * i) & 0x3f];
		cmdrec_put(out, group, sizeof(group));
	}
}

static void put_chunk(struct packer *p, size_t first, size_t rows, struct cmdrec_out *out)
{
	uLongf size = sizeof(p->deflated);
	uint8_t *end = p->packed;
	struct cmdrec_item item;

	for (size_t row = 0; row < rows; row++) {
		cmdrec_decode(p->view->cap, p->view->selected[first + row], &item);
		add_row(p, row, &item);
	}
	for (int column = 0; column < COLUMNS; column++)
		end = pack_column(end, p->columns[column], rows);
	if (compress2(p->deflated, &size, p->packed, end - p->packed, 3) != Z_OK) {
		p->failed = true;
		return;
	}
	cmdrec_printf(out, "<script type=\"text/plain\" data-rows=\"%zu\">", rows);
	put_base64(out, p->deflated, size);
	cmdrec_puts(out, "</script>\n");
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

bool cmdrec_html_rows(const struct cmdrec_view *view, uint64_t origin_ns, bool *shown,
		      struct cmdrec_out *out)
{
	struct packer *p = calloc(1, sizeof(*p));
	bool done;

	if (!p)
		return false;
	p->view = view;
	p->last_ns = origin_ns;
	p->shown = shown;
	for (size_t at = 0; at < view->count && !p->failed && !out->error; at += CHUNK_ROWS)
		put_chunk(p, at, MIN(view->count - at, CHUNK_ROWS), out);

	put_strings(p, out);
	done = !p->failed;
	cmdrec_strings_free(&p->strings);
	free(p);
	return done;
}
