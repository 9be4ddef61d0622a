// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The cmdrec command of crash(8): lib/ over crash's readmem() and its output stream.
 *
 * crash ends a command by longjmp(), after Ctrl-C or a fatal error, which would leak all that lib/
 * has allocated and leave a temporary file behind. Both are caught here, and become failed reads
 * and writes, so that every command unwinds in the ordinary way.
 */
#include "cmdrec_version.h"
#include "log/read.h"
#include "util/output.h"
#include "vmcore/paging.h"
#include "cli/options.h"

/* Last, because it defines common words as macros. What it declares is crash's own. */
#pragma GCC visibility push(default)
#include <crash/defs.h>
#pragma GCC visibility pop
#undef error

#define ROOT_HELP \
	"--root ADDRESS gives the address of " CMDREC_ROOT_SYMBOL ", should it not be found."

static char options_help[16384];
static volatile sig_atomic_t interrupted;

static void interrupt(int number)
{
	interrupted = number;
}

/* Inside foreach, a fatal error returns to that command's loop instead of the prompt. */
static bool fetch(uint64_t address, int space, void *buf, long size)
{
	volatile bool present = false;

	if (interrupted)
		return false;
	pc->flags |= IN_FOREACH;
	if (!setjmp(pc->foreach_loop_env))
		present = readmem(address, space, buf, size, "cmdrec", RETURN_ON_ERROR | QUIET);
	pc->flags &= ~IN_FOREACH;
	return present;
}

static bool peek(void *context, uint64_t address, void *page)
{
	(void)context;
	return fetch(address, KVADDR, page, CMDREC_PAGE);
}

/* With --minimal, crash on x86-64 does not use the page tables, so that is done here. */
struct tables {
	struct cmdrec_paging paging;
	uint64_t top[CMDREC_ENTRIES];
	uint32_t shift; /* of the top table's index */
};

static bool read_entry(const void *context, uint64_t physical, uint64_t *entry)
{
	(void)context;
	return fetch(physical, PHYSADDR, entry, sizeof(*entry));
}

static bool peek_by_tables(void *context, uint64_t address, void *page)
{
	const struct tables *tables = context;
	uint64_t entry = tables->top[(address >> tables->shift) % CMDREC_ENTRIES];
	uint64_t physical = cmdrec_paging_follow(&tables->paging, entry, tables->shift, address);

	return physical != CMDREC_NO_ADDRESS && fetch(physical, PHYSADDR, page, CMDREC_PAGE);
}

static bool fetch_symbol(char *name, void *buf, long size)
{
	struct syment *symbol = symbol_search(name);

	return symbol && fetch(symbol->value, KVADDR, buf, size);
}

static void use_page_tables(struct cmdrec_memory *memory, struct tables *tables)
{
	struct cmdrec_paging *paging = &tables->paging;

	if (!fetch_symbol("init_top_pgt", tables->top, sizeof(tables->top)))
		return;
	paging->read = read_entry;
	if (!fetch_symbol("sme_me_mask", &paging->encrypted, sizeof(paging->encrypted)))
		paging->encrypted = 0;
	if (!fetch_symbol("pgdir_shift", &tables->shift, sizeof(tables->shift)) ||
	    tables->shift != 48)
		tables->shift = 39;
	memory->peek = peek_by_tables;
	memory->context = tables;
}

static int write_stream(void *stream, const void *buf, size_t size)
{
	if (interrupted)
		return -EINTR;
	return fwrite(buf, 1, size, stream) == size ? 0 : -errno;
}

static enum cmdrec_status take_root(void *root, int option, const char *arg,
				    struct cmdrec_error *err)
{
	uint64_t *address = root;
	char *end;

	(void)option;
	*address = strtoull(arg, &end, 16);
	if (*end || !*address)
		return cmdrec_fail(err, CMDREC_USAGE,
				   "--root takes a hexadecimal address, not '%s'", arg);
	return CMDREC_DONE;
}

static enum cmdrec_status find_root(struct cmdrec_memory *memory, struct cmdrec_error *err)
{
	struct syment *symbol = symbol_search(CMDREC_ROOT_SYMBOL);

	if (symbol)
		memory->root = symbol->value;
	else if (!cmdrec_memory_find(memory))
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"no cmdrec in this dump: it was not loaded or had been unloaded, unless the dump is cut or damaged");
	return CMDREC_DONE;
}

/* Has crash print its own log into memory. A fatal error is caught as in fetch(). */
static void read_log(struct cmdrec_capture *cap)
{
	static char *text;
	static size_t size;
	FILE *volatile screen = fp, *volatile memory = open_memstream(&text, &size);
	volatile bool whole = false;
	struct cmdrec_error ignored;

	if (!memory)
		return;
	fp = memory;
	pc->flags |= IN_FOREACH;
	if (!setjmp(pc->foreach_loop_env)) {
		dump_log(SHOW_LOG_LEVEL | SHOW_LOG_DICT);
		whole = true;
	}
	pc->flags &= ~IN_FOREACH;
	fp = screen;
	if (fclose(memory) || cmdrec_log_read_text(cap, text, size, CMDREC_LOG_OF_DUMP, &ignored) ||
	    !whole)
		cap->log.info = (struct cmdrec_log_info){ CMDREC_LOG_READ, .error = EIO };
	free(text);
}

