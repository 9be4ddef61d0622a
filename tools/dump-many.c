// SPDX-License-Identifier: GPL-2.0-or-later
/* Writes several inputs, one boot after another, and makes one exit status of them all. */
#include <string.h>

#include "format/summary.h"
#include "inputs.h"

struct tour {
	const struct cmdrec_options *given;
	struct cmdrec_options opts; /* for the present boot */
	struct cmdrec_inputs *inputs;
	struct cmdrec_output output;
	struct cmdrec_error *err;
	enum cmdrec_status status;
	size_t written;			/* boots */
	bool found[CMDREC_REPEATS_MAX]; /* for each name of -d */
	/* A boot that is not being written, or not yet: see visit(). */
	struct cmdrec_capture *held;
	bool held_is_chosen;
};

/* What keeps this run to one boot, or NULL. */
static const char *why_one_boot(const struct cmdrec_options *opts)
{
	if (opts->query.incident.number)
		return "an incident's id names it only within one";
	if (opts->log_file && !strcmp(opts->log_file, "-"))
		return "a log on standard input can be read for only one";
	return cmdrec_holds_one_boot(opts->format) ? "this format holds only one" : NULL;
}

static bool has_failed(const struct tour *tour)
{
	return tour->status == CMDREC_FAILED || tour->status == CMDREC_USAGE ||
	       tour->inputs->status;
}

static void note_status(struct tour *tour, enum cmdrec_status status)
{
	static const int weights[] = { [CMDREC_DAMAGED] = 1,
				       [CMDREC_UNSURE] = 2,
				       [CMDREC_TROUBLE] = 3,
				       [CMDREC_USAGE] = 4,
				       [CMDREC_FAILED] = 5 };

	if (weights[status] > weights[tour->status])
		tour->status = status;
}

/* Leaves in .opts those names of -d that @cap knows. Returns whether -d wants anything of it. */
static bool narrow_devices(struct tour *tour, const struct cmdrec_capture *cap)
{
	const struct cmdrec_list *given = &tour->given->query.devices;
	struct cmdrec_list *known = &tour->opts.query.devices;
	struct cmdrec_error unused;

	known->count = 0;
	for (size_t i = 0; i < given->count; i++) {
		if (!cmdrec_device_exists(cap, given->arg[i], &unused))
			continue;
		known->arg[known->count++] = given->arg[i];
		tour->found[i] = true;
	}
	return known->count || !given->count;
}

static void write_boot(struct tour *tour, struct cmdrec_capture *cap)
{
	struct cmdrec_error why;

	tour->opts.style.boot_number = tour->written++;
	note_status(tour, cmdrec_run(&tour->opts, cap, &tour->output.out, tour->err));
	if (has_failed(tour))
		return;
	cmdrec_warn_of_log(&tour->opts, cap);
	if (tour->written == 1)
		cmdrec_warn_of_controller(&tour->opts, cap);
	if (cmdrec_times_miss(&tour->opts.query, cap, &why))
		cmdrec_warn(&why);
}

static void hold(struct tour *tour, struct cmdrec_capture *cap, bool chosen)
{
	cmdrec_capture_free(tour->held);
	tour->held = cap;
	tour->held_is_chosen = chosen;
}

/*
 * Takes over @cap. A boot is chosen unless it lacks the devices or the times that were asked for.
 * Where there can be only one, it is held until that is sure. So is a boot that only misses the
 * times, in case all do: they then get the answer that one capture would give.
 */
static void visit(struct tour *tour, struct cmdrec_capture *cap)
{
	const char *one_boot = why_one_boot(tour->given);
	bool has_devices = narrow_devices(tour, cap);
	struct cmdrec_error unused;
	bool chosen = has_devices && !cmdrec_times_miss(&tour->opts.query, cap, &unused);

	if (chosen && !one_boot) {
		hold(tour, NULL, false);
		write_boot(tour, cap);
	} else if (chosen && tour->held_is_chosen) {
		tour->status = cmdrec_fail(
			tour->err, CMDREC_USAGE,
			"the inputs are of several boots, and %s; choose one with -d, --since or "
			"--until, or name only its files",
			one_boot);
	} else if (has_devices && !tour->written && !tour->held_is_chosen) {
		hold(tour, cap, chosen);
		return;
	}
	cmdrec_capture_free(cap);
}

/* So that --since 1d and --until 03:00 mean the same in every boot. */
static void share_clock(struct cmdrec_query *query, const struct cmdrec_inputs *inputs)
{
	const struct cmdrec_input *list = inputs->list.data;

	query->earliest_wall_ns = UINT64_MAX;
	for (size_t i = 0; i < inputs->list.count; i++) {
		uint64_t loaded_ns = list[i].wall_ns - list[i].time_ns + list[i].loaded_ns;

		query->earliest_wall_ns = MIN(query->earliest_wall_ns, loaded_ns);
		query->latest_wall_ns = MAX(query->latest_wall_ns, list[i].wall_ns);
	}
}

