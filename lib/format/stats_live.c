// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * -f --stats: a line for each device and op, as each interval ends. A stream has a command only once
 * it has ended, so here it counts in the interval of its end, and not that of its issue.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "format/colour.h"
#include "format/json.h"
#include "util/map.h"

#define SAMPLES_MAX 65536 /* beyond that, every other one is dropped */
#define P99	    99

struct row {
	uint64_t interval; /* wall time divided by its length */
	const struct cmdrec_device *device;
	enum cmdrec_op op;
	uint64_t count, errors, bytes, timed, max_ns;
	__uint128_t sum_ns;
	struct cmdrec_vector samples;
	unsigned int thinned; /* one latency in 2^this is a sample */
};

struct live {
	struct cmdrec_vector rows;
	struct cmdrec_map numbers; /* from a row's key to its index, plus one */
	uint64_t open;		   /* the intervals before this one have been written */
	bool said_idle;
};

static uint64_t interval_of(const struct cmdrec_view *view, uint64_t time_ns)
{
	return cmdrec_wall_ns(view->cap, time_ns) / view->style->interval_ns;
}

/* A device's index has 19 bits, and no two intervals that are open are 2^42 apart. */
static uint64_t key_of(const struct row *row)
{
	return row->interval << 22 | row->device->index << 3 | row->op;
}

static struct row *find_row(struct live *live, struct row wanted)
{
	uint32_t number = cmdrec_map_get(&live->numbers, key_of(&wanted));
	struct row *row;

	if (number)
		return (struct row *)live->rows.data + number - 1;
	row = cmdrec_vector_room(&live->rows, 1, sizeof(*row));
	if (!row || !cmdrec_map_add(&live->numbers, key_of(&wanted), live->rows.count + 1))
		return NULL;
	live->rows.count++;
	*row = wanted;
	return row;
}

static bool add_latency(struct row *row, uint64_t latency_ns)
{
	uint64_t *samples = row->samples.data;

	row->sum_ns += latency_ns;
	row->max_ns = MAX(row->max_ns, latency_ns);
	if (row->timed++ & ((1ULL << row->thinned) - 1))
		return true;
	if (row->samples.count == SAMPLES_MAX) {
		row->samples.count /= 2;
		row->thinned++;
		for (size_t i = 0; i < row->samples.count; i++)
			samples[i] = samples[2 * i];
	}
	samples = cmdrec_vector_push(&row->samples, sizeof(*samples));
	if (samples)
		*samples = latency_ns;
	return samples;
}

/* One that is recorded late, as a failure may be, counts in the first interval that is still open. */
static void live_item(const struct cmdrec_listing *list, const struct cmdrec_item *item)
{
	struct live *live = list->state;
	struct cmdrec_figures figures = { 0 };
	struct row *row;

	if (item->is_event || item->outcome == CMDREC_IN_FLIGHT)
		return;
	row = find_row(live, (struct row){ .interval = MAX(interval_of(list->view,
								       cmdrec_end_ns(item->rec)),
							   live->open),
					   .device = item->device,
					   .op = item->op });
	cmdrec_count_item(&figures, item);
	if (!row || (figures.latency.count && !add_latency(row, item->latency_ns))) {
		cmdrec_out_of_memory(list->out);
		return;
	}
	row->count += figures.count;
	row->errors += figures.errors;
	row->bytes += figures.bytes;
}

static int by_value(const void *a, const void *b)
{
	return cmdrec_order(*(const uint64_t *)a, *(const uint64_t *)b);
}

static uint64_t p99_of(const struct row *row)
{
	uint64_t *samples = row->samples.data;

	if (!row->samples.count)
		return 0;
	qsort(samples, row->samples.count, sizeof(*samples), by_value);
	return samples[howmany(row->samples.count * P99, 100) - 1];
}

static uint64_t mean_of(const struct row *row)
{
	return row->sum_ns / MAX(row->timed, 1);
}

static uint64_t start_of(const struct cmdrec_view *view, uint64_t interval)
{
	return cmdrec_from_wall_ns(view->cap, interval * view->style->interval_ns);
}

static void put_json(const struct cmdrec_listing *list, const struct row *row)
{
	struct cmdrec_json *json = &(struct cmdrec_json){ .out = list->out };

	cmdrec_json_open(json, NULL, "interval");
	cmdrec_json_number(json, "time_ns", start_of(list->view, row->interval));
	cmdrec_json_number(json, "wall_ns", row->interval * list->view->style->interval_ns);
	cmdrec_json_string(json, "device", row->device->name);
	cmdrec_json_string(json, "path", row->device->path);
	cmdrec_json_number(json, "device_id", row->device->info.id);
	cmdrec_json_text(json, "op", cmdrec_op_name(row->op));
	cmdrec_json_number(json, "count", row->count);
	cmdrec_json_number(json, "errors", row->errors);
	cmdrec_json_number(json, "bytes", row->bytes);
	if (cmdrec_json_maybe_object(json, "latency_ns", row->timed)) {
		cmdrec_json_number(json, "mean", mean_of(row));
		cmdrec_json_number(json, "p99", p99_of(row));
		cmdrec_json_number(json, "max", row->max_ns);
		cmdrec_json_end(json);
	}
	cmdrec_json_end_line(json);
}