static enum cmdrec_status to_file(const struct cmdrec_options *opts, struct cmdrec_capture *cap,
				  struct cmdrec_error *err)
{
	unsigned int flags = opts->format->binary ? CMDREC_OUTPUT_BINARY : 0;
	struct cmdrec_output output;
	enum cmdrec_status status = cmdrec_output_open(&output, opts->output, flags, err);

	if (status)
		return status;
	status = cmdrec_run(opts, cap, &output.out, err);
	return cmdrec_output_close(&output, interrupted ? CMDREC_FAILED : status, err);
}

static enum cmdrec_status to_screen(const struct cmdrec_options *opts, struct cmdrec_capture *cap,
				    struct cmdrec_error *err)
{
	struct cmdrec_out out = { .write = write_stream, .context = fp };
	enum cmdrec_status status;

	if (opts->format->binary)
		return cmdrec_fail(err, CMDREC_USAGE, "%s is not text; give -o FILE",
				   opts->format->name);
	status = cmdrec_run(opts, cap, &out, err);
	/* Leaving the pager early is no mistake. */
	return out.error == -EPIPE ? CMDREC_DONE : status;
}

static enum cmdrec_status show(const struct cmdrec_options *opts, struct cmdrec_memory *memory,
			       struct cmdrec_error *err)
{
	static struct tables tables;
	struct cmdrec_capture *cap;
	enum cmdrec_status status;

	if (ACTIVE())
		return cmdrec_fail(
			err, CMDREC_FAILED,
			"a running kernel's rings change as they are read; use cmdrec-dump");
	if (pc->flags & MINIMAL_MODE)
		use_page_tables(memory, &tables);
	if (!memory->root && find_root(memory, err))
		return CMDREC_FAILED;
	status = cmdrec_memory_capture(&cap, memory, err);
	if (status != CMDREC_DONE && status != CMDREC_DAMAGED)
		return status;
	if (!interrupted && cmdrec_wants_log(opts))
		read_log(cap);
	if (!interrupted && opts->output && strcmp(opts->output, "-") != 0)
		status = to_file(opts, cap, err);
	else if (!interrupted)
		status = to_screen(opts, cap, err);
	cmdrec_capture_free(cap);
	return status;
}

static enum cmdrec_status run(struct cmdrec_error *err)
{
	static const struct option own[] = {
		{ "root", required_argument, NULL, CMDREC_OPTION_EXTRA },
		{},
	};
	struct cmdrec_memory memory = { .peek = peek, .size = UINT64_MAX };
	struct cmdrec_extra_options extra = { own, take_root, &memory.root };
	struct cmdrec_options opts;

	if (cmdrec_options_parse(&opts, CMDREC_TOOL_CRASH, argcnt, args, &extra, err))
		return CMDREC_USAGE;
	if (opts.help)
		fprintf(fp, "%s\n" ROOT_HELP "\n", options_help);
	else if (opts.version)
		fprintf(fp, "cmdrec %s\n", CMDREC_VERSION);
	else
		return show(&opts, &memory, err);
	return CMDREC_DONE;
}

static void cmd_cmdrec(void)
{
	struct sigaction ours = { .sa_handler = interrupt }, theirs;
	struct cmdrec_error err = {};
	char line[4 * sizeof(err.text) + 1];
	enum cmdrec_status status;

	interrupted = 0;
	sigaction(SIGINT, &ours, &theirs);
	status = run(&err);
	sigaction(SIGINT, &theirs, NULL);

	if (interrupted)
		status = cmdrec_fail(&err, CMDREC_FAILED, "interrupted");
	if (status && err.text[0])
		__error(status == CMDREC_FAILED || status == CMDREC_USAGE ? FATAL : INFO,
			"%.1000s\n", cmdrec_clean_string(line, err.text, sizeof(err.text)));
}

static char *help[] = {
	"cmdrec",
	"SCSI, ATA and NVMe commands from cmdrec's flight recorder",
	"[--root ADDRESS] [OPTION]...",
	options_help,
	ROOT_HELP,
	NULL,
};

static struct command_table_entry commands[] = {
	{ "cmdrec", cmd_cmdrec, help, MINIMAL },
	{},
};

static __attribute__((constructor)) void cmdrec_init(void)
{
	FILE *stream = fmemopen(options_help, sizeof(options_help), "w");
	struct cmdrec_out out = { .write = write_stream, .context = stream };

	if (stream) {
		cmdrec_options_help(&out, CMDREC_TOOL_CRASH);
		cmdrec_flush(&out);
		fclose(stream);
	}
	register_extension(commands);
}
