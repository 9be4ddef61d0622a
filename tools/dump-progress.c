// SPDX-License-Identifier: GPL-2.0-or-later
#include <stdio.h>
#include <unistd.h>

#include "vmcore.h"

void cmdrec_progress(struct cmdrec_progress *progress, uint64_t done, uint64_t total)
{
	unsigned int percent = done * 100 / total;

	if (percent != progress->percent && isatty(STDERR_FILENO))
		fprintf(stderr, "%s: %u%% of %llu MiB\033[K\r", progress->doing, percent,
			(unsigned long long)total >> 20);
	progress->percent = percent;
}

void cmdrec_progress_end(const struct cmdrec_progress *progress)
{
	if (progress->percent && isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}
