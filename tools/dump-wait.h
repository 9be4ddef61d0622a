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

/* Which of the devices named with -d have appeared so far. Starts as zeros. */
struct cmdrec_awaited {
	void (*warn)(const char *format, ...); /* NULL for warnx() */
	bool found[CMDREC_REPEATS_MAX];
	bool warned;
};

/* Notes which of @names are in @cap. The first call warns about each that is not. */
void cmdrec_note_awaited(struct cmdrec_awaited *awaited, const struct cmdrec_list *names,
			 const struct cmdrec_capture *cap);

#endif
