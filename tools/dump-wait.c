// SPDX-License-Identifier: GPL-2.0-or-later
/* Waiting for news, for a device or for a signal. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <time.h>

#include "dump-wait.h"

static volatile sig_atomic_t stopping;

static void on_stop(int signal)
{
	stopping = signal;
}

void cmdrec_catch_stop(void)
{
	struct sigaction action = { .sa_handler = on_stop, .sa_flags = SA_RESETHAND | SA_RESTART };

	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
}

bool cmdrec_stopping(void)
{
	return stopping;
}

int cmdrec_wait(struct pollfd *fds, nfds_t count, int seconds)
{
	struct timespec timeout = { .tv_sec = seconds };
	sigset_t stops, before;
	int ready = 0;

	/* Blocked, so that none arrives between the test and the sleep. */
	sigemptyset(&stops);
	sigaddset(&stops, SIGINT);
	sigaddset(&stops, SIGTERM);
	sigprocmask(SIG_BLOCK, &stops, &before);
	if (!stopping)
		ready = ppoll(fds, count, seconds < 0 ? NULL : &timeout, &before);
	if (ready < 0 && errno == EINTR)
		ready = 0;
	sigprocmask(SIG_SETMASK, &before, NULL);
	return ready;
}

uint64_t cmdrec_now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

void cmdrec_note_awaited(struct cmdrec_awaited *awaited, const struct cmdrec_list *names,
			 const struct cmdrec_capture *cap)
{
	for (size_t i = 0; i < names->count; i++) {
		struct cmdrec_error why;

		if (awaited->found[i])
			continue;
		awaited->found[i] = cmdrec_device_exists(cap, names->arg[i], &why);
		if (!awaited->found[i] && !awaited->warned)
			(awaited->warn ?: warnx)("waiting for a device to appear: %s", why.text);
	}
	awaited->warned = true;
}
