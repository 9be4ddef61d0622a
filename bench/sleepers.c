// SPDX-License-Identifier: GPL-2.0-or-later
/* bench-sleepers COUNT: makes that many threads that sleep, prints their number, and sleeps too. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *sleep_on(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	pthread_attr_t small;
	pthread_t thread;

	if (argc != 2)
		errx(2, "usage: bench-sleepers COUNT");
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 32768);
	for (long i = 0; i < atol(argv[1]); i++)
		if (pthread_create(&thread, &small, sleep_on, NULL))
			errx(1, "there is room for only %ld threads", i);
	puts(argv[1]);
	fflush(stdout);
	pause();
	return 0;
}
