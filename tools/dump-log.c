// SPDX-License-Identifier: GPL-2.0-or-later
/* Tells whoever asked for the kernel's log why it may not be what they expect. */
#include <err.h>

#include "dump.h"

void cmdrec_warn_of_log(const struct cmdrec_options *opts, const struct cmdrec_capture *cap)
{
	char buf[CMDREC_LOG_NOTE_MAX];
	const char *note = opts->style.log ? cmdrec_log_note_if_asked(buf, &cap->log) : NULL;

	if (note)
		warnx("%s", note);
}
