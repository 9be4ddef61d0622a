// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * bench-queued DEVICE FIRST COUNT DEPTH
 *
 * As bench-reads, for a disk that takes its time. An idle guest would skip that time, so this spins
 * while it waits, and leaves its spinning out of the result. With a DEPTH of 1, which is for a
 * device of QEMU's, there is far more spinning than work. The result is then the median, which no
 * interrupt of a timer gets into.
 */
#include <linux/aio_abi.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "reader.h"

#define TRIAL_SPINS  1000
#define DITHER_SPINS 2000

/* The start of the page that an AIO context is the address of. */
struct ring {
	volatile unsigned int id, size, head, tail;
};

static struct ring empty;
static aio_context_t context;
static long spin_ns;

/* Until the ring has a read that has ended. Returns how often it went round. */
static __attribute__((noipa)) long spin(const struct ring *ring, long most)
{
	long spins = 0;

	while (ring->head == ring->tail && spins < most)
		spins++;
	return spins;
}

/* A whole number of instructions. */
static long time_a_spin(void)
{
	int64_t least = INT64_MAX;

	for (int tries = 0; tries < 10; tries++) {
		int64_t start = now(), taken;

		spin(&empty, TRIAL_SPINS);
		taken = now() - start;
		least = taken < least ? taken : least;
	}
	return least / TRIAL_SPINS;
}

static void begin_read(int fd, long block)
{
	static _Alignas(BLOCK) char buffer[BLOCK];
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_PREAD,
				.aio_fildes = fd,
				.aio_buf = (uintptr_t)buffer,
				.aio_nbytes = BLOCK,
				.aio_offset = block * BLOCK };
	struct iocb *list = &request;

	if (syscall(SYS_io_submit, context, 1, &list) != 1)
		err(1, "block %ld", block);
}

/*
 * Returns the nanoseconds for which it spun. At a steady pace, every interrupt would arrive at the
 * same point of a read, and what an interrupt costs depends on that.
 */
static int64_t end_read(void)
{
	long spins = spin(&empty, random() % DITHER_SPINS) + spin((void *)context, INT64_MAX);
	struct io_event event;

	if (syscall(SYS_io_getevents, context, 1, 1, &event, NULL) != 1 || event.res != BLOCK)
		errx(1, "a read failed");
	return spins * spin_ns;
}

static double mean_ns(struct blocks blocks, long depth)
{
	int64_t start = now(), spun = 0;

	for (long i = 0; i < blocks.count + depth; i++) {
		if (i >= depth)
			spun += end_read();
		if (i < blocks.count)
			begin_read(blocks.fd, blocks.first + i);
	}
	return (double)(now() - start - spun) / blocks.count;
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median_ns(struct blocks blocks)
{
	double each[blocks.count];

	for (long i = 0; i < blocks.count; i++)
		each[i] = mean_ns((struct blocks){ blocks.fd, blocks.first + i, 1 }, 1);
	qsort(each, blocks.count, sizeof(*each), by_value);
	return each[blocks.count / 2];
}

int main(int argc, char **argv)
{
	struct blocks blocks;
	long depth;

	if (argc != 5)
		errx(2, "usage: bench-queued DEVICE FIRST COUNT DEPTH");
	blocks = open_blocks(argv);
	depth = atol(argv[4]);
	if (syscall(SYS_io_setup, depth, &context))
		err(1, "io_setup");
	spin_ns = time_a_spin();
	printf("%.1f\n",
	       depth == 1 ? median_ns(blocks) : mean_ns(blocks, MIN(depth, blocks.count)));
	return 0;
}
