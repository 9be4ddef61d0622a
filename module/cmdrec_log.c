// SPDX-License-Identifier: GPL-2.0-or-later
/* Putting a record in words, for the kernel's log. None of this takes a lock of cmdrec's. */
#include <linux/ratelimit.h>

#include "device/cmdrec_device.h"

static const char *const outcome_names[] = {
	[CMDREC_OK] = "slow",		[CMDREC_ERROR] = "error",
	[CMDREC_TIMEOUT] = "timeout",	[CMDREC_ABORTED] = "aborted",
	[CMDREC_REQUEUED] = "requeued", [CMDREC_ABANDONED] = "abandoned",
	[CMDREC_UNKNOWN] = "unknown",	[CMDREC_IN_FLIGHT] = "in flight",
};

static const char *const stall_reasons[CMDREC_REASONS] = {
	[CMDREC_REASON_BLOCKED] = "blocked",
	[CMDREC_REASON_NO_PATH] = "no path",
	[CMDREC_REASON_SUSPENDED] = "suspended",
	[CMDREC_REASON_FROZEN] = "frozen",
	[CMDREC_REASON_BUSY] = "busy",
	[CMDREC_REASON_RECONNECTING] = "reconnecting",
	[CMDREC_REASON_RECOVERY] = "in recovery",
	[CMDREC_REASON_UNANSWERED] = "no answer",
};

void cmdrec_line_add(struct cmdrec_line *line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	line->length += vscnprintf(line->text + line->length, sizeof(line->text) - line->length,
				   format, args);
	va_end(args);
}

static void add_seconds_since(struct cmdrec_line *line, u64 time_ns)
{
	u64 ms = (u64)max_t(s64, cmdrec_now() - time_ns, 0) / NSEC_PER_MSEC;

	cmdrec_line_add(line, " %llu.%03llu s", ms / MSEC_PER_SEC, ms % MSEC_PER_SEC);
}

static void add_event(struct cmdrec_line *line, const struct cmdrec_record *rec, bool in_flight)
{
	const struct cmdrec_event *event = &rec->event;
	const char *reason = stall_reasons[event->reason % CMDREC_REASONS];

	if (event->type == CMDREC_EV_IO_ERROR) {
		cmdrec_line_add(line, " I/O error at sector %llu, errno %u", event->io_error.sector,
				rec->error);
		return;
	}
	if (event->type == CMDREC_EV_STALL)
		cmdrec_line_add(line, " I/O stalled (%s)", reason ?: "reason unknown");
	else if (event->type == CMDREC_EV_CONNECTION_LOST)
		cmdrec_line_add(line, " connection lost");
	else
		cmdrec_line_add(line, " an abort or a reset");
	if (in_flight)
		cmdrec_line_add(line, ": not over");
}

static void add_command(struct cmdrec_line *line, const struct cmdrec_descriptor *dev,
			const struct cmdrec_record *rec, bool in_flight)
{
	bool has_command = rec->kind != CMDREC_KIND_REQUEST;

	if (has_command)
		dev->protocol->print_command(line, rec);
	else
		cmdrec_line_add(line, " request for %llu+%u", rec->extent.lba, rec->extent.blocks);
	if (rec->comm[0])
		cmdrec_line_add(line, " by %*pE[%u]%s", (int)strnlen(rec->comm, sizeof(rec->comm)),
				rec->comm, rec->pid,
				rec->flags & CMDREC_F_TASK_INFERRED ? "?" : "");

	cmdrec_line_add(line, ": %s",
			outcome_names[in_flight ? CMDREC_IN_FLIGHT :
						  rec->outcome % CMDREC_OUTCOMES]);
	if (!in_flight && has_command)
		dev->protocol->print_status(line, rec);
	if (!in_flight && rec->error)
		cmdrec_line_add(line, ", errno %u", rec->error);
}

static void start_line(struct cmdrec_line *line, const struct cmdrec_descriptor *dev)
{
	char label[CMDREC_LABEL_MAX];

	line->length = 0;
	cmdrec_line_add(line, "%s:", cmdrec_device_label(dev, label));
}

void cmdrec_line_of_record(struct cmdrec_line *line, const struct cmdrec_descriptor *dev,
			   const struct cmdrec_record *rec, bool in_flight)
{
	start_line(line, dev);
	add_seconds_since(line, rec->time_ns);
	cmdrec_line_add(line, " ago");
	if (rec->kind == CMDREC_KIND_EVENT)
		add_event(line, rec, in_flight);
	else
		add_command(line, dev, rec, in_flight);
}

/* A console that is booted with "quiet" shows errors, and nothing milder. */
static void print(const struct cmdrec_line *line)
{
	static DEFINE_RATELIMIT_STATE(limit, 60 * HZ, 20);

	if (READ_ONCE(cmdrec_use_log) && ___ratelimit(&limit, "cmdrec"))
		pr_err("%s\n", line->text);
}

/* @rec is a stall, or a command that is stuck. */
void cmdrec_log_begins(const struct cmdrec_descriptor *dev, const struct cmdrec_record *rec)
{
	struct cmdrec_line line;

	start_line(&line, dev);
	if (rec->kind == CMDREC_KIND_EVENT) {
		add_event(&line, rec, false);
	} else {
		cmdrec_line_add(&line, " command stuck,");
		add_command(&line, dev, rec, true);
	}
	cmdrec_line_add(&line, " for");
	add_seconds_since(&line, rec->time_ns);
	print(&line);
}

void cmdrec_log_ends(const struct cmdrec_descriptor *dev, const char *what, u64 since_ns)
{
	struct cmdrec_line line;

	start_line(&line, dev);
	cmdrec_line_add(&line, " %s ended after", what);
	add_seconds_since(&line, since_ns);
	print(&line);
}
