// SPDX-License-Identifier: GPL-2.0-or-later
/* Figures of the original pattern, and the table that sets the replay's beside them. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "replay.h"

size_t cmdrec_count_requests(const struct cmdrec_pattern *pattern, enum cmdrec_op op)
{
	size_t count = 0;

	for (size_t i = 0; i < pattern->count; i++) {
		if (pattern->steps[i].op != op)
			continue;
		if (op == CMDREC_OP_READ || op == CMDREC_OP_WRITE)
			count += howmany(pattern->steps[i].bytes, CMDREC_PIECE_MAX);
		else
			count++;
	}
	return count;
}

unsigned int cmdrec_typical_depth(const struct cmdrec_pattern *pattern)
{
	size_t issued_at[CMDREC_REPLAY_DEPTH_MAX + 1] = { 0 };
	uint64_t ends[CMDREC_REPLAY_DEPTH_MAX];
	unsigned int depth = 0;

	for (size_t i = 0; i < pattern->count; i++) {
		const struct cmdrec_step *step = &pattern->steps[i];

		for (unsigned int at = depth; at--;) {
			if (ends[at] <= step->time_ns)
				ends[at] = ends[--depth];
		}
		if (depth < CMDREC_REPLAY_DEPTH_MAX)
			ends[depth++] = step->time_ns + step->latency_ns;
		issued_at[depth]++;
	}
	depth = 1;
	for (size_t seen = issued_at[1]; 2 * seen < pattern->count;)
		seen += issued_at[++depth];
	return depth;
}

static int compare_ns(const void *left, const void *right)
{
	return cmdrec_order(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void put_row(struct cmdrec_out *out, enum cmdrec_op op, const char *which, size_t sent,
		    struct cmdrec_latencies *latencies)
{
	static const unsigned int percents[] = { 50, 90, 99, 100 };
	char words[CMDREC_VALUE_MAX];

	qsort(latencies->ns, latencies->count, sizeof(*latencies->ns), compare_ns);
	cmdrec_printf(out, "%-8s %-9s %9zu %8zu", cmdrec_op_name(op), which, sent,
		      latencies->count);
	for (size_t i = 0; i < sizeof(percents) / sizeof(*percents); i++) {
		size_t rank = howmany(latencies->count * percents[i], 100);

		cmdrec_printf(out, " %8s",
			      rank ? cmdrec_duration_words(words, latencies->ns[rank - 1]) : "-");
	}
	cmdrec_puts(out, "\n");
}

static void compare_op(struct cmdrec_replay *replay, enum cmdrec_op op,
		       struct cmdrec_latencies original, struct cmdrec_out *out)
{
	const struct cmdrec_pattern *pattern = &replay->pattern;
	size_t sent = 0, pieces = cmdrec_count_requests(pattern, op);

	if (!pieces)
		return;
	for (size_t i = 0; i < pattern->count; i++) {
		const struct cmdrec_step *step = &pattern->steps[i];

		if (step->op != op)
			continue;
		sent++;
		if (step->outcome == CMDREC_OK && step->latency_ns)
			original.ns[original.count++] = step->latency_ns;
	}
	put_row(out, op, "original", sent, &original);
	put_row(out, op, "replay", pieces, &replay->measured[op]);
}

static void put_remarks(const struct cmdrec_replay *replay, struct cmdrec_out *out)
{
	char words[CMDREC_VALUE_MAX];
	size_t failures = 0;

	for (size_t i = 0; i < replay->pattern.count; i++)
		failures += replay->pattern.steps[i].outcome != CMDREC_OK;
	cmdrec_printf(out, "\nAttempts not ok in the original: %zu. ", failures);
	cmdrec_printf(out, "Requests failed in the replay: %" PRIu64 ".\n", replay->failures);
	cmdrec_printf(out, "It took %s in all. ", cmdrec_duration_words(words, replay->took_ns));
	cmdrec_puts(out, "fio's latencies include the path through the kernel.\n");
	if (replay->depth == 1 || replay->fast)
		return;
	cmdrec_puts(out, "Here they are only upper bounds, since fio does not look for\n");
	cmdrec_puts(out, "completions during a pause. For exact ones, use --fast or --depth 1.\n");
}

enum cmdrec_status cmdrec_replay_compare(struct cmdrec_replay *replay, struct cmdrec_out *out,
					 struct cmdrec_error *err)
{
	struct cmdrec_latencies original = { .ns = calloc(replay->pattern.count,
							  sizeof(uint64_t)) };

	if (!original.ns)
		return cmdrec_fail(err, CMDREC_FAILED, "out of memory");
	cmdrec_printf(out, "\n%-18s %9s %8s %8s %8s %8s %8s\n", "", "COMMANDS", "TIMED", "P50",
		      "P90", "P99", "MAX");
	compare_op(replay, CMDREC_OP_READ, original, out);
	compare_op(replay, CMDREC_OP_WRITE, original, out);
	compare_op(replay, CMDREC_OP_DISCARD, original, out);
	free(original.ns);
	put_remarks(replay, out);
	return CMDREC_DONE;
}
