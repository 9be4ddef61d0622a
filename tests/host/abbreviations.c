// SPDX-License-Identifier: GPL-2.0-or-later
/* Every abbreviation of an option that release 1.0 accepted still means that option. */
#include <stdlib.h>

#include "synth.h"
#include "tap.h"

#define DUMP	CMDREC_TOOL_DUMP
#define VIEWERS (DUMP | CMDREC_TOOL_CRASH)
#define ALL	(VIEWERS | CMDREC_TOOL_REPLAY)

/* From 1.0's --help, each with a value for it and an option that it needs. */
static const struct old_option {
	const char *name;
	unsigned int tools;
	char *value, *needs;
} olds[] = {
	{ "device", ALL, "sda", NULL },
	{ "errors", ALL, NULL, NULL },
	{ "bad", ALL, NULL, NULL },
	{ "in-flight", ALL, NULL, NULL },
	{ "slower", ALL, "5ms", NULL },
	{ "op", ALL, "read", NULL },
	{ "lba", ALL, "7", NULL },
	{ "sector", ALL, "7", NULL },
	{ "tag", ALL, "7", NULL },
	{ "pid", ALL, "7", NULL },
	{ "comm", ALL, "dd", NULL },
	{ "since", ALL, "1h", NULL },
	{ "until", ALL, "1h", NULL },
	{ "last", ALL, "7", NULL },
	{ "before", ALL, "7", NULL },
	{ "after", ALL, "7", NULL },
	{ "triage", VIEWERS, NULL, NULL },
	{ "stats", VIEWERS, NULL, NULL },
	{ "interval", VIEWERS, "1s", "--stats" },
	{ "devices", VIEWERS, NULL, NULL },
	{ "check", VIEWERS, NULL, NULL },
	{ "live", DUMP, NULL, NULL },
	{ "follow", DUMP, NULL, NULL },
	{ "watch", DUMP, "dir", NULL },
	{ "max-files", DUMP, "7", "--watch=dir" },
	{ "max-bytes", DUMP, "7M", "--watch=dir" },
	{ "format", VIEWERS, "json", NULL },
	{ "output", VIEWERS, "file", NULL },
	{ "verbose", ALL, NULL, NULL },
	{ "clock", VIEWERS, "dmesg", NULL },
	{ "redact", VIEWERS, NULL, NULL },
	{ "write", VIEWERS, NULL, "--format=fio" },
	{ "help", ALL, NULL, NULL },
	{ "version", ALL, NULL, NULL },
};

#define OLDS (sizeof(olds) / sizeof(*olds))

static bool parse(struct cmdrec_options *opts, enum cmdrec_tool tool,
		  const struct old_option *option, size_t length)
{
	static char *argv[5];
	struct cmdrec_error err;
	char word[32];
	int argc = 0;

	snprintf(word, sizeof(word), "--%.*s", (int)length, option->name);
	argv[argc++] = "tool";
	argv[argc++] = word;
	if (option->value)
		argv[argc++] = option->value;
	if (option->needs)
		argv[argc++] = option->needs;
	argv[argc] = NULL;
	memset(opts, 0, sizeof(*opts));
	return !cmdrec_options_parse(opts, tool, argc, argv, NULL, &err);
}

static bool was_accepted(enum cmdrec_tool tool, const struct old_option *option, size_t length)
{
	for (size_t i = 0; i < OLDS; i++)
		if (olds + i != option && olds[i].tools & tool &&
		    !strncmp(olds[i].name, option->name, length))
			return false;
	return true;
}

static void test_tool(enum cmdrec_tool tool, const char *name)
{
	static struct cmdrec_options whole, abbreviated;
	size_t tried = 0, wrong = 0;

	for (const struct old_option *option = olds; option < olds + OLDS; option++) {
		if (!(option->tools & tool))
			continue;
		wrong += !parse(&whole, tool, option, strlen(option->name));
		for (size_t length = 1; length < strlen(option->name); length++) {
			if (!was_accepted(tool, option, length))
				continue;
			tried++;
			if (parse(&abbreviated, tool, option, length) &&
			    !memcmp(&whole, &abbreviated, sizeof(whole)))
				continue;
			printf("# --%.*s is not --%s\n", (int)length, option->name, option->name);
			wrong++;
		}
	}
	tap_ok(tried > 50 && !wrong, "%s keeps its %zu abbreviations", name, tried);
}

int main(void)
{
	struct synth *s = synth_create();

	test_tool(CMDREC_TOOL_DUMP, "cmdrec-dump");
	test_tool(CMDREC_TOOL_CRASH, "the crash extension");
	test_tool(CMDREC_TOOL_REPLAY, "cmdrec-replay");
	tap_num(synth_run(s, "--check --str")->status, CMDREC_UNSURE,
		"a new option can be abbreviated too");
	tap_num(synth_run(s, "--s")->status, CMDREC_USAGE, "what was ambiguous still is");
	synth_destroy(s);
	return tap_done();
}
