/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How a function says that it failed, and why. */
#ifndef CMDREC_LIB_ERROR_H
#define CMDREC_LIB_ERROR_H

/* Also the exit statuses of the tools. */
enum cmdrec_status {
	CMDREC_DONE,
	CMDREC_FAILED,	/* unreadable input, a newer format or a failed write */
	CMDREC_USAGE,	/* wrong usage or an unknown device */
	CMDREC_DAMAGED, /* what could be read is there */
	CMDREC_TROUBLE, /* --check found some */
	CMDREC_UNSURE,	/* --check --strict found none, but some could be hidden */
};

/* One line that names the cause and what to do, without the program's name. */
struct cmdrec_error {
	char text[1024];
};

/* Sets the text, and returns @status. */
enum cmdrec_status cmdrec_fail(struct cmdrec_error *err, enum cmdrec_status status,
			       const char *format, ...) __attribute__((format(printf, 3, 4)));

#endif
