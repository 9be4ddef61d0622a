// SPDX-License-Identifier: GPL-2.0-or-later
/* What the options are. A test checks that the manual pages have them all. */
#include <string.h>

#include "cli/option_table.h"

#define DUMP	CMDREC_TOOL_DUMP
#define VIEWERS (DUMP | CMDREC_TOOL_CRASH)
#define ALL	(VIEWERS | CMDREC_TOOL_REPLAY)

#define HELP_COLUMN 25

const struct cmdrec_option cmdrec_option_table[CMDREC_OPTIONS_MAX] = {
	{ NULL, 0, NULL, ALL, "Select (all must hold; -d, --op and --comm may be repeated)" },
	{ "device", 'd', "DEVICE", ALL,
	  "sda, /dev/sda, 2:0:0:0, host2, ata1, ata1.00, nvme0,\n"
	  "nvme0n1, nvme0c1n1, a serial number or a WWID; or for\n"
	  "the disks below: sda1, md0, vg/lv, 8:0, /srv; * and ?" },
	{ "errors", OPT_ERRORS, NULL, ALL, "what failed, and the steps of error recovery" },
	{ "bad", OPT_BAD, NULL, ALL,
	  "what counts towards an incident: slow commands too,\n"
	  "and none of the refusals of a healthy boot" },
	{ "in-flight", OPT_IN_FLIGHT, NULL, ALL, "what has not finished; these three add up" },
	{ "slower", OPT_SLOWER, "DURATION", ALL, "what took longer than this: 500us, 50ms, 2s" },
	{ "waited", OPT_WAITED, "DURATION", ALL, "what had waited longer than this to be issued" },
	{ "op", OPT_OP, "NAME|CODE", ALL,
	  "read, write, flush, discard or other; a name such as\n"
	  "inquiry, 'READ(10)' or lun-reset; an opcode: 0x28" },
	{ "lba", OPT_LBA, "A[-B]", ALL, "what overlaps these logical blocks; or A+COUNT" },
	{ "sector", OPT_SECTOR, "A[-B]", ALL, "the same in the kernel log's 512-byte sectors" },
	{ "tag", OPT_TAG, "N", ALL, "the block layer's tag, or an NVMe command id" },
	{ "pid", OPT_PID, "PID", ALL, "what this process submitted" },
	{ "comm", OPT_COMM, "NAME", ALL, "the same by name; * and ? are wildcards" },
	{ "since", OPT_SINCE, "TIME", ALL,
	  "what had not ended by TIME: an age (10m), a wall time\n"
	  "(03:12, 'Mar 1 03:12:07', yesterday, @1772335198)\n"
	  "or dmesg's 8123.5" },
	{ "until", OPT_UNTIL, "TIME", ALL, "what had been issued by TIME" },
	{ "incident", OPT_INCIDENT, "ID", ALL, "one incident, such as 3-1, with its lead-up" },
	{ "last", 'n', "N", ALL, "only the last N matches" },
	{ "before", 'B', "N", ALL, "add the device's N commands before each match" },
	{ "after", 'A', "N", ALL, "add the device's N commands after each match" },

	{ NULL, 0, NULL, VIEWERS, "View (the default is the list of commands)" },
	{ "triage", OPT_TRIAGE, NULL, VIEWERS, "what failed first, where to look and who waits" },
	{ "stats", OPT_STATS, NULL, VIEWERS, "counts, sizes and latencies, by device and opcode" },
	{ "interval", OPT_INTERVAL, "DURATION", VIEWERS,
	  "with --stats: for each such period; with -f, live" },
	{ "devices", OPT_DEVICES, NULL, VIEWERS, "the devices; with -v, empty addresses too" },
	{ "summary", OPT_SUMMARY, NULL, VIEWERS,
	  "a line for each drive across all inputs, worst first" },
	{ "check", OPT_CHECK, NULL, VIEWERS,
	  "exit with 4 if the selection holds an incident or a\n"
	  "slow command in flight" },
	{ "strict", OPT_STRICT, NULL, VIEWERS,
	  "with --check: exit with 5 if the verdict is unknown" },

	{ NULL, 0, NULL, DUMP, "Live" },
	{ "live", OPT_LIVE, NULL, DUMP, "read this machine's ring, whatever standard input is" },
	{ "previous", OPT_PREVIOUS, NULL, DUMP, "read what the last boot left in reserved RAM" },
	{ "follow", 'f', NULL, DUMP, "print commands as they end, until interrupted" },
	{ "watch", OPT_WATCH, "DIR", DUMP,
	  "save a capture in DIR when trouble begins, and again\n"
	  "when it has settled" },
	{ "max-files", OPT_MAX_FILES, "N", DUMP, "with --watch: keep at most N captures (32)" },
	{ "max-bytes", OPT_MAX_BYTES, "SIZE", DUMP, "with --watch: and at most SIZE in all (1G)" },
	{ "exec", OPT_EXEC, "COMMAND", DUMP,
	  "with --watch: run COMMAND at each incident, with\n"
	  "$CMDREC_DEVICE and $CMDREC_FILE" },
	{ "exec-timeout", OPT_EXEC_TIMEOUT, "TIME", DUMP, "and kill it after this long (60s)" },

	{ NULL, 0, NULL, VIEWERS, "Write" },
	{ "format", OPT_FORMAT, "FORMAT", VIEWERS,
	  "text (default), hex (with the raw bytes), json, csv,\n"
	  "bin (a capture), pcapng, html, fio or prometheus" },
	{ "output", 'o', "FILE", VIEWERS, "write to FILE, which is replaced only when whole" },
	{ "verbose", 'v', NULL, ALL, "add ids, tags, queues, timeouts and raw bytes" },
	{ "clock", OPT_CLOCK, "CLOCK", VIEWERS,
	  "wall (default), dmesg, or relative to the capture" },
	{ "log", OPT_LOG, NULL, VIEWERS, "add the kernel's lines about storage to the list" },
	{ "log-file", OPT_LOG_FILE, "FILE", VIEWERS,
	  "take them from saved dmesg or journalctl -k output" },
	{ "redact", OPT_REDACT, "[=WHAT]", VIEWERS,
	  "leave out what identifies the machine, or some of\n"
	  "host, serial, process, vendor, log, volume, network" },
	{ "write", OPT_WRITE, NULL, VIEWERS, "with --format fio: not only the reads" },
	{ "help", 'h', NULL, ALL, "show this help" },
	{ "version", 'V', NULL, ALL, "show the version" },
};

