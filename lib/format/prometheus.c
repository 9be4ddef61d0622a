// SPDX-License-Identifier: GPL-2.0-or-later
/* The counts since load, in Prometheus's text format. The brief file holds all that it needs. */
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/triage.h"
#include "capture/label.h"
#include "format/format.h"
#include "util/map.h"

struct in_flight {
	uint64_t count, stuck, oldest_ns;
	const struct cmdrec_record *stall;
};

struct metrics {
	const struct cmdrec_view *view;
	struct cmdrec_out *out;
	struct in_flight *in_flight;  /* by device index */
	struct cmdrec_map used_ports; /* the ATA ports that have had a drive */
	/* What is being written. */
	const char *name;
	const struct cmdrec_device *device;
};

/* A newline would need an escape too, but the strings of a device have none. */
static void put_label(struct cmdrec_out *out, const char *opening, const char *value)
{
	cmdrec_printf(out, "%s=\"", opening);
	for (; *value; value++) {
		if (*value == '"' || *value == '\\')
			cmdrec_puts(out, "\\");
		cmdrec_put(out, value, 1);
	}
	cmdrec_puts(out, "\"");
}

/* The id keeps the series of a reused name apart. The braces are left open. */
static void open_series(const struct metrics *m, const char *suffix)
{
	cmdrec_printf(m->out, "cmdrec_%s%s", m->name, suffix);
	put_label(m->out, "{device", m->device->name);
	put_label(m->out, ",path", m->device->path);
	cmdrec_printf(m->out, ",id=\"%u\"", m->device->info.id);
}

static void put_value(const struct metrics *m, const char *suffix, uint64_t value)
{
	open_series(m, suffix);
	cmdrec_printf(m->out, "} %" PRIu64 "\n", value);
}

static void put_seconds(struct cmdrec_out *out, const char *before, uint64_t ns)
{
	cmdrec_printf(out, "%s%" PRIu64 ".%03" PRIu64 "\n", before, ns / 1000000000,
		      ns / 1000000 % 1000);
}

static void put_info(const struct metrics *m)
{
	open_series(m, "");
	put_label(m->out, ",model", m->device->model);
	put_label(m->out, ",firmware", m->device->revision);
	put_label(m->out, ",serial", m->device->serial);
	put_label(m->out, ",wwid", m->device->wwid);
	put_label(m->out, ",host", m->device->host);
	cmdrec_puts(m->out, "} 1\n");
}

static void put_present(const struct metrics *m)
{
	put_value(m, "", !m->device->info.removed_ns);
}

static void put_commands(const struct metrics *m)
{
	for (int outcome = 0; outcome < CMDREC_IN_FLIGHT; outcome++) {
		open_series(m, "");
		cmdrec_printf(m->out, ",outcome=\"%s\"} %llu\n", cmdrec_outcome_name(outcome),
			      m->device->info.counts.outcome[outcome]);
	}
}

/* Release 1.0 did not count these. */
static void put_errors(const struct metrics *m)
{
	static const char *const names[CMDREC_ERROR_CLASSES] = {
		[CMDREC_ERROR_OTHER] = "other",	      [CMDREC_ERROR_MEDIUM] = "medium",
		[CMDREC_ERROR_HARDWARE] = "hardware", [CMDREC_ERROR_TRANSPORT] = "transport",
		[CMDREC_ERROR_TIMEOUT] = "timeout",   [CMDREC_ERROR_ABORTED] = "aborted",
	};
	/* Of a device whose requests are not recorded, only the errno of an error is known. */
	int classes = m->device->info.flags & CMDREC_DEV_UNRECORDED ? 1 : CMDREC_ERROR_CLASSES;

	for (int i = 0; m->view->cap->info.block && i < classes; i++) {
		open_series(m, "");
		cmdrec_printf(m->out, ",class=\"%s\"} %u\n", names[i], m->device->info.errors[i]);
	}
}

/* The module keeps no sum of latencies, so there is no _sum. */
static void put_latency(const struct metrics *m)
{
	const struct cmdrec_counts *counts = &m->device->info.counts;
	uint64_t total = 0, above = 0;

	/* What was abandoned, or not seen to end, has no latency and would pass for fast. */
	for (int outcome = 0; outcome <= CMDREC_REQUEUED; outcome++)
		total += counts->outcome[outcome];
	for (int i = 0; i < CMDREC_TAIL_BUCKETS; i++)
		above += counts->tail[i];
	total = MAX(total, above); /* the counters are not all read at one instant */
	for (int i = 0; i < CMDREC_TAIL_BUCKETS; i++) {
		open_series(m, "_bucket");
		cmdrec_printf(m->out, ",le=\"%u.%03u\"} %" PRIu64 "\n", (1U << i) / 1000,
			      (1U << i) % 1000, total - above);
		above -= counts->tail[i];
	}
	open_series(m, "_bucket");
	cmdrec_printf(m->out, ",le=\"+Inf\"} %" PRIu64 "\n", total);
	put_value(m, "_count", total);
}

