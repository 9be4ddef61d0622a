// SPDX-License-Identifier: GPL-2.0-or-later
/* Suits the output to where it is going: a terminal, or a file whose name promises a format. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "dump.h"

#define COLUMNS_UNKNOWN 120
#define COLUMNS_MIN	100 /* an ordinary line needs these, and is better wrapped than cut */

void cmdrec_warn(const struct cmdrec_error *message)
{
	char line[4 * sizeof(message->text) + 1];

	fprintf(stderr, "cmdrec-dump: %s\n",
		cmdrec_clean_string(line, message->text, sizeof(message->text)));
}

void cmdrec_suit_terminal(struct cmdrec_options *opts)
{
	const char *no_color = getenv("NO_COLOR"), *term = getenv("TERM");
	struct winsize size = { 0 };

	if ((opts->output && strcmp(opts->output, "-") != 0) || !isatty(STDOUT_FILENO))
		return;
	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	opts->style.columns = size.ws_col ? MAX(size.ws_col, COLUMNS_MIN) : COLUMNS_UNKNOWN;
	opts->style.colour = !(no_color && *no_color) && term && strcmp(term, "dumb") != 0;
}

void cmdrec_warn_of_suffix(const struct cmdrec_options *opts)
{
	static const struct {
		const char *suffix, *format;
	} promises[] = {
		{ ".html", "html" },	 { ".htm", "html" },	{ ".cmdrec", "bin" },
		{ ".bin", "bin" },	 { ".json", "json" },	{ ".jsonl", "json" },
		{ ".pcapng", "pcapng" }, { ".pcap", "pcapng" }, { ".prom", "prometheus" },
		{ ".iolog", "fio" },	 { ".csv", "csv" },
	};
	const char *suffix = opts->output && !opts->has_format ? strrchr(opts->output, '.') : NULL;

	for (size_t i = 0; suffix && i < sizeof(promises) / sizeof(*promises); i++)
		if (!strcasecmp(suffix, promises[i].suffix))
			warnx("writing plain text, as the name of -o does not choose the format; "
			      "for a %s file, give --format %s",
			      promises[i].suffix, promises[i].format);
}
