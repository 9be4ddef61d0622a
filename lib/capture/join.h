/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Makes one capture of several that were taken in one boot, under one load of the module. */
#ifndef CMDREC_LIB_JOIN_H
#define CMDREC_LIB_JOIN_H

#include "capture/capture.h"

struct cmdrec_joiner;

/* NULL if out of memory. */
struct cmdrec_joiner *cmdrec_joiner_create(void);
/* Copies what is new in @part, which can then be freed. Give the oldest first. */
void cmdrec_joiner_add(struct cmdrec_joiner *joiner, const struct cmdrec_capture *part);
/* Ends @joiner, which has had at least one part. NULL if it ran out of memory. */
struct cmdrec_capture *cmdrec_joiner_finish(struct cmdrec_joiner *joiner);

/* A hash of what names a record, and of what neither its end nor redaction changes. */
uint64_t cmdrec_fingerprint(const struct cmdrec_record *rec);

#endif