static void put_incidents(const struct metrics *m)
{
	put_value(m, "", m->device->info.incident.number);
}

static void put_last_incident(const struct metrics *m)
{
	if (!m->device->info.incident.number)
		return;
	open_series(m, "");
	put_seconds(m->out, "} ", cmdrec_wall_ns(m->view->cap, cmdrec_last_bad_ns(m->device)));
}

static void put_in_flight(const struct metrics *m)
{
	put_value(m, "", m->in_flight[m->device->index].count);
}

static void put_stuck(const struct metrics *m)
{
	put_value(m, "", m->in_flight[m->device->index].stuck);
}

static void put_oldest(const struct metrics *m)
{
	open_series(m, "");
	put_seconds(m->out, "} ", m->in_flight[m->device->index].oldest_ns);
}

static void put_stalled(const struct metrics *m)
{
	put_value(m, "", !!m->in_flight[m->device->index].stall);
}

static void put_stall_age(const struct metrics *m)
{
	const struct cmdrec_record *stall = m->in_flight[m->device->index].stall;

	if (!stall)
		return;
	open_series(m, "");
	put_label(m->out, ",reason", cmdrec_reason_name(stall->event.reason) ?: "unknown");
	put_seconds(m->out, "} ", cmdrec_stall_ns(stall));
}

static void put_watched(const struct metrics *m)
{
	put_value(m, "", cmdrec_is_fully_watched(m->view->cap, m->device));
}

enum scope {
	ANY,
	RECORDED, /* only for a device whose requests are recorded */
	STALLS,	  /* only if the module looks for them: a 0 would say that there is none */
};

static const struct {
	const char *name, *type, *help;
	void (*put)(const struct metrics *m);
	enum scope scope;
} families[] = {
	{ "device_info", "gauge", "What the device is.", put_info, ANY },
	{ "device_present", "gauge", "0 once the device has been removed.", put_present, ANY },
	{ "device_watched", "gauge", "0 if trouble on it could go unseen.", put_watched, ANY },
	{ "commands_total", "counter", "Attempts that have ended, by outcome.", put_commands,
	  RECORDED },
	{ "command_duration_seconds", "histogram", "From issue to completion.", put_latency,
	  RECORDED },
	{ "errors_total", "counter", "Attempts that failed, and not harmlessly, by class.",
	  put_errors, ANY },
	{ "incidents_total", "counter", "Bursts of failures, slow commands, stalls and recovery.",
	  put_incidents, ANY },
	{ "last_incident_timestamp_seconds", "gauge", "When the latest bad record ended.",
	  put_last_incident, ANY },
	{ "in_flight_commands", "gauge", "Commands issued and not finished.", put_in_flight,
	  RECORDED },
	{ "stuck_commands", "gauge", "Commands in flight that are slow or timed out.", put_stuck,
	  RECORDED },
	{ "oldest_in_flight_seconds", "gauge", "The age of the oldest command in flight, or 0.",
	  put_oldest, RECORDED },
	{ "stalled", "gauge", "1 while I/O waits on it and makes no progress.", put_stalled,
	  STALLS },
	{ "stall_seconds", "gauge", "The age of that stall, with its reason.", put_stall_age,
	  STALLS },
};

static void put_family(struct cmdrec_out *out, const char *name, const char *type, const char *help)
{
	cmdrec_printf(out, "# HELP cmdrec_%s %s\n# TYPE cmdrec_%s %s\n", name, help, name, type);
}

static void put_recorder(struct cmdrec_out *out, const struct cmdrec_capture *cap)
{
	size_t missing = 0;

	put_family(out, "recording", "gauge", "1 while recording is on.");
	cmdrec_printf(out, "cmdrec_recording %d\n", cap->info.started_ns && !cap->info.stopped_ns);
	for (size_t i = 0; i < cap->hook_count; i++)
		missing += cap->hooks[i].state == CMDREC_HOOK_MISSING;
	put_family(out, "missing_hooks", "gauge", "Hooks that could not attach.");
	cmdrec_printf(out, "cmdrec_missing_hooks %zu\n", missing);
	put_family(out, "lacking", "gauge", "1 while the recorder goes without it.");
	cmdrec_printf(out, "cmdrec_lacking{what=\"required_hook\"} %d\n",
		      cmdrec_lacks_required_hook(cap));
	cmdrec_printf(out, "cmdrec_lacking{what=\"cpu_ring\"} %d\n",
		      !!(cap->info.flags & CMDREC_INFO_NO_CPU_RING));
	cmdrec_printf(out, "cmdrec_lacking{what=\"stacks\"} %d\n",
		      !!(cap->info.flags & CMDREC_INFO_NO_STACKS));
	put_family(out, "losses_total", "counter", "What could not be recorded, by kind.");
	for (int i = 0; i < CMDREC_LOSSES; i++)
		cmdrec_printf(out, "cmdrec_losses_total{kind=\"%s\"} %llu\n",
			      cmdrec_loss_class(i)->name, cap->info.losses[i]);
}

