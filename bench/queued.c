// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * bench-queued DEVICE FIRST COUNT DEPTH
 *
 * As bench-reads, for a disk that takes its time. An idle guest would skip that time, so this spins
 * while it waits, and leaves its spinning out of the result. With a DEPTH of 1, which is for a
 * device of QEMU's, there is far more spinning than work. The result is then the median, which no
 * interrupt of a timer gets into.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define BLOCK	     4096
#define TRIAL_SPINS  1000
#define DITHER_SPINS 2000

/* The start of the page that an AIO context is the address of. */
struct ring {
	volatile unsigned int id, size, head, tail;
};

static struct ring empty;
static aio_context_t context;
static long spin_ns;

static int64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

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

static double mean_ns(int fd, long first, long count, long depth)
{
	int64_t start = now(), spun = 0;

	for (long i = 0; i < count + depth; i++) {
		if (i >= depth)
			spun += end_read();
		if (i < count)
			begin_read(fd, first + i);
	}
	return (double)(now() - start - spun) / count;
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median_ns(int fd, long first, long count)
{
	double each[count];

	for (long i = 0; i < count; i++)
		each[i] = mean_ns(fd, first + i, 1, 1);
	qsort(each, count, sizeof(*each), by_value);
	return each[count / 2];
}

int main(int argc, char **argv)
{
	long first, count, depth;
	int fd;

	if (argc != 5)
		errx(2, "usage: bench-queued DEVICE FIRST COUNT DEPTH");
	fd = open(argv[1], O_RDONLY | O_DIRECT);
	if (fd < 0)
		err(1, "%s", argv[1]);
	first = atol(argv[2]);
	count = atol(argv[3]);
	depth = atol(argv[4]);
	if (syscall(SYS_io_setup, depth, &context))
		err(1, "io_setup");
	spin_ns = time_a_spin();
	printf("%.1f\n", depth == 1 ? median_ns(fd, first, count) :
				      mean_ns(fd, first, count, depth < count ? depth : count));
	return 0;
}
