// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * bench-reads DEVICE FIRST COUNT [PAUSE_US]
 *
 * Reads COUNT 4 KiB blocks from block FIRST on, direct and one at a time, and prints the nanoseconds
 * of a read: their mean. With PAUSE_US it sleeps before each, and prints the longest time from when
 * a read was due until it was done.
 */
#include <stdio.h>
#include <unistd.h>

#include "reader.h"

static void read_block(int fd, long block)
{
	static _Alignas(BLOCK) char buffer[BLOCK];

	if (pread(fd, buffer, BLOCK, block * BLOCK) != BLOCK)
		err(1, "block %ld", block);
}

static double mean_ns(struct blocks blocks)
{
	int64_t start = now();

	for (long i = 0; i < blocks.count; i++)
		read_block(blocks.fd, blocks.first + i);
	return (double)(now() - start) / blocks.count;
}

static double longest_ns(struct blocks blocks, long pause_ns)
{
	int64_t longest = 0;

	for (long i = 0; i < blocks.count; i++) {
		int64_t due = now() + pause_ns, taken;
		struct timespec until = { due / NS_PER_SEC, due % NS_PER_SEC };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
		read_block(blocks.fd, blocks.first + i);
		taken = now() - due;
		if (taken > longest)
			longest = taken;
	}
	return longest;
}

int main(int argc, char **argv)
{
	struct blocks blocks;

	if (argc != 4 && argc != 5)
		errx(2, "usage: bench-reads DEVICE FIRST COUNT [PAUSE_US]");
	blocks = open_blocks(argv);
	printf("%.1f\n", argc == 5 ? longest_ns(blocks, atol(argv[4]) * 1000) : mean_ns(blocks));
	return 0;
}