static void count_in_flight(struct metrics *m)
{
	const struct cmdrec_capture *cap = m->view->cap;
	struct cmdrec_item item;

	for (size_t i = 0; i < cap->count; i++) {
		struct in_flight *own;

		cmdrec_decode(cap, i, &item);
		if (!item.device || item.outcome != CMDREC_IN_FLIGHT)
			continue;
		own = &m->in_flight[item.device->index];
		if (cmdrec_is_event(item.rec, CMDREC_EV_STALL))
			own->stall = item.rec;
		if (item.is_event)
			continue;
		own->count++;
		own->stuck += item.bad;
		own->oldest_ns = MAX(own->oldest_ns, item.latency_ns);
	}
}

/* A disk of any kind, as opposed to a controller, a port or an empty address. */
static bool holds_data(const struct cmdrec_device *device)
{
	return cmdrec_is_drive(device) || device->info.flags & CMDREC_DEV_UNRECORDED;
}

static void put_waits(const struct metrics *m)
{
	const struct cmdrec_capture *cap = m->view->cap;
	uint64_t waiting = 0, unwatched = cap->info.losses[CMDREC_LOSS_DISK];

	for (size_t i = 0; i < cap->waiter_count; i++)
		waiting += !cap->waiters[i].info.until_ns;
	for (size_t i = 0; i < cap->device_count; i++) {
		const struct cmdrec_device *device = cap->devices[i];

		unwatched += m->view->device_selected[i] && !device->unlisted &&
			     !device->info.removed_ns && holds_data(device) &&
			     !cmdrec_is_fully_watched(cap, device);
	}
	put_family(m->out, "waiting_tasks", "gauge", "Tasks that have slept on I/O for stall_ms.");
	if (cap->info.stall_ms)
		cmdrec_printf(m->out, "cmdrec_waiting_tasks %" PRIu64 "\n", waiting);
	put_family(m->out, "unwatched_disks", "gauge", "Disks on which trouble could go unseen.");
	if (cap->info.block)
		cmdrec_printf(m->out, "cmdrec_unwatched_disks %" PRIu64 "\n", unwatched);
}

/* Most of a machine's ATA ports are empty, and their series would outnumber the drives'. */
static bool find_used_ports(struct metrics *m)
{
	const struct cmdrec_capture *cap = m->view->cap;

	for (size_t i = 0; i < cap->device_count; i++) {
		uint32_t port = cap->devices[i]->info.ata_port;

		if (port && cmdrec_is_drive(cap->devices[i]) &&
		    !cmdrec_map_get(&m->used_ports, port) &&
		    !cmdrec_map_add(&m->used_ports, port, 1))
			return false;
	}
	return true;
}

static bool has_series(const struct metrics *m, enum scope scope)
{
	const struct cmdrec_device *device = m->device;

	if (!m->view->device_selected[device->index] || device->unlisted)
		return false;
	if (cmdrec_class_of(&device->info)->is_port && !device->info.incident.number &&
	    !cmdrec_map_get(&m->used_ports, device->info.ata_port))
		return false;
	if (scope == STALLS)
		return m->in_flight[device->index].stall ||
		       (m->view->cap->info.stall_ms && device->watched && holds_data(device));
	return scope == ANY || !(device->info.flags & CMDREC_DEV_UNRECORDED);
}

static void put_devices(struct metrics *m)
{
	const struct cmdrec_capture *cap = m->view->cap;

	for (size_t i = 0; i < sizeof(families) / sizeof(*families); i++) {
		m->name = families[i].name;
		put_family(m->out, m->name, families[i].type, families[i].help);
		for (size_t j = 0; j < cap->device_count; j++) {
			m->device = cap->devices[j];
			if (has_series(m, families[i].scope))
				families[i].put(m);
		}
	}
}

static enum cmdrec_status write_metrics(const struct cmdrec_view *view, struct cmdrec_out *out,
					struct cmdrec_error *err)
{
	const struct cmdrec_capture *cap = view->cap;
	struct metrics m = { .view = view, .out = out };
	bool ok;

	m.in_flight = calloc(cap->device_count + 1, sizeof(*m.in_flight));
	ok = m.in_flight && find_used_ports(&m);
	if (ok) {
		count_in_flight(&m);
		put_recorder(out, cap);
		put_waits(&m);
		put_devices(&m);
	}
	free(m.used_ports.slots);
	free(m.in_flight);
	return ok ? CMDREC_DONE : cmdrec_fail(err, CMDREC_FAILED, "out of memory for the metrics");
}

const struct cmdrec_format cmdrec_format_prometheus = {
	.name = "prometheus",
	.write = write_metrics,
};