static const char dump_usage[] =
	"Usage: cmdrec-dump [OPTION]... [FILE]...\n"
	"Show the storage commands and stalls that the cmdrec module recorded.\n"
	"\n"
	"FILE is a vmcore or a capture, or a directory, tar or zip of them, compressed or\n"
	"not. Captures of one boot are merged. Without FILE, read standard input if that\n"
	"is a pipe or a file, and otherwise this machine's ring.\n";

static const char crash_usage[] =
	"Usage: cmdrec [OPTION]...\n"
	"Show the storage commands and stalls that the cmdrec module recorded.\n";

static const char statuses[] =
	"\nExit status:\n"
	"  0  done\n"
	"  1  unreadable input, a newer format or a failed write\n"
	"  2  wrong usage or an unknown device\n"
	"  3  damaged, cut or skipped input; what could be read was printed\n"
	"  4  with --check: trouble was found\n"
	"  5  with --check --strict: trouble could be hidden\n";

static const struct {
	unsigned int tools;
	const char *args, *purpose;
} examples[] = {
	{ VIEWERS, "--triage", "what failed first?" },
	{ VIEWERS, "-d sda -n 20", "a disk's last 20 commands" },
	{ VIEWERS, "--bad -B 5", "each failure and its lead-up" },
	{ VIEWERS, "--in-flight", "who is waiting, for how long?" },
	{ VIEWERS, "--sector 31210152 --clock dmesg", "the command that dmesg names" },
	{ VIEWERS, "--format bin -o night.cmdrec", "save a capture" },
	{ DUMP, "--triage vmcore", "the same after a panic" },
	{ DUMP, "--triage --previous", "the same after a reset" },
	{ DUMP, "--summary /var/lib/cmdrec", "is a drive dying?" },
	{ DUMP, "-f --slower 50ms", "slow commands as they end" },
	{ DUMP, "--live --check --since 1h", "from cron or monitoring" },
};

static void put_option(struct cmdrec_out *out, const struct cmdrec_option *option)
{
	const char *arg = option->arg ?: "", *space = *arg && *arg != '[' ? " " : "";
	int width = 8 + (int)(strlen(option->name) + strlen(space) + strlen(arg));
	const char *line = option->help;

	if (option->code < OPT_ERRORS)
		cmdrec_printf(out, "  -%c, ", option->code);
	else
		cmdrec_puts(out, "      ");
	cmdrec_printf(out, "--%s%s%s", option->name, space, arg);
	for (; *line; width = 0) {
		int len = (int)strcspn(line, "\n");

		cmdrec_printf(out, "%*s  %.*s\n", HELP_COLUMN - width, "", len, line);
		line += len + !!line[len];
	}
}

void cmdrec_options_help(struct cmdrec_out *out, enum cmdrec_tool tool)
{
	if (tool != CMDREC_TOOL_REPLAY)
		cmdrec_puts(out, tool == DUMP ? dump_usage : crash_usage);
	for (const struct cmdrec_option *option = cmdrec_option_table; option->tools; option++) {
		if (tool == CMDREC_TOOL_REPLAY && !(option->tools & tool))
			return;
		if (!(option->tools & tool))
			continue;
		if (option->name)
			put_option(out, option);
		else
			cmdrec_printf(out, "%s%s:\n", tool == CMDREC_TOOL_REPLAY ? "" : "\n",
				      option->help);
	}
	cmdrec_puts(out, "\nExamples:\n");
	for (size_t i = 0; i < sizeof(examples) / sizeof(examples[0]); i++)
		if (examples[i].tools & tool)
			cmdrec_printf(out, "  %s %-32s  # %s\n",
				      tool == DUMP ? "cmdrec-dump" : "cmdrec", examples[i].args,
				      examples[i].purpose);
	if (tool == DUMP)
		cmdrec_puts(out, statuses);
}
