/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What -f and --watch share: they run until told to stop, while devices come and go. */
#ifndef CMDREC_DUMP_WAIT_H
#define CMDREC_DUMP_WAIT_H

#include <poll.h>

#include "dump.h"

/* The first SIGINT or SIGTERM asks for an orderly end; a second one kills. */
void cmdrec_catch_stop(void);
bool cmdrec_stopping(void);
/* As poll(), but returns 0 at once if a stop has been asked for. */
int cmdrec_wait(struct pollfd *fds, nfds_t count, int seconds);

/* On the clock of the records. */
uint64_t cmdrec_now_ns(void);

/* Which -d arguments have been warned about, and which have appeared. Starts as zeros. */
struct cmdrec_awaited {
	bool warned[CMDREC_REPEATS_MAX], found[CMDREC_REPEATS_MAX];
};

/* As cmdrec_view_init(), but a device that is not there yet selects nothing, with one warning. */
enum cmdrec_status cmdrec_view_await(struct cmdrec_view *view, const struct cmdrec_options *opts,
				     struct cmdrec_capture *cap, struct cmdrec_awaited *awaited,
				     struct cmdrec_error *err);

#endif
