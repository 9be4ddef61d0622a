// SPDX-License-Identifier: GPL-2.0-or-later
/* The statistics as tables. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "format/json.h"

#define BAR	     "########################################"
#define SIDE_BY_SIDE 4 /* devices */

static void put_duration(struct cmdrec_out *out, const struct cmdrec_spread *spread, uint64_t ns)
{
	char value[CMDREC_VALUE_MAX];

	cmdrec_printf(out, " %6s", spread->count ? cmdrec_duration_words(value, ns) : "-");
}

static void put_spread(struct cmdrec_out *out, const struct cmdrec_spread *spread)
{
	put_duration(out, spread, spread->mean_ns);
	for (int i = 0; i < CMDREC_PERCENTILES; i++)
		put_duration(out, spread, spread->percentile_ns[i]);
	put_duration(out, spread, spread->max_ns);
	cmdrec_puts(out, "\n");
}

static void put_figures(struct cmdrec_out *out, const char *name,
			const struct cmdrec_figures *figures)
{
	char bytes[CMDREC_VALUE_MAX];

	cmdrec_printf(out, "  %-29.29s %9" PRIu64 " %6" PRIu64 " %9s", name, figures->count,
		      figures->errors, cmdrec_size_words(bytes, figures->bytes));
	put_spread(out, &figures->latency);
}

static void put_wait(struct cmdrec_out *out, const struct cmdrec_spread *wait)
{
	if (!wait->count)
		return;
	cmdrec_printf(out, "  %-29s %9u %16s", "Wait before issue", wait->count, "");
	put_spread(out, wait);
}

static void put_histogram(struct cmdrec_out *out, const char *title, const uint32_t *counts,
			  char *(*words)(char buf[CMDREC_VALUE_MAX], uint64_t value), uint64_t unit)
{
	char value[CMDREC_VALUE_MAX];
	uint64_t most = 0;

	for (int i = 0; i < CMDREC_LOG2_BUCKETS; i++)
		most = MAX(most, counts[i]);
	for (int i = 0; i < CMDREC_LOG2_BUCKETS && most; i++) {
		if (!counts[i])
			continue;
		cmdrec_printf(out, "  %-12s up to %-10s %9u %.*s\n", title, words(value, unit << i),
			      counts[i], (int)howmany(counts[i] * strlen(BAR), most), BAR);
		title = "";
	}
}

static void put_processes(struct cmdrec_out *out, const struct cmdrec_device_stats *stats)
{
	for (size_t i = 0; i < stats->process_count; i++) {
		const struct cmdrec_process_stats *process = &stats->processes[i];
		char name[sizeof(process->comm) + 16], bytes[CMDREC_VALUE_MAX];

		if (process->pid)
			snprintf(name, sizeof(name), "%s[%u]", process->comm, process->pid);
		else
			snprintf(name, sizeof(name), "%s", process->comm);
		cmdrec_printf(out, "  %-29s %9u %16s  %s", i ? "" : "Processes", process->count,
			      cmdrec_size_words(bytes, process->bytes), name);
		if (process->inferred)
			cmdrec_printf(out, " (%u inferred)", process->inferred);
		cmdrec_puts(out, "\n");
	}
}

static void put_device(struct cmdrec_out *out, const struct cmdrec_stats *all,
		       const struct cmdrec_device_stats *stats)
{
	const struct cmdrec_device *device = stats->device;
	const char *place = *device->path ? device->path : device->driver;
	char value[CMDREC_VALUE_MAX];

	cmdrec_printf(out, "%s (%s%s%s): ", all->labels[device->index], place,
		      *place && *device->model ? ", " : "", device->model);
	if (stats->since_ns > stats->until_ns && !stats->all.count) {
		cmdrec_puts(out, "no complete history\n\n");
		return;
	}
	cmdrec_printf(out, "%s%s from ", stats->all.count ? "" : "no commands in ",
		      cmdrec_duration_words(value, stats->until_ns -
							   MIN(stats->since_ns, stats->until_ns)));
	cmdrec_put_moment(all->view, out, "", stats->since_ns);
	cmdrec_puts(out, "\n");
	if (stats->all.count) {
		cmdrec_printf(out, "  %-29s %9s %6s %9s %6s %6s %6s %6s %6s %6s\n", "COMMAND",
			      "COUNT", "ERRORS", "BYTES", "MEAN", "P50", "P90", "P99", "P99.9",
			      "MAX");
		for (size_t i = 0; i < stats->opcode_count; i++)
			put_figures(out, stats->opcodes[i].name, &stats->opcodes[i].figures);
		if (stats->opcode_count > 1)
			put_figures(out, "all", &stats->all);
		put_wait(out, &stats->all.wait);
		put_histogram(out, "Latency", stats->latencies, cmdrec_duration_words, 1000);
		put_histogram(out, "Size", stats->sizes, cmdrec_size_words, 1);
		put_processes(out, stats);
		cmdrec_printf(out, "  Queue depth  %.1f on average at issue, at most %u\n",
			      stats->mean_depth, stats->max_depth);
	}
	cmdrec_puts(out, "\n");
}

