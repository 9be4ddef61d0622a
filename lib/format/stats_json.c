// SPDX-License-Identifier: GPL-2.0-or-later
/* The statistics as JSON: one line for each device. */
#include <inttypes.h>

#include "format/json.h"
#include "format/stats.h"

/* A writer for one value, where the commas and brackets around it are written by hand. */
#define FIRST(to) (&(struct cmdrec_json){ .out = (to) })
#define MORE(to)  (&(struct cmdrec_json){ .out = (to), .needs_comma = true })

static const char *const percentile_keys[CMDREC_PERCENTILES] = { "p50", "p90", "p99", "p999" };

static void put_figures(struct cmdrec_out *out, const struct cmdrec_figures *figures)
{
	cmdrec_printf(out, ",\"count\":%u,\"errors\":%u,\"bytes\":%" PRIu64 ",\"latency_ns\":",
		      figures->count, figures->errors, figures->bytes);
	if (!figures->timed) {
		cmdrec_puts(out, "null");
		return;
	}
	cmdrec_printf(out, "{\"min\":%" PRIu64 ",\"mean\":%" PRIu64, figures->min_ns,
		      figures->mean_ns);
	for (int i = 0; i < CMDREC_PERCENTILES; i++)
		cmdrec_printf(out, ",\"%s\":%" PRIu64, percentile_keys[i],
			      figures->percentile_ns[i]);
	cmdrec_printf(out, ",\"max\":%" PRIu64 "}", figures->max_ns);
}

static void put_histogram(struct cmdrec_out *out, const char *key, const uint32_t *counts,
			  uint64_t unit)
{
	const char *separator = "";

	cmdrec_printf(out, ",\"%s\":[", key);
	for (int i = 0; i < CMDREC_LOG2_BUCKETS; i++) {
		if (!counts[i])
			continue;
		cmdrec_printf(out, "%s{\"up_to\":%" PRIu64 ",\"count\":%u}", separator, unit << i,
			      counts[i]);
		separator = ",";
	}
	cmdrec_puts(out, "]");
}

static void put_opcodes(struct cmdrec_out *out, const struct cmdrec_device_stats *stats)
{
	cmdrec_puts(out, ",\"commands\":[");
	for (size_t i = 0; i < stats->opcode_count; i++) {
		const struct cmdrec_opcode_stats *row = &stats->opcodes[i];

		cmdrec_printf(out, "%s{\"op\":\"%s\",\"name\":", i ? "," : "",
			      cmdrec_op_name(row->op));
		cmdrec_json_text(FIRST(out), NULL, row->name);
		cmdrec_json_maybe(MORE(out), "opcode", row->opcode >= 0, row->opcode);
		put_figures(out, &row->figures);
		cmdrec_puts(out, "}");
	}
	cmdrec_puts(out, "]");
}

static void put_processes(struct cmdrec_out *out, const struct cmdrec_device_stats *stats)
{
	cmdrec_puts(out, ",\"processes\":[");
	for (size_t i = 0; i < stats->process_count; i++) {
		const struct cmdrec_process_stats *process = &stats->processes[i];

		cmdrec_puts(out, i ? ",{\"comm\":" : "{\"comm\":");
		cmdrec_json_text(FIRST(out), NULL, process->comm);
		cmdrec_json_maybe(MORE(out), "pid", process->pid, process->pid);
		cmdrec_printf(out, ",\"count\":%u,\"inferred\":%u,\"bytes\":%" PRIu64 "}",
			      process->count, process->inferred, process->bytes);
	}
	cmdrec_puts(out, "]");
}

static void put_intervals(struct cmdrec_out *out, const struct cmdrec_stats *all,
			  const struct cmdrec_device_stats *stats)
{
	cmdrec_puts(out, ",\"intervals\":[");
	for (size_t i = 0; i < stats->interval_count; i++) {
		const struct cmdrec_interval_stats *interval = &stats->intervals[i];

		cmdrec_printf(out, "%s{\"time_ns\":%" PRIu64 ",\"op\":\"%s\",\"burst\":%s",
			      i ? "," : "", cmdrec_interval_start_ns(all, interval->number),
			      cmdrec_op_name(interval->op), interval->burst ? "true" : "false");
		put_figures(out, &interval->figures);
		cmdrec_puts(out, "}");
	}
	cmdrec_puts(out, "]");
}

static void put_since_load(struct cmdrec_out *out, const struct cmdrec_device_info *info)
{
	cmdrec_printf(out, ",\"since_load\":{\"incidents\":%u,\"outcomes\":",
		      (unsigned int)info->incident.number);
	for (int i = 0; i < CMDREC_IN_FLIGHT; i++)
		cmdrec_printf(out, "%s\"%s\":%llu", i ? "," : "{", cmdrec_outcome_name(i),
			      info->counts.outcome[i]);
	cmdrec_puts(out, "},\"tail\":");
	for (int i = 0; i < CMDREC_TAIL_BUCKETS; i++)
		cmdrec_printf(out, "%s%llu", i ? "," : "[", info->counts.tail[i]);
	cmdrec_puts(out, "]}");
}

static void put_device(struct cmdrec_out *out, const struct cmdrec_stats *all,
		       const struct cmdrec_device_stats *stats)
{
	bool known = stats->since_ns <= stats->until_ns;

	cmdrec_json_open(FIRST(out), NULL, "stats");
	cmdrec_json_string(MORE(out), "device", stats->device->name);
	cmdrec_json_string(MORE(out), "path", stats->device->path);
	cmdrec_json_number(MORE(out), "device_id", stats->device->info.id);
	cmdrec_json_bool(MORE(out), "filtered", all->view->filtered);
	cmdrec_json_maybe(MORE(out), "since_ns", known, stats->since_ns);
	cmdrec_json_maybe(MORE(out), "until_ns", known, stats->until_ns);
	put_figures(out, &stats->all);
	for (int i = 0; i < CMDREC_OUTCOMES; i++)
		cmdrec_printf(out, "%s\"%s\":%u", i ? "," : ",\"outcomes\":{",
			      cmdrec_outcome_name(i), stats->outcome[i]);
	cmdrec_printf(out, "},\"queue_depth\":{\"mean\":%.2f,\"max\":%u}", stats->mean_depth,
		      stats->max_depth);
	put_histogram(out, "latencies", stats->latencies, 1000);
	put_histogram(out, "sizes", stats->sizes, 1);
	put_opcodes(out, stats);
	put_processes(out, stats);
	put_intervals(out, all, stats);
	put_since_load(out, &stats->device->info);
	cmdrec_json_end_line(MORE(out));
}

void cmdrec_stats_json(const struct cmdrec_stats *stats, struct cmdrec_out *out)
{
	for (size_t i = 0; i < stats->count && !out->error; i++)
		put_device(out, stats, &stats->devices[i]);
}
