// SPDX-License-Identifier: GPL-2.0-or-later
/* cmdrec-dump: shows what the module recorded, from the live ring, a capture or a vmcore. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmdrec_version.h"
#include "inputs.h"
#include "log/read.h"

static struct cmdrec_output output;

/* ssh may give a socket where a shell gives a pipe. */
static bool stdin_has_input(void)
{
	struct stat st;

	return !fstat(STDIN_FILENO, &st) && !S_ISCHR(st.st_mode);
}

static const char *input_name(const struct cmdrec_options *opts)
{
	return opts->operand_count ? opts->operands[0] : "-";
}

/* The same as a path that can be opened. */
static const char *input_path(const struct cmdrec_options *opts)
{
	return strcmp(input_name(opts), "-") ? input_name(opts) : "/dev/stdin";
}

static bool reads_live(const struct cmdrec_options *opts)
{
	return !opts->previous && (opts->live || (!opts->operand_count && !stdin_has_input()));
}

/* Where the operands may hold several captures, this only lists them in @inputs. */
static enum cmdrec_status read_input(const struct cmdrec_options *opts, struct cmdrec_capture **cap,
				     struct cmdrec_inputs *inputs, struct cmdrec_error *err)
{
	const char *name = input_name(opts), *path = input_path(opts);
	bool needs_history = opts->format != &cmdrec_format_prometheus || opts->check;
	char dump_path[PATH_MAX];
	enum cmdrec_status status;

	if (opts->previous)
		return cmdrec_previous_read(cap, err);
	if (reads_live(opts)) {
		status = cmdrec_live_read(cap, needs_history ? "ring" : "brief", err);
		if (*cap && cmdrec_wants_log(opts))
			cmdrec_log_read_live(*cap);
		if (*cap && (needs_history || cmdrec_names_mount_point(&opts->query.devices)))
			cmdrec_add_live_mounts(*cap);
		return status;
	}
	if (opts->operand_count > 1 || cmdrec_is_collection(name)) {
		for (int i = 0; i < opts->operand_count; i++)
			cmdrec_inputs_add(inputs, opts->operands[i]);
		return CMDREC_DONE;
	}
	if (cmdrec_is_disk(name))
		return cmdrec_fail(err, CMDREC_USAGE, "%s is a disk, not a capture; use -d %s",
				   name, name);
	if (cmdrec_vmcore_in_directory(path, dump_path))
		path = name = dump_path;
	if (cmdrec_is_vmcore(path))
		return cmdrec_vmcore_read(cap, path, err);
	return cmdrec_read_or_add(cap, inputs, name, err);
}

static enum cmdrec_status dump_one(const struct cmdrec_options *opts, struct cmdrec_capture *cap,
				   struct cmdrec_error *err)
{
	enum cmdrec_status status;
	struct cmdrec_error why;

	status = cmdrec_output_open(&output, opts->output,
				    opts->format->binary ? CMDREC_OUTPUT_BINARY : 0, err);
	if (!status)
		status = cmdrec_output_close(&output, cmdrec_run(opts, cap, &output.out, err), err);
	if (status != CMDREC_FAILED && status != CMDREC_USAGE) {
		cmdrec_warn_of_log(opts, cap);
		cmdrec_warn_of_controller(opts, cap);
		if (cmdrec_times_miss(&opts->query, cap, &why))
			cmdrec_warn(&why);
	}
	return status;
}

static enum cmdrec_status dump(const struct cmdrec_options *opts, struct cmdrec_error *err)
{
	struct cmdrec_inputs inputs = { .output = opts->output };
	struct cmdrec_capture *cap = NULL;
	enum cmdrec_status status = read_input(opts, &cap, &inputs, err);

	if (status == CMDREC_DONE || status == CMDREC_DAMAGED)
		status = cap ? dump_one(opts, cap, err) : cmdrec_dump_many(opts, &inputs, err);
	cmdrec_capture_free(cap);
	cmdrec_inputs_deinit(&inputs);
	return status;
}

static enum cmdrec_status describe_self(const struct cmdrec_options *opts, struct cmdrec_error *err)
{
	enum cmdrec_status status = cmdrec_output_open(&output, NULL, 0, err);

	if (status)
		return status;
	if (opts->help)
		cmdrec_options_help(&output.out, CMDREC_TOOL_DUMP);
	else
		cmdrec_puts(&output.out, "cmdrec-dump " CMDREC_VERSION "\n");
	return cmdrec_output_close(&output, CMDREC_DONE, err);
}

static bool overwrites_input(const struct cmdrec_options *opts)
{
	struct stat st;

	return !opts->live && opts->output && strcmp(opts->output, "-") != 0 &&
	       !stat(opts->output, &st) && S_ISREG(st.st_mode) &&
	       cmdrec_same_file(input_path(opts), opts->output);
}

static enum cmdrec_status act(const struct cmdrec_options *opts, struct cmdrec_error *err)
{
	if (opts->help || opts->version)
		return describe_self(opts, err);
	if (opts->watch)
		return cmdrec_watch(opts, err);
	if (overwrites_input(opts))
		return cmdrec_fail(
			err, CMDREC_USAGE,
			"%s is the input, and -o would overwrite it; choose another name",
			opts->output);
	cmdrec_warn_of_suffix(opts);
	return opts->follow ? cmdrec_follow(opts, err) : dump(opts, err);
}

int main(int argc, char **argv)
{
	static struct cmdrec_options opts;
	struct cmdrec_error err = { "" };
	enum cmdrec_status status;

	/* A closed pipe and a file size limit are failed writes like any other. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	status = cmdrec_options_parse(&opts, CMDREC_TOOL_DUMP, argc, argv, NULL, &err);
	if (!status && reads_live(&opts))
		cmdrec_resolve_live_names(&opts.query.devices);
	cmdrec_suit_terminal(&opts);
	if (!status)
		status = act(&opts, &err);
	if (status && err.text[0])
		cmdrec_warn(&err);
	return status;
}
