// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * bench-reads DEVICE FIRST COUNT [PAUSE_US]
 *
 * Reads COUNT 4 KiB blocks from block FIRST on, direct and one at a time, and prints the nanoseconds
 * of a read: their mean. With PAUSE_US it sleeps before each, and prints the longest time from when
 * a read was due until it was done.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define BLOCK	   4096
#define NS_PER_SEC 1000000000

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NS_PER_SEC + time.tv_nsec;
}

static void read_block(int fd, long block)
{
	static _Alignas(BLOCK) char buffer[BLOCK];

	if (pread(fd, buffer, BLOCK, block * BLOCK) != BLOCK)
		err(1, "block %ld", block);
}

static double mean_ns(int fd, long first, long count)
{
	int64_t start = now();

	for (long i = 0; i < count; i++)
		read_block(fd, first + i);
	return (double)(now() - start) / count;
}

static double longest_ns(int fd, long first, long count, long pause_ns)
{
	int64_t longest = 0;

	for (long i = 0; i < count; i++) {
		int64_t due = now() + pause_ns, taken;
		struct timespec until = { due / NS_PER_SEC, due % NS_PER_SEC };

		clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
		read_block(fd, first + i);
		taken = now() - due;
		if (taken > longest)
			longest = taken;
	}
	return longest;
}

int main(int argc, char **argv)
{
	long first, count;
	int fd;

	if (argc != 4 && argc != 5)
		errx(2, "usage: bench-reads DEVICE FIRST COUNT [PAUSE_US]");
	fd = open(argv[1], O_RDONLY | O_DIRECT);
	if (fd < 0)
		err(1, "%s", argv[1]);
	first = atol(argv[2]);
	count = atol(argv[3]);
	printf("%.1f\n", argc == 5 ? longest_ns(fd, first, count, atol(argv[4]) * 1000) :
				     mean_ns(fd, first, count));
	return 0;
}
