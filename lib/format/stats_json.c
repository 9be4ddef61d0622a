// SPDX-License-Identifier: GPL-2.0-or-later
/* The statistics as JSON: one line for each device. */
#include "format/json.h"

static void put_spread(struct cmdrec_json *json, const char *key,
		       const struct cmdrec_spread *spread)
{
	static const char *const percentiles[CMDREC_PERCENTILES] = { "p50", "p90", "p99", "p999" };

	if (!cmdrec_json_maybe_object(json, key, spread->count))
		return;
	cmdrec_json_number(json, "min", spread->min_ns);
	cmdrec_json_number(json, "mean", spread->mean_ns);
	for (int i = 0; i < CMDREC_PERCENTILES; i++)
		cmdrec_json_number(json, percentiles[i], spread->percentile_ns[i]);
	cmdrec_json_number(json, "max", spread->max_ns);
	cmdrec_json_end(json);
}

static void put_figures(struct cmdrec_json *json, const struct cmdrec_figures *figures)
{
	cmdrec_json_number(json, "count", figures->count);
	cmdrec_json_number(json, "errors", figures->errors);
	cmdrec_json_number(json, "bytes", figures->bytes);
	put_spread(json, "latency_ns", &figures->latency);
	put_spread(json, "wait_ns", &figures->wait);
}

static void put_histogram(struct cmdrec_json *json, const char *key, const uint32_t *counts,
			  uint64_t unit)
{
	cmdrec_json_array(json, key);
	for (int i = 0; i < CMDREC_LOG2_BUCKETS; i++) {
		if (!counts[i])
			continue;
		cmdrec_json_object(json, NULL);
		cmdrec_json_number(json, "up_to", unit << i);
		cmdrec_json_number(json, "count", counts[i]);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_opcodes(struct cmdrec_json *json, const struct cmdrec_device_stats *stats)
{
	cmdrec_json_array(json, "commands");
	for (size_t i = 0; i < stats->opcode_count; i++) {
		const struct cmdrec_opcode_stats *row = &stats->opcodes[i];

		cmdrec_json_object(json, NULL);
		cmdrec_json_text(json, "op", cmdrec_op_name(row->op));
		cmdrec_json_text(json, "name", row->name);
		cmdrec_json_maybe(json, "opcode", row->opcode >= 0, row->opcode);
		put_figures(json, &row->figures);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_processes(struct cmdrec_json *json, const struct cmdrec_device_stats *stats)
{
	cmdrec_json_array(json, "processes");
	for (size_t i = 0; i < stats->process_count; i++) {
		const struct cmdrec_process_stats *process = &stats->processes[i];

		cmdrec_json_object(json, NULL);
		cmdrec_json_text(json, "comm", process->comm);
		cmdrec_json_maybe(json, "pid", process->pid, process->pid);
		cmdrec_json_number(json, "count", process->count);
		cmdrec_json_number(json, "inferred", process->inferred);
		cmdrec_json_number(json, "bytes", process->bytes);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_intervals(struct cmdrec_json *json, const struct cmdrec_stats *all,
			  const struct cmdrec_device_stats *stats)
{
	cmdrec_json_array(json, "intervals");
	for (size_t i = 0; i < stats->interval_count; i++) {
		const struct cmdrec_interval_stats *interval = &stats->intervals[i];

		cmdrec_json_object(json, NULL);
		cmdrec_json_number(json, "time_ns",
				   cmdrec_interval_start_ns(all, interval->number));
		cmdrec_json_text(json, "op", cmdrec_op_name(interval->op));
		cmdrec_json_bool(json, "burst", interval->burst);
		put_figures(json, &interval->figures);
		cmdrec_json_end(json);
	}
	cmdrec_json_end(json);
}

static void put_device(struct cmdrec_json *json, const struct cmdrec_stats *all,
		       const struct cmdrec_device_stats *stats)
{
	bool known = stats->since_ns <= stats->until_ns;

	cmdrec_json_open(json, NULL, "stats");
	cmdrec_json_string(json, "device", stats->device->name);
	cmdrec_json_string(json, "path", stats->device->path);
	cmdrec_json_number(json, "device_id", stats->device->info.id);
	cmdrec_json_bool(json, "filtered", all->view->filtered);
	cmdrec_json_maybe(json, "since_ns", known, stats->since_ns);
	cmdrec_json_maybe(json, "until_ns", known, stats->until_ns);
	put_figures(json, &stats->all);
	cmdrec_json_outcomes(json, "outcomes", stats->outcome);
	cmdrec_json_object(json, "queue_depth");
	cmdrec_printf(cmdrec_json_key(json, "mean"), "%.2f", stats->mean_depth);
	cmdrec_json_number(json, "max", stats->max_depth);
	cmdrec_json_end(json);
	put_histogram(json, "latencies", stats->latencies, 1000);
	put_histogram(json, "sizes", stats->sizes, 1);
	put_opcodes(json, stats);
	put_processes(json, stats);
	put_intervals(json, all, stats);
	cmdrec_json_object(json, "since_load");
	cmdrec_json_number(json, "incidents", stats->device->info.incident.number);
	cmdrec_json_counts(json, "outcomes", &stats->device->info.counts);
	cmdrec_json_end(json);
	cmdrec_json_end_line(json);
}

void cmdrec_stats_json(const struct cmdrec_stats *stats, struct cmdrec_out *out)
{
	for (size_t i = 0; i < stats->count && !out->error; i++)
		put_device(&(struct cmdrec_json){ .out = out }, stats, &stats->devices[i]);
}
