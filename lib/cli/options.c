// SPDX-License-Identifier: GPL-2.0-or-later
/* Parses a command line, and refuses options that cannot go together. */
#include <string.h>

#include "cli/abbreviations.h"
#include "cli/option_table.h"
#include "query/moment.h"
#include "util/output.h"

#define EXTRA_MAX 16

#define DEFAULT_MAX_FILES 32
#define DEFAULT_MAX_BYTES (1ULL << 30)
#define DEFAULT_EXEC_NS	  (60 * CMDREC_NS_PER_S)

struct parser {
	struct cmdrec_options *opts;
	struct cmdrec_error *err;
	struct option longs[CMDREC_OPTIONS_MAX + EXTRA_MAX + CMDREC_ABBREVIATIONS_MAX];
	cmdrec_abbreviation abbreviations[CMDREC_ABBREVIATIONS_MAX];
	char shorts[2 * CMDREC_OPTIONS_MAX];
	bool has_limits;
};

static void build_tables(struct parser *parser, enum cmdrec_tool tool,
			 const struct cmdrec_extra_options *extra)
{
	struct option *next = parser->longs;
	char *letter = parser->shorts;

	*letter++ = ':';
	for (const struct cmdrec_option *option = cmdrec_option_table; option->tools; option++) {
		if (!option->name || !(option->tools & tool))
			continue;
		*next = (struct option){ option->name, !!option->arg, NULL, option->code };
		if (option->arg && *option->arg == '[')
			next->has_arg = optional_argument;
		next++;
		if (option->code < OPT_ERRORS)
			*letter++ = (char)option->code;
		if (option->code < OPT_ERRORS && option->arg)
			*letter++ = ':';
	}
	for (size_t i = 0; extra && extra->table[i].name && i < EXTRA_MAX; i++)
		*next++ = extra->table[i];
	cmdrec_keep_abbreviations(parser->longs, parser->abbreviations);
}

static const char *name_of(const struct parser *parser, int code)
{
	const struct option *option = parser->longs;

	while (option->name && option->val != code)
		option++;
	return option->name;
}

/* Each take_*() of an argument returns NULL if it is good, and else what the option expects. */

static const char *take_list(struct cmdrec_list *list, const char *arg)
{
	if (!*arg)
		return "a name";
	if (list->count == CMDREC_REPEATS_MAX)
		return "at most 256 names";
	list->arg[list->count++] = arg;
	return NULL;
}

static const char *take_span(struct cmdrec_span *span, const char *arg)
{
	return cmdrec_parse_span(arg, span) ? NULL :
					      "a number, or a range such as 100-199 or 100+8";
}

static const char *take_count(uint64_t *count, const char *arg)
{
	return cmdrec_parse_number(arg, count) ? NULL : "a count";
}

static const char *take_when(const char **when, const char *arg)
{
	struct cmdrec_moment moment;

	*when = arg;
	return cmdrec_parse_moment(arg, &moment);
}

static const char *take_op(struct cmdrec_list *ops, const char *arg)
{
	uint64_t code;

	if (*arg >= '0' && *arg <= '9' && (!cmdrec_parse_number(arg, &code) || code > UINT8_MAX))
		return "a name, or an opcode from 0 to 0xff, such as 0x2a";
	return take_list(ops, arg);
}

static const char *take_clock(enum cmdrec_clock *clock, const char *arg)
{
	static const char *const names[] = { "wall", "dmesg", "relative" };

	for (*clock = CMDREC_CLOCK_WALL; *clock <= CMDREC_CLOCK_RELATIVE; ++*clock)
		if (!strcmp(arg, names[*clock]))
			return NULL;
	return "wall, dmesg or relative";
}

