// SPDX-License-Identifier: GPL-2.0-or-later
/* Works out the statistics, one device at a time. Percentiles are exact: latencies are sorted. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/stats.h"
#include "capture/label.h"
#include "util/queue.h"
#include "util/strings.h"

#define OPCODES_MAX   255 /* on one device; further ones share a row */
#define INTERVALS_MAX 1000000
#define BURST_FACTOR  5
#define BURST_MIN_NS  1000000
#define KEY_SHIFT     48 /* a sample is a duration, with its opcode or op above it */
#define END	      UINT32_MAX

static const unsigned int per_mille[CMDREC_PERCENTILES] = { 500, 900, 990, 999 };

/* Working memory, which one device after another uses. Each array has room for the whole view. */
struct scratch {
	const struct cmdrec_view *view;
	uint64_t interval_ns;
	/* Each device's commands, as a linked list of positions in view->selected that stops at END. */
	uint32_t *first, *next;
	uint64_t *samples, *waits;
	size_t intervals; /* so far, on all devices */
};

static unsigned int log2_bucket(uint64_t value)
{
	return value <= 1 ? 0 : MIN(64 - __builtin_clzll(value - 1), CMDREC_LOG2_BUCKETS - 1);
}

static int by_latency(const void *a, const void *b)
{
	return cmdrec_order(*(const uint64_t *)a & CMDREC_LATENCY_MAX,
			    *(const uint64_t *)b & CMDREC_LATENCY_MAX);
}

