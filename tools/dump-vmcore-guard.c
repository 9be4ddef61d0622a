// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * libkdumpfile believes the sizes in a dump's headers: one wrong byte can make it read gigabytes
 * of nothing, or fault, as late as when the dump is closed. Either ends the program with a message.
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "vmcore.h"

/* CPU time for opening. A sound dump needs a hundredth of it. */
#define ALLOWANCE_US	 800000
#define BYTES_PER_SECOND (2 << 20)

static char message[sizeof(struct cmdrec_error)];

static void give_up(int number)
{
	ssize_t written = write(STDERR_FILENO, message, strlen(message));

	(void)number;
	(void)written;
	_exit(CMDREC_FAILED);
}

static void handle_signals(sighandler_t handler)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGPROF };

	for (size_t i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		signal(signals[i], handler);
}

void cmdrec_vmcore_guard(const char *path, off_t size)
{
	struct itimerval limit = { .it_value = { size / BYTES_PER_SECOND, ALLOWANCE_US } };

	snprintf(message, sizeof(message), "%s: %.800s: the dump is damaged, and cannot be read\n",
		 program_invocation_short_name, path);
	handle_signals(give_up);
	setitimer(ITIMER_PROF, &limit, NULL);
}

void cmdrec_vmcore_opened(void)
{
	setitimer(ITIMER_PROF, &(struct itimerval){}, NULL);
}

void cmdrec_vmcore_unguard(void)
{
	handle_signals(SIG_DFL);
}