static const char *take_selection(struct cmdrec_query *query, int code, const char *arg)
{
	switch (code) {
	case 'd':
		return take_list(&query->devices, arg);
	case OPT_SLOWER:
		query->has_slower = true;
		return cmdrec_parse_duration(arg, &query->slower_ns) ? NULL :
								       "a duration such as 50ms";
	case OPT_WAITED:
		query->has_waited = true;
		return cmdrec_parse_duration(arg, &query->waited_ns) ? NULL :
								       "a duration such as 1s";
	case OPT_OP:
		return take_op(&query->ops, arg);
	case OPT_LBA:
		return take_span(&query->lba, arg);
	case OPT_SECTOR:
		return take_span(&query->sector, arg);
	case OPT_TAG:
		return take_span(&query->tag, arg);
	case OPT_PID:
		return take_span(&query->pid, arg);
	case OPT_COMM:
		return take_list(&query->comms, arg);
	case OPT_SINCE:
		return take_when(&query->since, arg);
	case OPT_UNTIL:
		return take_when(&query->until, arg);
	case OPT_INCIDENT:
		return cmdrec_parse_incident(arg, &query->incident) ?
			       NULL :
			       "an id such as 3-1, as --triage shows it";
	case 'n':
		query->has_last = true;
		return take_count(&query->last, arg);
	case 'B':
		return take_count(&query->before, arg);
	default:
		return take_count(&query->after, arg);
	}
}

static const char *take_value(struct parser *parser, int code, const char *arg)
{
	struct cmdrec_options *opts = parser->opts;
	static char names[CMDREC_NAME_MAX];

	parser->has_limits |= code == OPT_MAX_FILES || code == OPT_MAX_BYTES;
	switch (code) {
	case OPT_INTERVAL:
		return cmdrec_parse_duration(arg, &opts->style.interval_ns) &&
				       opts->style.interval_ns ?
			       NULL :
			       "a duration such as 10s";
	case OPT_FORMAT:
		opts->format = cmdrec_find_format(arg);
		opts->has_format = true;
		return opts->format ? NULL : cmdrec_format_names(names);
	case OPT_REDACT:
		return cmdrec_parse_redaction(arg, &opts->query.redact);
	case OPT_CLOCK:
		return take_clock(&opts->style.clock, arg);
	case 'o':
		opts->output = arg;
		return *arg ? NULL : "a file name";
	case OPT_LOG_FILE:
		opts->log_file = arg;
		opts->style.log = true;
		return *arg ? NULL : "a file name";
	case OPT_WATCH:
		opts->watch = arg;
		return *arg ? NULL : "a directory";
	case OPT_EXEC:
		opts->exec = arg;
		return *arg ? NULL : "a command";
	case OPT_EXEC_TIMEOUT:
		return cmdrec_parse_duration(arg, &opts->exec_limit_ns) && opts->exec_limit_ns ?
			       NULL :
			       "a duration such as 30s";
	case OPT_MAX_FILES:
		return cmdrec_parse_number(arg, &opts->max_files) && opts->max_files ?
			       NULL :
			       "a count from 1 up";
	case OPT_MAX_BYTES:
		return cmdrec_parse_size(arg, &opts->max_bytes) && opts->max_bytes ?
			       NULL :
			       "a size such as 500M";
	default:
		return take_selection(&opts->query, code, arg);
	}
}

static void take_switch(struct cmdrec_options *opts, int code)
{
	opts->query.errors |= code == OPT_ERRORS;
	opts->query.bad |= code == OPT_BAD;
	opts->query.in_flight |= code == OPT_IN_FLIGHT;
	opts->check |= code == OPT_CHECK;
	opts->strict |= code == OPT_STRICT;
	opts->query.redact |= code == OPT_REDACT ? CMDREC_REDACT_ALL : 0;
	opts->style.writes |= code == OPT_WRITE;
	opts->style.log |= code == OPT_LOG;
	opts->live |= code == OPT_LIVE;
	opts->previous |= code == OPT_PREVIOUS;
	opts->follow |= code == 'f';
	opts->style.verbose += code == 'v';
	opts->query.phantoms |= code == 'v';
	opts->help |= code == 'h';
	opts->version |= code == 'V';
}