static const char *time_words(char buf[CMDREC_VALUE_MAX], const struct cmdrec_view *view,
			      uint64_t interval)
{
	return cmdrec_time_words(buf, view->cap, view->style->clock, start_of(view, interval), 3);
}

static void put_text(const struct cmdrec_listing *list, const struct row *row)
{
	const uint64_t latencies[] = { mean_of(row), p99_of(row), row->max_ns };
	bool red = list->view->style->colour && row->errors;
	char time[CMDREC_VALUE_MAX], value[CMDREC_VALUE_MAX];

	cmdrec_printf(list->out, "%s%-13s %-11s %-7s %9" PRIu64 " %6" PRIu64 " %9s",
		      red ? CMDREC_RED : "", time_words(time, list->view, row->interval),
		      row->device->label, cmdrec_op_name(row->op), row->count, row->errors,
		      cmdrec_size_words(value, row->bytes));
	for (size_t i = 0; i < sizeof(latencies) / sizeof(*latencies); i++)
		cmdrec_printf(list->out, " %6s",
			      row->timed ? cmdrec_duration_words(value, latencies[i]) : "-");
	cmdrec_puts(list->out, red ? CMDREC_PLAIN "\n" : "\n");
}

static int by_interval(const void *a, const void *b)
{
	const struct row *x = a, *y = b;

	return cmdrec_order(x->interval, y->interval) ?: cmdrec_order(key_of(x), key_of(y));
}

/* Writes and forgets the rows of the intervals before @end. Returns how many there were. */
static size_t close_intervals(const struct cmdrec_listing *list, uint64_t end)
{
	struct live *live = list->state;
	struct row *rows = live->rows.data;
	size_t closed = 0;

	live->open = end;
	if (!live->rows.count)
		return 0;
	qsort(rows, live->rows.count, sizeof(*rows), by_interval);
	for (; closed < live->rows.count && rows[closed].interval < end; closed++) {
		(list->view->style->json ? put_json : put_text)(list, &rows[closed]);
		free(rows[closed].samples.data);
	}
	live->rows.count -= closed;
	memmove(rows, rows + closed, live->rows.count * sizeof(*rows));
	free(live->numbers.slots);
	live->numbers = (struct cmdrec_map){ 0 };
	for (size_t i = 0; i < live->rows.count; i++)
		if (!cmdrec_map_add(&live->numbers, key_of(&rows[i]), i + 1))
			cmdrec_out_of_memory(list->out);
	return closed;
}

/* Silence could be taken for a program that hangs, so it is mentioned, once. */
static void live_pause(const struct cmdrec_listing *list)
{
	uint64_t now = interval_of(list->view, list->delivered_ns);
	struct live *live = list->state;
	uint64_t first = live->open;
	char time[CMDREC_VALUE_MAX];
	bool idle;

	if (!list->delivered_ns || now <= live->open)
		return;
	idle = !close_intervals(list, now) && first;
	if (idle && !live->said_idle && !list->view->style->json)
		cmdrec_printf(list->out, "%-13s no command ended\n",
			      time_words(time, list->view, first));
	live->said_idle = idle;
}

static void live_begin(const struct cmdrec_listing *list)
{
	if (list->view->style->json) {
		cmdrec_json_capture(list->view, list->out);
		return;
	}
	cmdrec_put_heading(list->view, list->out);
	cmdrec_printf(list->out, "%-13s %-11s %-7s %9s %6s %9s %6s %6s %6s\n", "FROM", "DEVICE",
		      "OP", "ENDED", "ERRORS", "BYTES", "MEAN", "P99", "MAX");
}

static void live_loss(const struct cmdrec_listing *list, uint64_t count)
{
	(list->view->style->json ? cmdrec_format_json : cmdrec_format_text).loss(list, count);
}

static void live_end(const struct cmdrec_listing *list)
{
	struct live *live = list->state;

	close_intervals(list, UINT64_MAX);
	free(live->rows.data);
	free(live->numbers.slots);
}

const struct cmdrec_format cmdrec_format_live_stats = {
	.name = "stats",
	.state_size = sizeof(struct live),
	.begin = live_begin,
	.item = live_item,
	.pause = live_pause,
	.loss = live_loss,
	.end = live_end,
};
