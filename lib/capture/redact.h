/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The parts that can be taken out of a capture. */
#ifndef CMDREC_LIB_REDACT_H
#define CMDREC_LIB_REDACT_H

#include <stdbool.h>
#include <stddef.h>

struct cmdrec_capture;

enum cmdrec_redaction {
	CMDREC_REDACT_HOST = 0x01,   /* its name, and the boot id */
	CMDREC_REDACT_SERIAL = 0x02, /* and WWIDs */
	CMDREC_REDACT_PROCESS = 0x04,
	CMDREC_REDACT_VENDOR =
		0x08, /* bytes of commands and sense data that no standard explains */
	CMDREC_REDACT_LOG = 0x10,
	CMDREC_REDACT_VOLUME = 0x20,  /* dm's names, and mount points */
	CMDREC_REDACT_NETWORK = 0x40, /* the addresses and names of targets */
	CMDREC_REDACT_ALL = 0x7f,
};

/* Adds the parts in "host,serial". Returns NULL, or else what is wanted in its place. */
const char *cmdrec_parse_redaction(const char *text, unsigned int *parts);
void cmdrec_redact(struct cmdrec_capture *cap, unsigned int parts);

/* redact_mentions.c. Blots those parts out of the texts that are kept. Call it before wiping them. */
void cmdrec_blot_mentions(struct cmdrec_capture *cap, unsigned int parts);

#endif
