// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libkdumpfile believes the sizes in a dump's headers: one wrong byte can make it read gigabytes
 * of nothing, or fault, as late as when the dump is closed. Either ends the program with a message.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

#include "vmcore.h"

/* What opening may take, in ticks of CPU time and in memory. A sound dump needs far less. */
#define TICK_US	       10000
#define FREE_TICKS     80
#define BYTES_PER_TICK (20 << 10)
#define FREE_KIB       (64 << 10)

static char message[sizeof(struct cmdrec_error)];
static volatile off_t ticks_left, kib_max;

static void give_up(int number)
{
	ssize_t written = write(STDERR_FILENO, message, strlen(message));

	(void)number;
	(void)written;
	_exit(CMDREC_FAILED);
}

static long peak_kib(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_SELF, &usage); /* NOLINT(bugprone-signal-handler): a bare system call */
	return usage.ru_maxrss;
}

static void tick(int number)
{
	if (!--ticks_left || peak_kib() > kib_max)
		give_up(number);
}

static void handle_signals(sighandler_t handler)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT };

	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		signal(signals[i], handler);
}

void cmdrec_vmcore_guard(const char *path, off_t size)
{
	static const struct itimerval ticking = { { 0, TICK_US }, { 0, TICK_US } };

	ticks_left = FREE_TICKS + size / BYTES_PER_TICK;
	kib_max = peak_kib() + FREE_KIB + size / 1024;
	snprintf(message, sizeof(message), "%s: %.800s: the dump is damaged, and cannot be read\n",
		 program_invocation_short_name, path);
	handle_signals(give_up);
	signal(SIGPROF, tick);
	setitimer(ITIMER_PROF, &ticking, NULL);
}

void cmdrec_vmcore_opened(void)
{
	setitimer(ITIMER_PROF, &(struct itimerval){}, NULL);
}

void cmdrec_vmcore_unguard(void)
{
	handle_signals(SIG_DFL);
}
