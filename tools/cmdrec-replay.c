// SPDX-License-Identifier: GPL-2.0-or-later
/* cmdrec-replay: repeats one device's commands from a capture on a target, through fio. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cmdrec_version.h"
#include "cli/options.h"
#include "replay.h"

enum {
	OPT_WRITE = CMDREC_OPTION_EXTRA,
	OPT_FAST,
	OPT_DEPTH,
	OPT_DRY_RUN
};

static const struct option own_options[] = {
	{ "write", no_argument, NULL, OPT_WRITE },
	{ "fast", no_argument, NULL, OPT_FAST },
	{ "depth", required_argument, NULL, OPT_DEPTH },
	{ "dry-run", no_argument, NULL, OPT_DRY_RUN },
	{ 0 },
};

static const char usage[] =
	"Usage: cmdrec-replay [OPTION]... CAPTURE TARGET\n"
	"Repeat one device's reads from CAPTURE on TARGET, a block device or a file, with their\n"
	"timing, and compare the latencies. Needs fio.\n"
	"\n"
	"Replay:\n"
	"      --write            repeat writes, flushes and discards too; DESTROYS TARGET's data\n"
	"      --fast             leave out the pauses between commands\n"
	"      --depth N          keep at most N outstanding (default: the original's median)\n"
	"      --dry-run          check TARGET and say what would be sent, but send nothing\n"
	"  -v, --verbose          show fio's own report\n"
	"  -h, --help             show this help\n"
	"  -V, --version          show the version\n"
	"\n";

static const char examples[] =
	"Examples:\n"
	"  cmdrec-replay -d sdc night.bin /dev/sdd\n"
	"  cmdrec-replay -d nvme0n1 --since 10s --fast --write night.bin /dev/nvme1n1\n";

static enum cmdrec_status take_option(void *context, int val, const char *arg,
				      struct cmdrec_error *err)
{
	struct cmdrec_replay *replay = context;
	unsigned long depth;
	char *end;

	replay->write |= val == OPT_WRITE;
	replay->fast |= val == OPT_FAST;
	replay->dry_run |= val == OPT_DRY_RUN;
	if (val != OPT_DEPTH)
		return CMDREC_DONE;
	depth = strtoul(arg, &end, 10);
	if (*end || depth < 1 || depth > CMDREC_REPLAY_DEPTH_MAX)
		return cmdrec_fail(err, CMDREC_USAGE, "--depth takes a number from 1 to %d",
				   CMDREC_REPLAY_DEPTH_MAX);
	replay->depth = depth;
	return CMDREC_DONE;
}

static void announce(const struct cmdrec_replay *replay, struct cmdrec_out *out)
{
	const struct cmdrec_pattern *pattern = &replay->pattern;
	char span[CMDREC_VALUE_MAX];

	cmdrec_printf(out, "%s %zu commands of %s on %s, ",
		      replay->dry_run ? "Would replay" : "Replaying", pattern->count,
		      pattern->device->name, replay->target.path);
	if (replay->fast)
		cmdrec_puts(out, "without pauses");
	else
		cmdrec_printf(out, "over %s",
			      cmdrec_duration_words(span,
						    pattern->steps[pattern->count - 1].time_ns));
	cmdrec_printf(out, ", at most %u at a time.\n", replay->depth);
	if (pattern->left_out)
		cmdrec_printf(out, "Left out: %zu %s.\n", pattern->left_out,
			      replay->write ? "discards, which the target cannot do" :
					      "writes, flushes and discards, which need --write");
}

static enum cmdrec_status replay_pattern(struct cmdrec_replay *replay, struct cmdrec_out *out,
					 struct cmdrec_error *err)
{
	enum cmdrec_status status = cmdrec_target_fits(&replay->target, &replay->pattern, err);

	if (status != CMDREC_DONE)
		return status;
	if (!replay->depth)
		replay->depth = cmdrec_typical_depth(&replay->pattern);
	announce(replay, out);
	if (cmdrec_flush(out) || replay->dry_run)
		return CMDREC_DONE;
	status = cmdrec_replay_run(replay, err);
	if (status == CMDREC_DONE)
		status = cmdrec_replay_compare(replay, out, err);
	for (int op = 0; op < CMDREC_OPS; op++)
		free(replay->measured[op].ns);
	return status;
}

static enum cmdrec_status replay_view(struct cmdrec_replay *replay, const struct cmdrec_view *view,
				      const char *target, struct cmdrec_out *out,
				      struct cmdrec_error *err)
{
	unsigned int ops = CMDREC_READS | (replay->write ? CMDREC_CHANGES : 0);
	enum cmdrec_status status = cmdrec_target_open(&replay->target, target, replay->write, err);

	if (status != CMDREC_DONE)
		return status;
	if (!replay->target.can_discard)
		ops &= ~(1U << CMDREC_OP_DISCARD);
	status = cmdrec_pattern_init(&replay->pattern, view, ops, err);
	if (status == CMDREC_DONE) {
		status = replay_pattern(replay, out, err);
		cmdrec_pattern_deinit(&replay->pattern);
	}
	cmdrec_target_close(&replay->target);
	return status;
}

static enum cmdrec_status replay_capture(struct cmdrec_replay *replay,
					 const struct cmdrec_options *opts, struct cmdrec_out *out,
					 struct cmdrec_error *err)
{
	enum cmdrec_status read_status, status;
	struct cmdrec_capture *cap;
	struct cmdrec_view view;

	if (opts->operand_count != 2)
		return cmdrec_fail(err, CMDREC_USAGE, "needs a CAPTURE and a TARGET; see --help");
	if (cmdrec_same_file(opts->operands[0], opts->operands[1]))
		return cmdrec_fail(err, CMDREC_USAGE, "the TARGET is the CAPTURE itself");
	read_status = cmdrec_capture_read_file(&cap, opts->operands[0], err);
	if (read_status != CMDREC_DONE && read_status != CMDREC_DAMAGED)
		return read_status;
	status = cmdrec_view_init(&view, &opts->query, cap, err);
	if (status == CMDREC_DONE) {
		replay->verbose = opts->style.verbose;
		status = replay_view(replay, &view, opts->operands[1], out, err);
		cmdrec_view_deinit(&view);
	}
	cmdrec_capture_free(cap);
	return status == CMDREC_DONE ? read_status : status;
}

static enum cmdrec_status run(int argc, char **argv, struct cmdrec_out *out,
			      struct cmdrec_error *err)
{
	struct cmdrec_replay replay = { 0 };
	const struct cmdrec_extra_options extra = { own_options, take_option, &replay };
	struct cmdrec_options opts;

	if (cmdrec_options_parse(&opts, CMDREC_TOOL_REPLAY, argc, argv, &extra, err) != CMDREC_DONE)
		return CMDREC_USAGE;
	if (opts.help) {
		cmdrec_puts(out, usage);
		cmdrec_options_help(out, CMDREC_TOOL_REPLAY);
		cmdrec_puts(out, examples);
	} else if (opts.version) {
		cmdrec_puts(out, "cmdrec-replay " CMDREC_VERSION "\n");
	} else {
		return replay_capture(&replay, &opts, out, err);
	}
	return CMDREC_DONE;
}

int main(int argc, char **argv)
{
	static struct cmdrec_output output;
	struct cmdrec_error err;
	enum cmdrec_status status;

	signal(SIGPIPE, SIG_IGN);
	status = cmdrec_output_open(&output, NULL, 0, &err);
	if (status == CMDREC_DONE)
		status = cmdrec_output_close(&output, run(argc, argv, &output.out, &err), &err);
	if (status != CMDREC_DONE && err.text[0])
		fprintf(stderr, "cmdrec-replay: %s\n", err.text);
	return status;
}