static enum cmdrec_status take_view(struct parser *parser, const struct cmdrec_format *view)
{
	if (parser->opts->view && parser->opts->view != view)
		return cmdrec_fail(parser->err, CMDREC_USAGE, "choose one of --%s and --%s",
				   parser->opts->view->name, view->name);
	parser->opts->view = view;
	return CMDREC_DONE;
}

static enum cmdrec_status take_option(struct parser *parser, int code)
{
	const char *wanted = NULL;

	if (code == OPT_TRIAGE)
		return take_view(parser, &cmdrec_format_triage);
	if (code == OPT_STATS)
		return take_view(parser, &cmdrec_format_stats);
	if (code == OPT_DEVICES)
		return take_view(parser, &cmdrec_format_devices);
	if (code == OPT_SUMMARY)
		return take_view(parser, &cmdrec_format_summary);
	if (optarg)
		wanted = take_value(parser, code, optarg);
	else
		take_switch(parser->opts, code);
	if (wanted)
		return cmdrec_fail(parser->err, CMDREC_USAGE, "--%s takes %s, not '%s'",
				   name_of(parser, code), wanted, optarg);
	return CMDREC_DONE;
}

static enum cmdrec_status refuse_option(struct parser *parser, int code, const char *word)
{
	if (code == ':')
		return cmdrec_fail(parser->err, CMDREC_USAGE, "%s needs a value; see --help", word);
	if (optopt && !name_of(parser, optopt))
		return cmdrec_fail(parser->err, CMDREC_USAGE, "unknown option -%c; see --help",
				   optopt);
	if (optopt)
		return cmdrec_fail(parser->err, CMDREC_USAGE, "%.*s takes no value; see --help",
				   (int)strcspn(word, "="), word);
	return cmdrec_fail(parser->err, CMDREC_USAGE, "unknown or ambiguous option %s; see --help",
			   word);
}

static const char *find_live_conflict(const struct cmdrec_options *opts)
{
	if (opts->operand_count && (opts->live || opts->watch))
		return "--live and --watch read this machine's ring, and take no FILE";
	if (opts->previous && (opts->operand_count || opts->live || opts->follow || opts->watch))
		return "--previous reads the last boot's capture, and takes no FILE, --live, -f or --watch";
	if (opts->follow && opts->watch)
		return "choose one of -f and --watch";
	if (opts->watch && (opts->view || opts->check))
		return "--watch does not go with --triage, --stats, --devices, --summary or --check";
	if (opts->follow && (opts->check || (opts->view && opts->view != &cmdrec_format_stats)))
		return "-f does not go with --triage, --devices, --summary or --check";
	if (opts->follow && opts->view && (opts->query.before || opts->query.after))
		return "-f --stats counts what matches, so -A and -B do not apply";
	if (opts->follow && !opts->format->item)
		return "-f needs a format that lists commands as they come: text, hex, json, csv or pcapng";
	if (opts->follow && (opts->query.in_flight || opts->query.has_last))
		return "-f shows each command as it ends, so --in-flight and -n do not apply";
	if (opts->watch && (cmdrec_has_filters(&opts->query) || opts->query.since ||
			    opts->query.until || opts->query.has_last))
		return "--watch saves whole captures, and selects with -d only";
	if ((opts->follow || opts->watch) && opts->query.incident.number)
		return "--incident looks at the past, and does not go with -f or --watch";
	if (opts->watch && opts->output)
		return "--watch names its own files, and takes no -o";
	return NULL;
}

static bool log_is_stdin(const struct cmdrec_options *opts)
{
	return opts->log_file && !strcmp(opts->log_file, "-");
}

static const char *find_log_conflict(const struct cmdrec_options *opts, enum cmdrec_tool tool)
{
	bool stdin_taken = tool == CMDREC_TOOL_CRASH;

	for (int i = 0; i < opts->operand_count; i++)
		stdin_taken |= !strcmp(opts->operands[i], "-");
	if (log_is_stdin(opts) && stdin_taken)
		return "standard input is in use, so --log-file needs a file's name";
	if (opts->log_file && (opts->follow || opts->watch))
		return "--log-file looks at the past, and does not go with -f or --watch";
	if (opts->log_file && opts->output && cmdrec_same_file(opts->log_file, opts->output))
		return "-o would overwrite the file of --log-file; choose another name";
	return NULL;
}