static int by_key_and_latency(const void *a, const void *b)
{
	return cmdrec_order(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Fills in @spread from the first spread->count samples. Returns the samples that follow. */
static const uint64_t *take_spread(struct cmdrec_spread *spread, const uint64_t *sorted)
{
	uint64_t count = spread->count;
	__uint128_t sum = 0;

	if (!count)
		return sorted;
	for (size_t i = 0; i < count; i++)
		sum += sorted[i] & CMDREC_LATENCY_MAX;
	spread->mean_ns = sum / count;
	spread->min_ns = sorted[0] & CMDREC_LATENCY_MAX;
	spread->max_ns = sorted[count - 1] & CMDREC_LATENCY_MAX;
	for (int i = 0; i < CMDREC_PERCENTILES; i++)
		spread->percentile_ns[i] = sorted[howmany(count * per_mille[i], 1000) - 1] &
					   CMDREC_LATENCY_MAX;
	return sorted + count;
}

/* Sorts once for the percentiles of the whole device, and again for those of each opcode. */
static void take_whole(struct cmdrec_spread *spread, uint64_t *samples)
{
	qsort(samples, spread->count, sizeof(*samples), by_latency);
	take_spread(spread, samples);
	qsort(samples, spread->count, sizeof(*samples), by_key_and_latency);
}

static bool is_timed(const struct cmdrec_item *item)
{
	return item->has_latency && item->outcome <= CMDREC_ABORTED;
}

/* Adds @item's durations after those that @so_far counts. */
static void add_samples(struct scratch *scratch, const struct cmdrec_figures *so_far,
			const struct cmdrec_item *item, uint64_t key)
{
	if (is_timed(item))
		scratch->samples[so_far->latency.count] = key << KEY_SHIFT | item->latency_ns;
	if (item->wait_ns)
		scratch->waits[so_far->wait.count] = key << KEY_SHIFT | item->wait_ns;
}

static bool is_failure(enum cmdrec_outcome outcome)
{
	return outcome != CMDREC_OK && (outcome <= CMDREC_ABORTED || outcome == CMDREC_ABANDONED);
}

static uint32_t bytes_moved(const struct cmdrec_item *item)
{
	return item->outcome == CMDREC_OK ? item->rec->bytes - item->residue : 0;
}

void cmdrec_count_item(struct cmdrec_figures *figures, const struct cmdrec_item *item)
{
	figures->count += 1 + item->skipped;
	figures->errors += is_failure(item->outcome);
	figures->errors += is_failure(item->skipped_outcome) ? item->skipped : 0;
	figures->bytes += bytes_moved(item);
	figures->latency.count += is_timed(item);
	figures->wait.count += item->wait_ns != 0;
}

/* The row that counts @item, which is added if need be. NULL if out of memory. */
static struct cmdrec_opcode_stats *find_opcode(struct cmdrec_vector *rows,
					       const struct cmdrec_item *item)
{
	struct cmdrec_opcode_stats *row = rows->data;
	size_t count = rows->count;

	for (size_t i = 0; i < count; i++, row++)
		if (i == OPCODES_MAX ||
		    (row->opcode == item->opcode && !strcmp(row->name, item->name)))
			return row;
	row = cmdrec_vector_push(rows, sizeof(*row));
	if (!row)
		return NULL;
	*row = (struct cmdrec_opcode_stats){
		.name = strdup(count < OPCODES_MAX ? item->name : "others"),
		.opcode = count < OPCODES_MAX ? item->opcode : -1,
		.op = count < OPCODES_MAX ? item->op : CMDREC_OP_OTHER,
	};
	return row->name ? row : NULL;
}

/* What is gathered while going through one device's commands. */
struct pass {
	struct cmdrec_vector opcodes, processes;
	struct cmdrec_strings comms;	 /* a name's number is its index in .processes */
	struct cmdrec_queue outstanding; /* the commands that have not ended yet */
	uint64_t depth_sum;
};

static bool count_process(struct pass *pass, const struct cmdrec_item *item)
{
	ssize_t number = cmdrec_strings_add(&pass->comms, item->comm);
	struct cmdrec_process_stats *process;

	if (number < 0 || ((size_t)number == pass->processes.count &&
			   !cmdrec_vector_push(&pass->processes, sizeof(*process))))
		return false;
	process = (struct cmdrec_process_stats *)pass->processes.data + number;
	memcpy(process->comm, item->comm, sizeof(item->comm));
	process->pid = !process->count || process->pid == item->rec->pid ? item->rec->pid : 0;
	process->count += 1 + item->skipped;
	process->inferred += item->inferred & CMDREC_INFERRED_TASK ? 1 + item->skipped : 0;
	process->bytes += bytes_moved(item);
	return true;
}

static int by_activity(const void *a, const void *b)
{
	const struct cmdrec_process_stats *x = a, *y = b;

	return cmdrec_order(y->count, x->count) ?: strcmp(x->comm, y->comm);
}

/* Counts the queue depth just after @item is issued. Only the number in the queue matters. */
static bool count_depth(struct cmdrec_device_stats *stats, struct pass *pass,
			const struct cmdrec_item *item)
{
	while (cmdrec_queue_take(&pass->outstanding, item->time_ns))
		;
	if (!cmdrec_queue_add(&pass->outstanding, item->time_ns + item->latency_ns, pass))
		return false;
	pass->depth_sum += pass->outstanding.heap.count;
	stats->max_depth = MAX(stats->max_depth, pass->outstanding.heap.count);
	return true;
}

static bool count_command(struct cmdrec_device_stats *stats, struct scratch *scratch,
			  struct pass *pass, const struct cmdrec_item *item)
{
	struct cmdrec_opcode_stats *opcode = find_opcode(&pass->opcodes, item);

	if (!opcode || (*item->comm && !count_process(pass, item)) ||
	    (item->has_latency && !count_depth(stats, pass, item)))
		return false;
	add_samples(scratch, &stats->all, item,
		    opcode - (struct cmdrec_opcode_stats *)pass->opcodes.data);
	if (is_timed(item))
		stats->latencies[log2_bucket(howmany(item->latency_ns, 1000))]++;
	if (item->op == CMDREC_OP_READ || item->op == CMDREC_OP_WRITE)
		stats->sizes[log2_bucket(item->rec->bytes)] += 1 + item->skipped;
	stats->outcome[item->outcome]++;
	stats->outcome[item->skipped_outcome] += item->skipped;
	cmdrec_count_item(&stats->all, item);
	cmdrec_count_item(&opcode->figures, item);
	return true;
}

static int by_count(const void *a, const void *b)
{
	const struct cmdrec_opcode_stats *x = a, *y = b;

	return cmdrec_order(y->figures.count, x->figures.count) ?: strcmp(x->name, y->name);
}

static int measure_window(struct cmdrec_device_stats *stats, struct scratch *scratch)
{
	const uint64_t *latencies = scratch->samples, *waits = scratch->waits;
	struct pass pass = { 0 };
	struct cmdrec_item item;
	bool ok = true;

	for (uint32_t i = scratch->first[stats->device->index]; ok && i != END;
	     i = scratch->next[i]) {
		cmdrec_decode(scratch->view->cap, scratch->view->selected[i], &item);
		ok = count_command(stats, scratch, &pass, &item);
	}
	stats->opcodes = pass.opcodes.data;
	stats->opcode_count = pass.opcodes.count;
	stats->processes = pass.processes.data;
	stats->process_count = MIN(pass.processes.count, CMDREC_TOP_PROCESSES);
	if (stats->processes)
		qsort(stats->processes, pass.processes.count, sizeof(*stats->processes),
		      by_activity);
	cmdrec_strings_free(&pass.comms);
	free(pass.outstanding.heap.data);
	if (!ok || !stats->opcode_count)
		return ok ? 0 : -ENOMEM;
	stats->mean_depth = (double)pass.depth_sum / (double)MAX(pass.outstanding.added, 1);

	take_whole(&stats->all.latency, scratch->samples);
	take_whole(&stats->all.wait, scratch->waits);
	for (size_t i = 0; i < stats->opcode_count; i++) {
		latencies = take_spread(&stats->opcodes[i].figures.latency, latencies);
		waits = take_spread(&stats->opcodes[i].figures.wait, waits);
	}
	qsort(stats->opcodes, stats->opcode_count, sizeof(*stats->opcodes), by_count);
	return 0;
}

static int add_interval(struct cmdrec_vector *intervals, struct scratch *scratch,
			const struct cmdrec_interval_stats *interval)
{
	struct cmdrec_interval_stats *added;

	if (++scratch->intervals > INTERVALS_MAX)
		return -E2BIG;
	added = cmdrec_vector_push(intervals, sizeof(*added));
	if (!added)
		return -ENOMEM;
	*added = *interval;
	return 0;
}

static uint64_t interval_of(const struct scratch *scratch, uint32_t position)
{
	const struct cmdrec_view *view = scratch->view;

	return cmdrec_wall_ns(view->cap, view->cap->entries[view->selected[position]].time_ns) /
	       scratch->interval_ns;
}

/* Takes the commands from *@position to the end of its interval. */
static int measure_interval(struct cmdrec_vector *intervals, struct scratch *scratch,
			    uint32_t *position)
{
	struct cmdrec_interval_stats ops[CMDREC_OPS] = { 0 };
	uint64_t number = interval_of(scratch, *position);
	const uint64_t *latencies = scratch->samples, *waits = scratch->waits;
	struct cmdrec_item item;
	struct cmdrec_figures all = { 0 };
	int ret = 0;

	for (; *position != END && interval_of(scratch, *position) == number;
	     *position = scratch->next[*position]) {
		cmdrec_decode(scratch->view->cap, scratch->view->selected[*position], &item);
		cmdrec_count_item(&ops[item.op].figures, &item);
		add_samples(scratch, &all, &item, item.op);
		cmdrec_count_item(&all, &item);
	}
	qsort(scratch->samples, all.latency.count, sizeof(uint64_t), by_key_and_latency);
	qsort(scratch->waits, all.wait.count, sizeof(uint64_t), by_key_and_latency);
	for (int op = 0; op < CMDREC_OPS && !ret; op++) {
		ops[op].number = number;
		ops[op].op = op;
		latencies = take_spread(&ops[op].figures.latency, latencies);
		waits = take_spread(&ops[op].figures.wait, waits);
		if (ops[op].figures.count)
			ret = add_interval(intervals, scratch, &ops[op]);
	}
	return ret;
}

/*
 * Marks the intervals whose p99 is far above the usual one. The lower quartile stands for "usual",
 * and not the median, so that bursts are found even when they fill most of the window.
 */
static void mark_bursts(struct cmdrec_device_stats *stats, struct scratch *scratch,
			enum cmdrec_op op)
{
	struct cmdrec_interval_stats *intervals = stats->intervals;
	uint64_t limit_ns;
	size_t count = 0;

	for (size_t i = 0; i < stats->interval_count; i++)
		if (intervals[i].op == op && intervals[i].figures.latency.count)
			scratch->samples[count++] =
				intervals[i].figures.latency.percentile_ns[CMDREC_P99];
	if (!count)
		return;
	qsort(scratch->samples, count, sizeof(uint64_t), by_latency);
	limit_ns = MAX(scratch->samples[count / 4] * BURST_FACTOR, BURST_MIN_NS);
	for (size_t i = 0; i < stats->interval_count; i++)
		if (intervals[i].op == op)
			intervals[i].burst =
				intervals[i].figures.latency.percentile_ns[CMDREC_P99] > limit_ns;
}

static int measure_device(struct cmdrec_device_stats *stats, struct scratch *scratch)
{
	uint32_t position = scratch->first[stats->device->index];
	struct cmdrec_vector intervals = { 0 };
	int ret = measure_window(stats, scratch);

	while (scratch->interval_ns && !ret && position != END)
		ret = measure_interval(&intervals, scratch, &position);
	stats->intervals = intervals.data;
	stats->interval_count = intervals.count;
	/* Management commands differ too much from one another to have a usual latency. */
	for (int op = CMDREC_OP_READ; op < CMDREC_OPS; op++)
		mark_bursts(stats, scratch, op);
	return ret;
}

static uint64_t window_start(const struct cmdrec_view *view, const struct cmdrec_device *device)
{
	return MAX(device->complete_ns, view->since_ns);
}

static uint64_t window_end(const struct cmdrec_view *view)
{
	return MIN(view->cap->until_ns, view->until_ns);
}

static bool scratch_init(struct scratch *scratch, const struct cmdrec_stats *stats)
{
	const struct cmdrec_view *view = stats->view;
	size_t devices = view->cap->device_count + 1;
	struct cmdrec_item item;

	/* Pages that no device needs are never touched, and cost nothing. */
	*scratch = (struct scratch){
		.view = view,
		.interval_ns = stats->interval_ns,
		.first = calloc(devices, sizeof(uint32_t)),
		.next = calloc(view->count + 1, sizeof(uint32_t)),
		.samples = calloc(view->count + 1, sizeof(uint64_t)),
		.waits = calloc(view->count + 1, sizeof(uint64_t)),
	};
	if (!scratch->first || !scratch->next || !scratch->samples || !scratch->waits)
		return false;
	memset(scratch->first, 0xff, devices * sizeof(uint32_t));
	for (size_t i = view->count; i--;) {
		cmdrec_decode(view->cap, view->selected[i], &item);
		if (item.is_event || item.time_ns < window_start(view, item.device) ||
		    item.time_ns > window_end(view))
			continue;
		scratch->next[i] = scratch->first[item.device->index];
		scratch->first[item.device->index] = i;
	}
	return true;
}

static int measure(struct cmdrec_stats *stats, struct scratch *scratch)
{
	const struct cmdrec_view *view = stats->view;
	int ret = 0;

	for (size_t i = 0; i < view->cap->device_count && !ret; i++) {
		const struct cmdrec_device *device = view->cap->devices[i];
		struct cmdrec_device_stats *own = &stats->devices[stats->count];

		if (!view->device_selected[i] ||
		    (!cmdrec_is_drive(device) && scratch->first[i] == END))
			continue;
		stats->count++;
		own->device = device;
		own->since_ns = MAX(window_start(view, device), device->info.first_ns);
		own->until_ns = MIN(window_end(view), device->info.removed_ns ?: UINT64_MAX);
		ret = measure_device(own, scratch);
	}
	return ret;
}

enum cmdrec_status cmdrec_stats_init(struct cmdrec_stats *stats, const struct cmdrec_view *view,
				     uint64_t interval_ns, struct cmdrec_error *err)
{
	struct scratch scratch;
	int ret = -ENOMEM;

	*stats = (struct cmdrec_stats){
		.view = view,
		.interval_ns = interval_ns,
		.devices = calloc(view->cap->device_count + 1, sizeof(*stats->devices)),
		.labels = cmdrec_labels_create(view->cap),
	};
	if (scratch_init(&scratch, stats) && stats->devices && stats->labels)
		ret = measure(stats, &scratch);
	free(scratch.waits);
	free(scratch.samples);
	free(scratch.next);
	free(scratch.first);
	if (!ret)
		return CMDREC_DONE;
	cmdrec_stats_deinit(stats);
	if (ret == -E2BIG)
		return cmdrec_fail(
			err, CMDREC_USAGE,
			"over %d intervals: give a longer --interval, or select with -d or --since",
			INTERVALS_MAX);
	return cmdrec_fail(err, CMDREC_FAILED, "out of memory for the statistics");
}

void cmdrec_stats_deinit(struct cmdrec_stats *stats)
{
	for (size_t i = 0; stats->devices && i < stats->count; i++) {
		for (size_t j = 0; j < stats->devices[i].opcode_count; j++)
			free(stats->devices[i].opcodes[j].name);
		free(stats->devices[i].opcodes);
		free(stats->devices[i].intervals);
		free(stats->devices[i].processes);
	}
	cmdrec_labels_destroy(stats->labels);
	free(stats->devices);
}

uint64_t cmdrec_interval_start_ns(const struct cmdrec_stats *stats, uint64_t number)
{
	int64_t since_boot =
		(int64_t)(number * stats->interval_ns - cmdrec_wall_ns(stats->view->cap, 0));

	return MAX(since_boot, 0);
}