/* One device's intervals of one op, as a column. */
struct column {
	const struct cmdrec_device_stats *stats;
	size_t at;
};

static const struct cmdrec_interval_stats *next_interval(struct column *column, enum cmdrec_op op)
{
	for (; column->at < column->stats->interval_count; column->at++)
		if (column->stats->intervals[column->at].op == op)
			return &column->stats->intervals[column->at];
	return NULL;
}

static void put_cell(struct cmdrec_out *out, const struct cmdrec_stats *stats,
		     struct column *column, enum cmdrec_op op, uint64_t number)
{
	const struct cmdrec_interval_stats *interval = next_interval(column, op);
	bool known = cmdrec_interval_start_ns(stats, number) >= column->stats->since_ns;
	const struct cmdrec_spread *latency;

	if (!interval || interval->number != number) {
		cmdrec_printf(out, " %6s %6s %6s ", known ? "0" : "?", "-", "-");
		return;
	}
	latency = &interval->figures.latency;
	cmdrec_printf(out, " %6" PRIu64, interval->figures.count);
	put_duration(out, latency, latency->percentile_ns[CMDREC_P99]);
	put_duration(out, latency, latency->max_ns);
	cmdrec_puts(out, interval->burst ? "*" : " ");
	column->at++;
}

/* The earliest interval that any column has left, or NULL. */
static const struct cmdrec_interval_stats *next_row(struct column *columns, size_t count,
						    enum cmdrec_op op)
{
	const struct cmdrec_interval_stats *first = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct cmdrec_interval_stats *interval = next_interval(&columns[i], op);

		if (interval && (!first || interval->number < first->number))
			first = interval;
	}
	return first;
}

static void put_table(struct cmdrec_out *out, const struct cmdrec_stats *stats,
		      struct column *columns, size_t count, enum cmdrec_op op)
{
	const struct cmdrec_view *view = stats->view;
	char value[CMDREC_VALUE_MAX], date[CMDREC_VALUE_MAX] = "";
	const struct cmdrec_interval_stats *row;

	cmdrec_printf(out, "%-12s", cmdrec_op_name(op));
	for (size_t i = 0; i < count; i++)
		cmdrec_printf(out, "%21s ", stats->labels[columns[i].stats->device->index]);
	cmdrec_printf(out, "\n%-12s", "FROM");
	for (size_t i = 0; i < count; i++)
		cmdrec_printf(out, " %6s %6s %6s ", "COUNT", "P99", "MAX");
	while (!out->error && (row = next_row(columns, count, op))) {
		uint64_t time_ns = cmdrec_interval_start_ns(stats, row->number);

		if (view->style->clock == CMDREC_CLOCK_WALL &&
		    strcmp(cmdrec_date_words(value, view->cap, time_ns), date))
			cmdrec_printf(out, "\n%s", cmdrec_date_words(date, view->cap, time_ns));
		cmdrec_printf(out, "\n%-12s",
			      cmdrec_time_words(value, view->cap, view->style->clock, time_ns, 3));
		for (size_t i = 0; i < count; i++)
			put_cell(out, stats, &columns[i], op, row->number);
	}
	cmdrec_puts(out, "\n\n");
}

static void put_intervals(struct cmdrec_out *out, const struct cmdrec_stats *stats,
			  enum cmdrec_op op)
{
	struct column columns[SIDE_BY_SIDE];
	size_t count = 0;

	for (size_t i = 0; i < stats->count; i++) {
		columns[count] = (struct column){ .stats = &stats->devices[i] };
		count += next_interval(&columns[count], op) != NULL;
		if (count == SIDE_BY_SIDE || (count && i + 1 == stats->count)) {
			put_table(out, stats, columns, count, op);
			count = 0;
		}
	}
}

