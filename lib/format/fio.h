/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A pattern as a log that fio can replay. */
#ifndef CMDREC_LIB_FIO_H
#define CMDREC_LIB_FIO_H

#include "analysis/pattern.h"
#include "format/format.h"

/* fio allocates a buffer of the largest size for each request outstanding, even for a discard. */
#define CMDREC_PIECE_MAX (32U << 20)

/* Writes a version 3 I/O log, in which a step longer than CMDREC_PIECE_MAX becomes several. */
void cmdrec_fio_log(const struct cmdrec_step *steps, size_t count, struct cmdrec_out *out);

#endif
