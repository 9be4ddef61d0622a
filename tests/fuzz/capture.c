// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Fuzzes the capture parser, and whatever prints its result. The input is a capture. Its checksums
 * are mended first, which frees its last bytes, the END section's checksum, to choose the options.
 */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../host/synth.h"
#include "capture/stream.h"

#define PICK(table, byte) (table)[(byte) % (sizeof(table) / sizeof(*(table)))]

static const char *const outputs[] = {
	"--format=text",
	"--format=hex",
	"--format=json",
	"--format=bin",
	"--format=pcapng",
	"--format=html",
	"--format=fio",
	"--format=prometheus",
	"--triage",
	"--triage --format=json",
	"--stats",
	"--stats --format=json",
	"--stats --interval=1s",
	"--stats --interval=1ms --format=json",
	"--devices",
	"--devices --format=json",
};

static const char *const selections[] = {
	"",
	"-d sda",
	"-d nvme0n1 -d host0 -d ata1",
	"-d nvme0 --op=6 --op=inquiry",
	"--errors -A 2 -B 2",
	"--in-flight --slower=1ms",
	"--lba=0-5000 -n 9",
	"--sector=4660",
	"--comm=d* --tag=1",
	"--since=10s --until=1s",
	"--since=03:12 --until=8123.5",
	"-d md0",
	"-d sd* -d /",
	"-d sda2 --waited=1ms",
};

static const char *const manners[] = {
	"", "-v --log", "--redact", "--clock=dmesg --check", "-v --redact --clock=relative",
};

struct choice {
	uint8_t output, selection, manner, way;
};

enum way {
	WAY_STREAM = 0xfe, /* in batches, as -f reads */
	WAY_UNMENDED = 0xff,
};

static const struct cmdrec_options *parse_options(const struct choice *choice)
{
	static struct cmdrec_options opts;
	static char line[256], *argv[16];
	struct cmdrec_error err;
	int argc = 0;

	snprintf(line, sizeof(line), "fuzz %s %s %s", PICK(outputs, choice->output),
		 PICK(selections, choice->selection), PICK(manners, choice->manner));
	for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
		argv[argc++] = word;
	argv[argc] = NULL;
	return cmdrec_options_parse(&opts, CMDREC_TOOL_DUMP, argc, argv, NULL, &err) ? NULL : &opts;
}

/* Whatever a device or a process is called, text never drives the terminal. */
static int check_text(void *context, const void *buf, size_t size)
{
	const struct cmdrec_options *opts = context;

	assert(opts->format->binary || !memchr(buf, '\033', size));
	assert(opts->format->binary || !memchr(buf, '\0', size));
	return 0;
}

static enum cmdrec_status print(void *opts, struct cmdrec_capture *cap, uint64_t missed,
				struct cmdrec_error *err)
{
	static struct cmdrec_out out = { .write = check_text };

	(void)missed;
	out.context = opts;
	out.used = 0;
	cmdrec_run(opts, cap, &out, err);
	return CMDREC_DONE;
}

static void read_and_print(const uint8_t *data, size_t size, const struct cmdrec_options *opts,
			   bool stream)
{
	struct cmdrec_reader *reader = cmdrec_reader_create(stream ? print : NULL, (void *)opts);
	struct cmdrec_capture *cap;
	struct cmdrec_error err;

	cmdrec_reader_feed(reader, data, size / 2, &err);
	cmdrec_reader_feed(reader, data + size / 2, size - size / 2, &err);
	cmdrec_reader_finish(reader, &cap, &err);
	cmdrec_reader_destroy(reader);
	if (cap)
		print((void *)opts, cap, 0, &err);
	cmdrec_capture_free(cap);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct cmdrec_options *opts;
	struct choice choice;
	uint8_t *copy;

	if (size < sizeof(choice))
		return 0;
	memcpy(&choice, data + size - sizeof(choice), sizeof(choice));
	opts = parse_options(&choice);
	if (!opts)
		return 0;

	copy = memcpy(malloc(size), data, size);
	if (choice.way != WAY_UNMENDED)
		synth_mend_checksums(copy, size);
	read_and_print(copy, size, opts, choice.way == WAY_STREAM && opts->format->item);
	free(copy);
	return 0;
}