static const char *find_conflict(const struct parser *parser, enum cmdrec_tool tool)
{
	const struct cmdrec_options *opts = parser->opts;
	bool is_text_or_json = opts->style.json || opts->format == &cmdrec_format_text;

	if (opts->follow && opts->operand_count > 1)
		return "-f follows one FILE at most";
	if (tool == CMDREC_TOOL_CRASH && opts->operand_count)
		return "this reads the dump that crash has open, and takes no FILE; for a device, use -d";
	if (opts->view == &cmdrec_format_summary && !is_text_or_json && !opts->style.csv)
		return "--summary is written as text, json or csv only";
	if (opts->view && opts->view != &cmdrec_format_summary && !is_text_or_json)
		return "--triage, --stats and --devices are written as text or json only";
	if (opts->style.interval_ns && opts->view != &cmdrec_format_stats)
		return "--interval needs --stats";
	if (opts->style.writes && opts->format != &cmdrec_format_fio)
		return "--write needs --format fio; to write to a file, use -o";
	if (opts->strict && !opts->check)
		return "--strict needs --check";
	if (parser->has_limits && !opts->watch)
		return "--max-files and --max-bytes need --watch";
	if (opts->exec && !opts->watch)
		return "--exec needs --watch";
	if (opts->exec_limit_ns && !opts->exec)
		return "--exec-timeout needs --exec";
	return find_live_conflict(opts) ?: find_log_conflict(opts, tool);
}

static enum cmdrec_status finish_options(struct parser *parser, enum cmdrec_tool tool)
{
	struct cmdrec_options *opts = parser->opts;
	const char *conflict;

	if (opts->help || opts->version)
		return CMDREC_DONE;
	opts->style.json = opts->format == &cmdrec_format_json;
	opts->style.csv = opts->format == &cmdrec_format_csv;
	conflict = find_conflict(parser, tool);
	if (conflict)
		return cmdrec_fail(parser->err, CMDREC_USAGE, "%s", conflict);
	opts->format = opts->view ?: opts->format;
	if (opts->follow && opts->view) {
		opts->format = &cmdrec_format_live_stats;
		opts->style.interval_ns = opts->style.interval_ns ?: CMDREC_NS_PER_S;
	}
	opts->exec_limit_ns = opts->exec_limit_ns ?: DEFAULT_EXEC_NS;
	opts->query.await_devices = opts->watch || opts->follow;
	opts->live |= opts->watch || ((opts->follow || log_is_stdin(opts)) && !opts->operand_count);
	return CMDREC_DONE;
}

enum cmdrec_status cmdrec_options_parse(struct cmdrec_options *opts, enum cmdrec_tool tool,
					int argc, char **argv,
					const struct cmdrec_extra_options *extra,
					struct cmdrec_error *err)
{
	struct parser parser = { .opts = opts, .err = err };
	enum cmdrec_status status = CMDREC_DONE;
	int code;

	*opts = (struct cmdrec_options){ .format = &cmdrec_format_text,
					 .max_files = DEFAULT_MAX_FILES,
					 .max_bytes = DEFAULT_MAX_BYTES };
	build_tables(&parser, tool, extra);
	optind = 0;
	while (!status &&
	       (code = getopt_long(argc, argv, parser.shorts, parser.longs, NULL)) >= 0) {
		if (code == '?' || code == ':')
			status = refuse_option(&parser, code, argv[optind - 1]);
		else if (extra && code >= CMDREC_OPTION_EXTRA)
			status = extra->take(extra->context, code, optarg, err);
		else
			status = take_option(&parser, code);
	}
	opts->operands = argv + optind;
	opts->operand_count = argc - optind;
	return status ? status : finish_options(&parser, tool);
}
