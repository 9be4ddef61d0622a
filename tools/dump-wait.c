// SPDX-License-Identifier: GPL-2.0-or-later
/* Waiting for news, for a device or for a signal. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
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

static bool is_there(const char *name, const struct cmdrec_capture *cap, struct cmdrec_error *err)
{
	struct cmdrec_options one = { .devices = { { name }, 1 }, .last = UINT64_MAX };
	struct cmdrec_capture devices_only = *cap;
	struct cmdrec_view view;
	bool found;

	devices_only.count = 0;
	if (cmdrec_view_init(&view, &one, &devices_only, err))
		return false;
	/* After a stream's first batch, an unknown name is no error. */
	found = memchr(view.device_selected, true, cap->device_count);
	cmdrec_view_deinit(&view);
	return found;
}

enum cmdrec_status cmdrec_view_await(struct cmdrec_view *view, const struct cmdrec_options *opts,
				     struct cmdrec_capture *cap, struct cmdrec_awaited *awaited,
				     struct cmdrec_error *err)
{
	struct cmdrec_options present = *opts;
	enum cmdrec_status status;

	present.devices.count = 0;
	for (size_t i = 0; i < opts->devices.count; i++) {
		struct cmdrec_error why = { "" };
		bool there = is_there(opts->devices.arg[i], cap, &why);

		awaited->found[i] |= there;
		if (there)
			present.devices.arg[present.devices.count++] = opts->devices.arg[i];
		else if (!awaited->warned[i])
			warnx("waiting for a device to appear: %s", why.text);
		awaited->warned[i] = true;
	}
	status = cmdrec_view_init(view, &present, cap, err);
	if (!status && opts->devices.count && !present.devices.count) {
		memset(view->device_selected, 0, cap->device_count * sizeof(bool));
		view->some_devices = true;
		view->count = 0;
	}
	return status;
}
