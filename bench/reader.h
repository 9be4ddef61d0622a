/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the programs that time reads share: their clock, and their first three arguments. */
#ifndef BENCH_READER_H
#define BENCH_READER_H

#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define BLOCK	   4096
#define NS_PER_SEC 1000000000

/* DEVICE FIRST COUNT */
struct blocks {
	int fd;
	long first, count;
};

static inline int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * NS_PER_SEC + time.tv_nsec;
}

static inline struct blocks open_blocks(char **argv)
{
	int fd = open(argv[1], O_RDONLY | O_DIRECT);

	if (fd < 0)
		err(1, "%s", argv[1]);
	return (struct blocks){ fd, atol(argv[2]), atol(argv[3]) };
}

#endif