static void write_boots(struct tour *tour)
{
	const struct cmdrec_list *names = &tour->given->query.devices;
	bool any = false;

	share_clock(&tour->opts.query, tour->inputs);
	tour->opts.style.several_boots = !why_one_boot(tour->given);
	for (size_t next = 0; next < tour->inputs->list.count && !has_failed(tour);) {
		struct cmdrec_capture *cap = cmdrec_inputs_read_boot(tour->inputs, &next);

		any |= cap != NULL;
		if (cap)
			visit(tour, cap);
	}
	for (size_t i = 0; any && i < names->count && !has_failed(tour); i++)
		if (!tour->found[i])
			tour->status = cmdrec_fail(
				tour->err, CMDREC_USAGE,
				"unknown device '%.128s': no input has it; --devices lists theirs",
				names->arg[i]);
	if (tour->held && !has_failed(tour)) {
		narrow_devices(tour, tour->held);
		write_boot(tour, tour->held);
	}
	hold(tour, NULL, false);
}

/* Drives must be told apart before their serials go, so the summary does its own redaction. */
static void summarise_boots(struct tour *tour)
{
	struct cmdrec_summary summary = { .redact = tour->opts.query.redact };

	tour->opts.query.redact = 0;
	tour->opts.style.summary = &summary;
	write_boots(tour);
	if (tour->written && !has_failed(tour))
		note_status(tour, cmdrec_write_summary(&summary, &tour->opts.style,
						       &tour->output.out, tour->err));
	tour->opts.style.summary = NULL;
	cmdrec_summary_deinit(&summary);
}

static void write_only_boot(struct tour *tour)
{
	size_t next = 0;
	struct cmdrec_capture *cap = cmdrec_inputs_read_boot(tour->inputs, &next);

	if (cap)
		write_boot(tour, cap);
	cmdrec_capture_free(cap);
}

static void tell_passed_over(const struct cmdrec_inputs *inputs)
{
	struct cmdrec_error note;

	if (!inputs->passed_over)
		return;
	if (inputs->passed_over == 1)
		cmdrec_fail(&note, CMDREC_DONE, "passed over %.800s, which is no capture or dump",
			    inputs->first_passed_over.text);
	else
		cmdrec_fail(&note, CMDREC_DONE,
			    "passed over %zu files that are no captures or dumps, such as %.800s",
			    inputs->passed_over, inputs->first_passed_over.text);
	cmdrec_warn(&note);
}

/* Decides the status, and which message is left in .err for main() to print. */
static void conclude(struct tour *tour)
{
	const struct cmdrec_inputs *inputs = tour->inputs;
	const struct cmdrec_options *opts = tour->given;

	if (inputs->status) {
		tour->status = inputs->status;
		*tour->err = inputs->failure;
	}
	if (inputs->complaint.text[0] && has_failed(tour)) {
		cmdrec_warn(&inputs->complaint);
	} else if (inputs->complaint.text[0]) {
		*tour->err = inputs->complaint;
		note_status(tour, !tour->written ? CMDREC_FAILED :
				  opts->strict	 ? CMDREC_UNSURE :
						   CMDREC_DAMAGED);
	} else if (!tour->written && !has_failed(tour)) {
		tour->status = cmdrec_fail(tour->err, CMDREC_FAILED, "no capture or dump in %s",
					   opts->operand_count == 1 ? opts->operands[0] :
								      "the input");
	}
}

enum cmdrec_status cmdrec_dump_many(const struct cmdrec_options *opts, struct cmdrec_inputs *inputs,
				    struct cmdrec_error *err)
{
	struct tour tour = { .given = opts, .opts = *opts, .inputs = inputs, .err = err };
	size_t boots = inputs->status ? 0 : cmdrec_inputs_arrange(inputs);
	enum cmdrec_status status;

	if (!boots) {
		conclude(&tour);
		return tour.status;
	}
	tell_passed_over(inputs);
	status = cmdrec_output_open(&tour.output, opts->output,
				    opts->format->binary ? CMDREC_OUTPUT_BINARY : 0, err);
	if (status)
		return status;
	if (boots == 1)
		write_only_boot(&tour);
	else if (opts->format == &cmdrec_format_summary)
		summarise_boots(&tour);
	else
		write_boots(&tour);
	conclude(&tour);
	return cmdrec_output_close(&tour.output, tour.status, err);
}