static void put_bursts(struct cmdrec_out *out, const struct cmdrec_stats *stats)
{
	const char *title =
		"* Bursts, where the p99 is over five times what is usual for the device:\n";

	for (size_t i = 0; i < stats->count; i++) {
		const struct cmdrec_device_stats *own = &stats->devices[i];
		size_t bursts[CMDREC_OPS] = { 0 }, all[CMDREC_OPS] = { 0 };

		for (size_t j = 0; j < own->interval_count; j++) {
			all[own->intervals[j].op]++;
			bursts[own->intervals[j].op] += own->intervals[j].burst;
		}
		for (int op = 0; op < CMDREC_OPS; op++) {
			if (!bursts[op])
				continue;
			cmdrec_printf(out, "%s  %s: %s, in %zu of %zu intervals\n", title,
				      stats->labels[own->device->index], cmdrec_op_name(op),
				      bursts[op], all[op]);
			title = "";
		}
	}
	if (!*title)
		cmdrec_puts(out, "\n");
}

static uint64_t count_slower(const struct cmdrec_counts *counts, int bucket)
{
	uint64_t sum = 0;

	for (; bucket < CMDREC_TAIL_BUCKETS; bucket++)
		sum += counts->tail[bucket];
	return sum;
}

static void put_since_load(struct cmdrec_out *out, const struct cmdrec_stats *stats)
{
	cmdrec_put_moment(stats->view, out, "Since cmdrec was loaded at ",
			  stats->view->cap->info.loaded_ns);
	cmdrec_printf(out,
		      ", whatever was selected:\n  %-19s %11s %7s %7s %7s %7s %9s %7s %7s %7s\n",
		      "DEVICE", "OK", "ERROR", "TIMEOUT", "ABORTED", "OTHER", "INCIDENTS", ">=16ms",
		      ">=1.02s", ">=16.4s");
	for (size_t i = 0; i < stats->count; i++) {
		const struct cmdrec_device *device = stats->devices[i].device;
		const struct cmdrec_counts *counts = &device->info.counts;
		const __u64 *outcome = counts->outcome;

		cmdrec_printf(out, "  %-19s %11llu %7llu %7llu %7llu %7llu %9u",
			      stats->labels[device->index], outcome[CMDREC_OK],
			      outcome[CMDREC_ERROR], outcome[CMDREC_TIMEOUT],
			      outcome[CMDREC_ABORTED],
			      outcome[CMDREC_REQUEUED] + outcome[CMDREC_ABANDONED] +
				      outcome[CMDREC_UNKNOWN],
			      (unsigned int)device->info.incident.number);
		cmdrec_printf(out, " %7" PRIu64 " %7" PRIu64 " %7" PRIu64 "\n",
			      count_slower(counts, 4), count_slower(counts, 10),
			      count_slower(counts, 14));
	}
	if (stats->view->cap->info.losses[CMDREC_LOSS_DUMP])
		cmdrec_puts(out, "The dump lacks pages, so these counts are lower bounds.\n");
}

static void put_text(const struct cmdrec_stats *stats, struct cmdrec_out *out)
{
	const struct cmdrec_view *view = stats->view;

	if (view->filtered)
		cmdrec_puts(out,
			    "The input is filtered: these figures are of what was selected.\n\n");
	if (stats->interval_ns) {
		/* CMDREC_OP_OTHER comes last. */
		for (int op = 1; op <= CMDREC_OPS; op++)
			put_intervals(out, stats, op % CMDREC_OPS);
		put_bursts(out, stats);
	} else {
		for (size_t i = 0; i < stats->count; i++)
			put_device(out, stats, &stats->devices[i]);
	}
	put_since_load(out, stats);
}

static enum cmdrec_status write_stats(const struct cmdrec_view *view, struct cmdrec_out *out,
				      struct cmdrec_error *err)
{
	struct cmdrec_stats stats;
	enum cmdrec_status status = cmdrec_stats_init(&stats, view, view->style->interval_ns, err);

	if (status)
		return status;
	if (view->style->json)
		cmdrec_stats_json(&stats, out);
	else
		put_text(&stats, out);
	cmdrec_stats_deinit(&stats);
	return CMDREC_DONE;
}

const struct cmdrec_format cmdrec_format_stats = { .name = "stats", .write = write_stats };
